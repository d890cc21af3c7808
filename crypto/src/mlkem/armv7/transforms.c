#include "common/armv7/core.h"
#include "mlkem/backend.h"

void BURNISH_TRANSFORM(mlkem, ntt)(mlkem_poly *);
void BURNISH_TRANSFORM(mlkem, inverse_ntt)(mlkem_poly *);

/* Only the transforms have kernels. */
#define burnish_mlkem_portable_ntt_armv7 BURNISH_TRANSFORM(mlkem, ntt)
#define burnish_mlkem_portable_inverse_ntt_armv7 BURNISH_TRANSFORM(mlkem, inverse_ntt)

const mlkem_backend burnish_mlkem_armv7 =
    BURNISH_MLKEM_BACKEND_FOR(burnish_mlkem_portable, _armv7, BURNISH_CPU_ASSEMBLY);
