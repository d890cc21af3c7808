/* (f, g) goes from (p, x) to (+-1, 0), and throughout d x = f and e x = g modulo p. */
#include "curve25519/divsteps.h"

#include "curve25519/field.h"

/* From delta = 1/2, 590 divsteps bring g to zero for any modulus of 256 bits. docs/trusted.md has the source.
 */
enum { STEPS = 20, BATCHES = 3, DIGIT_BITS = STEPS * BATCHES, ROUNDS = 10 };
_Static_assert(ROUNDS *DIGIT_BITS >= 590, "there are enough divsteps");

#define DIGIT_MASK ((INT64_C(1) << DIGIT_BITS) - 1)
#define STEPS_MASK ((UINT64_C(1) << STEPS) - 1)

/* Divsteps are linear, and 20 of them depend on 20 bits alone. So steps on f - 2^41 and g - 2^62 leave the
 * negated row of the matrix above what is left of f or g, in fields of 21 bits. */
enum { FIELD = STEPS + 1 };

static inline int64_t packed(uint64_t low, int field) {
    return (int64_t)(low & STEPS_MASK) - (INT64_C(1) << (STEPS + FIELD * field));
}

static inline void unpack(int64_t row[2], int64_t word) {
    const int64_t half = INT64_C(1) << STEPS, raised = word + half + (half << FIELD);
    row[0] = half - (raised >> FIELD & (2 * half - 1));
    row[1] = -(raised >> 2 * FIELD);
}

int64_t burnish_divsteps_matrix(int64_t matrix[4], int64_t zeta, uint64_t f, uint64_t g,
                                divsteps_kernel *divsteps) {
    int64_t u = 1, v = 0, q = 0, r = 1;
#pragma GCC unroll 3
    for (int batch = 0; batch < BATCHES; batch++) {
        int64_t state[3] = {zeta, packed(f, 1), packed(g, 2)}, top[2], bottom[2];
        divsteps(state);
        zeta = state[0];
        unpack(top, state[1]);
        unpack(bottom, state[2]);
        const uint64_t next_f = ((uint64_t)top[0] * f + (uint64_t)top[1] * g) >> STEPS;
        g = ((uint64_t)bottom[0] * f + (uint64_t)bottom[1] * g) >> STEPS;
        f = next_f;
        const int64_t next_u = top[0] * u + top[1] * q, next_v = top[0] * v + top[1] * r;
        q = bottom[0] * u + bottom[1] * q;
        r = bottom[0] * v + bottom[1] * r;
        u = next_u;
        v = next_v;
    }
    matrix[0] = u;
    matrix[1] = v;
    matrix[2] = q;
    matrix[3] = r;
    return zeta;
}

static void to_digits(int64_t digits[DIVSTEP_DIGITS], const fe *x) {
    digits[0] = (int64_t)x->limbs[0] & DIGIT_MASK;
    for (int i = 1; i < 4; i++)
        digits[i] = (int64_t)(x->limbs[i - 1] >> (64 - 4 * i) | x->limbs[i] << 4 * i) & DIGIT_MASK;
    digits[4] = (int64_t)(x->limbs[3] >> 48);
}

/* A round adds at most p to the size of d, so d + 16 2^256 is positive. 2^256 is worth 38. */
static void from_digits(fe *z, const int64_t digits[DIVSTEP_DIGITS]) {
    const uint64_t top = (uint64_t)digits[4] + (16 << 16);
    for (int i = 0; i < 4; i++)
        z->limbs[i] = (uint64_t)digits[i] >> 4 * i | (i < 3 ? (uint64_t)digits[i + 1] : top) << (60 - 4 * i);
    fe_add(z, z, &(fe){{38 * (top >> 16)}});
    fe_subtract(z, z, &(fe){{38 * 16}});
}

void burnish_fe_invert_by_divsteps(fe *z, const fe *x, const divstep_kernels *kernels) {
    int64_t fg[2 * DIVSTEP_DIGITS] = {DIGIT_MASK - 18, DIGIT_MASK, DIGIT_MASK, DIGIT_MASK, (1 << 15) - 1};
    int64_t de[2 * DIVSTEP_DIGITS] = {[DIVSTEP_DIGITS] = 1}, zeta = -1, matrix[4];
    fe negated;
    burnish_fe_reduce(z, x);
    to_digits(fg + DIVSTEP_DIGITS, z);
    for (int round = 0; round < ROUNDS; round++) {
        zeta = burnish_divsteps_matrix(matrix, zeta, (uint64_t)fg[0], (uint64_t)fg[DIVSTEP_DIGITS],
                                       kernels->divsteps);
        kernels->transform(fg, matrix);
        kernels->transform_modular(de, matrix);
    }
    from_digits(z, de);
    fe_negate(&negated, z);
    fe_copy_if(z, &negated, burnish_mask_of_bit((uint64_t)fg[DIVSTEP_DIGITS - 1] >> 63));
}
