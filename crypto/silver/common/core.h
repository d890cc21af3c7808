/* The build for the Cortex-M core with the number CORE. Armv7-A has the kernels of the M7. */
#if CORE == 4 || CORE == 55
#define BURNISH_SINGLE_ISSUE 1
#endif
#if CORE == 55 || CORE == 85
#define BURNISH_HELIUM 1
#endif
