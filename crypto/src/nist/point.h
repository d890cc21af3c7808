/* Single points, and their encodings: SEC 1, 2.3.3 and 2.3.4. None is at infinity. */
#ifndef BURNISH_NIST_POINT_H
#define BURNISH_NIST_POINT_H

#include "nist/numbers.h"

enum { NIST_COMPRESSED = 2, NIST_UNCOMPRESSED = 4 };

/*@ assigns \nothing; ensures curve->bytes <= NIST_MAX_BYTES ==> \result == 1 + 2 * curve->bytes; */
static inline size_t nist_point_size(const nist_curve *curve) { return 1 + 2 * curve->bytes; }

/* From an uncompressed point to an affine one. False unless it is on the curve. */
bool burnish_nist_point_from_bytes(const nist_group *group, uint64_t *point, const uint8_t *bytes);
void burnish_nist_point_to_bytes(const nist_group *group, uint8_t *bytes, const uint64_t *point);

/* From affine coordinates to Jacobian ones. */
void burnish_nist_lift(const nist_group *group, uint64_t *p, const uint64_t *point);
/* (x, y) becomes (x c^2, y c^3). */
void burnish_nist_scale(const nist_backend *backend, uint64_t *point, const uint64_t *c);
/* The x and y of a Jacobian point become its affine coordinates. Its z is lost. */
void burnish_nist_normalize(const nist_group *group, uint64_t *p);

/* The public calls. */
int burnish_nist_point_decode(const nist_group *group, uint8_t *pk, const uint8_t *data, size_t len);
int burnish_nist_point_compress(const nist_group *group, uint8_t *compressed, const uint8_t *pk);

#endif
