/* Inversion modulo p by divsteps, over three kernels. kernels/curve25519/specification.contract defines them.
 */
#ifndef BURNISH_CURVE25519_DIVSTEPS_H
#define BURNISH_CURVE25519_DIVSTEPS_H

#include "curve25519/types.h"

/* A number has five digits of 60 bits, and the top one carries the sign. */
enum { DIVSTEP_DIGITS = 5 };

/* 20 divsteps on zeta, f and g. */
typedef void divsteps_kernel(int64_t state[3]);
/* Two numbers become the matrix, given by rows, times them, over 2^60. */
typedef void transform_kernel(int64_t digits[2 * DIVSTEP_DIGITS], const int64_t matrix[4]);

typedef struct {
    divsteps_kernel *divsteps;
    transform_kernel *transform, *transform_modular;
} divstep_kernels;

/* The matrix of the next 60 divsteps, from the lowest digits. It gives the new zeta. */
int64_t burnish_divsteps_matrix(int64_t matrix[4], int64_t zeta, uint64_t f, uint64_t g,
                                divsteps_kernel *divsteps);

/* The inverse of 0 is 0. */
void burnish_fe_invert_by_divsteps(fe *z, const fe *x, const divstep_kernels *kernels);

#endif
