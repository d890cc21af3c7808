/* What a back end computes. All of it is constant-time, but that `count` is public. */
#ifndef BURNISH_CURVE25519_BACKEND_H
#define BURNISH_CURVE25519_BACKEND_H

#include "common/cpu.h"
#include "curve25519/types.h"

#include <stddef.h>

typedef struct {
    uint32_t cpu_features;

    /* The field. */
    void (*multiply)(fe *z, const fe *x, const fe *y);
    /* Squares each of the two `count` times, at least once. Two chains keep a CPU busier than one. */
    void (*square_both)(fe z[2], const fe x[2], uint64_t count);
    /* The inverse of 0 is 0. */
    void (*invert)(fe *z, const fe *x);

    /* The group. The formulas are complete: no point is an exception. */
    void (*double_point)(edwards_point *p, uint64_t count); /* at least once */
    void (*add)(edwards_point *p, const full_addend *q);
    void (*add_affine)(edwards_point *p, const affine_addend *q);

    /* Scalar multiplication. The ladder is that of RFC 7748, for a clamped k and a u below 2^255. */
    void (*ladder)(montgomery_point *product, const scalar *k, const fe *u);
    void (*multiply_base)(edwards_point *product, const int8_t digits[BASE_WINDOWS],
                          const affine_addend table[BASE_WINDOWS][BASE_MULTIPLES]);
} curve25519_backend;

#if defined(BURNISH_X86_64)
#include "curve25519/x86_64/backends.h"
#elif defined(BURNISH_AARCH64)
#include "curve25519/aarch64/backends.h"
#else
#define BURNISH_CURVE25519_BACKENDS(X)
#endif

#define BURNISH_DECLARE_CURVE25519_BACKEND(name) extern const curve25519_backend name;
BURNISH_CURVE25519_BACKENDS(BURNISH_DECLARE_CURVE25519_BACKEND)

extern const curve25519_backend *const burnish_curve25519_backends[];

/* The index of the first whose features the CPU has. */
/*@ assigns \nothing; */
size_t burnish_curve25519_choose(void);

/* The timing proof follows each entry of a table until the function that read it returns. So this is a macro,
 * and whoever uses it passes the back end down, and never up. */
#define CURVE25519_BACKEND() (burnish_curve25519_backends[burnish_curve25519_choose()])

/* Wipes the stack that a call with secrets has used. */
void burnish_curve25519_wipe_stack(void);

#endif
