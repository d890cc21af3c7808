/* A key of any algorithm, for the bindings. Every length and every key's kind is checked
 * here, so no argument of a binding's user can reach past a buffer. A key never changes, so threads may share
 * it. Calls return a status of burnish.h or one of those below. */
#ifndef BURNISH_BINDINGS_ANY_KEY_H
#define BURNISH_BINDINGS_ANY_KEY_H

#include <burnish.h>
#include <stdbool.h>

enum { ANY_KEY_WRONG_LENGTH = -1, ANY_KEY_OTHER_PEER = -2, ANY_KEY_NO_STACK = -3 };

const char *any_key_message(int status);

typedef struct any_key any_key;

typedef struct {
    const uint8_t *data;
    size_t len;
} any_key_input;

/* It has room for the longest key file. The caller wipes `len` bytes. */
typedef struct {
    size_t len;
    uint8_t data[8192];
} any_key_output;

/* ---- Keys. An algorithm is "RSA", "X25519", "Ed25519", "P-256", "ML-KEM-768", "ML-DSA-65" or the like. ----
 */

/* Only RSA reads `bits`. */
int any_key_generate(any_key **key, const char *algorithm, size_t bits);
/* A raw private key is the seed, where the algorithm has one. A point may be compressed. */
int any_key_import(any_key **key, const char *algorithm, bool is_private, any_key_input raw);
/* PEM or DER. */
int any_key_load(any_key **key, bool is_private, any_key_input file);
/* The message for a file that gave BURNISH_ERROR_KEY_WRONG_CURVE. It names the curve. */
void any_key_refuse_curve(char *message, size_t capacity, any_key_input file);
/* A key of its own, with nothing secret in it. */
int any_key_public_half(any_key **half, const any_key *key);
/* It wipes the key, and takes null too. */
void any_key_free(any_key *key);

const char *any_key_algorithm(const any_key *key);
/* Of an RSA modulus, and otherwise 0. */
size_t any_key_bits(const any_key *key);

/* `format` is a burnish_format, or one of these. */
enum { ANY_KEY_RAW = 0, ANY_KEY_COMPRESSED = -1 };
int any_key_export(any_key_output *out, int format, const any_key *key);

/* ---- Operations ---- */

enum {
    ANY_KEY_DIGEST = 1, /* The message is a digest: Ed25519ph, or for ML-DSA an external mu. */
    ANY_KEY_PSS = 2,
    ANY_KEY_DETERMINISTIC = 4,
    ANY_KEY_FIXED_WIDTH = 8 /* An ECDSA signature is r || s, and not DER. */
};

typedef struct {
    int flags;
    burnish_hash hash;
    size_t salt_len;
    any_key_input context;
} any_key_scheme;

int any_key_sign(any_key_output *signature, any_key_input message, const any_key_scheme *scheme,
                 const any_key *key);
int any_key_verify(any_key_input signature, any_key_input message, const any_key_scheme *scheme,
                   const any_key *key);

int any_key_exchange(any_key_output *shared, const any_key *peer, const any_key *key);
int any_key_encapsulate(any_key_output *ciphertext, uint8_t shared[32], const any_key *key);
int any_key_decapsulate(any_key_output *shared, any_key_input ciphertext, const any_key *key);

int any_key_encrypt(any_key_output *ciphertext, any_key_input message, const burnish_rsa_oaep *oaep,
                    const any_key *key);
int any_key_decrypt(any_key_output *message, any_key_input ciphertext, const burnish_rsa_oaep *oaep,
                    const any_key *key);

#endif
