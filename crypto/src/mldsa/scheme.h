/* The three algorithms, for any parameter set. calls.c checks their arguments, and wipes after them. */
#ifndef BURNISH_MLDSA_SCHEME_H
#define BURNISH_MLDSA_SCHEME_H

#include "mldsa/message.h"
#include "mldsa/rider.h"

/* mu and w1, which the commitment is the hash of. */
enum { MLDSA_TRANSCRIPT_ROOM = RIDER_ROOM(MLDSA_DIGEST_BYTES + MLDSA_MAX_K * 128) };

static inline void mldsa_add(mldsa_poly *restrict sum, const mldsa_poly *restrict p) {
    /*@ loop unroll 256; */
    for (size_t i = 0; i < MLDSA_N; i++)
        sum->c[i] += p->c[i];
}

/* ---- Keys ---- */

void burnish_mldsa_derive_keys(const mldsa_parameters *set, uint8_t *pk, uint8_t *sk,
                               const uint8_t seed[MLDSA_SEED_BYTES]);
/* It refuses a key unless s1 and s2 are in range, and give its t0 and tr. */
int burnish_mldsa_derive_public_key(const mldsa_parameters *set, uint8_t *pk, const uint8_t *sk);

/* ---- Signing ---- */

/* An expanded private key is s1, -s2 and t0 in the NTT domain, and then the matrix. */
#define MLDSA_SECRET_POLYS(k, l) ((l) + 2 * (k))
#define MLDSA_PRIVATE_POLYS(k, l) (MLDSA_SECRET_POLYS(k, l) + (k) * (l))
/* For y in the NTT domain, the two parts of w, the challenge and a product. */
#define MLDSA_WORK_POLYS(k, l) ((l) + 2 * (k) + 2)

/* It refuses a key unless s1 and s2 are in range. */
int burnish_mldsa_expand_private_key(const mldsa_parameters *set, mldsa_poly *expanded, const uint8_t *sk);
/* `seeds` is how the private key starts: rho, K and tr. */
int burnish_mldsa_make_signature(const mldsa_parameters *set, uint8_t *sig, const mldsa_message *message,
                                 const uint8_t *seeds, const mldsa_poly *expanded, mldsa_poly *work);

/* ---- Verifying ---- */

/* An expanded public key is each row of the matrix followed by its t1, in the NTT domain. */
#define MLDSA_PUBLIC_POLYS(k, l) ((k) * ((l) + 1))

void burnish_mldsa_expand_public_key(const mldsa_parameters *set, mldsa_poly *expanded,
                                     uint8_t tr[MLDSA_DIGEST_BYTES], const uint8_t *pk);
int burnish_mldsa_check_signature(const mldsa_parameters *set, const uint8_t *sig,
                                  const mldsa_message *message, const uint8_t *pk);
int burnish_mldsa_check_signature_expanded(const mldsa_parameters *set, const uint8_t *sig,
                                           const mldsa_message *message, const uint8_t tr[MLDSA_DIGEST_BYTES],
                                           const mldsa_poly *expanded);

#endif
