/* Ed25519, for messages and contexts of any length. */
#include "common/any.h"

/*@ requires is_input(msg, len) && is_input(context, context_len) && is_input(digest, 64); */
static int call(uint8_t *out, const uint8_t *sig, const uint8_t *msg, size_t len, const uint8_t *digest,
                const uint8_t *context, size_t context_len, const uint8_t *sk, const uint8_t *pk) {
    switch (any_word()) {
    case 0:
        return burnish_ed25519_sign(out, msg, len, sk);
    case 1:
        return burnish_ed25519ctx_sign(out, msg, len, context, context_len, sk);
    case 2:
        return burnish_ed25519ph_sign(out, msg, len, context, context_len, sk);
    case 3:
        return burnish_ed25519ph_sign_digest(out, digest, context, context_len, sk);
    case 4:
        return burnish_ed25519_verify(sig, msg, len, pk);
    case 5:
        return burnish_ed25519ctx_verify(sig, msg, len, context, context_len, pk);
    case 6:
        return burnish_ed25519ph_verify(sig, msg, len, context, context_len, pk);
    default:
        return burnish_ed25519ph_verify_digest(sig, digest, context, context_len, pk);
    }
}

static int run(void) {
    uint8_t out[64], sig[64], digest[64], sk[64], pk[32], shared[128];
    any_contents(sig, sizeof sig);
    any_contents(digest, sizeof digest);
    any_contents(sk, sizeof sk);
    any_contents(pk, sizeof pk);
    any_contents(shared, sizeof shared);
    uint8_t *const anywhere = shared + any_word() % 64;
    const size_t len = any_len(), context_len = any_len();
    if (any_word())
        return call(anywhere, anywhere, anywhere, len % 64, anywhere, anywhere, context_len % 64, anywhere,
                    anywhere);
    const uint8_t *const msg = any_input(len), *const context = any_input(context_len);
    return call(OR_NULL(out), OR_NULL(sig), msg, len, OR_NULL(digest), context, context_len, OR_NULL(sk),
                OR_NULL(pk));
}

/* WP skips this, where it would read the initial value of every table. */
int main(void) { return run(); }
