/* u G + v P for verification: Straus's shared doublings, over non-adjacent forms. It is not constant-time. */
#include "bignum/limb.h"
#include "nist/multiplication.h"

#include <stdlib.h>

/* A digit that is not zero. */
typedef struct {
    int16_t position, value;
} digit;

/* The digits of a scalar that are still to be added, lowest first, and the odd multiples of its point. */
enum { LEAST_SPACING = 5, MOST_DIGITS = 521 / LEAST_SPACING + 3 };
typedef struct {
    digit digits[MOST_DIGITS];
    const digit *next;
    const uint64_t *multiples;
} term;

static uint64_t bits_from(const uint64_t *k, size_t limbs, size_t position) {
    const size_t limb = position / 64, shift = position % 64;
    const uint64_t low = limb < limbs ? k[limb] : 0, high = limb + 1 < limbs ? k[limb + 1] : 0;
    return low >> shift | high << 1 << (63 - shift);
}

/* Odd digits below 2^bits in size, more than `bits` places apart. One at position -1 marks the end. */
static void recode(term *out, const nist_curve *curve, const uint64_t *k, size_t bits) {
    digit *last = out->digits;
    *last = (digit){-1, 0};
    uint64_t carry = 0;
    for (size_t position = 0; position <= curve->bits;) {
        const uint64_t changes = bits_from(k, curve->limbs, position) ^ (0 - carry);
        position += changes == 0 ? 64 : burnish_limb_trailing_zeros(changes);
        if (changes == 0)
            continue;
        const uint64_t window = (bits_from(k, curve->limbs, position) & ((2u << bits) - 1)) + carry;
        carry = window >> bits;
        *++last = (digit){(int16_t)position, (int16_t)((int)window - (int)(carry << (bits + 1)))};
        position += bits + 1;
    }
    out->next = last;
}

/* sum += value P, whatever the two points are. It returns whether the new sum is finite. */
static bool add_multiple(const nist_group *group, uint64_t *sum, bool is_finite, const uint64_t *multiples,
                         int value) {
    const size_t limbs = group->curve->limbs;
    const uint64_t *addend = multiples + limbs * (size_t)(abs(value) - 1);
    uint64_t negated[2 * NIST_MAX_LIMBS];
    if (value < 0) {
        nist_copy(negated, addend, limbs);
        group->backend->subtract(negated + limbs, burnish_nist_zero, addend + limbs);
        addend = negated;
    }
    if (!is_finite) {
        burnish_nist_lift(group, sum, addend);
        return true;
    }
    group->backend->add_affine(sum, addend);
    if (sum[2 * limbs] != 0 || !nist_mask_if_zero(sum + 2 * limbs, limbs))
        return true;
    if (!nist_mask_if_zero(sum, limbs))
        return false;
    burnish_nist_lift(group, sum, addend);
    group->backend->double_point(sum);
    return true;
}

bool burnish_nist_combine(const nist_group *group, uint64_t *sum, const uint64_t *u, const uint64_t *v,
                          const uint64_t *point) {
    const nist_curve *const curve = group->curve;
    /* Eight more multiples cost more than they save on the shortest scalars. */
    const size_t bits = curve->bits == 256 ? LEAST_SPACING - 1 : LEAST_SPACING;
    uint64_t multiples[2 * NIST_MAX_LIMBS * NIST_MOST_MULTIPLES];
    nist_copy(multiples, point, 2 * curve->limbs);
    burnish_nist_odd_multiples(group, multiples, (size_t)1 << (bits - 1));

    term terms[2];
    terms[0].multiples = curve->base.table;
    terms[1].multiples = multiples;
    recode(&terms[0], curve, u, curve->base.bits);
    recode(&terms[1], curve, v, bits);

    bool is_finite = false;
    for (int position = (int)curve->bits; position >= 0; position--) {
        if (is_finite)
            group->backend->double_point(sum);
        for (term *each = terms; each < terms + 2; each++) {
            if (each->next->position == position)
                is_finite = add_multiple(group, sum, is_finite, each->multiples, (each->next--)->value);
        }
    }
    return is_finite;
}
