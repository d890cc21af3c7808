/* Which instruction set's kernels this build has. They are ELF and little-endian. */
#ifndef BURNISH_COMMON_TARGET_H
#define BURNISH_COMMON_TARGET_H

#if !defined(BURNISH_NO_ASSEMBLY) && defined(__ELF__) && defined(__LP64__)
#if defined(__x86_64__)
#define BURNISH_X86_64 1
#elif defined(__AARCH64EL__)
#define BURNISH_AARCH64 1
#elif defined(__riscv) && defined(__linux__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define BURNISH_RISCV64 1
#endif
#endif

/* Thumb-2 with the DSP instructions: Cortex-M4 and later, and Armv7-A. */
#if !defined(BURNISH_NO_ASSEMBLY) && defined(__ELF__) && defined(__ARMEL__) && defined(__ARM_FEATURE_DSP)
#if __ARM_ARCH >= 7
#define BURNISH_ARMV7 1
#if defined(__ARM_FEATURE_MVE)
#define BURNISH_HELIUM 1 /* beside the above, whose transforms it replaces */
#endif
#endif
#endif

#endif
