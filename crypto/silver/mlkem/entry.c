/* An entry of the matrix, and the two steps that its proof takes by their contracts. */
/* WP cannot follow an array through a void pointer. */
#define burnish_bounded(array, size) (array)
#include "mlkem/entry.c"

#include "common/any.h"

#if defined(WITH_LEMMAS)
/*@ predicate is_reduced(int16_t *c, integer i) = \initialized(c + i) && 0 <= c[i] < MLKEM_Q;

    // The first conclusion only shows the solver where to look.
    lemma shifted: \forall int16_t *c, integer start, count, i;
        0 <= start <= i < start + count && are_reduced(c + start, count) ==>
            is_reduced(c + start, i - start) && \initialized(c + i) && 0 <= c[i] < MLKEM_Q;
    lemma joined: \forall int16_t *c, integer start, count;
        0 <= start && 0 <= count && are_reduced(c, start) && are_reduced(c + start, count) ==>
            are_reduced(c, start + count); */
#endif

void draw(void) {
    mlkem_poly entry;
    const mlkem_backend backend = {0};
    ANY(uint8_t, early, MLKEM_EARLY_BYTES);
    ANY(keccak_x4, state, 1);
    burnish_mlkem_draw_entry(&backend, &entry, early, state, any_word() % KECCAK_LANES);
}

void copy(void) {
    const size_t count = any_word() % (MLKEM_BLOCK_CANDIDATES + 1);
    /*@ split count; */
    int16_t to[MLKEM_BLOCK_CANDIDATES], from[MLKEM_BLOCK_CANDIDATES];
    int16_t *const start = from + MLKEM_BLOCK_CANDIDATES - count;
    any_contents(start, count * sizeof *from);
    if (count == 0)
        copy_accepted(to, from, 0);
    else
        copy_accepted(to + MLKEM_BLOCK_CANDIDATES - count, start, count);
}

void sample(void) {
    int16_t accepted[MLKEM_BLOCK_CANDIDATES];
    ANY(uint8_t, block, MLKEM_BLOCK_BYTES);
    sample_block(burnish_mlkem_backends[any_backend()], accepted, block);
}
