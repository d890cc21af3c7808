/* SHA-1 and SHA-2 (FIPS 180-4) of a message in pieces. Time depends on the lengths alone. */
#ifndef BURNISH_HASH_HASH_H
#define BURNISH_HASH_HASH_H

#include "burnish.h"
#include "common/buffer.h"

#include <stdbool.h>

enum { BURNISH_MAX_DIGEST = 64, BURNISH_MAX_BLOCK = 128 };

typedef struct {
    burnish_hash hash;
    uint64_t length;
    union {
        uint32_t narrow[8];
        uint64_t wide[8];
    } chain;
    uint8_t block[BURNISH_MAX_BLOCK];
} burnish_hasher;

/*@ assigns \nothing; ensures \result ==> hash <= BURNISH_SHA512; */
static inline bool burnish_hasher_takes(burnish_hash hash) {
    return hash <= BURNISH_SHA512 && burnish_digest_size(hash) != 0;
}

/* Wiping the hasher and the stack is up to the caller. */
/*@ assigns *hasher; */
void burnish_hasher_start(burnish_hasher *hasher, burnish_hash hash);
/*@ requires \valid(hasher);
    requires \initialized(hasher);
    requires readable(data, len);
    requires \separated(hasher, data + (0 .. len - 1));
    requires is_set(data, len);
    assigns hasher->length, hasher->chain, hasher->block[0 .. 127] \from *hasher, data[0 .. len - 1], len; */
void burnish_hasher_add(burnish_hasher *hasher, const uint8_t *data, size_t len);
/*@ assigns *hasher, digest[0 .. hasher->hash / 8 - 1]; */
void burnish_hasher_finish(burnish_hasher *hasher, uint8_t *digest);

/* All three steps at once. */
/*@ requires readable(data, len); assigns digest[0 .. hash / 8 - 1]; */
void burnish_hash_bytes(uint8_t *digest, burnish_hash hash, const uint8_t *data, size_t len);

/*@ requires \valid(chain + (0 .. 4)) && readable(block, 64);
    requires \initialized(chain + (0 .. 4)) && is_set(block, 64);
    assigns chain[0 .. 4] \from chain[0 .. 4], block[0 .. 63]; */
void burnish_sha1_compress(uint32_t chain[5], const uint8_t block[64]);
/*@ requires \valid(chain + (0 .. 7)) && readable(block, 64);
    requires \initialized(chain + (0 .. 7)) && is_set(block, 64);
    assigns chain[0 .. 7] \from chain[0 .. 7], block[0 .. 63]; */
void burnish_sha256_compress(uint32_t chain[8], const uint8_t block[64]);
/*@ requires \valid(chain + (0 .. 7)) && readable(block, 128);
    requires \initialized(chain + (0 .. 7)) && is_set(block, 128);
    assigns chain[0 .. 7] \from chain[0 .. 7], block[0 .. 127]; */
void burnish_sha512_compress(uint64_t chain[8], const uint8_t block[128]);

#endif
