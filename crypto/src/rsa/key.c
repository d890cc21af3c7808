#include "rsa/key.h"

#include "common/heap.h"
#include "common/secret.h"

#include <string.h>

enum { MAX = BURNISH_MAX_LIMBS, EXPONENT_LIMBS = 4, FRONT_END_STACK = 16 * 1024 };

BURNISH_DEFINE_STACK_WIPE(burnish_rsa_wipe_stack, BURNISH_RSA_BACKEND_STACK + FRONT_END_STACK)

static size_t aligned_size(size_t size) { return (size + 63) / 64 * 64; }

static size_t prepared_size(burnish_rsa_choice choice) {
    return aligned_size(choice.plan.prepared_words * sizeof(uint64_t));
}

/* The lengths of the modulus, the public exponent and the primes are public. */
static size_t public_bit_length(const uint64_t *x) {
    return (size_t)burnish_declassify(burnish_natural_bit_length(x, MAX));
}

/* For the modulus and the public exponent. */
static bool is_odd(const uint64_t *x) { return burnish_declassify(x[0] & 1) != 0; }

static int check_public_parts(const burnish_rsa_parts *parts) {
    const size_t bits = public_bit_length(parts->of[RSA_N]),
                 exponent_bits = public_bit_length(parts->of[RSA_E]);
    if (bits < BURNISH_RSA_MIN_BITS)
        return BURNISH_ERROR_KEY_TOO_SMALL;
    if (exponent_bits < 2 || exponent_bits > 64 * EXPONENT_LIMBS || !is_odd(parts->of[RSA_E]))
        return BURNISH_ERROR_RSA_EXPONENT;
    return is_odd(parts->of[RSA_N]) ? BURNISH_OK : BURNISH_ERROR_KEY_INCONSISTENT;
}

static void init_public(burnish_rsa_public_key *key, const burnish_rsa_parts *parts,
                        burnish_rsa_choice choice, void *prepared) {
    burnish_rsa_public *numbers = &key->numbers;
    burnish_modulus_init(&numbers->modulus, parts->of[RSA_N], choice.plan.limbs,
                         public_bit_length(parts->of[RSA_N]));
    memcpy(numbers->exponent, parts->of[RSA_E], sizeof numbers->exponent);
    /* It may have come out of a secret file. */
    burnish_declassify_bytes(numbers->exponent, sizeof numbers->exponent);
    numbers->exponent_bits = public_bit_length(parts->of[RSA_E]);
    numbers->prepared = burnish_bounded(prepared, prepared_size(choice));
    key->backend = choice.backend;
    burnish_rsa_prepare_public(numbers, choice.backend);
}

int burnish_rsa_public_key_from_parts(burnish_rsa_public_key **key, const burnish_rsa_parts *parts) {
    const int status = check_public_parts(parts);
    if (status != BURNISH_OK)
        return status;
    const burnish_rsa_choice choice = burnish_rsa_choose_public(public_bit_length(parts->of[RSA_N]));
    const size_t size = sizeof **key + prepared_size(choice);
    *key = burnish_allocate(size);
    if (*key == NULL)
        return BURNISH_ERROR_OUT_OF_MEMORY;
    memset(*key, 0, size);
    init_public(*key, parts, choice, *key + 1);
    return BURNISH_OK;
}

/* Whether `reduced` is d mod (prime - 1), and the inverse of e there. d is below n, and the prime is odd. */
static BURNISH_NOINLINE uint64_t is_crt_exponent(const uint64_t *reduced, const uint64_t *prime,
                                                 const burnish_rsa_parts *parts) {
    BURNISH_ARRAY(uint64_t, order, MAX);
    BURNISH_ARRAY(uint64_t, remainder, MAX);
    BURNISH_ARRAY(uint64_t, product, 2 * MAX);
    memset(remainder, 0, MAX * sizeof *remainder);
    const size_t bits = public_bit_length(prime), limbs = burnish_limbs_for_bits(bits);
    const burnish_divisor divisor = {order, limbs, bits};
    memcpy(order, prime, MAX * sizeof *order);
    order[0] &= ~(uint64_t)1;

    const size_t modulus_limbs = burnish_limbs_for_bits(public_bit_length(parts->of[RSA_N]));
    burnish_natural_divide(NULL, remainder, parts->of[RSA_D], modulus_limbs, &divisor);
    const uint64_t agrees_with_d = burnish_natural_is_equal(remainder, reduced, MAX);

    burnish_natural_multiply(product, remainder, parts->of[RSA_E],
                             limbs > EXPONENT_LIMBS ? limbs : EXPONENT_LIMBS);
    burnish_natural_divide(NULL, remainder, product, limbs + EXPONENT_LIMBS, &divisor);
    return agrees_with_d & burnish_natural_is_limb(remainder, limbs, 1);
}

/* RFC 8017, section 3.2, except that p and q are not tested for primality: that would cost many signatures,
 * and the check of each result catches a key that does not work. */
