/* Numbers of a curve's size: field elements, and scalars. All of it is constant-time. */
#ifndef BURNISH_NIST_NUMBERS_H
#define BURNISH_NIST_NUMBERS_H

#include "bignum/natural.h"
#include "nist/curve.h"

/* The plain numbers 0 and 1. */
extern const uint64_t burnish_nist_zero[NIST_MAX_LIMBS], burnish_nist_one[NIST_MAX_LIMBS];

static inline void nist_copy(uint64_t *z, const uint64_t *x, size_t limbs) {
    for (size_t i = 0; i < limbs; i++)
        z[i] = burnish_opaque(x[i]); /* Too few limbs to be worth the call of memcpy. */
}

static inline void nist_copy_if(uint64_t *z, const uint64_t *x, uint64_t mask, size_t limbs) {
    for (size_t i = 0; i < limbs; i++)
        z[i] ^= (z[i] ^ x[i]) & mask;
}

static inline uint64_t nist_mask_if_zero(const uint64_t *x, size_t limbs) {
    uint64_t any = 0;
    for (size_t i = 0; i < limbs; i++)
        any |= x[i];
    return burnish_mask_if_zero(any);
}

/* z = (x + carry 2^(64 limbs)) mod m, for a sum below 2 m. */
void burnish_nist_reduce_once(uint64_t *z, const uint64_t *x, uint64_t carry, const uint64_t *m,
                              size_t limbs);
void burnish_nist_add_modulo(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *m,
                             size_t limbs);

/* z = 1 / x modulo m, which is p or n, on plain numbers. The inverse of 0 is 0. */
void burnish_nist_invert(const nist_group *group, uint64_t *z, const uint64_t *x, const uint64_t *m);

/* These two read curve->bytes big-endian bytes, and give a mask: whether they were below p, or from 1 to n
 * - 1. */
uint64_t burnish_nist_element_from_bytes(const nist_group *group, uint64_t *z, const uint8_t *bytes);
uint64_t burnish_nist_scalar_from_bytes(const nist_curve *curve, uint64_t *z, const uint8_t *bytes);
void burnish_nist_element_to_bytes(const nist_group *group, uint8_t *bytes, const uint64_t *x);
void burnish_nist_invert_element(const nist_group *group, uint64_t *z, const uint64_t *x);

/* The number in the first curve->bits bits of a string, or in all of a shorter one: bits2int of RFC 6979. */
void burnish_nist_leading_bits(const nist_curve *curve, uint64_t *z, const uint8_t *bytes, size_t len);
uint64_t burnish_nist_mask_if_scalar(const nist_curve *curve, const uint64_t *x);

#endif
