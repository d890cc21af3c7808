/* Every hash by its name. RSA and Ed25519 use hash.h, which keeps Keccak out of their code and their proofs.
 */
#ifndef BURNISH_HASH_DIGEST_H
#define BURNISH_HASH_DIGEST_H

#include "burnish.h"

#include <stdbool.h>

/*@ assigns \nothing; ensures \result ==> hash > BURNISH_SHA512; */
static inline bool burnish_is_shake(burnish_hash hash) {
    return hash == BURNISH_SHAKE128 || hash == BURNISH_SHAKE256;
}

/* The x of the identifier 2.16.840.1.101.3.4.2.x, or 0 for SHA-1 and for what is no hash. */
/*@ assigns \nothing; */
uint8_t burnish_hash_arc(burnish_hash hash);

/* Wipes the stack that any hash has used. */
/*@ assigns \nothing; */
void burnish_hash_wipe_stack(void);

#endif
