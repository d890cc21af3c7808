#include "mldsa/rejection.h"

#include "common/secret.h"
#include "keccak/sponge.h"

#include <string.h>

/* Returns how many are left. The matrix comes from rho, which is part of the public key. */
static BURNISH_NOINLINE size_t remove_rejected(int32_t candidates[MLDSA_BLOCK_CANDIDATES]) {
    uint64_t accepted = 0;
    /*@ loop unroll 56; */
    for (size_t i = 0; i < MLDSA_BLOCK_CANDIDATES; i++)
        accepted |= (uint64_t)((uint32_t)(candidates[i] - MLDSA_Q) >> 31) << i;
    accepted = burnish_declassify(accepted);
    size_t kept = 0;
    /*@ loop unroll 56; */
    for (size_t i = 0; i < MLDSA_BLOCK_CANDIDATES; i++, accepted >>= 1) {
        candidates[kept] = candidates[i];
        kept += accepted & 1;
    }
    return kept;
}

/* Tells whether enough are left. */
static bool close_up(int32_t *candidates, uint64_t with_rejects) {
    size_t filled = 0;
    for (size_t block = 0; block < MLDSA_ENTRY_BLOCKS; block++, with_rejects >>= 4) {
        int32_t *const from = candidates + MLDSA_BLOCK_CANDIDATES * block;
        const size_t count = with_rejects & 1 ? remove_rejected(from) : MLDSA_BLOCK_CANDIDATES;
        if (filled != MLDSA_BLOCK_CANDIDATES * block)
            memmove(candidates + filled, from, MLDSA_BLOCK_CANDIDATES * sizeof *from);
        filled += count;
    }
    return filled >= MLDSA_N;
}

/* Algorithm 30 from its start, with as many blocks as it takes. */
static BURNISH_NOINLINE void sample_alone(int32_t *c, const uint8_t *rho, uint16_t nonce) {
    const uint8_t indices[] = {(uint8_t)nonce, (uint8_t)(nonce >> 8)};
    keccak_sponge sponge;
    burnish_sponge_start(&sponge, SHAKE128_RATE);
    burnish_sponge_absorb(&sponge, rho, MLDSA_SEED_BYTES);
    burnish_sponge_absorb(&sponge, indices, sizeof indices);
    burnish_sponge_finish(&sponge, SHAKE_SUFFIX);
    BURNISH_ARRAY(uint8_t, block, SHAKE128_RATE);
    /*@ loop unroll 0; */
    for (size_t filled = 0; filled < MLDSA_N;) {
        burnish_sponge_squeeze(&sponge, block, SHAKE128_RATE);
        /*@ loop unroll 56; */
        for (size_t i = 0; i < SHAKE128_RATE && filled < MLDSA_N; i += 3) {
            c[filled] = block[i] | block[i + 1] << 8 | (block[i + 2] & 0x7f) << 16;
            /* The matrix comes from rho, which is part of the public key. */
            filled += (size_t)(burnish_declassify(c[filled] < MLDSA_Q) & 1);
        }
    }
}

void burnish_mldsa_reject(int32_t candidates[MLDSA_ENTRY_CANDIDATES], uint64_t with_rejects,
                          const uint8_t rho[MLDSA_SEED_BYTES], uint16_t nonce) {
    if (!close_up(candidates, with_rejects))
        sample_alone(candidates, rho, nonce);
}
