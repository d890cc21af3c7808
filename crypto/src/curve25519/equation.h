/* The equation of Ed25519's verification. Everything in it is public, and time depends on it. */
#ifndef BURNISH_CURVE25519_EQUATION_H
#define BURNISH_CURVE25519_EQUATION_H

#include "curve25519/backend.h"

/* Whether s B = R + h A exactly, with no cofactor, for s and h below L. */
/*@ requires \initialized(s) && \initialized(h) && \initialized(a) && \initialized(r);
    assigns \result \from indirect: *s, indirect: *h, indirect: *a, indirect: *r;
    ensures \result == 0 || \result == 1; */
bool burnish_edwards_equation_holds(const curve25519_backend *backend, const scalar *s, const scalar *h,
                                    const edwards_point *a, const edwards_point *r);

#endif
