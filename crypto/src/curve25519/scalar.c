#include "curve25519/scalar.h"

#include "bignum/small.h"
#include "common/bytes.h"
#include "curve25519/tables.h"

/* Barrett reduction. The reciprocal is less than a quarter short, so the quotient is at most 1 short. */
static void reduce_wide(scalar *z, const uint64_t x[8]) {
    uint64_t estimate[10] = {0}, multiple[8] = {0}, less[4];
    burnish_small_add_product(estimate, x + 3, burnish_curve25519_order_reciprocal, 5);
    burnish_small_add_product(multiple, estimate + 5, burnish_curve25519_order.limbs, 4);
    burnish_small_subtract(z->limbs, x, multiple, 4);
    const uint64_t borrow = burnish_small_subtract(less, z->limbs, burnish_curve25519_order.limbs, 4);
    burnish_small_copy_if(z->limbs, less, ~burnish_mask_of_bit(borrow), 4);
}

void burnish_scalar_clamp(scalar *z, const uint8_t bytes[32]) {
    burnish_load_le64_array(z->limbs, bytes, 4);
    z->limbs[0] &= ~UINT64_C(7);
    z->limbs[3] = (z->limbs[3] & UINT64_MAX >> 1) | UINT64_C(1) << 62;
}

bool burnish_scalar_from_bytes(scalar *z, const uint8_t bytes[32]) {
    uint64_t less[4];
    burnish_load_le64_array(z->limbs, bytes, 4);
    return burnish_small_subtract(less, z->limbs, burnish_curve25519_order.limbs, 4) != 0;
}

void burnish_scalar_from_digest(scalar *z, const uint8_t digest[64]) {
    uint64_t wide[8];
    burnish_load_le64_array(wide, digest, 8);
    reduce_wide(z, wide);
}

void burnish_scalar_add_product(scalar *z, const scalar *x, const scalar *y) {
    uint64_t wide[8] = {z->limbs[0], z->limbs[1], z->limbs[2], z->limbs[3]};
    burnish_small_add_product(wide, x->limbs, y->limbs, 4);
    reduce_wide(z, wide);
}

void burnish_scalar_reduce(scalar *z, const scalar *x) {
    reduce_wide(z, (const uint64_t[8]){x->limbs[0], x->limbs[1], x->limbs[2], x->limbs[3]});
}

/* Adding 16 to every digit makes them all plain bit fields. The top one of a reduced x cannot overflow. */
void burnish_scalar_to_windows(int8_t digits[BASE_WINDOWS], const scalar *x) {
    uint64_t biased[5] = {0};
    burnish_small_add(biased, x->limbs, burnish_curve25519_window_bias.limbs, 4);
#pragma GCC unroll 51
    /*@ loop unroll BASE_WINDOWS; */
    for (unsigned window = 0; window < BASE_WINDOWS; window++) {
        const unsigned limb = window * BASE_WINDOW_BITS / 64, shift = window * BASE_WINDOW_BITS % 64;
        const uint64_t bits = biased[limb] >> shift | biased[limb + 1] << 1 << (63 - shift);
        digits[window] = (int8_t)((int)(bits % (2 * BASE_MULTIPLES)) - BASE_MULTIPLES);
    }
}
