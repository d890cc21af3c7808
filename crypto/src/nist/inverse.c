/* Inversion by divsteps, 60 at a time where a back end has the kernel.
 *
 * (f, g) goes from (m, x) to (+-1, 0), and throughout d x = f and e x = g modulo m. */
#include "bignum/inverse.h"

#include "bignum/limb.h"
#include "nist/numbers.h"

#if defined(BURNISH_X86_64) || defined(BURNISH_AARCH64)
#include "curve25519/divsteps.h"

/* A number has digits of 60 bits, but for the top one, which carries the sign. */
enum { DIGIT_BITS = 60, MAX_DIGITS = 9 };
#define DIGIT_MASK ((INT64_C(1) << DIGIT_BITS) - 1)

__extension__ typedef __int128 wide;

/* From delta = 1/2, (9437 bits + 1) / 4096 divsteps bring g to zero. docs/trusted.md has the source. */
static size_t rounds_for(size_t bits) { return (9437 * bits + 4096 * DIGIT_BITS) / (4096 * DIGIT_BITS); }

static int64_t sign_mask(int64_t top_digit) {
    return (int64_t)burnish_mask_of_bit((uint64_t)top_digit >> 63);
}

/* (x, y) becomes the matrix times it, plus multiples of m if there is one, over 2^60. */
static BURNISH_INLINE void transform(int64_t *x, int64_t *y, const int64_t matrix[4],
                                     const int64_t multiples[2], const int64_t *m, size_t digits) {
    wide first = 0, second = 0;
    BURNISH_UNROLLED
    for (size_t i = 0; i < digits; i++) {
        first += (wide)matrix[0] * x[i] + (wide)matrix[1] * y[i];
        second += (wide)matrix[2] * x[i] + (wide)matrix[3] * y[i];
        if (multiples != NULL) {
            first += (wide)multiples[0] * m[i];
            second += (wide)multiples[1] * m[i];
        }
        /* Hidden, as a compiler that knows a digit to be positive multiplies it in three instructions. */
        if (i != 0) {
            x[i - 1] = (int64_t)burnish_opaque((uint64_t)first & DIGIT_MASK);
            y[i - 1] = (int64_t)burnish_opaque((uint64_t)second & DIGIT_MASK);
        }
        first >>= DIGIT_BITS;
        second >>= DIGIT_BITS;
    }
    x[digits - 1] = (int64_t)first;
    y[digits - 1] = (int64_t)second;
}

/* The multiple of m that makes a row's sum divisible by 2^60, and keeps the quotient between -2 m and m. It
 * adds m to whichever of d and e is negative, and then takes less than 2^60 m away. */
static BURNISH_INLINE int64_t multiple_for(const int64_t row[2], const int64_t *d, const int64_t *e,
                                           uint64_t m_inverse, size_t digits) {
    const int64_t raised = (row[0] & sign_mask(d[digits - 1])) + (row[1] & sign_mask(e[digits - 1]));
    const uint64_t low = (uint64_t)row[0] * (uint64_t)d[0] + (uint64_t)row[1] * (uint64_t)e[0];
    return raised - (int64_t)((low * m_inverse + (uint64_t)raised) & DIGIT_MASK);
}

/* Adds m to a negative x, and then negates x if the mask is set. */
static BURNISH_INLINE void make_positive(int64_t *x, const int64_t *m, int64_t negate, size_t digits) {
    const int64_t is_negative = sign_mask(x[digits - 1]);
    int64_t sum = 0;
    BURNISH_UNROLLED
    for (size_t i = 0; i < digits; i++) {
        sum += ((x[i] + (m[i] & is_negative)) ^ negate) - negate;
        x[i] = i + 1 < digits ? sum & DIGIT_MASK : sum;
        sum >>= DIGIT_BITS;
    }
}

static BURNISH_INLINE int64_t digit_of(const uint64_t *x, size_t limbs, size_t i) {
    const uint64_t low = i == 0 ? 0 : x[i - 1] >> (64 - 4 * i), high = i < limbs ? x[i] << 4 * i : 0;
    return (int64_t)burnish_opaque((low | high) & DIGIT_MASK);
}

static BURNISH_INLINE void invert(uint64_t *z, const uint64_t *x, const uint64_t *modulus, size_t bits,
                                  divsteps_kernel *divsteps) {
    const size_t limbs = burnish_limbs_for_bits(bits), digits = bits / DIGIT_BITS + 1;
    const uint64_t m_inverse = burnish_limb_inverse(modulus[0]);
    BURNISH_UNROLLED_ARRAY(int64_t, m, MAX_DIGITS);
    BURNISH_UNROLLED_ARRAY(int64_t, f, MAX_DIGITS);
    BURNISH_UNROLLED_ARRAY(int64_t, g, MAX_DIGITS);
    BURNISH_UNROLLED_ARRAY(int64_t, d, MAX_DIGITS);
    BURNISH_UNROLLED_ARRAY(int64_t, e, MAX_DIGITS);
    int64_t zeta = -1;
    BURNISH_UNROLLED
    for (size_t i = 0; i < digits; i++) {
        f[i] = m[i] = digit_of(modulus, limbs, i);
        g[i] = digit_of(x, limbs, i);
        d[i] = (int64_t)burnish_opaque(0);
        e[i] = (int64_t)burnish_opaque(i == 0);
    }
    for (size_t round = 0; round < rounds_for(bits); round++) {
        int64_t matrix[4];
        zeta = burnish_divsteps_matrix(matrix, zeta, (uint64_t)f[0], (uint64_t)g[0], divsteps);
        transform(f, g, matrix, NULL, NULL, digits);
        const int64_t multiples[2] = {multiple_for(matrix, d, e, m_inverse, digits),
                                      multiple_for(matrix + 2, d, e, m_inverse, digits)};
        transform(d, e, matrix, multiples, m, digits);
    }
    make_positive(d, m, sign_mask(f[digits - 1]), digits);
    make_positive(d, m, 0, digits);
    BURNISH_UNROLLED
    for (size_t i = 0; i < limbs; i++)
        z[i] = (uint64_t)d[i] >> 4 * i | (i + 1 < digits ? (uint64_t)d[i + 1] << (DIGIT_BITS - 4 * i) : 0);
}

void burnish_nist_invert(const nist_group *group, uint64_t *z, const uint64_t *x, const uint64_t *m) {
    divsteps_kernel *const divsteps = group->backend->divsteps;
    if (divsteps == NULL)
        burnish_invert(z, x, m, group->curve->bits);
    else if (group->curve->bits == 256)
        invert(z, x, m, 256, divsteps);
    else if (group->curve->bits == 384)
        invert(z, x, m, 384, divsteps);
    else
        invert(z, x, m, 521, divsteps);
}

#else

void burnish_nist_invert(const nist_group *group, uint64_t *z, const uint64_t *x, const uint64_t *m) {
    burnish_invert(z, x, m, group->curve->bits);
}

#endif
