/* With h = u / v modulo the order of the whole curve, the equation is (v s) B - u A - v R = 0. That has the
 * same solutions, points of small order included, and needs half the doublings. */
#include "curve25519/equation.h"

#include "curve25519/fraction.h"
#include "curve25519/group.h"
#include "curve25519/scalar.h"
#include "curve25519/tables.h"

enum { POINT_WIDTH = 5, ODD_MULTIPLES = 1 << (POINT_WIDTH - 2), BASE_WIDTH = 8, PLACES = 256 + 32 };

_Static_assert(ODD_BASE_MULTIPLES == 1 << (BASE_WIDTH - 2), "a digit of the base point has a table entry");

/* The terms: A, R, B and 2^128 B. */
enum { POINT_TERMS = 2, TERMS = 4 };

typedef struct {
    int8_t digits[PLACES][TERMS];
    unsigned length;
} recoding;

/* The non-adjacent form: odd digits below 2^(width - 1) in size, at least `width` places apart. */
static void recode(recoding *all, int term, const scalar *x, unsigned width, bool negated) {
    const uint64_t limbs[6] = {x->limbs[0], x->limbs[1], x->limbs[2], x->limbs[3]};
    const unsigned end = (limbs[2] | limbs[3]) == 0 ? 128 : limbs[3] == 0 ? 192 : 256;
    unsigned carry = 0;
    /* A carry comes from a bit that is set, and so gets no further than `end`. */
    for (unsigned place = 0; place < end + carry; place += width) {
        uint64_t bits = limbs[place / 64] >> place % 64 | limbs[place / 64 + 1] << 1 << (63 - place % 64);
        const uint64_t differing = (bits ^ (0 - (uint64_t)carry)) & UINT32_MAX;
        if (differing == 0) {
            place += 32 - width;
            continue;
        }
        const unsigned skipped = burnish_limb_trailing_zeros(differing) % 32;
        place += skipped;
        /* The lowest bit differs from the carry, so the two add up to 1. */
        const unsigned half = 1u << (width - 1);
        const int digit = (int)((((bits >> skipped) + half) & (2 * half - 1)) | 1) - (int)half;
        carry = digit < 0;
        all->digits[place][term] = (int8_t)(negated ? -digit : digit);
        all->length = place >= all->length ? place + 1 : all->length;
    }
}

static void to_addend(const curve25519_backend *backend, full_addend *q, const edwards_point *p) {
    fe_add(&q->scaled.sum, &p->y, &p->x);
    fe_subtract(&q->scaled.difference, &p->y, &p->x);
    backend->multiply(&q->scaled.product, &p->t, &burnish_curve25519_twice_d);
    fe_add(&q->twice_z, &p->z, &p->z);
}

static void odd_multiples(const curve25519_backend *backend, full_addend multiples[ODD_MULTIPLES],
                          const edwards_point *p) {
    edwards_point multiple = *p;
    full_addend twice;
    backend->double_point(&multiple, 1);
    to_addend(backend, &twice, &multiple);
    multiple = *p;
    for (int i = 0; i < ODD_MULTIPLES; i++) {
        if (i > 0)
            backend->add(&multiple, &twice);
        to_addend(backend, &multiples[i], &multiple);
    }
}

static void add_point(const curve25519_backend *backend, edwards_point *sum, const full_addend *multiples,
                      int digit) {
    if (digit > 0) {
        backend->add(sum, &multiples[digit / 2]);
    } else if (digit < 0) {
        full_addend negated = multiples[-digit / 2];
        affine_addend_negate(&negated.scaled, &negated.scaled);
        backend->add(sum, &negated);
    }
}

static void add_base(const curve25519_backend *backend, edwards_point *sum, const affine_addend *multiples,
                     int digit) {
    if (digit > 0) {
        backend->add_affine(sum, &multiples[digit / 2]);
    } else if (digit < 0) {
        affine_addend negated;
        affine_addend_negate(&negated, &multiples[-digit / 2]);
        backend->add_affine(sum, &negated);
    }
}

static void recode_terms(recoding *all, const scalar *s, const scalar *h) {
    fraction ratio;
    scalar of_base = {{0}};
    burnish_scalar_to_fraction(&ratio, h);
    burnish_scalar_add_product(&of_base, &ratio.denominator, s);
    recode(all, 0, &ratio.numerator, POINT_WIDTH, !ratio.is_negative);
    recode(all, 1, &ratio.denominator, POINT_WIDTH, true);
    recode(all, 2, &(scalar){{of_base.limbs[0], of_base.limbs[1]}}, BASE_WIDTH, false);
    recode(all, 3, &(scalar){{of_base.limbs[2], of_base.limbs[3]}}, BASE_WIDTH, false);
}

bool burnish_edwards_equation_holds(const curve25519_backend *backend, const scalar *s, const scalar *h,
                                    const edwards_point *a, const edwards_point *r) {
    recoding all = {0};
    full_addend multiples[POINT_TERMS][ODD_MULTIPLES];
    recode_terms(&all, s, h);
    odd_multiples(backend, multiples[0], a);
    odd_multiples(backend, multiples[1], r);

    /* v is odd, so the last place has a digit, and no doubling is left owing. */
    edwards_point sum = EDWARDS_IDENTITY;
    uint64_t owed = 0;
    for (unsigned left = all.length; left > 0; left--, owed++) {
        const int8_t *const digits = all.digits[left - 1];
        if ((digits[0] | digits[1] | digits[2] | digits[3]) == 0)
            continue;
        if (owed > 0)
            backend->double_point(&sum, owed);
        owed = 0;
        for (int term = 0; term < POINT_TERMS; term++) {
            add_point(backend, &sum, multiples[term], digits[term]);
            add_base(backend, &sum, burnish_curve25519_base_odd_multiples[term], digits[POINT_TERMS + term]);
        }
    }
    return (burnish_fe_mask_if_zero(&sum.x) & burnish_fe_mask_if_equal(&sum.y, &sum.z)) != 0;
}
