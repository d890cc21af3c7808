/* The memory of one operation. All of it counts as secret, and is wiped.
 *
 * It holds no pointer, length or counter. Those are arguments, at most six registers of them, and so the
 * timing proof analyses a function that takes this once for all its callers. */
#ifndef BURNISH_MLKEM_WORK_H
#define BURNISH_MLKEM_WORK_H

#include "mlkem/entry.h"
#include "mlkem/mlkem.h"

typedef enum { MLKEM_H, MLKEM_J, MLKEM_HASHES } mlkem_hash;

typedef struct {
    keccak_x4 state;
    mlkem_poly noise[2 * MLKEM_MAX_RANK + 1]; /* s and e, or y, e_1 and e_2 */
    mlkem_factor column[MLKEM_MAX_RANK];
    mlkem_poly sum, addend;
    uint8_t message[64]; /* What G takes: m and H(ek), or d and k. */
    uint8_t derived[64]; /* What it gives: K and r, or rho and sigma. */
    uint8_t rho[32];
    uint8_t text[32 + MLKEM_MAX_CT]; /* What J takes, and then the ciphertext that encryption gives. */
    uint8_t squeezed[KECCAK_LANES][MLKEM_EARLY_BYTES]; /* What a lane's entry or noise has had so far. */
    uint64_t hashes[MLKEM_HASHES][KECCAK_WORDS];       /* A hash's state while it has no lane. */
} mlkem_work;

#endif
