/* X25519MLKEM768. */
#include "common/any.h"

const mlkem_backend *chosen_backend;

int main(void) {
    chosen_backend = burnish_mlkem_backends[any_backend()];
    uint8_t new_pk[1216], new_sk[2432], new_ct[1120], shared[64];
    ANY(uint8_t, pk, 1216);
    ANY(uint8_t, sk, 2432);
    ANY(uint8_t, ct, 1120);
    burnish_x25519mlkem768_keypair(OR_NULL(new_pk), OR_NULL(new_sk));
    burnish_x25519mlkem768_encapsulate(OR_NULL(new_ct), OR_NULL(shared), OR_NULL(pk));
    burnish_x25519mlkem768_decapsulate(OR_NULL(shared), OR_NULL(ct), OR_NULL(sk));
    return 0;
}
