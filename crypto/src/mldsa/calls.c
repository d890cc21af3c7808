/* The public calls: their checks, their storage, and the wiping after them. */
#include "common/random.h"
#include "common/secret.h"
#include "encoding/seeded_key.h"
#include "keccak/sponge.h"
#include "mldsa/scheme.h"

static BURNISH_DEFINE_STACK_WIPE(wipe_keys_stack, 40 * 1024 + KECCAK_STACK)
static BURNISH_DEFINE_STACK_WIPE(wipe_signing_stack, 17 * 1024 + KECCAK_STACK)

/* A prepared key is this, and then the expanded key's polynomials. A public one has only tr for seeds. */
typedef struct {
    uint64_t tag[4];
    uint8_t seeds[MLDSA_S1_OFFSET];
} prepared_header;

/* It tells a prepared key from zeros, and from one of another kind. */
static uint64_t tag_of(size_t size) { return (uint64_t)0x4d4c445341 << 24 | size; }

static mldsa_poly *polys_of(const prepared_header *key) { return (mldsa_poly *)(key + 1); }

static int check_prepared(const prepared_header *key, size_t size) {
    /* It is the same for all keys of a kind. */
    return burnish_declassify(key->tag[0]) == tag_of(size) ? BURNISH_OK : BURNISH_ERROR_KEY_NOT_PREPARED;
}

static int finish_keys(int status, const mldsa_parameters *set, uint8_t *pk, uint8_t *sk) {
    burnish_zero_on_failure(status, pk, set->public_bytes);
    return burnish_zero_on_failure(status, sk, set->private_bytes);
}

static int keypair_from_seed(const mldsa_parameters *set, uint8_t *pk, uint8_t *sk, const uint8_t *seed) {
    if (pk == NULL || sk == NULL || seed == NULL)
        return finish_keys(BURNISH_ERROR_NULL_POINTER, set, pk, sk);
    burnish_mldsa_derive_keys(set, pk, burnish_bounded(sk, set->private_bytes), seed);
    wipe_keys_stack();
    return BURNISH_OK;
}

static int keypair(const mldsa_parameters *set, uint8_t *pk, uint8_t *sk) {
    const int status = sk == NULL ? BURNISH_ERROR_NULL_POINTER : burnish_random(sk, MLDSA_SEED_BYTES);
    return status == BURNISH_OK ? keypair_from_seed(set, pk, sk, sk) : finish_keys(status, set, pk, sk);
}

static int public_key(const mldsa_parameters *set, uint8_t *pk, const uint8_t *sk) {
    const int status =
        pk == NULL || sk == NULL ? BURNISH_ERROR_NULL_POINTER : burnish_mldsa_derive_public_key(set, pk, sk);
    wipe_keys_stack();
    return burnish_zero_on_failure(status, pk, set->public_bytes);
}

static BURNISH_NOINLINE int hash_message(const mldsa_parameters *set, uint8_t *mu, const uint8_t *msg,
                                         size_t len, const burnish_mldsa_options *options,
                                         const uint8_t *pk) {
    mldsa_message message;
    const int status = burnish_mldsa_message_init(&message, msg, len, options);
    if (status == BURNISH_OK) {
        BURNISH_ARRAY(uint8_t, tr, MLDSA_DIGEST_BYTES);
        burnish_sponge_hash(tr, MLDSA_DIGEST_BYTES, SHAKE256_RATE, SHAKE_SUFFIX, pk, set->public_bytes);
        burnish_mldsa_message_mu(mu, &message, tr);
    }
    return status;
}

static int external_mu(const mldsa_parameters *set, uint8_t *mu, const uint8_t *msg, size_t len,
                       const burnish_mldsa_options *options, const uint8_t *pk) {
    const int status =
        mu == NULL || pk == NULL ? BURNISH_ERROR_NULL_POINTER : hash_message(set, mu, msg, len, options, pk);
    wipe_signing_stack();
    return burnish_zero_on_failure(status, mu, MLDSA_DIGEST_BYTES);
}

static int start_call(mldsa_message *message, const uint8_t *sig, const uint8_t *msg, size_t len,
                      const burnish_mldsa_options *options, const void *key) {
    return sig == NULL || key == NULL ? BURNISH_ERROR_NULL_POINTER
                                      : burnish_mldsa_message_init(message, msg, len, options);
}

static int finish_signing(int status, const mldsa_parameters *set, uint8_t *sig, mldsa_poly *secrets,
                          size_t count) {
    burnish_wipe(secrets, count * sizeof *secrets);
    wipe_signing_stack();
    return burnish_zero_on_failure(status, sig, set->signature_bytes);
}

