/* The portable back end of each curve. */
#include "nist/numbers.h"

static void montgomery_reduce(uint64_t *z, const uint64_t *product, const uint64_t *m,
                              uint64_t negated_inverse, size_t limbs) {
    burnish_nist_reduce_once(z, z, burnish_montgomery_reduce(z, product, m, negated_inverse, limbs), m,
                             limbs);
}

static void reduce(const nist_curve *curve, uint64_t *z, uint64_t *product) {
    enum { TOP = 8, TOP_BITS = 9 };
    if (curve->bits != 64 * TOP + TOP_BITS) {
        montgomery_reduce(z, product, curve->p, curve->p_negated_inverse, curve->limbs);
        return;
    }
    /* 2^521 is worth 1. */
    for (size_t i = 0; i <= TOP; i++)
        z[i] = product[TOP + i] >> TOP_BITS | product[TOP + i + 1] << (64 - TOP_BITS);
    product[TOP] &= curve->p[TOP];
    burnish_nist_add_modulo(z, z, product, curve->p, curve->limbs);
}

static void multiply(const nist_curve *curve, uint64_t *z, const uint64_t *x, const uint64_t *y) {
    NIST_NUMBERS(product, 2);
    burnish_natural_multiply(product, x, y, curve->limbs);
    reduce(curve, z, product);
}

static void square(const nist_curve *curve, uint64_t *z, const uint64_t *x) {
    NIST_NUMBERS(product, 2);
    burnish_natural_square(product, x, curve->limbs);
    reduce(curve, z, product);
}

static void subtract(const nist_curve *curve, uint64_t *z, const uint64_t *x, const uint64_t *y) {
    const uint64_t borrow = burnish_natural_subtract_if(z, x, y, UINT64_MAX, curve->limbs);
    burnish_natural_add_if(z, z, curve->p, burnish_mask_of_bit(borrow), curve->limbs);
}

static void multiply_scalars(const nist_curve *curve, uint64_t *z, const uint64_t *x, const uint64_t *y) {
    NIST_NUMBERS(product, 2);
    burnish_natural_multiply(product, x, y, curve->limbs);
    montgomery_reduce(z, product, curve->n, curve->n_negated_inverse, curve->limbs);
}

static BURNISH_INLINE void look_up(uint64_t *restrict point, const uint64_t *restrict table, uint64_t count,
                                   uint64_t index, size_t words) {
    for (size_t i = 0; i < words; i++)
        point[i] = 0;
    for (uint64_t entry = 0; entry < count; entry++, table += words) {
        const uint64_t mask = burnish_mask_if_equal(entry, index);
        for (size_t i = 0; i < words; i++)
            point[i] |= table[i] & mask;
    }
}

#define DEFINE_BACKEND(name, limb_count)                                                                     \
    static void name##_multiply(uint64_t *z, const uint64_t *x, const uint64_t *y) {                         \
        multiply(&burnish_##name##_curve, z, x, y);                                                          \
    }                                                                                                        \
    static void name##_square(uint64_t *z, const uint64_t *x) { square(&burnish_##name##_curve, z, x); }     \
    static void name##_add(uint64_t *z, const uint64_t *x, const uint64_t *y) {                              \
        burnish_nist_add_modulo(z, x, y, burnish_##name##_curve.p, limb_count);                              \
    }                                                                                                        \
    static void name##_subtract(uint64_t *z, const uint64_t *x, const uint64_t *y) {                         \
        subtract(&burnish_##name##_curve, z, x, y);                                                          \
    }                                                                                                        \
    static void name##_double(uint64_t *p) { burnish_nist_double(p, &burnish_##name##_portable); }           \
    static void name##_add_affine(uint64_t *p, const uint64_t *q) {                                          \
        burnish_nist_add_affine(p, q, &burnish_##name##_portable);                                           \
    }                                                                                                        \
    void burnish_##name##_portable_multiply_scalars(uint64_t *z, const uint64_t *x, const uint64_t *y) {     \
        multiply_scalars(&burnish_##name##_curve, z, x, y);                                                  \
    }                                                                                                        \
    void burnish_##name##_portable_look_up(uint64_t *point, const uint64_t *table, uint64_t count,           \
                                           uint64_t index) {                                                 \
        look_up(point, table, count, index, 2 * limb_count);                                                 \
    }                                                                                                        \
    const nist_backend burnish_##name##_portable = {                                                         \
        .limbs = limb_count,                                                                                 \
        .multiply = name##_multiply,                                                                         \
        .add = name##_add,                                                                                   \
        .subtract = name##_subtract,                                                                         \
        .square = name##_square,                                                                             \
        .multiply_scalars = burnish_##name##_portable_multiply_scalars,                                      \
        .double_point = name##_double,                                                                       \
        .add_affine = name##_add_affine,                                                                     \
        .look_up = burnish_##name##_portable_look_up,                                                        \
    };

DEFINE_BACKEND(p256, 4)
DEFINE_BACKEND(p384, 6)
DEFINE_BACKEND(p521, 9)
