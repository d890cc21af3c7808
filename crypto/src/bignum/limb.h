/* Arithmetic on 64-bit limbs without branches, with or without a 128-bit type. */
#ifndef BURNISH_BIGNUM_LIMB_H
#define BURNISH_BIGNUM_LIMB_H

#include <stdint.h>

typedef struct {
    uint64_t low, high;
} burnish_wide;

#if defined(__SIZEOF_INT128__) && !defined(BURNISH_NO_INT128)

/* It has a name of its own, as Frama-C lacks the type and takes this one function on trust. */
/*@ assigns \result \from x, y; */
static inline burnish_wide burnish_limb_product_128(uint64_t x, uint64_t y) {
    __extension__ const unsigned __int128 product = (unsigned __int128)x * y;
    return (burnish_wide){(uint64_t)product, (uint64_t)(product >> 64)};
}
#define burnish_limb_product burnish_limb_product_128

/* The carry out of x + y, and the borrow out of x - y. A 64-bit CPU compares limbs in one instruction. */
static inline uint64_t burnish_limb_carry(uint64_t x, uint64_t y) { return x + y < y; }
static inline uint64_t burnish_limb_borrow(uint64_t x, uint64_t y) { return x < y; }

/* A sum of up to 2^30 products: one column of a long multiplication. */
typedef struct {
    uint64_t low, middle, high;
} burnish_column;

static inline void burnish_column_add_product(burnish_column *sum, uint64_t x, uint64_t y) {
    burnish_wide product = burnish_limb_product(x, y);
    sum->low += product.low;
    product.high += sum->low < product.low;
    sum->middle += product.high;
    sum->high += sum->middle < product.high;
}

static inline uint64_t burnish_column_low(const burnish_column *sum) { return sum->low; }

/* Takes the low limb off, and leaves the carry into the next column. */
static inline uint64_t burnish_column_shift(burnish_column *sum) {
    const uint64_t low = sum->low;
    *sum = (burnish_column){sum->middle, sum->high, 0};
    return low;
}

#else

static inline uint64_t burnish_half_product(uint64_t x, uint64_t y) {
    return (uint64_t)(uint32_t)x * (uint32_t)y;
}

static inline burnish_wide burnish_limb_product(uint64_t x, uint64_t y) {
    const uint64_t low = burnish_half_product(x, y);
    const uint64_t first = burnish_half_product(x >> 32, y) + (low >> 32);
    const uint64_t second = burnish_half_product(x, y >> 32) + (uint32_t)first;
    const uint64_t high = burnish_half_product(x >> 32, y >> 32) + (first >> 32) + (second >> 32);
    return (burnish_wide){second << 32 | (uint32_t)low, high};
}

/* On a 32-bit CPU, a comparison of limbs may be compiled to a branch. */
static inline uint64_t burnish_limb_carry(uint64_t x, uint64_t y) {
    return ((x & y) | ((x | y) & ~(x + y))) >> 63;
}
static inline uint64_t burnish_limb_borrow(uint64_t x, uint64_t y) {
    return ((~x & y) | ((~x | y) & (x - y))) >> 63;
}

/* Sums of 32-bit digits, at weights 2^0, 2^32, 2^64 and 2^96, so that adding a product needs no carries. */
typedef struct {
    uint64_t digits[4];
} burnish_column;

static inline void burnish_column_add_product(burnish_column *sum, uint64_t x, uint64_t y) {
    const burnish_wide product = burnish_limb_product(x, y);
    sum->digits[0] += (uint32_t)product.low;
    sum->digits[1] += product.low >> 32;
    sum->digits[2] += (uint32_t)product.high;
    sum->digits[3] += product.high >> 32;
}

static inline uint64_t burnish_column_low(const burnish_column *sum) {
    return sum->digits[0] + (sum->digits[1] << 32);
}

static inline uint64_t burnish_column_shift(burnish_column *sum) {
    const uint64_t low = burnish_column_low(sum);
    const uint64_t carry = (sum->digits[1] + (sum->digits[0] >> 32)) >> 32;
    *sum = (burnish_column){{sum->digits[2] + carry, sum->digits[3], 0, 0}};
    return low;
}

#endif

/* x y + addend, which always fits. */
static inline burnish_wide burnish_limb_product_plus(uint64_t x, uint64_t y, uint64_t addend) {
    const burnish_wide product = burnish_limb_product(x, y);
    return (burnish_wide){product.low + addend, product.high + burnish_limb_carry(product.low, addend)};
}

/* *carry and *borrow are 0 or 1, going in and coming out. */
static inline uint64_t burnish_limb_add(uint64_t x, uint64_t y, uint64_t *carry) {
    const uint64_t sum = x + y + *carry;
    *carry = burnish_limb_carry(x, y) + burnish_limb_carry(x + y, *carry);
    return sum;
}

static inline uint64_t burnish_limb_subtract(uint64_t x, uint64_t y, uint64_t *borrow) {
    const uint64_t difference = x - y - *borrow;
    *borrow = burnish_limb_borrow(x, y) + burnish_limb_borrow(x - y, *borrow);
    return difference;
}

/* For a public x that is not zero. */
static inline unsigned burnish_limb_trailing_zeros(uint64_t x) {
#if defined(__GNUC__)
    return (unsigned)__builtin_ctzll(x);
#else
    unsigned count = 0;
    for (; x % 2 == 0; x /= 2)
        count++;
    return count;
#endif
}

/* 1 / odd mod 2^64. An odd number is its own inverse mod 8, and each Newton step doubles the right bits. */
static inline uint64_t burnish_limb_inverse(uint64_t odd) {
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

#endif
