/* The compression functions. */
#include "common/any.h"
#include "hash/hash.h"

int main(void) {
    uint32_t five[5], eight[8];
    uint64_t wide[8];
    uint8_t block[64], wide_block[128];
    any_contents(five, sizeof five);
    any_contents(eight, sizeof eight);
    any_contents(wide, sizeof wide);
    any_contents(block, sizeof block);
    any_contents(wide_block, sizeof wide_block);
    burnish_sha1_compress(five, block);
    burnish_sha256_compress(eight, block);
    burnish_sha512_compress(wide, wide_block);
    return 0;
}
