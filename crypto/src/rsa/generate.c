/* Key generation: FIPS 186-5, A.1.1 and A.1.3. With an odd length, p is one bit longer than q. */
#include "common/heap.h"
#include "common/secret.h"
#include "rsa/prime.h"

#include <string.h>

enum { MAX = BURNISH_MAX_LIMBS, E = BURNISH_RSA_GENERATED_EXPONENT, MOST_ATTEMPTS = 4 };

/* lcm(p - 1, q - 1). Both primes are 3 mod 4, so it is twice the lcm of two odd numbers. */
static BURNISH_NOINLINE void carmichael(uint64_t *lambda, const burnish_rsa_parts *parts, size_t limbs) {
    typedef uint64_t half[MAX / 2];
    BURNISH_ARRAY(half, halves, 2);
    BURNISH_ARRAY(uint64_t, gcd, MAX / 2);
    for (size_t i = 0; i < 2; i++) {
        memcpy(halves[i], parts->of[RSA_P + i], sizeof halves[i]);
        burnish_natural_shift_right(halves[i], limbs, 1, 1);
    }
    memset(lambda, 0, MAX * sizeof *lambda);
    burnish_natural_multiply(lambda, halves[0], halves[1], limbs);
    burnish_natural_gcd(gcd, halves[0], halves[1], limbs);
    burnish_natural_divide(lambda, NULL, lambda, 2 * limbs, &(burnish_divisor){gcd, limbs, 1});
    burnish_natural_shift_left(lambda, MAX, 1, 1);
}

/* x mod E for x below 2^33, as 2^16 is -1 there. */
static uint64_t fold(uint64_t x) {
    const uint64_t folded = (x & 0xffff) - (x >> 16 & 0xffff) + (x >> 32);
    return folded + (E & burnish_mask_of_bit(folded >> 63));
}

/* d = 1 / E mod lambda, which is (1 + k lambda) / E for k = -1 / lambda mod E. */
static BURNISH_NOINLINE void invert_exponent(uint64_t *d, const uint64_t *lambda) {
    static const uint64_t one[2 * MAX] = {1};
    const uint64_t exponent[] = {E};
    const burnish_divisor divisor = {exponent, 1, 17};
    BURNISH_ARRAY(uint64_t, residue, 1);
    BURNISH_ARRAY(uint64_t, product, 2 * MAX);
    uint64_t inverse = 1, k[MAX] = {0};
    burnish_natural_divide(NULL, residue, lambda, MAX, &divisor);
    /* E is prime, and E - 2 is sixteen ones. */
    for (int bit = 0; bit < 16; bit++)
        inverse = fold(fold(inverse * inverse) * residue[0]);
    k[0] = E - inverse;
    burnish_natural_multiply(product, k, lambda, MAX);
    burnish_natural_add_if(product, product, one, UINT64_MAX, MAX + 1);
    burnish_natural_divide(product, NULL, product, MAX + 1, &divisor);
    memcpy(d, product, MAX * sizeof *d);
}

static BURNISH_NOINLINE void derive_exponents(burnish_rsa_parts *parts, size_t bits) {
    BURNISH_ARRAY(uint64_t, order, MAX);
    carmichael(order, parts, burnish_limbs_for_bits((bits + 1) / 2));
    invert_exponent(parts->of[RSA_D], order);
    for (size_t i = 0; i < 2; i++) {
        const size_t prime_bits = (bits + 1 - i) / 2;
        const burnish_divisor divisor = {order, burnish_limbs_for_bits(prime_bits), prime_bits};
        memcpy(order, parts->of[RSA_P + i], MAX * sizeof *order);
        order[0] -= 1;
        burnish_natural_divide(NULL, parts->of[RSA_D_MOD_P + i], parts->of[RSA_D], MAX, &divisor);
    }
}

