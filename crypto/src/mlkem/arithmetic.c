/* The transforms and products of FIPS 203, section 4.3, in C. Several layers share each pass over the
 * coefficients, and all is in 16 bits with loops of constant length, which compilers can vectorize. */
#include "common/secret.h"
#include "mlkem/backend.h"
#include "mlkem/constants.h"

static inline int16_t high_half(int16_t x, int16_t y) { return (int16_t)((x * y) >> 16); }

static inline int16_t low_half(int16_t x, uint16_t y) { return (int16_t)((uint32_t)(uint16_t)x * y); }

/* Montgomery's x w / 2^16. For a constant, it is below |x| / 39 + q / 2 + 2 in magnitude, and so below q. */
static inline int16_t multiply(int16_t x, int16_t w) {
    return (int16_t)(high_half(x, w) - high_half(low_half(x, (uint16_t)low_half(w, Q_INVERSE)), MLKEM_Q));
}

static inline int16_t montgomery_reduce(int32_t x) {
    return (int16_t)((x >> 16) - high_half(low_half((int16_t)x, Q_INVERSE), MLKEM_Q));
}

static inline void butterfly(int16_t *low, int16_t *high, int16_t zeta) {
    const int16_t product = multiply(*high, zeta);
    *high = (int16_t)(*low - product);
    *low = (int16_t)(*low + product);
}

static inline void inverse_butterfly(int16_t *low, int16_t *high, int16_t inverse_zeta) {
    const int16_t difference = (int16_t)(*low - *high);
    *low = (int16_t)(*low + *high);
    *high = multiply(difference, inverse_zeta);
}

/* Two layers on four coefficients that are `step` apart. Block b of one layer is 2b and 2b + 1 of the next.
 */
static inline void two_layers(int16_t *c, size_t step, size_t block) {
    butterfly(c, c + 2 * step, ZETAS[block]);
    butterfly(c + step, c + 3 * step, ZETAS[block]);
    butterfly(c, c + step, ZETAS[2 * block]);
    butterfly(c + 2 * step, c + 3 * step, ZETAS[2 * block + 1]);
}

static inline void two_inverse_layers(int16_t *c, size_t step, size_t block) {
    inverse_butterfly(c, c + step, INVERSE_ZETAS[2 * block]);
    inverse_butterfly(c + 2 * step, c + 3 * step, INVERSE_ZETAS[2 * block + 1]);
    inverse_butterfly(c, c + 2 * step, INVERSE_ZETAS[block]);
    inverse_butterfly(c + step, c + 3 * step, INVERSE_ZETAS[block]);
}

/* Each layer adds less than q, so nothing needs reducing. */
void burnish_mlkem_portable_ntt(mlkem_poly *p) {
    for (size_t column = 0; column < 32; column++) {
        int16_t *const c = p->c + column;
        BURNISH_UNROLLED
        for (size_t row = 0; row < 4; row++)
            butterfly(c + 32 * row, c + 32 * row + 128, ZETAS[1]);
        two_layers(c, 32, 2);
        two_layers(c + 128, 32, 3);
    }
    for (size_t row = 0; row < 8; row++) {
        for (size_t column = 0; column < 8; column++)
            two_layers(p->c + 32 * row + column, 8, 8 + row);
    }
    for (size_t row = 0; row < 32; row++) {
        two_layers(p->c + 8 * row, 2, 32 + row);
        two_layers(p->c + 8 * row + 1, 2, 32 + row);
    }
}

/* Sums double in each layer. The division by 128 reduces them after two, and a product with 1 after four. */
void burnish_mlkem_portable_inverse_ntt(mlkem_poly *p) {
    for (size_t row = 0; row < 32; row++) {
        BURNISH_UNROLLED
        for (size_t column = 0; column < 2; column++) {
            int16_t *const c = p->c + 8 * row + column;
            two_inverse_layers(c, 2, 32 + row);
            c[0] = multiply(c[0], ONE_128TH);
            c[2] = multiply(c[2], ONE_128TH);
        }
    }
    for (size_t row = 0; row < 8; row++) {
        for (size_t column = 0; column < 8; column++) {
            int16_t *const c = p->c + 32 * row + column;
            two_inverse_layers(c, 8, 8 + row);
            c[0] = multiply(c[0], ONE);
            c[8] = multiply(c[8], ONE);
        }
    }
    for (size_t column = 0; column < 32; column++) {
        int16_t *const c = p->c + column;
        two_inverse_layers(c, 32, 2);
        two_inverse_layers(c + 128, 32, 3);
        BURNISH_UNROLLED
        for (size_t row = 0; row < 4; row++)
            inverse_butterfly(c + 32 * row, c + 32 * row + 128, INVERSE_ZETAS[1]);
    }
}

/* Barrett's method with a quotient that is rounded to the nearest, and then q more for what is negative.
 * Each step is one expression, which Eva can bound. */
static inline int16_t reduced(int16_t c, int16_t modulus) {
    enum { RECIPROCAL = ((1 << 26) + MLKEM_Q / 2) / MLKEM_Q };
    const int16_t centred = (int16_t)(c - ((int16_t)((int16_t)(c * RECIPROCAL >> 16) + 512) >> 10) * MLKEM_Q);
    return (int16_t)(centred + ((centred >> 15) & modulus));
}

void burnish_mlkem_portable_reduce(mlkem_poly *p) {
    const int16_t modulus = (int16_t)burnish_opaque(MLKEM_Q);
    for (size_t i = 0; i < MLKEM_N; i++)
        p->c[i] = reduced(p->c[i], modulus);
}

/* A factor has the even coefficients, the odd ones, and the odd ones times gamma, all times 2^16. */
enum { PAIRS = MLKEM_N / 2, EVEN = 0, ODD = PAIRS, ODD_GAMMA = 2 * PAIRS };

void burnish_mlkem_portable_make_factor(mlkem_factor *restrict factor, const mlkem_poly *restrict p) {
    for (size_t i = 0; i < PAIRS; i++) {
        factor->c[EVEN + i] = multiply(p->c[2 * i], RADIX);
        factor->c[ODD + i] = multiply(p->c[2 * i + 1], RADIX);
        factor->c[ODD_GAMMA + i] = multiply(p->c[2 * i + 1], RADIX_GAMMAS[i]);
    }
}

/* Eight products are below 8 * 4096 * 2350, so that one reduction leaves less than 1175 + q / 2 + 2. */
#define DEFINE_DOT(rank)                                                                                     \
    void burnish_mlkem_portable_dot##rank(mlkem_poly *restrict sum, const mlkem_poly *restrict row,          \
                                          const mlkem_factor *restrict column) {                             \
        for (size_t i = 0; i < PAIRS; i++) {                                                                 \
            int32_t even = 0, odd = 0;                                                                       \
            BURNISH_UNROLLED                                                                                 \
            for (size_t k = 0; k < rank; k++) {                                                              \
                const int16_t *const a = row[k].c + 2 * i, *const b = column[k].c + i;                       \
                even += a[0] * b[EVEN] + a[1] * b[ODD_GAMMA];                                                \
                odd += a[0] * b[ODD] + a[1] * b[EVEN];                                                       \
            }                                                                                                \
            sum->c[2 * i] = montgomery_reduce(even);                                                         \
            sum->c[2 * i + 1] = montgomery_reduce(odd);                                                      \
        }                                                                                                    \
    }

DEFINE_DOT(2)
DEFINE_DOT(3)
DEFINE_DOT(4)
