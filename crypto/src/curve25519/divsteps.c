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

static inline void unpack(uint64_t row[2], int64_t word) {
    const int64_t half = INT64_C(1) << STEPS;
    const int64_t raised = (int64_t)((uint64_t)word + (uint64_t)(half + (half << FIELD)));
    row[0] = (uint64_t)(half - (raised >> FIELD & (2 * half - 1)));
    row[1] = (uint64_t)-(raised >> 2 * FIELD);
}

/* No entry of the matrix leaves (-2^60, 2^60], so this changes none. It lets a proof see the kernels' bound.
 */
static inline int64_t within_range(uint64_t entry) {
    const uint64_t most = UINT64_C(1) << DIGIT_BITS;
    return (int64_t)most - (int64_t)((most - entry) % (2 * most));
}

/* Likewise, the top digits stay far below 2^30. */
static inline void narrow_tops(int64_t pair[2 * DIVSTEP_DIGITS]) {
    pair[DIVSTEP_DIGITS - 1] = (int64_t)((uint64_t)pair[DIVSTEP_DIGITS - 1] << 33) >> 33;
    pair[2 * DIVSTEP_DIGITS - 1] = (int64_t)((uint64_t)pair[2 * DIVSTEP_DIGITS - 1] << 33) >> 33;
}

int64_t burnish_divsteps_matrix(int64_t matrix[4], int64_t zeta, uint64_t f, uint64_t g,
                                divsteps_kernel *divsteps) {
    uint64_t u = 1, v = 0, q = 0, r = 1;
#pragma GCC unroll 3
    for (int batch = 0; batch < BATCHES; batch++) {
        int64_t state[3] = {zeta, packed(f | 1, 1), packed(g, 2)}; /* f is odd already. */
        uint64_t top[2], bottom[2];
        divsteps(state);
        zeta = state[0];
        unpack(top, state[1]);
        unpack(bottom, state[2]);
        const uint64_t next_f = (top[0] * f + top[1] * g) >> STEPS;
        g = (bottom[0] * f + bottom[1] * g) >> STEPS;
        f = next_f;
        const uint64_t next_u = top[0] * u + top[1] * q, next_v = top[0] * v + top[1] * r;
        q = bottom[0] * u + bottom[1] * q;
        r = bottom[0] * v + bottom[1] * r;
        u = next_u;
        v = next_v;
    }
    matrix[0] = within_range(u);
    matrix[1] = within_range(v);
    matrix[2] = within_range(q);
    matrix[3] = within_range(r);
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
        narrow_tops(fg);
        narrow_tops(de);
    }
    from_digits(z, de);
    fe_negate(&negated, z);
    fe_copy_if(z, &negated, burnish_mask_of_bit((uint64_t)fg[DIVSTEP_DIGITS - 1] >> 63));
}
