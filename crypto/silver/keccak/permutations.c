/* Both permutations. The rest of x4.h has fixed lengths, and is followed in the proofs of its callers. */
#include "common/any.h"
#include "keccak/x4.h"

int main(void) {
    uint64_t words[KECCAK_WORDS];
    keccak_x4 state;
    any_contents(words, sizeof words);
    any_contents(&state, sizeof state);
    burnish_keccak_permute(words);
    burnish_keccak_x4_permute(&state, any_word() % (KECCAK_ALL_LANES + 1));
#if defined(BURNISH_X86_64)
    /* ML-DSA takes whole words, which is the kernel's case. */
    uint8_t first[7], second[7], third[7], fourth[7];
    burnish_keccak_x4_extract((uint8_t *const[]){first, second, third, fourth}, &state, sizeof first);
#endif
    return 0;
}
