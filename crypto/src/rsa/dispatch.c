#include "rsa/dispatch.h"

#include "common/secret.h"

#define ADDRESS_OF(name) &name,
static const burnish_rsa_backend *const backends[] = {BURNISH_RSA_BACKENDS(ADDRESS_OF)
                                                          ADDRESS_OF(burnish_rsa_portable)};
enum { PORTABLE = sizeof backends / sizeof *backends - 1 };

static BURNISH_INLINE const burnish_rsa_backend *numbered(size_t backend) {
    return backends[burnish_clamped(backend, PORTABLE)];
}

/* Not inlined, so that the timing proof takes one back end at a time. */
static BURNISH_NOINLINE burnish_rsa_plan plan_of(size_t backend, size_t bits, bool is_crt) {
    const burnish_rsa_backend *chosen = numbered(backend);
    const size_t limbs = burnish_limbs_for_bits(bits);
    if (!burnish_cpu_has(chosen->cpu_features))
        return (burnish_rsa_plan){0};
    if (is_crt)
        return chosen->plan_crt == NULL ? (burnish_rsa_plan){0} : chosen->plan_crt(limbs);
    return chosen->plan_public == NULL ? (burnish_rsa_plan){0} : chosen->plan_public(limbs);
}

/* The portable back end comes last and takes everything. */
static burnish_rsa_choice choose(size_t bits, bool is_crt) {
    for (size_t i = 0;; i++) {
        const burnish_rsa_plan plan = plan_of(i, bits, is_crt);
        if (plan.limbs != 0 || i == PORTABLE)
            return (burnish_rsa_choice){i, plan};
    }
}

burnish_rsa_choice burnish_rsa_choose_crt(size_t prime_bits) { return choose(prime_bits, true); }

burnish_rsa_choice burnish_rsa_choose_public(size_t modulus_bits) { return choose(modulus_bits, false); }

void burnish_rsa_prepare_crt(burnish_rsa_crt *crt, size_t backend) {
    const burnish_rsa_backend *chosen = numbered(backend);
    if (chosen->prepare_crt != NULL)
        chosen->prepare_crt(crt);
}

void burnish_rsa_prepare_public(burnish_rsa_public *key, size_t backend) {
    const burnish_rsa_backend *chosen = numbered(backend);
    if (chosen->prepare_public != NULL)
        chosen->prepare_public(key);
}

void burnish_rsa_power_crt(uint64_t results[2][BURNISH_MAX_LIMBS], const uint64_t *base_p,
                           const uint64_t *base_q, const burnish_rsa_crt *crt, size_t backend) {
    const burnish_rsa_backend *chosen = numbered(backend);
    if (chosen->power_crt != NULL)
        chosen->power_crt(results, base_p, base_q, crt);
    burnish_modular_reduce_once(results[0], results[0], &crt->primes[0]);
    burnish_modular_reduce_once(results[1], results[1], &crt->primes[1]);
}

void burnish_rsa_power_public(uint64_t *result, const uint64_t *base, const burnish_rsa_public *key,
                              size_t backend) {
    const burnish_rsa_backend *chosen = numbered(backend);
    if (chosen->power_public != NULL)
        chosen->power_public(result, base, key);
    burnish_modular_reduce_once(result, result, &key->modulus);
}
