#define _GNU_SOURCE /* secure_getenv */
#include "common/cpu.h"

#include "burnish.h"

#if defined(BURNISH_ARMV7) && defined(BURNISH_FREESTANDING)

uint32_t burnish_cpu_features(void) { return burnish_cpu_detect(); }

#if defined(BURNISH_HELIUM)
const char *burnish_backend(void) { return "helium"; }
#else
const char *burnish_backend(void) { return "armv7"; }
#endif

#elif defined(BURNISH_X86_64) || defined(BURNISH_AARCH64) || defined(BURNISH_ARMV7) ||                       \
    defined(BURNISH_RISCV64)
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    CORE_KINDS = BURNISH_CPU_IN_ORDER | BURNISH_CPU_SLOW_MULTIPLIER | BURNISH_CPU_FAST_MULTIPLIER |
        BURNISH_CPU_SLOW_SHIFTED_OPERANDS | BURNISH_CPU_WIDE_SHA3,
    KNOWN = 1 << 30,
};

/* The names that BURNISH_BACKEND takes, and what each allows. Later ones are preferred. */
static const struct backend {
    char name[16];
    uint32_t features;
} backends[] = {
    {"portable", 0},
#if defined(BURNISH_X86_64)
    {"x86-64", BURNISH_CPU_ASSEMBLY},
    {"adx", BURNISH_CPU_ASSEMBLY | BURNISH_CPU_ADX},
    {"avx2", BURNISH_CPU_ASSEMBLY | BURNISH_CPU_ADX | BURNISH_CPU_AVX2},
    {"avx512", BURNISH_CPU_ASSEMBLY | BURNISH_CPU_ADX | BURNISH_CPU_AVX2 | BURNISH_CPU_AVX512_IFMA},
#elif defined(BURNISH_ARMV7)
    {"armv7", BURNISH_CPU_ASSEMBLY},
#elif defined(BURNISH_RISCV64)
    {"rvv", BURNISH_CPU_RVV},
#else
    {"cortex-a55", BURNISH_CPU_ASSEMBLY | BURNISH_CPU_IN_ORDER},
    {"neoverse-n1", BURNISH_CPU_ASSEMBLY | BURNISH_CPU_SLOW_MULTIPLIER},
    {"cortex-a72", BURNISH_CPU_ASSEMBLY | BURNISH_CPU_SLOW_MULTIPLIER | BURNISH_CPU_SLOW_SHIFTED_OPERANDS},
    {"neoverse-v1", BURNISH_CPU_ASSEMBLY | BURNISH_CPU_FAST_MULTIPLIER | BURNISH_CPU_SHA3},
    {"apple-m1",
     BURNISH_CPU_ASSEMBLY | BURNISH_CPU_FAST_MULTIPLIER | BURNISH_CPU_SHA3 | BURNISH_CPU_WIDE_SHA3},
#endif
};
enum { BACKEND_COUNT = sizeof backends / sizeof *backends };

static const char *requested_backend(void) {
#if defined(__GLIBC__)
    return secure_getenv("BURNISH_BACKEND");
#else
    return getenv("BURNISH_BACKEND");
#endif
}

/* A request can change the kind of core, but never adds an instruction that the CPU lacks. */
static uint32_t choose_features(void) {
    const uint32_t detected = burnish_cpu_detect();
    const char *name = requested_backend();
    for (size_t i = 0; name != NULL && i < BACKEND_COUNT; i++) {
        if (strcmp(name, backends[i].name) == 0)
            return backends[i].features & (detected | CORE_KINDS);
    }
    return detected;
}

uint32_t burnish_cpu_features(void) {
    /* Threads that race here all store the same word, so there is nothing to lock or to order. */
    static _Atomic uint32_t cached;
    uint32_t features = atomic_load_explicit(&cached, memory_order_relaxed);
    if (features == 0) {
        features = choose_features() | KNOWN;
        atomic_store_explicit(&cached, features, memory_order_relaxed);
    }
    return features;
}

const char *burnish_backend(void) {
    size_t i = BACKEND_COUNT - 1;
    while (!burnish_cpu_has(backends[i].features & ~(uint32_t)BURNISH_CPU_SHA3))
        i--;
    return backends[i].name;
}

#else

uint32_t burnish_cpu_features(void) { return 0; }

const char *burnish_backend(void) { return "portable"; }

#endif
