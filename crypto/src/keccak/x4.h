/* Four sponges that share their permutations. Each lane may be at a different point of a different job, so
 * the caller keeps the rates and the positions, and says when to permute. Time depends on those alone.
 * Offsets and lengths are in bytes, and stay within the rate. */
#ifndef BURNISH_KECCAK_X4_H
#define BURNISH_KECCAK_X4_H

#include "keccak/permutation.h"
#include "keccak/words.h"

/* ---- All lanes ---- */

static inline void burnish_keccak_x4_reset(keccak_x4 *state) { memset(state, 0, sizeof *state); }

/* Resets, then absorbs and pads seed || nonces[lane], ready to be permuted. seed_len is a multiple of 8, and
 * a nonce is little-endian with 1 or 2 bytes. */
void burnish_keccak_x4_start_shake(keccak_x4 *state, size_t rate, const uint8_t *seed, size_t seed_len,
                                   const uint16_t nonces[KECCAK_LANES], size_t nonce_len);

/* The first `len` bytes of each lane. It is fastest for whole words. The outputs do not overlap. */
/*@ requires len == SHAKE256_RATE && \valid_read(state) && \initialized(state);
    requires \valid(out[0] + (0 .. len - 1)) && \valid(out[1] + (0 .. len - 1));
    requires \valid(out[2] + (0 .. len - 1)) && \valid(out[3] + (0 .. len - 1));
    requires \separated(state, out[0] + (0 .. len - 1), out[1] + (0 .. len - 1), out[2] + (0 .. len - 1),
                        out[3] + (0 .. len - 1));
    assigns out[0][0 .. len - 1], out[1][0 .. len - 1] \from *state;
    assigns out[2][0 .. len - 1], out[3][0 .. len - 1] \from *state;
    ensures \initialized(out[0] + (0 .. len - 1)) && \initialized(out[1] + (0 .. len - 1));
    ensures \initialized(out[2] + (0 .. len - 1)) && \initialized(out[3] + (0 .. len - 1)); */
void burnish_keccak_x4_extract(uint8_t *const out[KECCAK_LANES], const keccak_x4 *state, size_t len);

/* ---- One lane ---- */

static inline uint64_t *keccak_lane(keccak_x4 *state, size_t lane) { return (uint64_t *)state + lane; }

static inline void burnish_keccak_lane_reset(keccak_x4 *state, size_t lane) {
    for (size_t i = 0; i < KECCAK_WORDS; i++)
        state->words[i][lane] = 0;
}

static inline void burnish_keccak_lane_xor(keccak_x4 *state, size_t lane, size_t offset, const uint8_t *in,
                                           size_t len) {
    keccak_xor_bytes(keccak_lane(state, lane), KECCAK_LANES, offset, in, len);
}

/* Ends a message whose last block has `used` bytes, which is less than the rate. */
static inline void burnish_keccak_lane_pad(keccak_x4 *state, size_t lane, size_t used, size_t rate,
                                           uint8_t suffix) {
    keccak_pad(keccak_lane(state, lane), KECCAK_LANES, used, rate, suffix);
}

static inline void burnish_keccak_lane_extract(uint8_t *out, const keccak_x4 *state, size_t lane,
                                               size_t len) {
    keccak_extract_bytes(out, (const uint64_t *)state + lane, KECCAK_LANES, 0, len);
}

#endif
