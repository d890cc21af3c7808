/* The back ends of the NIST curves on x86-64. */
#include "nist/kernels.h"

NIST_BACKEND_OF_EACH_CURVE(avx2, BURNISH_CPU_ADX | BURNISH_CPU_AVX2, adx, avx2);
NIST_BACKEND_OF_EACH_CURVE(adx, BURNISH_CPU_ADX, adx, sse2);
NIST_BACKEND_OF_EACH_CURVE(baseline, BURNISH_CPU_ASSEMBLY, baseline, sse2);
