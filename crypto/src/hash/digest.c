#include "hash/digest.h"

#include "common/secret.h"
#include "hash/hash.h"
#include "keccak/sponge.h"

/* The last three digits of a name are the bits of the digest, or for SHAKE of the strength. */
/*@ assigns \nothing; */
static size_t named_bytes(burnish_hash hash) { return (size_t)hash % 1000 / 8; }

/*@ assigns \nothing; ensures hash <= BURNISH_SHA512 ==> \result == 0 || \result == hash / 8; */
size_t burnish_digest_size(burnish_hash hash) {
    switch (hash) {
    case BURNISH_SHA1:
    case BURNISH_SHA224:
    case BURNISH_SHA256:
    case BURNISH_SHA384:
    case BURNISH_SHA512:
        return (size_t)hash / 8;
    case BURNISH_SHA3_224:
    case BURNISH_SHA3_256:
    case BURNISH_SHA3_384:
    case BURNISH_SHA3_512:
        return named_bytes(hash);
    case BURNISH_SHAKE128:
    case BURNISH_SHAKE256:
        return 2 * named_bytes(hash);
    }
    return 0;
}

uint8_t burnish_hash_arc(burnish_hash hash) {
    static const burnish_hash by_arc[] = {
        [1] = BURNISH_SHA256, BURNISH_SHA384,   BURNISH_SHA512,   BURNISH_SHA224,   [7] = BURNISH_SHA3_224,
        BURNISH_SHA3_256,     BURNISH_SHA3_384, BURNISH_SHA3_512, BURNISH_SHAKE128, BURNISH_SHAKE256};
    for (uint8_t arc = 0; arc < sizeof by_arc / sizeof *by_arc; arc++) {
        if (by_arc[arc] == hash)
            return arc;
    }
    return 0;
}

/*@ assigns \nothing;
    ensures \result == BURNISH_OK ==> (digest != \null || digest_len == 0) && (msg != \null || len == 0);
    ensures \result == BURNISH_OK && hash <= BURNISH_SHA512 ==> digest_len == hash / 8; */
static int check_digest_call(const uint8_t *digest, size_t digest_len, burnish_hash hash, const uint8_t *msg,
                             size_t len) {
    if (burnish_is_missing(digest, digest_len) || burnish_is_missing(msg, len))
        return BURNISH_ERROR_NULL_POINTER;
    if (burnish_is_shake(hash))
        return BURNISH_OK;
    if (digest == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    if (burnish_digest_size(hash) == 0)
        return BURNISH_ERROR_UNKNOWN_HASH;
    return digest_len == burnish_digest_size(hash) ? BURNISH_OK : BURNISH_ERROR_OUTPUT_LENGTH;
}

/*@ requires is_output(digest, digest_len) && is_input(msg, len);
    assigns digest[0 .. digest_len - 1]; */
int burnish_digest(uint8_t *digest, size_t digest_len, burnish_hash hash, const uint8_t *msg, size_t len) {
    const int status = check_digest_call(digest, digest_len, hash, msg, len);
    if (status != BURNISH_OK)
        return burnish_zero_on_failure(status, digest, digest_len);
    if (burnish_hasher_takes(hash)) {
        burnish_hash_bytes(digest, hash, msg, len);
    } else {
        const size_t rate = 8 * KECCAK_WORDS - 2 * named_bytes(hash); /* FIPS 202, section 6 */
        burnish_sponge_hash(digest, digest_len, rate, burnish_is_shake(hash) ? SHAKE_SUFFIX : SHA3_SUFFIX,
                            msg, len);
    }
    burnish_hash_wipe_stack();
    return BURNISH_OK;
}

BURNISH_DEFINE_STACK_WIPE(burnish_hash_wipe_stack, 2048)
