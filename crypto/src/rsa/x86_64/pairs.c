#include "rsa/x86_64/pairs.h"

#include "common/secret.h"
#include "rsa/window.h"
#include "rsa/x86_64/adx.h"

#include <string.h>

enum {
    LANES = 4,
    MOST_PRIME_LIMBS = 32,
    MOST_WORDS = 38 * LANES,
    MOST_ENTRY_WORDS = 20 * LANES,
    WINDOW_BITS = 5,
    ENTRIES = 1 << WINDOW_BITS,
};

/* Each but the last is a pair, modulo the primes. */
typedef struct {
    uint64_t primes[MOST_WORDS];
    uint64_t shifter[MOST_WORDS];   /* 1 / radix */
    uint64_t one[MOST_WORDS];       /* R */
    uint64_t entering[MOST_WORDS];  /* R^2 */
    uint64_t departing[MOST_WORDS]; /* 2^(64 limbs), which a last reduction in radix 2^64 takes out again */
    uint64_t inverse[2];            /* -1 / prime mod radix */
} constants;

typedef struct {
    const burnish_pair_kernels *kernels;
    const constants *constants;
    uint64_t *product;
} ring;

#define ZEROED_WORDS(name, count)                                                                            \
    _Alignas(64) BURNISH_ARRAY(uint64_t, name, count);                                                       \
    memset(name, 0, (count) * sizeof(uint64_t))

static size_t lane_of(size_t limb, size_t which, size_t vectors) {
    return which + (limb < vectors ? LANES * limb : LANES * (limb - vectors) + 2);
}

static uint64_t limb_mask(burnish_pair_shape shape) { return ((uint64_t)1 << shape.radix_bits) - 1; }

/* Number `which` of the pair z becomes x. */
static void split(uint64_t *z, size_t which, const uint64_t *x, size_t limbs, burnish_pair_shape shape) {
    const size_t vectors = shape.vectors, bits = shape.radix_bits;
    ZEROED_WORDS(padded, MOST_PRIME_LIMBS + 1);
    memcpy(padded, x, limbs * sizeof *x);
    for (size_t limb = 0; limb < 2 * vectors; limb++)
        z[lane_of(limb, which, vectors)] = burnish_rsa_exponent_bits(padded, limb * bits, bits);
}

/* z, which starts as zero, becomes number `which` of the pair x, whose limbs may be over the radix. */
static void join(uint64_t *z, const uint64_t *x, size_t which, burnish_pair_shape shape) {
    const size_t vectors = shape.vectors, bits = shape.radix_bits;
    uint64_t carry = 0;
    for (size_t limb = 0; limb < 2 * vectors; limb++) {
        const uint64_t total = x[lane_of(limb, which, vectors)] + carry, digit = total & limb_mask(shape);
        const size_t word = limb * bits / 64, shift = limb * bits % 64;
        carry = total >> bits;
        z[word] |= digit << shift;
        z[word + 1] |= digit >> 1 >> (63 - shift);
    }
}

burnish_rsa_plan burnish_pair_plan(size_t prime_limbs) {
    const size_t limbs = prime_limbs <= 16 ? 16 : prime_limbs <= 24 ? 24 : prime_limbs <= 32 ? 32 : 0;
    return (burnish_rsa_plan){.limbs = limbs, .prepared_words = sizeof(constants) / sizeof(uint64_t)};
}

static void prepare_prime(constants *prepared, size_t which, const burnish_modulus *prime,
                          burnish_pair_shape shape) {
    const size_t r_bits = 2 * shape.vectors * shape.radix_bits, limbs = prime->limbs;
    ZEROED_WORDS(power, BURNISH_MAX_LIMBS);
    power[limbs - 1] = (uint64_t)1 << (64 - shape.radix_bits);
    ZEROED_WORDS(one, BURNISH_MAX_LIMBS);
    one[0] = 1;
    /* That is 2^(64 limbs) / radix, and a Montgomery product divides by 2^(64 limbs). */
    burnish_montgomery_multiply(power, power, one, prime);
    split(prepared->shifter, which, power, limbs, shape);
    burnish_modular_power_of_two(power, r_bits, prime);
    split(prepared->one, which, power, limbs, shape);
    burnish_modular_power_of_two(power, 2 * r_bits, prime);
    split(prepared->entering, which, power, limbs, shape);
    burnish_montgomery_multiply(power, prime->r_squared, one, prime);
    split(prepared->departing, which, power, limbs, shape);
    split(prepared->primes, which, prime->value, limbs, shape);
    prepared->inverse[which] = prime->negated_inverse & limb_mask(shape);
}

