/* The steps that calls.c takes by their contracts. */
#include "mldsa/rider.c"
#define RATE_WORDS SAMPLING_RATE_WORDS
#include "mldsa/sampling.c"

#include "common/any.h"

int main(void) {
    ANY(uint8_t, block, SHAKE256_RATE);
    ANY(uint64_t, words, RATE_WORDS);
    ANY(uint64_t, lane, (RATE_WORDS - 1) * KECCAK_LANES + 1);
    xor_block(words, 1, block);
    xor_block(lane, KECCAK_LANES, block);

    uint64_t kept[BLOCK_WORDS], rejected[BLOCK_WORDS];
    ANY(uint64_t, blocks, BLOCK_WORDS);
    close_gaps(kept, rejected, blocks, any_word());
    return 0;
}
