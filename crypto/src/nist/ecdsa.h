/* ECDSA: FIPS 186-5, section 6. burnish.h describes these calls. */
#ifndef BURNISH_NIST_ECDSA_H
#define BURNISH_NIST_ECDSA_H

#include "nist/curve.h"

int burnish_nist_sign(const nist_group *group, uint8_t *sig, const uint8_t *msg, size_t len,
                      const burnish_ecdsa_options *options, const uint8_t *sk);
int burnish_nist_verify(const nist_group *group, const uint8_t *sig, const uint8_t *msg, size_t len,
                        const burnish_ecdsa_options *options, const uint8_t *pk);

/* Each half of `sig` has `bytes` bytes. */
int burnish_nist_signature_to_der(size_t bytes, uint8_t *out, size_t capacity, size_t *len,
                                  const uint8_t *sig);
int burnish_nist_signature_from_der(size_t bytes, uint8_t *sig, const uint8_t *der, size_t len);

#endif
