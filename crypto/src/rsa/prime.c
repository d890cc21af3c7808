#include "rsa/prime.h"

#include "bignum/limb.h"
#include "common/random.h"
#include "common/secret.h"

#include <string.h>

enum {
    MAX = BURNISH_MAX_LIMBS,
    /* Each is two rounds of Miller-Rabin, after the first round. Table B.1 asks for at most 5 in all. */
    CONFIRMATIONS = 2,
    /* Trial division pays up to about this many times a candidate's length. */
    SIEVE_PER_BIT = 8,
    MOST_SIEVE = SIEVE_PER_BIT * BURNISH_RSA_MAX_BITS / 2,
    /* A working source of randomness fails to give a prime in this many draws a bit with odds below 2^-128.
     */
    DRAWS_PER_BIT = 64,
    BOTH_SLOTS = 3,
};
typedef uint64_t number[MAX];

static const uint64_t SQRT_HALF = 0xb504f333f9de6484; /* 2^63.5, rounded down */
static const uint64_t ONE[MAX] = {1};

size_t burnish_rsa_workbench_size(size_t bits) {
    return sizeof(burnish_rsa_workbench) +
           burnish_rsa_choose_crt(bits).plan.prepared_words * sizeof(uint64_t);
}

void burnish_rsa_workbench_init(burnish_rsa_workbench *bench, size_t bits) {
    bench->choice = burnish_rsa_choose_crt(bits);
    bench->crt.prepared = burnish_bounded(bench + 1, bench->choice.plan.prepared_words * sizeof(uint64_t));
    bench->crt.exponent_bits = bits;
}

typedef struct {
    size_t bits;
    size_t draws_left;
    uint8_t *is_composite; /* One bit for each odd number. */
} search;

static bool is_marked(const search *s, size_t odd) { return s->is_composite[odd / 16] >> odd / 2 % 8 & 1; }

static void sieve(search *s) {
    for (size_t odd = 3; odd * odd < MOST_SIEVE; odd += 2) {
        for (size_t multiple = odd * odd; multiple < MOST_SIEVE; multiple += 2 * odd)
            s->is_composite[multiple / 16] |= (uint8_t)(1 << multiple / 2 % 8);
    }
}

/* Whether `odd` divides x - offset, by dividing from the low end, which needs only multiplications. */
static uint64_t divides(uint64_t odd, const uint64_t *x, size_t limbs, uint64_t offset) {
    const uint64_t inverse = burnish_limb_inverse(odd);
    uint64_t owed = offset;
    for (size_t i = 0; i < limbs; i++)
        owed = burnish_limb_product((x[i] - owed) * inverse, odd).high + burnish_limb_borrow(x[i], owed);
    return burnish_mask_if_zero(owed) | burnish_mask_if_equal(owed, odd);
}

/* Candidates are drawn independently, so why one was thrown away says nothing of the one that is kept. */
static bool is_rejected(uint64_t mask) { return burnish_declassify(mask) != 0; }

static bool is_worth_testing(const uint64_t *candidate, const search *s) {
    const size_t limbs = burnish_limbs_for_bits(s->bits), spare = 64 * limbs - s->bits;
    const uint64_t top = candidate[limbs - 1] << spare | candidate[limbs - 2] >> 1 >> (63 - spare);
    if (is_rejected(~burnish_mask_if_less(SQRT_HALF, top)))
        return false;
    for (size_t odd = 3; odd < SIEVE_PER_BIT * s->bits; odd += 2) {
        if (!is_marked(s, odd) && is_rejected(divides(odd, candidate, limbs, 0)))
            return false;
    }
    return !is_rejected(divides(BURNISH_RSA_GENERATED_EXPONENT, candidate, limbs, 1));
}

static int draw_candidate(uint64_t *candidate, search *s) {
    const size_t limbs = burnish_limbs_for_bits(s->bits), spare = 64 * limbs - s->bits;
    memset(candidate, 0, MAX * sizeof *candidate);
    do {
        if (s->draws_left-- == 0 || burnish_random(candidate, limbs * sizeof *candidate) != BURNISH_OK)
            return BURNISH_ERROR_NO_RANDOMNESS;
        candidate[limbs - 1] = (candidate[limbs - 1] | (uint64_t)1 << 63) >> spare;
        candidate[0] |= 3;
    } while (!is_worth_testing(candidate, s));
    return BURNISH_OK;
}

