/* One sponge (FIPS 202, section 4). Time depends on the lengths alone.
 * Wiping the sponge and the stack is up to the caller. */
#ifndef BURNISH_KECCAK_SPONGE_H
#define BURNISH_KECCAK_SPONGE_H

#include "common/buffer.h"
#include "keccak/permutation.h"

typedef struct {
    size_t rate;
    size_t used; /* Bytes of the current block that were absorbed, or squeezed. */
    uint64_t words[KECCAK_WORDS];
} keccak_sponge;

/*@ predicate is_sponge(keccak_sponge *s) = \valid(s) && 0 < s->rate <= 200 && s->used <= s->rate;
    predicate can_absorb(keccak_sponge *s) = is_sponge(s) && s->used < s->rate; */

/* Start, absorb any number of pieces, finish, and squeeze any number of pieces.
 * A block is permuted only when its first byte is squeezed. */
/*@ assigns *sponge; */
void burnish_sponge_start(keccak_sponge *sponge, size_t rate);
/*@ requires can_absorb(sponge);
    requires \initialized(sponge);
    requires readable(in, len);
    requires is_set(in, len);
    assigns sponge->used \from sponge->used, sponge->rate, len;
    assigns sponge->words[0 .. 24] \from *sponge, in[0 .. len - 1];
    ensures sponge->used < sponge->rate; */
void burnish_sponge_absorb(keccak_sponge *sponge, const uint8_t *in, size_t len);
/*@ requires can_absorb(sponge);
    assigns sponge->used, sponge->words[0 .. 24];
    ensures sponge->used == sponge->rate; */
void burnish_sponge_finish(keccak_sponge *sponge, uint8_t suffix);
/*@ requires is_sponge(sponge);
    requires writable(out, len);
    assigns sponge->used, sponge->words[0 .. 24], out[0 .. len - 1];
    ensures sponge->used <= sponge->rate; */
void burnish_sponge_squeeze(keccak_sponge *sponge, uint8_t *out, size_t len);

/* All four steps at once. The output may overlap the input. */
/*@ requires writable(out, out_len) && readable(in, len);
    assigns out[0 .. out_len - 1]; */
void burnish_sponge_hash(uint8_t *out, size_t out_len, size_t rate, uint8_t suffix, const uint8_t *in,
                         size_t len);

#endif
