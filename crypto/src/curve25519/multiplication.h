/* Multiplying points by secret scalars. */
#ifndef BURNISH_CURVE25519_MULTIPLICATION_H
#define BURNISH_CURVE25519_MULTIPLICATION_H

#include "curve25519/backend.h"

/* k B, for a k below L. */
/*@ requires \valid(product) && \initialized(k) && \separated(product, k);
    assigns *product \from indirect: *k;
    ensures \initialized(product); */
void burnish_edwards_multiply_base(const curve25519_backend *backend, edwards_point *product,
                                   const scalar *k);

/* The portable back end's. */
void burnish_curve25519_ladder(montgomery_point *product, const scalar *k, const fe *u);
void burnish_edwards_sum_windows(edwards_point *product, const int8_t digits[BASE_WINDOWS],
                                 const affine_addend table[BASE_WINDOWS][BASE_MULTIPLES]);

#endif