static BURNISH_NOINLINE bool is_consistent(const burnish_rsa_parts *parts, size_t prime_bits) {
    const uint64_t *n = parts->of[RSA_N], *p = parts->of[RSA_P], *q = parts->of[RSA_Q];
    const size_t limbs = burnish_limbs_for_bits(prime_bits), p_bits = public_bit_length(p);
    if (p_bits < 2 || public_bit_length(q) < 2)
        return false;
    BURNISH_ARRAY(uint64_t, product, 2 * MAX);
    BURNISH_ARRAY(uint64_t, remainder, MAX);
    memset(product, 0, 2 * MAX * sizeof *product);

    burnish_natural_multiply(product, p, q, limbs);
    uint64_t holds =
        burnish_natural_is_equal(product, n, MAX) & burnish_natural_is_limb(product + MAX, MAX, 0);
    holds &= burnish_natural_is_less(parts->of[RSA_D], n, MAX);
    holds &=
        is_crt_exponent(parts->of[RSA_D_MOD_P], p, parts) & is_crt_exponent(parts->of[RSA_D_MOD_Q], q, parts);

    holds &= burnish_natural_is_less(parts->of[RSA_Q_INVERSE], p, MAX);
    burnish_natural_multiply(product, parts->of[RSA_Q_INVERSE], q, limbs);
    burnish_natural_divide(NULL, remainder, product, 2 * limbs, &(burnish_divisor){p, limbs, p_bits});
    holds &= burnish_natural_is_limb(remainder, limbs, 1);
    /* The status says as much. */
    return burnish_declassify(holds) != 0;
}

static void init_private(burnish_rsa_private_key *key, const burnish_rsa_parts *parts,
                         burnish_rsa_choice choice, size_t prime_bits) {
    burnish_rsa_crt *crt = &key->crt;
    const uint64_t *p = parts->of[RSA_P], *q = parts->of[RSA_Q];
    burnish_modulus_init(&crt->primes[0], p, choice.plan.limbs, public_bit_length(p));
    burnish_modulus_init(&crt->primes[1], q, choice.plan.limbs, public_bit_length(q));
    memcpy(crt->exponents[0], parts->of[RSA_D_MOD_P], sizeof *parts->of);
    memcpy(crt->exponents[1], parts->of[RSA_D_MOD_Q], sizeof *parts->of);
    crt->exponent_bits = prime_bits;
    crt->prepared = burnish_bounded(key + 1, prepared_size(choice));
    burnish_rsa_prepare_crt(crt, choice.backend);
    burnish_montgomery_multiply(burnish_bounded(key->coefficient, sizeof key->coefficient),
                                parts->of[RSA_Q_INVERSE], crt->primes[0].r_squared, &crt->primes[0]);
    memcpy(key->private_exponent, parts->of[RSA_D], sizeof key->private_exponent);
    key->backend = choice.backend;
}

int burnish_rsa_private_key_from_parts(burnish_rsa_private_key **key, const burnish_rsa_parts *parts,
                                       burnish_rsa_key_test *test) {
    int status = check_public_parts(parts);
    if (status != BURNISH_OK)
        return status;
    const size_t p_bits = public_bit_length(parts->of[RSA_P]), q_bits = public_bit_length(parts->of[RSA_Q]);
    const size_t prime_bits = p_bits > q_bits ? p_bits : q_bits;
    if (!is_consistent(parts, prime_bits))
        return BURNISH_ERROR_KEY_INCONSISTENT;

    const burnish_rsa_choice for_primes = burnish_rsa_choose_crt(prime_bits);
    const burnish_rsa_choice for_modulus = burnish_rsa_choose_public(public_bit_length(parts->of[RSA_N]));
    const size_t public_offset = sizeof **key + prepared_size(for_primes);
    const size_t size = public_offset + prepared_size(for_modulus);
    burnish_rsa_private_key *made = burnish_allocate(size);
    if (made == NULL)
        return BURNISH_ERROR_OUT_OF_MEMORY;
    memset(made, 0, size);
    made->allocation_size = size;
    init_public(&made->public_key, parts, for_modulus, (uint8_t *)made + public_offset);
    init_private(made, parts, for_primes, prime_bits);
    status = test == NULL ? BURNISH_OK : test(made);
    if (status == BURNISH_OK)
        *key = made;
    else
        burnish_rsa_private_key_free(made);
    return status;
}

void burnish_rsa_public_key_to_parts(burnish_rsa_parts *parts, const burnish_rsa_public_key *key) {
    memset(parts, 0, sizeof *parts);
    memcpy(parts->of[RSA_N], key->numbers.modulus.value, sizeof *parts->of);
    memcpy(parts->of[RSA_E], key->numbers.exponent, sizeof key->numbers.exponent);
}

void burnish_rsa_private_key_to_parts(burnish_rsa_parts *parts, const burnish_rsa_private_key *key) {
    static const uint64_t one[MAX] = {1};
    burnish_rsa_public_key_to_parts(parts, &key->public_key);
    memcpy(parts->of[RSA_D], key->private_exponent, sizeof *parts->of);
    for (size_t i = 0; i < 2; i++) {
        memcpy(parts->of[RSA_P + i], key->crt.primes[i].value, sizeof *parts->of);
        memcpy(parts->of[RSA_D_MOD_P + i], key->crt.exponents[i], sizeof *parts->of);
    }
    burnish_montgomery_multiply(parts->of[RSA_Q_INVERSE], key->coefficient, one, &key->crt.primes[0]);
}

void burnish_rsa_private_key_free(burnish_rsa_private_key *key) {
    if (key != NULL)
        burnish_wipe(key, key->allocation_size);
    burnish_release(key);
}

void burnish_rsa_public_key_free(burnish_rsa_public_key *key) { burnish_release(key); }

const burnish_rsa_public_key *burnish_rsa_public_key_of(const burnish_rsa_private_key *key) {
    return key == NULL ? NULL : &key->public_key;
}

size_t burnish_rsa_bits(const burnish_rsa_public_key *key) {
    return key == NULL ? 0 : key->numbers.modulus.bits;
}

size_t burnish_rsa_size(const burnish_rsa_public_key *key) { return (burnish_rsa_bits(key) + 7) / 8; }
