#include "curve25519/multiplication.h"

#include "curve25519/group.h"
#include "curve25519/scalar.h"
#include "curve25519/tables.h"

enum { A24 = 121665 };

/* (low, high) becomes (2 low, low + high), where high - low has the coordinate u. RFC 7748, section 5. */
static void ladder_step(montgomery_point *low, montgomery_point *high, const fe *u) {
    fe a, b, c, d, e;
    fe_add(&a, &low->x, &low->z);
    fe_subtract(&b, &low->x, &low->z);
    fe_add(&c, &high->x, &high->z);
    fe_subtract(&d, &high->x, &high->z);

    burnish_fe_multiply(&d, &d, &a);
    burnish_fe_multiply(&c, &c, &b);
    fe_add(&high->x, &d, &c);
    fe_subtract(&high->z, &d, &c);
    burnish_fe_square(&high->x, &high->x);
    burnish_fe_square(&high->z, &high->z);
    burnish_fe_multiply(&high->z, &high->z, u);

    burnish_fe_square(&a, &a);
    burnish_fe_square(&b, &b);
    fe_subtract(&e, &a, &b);
    burnish_fe_multiply(&low->x, &a, &b);
    burnish_fe_multiply_small(&low->z, &e, A24);
    fe_add(&low->z, &low->z, &a);
    burnish_fe_multiply(&low->z, &low->z, &e);
}

void burnish_curve25519_ladder(montgomery_point *product, const scalar *k, const fe *u) {
    montgomery_point low = {FE_ONE, FE_ZERO}, high = {*u, FE_ONE};
    uint64_t swapped = 0;
    for (unsigned left = 255; left > 0; left--) {
        const unsigned place = left - 1;
        const uint64_t bit = k->limbs[place / 64] >> place % 64 & 1;
        const uint64_t swap = burnish_mask_of_bit(swapped ^ bit);
        fe_swap_if(&low.x, &high.x, swap);
        fe_swap_if(&low.z, &high.z, swap);
        swapped = bit;
        ladder_step(&low, &high, u);
    }
    /* A clamped scalar is even, so the two end in their own places. */
    *product = low;
}

static void copy_addend_if(affine_addend *target, const affine_addend *source, uint64_t mask) {
    fe_copy_if(&target->sum, &source->sum, mask);
    fe_copy_if(&target->difference, &source->difference, mask);
    fe_copy_if(&target->product, &source->product, mask);
}

static void look_up(affine_addend *chosen, const affine_addend multiples[BASE_MULTIPLES], int8_t digit) {
    const uint64_t is_negative = burnish_mask_of_bit((uint8_t)digit >> 7);
    const uint64_t size = ((uint64_t)digit ^ is_negative) - is_negative;
    *chosen = (affine_addend){FE_ONE, FE_ONE, FE_ZERO};
    for (unsigned i = 0; i < BASE_MULTIPLES; i++)
        copy_addend_if(chosen, &multiples[i], burnish_mask_if_equal(size, burnish_opaque(i + 1)));
    affine_addend negated;
    affine_addend_negate(&negated, chosen);
    copy_addend_if(chosen, &negated, is_negative);
}

void burnish_edwards_sum_windows(edwards_point *product, const int8_t digits[BASE_WINDOWS],
                                 const affine_addend table[BASE_WINDOWS][BASE_MULTIPLES]) {
    *product = EDWARDS_IDENTITY;
    for (unsigned window = 0; window < BASE_WINDOWS; window++) {
        affine_addend chosen;
        look_up(&chosen, table[window], digits[window]);
        burnish_edwards_add_affine(product, &chosen);
    }
}

void burnish_edwards_multiply_base(const curve25519_backend *backend, edwards_point *product,
                                   const scalar *k) {
    int8_t digits[BASE_WINDOWS];
    burnish_scalar_to_windows(digits, k);
    backend->multiply_base(product, digits, burnish_curve25519_base_windows);
}
