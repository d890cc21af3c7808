#include "hash/hash.h"

#include "common/bytes.h"
#include "common/secret.h"
#include "hash/constants.h"

#include <string.h>

/*@ assigns \nothing; ensures \result <==> hasher->hash > BURNISH_SHA256; */
static bool is_wide(const burnish_hasher *hasher) { return hasher->hash > BURNISH_SHA256; }

/*@ assigns \nothing; ensures \result == (hasher->hash > BURNISH_SHA256 ? 128 : 64); */
static size_t block_size(const burnish_hasher *hasher) { return is_wide(hasher) ? 128 : 64; }

/*@ requires \valid(hasher) && readable(block, hasher->hash > BURNISH_SHA256 ? 128 : 64);
    assigns hasher->chain; */
static void compress(burnish_hasher *hasher, const uint8_t *block) {
    if (is_wide(hasher))
        burnish_sha512_compress(hasher->chain.wide, block);
    else if (hasher->hash == BURNISH_SHA1)
        burnish_sha1_compress(hasher->chain.narrow, block);
    else
        burnish_sha256_compress(hasher->chain.narrow, block);
}

void burnish_hasher_start(burnish_hasher *hasher, burnish_hash hash) {
    memset(hasher, 0, sizeof *hasher);
    hasher->hash = hash;
    if (is_wide(hasher))
        memcpy(hasher->chain.wide, hash == BURNISH_SHA384 ? SHA384_INITIAL : SHA512_INITIAL, 64);
    else if (hash == BURNISH_SHA1)
        memcpy(hasher->chain.narrow, SHA1_INITIAL, sizeof SHA1_INITIAL);
    else
        memcpy(hasher->chain.narrow, hash == BURNISH_SHA224 ? SHA224_INITIAL : SHA256_INITIAL, 32);
}

void burnish_hasher_add(burnish_hasher *hasher, const uint8_t *data, size_t len) {
    uint8_t *const block = burnish_bounded(hasher->block, sizeof hasher->block);
    const size_t size = block_size(hasher);
    /*@ split size; */
    /*@ loop invariant len <= \at(len, Pre) && data == \at(data + len, Pre) - len;
        loop assigns data, len, hasher->length, hasher->chain, hasher->block[0 .. 127]; */
    while (len != 0) {
        const size_t used = (size_t)hasher->length & (size - 1);
        const size_t taken = len < size - used ? len : size - used;
        /*@ assert used < size; */
        if (taken == size) {
            compress(hasher, data);
        } else {
            memcpy(block + used, data, taken);
            if (used + taken == size)
                compress(hasher, block);
        }
        hasher->length += taken;
        data += taken;
        len -= taken;
    }
}

/* Section 5.1: a one bit, zeros, and the length in bits, which fills the last eighth of a block. */
static void pad(burnish_hasher *hasher) {
    uint8_t *const block = burnish_bounded(hasher->block, sizeof hasher->block);
    const size_t size = block_size(hasher), used = (size_t)hasher->length & (size - 1);
    /*@ split used; */
    memset(block + used, 0, size - used);
    block[used] = 0x80;
    if (used >= size - size / 8) {
        compress(hasher, block);
        memset(block, 0, size);
    }
    if (is_wide(hasher))
        block[size - 9] = (uint8_t)(hasher->length >> 61);
    burnish_store_be64(block + size - 8, hasher->length << 3);
    compress(hasher, block);
}

void burnish_hasher_finish(burnish_hasher *hasher, uint8_t *digest) {
    const size_t size = burnish_digest_size(hasher->hash);
    pad(hasher);
    if (is_wide(hasher)) {
        for (size_t i = 0; i < size / 8; i++)
            burnish_store_be64(digest + 8 * i, hasher->chain.wide[i]);
    } else {
        for (size_t i = 0; i < size / 4; i++)
            burnish_store_be32(digest + 4 * i, hasher->chain.narrow[i]);
    }
}

BURNISH_NOINLINE void burnish_hash_bytes(uint8_t *digest, burnish_hash hash, const uint8_t *data,
                                         size_t len) {
    burnish_hasher hasher;
    burnish_hasher_start(&hasher, hash);
    burnish_hasher_add(&hasher, data, len);
    burnish_hasher_finish(&hasher, digest);
}