/* For a number that is 3 mod 4, Miller-Rabin is one power: base^((n - 1) / 2) must be 1 or -1. */
static void set_candidate(burnish_rsa_workbench *bench, size_t slot, const uint64_t *candidate, size_t bits) {
    uint64_t *exponent = burnish_bounded(bench->crt.exponents[slot], sizeof *bench->crt.exponents);
    burnish_modulus_init(&bench->crt.primes[slot], candidate, bench->choice.plan.limbs, bits);
    memcpy(exponent, candidate, MAX * sizeof *candidate);
    burnish_natural_shift_right(exponent, MAX, 1, 1);
}

/* One round of B.3.1 on each slot, with a base that is within 2^-128 of uniform. `passed` has a bit for each.
 */
static BURNISH_NOINLINE int test_both(unsigned *passed, const burnish_rsa_workbench *bench) {
    const size_t limbs = bench->choice.plan.limbs;
    BURNISH_ARRAY(number, bases, 2);
    BURNISH_ARRAY(number, powers, 2);
    *passed = 0;
    for (size_t slot = 0; slot < 2; slot++) {
        const int status = burnish_random(bases[slot], (limbs + 2) * sizeof **bases);
        if (status != BURNISH_OK)
            return status;
        burnish_modular_reduce(bases[slot], bases[slot], limbs + 2, &bench->crt.primes[slot]);
    }
    burnish_rsa_power_crt(powers, bases[0], bases[1], &bench->crt, bench->choice.backend);
    for (size_t slot = 0; slot < 2; slot++) {
        const uint64_t is_one = burnish_natural_is_limb(powers[slot], limbs, 1);
        burnish_modular_add(powers[slot], powers[slot], ONE, &bench->crt.primes[slot]);
        if (!is_rejected(~(is_one | burnish_natural_is_limb(powers[slot], limbs, 0))))
            *passed |= 1u << slot;
    }
    return BURNISH_OK;
}

/* Tests two candidates at a time, until one passes a round. */
static int find_survivor(uint64_t *survivor, search *s, burnish_rsa_workbench *bench) {
    unsigned passed = 0;
    while (passed == 0) {
        int status = draw_candidate(survivor, s);
        if (status != BURNISH_OK)
            return status;
        set_candidate(bench, 0, survivor, s->bits);
        status = draw_candidate(survivor, s);
        if (status != BURNISH_OK)
            return status;
        set_candidate(bench, 1, survivor, s->bits);
        burnish_rsa_prepare_crt(&bench->crt, bench->choice.backend);
        status = test_both(&passed, bench);
        if (status != BURNISH_OK)
            return status;
    }
    memcpy(survivor, bench->crt.primes[passed & 1 ? 0 : 1].value, MAX * sizeof *survivor);
    return BURNISH_OK;
}

int burnish_rsa_random_prime(uint64_t *prime, size_t bits, burnish_rsa_workbench *bench) {
    BURNISH_PUBLIC_ARRAY(uint8_t, is_composite, MOST_SIEVE / 2 / 8);
    search s = {bits, DRAWS_PER_BIT * bits, is_composite};
    sieve(&s);
    for (;;) {
        int status = find_survivor(prime, &s, bench);
        if (status != BURNISH_OK)
            return status;
        set_candidate(bench, 0, prime, bits);
        set_candidate(bench, 1, prime, bits);
        burnish_rsa_prepare_crt(&bench->crt, bench->choice.backend);
        unsigned passed = BOTH_SLOTS;
        for (int i = 0; i < CONFIRMATIONS && status == BURNISH_OK && passed == BOTH_SLOTS; i++)
            status = test_both(&passed, bench);
        if (status != BURNISH_OK || passed == BOTH_SLOTS)
            return status;
    }
}

/* By Fermat's little theorem. The prime is 3 mod 4, so taking 2 off borrows nothing. */
void burnish_rsa_invert(uint64_t *z, const uint64_t *x, const uint64_t *prime, size_t bits,
                        burnish_rsa_workbench *bench) {
    BURNISH_ARRAY(uint64_t, base, MAX);
    BURNISH_ARRAY(number, powers, 2);
    burnish_modulus_init(&bench->crt.primes[0], prime, bench->choice.plan.limbs, bits);
    bench->crt.primes[1] = bench->crt.primes[0];
    for (size_t slot = 0; slot < 2; slot++) {
        memcpy(bench->crt.exponents[slot], prime, MAX * sizeof *prime);
        bench->crt.exponents[slot][0] -= 2;
    }
    burnish_rsa_prepare_crt(&bench->crt, bench->choice.backend);
    burnish_modular_reduce(base, x, MAX, &bench->crt.primes[0]);
    burnish_rsa_power_crt(powers, base, base, &bench->crt, bench->choice.backend);
    burnish_natural_resize(z, MAX, powers[0], bench->choice.plan.limbs);
}
