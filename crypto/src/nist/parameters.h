/* How a key file says which curve it is on: ECParameters of SEC 1, C.2. */
#ifndef BURNISH_NIST_PARAMETERS_H
#define BURNISH_NIST_PARAMETERS_H

#include "encoding/der.h"
#include "nist/curve.h"

/* Whether they name the group's curve, or spell out exactly that curve and its generator. */
/*@ requires is_span(parameters); assigns \nothing; */
bool burnish_nist_has_parameters(const nist_group *group, burnish_span parameters);
/* What to call parameters that are those of none of the three curves. */
/*@ requires is_span(parameters); assigns \nothing; */
const char *burnish_nist_name_other_curve(burnish_span parameters);

/* Whether `encoded` is the point `pk` in any of X9.62's forms: uncompressed, compressed or hybrid. */
/*@ requires 0 < curve->bytes <= NIST_MAX_BYTES && readable(pk, 1 + 2 * curve->bytes);
    requires is_span(encoded);
    assigns \nothing; */
bool burnish_nist_is_encoding_of(const nist_curve *curve, burnish_span encoded, const uint8_t *pk);

/* A big-endian number, which may have lost or gained leading zeros, as exactly `size` bytes. False if it does
 * not fit. Only that and the lengths show in the time. */
/*@ requires writable(out, size) && size > 0;
    requires is_span(number);
    assigns out[0 .. size - 1]; */
bool burnish_nist_resize_bytes(uint8_t *out, size_t size, burnish_span number);

#endif
