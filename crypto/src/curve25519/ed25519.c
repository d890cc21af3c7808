/* Ed25519, Ed25519ctx and Ed25519ph: RFC 8032, section 5.1. */
#include "common/bytes.h"
#include "common/random.h"
#include "common/secret.h"
#include "curve25519/encoding.h"
#include "curve25519/equation.h"
#include "curve25519/multiplication.h"
#include "curve25519/scalar.h"
#include "hash/hash.h"

#include <string.h>

enum { LONGEST_CONTEXT = 255 };

/* The first two are the flag that the RFC hashes. */
typedef enum { WITH_CONTEXT = 0, PREHASHED = 1, PLAIN } variant;

typedef struct {
    variant variant;
    const uint8_t *text, *context;
    size_t len, context_len;
} message;

/*@ predicate is_message(message *m) = is_input(m->text, m->len) && is_input(m->context, m->context_len);
    predicate is_checked(message *m) = readable(m->text, m->len) && readable(m->context, m->context_len); */

/*@ requires is_message(m); assigns \nothing; ensures \result == BURNISH_OK ==> is_checked(m); */
static int check_message(const message *m) {
    if (burnish_is_missing(m->text, m->len) || burnish_is_missing(m->context, m->context_len))
        return BURNISH_ERROR_NULL_POINTER;
    const bool fits = m->context_len <= LONGEST_CONTEXT && (m->variant != WITH_CONTEXT || m->context_len > 0);
    return fits ? BURNISH_OK : BURNISH_ERROR_CONTEXT_LENGTH;
}

/* SHA-512(dom2 || first || second || message) mod L. `second` may be null. */
/*@ requires is_checked(m); assigns *z; */
static void hash_to_scalar(scalar *z, const uint8_t first[32], const uint8_t *second, const message *m) {
    static const uint8_t domain[] = "SigEd25519 no Ed25519 collisions";
    burnish_hasher hasher;
    BURNISH_ARRAY(uint8_t, digest, 64);
    burnish_hasher_start(&hasher, BURNISH_SHA512);
    if (m->variant != PLAIN) {
        burnish_hasher_add(&hasher, domain, sizeof domain - 1);
        burnish_hasher_add(&hasher, (const uint8_t[]){(uint8_t)m->variant, (uint8_t)m->context_len}, 2);
        burnish_hasher_add(&hasher, m->context, m->context_len);
    }
    burnish_hasher_add(&hasher, first, 32);
    if (second != NULL)
        burnish_hasher_add(&hasher, second, 32);
    burnish_hasher_add(&hasher, m->text, m->len);
    burnish_hasher_finish(&hasher, digest);
    burnish_scalar_from_digest(z, digest);
}

/*@ assigns bytes[0 .. 31]; */
static BURNISH_NOINLINE void encode_multiple_of_base(uint8_t bytes[32], const scalar *k) {
    const curve25519_backend *const backend = CURVE25519_BACKEND();
    edwards_point product;
    burnish_edwards_multiply_base(backend, &product, k);
    burnish_edwards_encode(backend, bytes, &product);
}

static BURNISH_NOINLINE void derive(uint8_t pk[32], uint8_t sk[64], const uint8_t seed[32]) {
    BURNISH_ARRAY(uint8_t, expanded, 64);
    uint8_t pair[64];
    scalar secret;
    memcpy(pair, seed, 32);
    burnish_hash_bytes(expanded, BURNISH_SHA512, seed, 32);
    burnish_scalar_clamp(&secret, expanded);
    burnish_scalar_reduce(&secret, &secret);
    encode_multiple_of_base(pair + 32, &secret);
    memcpy(sk, pair, 64);
    memcpy(pk, pair + 32, 32);
}

/*@ requires is_checked(m); */
static BURNISH_NOINLINE void make_signature(uint8_t sig[64], const message *m, const uint8_t sk[64]) {
    BURNISH_ARRAY(uint8_t, expanded, 64);
    uint8_t commitment[32];
    scalar secret, nonce, challenge;
    burnish_hash_bytes(expanded, BURNISH_SHA512, sk, 32);
    burnish_scalar_clamp(&secret, expanded);
    hash_to_scalar(&nonce, expanded + 32, NULL, m);
    encode_multiple_of_base(commitment, &nonce);
    hash_to_scalar(&challenge, commitment, sk + 32, m);
    burnish_scalar_add_product(&nonce, &challenge, &secret);
    memcpy(sig, commitment, 32);
    burnish_store_le64_array(sig + 32, nonce.limbs, 4);
}

/*@ requires is_message(m); */
static int sign(uint8_t sig[64], const message *m, const uint8_t sk[64]) {
    if (sig == NULL || sk == NULL)
        return burnish_zero_on_failure(BURNISH_ERROR_NULL_POINTER, sig, 64);
    const int status = check_message(m);
    if (status != BURNISH_OK)
        return burnish_zero_on_failure(status, sig, 64);
    make_signature(sig, m, sk);
    burnish_curve25519_wipe_stack();
    return BURNISH_OK;
}

