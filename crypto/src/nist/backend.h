/* What a back end computes for one curve. All of it is constant-time, but that `count` is public.
 *
 * A number has 4, 6 or 9 limbs of 64 bits, least significant first, and is below its modulus. An output may
 * be an input. A field element x stands for x / R, where R is 2^256 for P-256, 2^384 for P-384 and 1 for
 * P-521. A point is its coordinates, one after the other: (x, y) if affine, else (x, y, z) for (x / z^2, y /
 * z^3). */
#ifndef BURNISH_NIST_BACKEND_H
#define BURNISH_NIST_BACKEND_H

#include "common/cpu.h"

#include <stddef.h>

typedef void nist_binary_kernel(uint64_t *z, const uint64_t *x, const uint64_t *y);
typedef void nist_unary_kernel(uint64_t *z, const uint64_t *x);
typedef void nist_double_kernel(uint64_t *p);
typedef void nist_add_affine_kernel(uint64_t *p, const uint64_t *q);
typedef void nist_look_up_kernel(uint64_t *point, const uint64_t *table, uint64_t count, uint64_t index);
typedef void nist_divsteps_kernel(int64_t state[3]);

typedef struct {
    uint32_t cpu_features;
    size_t limbs;

    nist_binary_kernel *multiply, *add, *subtract;
    nist_unary_kernel *square;

    /* x y / 2^(64 limbs) modulo the order of the group. */
    nist_binary_kernel *multiply_scalars;

    /* p = 2 p, for a p that is not at infinity. */
    nist_double_kernel *double_point;
    /* p += q, for an affine q and a p that is not at infinity. If p = -q or p = q, the new z is 0, and the
     * new x is 0 only in the second case. */
    nist_add_affine_kernel *add_affine;

    /* Entry `index` of `count` affine points. `count` is 16, 32 or 64, and the table is aligned to 8 bytes.
     */
    nist_look_up_kernel *look_up;

    /* 20 divsteps, as curve25519/divsteps.h has them. If null, inversion is all in C. */
    nist_divsteps_kernel *divsteps;
} nist_backend;

/* The point formulas, for a back end that has kernels for the field alone. */
void burnish_nist_double(uint64_t *p, const nist_backend *backend);
void burnish_nist_add_affine(uint64_t *p, const uint64_t *q, const nist_backend *backend);

/* Portable C, for a back end that lacks a kernel. */
nist_binary_kernel burnish_p256_portable_multiply_scalars, burnish_p384_portable_multiply_scalars,
    burnish_p521_portable_multiply_scalars;
nist_look_up_kernel burnish_p256_portable_look_up, burnish_p384_portable_look_up,
    burnish_p521_portable_look_up;

/* An instruction set lists its back ends, best first: X(burnish_##curve##_adx), where `curve` is as p256. */
#if defined(BURNISH_X86_64)
#define BURNISH_NIST_BACKENDS(X, curve)                                                                      \
    X(burnish_##curve##_avx2) X(burnish_##curve##_adx) X(burnish_##curve##_baseline)
#elif defined(BURNISH_AARCH64)
#define BURNISH_NIST_BACKENDS(X, curve) X(burnish_##curve##_scalar) X(burnish_##curve##_hybrid)
#else
#define BURNISH_NIST_BACKENDS(X, curve)
#endif

#define BURNISH_DECLARE_NIST_BACKEND(name) extern const nist_backend name;
BURNISH_NIST_BACKENDS(BURNISH_DECLARE_NIST_BACKEND, p256)
BURNISH_NIST_BACKENDS(BURNISH_DECLARE_NIST_BACKEND, p384)
BURNISH_NIST_BACKENDS(BURNISH_DECLARE_NIST_BACKEND, p521)

#endif
