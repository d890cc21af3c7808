/* Uses and misuses the provider through OpenSSL's C interface. The arguments are its path and an algorithm.
 */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(claim)                                                                                         \
    do {                                                                                                     \
        if (!(claim)) {                                                                                      \
            fprintf(stderr, "line %d: %s\n", __LINE__, #claim);                                              \
            ERR_print_errors_fp(stderr);                                                                     \
            exit(1);                                                                                         \
        }                                                                                                    \
    } while (0)

enum { ROOM = 5000, THREADS = 8, ROUNDS = 4, SMALL_STACK = 96 * 1024 };

static OSSL_LIB_CTX *library;
static const char *name, *hash;
static const char ours[] = "provider=burnish", preferably_ours[] = "?provider=burnish";
static const uint8_t message[] = "attack at dawn";

static bool is(const char *prefix) { return strncmp(name, prefix, strlen(prefix)) == 0; }
static bool encapsulates(void) { return strstr(name, "KEM") != NULL; }
static bool agrees(void) { return !encapsulates() && (is("X25519") || is("P-")); }
static bool signs(void) { return !encapsulates() && !is("X25519"); }
static bool is_raw(void) { return !is("RSA") && !is("P-"); }

static EVP_PKEY *generate(const char *properties) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, is("P-") ? "EC" : name, properties);
    CHECK(context != NULL && EVP_PKEY_keygen_init(context) == 1);
    CHECK(!is("P-") || EVP_PKEY_CTX_set_group_name(context, name) == 1);
    CHECK(EVP_PKEY_keygen(context, &key) == 1);
    EVP_PKEY_CTX_free(context);
    return key;
}

static EVP_PKEY *copy_of(EVP_PKEY *key, int selection) {
    EVP_PKEY *copy = NULL;
    OSSL_PARAM *parts = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, is("P-") ? "EC" : name, ours);
    CHECK(EVP_PKEY_todata(key, selection, &parts) == 1 && EVP_PKEY_fromdata_init(context) == 1);
    CHECK(EVP_PKEY_fromdata(context, &copy, selection, parts) == 1 && EVP_PKEY_eq(key, copy) == 1);
    OSSL_PARAM_free(parts);
    EVP_PKEY_CTX_free(context);
    return copy;
}

/* Each buffer that OpenSSL gets is exactly as long as it is told, so that the sanitizer sees any excess. */
static uint8_t *exactly(const uint8_t *bytes, size_t len) { return memcpy(malloc(len), bytes, len); }

static size_t sign(uint8_t *signature, size_t room, EVP_PKEY *key) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    uint8_t *out = malloc(room);
    const bool is_done =
        EVP_DigestSignInit_ex(context, NULL, hash, library, preferably_ours, key, NULL) == 1 &&
        EVP_DigestSign(context, out, &room, message, sizeof message) == 1;
    memcpy(signature, out, is_done ? room : 0);
    free(out);
    EVP_MD_CTX_free(context);
    return is_done ? room : 0;
}

static bool verify(const uint8_t *signature, size_t len, EVP_PKEY *key) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    uint8_t *in = exactly(signature, len);
    const bool is_valid =
        EVP_DigestVerifyInit_ex(context, NULL, hash, library, preferably_ours, key, NULL) == 1 &&
        EVP_DigestVerify(context, in, len, message, sizeof message) == 1;
    free(in);
    EVP_MD_CTX_free(context);
    return is_valid;
}

static size_t derive(uint8_t *secret, size_t room, EVP_PKEY *key, EVP_PKEY *peer) {
    EVP_PKEY_CTX *first = EVP_PKEY_CTX_new_from_pkey(library, key, ours), *copy = NULL;
    if (EVP_PKEY_derive_init(first) == 1 && (peer == NULL || EVP_PKEY_derive_set_peer(first, peer) == 1))
        copy = EVP_PKEY_CTX_dup(first);
    EVP_PKEY_CTX_free(first);
    uint8_t *out = malloc(room);
    const bool is_done = copy != NULL && EVP_PKEY_derive(copy, out, &room) == 1;
    memcpy(secret, out, is_done ? room : 0);
    free(out);
    EVP_PKEY_CTX_free(copy);
    return is_done ? room : 0;
}

