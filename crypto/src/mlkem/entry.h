/* An entry of the matrix (FIPS 203, Algorithm 7). All of it is public. */
#ifndef BURNISH_MLKEM_ENTRY_H
#define BURNISH_MLKEM_ENTRY_H

#include "keccak/permutation.h"
#include "mlkem/backend.h"

/* Three blocks fill all but one entry in 120. These are the ones before the third. */
enum { MLKEM_EARLY_BLOCKS = 2, MLKEM_EARLY_BYTES = MLKEM_EARLY_BLOCKS * MLKEM_BLOCK_BYTES };

/* Takes the early blocks, and then the lane's. It makes any more that it needs from a copy of the lane. */
/*@ requires \valid_read(backend) && \valid(&entry->c[0 .. MLKEM_N - 1]) && lane < KECCAK_LANES;
    requires \valid_read(state) && \initialized(state);
    requires \valid_read(early + (0 .. MLKEM_EARLY_BYTES - 1));
    requires \initialized(early + (0 .. MLKEM_EARLY_BYTES - 1));
    requires \separated(entry, early + (0 .. MLKEM_EARLY_BYTES - 1), state);
    assigns entry->c[0 .. MLKEM_N - 1] \from early[0 .. MLKEM_EARLY_BYTES - 1], *state, lane;
    ensures within(&entry->c[0], MLKEM_N, 0, MLKEM_Q - 1); */
void burnish_mlkem_draw_entry(const mlkem_backend *backend, mlkem_poly *entry, const uint8_t *early,
                              const keccak_x4 *state, size_t lane);

#endif
