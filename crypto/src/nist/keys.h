/* Key pairs and ECDH. burnish.h describes these calls. */
#ifndef BURNISH_NIST_KEYS_H
#define BURNISH_NIST_KEYS_H

#include "nist/curve.h"

/* False unless sk is from 1 to n - 1. */
bool burnish_nist_read_private_key(const nist_curve *curve, uint64_t *d, const uint8_t *sk);

int burnish_nist_keypair(const nist_group *group, uint8_t *pk, uint8_t *sk);
int burnish_nist_public_key(const nist_group *group, uint8_t *pk, const uint8_t *sk);
int burnish_nist_ecdh(const nist_group *group, uint8_t *shared, const uint8_t *sk, const uint8_t *peer);

/* Wipes the stack that a call with secrets has used. */
enum { NIST_STACK_BYTES = 8192 };
void burnish_nist_wipe_stack(void);

#endif
