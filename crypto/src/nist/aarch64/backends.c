/* The back ends of the NIST curves on AArch64. */
#include "nist/kernels.h"

NIST_BACKEND_OF_EACH_CURVE(scalar, BURNISH_CPU_ASSEMBLY | BURNISH_CPU_FAST_MULTIPLIER, scalar, neon);
NIST_BACKEND_OF_EACH_CURVE(hybrid, BURNISH_CPU_ASSEMBLY, hybrid, neon);
