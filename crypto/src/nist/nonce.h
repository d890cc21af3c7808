/* The candidates for a signature's secret k. */
#ifndef BURNISH_NIST_NONCE_H
#define BURNISH_NIST_NONCE_H

#include "hash/hash.h"
#include "nist/curve.h"

enum { NIST_NOISE_BYTES = 32, NIST_NONCE_STATE_BYTES = 2 * NIST_MAX_BYTES + 2 * BURNISH_MAX_DIGEST };

typedef struct {
    const nist_curve *curve;
    burnish_hash hash; /* That of RFC 6979, or 0 for hedged signing. */
    uint8_t *state;    /* The caller gives NIST_NONCE_STATE_BYTES, and wipes them. */
} nist_nonces;

/* For the private key d, and the digest e as a number below n. */
int burnish_nist_nonces_start(const nist_nonces *nonces, const uint64_t *d, const uint64_t *e);
/* A number of curve->bits bits. `attempt` counts from 0. */
void burnish_nist_nonces_next(const nist_nonces *nonces, uint64_t *k, uint32_t attempt);

#endif
