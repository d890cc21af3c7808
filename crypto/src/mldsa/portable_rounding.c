/* High and low parts, hints and norms (FIPS 204, section 7.4), with no comparison that could become a branch.
 */
#include "mldsa/portable.h"

#include <stddef.h>

/* All ones if x < y, for numbers whose difference does not overflow. */
static inline int32_t if_less(int32_t x, int32_t y) { return (x - y) >> 31; }

static inline int32_t positive(int32_t c) {
    /*@ split c < 0; */
    return c + (if_less(c, 0) & MLDSA_Q);
}

void burnish_mldsa_portable_power2round(mldsa_poly *restrict high, mldsa_poly *restrict p) {
    for (size_t i = 0; i < MLDSA_N; i++) {
        const int32_t raised = positive(p->c[i]) + (1 << 12) - 1;
        high->c[i] = raised >> 13;
        p->c[i] = (raised & ((1 << 13) - 1)) - ((1 << 12) - 1);
    }
}

/* A step is a multiple of 512. What remains to divide has 15 bits, for which the reciprocal is exact. */
static inline void decompose(mldsa_poly *restrict high, mldsa_poly *restrict p, int32_t steps) {
    const int32_t step = (MLDSA_Q - 1) / steps, reciprocal = (1 << 25) / (step >> 9) + 1;
    for (size_t i = 0; i < MLDSA_N; i++) {
        const int32_t r = positive(p->c[i]);
        const int32_t rounded = ((r + step / 2 - 1) >> 9) * reciprocal >> 25;
        /*@ split rounded < steps; */;
        const int32_t wraps = if_less(steps - 1, rounded);
        high->c[i] = rounded & ~wraps;
        /*@ merge rounded < steps; */
        p->c[i] = r - rounded * step + wraps;
    }
}

void burnish_mldsa_portable_decompose44(mldsa_poly *high, mldsa_poly *p) { decompose(high, p, 44); }

void burnish_mldsa_portable_decompose16(mldsa_poly *high, mldsa_poly *p) { decompose(high, p, 16); }

uint64_t burnish_mldsa_portable_reaches(const mldsa_poly *p, uint64_t bound) {
    const int32_t largest = (int32_t)bound - 1;
    int32_t margins = 0;
    /*@ dynamic_split margins < 0; */;
    for (size_t i = 0; i < MLDSA_N; i++) {
        /*@ split p->c[i] > largest; */
        /*@ split p->c[i] < -largest; */
        margins |= (largest - p->c[i]) | (largest + p->c[i]);
    }
    return (uint32_t)margins >> 31;
}

void burnish_mldsa_portable_make_hints(uint8_t *bits, const mldsa_poly *low, const mldsa_poly *high,
                                       uint64_t gamma2) {
    const int32_t limit = (int32_t)gamma2;
    for (size_t byte = 0; byte < MLDSA_N / 8; byte++) {
        int32_t hints = 0;
#pragma GCC unroll 8
        for (size_t bit = 0; bit < 8; bit++) {
            const int32_t c = low->c[8 * byte + bit], has_high_bits = if_less(0, high->c[8 * byte + bit]);
            hints |= (if_less(limit, c) | if_less(c + has_high_bits, -limit)) & 1 << bit;
        }
        bits[byte] = (uint8_t)hints;
    }
}
