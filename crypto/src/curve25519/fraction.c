/* Euclid's algorithm on 8 L and h, stopped half way. Each remainder is a multiple of h modulo 8 L. */
#include "curve25519/fraction.h"

#include "bignum/small.h"
#include "curve25519/tables.h"

static bool is_less(const scalar *x, const scalar *y) {
    uint64_t difference[4];
    return burnish_small_subtract(difference, x->limbs, y->limbs, 4) != 0;
}

/* The quotient or a little less, but at least 1. It is 0 if the leading limbs say too little of it.
 * The larger number is at least 2^128. */
static uint64_t estimate_quotient(const scalar *larger, const scalar *smaller) {
    const size_t top = larger->limbs[3] != 0 ? 3 : 2;
    uint64_t dividend = larger->limbs[top], divisor = smaller->limbs[top];
    if (dividend >> 32 == 0) {
        dividend = dividend << 32 | larger->limbs[top - 1] >> 32;
        divisor = divisor << 32 | smaller->limbs[top - 1] >> 32;
    }
    if (divisor == 0)
        return 0;
    return dividend <= divisor ? 1 : dividend / (divisor + 1);
}

/* The two have opposite signs, so their denominators add up. */
static void take_multiple(fraction *larger, const fraction *smaller, uint64_t quotient) {
    uint64_t multiple[4] = {0};
    burnish_small_add_multiple(multiple, smaller->numerator.limbs, quotient, 4);
    burnish_small_subtract(larger->numerator.limbs, larger->numerator.limbs, multiple, 4);
    burnish_small_add_multiple(larger->denominator.limbs, smaller->denominator.limbs, quotient, 3);
}

/* Each numerator times the other's denominator adds up to 8 L throughout, which bounds the denominators. They
 * are coprime, so one is odd. The stop may come early, as any step leaves a fraction that is right. */
void burnish_scalar_to_fraction(fraction *result, const scalar *h) {
    fraction pair[2] = {{.is_negative = true}, {*h, {{1}}, false}};
    fraction *larger = &pair[0], *smaller = &pair[1];
    burnish_small_add_multiple(larger->numerator.limbs, burnish_curve25519_order.limbs, 8, 4);
    while ((smaller->numerator.limbs[2] | smaller->numerator.limbs[3]) != 0) {
        const uint64_t quotient = estimate_quotient(&larger->numerator, &smaller->numerator);
        if (quotient == 0)
            break;
        take_multiple(larger, smaller, quotient);
        if (is_less(&larger->numerator, &smaller->numerator)) {
            fraction *const reduced = larger;
            larger = smaller;
            smaller = reduced;
        }
    }
    *result = smaller->denominator.limbs[0] % 2 != 0 ? *smaller : *larger;
}
