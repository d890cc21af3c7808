/* What the key files of RSA and of the NIST curves assume of those families' arithmetic. */
#include "nist/keys.h"
#include "nist/point.h"
#include "rsa/key.h"

/*@ requires \valid(key) && \valid_read(parts) && \initialized(parts); assigns \result, *key \from *parts; */
int burnish_rsa_public_key_from_parts(burnish_rsa_public_key **key, const burnish_rsa_parts *parts);

/*@ requires \valid(key) && \valid_read(parts) && \initialized(parts); assigns \result, *key \from *parts; */
int burnish_rsa_private_key_from_parts(burnish_rsa_private_key **key, const burnish_rsa_parts *parts,
                                       burnish_rsa_key_test *test);

/*@ requires \valid(parts) && \valid_read(key); assigns *parts \from indirect: *key; */
void burnish_rsa_public_key_to_parts(burnish_rsa_parts *parts, const burnish_rsa_public_key *key);

/*@ requires \valid(parts) && \valid_read(key);
    assigns *parts \from indirect: *key;
    ensures \initialized(parts); */
void burnish_rsa_private_key_to_parts(burnish_rsa_parts *parts, const burnish_rsa_private_key *key);

/*@ assigns \nothing; */
void burnish_rsa_wipe_stack(void);

/*@ requires writable(pk, 1 + 2 * group->curve->bytes) && holds(sk, group->curve->bytes);
    assigns \result, pk[0 .. 2 * group->curve->bytes] \from sk[0 .. group->curve->bytes - 1];
    ensures \initialized(pk + (0 .. 2 * group->curve->bytes)); */
int burnish_nist_public_key(const nist_group *group, uint8_t *pk, const uint8_t *sk);

/*@ requires writable(pk, 1 + 2 * group->curve->bytes);
    requires readable(data, len);
    assigns \result, pk[0 .. 2 * group->curve->bytes] \from data[0 .. len - 1];
    ensures \initialized(pk + (0 .. 2 * group->curve->bytes)); */
int burnish_nist_point_decode(const nist_group *group, uint8_t *pk, const uint8_t *data, size_t len);

/*@ requires writable(bytes, 1 + 2 * group->curve->bytes);
    requires \initialized(point + (0 .. 2 * group->curve->limbs - 1));
    assigns bytes[0 .. 2 * group->curve->bytes] \from indirect: point;
    ensures \initialized(bytes + (0 .. 2 * group->curve->bytes)); */
void burnish_nist_point_to_bytes(const nist_group *group, uint8_t *bytes, const uint64_t *point);

/*@ requires writable(bytes, group->curve->bytes) && \initialized(x + (0 .. group->curve->limbs - 1));
    assigns bytes[0 .. group->curve->bytes - 1] \from indirect: x;
    ensures \initialized(bytes + (0 .. group->curve->bytes - 1)); */
void burnish_nist_element_to_bytes(const nist_group *group, uint8_t *bytes, const uint64_t *x);
