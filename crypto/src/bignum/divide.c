/* Long division in constant time: Knuth's algorithm D, with masks for its corrections and no divide
 * instruction. */
#include "bignum/limb.h"
#include "bignum/natural.h"
#include "common/secret.h"

/* (2^128 - 1) / top - 2^64, bit by bit, for a `top` whose highest bit is set. */
static uint64_t reciprocal_of(uint64_t top) {
    uint64_t remainder = ~top, reciprocal = 0;
    for (int bit = 0; bit < 64; bit++) {
        const uint64_t doubled = remainder << 1 | 1;
        const uint64_t fits = remainder >> 63 | (burnish_limb_borrow(doubled, top) ^ 1);
        remainder = doubled - (top & burnish_mask_of_bit(fits));
        reciprocal = reciprocal << 1 | fits;
    }
    return reciprocal;
}

/* min((high 2^64 + low) / top, 2^64 - 1) for high <= top, by Moeller and Granlund's division by a reciprocal.
 */
static uint64_t estimate_digit(uint64_t high, uint64_t low, uint64_t top, uint64_t reciprocal) {
    const burnish_wide product = burnish_limb_product_plus(reciprocal, high, low);
    uint64_t digit = product.high + high + 1;
    uint64_t remainder = low - digit * top;
    const uint64_t too_large = burnish_mask_if_less(product.low, remainder);
    digit += too_large;
    remainder += top & too_large;
    digit -= ~burnish_mask_if_less(remainder, top);
    return digit | burnish_mask_if_equal(high, top);
}

/* Replaces part[limbs + 1], which is below 2^64 d, by its remainder, and returns the quotient. */
static uint64_t divide_step(uint64_t *part, const uint64_t *d, size_t limbs, uint64_t reciprocal) {
    uint64_t digit = estimate_digit(part[limbs], part[limbs - 1], d[limbs - 1], reciprocal);
    uint64_t owed = 0;
    for (size_t i = 0; i < limbs; i++) {
        const burnish_wide product = burnish_limb_product_plus(digit, d[i], owed);
        owed = product.high + burnish_limb_borrow(part[i], product.low);
        part[i] -= product.low;
    }
    part[limbs] -= owed;
    /* The estimate is at most 2 too large. */
    for (int correction = 0; correction < 2; correction++) {
        const uint64_t is_negative = burnish_mask_of_bit(part[limbs] >> 63);
        part[limbs] += burnish_natural_add_if(part, part, d, is_negative, limbs);
        digit += is_negative;
    }
    return digit;
}

/* Leaves the remainder in the low limbs of `rest`, and the quotient above them. It destroys d. */
static BURNISH_NOINLINE void divide_in_place(uint64_t *rest, size_t rest_limbs, uint64_t *d, size_t limbs,
                                             size_t most_shift) {
    /* Both are shifted until the divisor's top bit is set. */
    const uint64_t shift = 64 * limbs - burnish_natural_bit_length(d, limbs);
    burnish_natural_shift_left(d, limbs, shift, most_shift);
    burnish_natural_shift_left(rest, rest_limbs, shift, most_shift);

    /* Each digit of the quotient takes the place of the limb that its step has cleared. */
    const uint64_t reciprocal = reciprocal_of(d[limbs - 1]);
    for (size_t i = rest_limbs - limbs; i-- > 0;)
        rest[i + limbs] = divide_step(rest + i, d, limbs, reciprocal);
    burnish_natural_shift_right(rest, limbs, shift, most_shift);
}

void burnish_natural_divide(uint64_t *quotient, uint64_t *remainder, const uint64_t *x, size_t x_limbs,
                            const burnish_divisor *divisor) {
    BURNISH_ARRAY(uint64_t, d, BURNISH_MAX_LIMBS);
    BURNISH_ARRAY(uint64_t, rest, BURNISH_MAX_DIVIDEND_LIMBS + BURNISH_MAX_LIMBS + 1);
    const size_t limbs = divisor->limbs, most_shift = 64 * limbs - divisor->least_bits;
    /* The shifted dividend keeps a top limb with its top bit clear. */
    const size_t shifted_limbs = x_limbs + most_shift / 64 + 1;
    const size_t rest_limbs = shifted_limbs > limbs ? shifted_limbs : limbs;
    burnish_natural_resize(d, limbs, divisor->value, limbs);
    burnish_natural_resize(rest, rest_limbs, x, x_limbs);
    divide_in_place(rest, rest_limbs, d, limbs, most_shift);
    if (quotient != NULL)
        burnish_natural_resize(quotient, x_limbs, rest + limbs, rest_limbs - limbs);
    if (remainder != NULL)
        burnish_natural_resize(remainder, limbs, rest, limbs);
}
