#include "keccak/sponge.h"

#include "common/secret.h"
#include "keccak/words.h"

/*@ assigns \result \from sponge; ensures \result == &sponge->words[0]; */
static uint64_t *words_of(keccak_sponge *sponge) {
    return burnish_bounded(sponge->words, sizeof sponge->words);
}

/*@ assigns \nothing; ensures \result == \min(x, y); */
static size_t smaller(size_t x, size_t y) { return x < y ? x : y; }

void burnish_sponge_start(keccak_sponge *sponge, size_t rate) { *sponge = (keccak_sponge){.rate = rate}; }

void burnish_sponge_absorb(keccak_sponge *sponge, const uint8_t *in, size_t len) {
    uint64_t *const words = words_of(sponge);
    /*@ loop invariant sponge->used < sponge->rate && len <= \at(len, Pre) && in == \at(in + len, Pre) - len;
        loop assigns in, len, sponge->used, words[0 .. 24]; */
    while (len != 0) {
        const size_t taken = smaller(len, sponge->rate - sponge->used);
        keccak_xor_bytes(words, 1, sponge->used, in, taken);
        sponge->used += taken;
        if (sponge->used == sponge->rate) {
            burnish_keccak_permute(words);
            sponge->used = 0;
        }
        in += taken;
        len -= taken;
    }
}

void burnish_sponge_finish(keccak_sponge *sponge, uint8_t suffix) {
    keccak_pad(words_of(sponge), 1, sponge->used, sponge->rate, suffix);
    sponge->used = sponge->rate;
}

void burnish_sponge_squeeze(keccak_sponge *sponge, uint8_t *out, size_t len) {
    uint64_t *const words = words_of(sponge);
    /*@ loop invariant sponge->used <= sponge->rate;
        loop invariant len <= \at(len, Pre) && out == \at(out + len, Pre) - len;
        loop assigns out, len, sponge->used, words[0 .. 24], \at(out, Pre)[0 .. \at(len, Pre) - 1]; */
    while (len != 0) {
        if (sponge->used == sponge->rate) {
            burnish_keccak_permute(words);
            sponge->used = 0;
        }
        const size_t taken = smaller(len, sponge->rate - sponge->used);
        keccak_extract_bytes(out, words, 1, sponge->used, taken);
        sponge->used += taken;
        out += taken;
        len -= taken;
    }
}

BURNISH_NOINLINE void burnish_sponge_hash(uint8_t *out, size_t out_len, size_t rate, uint8_t suffix,
                                          const uint8_t *in, size_t len) {
    keccak_sponge sponge;
    burnish_sponge_start(&sponge, rate);
    burnish_sponge_absorb(&sponge, in, len);
    burnish_sponge_finish(&sponge, suffix);
    burnish_sponge_squeeze(&sponge, out, out_len);
}
