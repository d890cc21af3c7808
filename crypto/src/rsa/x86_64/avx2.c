/* The back end with both primes in AVX2 registers. */
#include "common/secret.h"
#include "rsa/x86_64/pairs.h"

BURNISH_PAIR_KERNELS(avx2, 1024, 29, 18);
BURNISH_PAIR_KERNELS(avx2, 1536, 29, 27);
BURNISH_PAIR_KERNELS(avx2, 2048, 28, 37);

static const burnish_pair_kernels *kernels_for(const burnish_rsa_crt *crt) {
    const size_t limbs = crt->primes[0].limbs;
    return limbs == 16 ? &avx2_1024 : limbs == 24 ? &avx2_1536 : &avx2_2048;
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

const burnish_rsa_backend burnish_rsa_avx2 = {
    .cpu_features = BURNISH_CPU_AVX2 | BURNISH_CPU_ADX,
    .plan_crt = burnish_pair_plan,
    .prepare_crt = prepare_crt,
    .power_crt = power_crt,
};
