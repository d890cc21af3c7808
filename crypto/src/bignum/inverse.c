/* Bernstein and Yang's divsteps, 30 at a time, so that every product fits 64 bits on any CPU.
 *
 * (f, g) goes from (m, x) to (+-1, 0), and throughout d x = f and e x = g modulo m. */
#include "bignum/inverse.h"

#include "bignum/limb.h"
#include "bignum/natural.h"
#include "common/secret.h"

/* A round adds at most m / 2 to the size of d and e, so they stay below 2^GROWTH_BITS m. */
enum { DIGIT_BITS = 30, DIGIT_MASK = (1 << DIGIT_BITS) - 1, GROWTH_BITS = 5 };
enum { MAX_DIGITS = (BURNISH_MAX_INVERSE_BITS + GROWTH_BITS) / DIGIT_BITS + 1 };

/* A number has digits of 30 bits, but for the top one, which carries the sign. */
typedef struct {
    const int32_t *digits;
    size_t count;
    uint32_t negated_inverse;
} modulus;

/* The new value is (of_f f + of_g g) / 2^30. The two add up to at most 2^30 in size. */
typedef struct {
    int32_t of_f, of_g;
} row;

static uint32_t negated_if(uint32_t x, uint32_t mask) { return (x ^ mask) - mask; }

static uint32_t divsteps(row rows[2], uint32_t delta, uint32_t f, uint32_t g) {
    uint32_t u = 1, v = 0, q = 0, r = 1;
    for (int step = 0; step < DIGIT_BITS; step++) {
        const uint32_t odd = (uint32_t)burnish_mask_of_bit(g & 1);
        const uint32_t swap = odd & (uint32_t)burnish_mask_of_bit((0 - delta) >> 31);
        g += negated_if(f, swap) & odd;
        q += negated_if(u, swap) & odd;
        r += negated_if(v, swap) & odd;
        f += g & swap;
        u = 2 * (u + (q & swap));
        v = 2 * (v + (r & swap));
        g >>= 1;
        delta = negated_if(delta, swap) + 1;
    }
    rows[0] = (row){(int32_t)u, (int32_t)v};
    rows[1] = (row){(int32_t)q, (int32_t)r};
    return delta;
}

/* No sum overflows, but only by the theory of divsteps. Unsigned sums are defined whatever the digits. */
static uint64_t product(int32_t x, int32_t y) { return (uint64_t)((int64_t)x * y); }

static uint64_t carry_of(uint64_t sum) { return (uint64_t)((int64_t)sum >> DIGIT_BITS); }

/* Applies both rows, modulo m. For f and g the division is exact, and the multiple of m is zero. */
static void transform(int32_t *x, int32_t *y, const row rows[2], const modulus *m) {
    uint64_t sums[2];
    int32_t multiples[2];
    for (int i = 0; i < 2; i++) {
        sums[i] = product(rows[i].of_f, x[0]) + product(rows[i].of_g, y[0]);
        multiples[i] = (int32_t)((uint32_t)sums[i] * m->negated_inverse << 2) >> 2;
        sums[i] = carry_of(sums[i] + product(multiples[i], m->digits[0]));
    }
    for (size_t digit = 1; digit < m->count; digit++) {
        for (int i = 0; i < 2; i++) {
            sums[i] += product(rows[i].of_f, x[digit]) + product(rows[i].of_g, y[digit]) +
                       product(multiples[i], m->digits[digit]);
        }
        x[digit - 1] = (int32_t)(sums[0] & DIGIT_MASK);
        y[digit - 1] = (int32_t)(sums[1] & DIGIT_MASK);
        sums[0] = carry_of(sums[0]);
        sums[1] = carry_of(sums[1]);
    }
    x[m->count - 1] = (int32_t)sums[0];
    y[m->count - 1] = (int32_t)sums[1];
}

/* x = factor x + multiple m */
static void scale_and_add(int32_t *x, int32_t factor, int32_t multiple, const modulus *m) {
    int64_t sum = 0;
    for (size_t digit = 0; digit < m->count; digit++) {
        sum += (int64_t)factor * x[digit] + (int64_t)multiple * m->digits[digit];
        x[digit] = (int32_t)(digit + 1 < m->count ? sum & DIGIT_MASK : sum);
        sum >>= DIGIT_BITS;
    }
}

/* -1 for a negative number, and 0 for any other. */
static int32_t sign_mask(const int32_t *x, const modulus *m) {
    return (int32_t)burnish_mask_of_bit((uint32_t)x[m->count - 1] >> 31);
}

static void reduce(int32_t *x, const modulus *m) {
    for (int32_t multiple = 1 << (GROWTH_BITS - 1); multiple > 0; multiple /= 2)
        scale_and_add(x, 1, -multiple * (sign_mask(x, m) | 1), m);
    scale_and_add(x, 1, -sign_mask(x, m), m);
}

static void to_digits(int32_t *digits, size_t count, const uint64_t *x, size_t limbs) {
    for (size_t digit = 0; digit < count; digit++) {
        const size_t limb = digit * DIGIT_BITS / 64, shift = digit * DIGIT_BITS % 64;
        const uint64_t low = limb < limbs ? x[limb] : 0, high = limb + 1 < limbs ? x[limb + 1] : 0;
        digits[digit] = (int32_t)((low >> shift | high << 1 << (63 - shift)) & DIGIT_MASK);
    }
}

static void from_digits(uint64_t *x, size_t limbs, const int32_t *digits, size_t count) {
    for (size_t limb = 0; limb < limbs; limb++) {
        const size_t first = 64 * limb / DIGIT_BITS, skipped = 64 * limb % DIGIT_BITS;
        x[limb] = (uint64_t)digits[first] >> skipped;
        for (size_t i = first + 1, shift = DIGIT_BITS - skipped; i < count && shift < 64; shift += DIGIT_BITS)
            x[limb] |= (uint64_t)digits[i++] << shift;
    }
}

void burnish_invert(uint64_t *z, const uint64_t *x, const uint64_t *m, size_t bits) {
    BURNISH_ARRAY(int32_t, storage, 5 * MAX_DIGITS);
    int32_t *const f = storage, *const g = f + MAX_DIGITS, *const d = g + MAX_DIGITS,
                   *const e = d + MAX_DIGITS, *const m_digits = e + MAX_DIGITS;
    const size_t limbs = burnish_limbs_for_bits(bits), count = (bits + GROWTH_BITS) / DIGIT_BITS + 1;
    const modulus odd = {m_digits, count, (uint32_t)(0 - burnish_limb_inverse(m[0]))};
    to_digits(m_digits, count, m, limbs);
    to_digits(f, count, m, limbs);
    to_digits(g, count, x, limbs);
    to_digits(d, count, (const uint64_t[]){0}, 1);
    to_digits(e, count, (const uint64_t[]){1}, 1);

    /* Their theorem 11.2 says that this many steps bring g to zero. */
    const size_t steps = (49 * bits + 57) / 17;
    uint32_t delta = 1;
    for (size_t done = 0; done < steps; done += DIGIT_BITS) {
        row rows[2];
        delta = divsteps(rows, delta, (uint32_t)f[0], (uint32_t)g[0]);
        transform(f, g, rows, &odd);
        transform(d, e, rows, &odd);
    }
    scale_and_add(d, sign_mask(f, &odd) | 1, 0, &odd);
    reduce(d, &odd);
    from_digits(z, limbs, d, count);
}