/* `polys` has room for the work and then the expanded key. That ends with the matrix, which needs no wiping.
 */
static int sign(const mldsa_parameters *set, uint8_t *sig, const uint8_t *msg, size_t len,
                const burnish_mldsa_options *options, const uint8_t *sk, mldsa_poly *polys) {
    const size_t work = MLDSA_WORK_POLYS(set->k, set->l);
    mldsa_message message;
    int status = start_call(&message, sig, msg, len, options, sk);
    if (status == BURNISH_OK)
        status = burnish_mldsa_expand_private_key(set, polys + work, sk);
    if (status == BURNISH_OK)
        status = burnish_mldsa_make_signature(set, sig, &message, sk, polys + work, polys);
    return finish_signing(status, set, sig, polys, work + MLDSA_SECRET_POLYS(set->k, set->l));
}

static int sign_prepared(const mldsa_parameters *set, uint8_t *sig, const uint8_t *msg, size_t len,
                         const burnish_mldsa_options *options, const prepared_header *key, size_t size,
                         mldsa_poly *work) {
    mldsa_message message;
    int status = start_call(&message, sig, msg, len, options, key);
    if (status == BURNISH_OK)
        status = check_prepared(key, size);
    if (status == BURNISH_OK)
        status = burnish_mldsa_make_signature(set, sig, &message, key->seeds, polys_of(key), work);
    return finish_signing(status, set, sig, work, MLDSA_WORK_POLYS(set->k, set->l));
}

static int verify(const mldsa_parameters *set, const uint8_t *sig, const uint8_t *msg, size_t len,
                  const burnish_mldsa_options *options, const uint8_t *pk) {
    mldsa_message message;
    const int status = start_call(&message, sig, msg, len, options, pk);
    return status == BURNISH_OK ? burnish_mldsa_check_signature(set, sig, &message, pk) : status;
}

static int verify_prepared(const mldsa_parameters *set, const uint8_t *sig, const uint8_t *msg, size_t len,
                           const burnish_mldsa_options *options, const prepared_header *key, size_t size) {
    mldsa_message message;
    int status = start_call(&message, sig, msg, len, options, key);
    if (status == BURNISH_OK)
        status = check_prepared(key, size);
    return status == BURNISH_OK
               ? burnish_mldsa_check_signature_expanded(set, sig, &message, key->seeds, polys_of(key))
               : status;
}

/* It works from a copy, as the output may overlap the key. */
static BURNISH_NOINLINE int expand_private(const mldsa_parameters *set, prepared_header *key, size_t size,
                                           const uint8_t *sk) {
    BURNISH_ARRAY(uint8_t, copy, MLDSA_MAX_PRIVATE_BYTES);
    memcpy(copy, sk, set->private_bytes);
    mldsa_poly *const polys = burnish_bounded(polys_of(key), size - sizeof *key);
    const int status = burnish_mldsa_expand_private_key(set, polys, copy);
    *key = (prepared_header){.tag = {tag_of(size)}};
    memcpy(key->seeds, copy, sizeof key->seeds);
    return status;
}

static int prepare_private(const mldsa_parameters *set, prepared_header *key, size_t size,
                           const uint8_t *sk) {
    const int status =
        key == NULL || sk == NULL ? BURNISH_ERROR_NULL_POINTER : expand_private(set, key, size, sk);
    wipe_signing_stack();
    return burnish_zero_on_failure(status, key, size);
}

static int prepare_public(const mldsa_parameters *set, prepared_header *key, size_t size, const uint8_t *pk) {
    if (key == NULL || pk == NULL)
        return burnish_zero_on_failure(BURNISH_ERROR_NULL_POINTER, key, size);
    prepared_header header = {.tag = {tag_of(size)}};
    burnish_mldsa_expand_public_key(set, polys_of(key), header.seeds, pk);
    *key = header;
    return BURNISH_OK;
}

#define WITH_CONTEXT (&(burnish_mldsa_options){.context = context, .context_len = context_len})