static size_t encapsulate(uint8_t *ciphertext, size_t room, uint8_t *secret, size_t secret_room,
                          EVP_PKEY *key) {
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, ours);
    const bool is_done = EVP_PKEY_encapsulate_init(context, NULL) == 1 &&
                         EVP_PKEY_encapsulate(context, ciphertext, &room, secret, &secret_room) == 1;
    EVP_PKEY_CTX_free(context);
    return is_done ? room : 0;
}

static size_t decapsulate(uint8_t *secret, size_t room, const uint8_t *ciphertext, size_t len,
                          EVP_PKEY *key) {
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, ours);
    uint8_t *in = exactly(ciphertext, len);
    const bool is_done = EVP_PKEY_decapsulate_init(context, NULL) == 1 &&
                         EVP_PKEY_decapsulate(context, secret, &room, in, len) == 1;
    free(in);
    EVP_PKEY_CTX_free(context);
    return is_done ? room : 0;
}

static void *use(void *key) {
    uint8_t out[ROOM], first[66], second[66];
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(!signs() || verify(out, sign(out, ROOM, key), key));
        if (agrees()) {
            EVP_PKEY *peer = generate(ours);
            const size_t len = derive(first, 66, key, peer);
            CHECK(len >= 32 && derive(second, 66, peer, key) == len && memcmp(first, second, len) == 0);
            EVP_PKEY_free(peer);
        }
        if (encapsulates()) {
            const size_t len = decapsulate(second, 66, out, encapsulate(out, ROOM, first, 66, key), key);
            CHECK(len >= 32 && memcmp(first, second, len) == 0);
        }
    }
    return NULL;
}

/* The key has never been used, so the threads race to convert it. Every other one has a small stack. */
static void share_between_threads(EVP_PKEY *key) {
    pthread_t threads[THREADS];
    pthread_attr_t small;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, SMALL_STACK) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], i % 2 ? &small : NULL, use, key) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

static void give_wrong_lengths(EVP_PKEY *key) {
    uint8_t out[ROOM] = {0}, secret[66];
    if (signs()) {
        const size_t len = sign(out, ROOM, key);
        CHECK(!verify(out, 0, key) && !verify(out, len - 1, key) && !verify(out, len + 1, key));
        CHECK(sign(out, (size_t)EVP_PKEY_get_size(key) - 1, key) == 0);
    }
    /* ECDH cuts its secret short, as in OpenSSL. */
    CHECK(!agrees() || derive(secret, 31, key, key) == (is("P-") ? 31 : 0));
    if (encapsulates()) {
        const size_t len = encapsulate(out, ROOM, secret, 66, key);
        CHECK(!encapsulate(out, len - 1, secret, 66, key) && !encapsulate(out, len, secret, 31, key));
        CHECK(!decapsulate(secret, 66, out, len - 1, key) && !decapsulate(secret, 66, out, len + 1, key));
        CHECK(!decapsulate(secret, 31, out, len, key));
    }
    for (int is_private = 0; is_private < 2 && is_raw(); is_private++) {
        size_t len = ROOM;
        CHECK((is_private ? EVP_PKEY_get_raw_private_key : EVP_PKEY_get_raw_public_key)(key, out, &len) == 1);
        for (size_t given = len - 1; given <= len + 1; given++) {
            uint8_t *in = exactly(out, given);
            EVP_PKEY *made = (is_private ? EVP_PKEY_new_raw_private_key_ex
                                         : EVP_PKEY_new_raw_public_key_ex)(library, name, ours, in, given);
            CHECK(given == len ? made != NULL && EVP_PKEY_eq(made, key) == 1 : made == NULL);
            EVP_PKEY_free(made);
            free(in);
        }
    }
}

