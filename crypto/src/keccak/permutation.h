/* Keccak-f[1600] (FIPS 202, section 3), on one state or on four.
 *
 * The standard calls a state's 25 words lanes. Here they are words, and a lane is one of four states. */
#ifndef BURNISH_KECCAK_PERMUTATION_H
#define BURNISH_KECCAK_PERMUTATION_H

#include <stddef.h>
#include <stdint.h>

enum { KECCAK_WORDS = 25, KECCAK_LANES = 4, KECCAK_ALL_LANES = 0xf };

/* Rates in bytes, and the domain bits with the first bit of the padding (sections 6 and B.2). */
enum { SHAKE128_RATE = 168, SHAKE256_RATE = 136, SHA3_256_RATE = 136, SHA3_512_RATE = 72 };
enum { SHA3_SUFFIX = 0x06, SHAKE_SUFFIX = 0x1f };

/* The most stack that a call of this family uses. Callers with secrets wipe that much more. */
enum { KECCAK_STACK = 2560 };

typedef struct {
    _Alignas(32) uint64_t words[KECCAK_WORDS][KECCAK_LANES];
} keccak_x4;

/*@ requires \valid(words + (0 .. 24)) && \initialized(words + (0 .. 24));
    assigns words[0 .. 24] \from words[0 .. 24]; */
void burnish_keccak_permute(uint64_t words[KECCAK_WORDS]);

/* Permutes lane i if bit i of `lanes` is set. Each other lane may or may not be permuted. */
/*@ requires \valid(state) && \initialized(state) && lanes <= KECCAK_ALL_LANES;
    assigns *state \from *state, lanes; */
void burnish_keccak_x4_permute(keccak_x4 *state, unsigned lanes);

#endif
