#include "nist/numbers.h"

const uint64_t burnish_nist_zero[NIST_MAX_LIMBS] = {0}, burnish_nist_one[NIST_MAX_LIMBS] = {1};

void burnish_nist_reduce_once(uint64_t *z, const uint64_t *x, uint64_t carry, const uint64_t *m,
                              size_t limbs) {
    burnish_natural_subtract_if(z, x, m, burnish_mask_of_bit(carry) | ~burnish_natural_is_less(x, m, limbs),
                                limbs);
}

void burnish_nist_add_modulo(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *m,
                             size_t limbs) {
    burnish_nist_reduce_once(z, z, burnish_natural_add_if(z, x, y, UINT64_MAX, limbs), m, limbs);
}

uint64_t burnish_nist_element_from_bytes(const nist_group *group, uint64_t *z, const uint8_t *bytes) {
    const nist_curve *const curve = group->curve;
    burnish_natural_from_bytes(z, curve->limbs, bytes, curve->bytes);
    const uint64_t is_element = burnish_natural_is_less(z, curve->p, curve->limbs);
    nist_copy_if(z, burnish_nist_zero, ~is_element, curve->limbs);
    group->backend->multiply(z, z, curve->r);
    return is_element;
}

void burnish_nist_element_to_bytes(const nist_group *group, uint8_t *bytes, const uint64_t *x) {
    NIST_NUMBERS(plain, 1);
    group->backend->multiply(plain, x, burnish_nist_one);
    burnish_natural_to_bytes(bytes, group->curve->bytes, plain);
}

void burnish_nist_invert_element(const nist_group *group, uint64_t *z, const uint64_t *x) {
    burnish_nist_invert(group, z, x, group->curve->p);
    group->backend->multiply(z, z, group->curve->r);
    group->backend->multiply(z, z, group->curve->r);
}

uint64_t burnish_nist_mask_if_scalar(const nist_curve *curve, const uint64_t *x) {
    return burnish_natural_is_less(x, curve->n, curve->limbs) & ~nist_mask_if_zero(x, curve->limbs);
}

uint64_t burnish_nist_scalar_from_bytes(const nist_curve *curve, uint64_t *z, const uint8_t *bytes) {
    burnish_natural_from_bytes(z, curve->limbs, bytes, curve->bytes);
    return burnish_nist_mask_if_scalar(curve, z);
}

void burnish_nist_leading_bits(const nist_curve *curve, uint64_t *z, const uint8_t *bytes, size_t len) {
    const size_t excess = len < curve->bytes ? 0 : 8 * curve->bytes - curve->bits;
    burnish_natural_from_bytes(z, curve->limbs, bytes, len < curve->bytes ? len : curve->bytes);
    if (excess == 0)
        return;
    for (size_t i = 0; i < curve->limbs; i++)
        z[i] = z[i] >> excess | (i + 1 < curve->limbs ? z[i + 1] << (64 - excess) : 0);
}