static void give_wrong_keys(EVP_PKEY *key) {
    uint8_t out[ROOM] = {0}, secret[66];
    EVP_PKEY *public = copy_of(key, EVP_PKEY_PUBLIC_KEY);
    EVP_PKEY *other = EVP_PKEY_Q_keygen(library, ours, "EC", is("P-256") ? "P-384" : "P-256");
    const size_t len = encapsulate(out, ROOM, secret, 66, public);
    CHECK((len != 0) == encapsulates() && !decapsulate(secret, 66, out, len, public));
    CHECK(!derive(secret, 66, public, key) && !derive(secret, 66, key, other) &&
          !derive(secret, 66, key, NULL));
    CHECK(!sign(out, ROOM, public) && verify(out, sign(out, ROOM, key), public) == signs());
    CHECK(EVP_PKEY_eq(key, other) != 1);
    EVP_PKEY_free(other);
    EVP_PKEY_free(public);
}

/* A context is copied half way, outlives its key, and is started again without one. */
static void sign_in_pieces(EVP_PKEY *key) {
    EVP_PKEY *twin = EVP_PKEY_dup(key);
    EVP_MD_CTX *context = EVP_MD_CTX_new(), *copy = EVP_MD_CTX_new();
    CHECK(EVP_DigestSignInit_ex(context, NULL, hash, library, preferably_ours, twin, NULL) == 1);
    EVP_PKEY_free(twin);
    for (int round = 0; round < 2; round++) {
        uint8_t signature[ROOM];
        size_t len = ROOM;
        CHECK(EVP_DigestSignUpdate(context, message, 5) == 1 && EVP_MD_CTX_copy_ex(copy, context) == 1);
        CHECK(EVP_DigestSignUpdate(copy, message + 5, sizeof message - 5) == 1);
        CHECK(EVP_DigestSignFinal(copy, signature, &len) == 1 && verify(signature, len, key));
        CHECK(EVP_DigestSignInit_ex(context, NULL, hash, library, preferably_ours, NULL, NULL) == 1);
        CHECK(EVP_MD_CTX_reset(copy) == 1);
    }
    EVP_MD_CTX_free(copy);
    EVP_MD_CTX_free(context);
}

static void replace_the_public_key(EVP_PKEY *key) {
    uint8_t *point = NULL, before[66], after[66], expected[66];
    EVP_PKEY *peer = copy_of(key, EVP_PKEY_PUBLIC_KEY), *other = generate(ours);
    const size_t len = EVP_PKEY_get1_encoded_public_key(other, &point);
    CHECK(derive(before, 66, key, peer) && EVP_PKEY_set1_encoded_public_key(peer, point, len) == 1);
    CHECK(derive(after, 66, key, peer) && derive(expected, 66, key, other) &&
          memcmp(after, expected, 32) == 0);
    CHECK(EVP_PKEY_eq(peer, other) == 1);
    point[len - 1] ^= 1;
    CHECK(!is("P-") || EVP_PKEY_set1_encoded_public_key(peer, point, len) != 1);
    CHECK(!is("P-") || !derive(after, 66, key, peer));
    OPENSSL_free(point);
    EVP_PKEY_free(other);
    EVP_PKEY_free(peer);
}

int main(int count, char **arguments) {
    CHECK(count == 3);
    name = arguments[2];
    hash = is_raw() ? NULL : "SHA256";
    library = OSSL_LIB_CTX_new();
    OSSL_PROVIDER *burnish = OSSL_PROVIDER_load(library, arguments[1]);
    OSSL_PROVIDER *fallback = OSSL_PROVIDER_load(library, "default");
    CHECK(burnish != NULL && fallback != NULL);

    EVP_PKEY *generated = generate(ours), *key = copy_of(generated, EVP_PKEY_KEYPAIR);
    EVP_PKEY_free(generated);
    share_between_threads(key);
    if (hash != NULL || is("ML-DSA"))
        sign_in_pieces(key);
    CHECK(ERR_peek_error() == 0);
    give_wrong_lengths(key);
    give_wrong_keys(key);
    if (agrees())
        replace_the_public_key(key);

    CHECK(OSSL_PROVIDER_unload(fallback) == 1);
    EVP_PKEY_free(key);
    CHECK(OSSL_PROVIDER_unload(burnish) == 1);
    OSSL_LIB_CTX_free(library);
    puts("done");
    return 0;
}
