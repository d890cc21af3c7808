/* Key files: SEC 1 (RFC 5915), PKCS#8 and SubjectPublicKeyInfo (RFC 5480). burnish.h describes these calls.
 */
#ifndef BURNISH_NIST_KEY_FILE_H
#define BURNISH_NIST_KEY_FILE_H

#include "encoding/key_file.h"
#include "nist/curve.h"

int burnish_nist_load(const nist_group *group, burnish_key_kind kind, uint8_t *key, burnish_span data);
int burnish_nist_save(const nist_group *group, burnish_key_kind kind, uint8_t *out, size_t capacity,
                      size_t *len, burnish_format format, const uint8_t *key);

#endif
