/* The state starts with the key and the digest. The noise and a counter follow, or RFC 6979's K and V. */
#include "nist/nonce.h"

#include "common/bytes.h"
#include "common/random.h"
#include "keccak/sponge.h"
#include "nist/numbers.h"

#include <string.h>

enum { LONGEST_BLOCK = 144, LONGEST_INPUT = BURNISH_MAX_DIGEST + 1 + 2 * NIST_MAX_BYTES };

static size_t seed_size(const nist_nonces *nonces) { return 2 * nonces->curve->bytes; }
static uint8_t *key_of(const nist_nonces *nonces) { return nonces->state + seed_size(nonces); }
static uint8_t *value_of(const nist_nonces *nonces) { return key_of(nonces) + BURNISH_MAX_DIGEST; }

/* One of HMAC's two hashes, of the `len` bytes at buffer + LONGEST_BLOCK. The digest replaces them. */
static void hash_under_key(const nist_nonces *nonces, uint8_t *buffer, size_t len, uint8_t padding) {
    const size_t size = burnish_digest_size(nonces->hash);
    const size_t sha2_block = nonces->hash > BURNISH_SHA256 ? 128 : 64,
                 sha3_block = 8 * KECCAK_WORDS - 2 * size;
    const size_t block = burnish_hasher_takes(nonces->hash) ? sha2_block : sha3_block;
    uint8_t *const input = buffer + LONGEST_BLOCK, *const start = input - block;
    for (size_t i = 0; i < block; i++)
        start[i] = i < size ? key_of(nonces)[i] ^ padding : padding;
    const int status = burnish_digest(input, size, nonces->hash, start, block + len);
    (void)status; /* The hash is known, and the length is its own. */
}

/* out = HMAC(K, the first `extra` bytes of separator || seed, after V) */
static void authenticate(const nist_nonces *nonces, uint8_t *out, uint8_t separator, size_t extra) {
    const size_t size = burnish_digest_size(nonces->hash);
    BURNISH_ARRAY(uint8_t, buffer, LONGEST_BLOCK + LONGEST_INPUT);
    uint8_t *const input = buffer + LONGEST_BLOCK;
    memcpy(input, value_of(nonces), size);
    input[size] = separator;
    memcpy(input + size + 1, nonces->state, seed_size(nonces));
    hash_under_key(nonces, buffer, size + extra, 0x36);
    hash_under_key(nonces, buffer, size, 0x5c);
    memcpy(out, input, size);
}

static void next_value(const nist_nonces *nonces) { authenticate(nonces, value_of(nonces), 0, 0); }

static void next_key(const nist_nonces *nonces, uint8_t separator, size_t seed_len) {
    authenticate(nonces, key_of(nonces), separator, 1 + seed_len);
    next_value(nonces);
}

int burnish_nist_nonces_start(const nist_nonces *nonces, const uint64_t *d, const uint64_t *e) {
    const size_t bytes = nonces->curve->bytes;
    burnish_natural_to_bytes(nonces->state, bytes, d);
    burnish_natural_to_bytes(nonces->state + bytes, bytes, e);
    if (nonces->hash == 0)
        return burnish_random(key_of(nonces), NIST_NOISE_BYTES);
    /* RFC 6979, 3.2, b to g. */
    memset(key_of(nonces), 0, BURNISH_MAX_DIGEST);
    memset(value_of(nonces), 1, BURNISH_MAX_DIGEST);
    for (uint8_t separator = 0; separator < 2; separator++)
        next_key(nonces, separator, seed_size(nonces));
    return BURNISH_OK;
}

/* RFC 6979, 3.2, h. */
static void deterministic_bytes(const nist_nonces *nonces, uint8_t *out, uint32_t attempt) {
    const size_t size = burnish_digest_size(nonces->hash);
    if (attempt != 0)
        next_key(nonces, 0, 0);
    for (size_t done = 0; done < nonces->curve->bytes; done += size) {
        next_value(nonces);
        memcpy(out + done, value_of(nonces), size);
    }
}

/* SHAKE256(key || digest || noise || attempt). With noise that is known or repeats, this is still a
 * pseudorandom function of the digest under the key. */
static void hedged_bytes(const nist_nonces *nonces, uint8_t *out, uint32_t attempt) {
    const size_t len = seed_size(nonces) + NIST_NOISE_BYTES;
    burnish_store_be32(nonces->state + len, attempt);
    burnish_sponge_hash(out, nonces->curve->bytes, SHAKE256_RATE, SHAKE_SUFFIX, nonces->state, len + 4);
}

void burnish_nist_nonces_next(const nist_nonces *nonces, uint64_t *k, uint32_t attempt) {
    BURNISH_ARRAY(uint8_t, bytes, NIST_MAX_BYTES + BURNISH_MAX_DIGEST);
    if (nonces->hash == 0)
        hedged_bytes(nonces, bytes, attempt);
    else
        deterministic_bytes(nonces, bytes, attempt);
    burnish_nist_leading_bits(nonces->curve, k, bytes, nonces->curve->bytes);
}