/* |p - q| is above 2^(half - 100), and d above 2^half. Random primes fail this with odds of about 2^-97. */
static BURNISH_NOINLINE bool is_strong(const burnish_rsa_parts *parts, size_t half) {
    const uint64_t *p = parts->of[RSA_P], *q = parts->of[RSA_Q];
    BURNISH_ARRAY(uint64_t, difference, MAX);
    uint64_t are_apart = UINT64_MAX;
    for (size_t i = 0; i < 2; i++) {
        burnish_natural_subtract_if(difference, i ? p : q, i ? q : p, UINT64_MAX, MAX);
        are_apart &= ~burnish_mask_if_less(burnish_natural_bit_length(difference, MAX), half - 98);
    }
    const uint64_t is_large = burnish_mask_if_less(half, burnish_natural_bit_length(parts->of[RSA_D], MAX));
    /* A key that fails is thrown away. */
    return burnish_declassify(are_apart & is_large) != 0;
}

static int generate_parts(burnish_rsa_parts *parts, size_t bits, burnish_rsa_workbench *bench) {
    const size_t half = (bits + 1) / 2;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        memset(parts, 0, sizeof *parts);
        for (size_t i = 0; i < 2; i++) {
            const int status = burnish_rsa_random_prime(parts->of[RSA_P + i], (bits + 1 - i) / 2, bench);
            if (status != BURNISH_OK)
                return status;
        }
        derive_exponents(parts, bits);
        if (is_strong(parts, half)) {
            parts->of[RSA_E][0] = E;
            burnish_natural_multiply(parts->of[RSA_N], parts->of[RSA_P], parts->of[RSA_Q], MAX / 2);
            burnish_rsa_invert(parts->of[RSA_Q_INVERSE], parts->of[RSA_Q], parts->of[RSA_P], half, bench);
            return BURNISH_OK;
        }
    }
    return BURNISH_ERROR_NO_RANDOMNESS;
}

/* The pairwise test of consistency: a signature is verified before it is returned. */
static int try_signing(const burnish_rsa_private_key *key) {
    BURNISH_ARRAY(uint8_t, sig, BURNISH_RSA_MAX_SIZE);
    return burnish_rsa_sign_pkcs1(sig, burnish_rsa_size(&key->public_key), BURNISH_SHA256, NULL, 0, key);
}

BURNISH_DEFINE_ADDRESS(burnish_rsa_key_test, address_of_try_signing, try_signing)

/* The parts are on the heap, as signing needs all the stack that a call may use. */
static BURNISH_NOINLINE int generate(burnish_rsa_private_key **key, size_t bits) {
    const size_t size = sizeof(burnish_rsa_parts) + burnish_rsa_workbench_size((bits + 1) / 2);
    burnish_rsa_parts *memory = burnish_allocate(size);
    if (memory == NULL)
        return BURNISH_ERROR_OUT_OF_MEMORY;
    memset(memory, 0, size);
    burnish_rsa_parts *parts = burnish_bounded(memory, sizeof *parts);
    burnish_rsa_workbench *bench = (burnish_rsa_workbench *)(void *)(memory + 1);
    burnish_rsa_workbench_init(bench, (bits + 1) / 2);
    int status = generate_parts(parts, bits, bench);
    if (status == BURNISH_OK)
        status = burnish_rsa_private_key_from_parts(key, parts, address_of_try_signing());
    burnish_wipe(memory, size);
    burnish_release(memory);
    return status == BURNISH_ERROR_KEY_INCONSISTENT ? BURNISH_ERROR_FAULT : status;
}

int burnish_rsa_private_key_generate(burnish_rsa_private_key **key, size_t bits) {
    if (key == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    *key = NULL;
    if (bits < BURNISH_RSA_MIN_BITS || bits > BURNISH_RSA_MAX_BITS)
        return bits < BURNISH_RSA_MIN_BITS ? BURNISH_ERROR_KEY_TOO_SMALL : BURNISH_ERROR_KEY_TOO_LARGE;
    const int status = generate(key, bits);
    burnish_rsa_wipe_stack();
    return status;
}