/*@ requires is_message(m); */
static int verify(const uint8_t sig[64], const message *m, const uint8_t pk[32]) {
    if (sig == NULL || pk == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    const int status = check_message(m);
    if (status != BURNISH_OK)
        return status;
    const curve25519_backend *const backend = CURVE25519_BACKEND();
    scalar response, challenge;
    edwards_point points[2];
    if (!burnish_scalar_from_bytes(&response, sig + 32) ||
        !burnish_edwards_decode_both(backend, points, pk, sig))
        return BURNISH_ERROR_BAD_SIGNATURE;
    hash_to_scalar(&challenge, sig, pk, m);
    const bool holds = burnish_edwards_equation_holds(backend, &response, &challenge, &points[0], &points[1]);
    return holds ? BURNISH_OK : BURNISH_ERROR_BAD_SIGNATURE;
}

int burnish_ed25519_keypair_from_seed(uint8_t pk[32], uint8_t sk[64], const uint8_t seed[32]) {
    if (pk == NULL || sk == NULL || seed == NULL) {
        burnish_zero_on_failure(BURNISH_ERROR_NULL_POINTER, pk, 32);
        return burnish_zero_on_failure(BURNISH_ERROR_NULL_POINTER, sk, 64);
    }
    derive(pk, sk, seed);
    burnish_curve25519_wipe_stack();
    return BURNISH_OK;
}

int burnish_ed25519_keypair(uint8_t pk[32], uint8_t sk[64]) {
    int status = sk == NULL ? BURNISH_ERROR_NULL_POINTER : burnish_random(sk, 32);
    if (status == BURNISH_OK)
        status = burnish_ed25519_keypair_from_seed(pk, sk, sk);
    burnish_zero_on_failure(status, pk, 32);
    return burnish_zero_on_failure(status, sk, 64);
}

/*@ requires is_input(msg, len); */
int burnish_ed25519_sign(uint8_t sig[64], const uint8_t *msg, size_t len, const uint8_t sk[64]) {
    return sign(sig, &(message){PLAIN, msg, NULL, len, 0}, sk);
}

/*@ requires is_input(msg, len); */
int burnish_ed25519_verify(const uint8_t sig[64], const uint8_t *msg, size_t len, const uint8_t pk[32]) {
    return verify(sig, &(message){PLAIN, msg, NULL, len, 0}, pk);
}

/*@ requires is_input(msg, len) && is_input(context, context_len); */
int burnish_ed25519ctx_sign(uint8_t sig[64], const uint8_t *msg, size_t len, const uint8_t *context,
                            size_t context_len, const uint8_t sk[64]) {
    return sign(sig, &(message){WITH_CONTEXT, msg, context, len, context_len}, sk);
}

/*@ requires is_input(msg, len) && is_input(context, context_len); */
int burnish_ed25519ctx_verify(const uint8_t sig[64], const uint8_t *msg, size_t len, const uint8_t *context,
                              size_t context_len, const uint8_t pk[32]) {
    return verify(sig, &(message){WITH_CONTEXT, msg, context, len, context_len}, pk);
}

/*@ requires is_input(digest, 64) && is_input(context, context_len); */
int burnish_ed25519ph_sign_digest(uint8_t sig[64], const uint8_t digest[64], const uint8_t *context,
                                  size_t context_len, const uint8_t sk[64]) {
    return sign(sig, &(message){PREHASHED, digest, context, 64, context_len}, sk);
}

/*@ requires is_input(digest, 64) && is_input(context, context_len); */
int burnish_ed25519ph_verify_digest(const uint8_t sig[64], const uint8_t digest[64], const uint8_t *context,
                                    size_t context_len, const uint8_t pk[32]) {
    return verify(sig, &(message){PREHASHED, digest, context, 64, context_len}, pk);
}

/*@ requires is_input(msg, len) && is_input(context, context_len); */
int burnish_ed25519ph_sign(uint8_t sig[64], const uint8_t *msg, size_t len, const uint8_t *context,
                           size_t context_len, const uint8_t sk[64]) {
    BURNISH_ARRAY(uint8_t, digest, 64);
    const int status = burnish_digest(digest, 64, BURNISH_SHA512, msg, len);
    return status == BURNISH_OK ? burnish_ed25519ph_sign_digest(sig, digest, context, context_len, sk)
                                : burnish_zero_on_failure(status, sig, 64);
}

/*@ requires is_input(msg, len) && is_input(context, context_len); */
int burnish_ed25519ph_verify(const uint8_t sig[64], const uint8_t *msg, size_t len, const uint8_t *context,
                             size_t context_len, const uint8_t pk[32]) {
    uint8_t digest[64];
    const int status = burnish_digest(digest, sizeof digest, BURNISH_SHA512, msg, len);
    return status == BURNISH_OK ? burnish_ed25519ph_verify_digest(sig, digest, context, context_len, pk)
                                : status;
}
