/* Read before every file. This is all that Frama-C sees differently from a compiler. */
#ifndef BURNISH_SILVER_DIALECT_H
#define BURNISH_SILVER_DIALECT_H

/* Frama-C 25 has another spelling for the first, and the compiler checks the second. */
#define _Alignas(bytes) __attribute__((aligned(bytes)))
#define _Static_assert(truth, message) extern int burnish_static_assertion

/* An empty statement that only hides a value from the optimizer. `__asm__ volatile` is left as it is. */
#define __asm__(...)

/* This only lets burnish_limb_product_128 be read. No proof enters it. */
#define __int128 long long

#include "common/secret.h"
#include "common/system.h"

/* Eva cannot round an address. An array of the very type and size is at least as strict. */
#undef BURNISH_ALIGNED_ARRAY
#define BURNISH_ALIGNED_ARRAY BURNISH_ARRAY

#endif
