/* The back end with both primes in 256-bit registers, and the 52-bit multiplier of AVX-512. */
#include "common/secret.h"
#include "rsa/x86_64/pairs.h"

BURNISH_PAIR_KERNELS(ifma, 1024, 52, 10);
BURNISH_PAIR_KERNELS(ifma, 1536, 52, 15);
BURNISH_PAIR_KERNELS(ifma, 2048, 52, 20);

static const burnish_pair_kernels *kernels_for(const burnish_rsa_crt *crt) {
    const size_t limbs = crt->primes[0].limbs;
    return limbs == 16 ? &ifma_1024 : limbs == 24 ? &ifma_1536 : &ifma_2048;
}

/* Not inlined, so that the timing proof prepares all sizes at once. */
static BURNISH_NOINLINE burnish_pair_shape shape_for(const burnish_rsa_crt *crt) {
    return kernels_for(crt)->shape;
}

static void prepare_crt(burnish_rsa_crt *crt) { burnish_pair_prepare(crt, shape_for(crt)); }

static void power_crt(uint64_t results[2][BURNISH_MAX_LIMBS], const uint64_t *base_p, const uint64_t *base_q,
                      const burnish_rsa_crt *crt) {
    burnish_pair_power(results, base_p, base_q, crt, kernels_for(crt));
}

const burnish_rsa_backend burnish_rsa_ifma = {
    .cpu_features = BURNISH_CPU_AVX512_IFMA | BURNISH_CPU_AVX2 | BURNISH_CPU_ADX,
    .plan_crt = burnish_pair_plan,
    .prepare_crt = prepare_crt,
    .power_crt = power_crt,
};
