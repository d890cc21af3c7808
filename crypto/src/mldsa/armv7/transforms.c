#include "common/armv7/core.h"
#include "mldsa/portable.h"

void BURNISH_TRANSFORM(mldsa, ntt)(mldsa_poly *);
void BURNISH_TRANSFORM(mldsa, inverse_ntt)(mldsa_poly *);

/* Only the transforms have kernels. */
#define burnish_mldsa_portable_ntt_armv7 BURNISH_TRANSFORM(mldsa, ntt)
#define burnish_mldsa_portable_inverse_ntt_armv7 BURNISH_TRANSFORM(mldsa, inverse_ntt)

const mldsa_backend burnish_mldsa_armv7 = {.cpu_features = BURNISH_CPU_ASSEMBLY,
                                           MLDSA_FUNCTIONS_FOR(burnish_mldsa_portable, _armv7)};
