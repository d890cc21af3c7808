#include "mlkem/entry.h"

#include "common/secret.h"
#include "keccak/words.h"

/*@ predicate are_reduced(int16_t *c, integer count) = within(c, count, 0, MLKEM_Q - 1); */

/*@ requires \valid_read(backend);
    requires \valid(accepted + (0 .. MLKEM_BLOCK_CANDIDATES - 1));
    requires \valid_read(block + (0 .. MLKEM_BLOCK_BYTES - 1));
    requires \initialized(block + (0 .. MLKEM_BLOCK_BYTES - 1));
    requires \separated(accepted + (0 .. MLKEM_BLOCK_CANDIDATES - 1), block + (0 .. MLKEM_BLOCK_BYTES - 1));
    assigns accepted[0 .. MLKEM_BLOCK_CANDIDATES - 1], \result \from block[0 .. MLKEM_BLOCK_BYTES - 1];
    ensures \result <= MLKEM_BLOCK_CANDIDATES;
    ensures are_reduced(accepted, \result); */
static BURNISH_INLINE size_t sample_block(const mlkem_backend *backend, int16_t *accepted,
                                          const uint8_t *block) {
    return (size_t)backend->sample_uniform(accepted, block);
}

/*@ requires count <= MLKEM_BLOCK_CANDIDATES && \valid(to) && \valid(to + (0 .. count - 1));
    requires \valid_read(from + (0 .. count - 1)) && are_reduced(from, count);
    requires \separated(to + (0 .. count - 1), from + (0 .. count - 1));
    assigns to[0 .. count - 1] \from from[0 .. count - 1];
    ensures are_reduced(to, count); */
static BURNISH_INLINE void copy_accepted(int16_t *to, const int16_t *from, size_t count) {
    memcpy(to, from, count * sizeof *from);
}

/*@ requires room > 0 && \valid(to + (0 .. room - 1));
    assigns to[0 .. room - 1];
    ensures \result <= room && \result <= MLKEM_BLOCK_CANDIDATES;
    ensures are_reduced(to, \result); */
static BURNISH_INLINE size_t sample_at_most(const mlkem_backend *backend, int16_t *to, size_t room,
                                            const uint8_t *block) {
    if (room >= MLKEM_BLOCK_CANDIDATES)
        return sample_block(backend, to, block);
    BURNISH_ARRAY(int16_t, accepted, MLKEM_BLOCK_CANDIDATES);
    const size_t count = sample_block(backend, accepted, block), used = count < room ? count : room;
    copy_accepted(to, accepted, used);
    return used;
}

/* Returns how many coefficients there are now. */
/*@ requires filled < MLKEM_N && \valid(c + (0 .. MLKEM_N - 1));
    requires are_reduced(c, filled);
    assigns c[0 .. MLKEM_N - 1];
    ensures \result <= MLKEM_N && \result <= filled + MLKEM_BLOCK_CANDIDATES;
    ensures are_reduced(c, \result); */
static BURNISH_NOINLINE size_t add_block(const mlkem_backend *backend, int16_t *c, size_t filled,
                                         const uint8_t *block) {
    /* It comes from rho, which is a part of the public key. */
    burnish_declassify_bytes(block, MLKEM_BLOCK_BYTES);
    const size_t count = sample_at_most(backend, c + filled, MLKEM_N - filled, block);
    /*@ assert are_reduced(c, filled); */
    return filled + count;
}

/*@ assigns words[0 .. KECCAK_WORDS - 1]; */
static BURNISH_INLINE void copy_lane(uint64_t *words, const keccak_x4 *state, size_t lane) {
    BURNISH_UNROLLED
    for (size_t i = 0; i < KECCAK_WORDS; i++)
        words[i] = state->words[i][lane];
}

/*@ assigns block[0 .. MLKEM_BLOCK_BYTES - 1]; */
static BURNISH_INLINE void squeeze_block(uint8_t *block, const uint64_t *words, size_t stride) {
    BURNISH_UNROLLED
    for (size_t i = 0; i < MLKEM_BLOCK_BYTES / 8; i++)
        keccak_store_word(block + 8 * i, words[stride * i]);
}

/* To the timing proof, bytes cannot become public where they lie among secrets. */
/*@ assigns block[0 .. MLKEM_BLOCK_BYTES - 1]; */
static BURNISH_INLINE void copy_block(uint8_t *block, const uint8_t *from) {
    memcpy(block, from, MLKEM_BLOCK_BYTES);
}

void burnish_mlkem_draw_entry(const mlkem_backend *backend, mlkem_poly *entry, const uint8_t *early,
                              const keccak_x4 *state, size_t lane) {
    uint8_t block[MLKEM_BLOCK_BYTES];
    copy_block(block, early);
    size_t filled = add_block(backend, entry->c, 0, block);
    copy_block(block, early + MLKEM_BLOCK_BYTES);
    filled = add_block(backend, entry->c, filled, block);
    squeeze_block(block, (const uint64_t *)state + lane, KECCAK_LANES);
    filled = add_block(backend, entry->c, filled, block);
    if (filled == MLKEM_N)
        return;
    uint64_t words[KECCAK_WORDS];
    copy_lane(words, state, lane);
    /*@ loop invariant filled <= MLKEM_N && are_reduced(&entry->c[0], filled);
        loop assigns filled, entry->c[0 .. MLKEM_N - 1], words[0 .. KECCAK_WORDS - 1];
        loop assigns block[0 .. MLKEM_BLOCK_BYTES - 1]; */
    while (filled != MLKEM_N) {
        burnish_keccak_permute(words);
        squeeze_block(block, words, 1);
        filled = add_block(backend, entry->c, filled, block);
    }
}
