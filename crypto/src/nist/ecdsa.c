/* Scalars are plain numbers here, so each product of two divides by S = 2^(64 limbs). */
#include "nist/ecdsa.h"

#include "hash/digest.h"
#include "nist/keys.h"
#include "nist/multiplication.h"
#include "nist/nonce.h"

static int check_message(const uint8_t *msg, size_t len, const burnish_ecdsa_options *options) {
    if (options == NULL || burnish_is_missing(msg, len))
        return BURNISH_ERROR_NULL_POINTER;
    if (options->is_digest && options->hash == 0)
        return BURNISH_OK;
    const size_t size = burnish_digest_size(options->hash);
    if (size == 0)
        return BURNISH_ERROR_UNKNOWN_HASH;
    return options->is_digest && len != size ? BURNISH_ERROR_DIGEST_LENGTH : BURNISH_OK;
}

/* The digest as a number below n. */
static int read_message(const nist_curve *curve, uint64_t *e, const uint8_t *msg, size_t len,
                        const burnish_ecdsa_options *options) {
    BURNISH_ARRAY(uint8_t, digest, BURNISH_MAX_DIGEST);
    int status = check_message(msg, len, options);
    if (status == BURNISH_OK && !options->is_digest) {
        const size_t size = burnish_digest_size(options->hash);
        status = burnish_digest(digest, size, options->hash, msg, len);
        msg = digest;
        len = size;
    }
    if (status != BURNISH_OK)
        return status;
    burnish_nist_leading_bits(curve, e, msg, len);
    burnish_nist_reduce_once(e, e, 0, curve->n, curve->limbs);
    return BURNISH_OK;
}

/* z = S / x */
static void invert_scalar(const nist_group *group, uint64_t *z, const uint64_t *x) {
    group->backend->multiply_scalars(z, x, burnish_nist_one);
    burnish_nist_invert(group, z, z, group->curve->n);
}

/* Section 6.4.1, steps 4 to 11. It destroys k, and fails if r or s is zero. */
static bool sign_with_nonce(const nist_group *group, uint8_t *sig, uint64_t *k, const uint64_t *d,
                            const uint64_t *e) {
    const nist_curve *const curve = group->curve;
    nist_binary_kernel *const multiply = group->backend->multiply_scalars;
    NIST_NUMBERS(point, 3);
    uint64_t *const r = point, *const s = r + curve->limbs, *const t = s + curve->limbs;
    burnish_nist_multiply_base(group, point, k);
    burnish_nist_normalize(group, point);
    group->backend->multiply(r, point, burnish_nist_one);
    burnish_nist_reduce_once(r, r, 0, curve->n, curve->limbs);

    multiply(s, r, d);
    multiply(t, e, burnish_nist_one);
    multiply(k, k, burnish_nist_one);
    burnish_nist_add_modulo(s, s, t, curve->n, curve->limbs);
    invert_scalar(group, k, k);
    multiply(s, s, k);
    /* Both are the signature, or are thrown away with their k. */
    if (burnish_declassify(nist_mask_if_zero(r, curve->limbs) | nist_mask_if_zero(s, curve->limbs)))
        return false;
    burnish_natural_to_bytes(sig, curve->bytes, r);
    burnish_natural_to_bytes(sig + curve->bytes, curve->bytes, s);
    return true;
}

static int check_signing_hash(const burnish_ecdsa_options *options) {
    if (options->hash == BURNISH_SHA1)
        return BURNISH_ERROR_WEAK_HASH;
    const bool has_hmac = options->hash != 0 && !burnish_is_shake(options->hash);
    return options->deterministic && !has_hmac ? BURNISH_ERROR_UNKNOWN_HASH : BURNISH_OK;
}

