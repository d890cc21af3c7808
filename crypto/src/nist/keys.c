#include "nist/keys.h"

#include "common/random.h"
#include "nist/multiplication.h"

BURNISH_DEFINE_STACK_WIPE(burnish_nist_wipe_stack, NIST_STACK_BYTES)

bool burnish_nist_read_private_key(const nist_curve *curve, uint64_t *d, const uint8_t *sk) {
    /* The status says this. */
    return burnish_declassify(burnish_nist_scalar_from_bytes(curve, d, sk));
}

static BURNISH_NOINLINE int public_key(const nist_group *group, uint8_t *pk, const uint8_t *sk) {
    NIST_NUMBERS(d, 1);
    NIST_NUMBERS(product, 3);
    if (pk == NULL || sk == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    if (!burnish_nist_read_private_key(group->curve, d, sk))
        return BURNISH_ERROR_KEY_OUT_OF_RANGE;
    burnish_nist_multiply_base(group, product, d);
    burnish_nist_normalize(group, product);
    burnish_nist_point_to_bytes(group, pk, product);
    return BURNISH_OK;
}

int burnish_nist_public_key(const nist_group *group, uint8_t *pk, const uint8_t *sk) {
    const int status = public_key(group, pk, sk);
    burnish_nist_wipe_stack();
    return burnish_zero_on_failure(status, pk, nist_point_size(group->curve));
}

/* By rejection: FIPS 186-5, A.2.2. One candidate in 2^32 fails, so several mean that the source is stuck. */
static int draw_keypair(const nist_group *group, uint8_t *pk, uint8_t *sk) {
    enum { MOST_CANDIDATES = 8 };
    const nist_curve *const curve = group->curve;
    for (int i = 0; i < MOST_CANDIDATES && burnish_random(sk, curve->bytes) == BURNISH_OK; i++) {
        sk[0] &= (uint8_t)(0xff >> (8 * curve->bytes - curve->bits));
        if (public_key(group, pk, sk) == BURNISH_OK)
            return BURNISH_OK;
    }
    return BURNISH_ERROR_NO_RANDOMNESS;
}

int burnish_nist_keypair(const nist_group *group, uint8_t *pk, uint8_t *sk) {
    const int status = pk == NULL || sk == NULL ? BURNISH_ERROR_NULL_POINTER : draw_keypair(group, pk, sk);
    burnish_nist_wipe_stack();
    burnish_zero_on_failure(status, pk, nist_point_size(group->curve));
    return burnish_zero_on_failure(status, sk, group->curve->bytes);
}

/* SP 800-56A, 5.7.1.2. The product is never at infinity, as the order is prime. */
static BURNISH_NOINLINE int shared_secret(const nist_group *group, uint8_t *shared, const uint8_t *sk,
                                          const uint8_t *peer) {
    NIST_NUMBERS(d, 1);
    NIST_NUMBERS(point, 3);
    if (shared == NULL || sk == NULL || peer == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    if (!burnish_nist_read_private_key(group->curve, d, sk))
        return BURNISH_ERROR_KEY_OUT_OF_RANGE;
    if (!burnish_nist_point_from_bytes(group, point, peer))
        return BURNISH_ERROR_INVALID_POINT;
    burnish_nist_multiply(group, point, d, point);
    burnish_nist_normalize(group, point);
    burnish_nist_element_to_bytes(group, shared, point);
    return BURNISH_OK;
}

int burnish_nist_ecdh(const nist_group *group, uint8_t *shared, const uint8_t *sk, const uint8_t *peer) {
    const int status = shared_secret(group, shared, sk, peer);
    burnish_nist_wipe_stack();
    return burnish_zero_on_failure(status, shared, group->curve->bytes);
}
