/* Back ends over assembly kernels. Each kernel's contract stands above it, in crypto/tuned/nist. */
#ifndef BURNISH_NIST_KERNELS_H
#define BURNISH_NIST_KERNELS_H

#include "nist/backend.h"

/* Divsteps see only the low bits of f and g, so one kernel serves every modulus. */
nist_divsteps_kernel burnish_25519_divsteps;

/* Defines burnish_<curve>_<name>, from the kernels of a kind of field and the look-up of a vector unit. */
#define NIST_BACKEND(curve, limb_count, name, features, field, unit)                                         \
    nist_binary_kernel burnish_##curve##_##field##_multiply, burnish_##curve##_##field##_add,                \
        burnish_##curve##_##field##_subtract, burnish_##curve##_multiply_scalars;                            \
    nist_unary_kernel burnish_##curve##_##field##_square;                                                    \
    nist_double_kernel burnish_##curve##_##field##_double_point;                                             \
    nist_add_affine_kernel burnish_##curve##_##field##_add_affine;                                           \
    nist_look_up_kernel burnish_##curve##_##unit##_look_up;                                                  \
    const nist_backend burnish_##curve##_##name = {                                                          \
        .cpu_features = features,                                                                            \
        .limbs = limb_count,                                                                                 \
        .multiply = burnish_##curve##_##field##_multiply,                                                    \
        .add = burnish_##curve##_##field##_add,                                                              \
        .subtract = burnish_##curve##_##field##_subtract,                                                    \
        .square = burnish_##curve##_##field##_square,                                                        \
        .multiply_scalars = burnish_##curve##_multiply_scalars,                                              \
        .double_point = burnish_##curve##_##field##_double_point,                                            \
        .add_affine = burnish_##curve##_##field##_add_affine,                                                \
        .look_up = burnish_##curve##_##unit##_look_up,                                                       \
        .divsteps = burnish_25519_divsteps,                                                                  \
    }

#define NIST_BACKEND_OF_EACH_CURVE(...)                                                                      \
    NIST_BACKEND(p256, 4, __VA_ARGS__);                                                                      \
    NIST_BACKEND(p384, 6, __VA_ARGS__);                                                                      \
    NIST_BACKEND(p521, 9, __VA_ARGS__)

#endif
