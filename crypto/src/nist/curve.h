/* A curve y^2 = x^3 - 3 x + b modulo p, whose points form a group of prime order n: SP 800-186, 3.2.1. */
#ifndef BURNISH_NIST_CURVE_H
#define BURNISH_NIST_CURVE_H

#include "common/secret.h"
#include "nist/backend.h"

enum { NIST_MAX_LIMBS = 9, NIST_MAX_BYTES = 66, NIST_MAX_POINT_BYTES = 1 + 2 * NIST_MAX_BYTES };

/* A scalar has `count` digits of `bits` bits. Digit i has row i / passes of the table, and is added in pass
 * i % passes. Row r holds the first 2^(bits - 1) odd multiples of 2^(bits passes r) times a point. */
typedef struct {
    size_t bits, count, passes;
    const uint64_t *table;
} nist_windows;

/* constants.py writes one for each curve. */
typedef struct {
    size_t bits, bytes, limbs; /* Of both p and n. */
    uint64_t p[NIST_MAX_LIMBS], n[NIST_MAX_LIMBS];
    uint64_t p_negated_inverse, n_negated_inverse; /* Modulo 2^64. */
    /* Field elements. The last stands for R. */
    uint64_t b[NIST_MAX_LIMBS], one[NIST_MAX_LIMBS], r[NIST_MAX_LIMBS];
    nist_windows base;
    uint8_t identifier[8];
    size_t identifier_len;
} nist_curve;

extern const nist_curve burnish_p256_curve, burnish_p384_curve, burnish_p521_curve;
extern const nist_backend burnish_p256_portable, burnish_p384_portable, burnish_p521_portable;

/* A curve, and the back end that computes on it. */
typedef struct {
    const nist_curve *curve;
    const nist_backend *backend;
} nist_group;

/* A local array of `count` numbers. */
#define NIST_NUMBERS(name, count) BURNISH_ARRAY(uint64_t, name, (count) * NIST_MAX_LIMBS)

#endif
