/* message.c, for a message and a context of any length. sealed_message.h shows that it is used like this. */
#include "mldsa/message.c"

#include "common/any.h"

/*@ requires is_input(data, len) && is_input(context, context_len); */
static void derive(const uint8_t *data, size_t len, const uint8_t *context, size_t context_len, uint8_t *mu,
                   const uint8_t *tr) {
    const burnish_mldsa_options options = {any_word(), any_word(), context, context_len, NULL, any_word()};
    mldsa_message message;
    /*@ split options.input < BURNISH_MLDSA_MU; */
    /*@ split options.input > BURNISH_MLDSA_MU; */
    /*@ split data == \null; */
    if (burnish_mldsa_message_init(&message, data, len, OR_NULL(&options)) == BURNISH_OK) {
        burnish_mldsa_message_is_mu(&message);
        burnish_mldsa_message_mu(mu, &message, tr);
    }
}

int main(void) {
    uint8_t mu[MLDSA_DIGEST_BYTES];
    ANY(uint8_t, tr, MLDSA_DIGEST_BYTES);
    const size_t len = any_len(), context_len = any_len();
    const uint8_t *const data = any_input(len), *const context = any_input(context_len);
    derive(data, len, context, context_len, mu, tr);
    return 0;
}
