/* Names the tuning of a kernel that has two. The build chooses, so that firmware links only one. */
#ifndef BURNISH_COMMON_ARMV7_CORE_H
#define BURNISH_COMMON_ARMV7_CORE_H

#include "common/target.h"

#if defined(BURNISH_SINGLE_ISSUE)
#define BURNISH_FOR_CORE(name) name##_cortex_m4
#else
#define BURNISH_FOR_CORE(name) name##_cortex_m7
#endif

/* The same for the transforms of ML-KEM and ML-DSA, which use vectors where there are any. */
#if !defined(BURNISH_HELIUM)
#define BURNISH_TRANSFORM(family, name) BURNISH_FOR_CORE(burnish_##family##_armv7_##name)
#elif defined(BURNISH_SINGLE_ISSUE)
#define BURNISH_TRANSFORM(family, name) burnish_##family##_helium_##name##_cortex_m55
#else
#define BURNISH_TRANSFORM(family, name) burnish_##family##_helium_##name##_cortex_m85
#endif

#endif
