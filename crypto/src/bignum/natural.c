#include "bignum/natural.h"

#include "bignum/limb.h"
#include "common/bytes.h"
#include "common/secret.h"

#include <string.h>

void burnish_natural_from_bytes(uint64_t *z, size_t limbs, const uint8_t *bytes, size_t len) {
    const size_t whole = len / 8;
    /*@ loop assigns i, z[0 .. limbs - 1]; */
    for (size_t i = 0; i < limbs; i++)
        z[i] = i < whole ? burnish_load_be64(bytes + len - 8 * i - 8) : 0;
    /*@ loop assigns i, z[0 .. limbs - 1]; */
    for (size_t i = 0; i < len % 8; i++)
        z[whole] = z[whole] << 8 | bytes[i];
}

void burnish_natural_to_bytes(uint8_t *bytes, size_t len, const uint64_t *x) {
    const size_t whole = len / 8;
    /*@ loop assigns i, bytes[0 .. len - 1]; */
    for (size_t i = 0; i < whole; i++)
        burnish_store_be64(bytes + len - 8 * i - 8, x[i]);
    /*@ loop assigns i, bytes[0 .. len - 1]; */
    for (size_t i = 0; i < len % 8; i++)
        bytes[len % 8 - 1 - i] = (uint8_t)(x[whole] >> 8 * i);
}

void burnish_natural_resize(uint64_t *z, size_t z_limbs, const uint64_t *x, size_t x_limbs) {
    const size_t kept = x_limbs < z_limbs ? x_limbs : z_limbs;
    memmove(z, x, kept * sizeof *z);
    memset(z + kept, 0, (z_limbs - kept) * sizeof *z);
}

uint64_t burnish_natural_is_less(const uint64_t *x, const uint64_t *y, size_t limbs) {
    uint64_t borrow = 0;
    for (size_t i = 0; i < limbs; i++)
        burnish_limb_subtract(x[i], y[i], &borrow);
    return burnish_mask_of_bit(borrow);
}

uint64_t burnish_natural_is_equal(const uint64_t *x, const uint64_t *y, size_t limbs) {
    uint64_t difference = 0;
    for (size_t i = 0; i < limbs; i++)
        difference |= x[i] ^ y[i];
    return burnish_mask_if_zero(difference);
}

uint64_t burnish_natural_is_limb(const uint64_t *x, size_t limbs, uint64_t value) {
    uint64_t difference = x[0] ^ value;
    for (size_t i = 1; i < limbs; i++)
        difference |= x[i];
    return burnish_mask_if_zero(difference);
}

uint64_t burnish_natural_bit_length(const uint64_t *x, size_t limbs) {
    uint64_t top = 0, length = 0;
    for (size_t i = 0; i < limbs; i++) {
        const uint64_t is_zero = burnish_mask_if_zero(x[i]);
        top = burnish_select(is_zero, top, x[i]);
        length = burnish_select(is_zero, length, 64 * (uint64_t)i);
    }
    for (unsigned step = 32; step != 0; step /= 2) {
        const uint64_t is_short = burnish_mask_if_zero(top >> step);
        top = burnish_select(is_short, top, top >> step);
        length += step & ~is_short;
    }
    return length + top;
}

uint64_t burnish_natural_add_if(uint64_t *z, const uint64_t *x, const uint64_t *y, uint64_t mask,
                                size_t limbs) {
    uint64_t carry = 0;
    for (size_t i = 0; i < limbs; i++)
        z[i] = burnish_limb_add(x[i], y[i] & mask, &carry);
    return carry;
}

uint64_t burnish_natural_subtract_if(uint64_t *z, const uint64_t *x, const uint64_t *y, uint64_t mask,
                                     size_t limbs) {
    uint64_t borrow = 0;
    for (size_t i = 0; i < limbs; i++)
        z[i] = burnish_limb_subtract(x[i], y[i] & mask, &borrow);
    return borrow;
}

/* Both shifts take the count bit by bit, and shift by that bit's public weight or leave the number alone. */
void burnish_natural_shift_left(uint64_t *x, size_t limbs, uint64_t count, size_t most) {
    for (size_t step = 1; step <= most; step *= 2) {
        const uint64_t stays = burnish_mask_if_zero(count & step);
        const size_t skip = step / 64, bits = step % 64;
        for (size_t i = limbs; i-- > 0;) {
            const uint64_t upper = i >= skip ? x[i - skip] : 0, lower = i > skip ? x[i - skip - 1] : 0;
            x[i] = burnish_select(stays, x[i], upper << bits | lower >> 1 >> (63 - bits));
        }
    }
}

void burnish_natural_shift_right(uint64_t *x, size_t limbs, uint64_t count, size_t most) {
    for (size_t step = 1; step <= most; step *= 2) {
        const uint64_t stays = burnish_mask_if_zero(count & step);
        const size_t skip = step / 64, bits = step % 64;
        for (size_t i = 0; i < limbs; i++) {
            const uint64_t lower = i + skip < limbs ? x[i + skip] : 0;
            const uint64_t upper = i + skip + 1 < limbs ? x[i + skip + 1] : 0;
            x[i] = burnish_select(stays, x[i], lower >> bits | upper << 1 << (63 - bits));
        }
    }
}

/* Stein's algorithm. Each round takes a bit off one of the two, and z stays odd. */
void burnish_natural_gcd(uint64_t *z, uint64_t *x, const uint64_t *odd, size_t limbs) {
    memmove(z, odd, limbs * sizeof *z);
    for (size_t round = 0; round < 2 * 64 * limbs; round++) {
        const uint64_t is_odd = burnish_mask_of_bit(x[0] & 1);
        const uint64_t swap = is_odd & burnish_natural_is_less(x, z, limbs);
        for (size_t i = 0; i < limbs; i++) {
            const uint64_t difference = (x[i] ^ z[i]) & swap;
            x[i] ^= difference;
            z[i] ^= difference;
        }
        burnish_natural_subtract_if(x, x, z, is_odd, limbs);
        burnish_natural_shift_right(x, limbs, 1, 1);
    }
}