static BURNISH_NOINLINE int sign(const nist_group *group, uint8_t *sig, const uint8_t *msg, size_t len,
                                 const burnish_ecdsa_options *options, const uint8_t *sk) {
    const nist_curve *const curve = group->curve;
    NIST_NUMBERS(numbers, 3);
    BURNISH_ARRAY(uint8_t, state, NIST_NONCE_STATE_BYTES);
    uint64_t *const d = numbers, *const e = d + NIST_MAX_LIMBS, *const k = e + NIST_MAX_LIMBS;
    int status =
        sig == NULL || sk == NULL ? BURNISH_ERROR_NULL_POINTER : read_message(curve, e, msg, len, options);
    if (status == BURNISH_OK)
        status = check_signing_hash(options);
    if (status != BURNISH_OK)
        return status;
    if (!burnish_nist_read_private_key(curve, d, sk))
        return BURNISH_ERROR_KEY_OUT_OF_RANGE;

    const nist_nonces nonces = {curve, options->deterministic ? options->hash : 0, state};
    status = burnish_nist_nonces_start(&nonces, d, e);
    for (uint32_t attempt = 0; status == BURNISH_OK; attempt++) {
        burnish_nist_nonces_next(&nonces, k, attempt);
        /* A candidate that is thrown away says nothing of the next. */
        if (burnish_declassify(burnish_nist_mask_if_scalar(curve, k)) && sign_with_nonce(group, sig, k, d, e))
            break;
    }
    return status;
}

int burnish_nist_sign(const nist_group *group, uint8_t *sig, const uint8_t *msg, size_t len,
                      const burnish_ecdsa_options *options, const uint8_t *sk) {
    const int status = sign(group, sig, msg, len, options, sk);
    burnish_nist_wipe_stack();
    return burnish_zero_on_failure(status, sig, 2 * group->curve->bytes);
}

/* Whether the plain number x, which is below p, is the affine x of a Jacobian point. It saves an inversion.
 */
static bool is_x_of(const nist_group *group, const uint64_t *x, const uint64_t *p) {
    const size_t limbs = group->curve->limbs;
    uint64_t scaled[NIST_MAX_LIMBS];
    group->backend->multiply(scaled, x, group->curve->r);
    group->backend->multiply(scaled, scaled, p + 2 * limbs);
    group->backend->multiply(scaled, scaled, p + 2 * limbs);
    return burnish_natural_is_equal(scaled, p, limbs);
}

/* Section 6.4.2. */
int burnish_nist_verify(const nist_group *group, const uint8_t *sig, const uint8_t *msg, size_t len,
                        const burnish_ecdsa_options *options, const uint8_t *pk) {
    const nist_curve *const curve = group->curve;
    uint64_t r[NIST_MAX_LIMBS], s[NIST_MAX_LIMBS], e[NIST_MAX_LIMBS], point[3 * NIST_MAX_LIMBS];
    const int status =
        sig == NULL || pk == NULL ? BURNISH_ERROR_NULL_POINTER : read_message(curve, e, msg, len, options);
    if (status != BURNISH_OK)
        return status;
    if (!burnish_nist_point_from_bytes(group, point, pk))
        return BURNISH_ERROR_INVALID_POINT;
    if (!burnish_nist_scalar_from_bytes(curve, r, sig) ||
        !burnish_nist_scalar_from_bytes(curve, s, sig + curve->bytes))
        return BURNISH_ERROR_BAD_SIGNATURE;

    invert_scalar(group, s, s);
    group->backend->multiply_scalars(e, e, s);
    group->backend->multiply_scalars(s, r, s);
    if (!burnish_nist_combine(group, point, e, s, point))
        return BURNISH_ERROR_BAD_SIGNATURE;
    if (is_x_of(group, r, point))
        return BURNISH_OK;
    /* An x from n to p - 1 was reduced. */
    const bool may_be_reduced = burnish_natural_add_if(r, r, curve->n, UINT64_MAX, curve->limbs) == 0 &&
                                burnish_natural_is_less(r, curve->p, curve->limbs);
    return may_be_reduced && is_x_of(group, r, point) ? BURNISH_OK : BURNISH_ERROR_BAD_SIGNATURE;
}
