#include "bignum/modulus.h"

#include "bignum/limb.h"
#include "common/secret.h"

#include <string.h>

void burnish_modulus_init(burnish_modulus *m, const uint64_t *value, size_t limbs, size_t bits) {
    burnish_natural_resize(burnish_bounded(m->value, sizeof m->value), BURNISH_MAX_LIMBS, value, limbs);
    m->negated_inverse = 0 - burnish_limb_inverse(value[0]);
    m->limbs = limbs;
    m->bits = bits;
    memset(m->r_squared, 0, sizeof m->r_squared);
    burnish_modular_power_of_two(burnish_bounded(m->r_squared, sizeof m->r_squared), 2 * 64 * limbs, m);
}

void burnish_modular_power_of_two(uint64_t *z, size_t exponent, const burnish_modulus *m) {
    BURNISH_ARRAY(uint64_t, power, BURNISH_MAX_DIVIDEND_LIMBS);
    enum { STEP_LIMBS = BURNISH_MAX_DIVIDEND_LIMBS - BURNISH_MAX_LIMBS };
    /* What does not fit one dividend is multiplied in afterwards, in whole limbs. */
    size_t steps = 0;
    for (; exponent / 64 >= BURNISH_MAX_DIVIDEND_LIMBS; steps++)
        exponent -= 64 * STEP_LIMBS;
    memset(power, 0, exponent / 64 * sizeof *power);
    power[exponent / 64] = (uint64_t)1 << exponent % 64;
    burnish_modular_reduce(z, power, exponent / 64 + 1, m);
    for (; steps != 0; steps--) {
        memset(power, 0, STEP_LIMBS * sizeof *power);
        memcpy(power + STEP_LIMBS, z, m->limbs * sizeof *z);
        burnish_modular_reduce(z, power, STEP_LIMBS + m->limbs, m);
    }
}

void burnish_modular_reduce(uint64_t *z, const uint64_t *x, size_t x_limbs, const burnish_modulus *m) {
    const burnish_divisor divisor = {m->value, m->limbs, m->bits};
    burnish_natural_divide(NULL, z, x, x_limbs, &divisor);
}

/* z = x + carry R mod m, where that sum is below 2 m. */
static void reduce_with_carry(uint64_t *z, const uint64_t *x, uint64_t carry, const burnish_modulus *m) {
    const uint64_t is_large = burnish_mask_of_bit(carry) | ~burnish_natural_is_less(x, m->value, m->limbs);
    burnish_natural_subtract_if(z, x, m->value, is_large, m->limbs);
}

void burnish_modular_reduce_once(uint64_t *z, const uint64_t *x, const burnish_modulus *m) {
    reduce_with_carry(z, x, 0, m);
}

void burnish_modular_add(uint64_t *z, const uint64_t *x, const uint64_t *y, const burnish_modulus *m) {
    reduce_with_carry(z, z, burnish_natural_add_if(z, x, y, UINT64_MAX, m->limbs), m);
}

void burnish_modular_subtract(uint64_t *z, const uint64_t *x, const uint64_t *y, const burnish_modulus *m) {
    const uint64_t borrow = burnish_natural_subtract_if(z, x, y, UINT64_MAX, m->limbs);
    burnish_natural_add_if(z, z, m->value, burnish_mask_of_bit(borrow), m->limbs);
}

void burnish_montgomery_multiply(uint64_t *z, const uint64_t *x, const uint64_t *y,
                                 const burnish_modulus *m) {
    BURNISH_ARRAY(uint64_t, product, 2 * BURNISH_MAX_LIMBS);
    burnish_natural_multiply(product, x, y, m->limbs);
    reduce_with_carry(z, z, burnish_montgomery_reduce(z, product, m->value, m->negated_inverse, m->limbs), m);
}
