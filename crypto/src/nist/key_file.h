/* Key files: SEC 1 (RFC 5915), PKCS#8 and SubjectPublicKeyInfo (RFC 5480). burnish.h describes these calls.
 */
#ifndef BURNISH_NIST_KEY_FILE_H
#define BURNISH_NIST_KEY_FILE_H

#include "encoding/key_file.h"
#include "nist/curve.h"

/* Only the two calls choose a back end, so that the timing proof follows the parser once. */
typedef struct {
    nist_group portable;
    int (*public_key_of)(uint8_t *pk, const uint8_t *sk);
    int (*decode_point)(uint8_t *pk, const uint8_t *data, size_t len);
} nist_key_type;

/*@ requires is_input(data.data, data.len); */
int burnish_nist_load_private(const nist_key_type *type, uint8_t *sk, burnish_span data);
/*@ requires is_input(data.data, data.len); */
int burnish_nist_load_public(const nist_key_type *type, uint8_t *pk, burnish_span data);
/*@ requires is_output(out, capacity); */
int burnish_nist_save(const nist_group *group, burnish_key_kind kind, uint8_t *out, size_t capacity,
                      size_t *len, burnish_format format, const uint8_t *key);

#endif
