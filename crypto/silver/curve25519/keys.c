/* The calls whose arguments all have fixed lengths, and the arithmetic that signatures use. */
#include "common/any.h"
#include "curve25519/encoding.h"
#include "curve25519/equation.h"
#include "curve25519/multiplication.h"

static void call(uint8_t *out, uint8_t *other_out, uint8_t *long_out, const uint8_t *in,
                 const uint8_t *other_in) {
    /*@ split out == \null; */
    /*@ split other_out == \null; */
    /*@ split long_out == \null; */
    switch (any_word()) {
    case 0:
        (void)burnish_x25519_public_key(out, in);
        break;
    case 1:
        (void)burnish_x25519_keypair(out, other_out);
        break;
    case 2:
        (void)burnish_x25519(out, in, other_in);
        break;
    case 3:
        (void)burnish_ed25519_keypair_from_seed(out, long_out, in);
        break;
    default:
        (void)burnish_ed25519_keypair(out, long_out);
    }
}

#if defined(OVERLAPPING)

int main(void) {
    ANY(uint8_t, shared, 128);
    uint8_t *const anywhere = shared + any_word() % 64;
    call(anywhere, anywhere, anywhere, anywhere, anywhere);
    return 0;
}

#else

int main(void) {
    uint8_t out[32], other_out[32], long_out[64], encoded[32];
    ANY(uint8_t, in, 32);
    ANY(uint8_t, other_in, 32);
    call(OR_NULL(out), OR_NULL(other_out), OR_NULL(long_out), OR_NULL(in), OR_NULL(other_in));

    const curve25519_backend *const backend = CURVE25519_BACKEND();
    ANY(scalar, scalars, 2);
    ANY(edwards_point, points, 2);
    edwards_point product, decoded[2];
    burnish_edwards_multiply_base(backend, &product, scalars);
    burnish_edwards_encode(backend, encoded, points);
    burnish_edwards_decode_both(backend, decoded, in, other_in);
    return burnish_edwards_equation_holds(backend, &scalars[0], &scalars[1], &points[0], &points[1]);
}

#endif
