/* Natural numbers as arrays of 64-bit limbs, least significant first. Time depends on the counts alone.
 * An output may be one of the inputs unless a comment says otherwise. */
#ifndef BURNISH_BIGNUM_NATURAL_H
#define BURNISH_BIGNUM_NATURAL_H

#include "common/buffer.h"

#include <stddef.h>
#include <stdint.h>

enum { BURNISH_MAX_LIMBS = 128 };

static inline size_t burnish_limbs_for_bits(size_t bits) { return (bits + 63) / 64; }

/* From and to big-endian bytes, of which there are at most 8 limbs. */
/*@ requires \valid(z + (0 .. limbs - 1)) && len <= 8 * limbs;
    requires readable(bytes, len);
    assigns z[0 .. limbs - 1]; */
void burnish_natural_from_bytes(uint64_t *z, size_t limbs, const uint8_t *bytes, size_t len);
/*@ requires writable(bytes, len) && \valid_read(x + (0 .. (len + 7) / 8 - 1));
    assigns bytes[0 .. len - 1]; */
void burnish_natural_to_bytes(uint8_t *bytes, size_t len, const uint64_t *x);

/* z = x, cut or padded with zeros to z's count. */
void burnish_natural_resize(uint64_t *z, size_t z_limbs, const uint64_t *x, size_t x_limbs);

/* These give masks. */
uint64_t burnish_natural_is_less(const uint64_t *x, const uint64_t *y, size_t limbs);
uint64_t burnish_natural_is_equal(const uint64_t *x, const uint64_t *y, size_t limbs);
uint64_t burnish_natural_is_limb(const uint64_t *x, size_t limbs, uint64_t value);

/* The result is as secret as x. */
/*@ assigns \nothing; */
uint64_t burnish_natural_bit_length(const uint64_t *x, size_t limbs);

/* z = x + (y & mask) and z = x - (y & mask). They return the carry and the borrow. */
uint64_t burnish_natural_add_if(uint64_t *z, const uint64_t *x, const uint64_t *y, uint64_t mask,
                                size_t limbs);
uint64_t burnish_natural_subtract_if(uint64_t *z, const uint64_t *x, const uint64_t *y, uint64_t mask,
                                     size_t limbs);

/* Shift in place by a secret count, which is at most the public `most`. */
void burnish_natural_shift_left(uint64_t *x, size_t limbs, uint64_t count, size_t most);
void burnish_natural_shift_right(uint64_t *x, size_t limbs, uint64_t count, size_t most);

/* z[2 limbs] = x y and x x. z overlaps neither. */
void burnish_natural_multiply(uint64_t *z, const uint64_t *x, const uint64_t *y, size_t limbs);
void burnish_natural_square(uint64_t *z, const uint64_t *x, size_t limbs);

/* z + carry R = (t + q m) / R, for R = 2^(64 limbs) and the q below R that makes this exact. It returns the
 * carry. z does not overlap t[2 limbs]. */
uint64_t burnish_montgomery_reduce(uint64_t *z, const uint64_t *t, const uint64_t *m,
                                   uint64_t negated_inverse, size_t limbs);

typedef struct {
    const uint64_t *value;
    size_t limbs;      /* At most BURNISH_MAX_LIMBS. */
    size_t least_bits; /* A public lower bound on the bit length, at least 1. A close one saves time. */
} burnish_divisor;

enum { BURNISH_MAX_DIVIDEND_LIMBS = 2 * BURNISH_MAX_LIMBS + 1 };

/* quotient[x_limbs] and remainder[divisor.limbs]. Either may be null. */
void burnish_natural_divide(uint64_t *quotient, uint64_t *remainder, const uint64_t *x, size_t x_limbs,
                            const burnish_divisor *divisor);

/* z = gcd(x, odd). It destroys x. */
void burnish_natural_gcd(uint64_t *z, uint64_t *x, const uint64_t *odd, size_t limbs);

#endif
