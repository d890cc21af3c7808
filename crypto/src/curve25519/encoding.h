/* Edwards points as 32 bytes: RFC 8032, sections 5.1.2 and 5.1.3. */
#ifndef BURNISH_CURVE25519_ENCODING_H
#define BURNISH_CURVE25519_ENCODING_H

#include "common/buffer.h"
#include "curve25519/backend.h"

/*@ requires writable(bytes, 32) && \initialized(p) && \separated(bytes + (0 .. 31), p);
    assigns bytes[0 .. 31] \from indirect: *p;
    ensures \initialized(bytes + (0 .. 31)); */
void burnish_edwards_encode(const curve25519_backend *backend, uint8_t bytes[32], const edwards_point *p);

/* Whether both are points, each in its one canonical encoding. They are public. */
/*@ requires \valid(points + (0 .. 1)) && readable(first, 32) && readable(second, 32);
    requires \initialized(first + (0 .. 31)) && \initialized(second + (0 .. 31));
    assigns \result, points[0 .. 1] \from indirect: first[0 .. 31], indirect: second[0 .. 31];
    ensures \initialized(points + (0 .. 1)) && (\result == 0 || \result == 1); */
bool burnish_edwards_decode_both(const curve25519_backend *backend, edwards_point points[2],
                                 const uint8_t first[32], const uint8_t second[32]);

#endif