#define DEFINE_CALLS(name, K, L, PUBLIC, PRIVATE, SIGNATURE, LAST_ARC)                                       \
    _Static_assert(sizeof(name##_prepared_private_key) ==                                                    \
                       sizeof(prepared_header) + MLDSA_PRIVATE_POLYS(K, L) * sizeof(mldsa_poly),             \
                   "the header's size");                                                                     \
    _Static_assert(sizeof(name##_prepared_public_key) ==                                                     \
                       sizeof(prepared_header) + MLDSA_PUBLIC_POLYS(K, L) * sizeof(mldsa_poly),              \
                   "the header's size");                                                                     \
    int name##_keypair(uint8_t pk[PUBLIC], uint8_t sk[PRIVATE]) { return keypair(&name, pk, sk); }           \
    int name##_keypair_from_seed(uint8_t pk[PUBLIC], uint8_t sk[PRIVATE], const uint8_t seed[32]) {          \
        return keypair_from_seed(&name, pk, sk, seed);                                                       \
    }                                                                                                        \
    int name##_public_key(uint8_t pk[PUBLIC], const uint8_t sk[PRIVATE]) {                                   \
        return public_key(&name, pk, sk);                                                                    \
    }                                                                                                        \
    int name##_sign_with(uint8_t sig[SIGNATURE], const uint8_t *msg, size_t len,                             \
                         const burnish_mldsa_options *options, const uint8_t sk[PRIVATE]) {                  \
        BURNISH_ALIGNED_ARRAY(mldsa_poly, polys, MLDSA_WORK_POLYS(K, L) + MLDSA_PRIVATE_POLYS(K, L));        \
        return sign(&name, sig, msg, len, options, sk, polys);                                               \
    }                                                                                                        \
    int name##_sign(uint8_t sig[SIGNATURE], const uint8_t *msg, size_t len, const uint8_t *context,          \
                    size_t context_len, const uint8_t sk[PRIVATE]) {                                         \
        return name##_sign_with(sig, msg, len, WITH_CONTEXT, sk);                                            \
    }                                                                                                        \
    int name##_verify_with(const uint8_t sig[SIGNATURE], const uint8_t *msg, size_t len,                     \
                           const burnish_mldsa_options *options, const uint8_t pk[PUBLIC]) {                 \
        return verify(&name, sig, msg, len, options, pk);                                                    \
    }                                                                                                        \
    int name##_verify(const uint8_t sig[SIGNATURE], const uint8_t *msg, size_t len, const uint8_t *context,  \
                      size_t context_len, const uint8_t pk[PUBLIC]) {                                        \
        return verify(&name, sig, msg, len, WITH_CONTEXT, pk);                                               \
    }                                                                                                        \
    int name##_mu(uint8_t mu[64], const uint8_t *msg, size_t len, const burnish_mldsa_options *options,      \
                  const uint8_t pk[PUBLIC]) {                                                                \
        return external_mu(&name, mu, msg, len, options, pk);                                                \
    }                                                                                                        \
    int name##_prepare_private_key(name##_prepared_private_key *key, const uint8_t sk[PRIVATE]) {            \
        return prepare_private(&name, (prepared_header *)key, sizeof *key, sk);                              \
    }                                                                                                        \
    int name##_prepare_public_key(name##_prepared_public_key *key, const uint8_t pk[PUBLIC]) {               \
        return prepare_public(&name, (prepared_header *)key, sizeof *key, pk);                               \
    }                                                                                                        \
    int name##_sign_prepared(uint8_t sig[SIGNATURE], const uint8_t *msg, size_t len,                         \
                             const burnish_mldsa_options *options, const name##_prepared_private_key *key) { \
        BURNISH_ALIGNED_ARRAY(mldsa_poly, work, MLDSA_WORK_POLYS(K, L));                                     \
        return sign_prepared(&name, sig, msg, len, options, (const prepared_header *)key, sizeof *key,       \
                             work);                                                                          \
    }                                                                                                        \
    int name##_verify_prepared(const uint8_t sig[SIGNATURE], const uint8_t *msg, size_t len,                 \
                               const burnish_mldsa_options *options,                                         \
                               const name##_prepared_public_key *key) {                                      \
        return verify_prepared(&name, sig, msg, len, options, (const prepared_header *)key, sizeof *key);    \
    }                                                                                                        \
    static const burnish_seeded_key_type name##_files = {{3, LAST_ARC},                                      \
                                                         MLDSA_SEED_BYTES,                                   \
                                                         PRIVATE,                                            \
                                                         PUBLIC,                                             \
                                                         name##_keypair_from_seed,                           \
                                                         name##_public_key,                                  \
                                                         NULL};                                              \
    BURNISH_DEFINE_SEEDED_KEY_FILES(name, name##_files, 32, PRIVATE, PUBLIC)

DEFINE_CALLS(burnish_mldsa44, 4, 4, 1312, 2560, 2420, 17)
DEFINE_CALLS(burnish_mldsa65, 6, 5, 1952, 4032, 3309, 18)
DEFINE_CALLS(burnish_mldsa87, 8, 7, 2592, 4896, 4627, 19)