void burnish_pair_prepare(burnish_rsa_crt *crt, burnish_pair_shape shape) {
    constants *const prepared = (constants *)crt->prepared;
    memset(prepared, 0, sizeof *prepared);
    prepare_prime(prepared, 0, &crt->primes[0], shape);
    prepare_prime(prepared, 1, &crt->primes[1], shape);
}

static inline void reduce(uint64_t *z, ring r) {
    r.kernels->reduce(z, r.product, r.constants->primes, r.constants->shifter, r.constants->inverse);
}

static inline void multiply(uint64_t *z, const uint64_t *x, const uint64_t *y, ring r) {
    r.kernels->multiply(r.product, x, y);
    reduce(z, r);
}

static inline void square(uint64_t *z, const uint64_t *x, ring r) {
    r.kernels->square(r.product, x);
    reduce(z, r);
}

/* Where limbs are short, two vectors share one of the table, which halves the cost of a lookup. */
static void store_entry(uint64_t *restrict table, size_t index, const uint64_t *restrict x, ring r) {
    const size_t vectors = r.kernels->shape.vectors, packed = (vectors + 1) / 2;
    if (r.kernels->shape.radix_bits > 32) {
        memcpy(table + index * LANES * vectors, x, LANES * vectors * sizeof *x);
        return;
    }
    table += index * LANES * packed;
    for (size_t vector = 0; vector < packed; vector++, table += LANES, x += 2 * LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            table[lane] = x[lane] | x[LANES + lane] << 32;
    }
}

/* Entry i is the i-th power of `odd`, which goes through the odd powers. Each even one is a square. */
static void fill_table(uint64_t *table, uint64_t *odd, ring r) {
    ZEROED_WORDS(step, MOST_WORDS);
    ZEROED_WORDS(even, MOST_WORDS);
    store_entry(table, 0, r.constants->one, r);
    square(step, odd, r);
    for (size_t first = 1; first < ENTRIES; first += 2) {
        if (first > 1)
            multiply(odd, odd, step, r);
        store_entry(table, first, odd, r);
        memcpy(even, odd, MOST_WORDS * sizeof *odd);
        for (size_t index = 2 * first; index < ENTRIES; index *= 2) {
            square(even, even, r);
            store_entry(table, index, even, r);
        }
    }
}

static void look_up(uint64_t *z, const uint64_t *table, size_t position, const burnish_rsa_crt *crt, ring r) {
    r.kernels->lookup(z, table, burnish_rsa_exponent_bits(crt->exponents[0], position, WINDOW_BITS),
                      burnish_rsa_exponent_bits(crt->exponents[1], position, WINDOW_BITS));
}

/* The contracts keep x below 2^(64 limbs + 6), so this reduction leaves less than the prime + 2^6. */
static void depart(uint64_t *result, const uint64_t *x, size_t which, const burnish_modulus *prime, ring r) {
    memset(r.product, 0, 2 * MOST_PRIME_LIMBS * sizeof *r.product);
    join(r.product, x, which, r.kernels->shape);
    burnish_rsa_adx_reduce(result, r.product, prime->value, prime->negated_inverse, prime->limbs);
}

void burnish_pair_power(uint64_t results[2][BURNISH_MAX_LIMBS], const uint64_t *base_p,
                        const uint64_t *base_q, const burnish_rsa_crt *crt,
                        const burnish_pair_kernels *kernels) {
    _Alignas(64) BURNISH_ARRAY(uint64_t, table, ENTRIES *MOST_ENTRY_WORDS);
    _Alignas(64) BURNISH_ARRAY(uint64_t, product, 3 * MOST_WORDS);
    ZEROED_WORDS(power, MOST_WORDS);
    ZEROED_WORDS(factor, MOST_WORDS);
    const ring r = {kernels, (const constants *)crt->prepared, product};

    split(factor, 0, base_p, crt->primes[0].limbs, kernels->shape);
    split(factor, 1, base_q, crt->primes[1].limbs, kernels->shape);
    multiply(factor, factor, r.constants->entering, r);
    fill_table(table, factor, r);

    size_t position = (crt->exponent_bits - 1) / WINDOW_BITS * WINDOW_BITS;
    look_up(power, table, position, crt, r);
    while (position != 0) {
        position -= WINDOW_BITS;
        for (size_t i = 0; i < WINDOW_BITS; i++)
            square(power, power, r);
        look_up(factor, table, position, crt, r);
        multiply(power, power, factor, r);
    }

    multiply(power, power, r.constants->departing, r);
    depart(results[0], power, 0, &crt->primes[0], r);
    depart(results[1], power, 1, &crt->primes[1], r);
}
