/* Both peers through their lowest-level calls. Their keys, points and signatures are parsed ahead. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "peers/nist.h"

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/ecdh.h>
#include <openssl/ecdsa.h>
#include <openssl/obj_mac.h>
#include <openssl/sha.h>
#include <string.h>

static const nist_case *current;
static EC_KEY *key;
static EC_POINT *peer;
static ECDSA_SIG *signatures[NIST_MESSAGES];

#define HASH_WITH(name, state_type)                                                                          \
    state_type state;                                                                                        \
    name##_Init(&state);                                                                                     \
    name##_Update(&state, message, NIST_MESSAGE_BYTES);                                                      \
    name##_Final(digest, &state);                                                                            \
    return name##_DIGEST_LENGTH

static int hash(uint8_t *digest, const uint8_t *message) {
    if (current->bits == 256) {
        HASH_WITH(SHA256, SHA256_CTX);
    }
    if (current->bits == 384) {
        HASH_WITH(SHA384, SHA512_CTX);
    }
    HASH_WITH(SHA512, SHA512_CTX);
}

static bool run(void *unused) {
    (void)unused;
    static unsigned turn;
    uint8_t result[66];
    if (current->operation == ECDH)
        return ECDH_compute_key(result, current->size, peer, key, NULL) == (int)current->size &&
               memcmp(result, current->shared, current->size) == 0;
    turn = (turn + 1) % NIST_MESSAGES;
    const int len = hash(result, current->messages[turn]);
    if (current->operation == ECDSA_VERIFY)
        return ECDSA_do_verify(result, len, signatures[turn], key) == 1;
    ECDSA_SIG *const signature = ECDSA_do_sign(result, len, key);
    const bool worked = signature != NULL;
    ECDSA_SIG_free(signature);
    return worked;
}

static BIGNUM *number(const uint8_t *bytes) { return BN_bin2bn(bytes, (int)current->size, NULL); }

static EC_POINT *point(const uint8_t *bytes) {
    const EC_GROUP *const group = EC_KEY_get0_group(key);
    EC_POINT *const result = EC_POINT_new(group);
    require(EC_POINT_oct2point(group, result, bytes, 1 + 2 * current->size, NULL) == 1,
            PEER_NAME " reading a point");
    return result;
}

contender PEER(nist)(const nist_case *given) {
    current = given;
    key = EC_KEY_new_by_curve_name(given->bits == 256   ? NID_X9_62_prime256v1
                                   : given->bits == 384 ? NID_secp384r1
                                                        : NID_secp521r1);
    require(key != NULL && EC_KEY_set_private_key(key, number(given->sk)) == 1 &&
                EC_KEY_set_public_key(key, point(given->pk)) == 1,
            PEER_NAME " reading the key");
    peer = point(given->peer);
    for (int i = 0; i < NIST_MESSAGES; i++) {
        signatures[i] = ECDSA_SIG_new();
        ECDSA_SIG_set0(signatures[i], number(given->signatures[i]),
                       number(given->signatures[i] + given->size));
    }
    return (contender){PEER_NAME, run, NULL};
}
