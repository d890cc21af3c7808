/* Scalars modulo L, the order of the base point, in constant time. */
#ifndef BURNISH_CURVE25519_SCALAR_H
#define BURNISH_CURVE25519_SCALAR_H

#include "curve25519/types.h"

#include <stdbool.h>

/* RFC 7748, section 5: a multiple of 8 whose top bit is bit 254. It is not reduced. */
/*@ assigns *z; */
void burnish_scalar_clamp(scalar *z, const uint8_t bytes[32]);

/* Whether the bytes are below L. */
/*@ assigns *z; */
bool burnish_scalar_from_bytes(scalar *z, const uint8_t bytes[32]);

/* These take any inputs, and give a result below L. The second is x y + z. */
/*@ assigns *z; */
void burnish_scalar_from_digest(scalar *z, const uint8_t digest[64]);
void burnish_scalar_add_product(scalar *z, const scalar *x, const scalar *y);
void burnish_scalar_reduce(scalar *z, const scalar *x);

/* For x below L. */
void burnish_scalar_to_windows(int8_t digits[BASE_WINDOWS], const scalar *x);

#endif
