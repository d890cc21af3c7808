#include "mldsa/rider.h"

#include "common/secret.h"

enum { RATE_WORDS = SHAKE256_RATE / 8 };

void burnish_mldsa_rider_start(mldsa_rider *rider, uint8_t *message, size_t len) {
    *rider = (mldsa_rider){.message = message, .len = len};
    memset(message + len, 0, RIDER_ROOM(len) - len);
    message[len] = SHAKE_SUFFIX;
    message[RIDER_ROOM(len) - 1] |= 0x80;
}

/*@ requires (stride == 1 || stride == KECCAK_LANES) && \valid(words + (0 .. (RATE_WORDS - 1) * stride));
    requires \initialized(words + (0 .. (RATE_WORDS - 1) * stride));
    requires \valid_read(block + (0 .. SHAKE256_RATE - 1)) && \initialized(block + (0 .. SHAKE256_RATE - 1));
    assigns words[0 .. (RATE_WORDS - 1) * stride] \from words[0 .. (RATE_WORDS - 1) * stride], stride,
        block[0 .. SHAKE256_RATE - 1]; */
static inline void xor_block(uint64_t *words, size_t stride, const uint8_t *block) {
#pragma GCC unroll 17
    for (size_t i = 0; i < RATE_WORDS; i++)
        words[stride * i] ^= keccak_load_word(block + 8 * i);
}

static inline void add_block(mldsa_rider *rider, uint64_t *words, size_t stride) {
    xor_block(words, stride, rider->message + rider->absorbed);
    rider->absorbed += SHAKE256_RATE;
}

static uint64_t *words_of(mldsa_rider *rider) { return burnish_bounded(rider->words, sizeof rider->words); }

void burnish_mldsa_rider_board(mldsa_rider *rider, keccak_x4 *state) {
    BURNISH_UNROLLED
    for (size_t i = 0; i < KECCAK_WORDS; i++)
        state->words[i][RIDER_LANE] = rider->words[i];
    rider->is_aboard = true;
}

void burnish_mldsa_rider_alight(mldsa_rider *rider, const keccak_x4 *state) {
    if (!rider->is_aboard)
        return;
    BURNISH_UNROLLED
    for (size_t i = 0; i < KECCAK_WORDS; i++)
        rider->words[i] = state->words[i][RIDER_LANE];
    rider->is_aboard = false;
}

void burnish_mldsa_rider_permute(mldsa_rider *rider, keccak_x4 *state, unsigned lanes) {
    if (rider->is_aboard)
        add_block(rider, keccak_lane(state, RIDER_LANE), KECCAK_LANES);
    burnish_keccak_x4_permute(state, lanes | (unsigned)rider->is_aboard << RIDER_LANE);
    if (!mldsa_rider_has(rider, 1))
        burnish_mldsa_rider_alight(rider, state);
}

void burnish_mldsa_rider_finish(mldsa_rider *rider, uint8_t *digest, size_t len) {
    uint64_t *const words = words_of(rider);
    mldsa_rider_offer(rider, rider->len);
    while (mldsa_rider_has(rider, 1)) {
        add_block(rider, words, 1);
        burnish_keccak_permute(words);
    }
    keccak_extract_bytes(digest, words, 1, 0, len);
}
