/* Dropping the candidates for an entry of the matrix that are not below q (FIPS 204, Algorithm 30). */
#ifndef BURNISH_MLDSA_REJECTION_H
#define BURNISH_MLDSA_REJECTION_H

#include "mldsa/parameters.h"

enum {
    /* They fill all but one entry in 2^132. */
    MLDSA_ENTRY_BLOCKS = 5,
    MLDSA_ENTRY_CANDIDATES = MLDSA_ENTRY_BLOCKS * MLDSA_BLOCK_CANDIDATES,
    /* The bits of `with_rejects`: bit 4i says that block i has some. */
    MLDSA_EACH_BLOCK = 0x11111,
};

/* Leaves the entry at the start of the candidates. If too few are left, it draws them again from the seed. */
void burnish_mldsa_reject(int32_t candidates[MLDSA_ENTRY_CANDIDATES], uint64_t with_rejects,
                          const uint8_t rho[MLDSA_SEED_BYTES], uint16_t nonce);

#endif
