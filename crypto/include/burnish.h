/* libburnish: proved and tuned cryptography.
 *
 * - There is nothing to initialise. Any call may be made from any thread, and a key may be shared by threads.
 * - A call that returns `int` returns BURNISH_OK, which is 0, or a status that names what went wrong.
 * - On failure, every output is zero: buffers, lengths and pointers.
 * - A pointer may be null only if its length is 0. An output buffer may overlap an input buffer.
 */
#ifndef BURNISH_H
#define BURNISH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define BURNISH_API __attribute__((visibility("default")))
#define BURNISH_CHECKED BURNISH_API __attribute__((warn_unused_result))
#else
#define BURNISH_API
#define BURNISH_CHECKED
#endif

/* ---- Statuses. Their numbers never change. ---- */

typedef enum {
    BURNISH_OK = 0,

    BURNISH_ERROR_NULL_POINTER = 1,
    BURNISH_ERROR_OUTPUT_LENGTH = 2,
    BURNISH_ERROR_DIGEST_LENGTH = 3,
    BURNISH_ERROR_UNKNOWN_HASH = 4,
    BURNISH_ERROR_WEAK_HASH = 5,
    BURNISH_ERROR_UNKNOWN_FORMAT = 6,
    BURNISH_ERROR_MESSAGE_TOO_LONG = 7,
    BURNISH_ERROR_SALT_TOO_LONG = 8,
    BURNISH_ERROR_CONTEXT_LENGTH = 9,
    BURNISH_ERROR_CALL_ORDER = 10,
    BURNISH_ERROR_BAD_OPTIONS = 11,

    BURNISH_ERROR_BAD_SIGNATURE = 20,
    BURNISH_ERROR_BAD_CIPHERTEXT = 21,
    BURNISH_ERROR_LOW_ORDER_POINT = 22,
    BURNISH_ERROR_INVALID_POINT = 23,

    BURNISH_ERROR_OUT_OF_MEMORY = 40,
    BURNISH_ERROR_NO_RANDOMNESS = 41,
    BURNISH_ERROR_FAULT = 42,

    BURNISH_ERROR_KEY_NOT_FOUND = 60,
    BURNISH_ERROR_KEY_TRUNCATED = 61,
    BURNISH_ERROR_KEY_BAD_PEM = 62,
    BURNISH_ERROR_KEY_BAD_DER = 63,
    BURNISH_ERROR_KEY_ENCRYPTED = 64,
    BURNISH_ERROR_KEY_OPENSSH = 65,
    BURNISH_ERROR_KEY_IS_CERTIFICATE = 66,
    BURNISH_ERROR_KEY_IS_PUBLIC = 67,
    BURNISH_ERROR_KEY_IS_PRIVATE = 68,
    BURNISH_ERROR_KEY_WRONG_TYPE = 69,
    BURNISH_ERROR_KEY_TOO_SMALL = 70,
    BURNISH_ERROR_KEY_TOO_LARGE = 71,
    BURNISH_ERROR_KEY_INCONSISTENT = 72,
    BURNISH_ERROR_KEY_NOT_PREPARED = 73,
    BURNISH_ERROR_KEY_HAS_NO_SEED = 74,
    BURNISH_ERROR_KEY_OUT_OF_RANGE = 75,
    BURNISH_ERROR_KEY_WRONG_CURVE = 76,

    BURNISH_ERROR_RSA_EXPONENT = 80,
    BURNISH_ERROR_RSA_MULTI_PRIME = 81,
    BURNISH_ERROR_RSA_PSS_ONLY = 82
} burnish_status;

/* A static text for any number, such as "the key is encrypted; ...". */
BURNISH_API const char *burnish_status_message(int status);
/* Such as "BURNISH_ERROR_KEY_ENCRYPTED". */
BURNISH_API const char *burnish_status_name(int status);

/* ---- The library ---- */

/* The back end in use, by the name that the environment variable BURNISH_BACKEND takes. */
BURNISH_API const char *burnish_backend(void);

/* Zeroes memory in a way that the compiler keeps. */
BURNISH_API void burnish_wipe(void *data, size_t len);

/* ---- Hashes ---- */

typedef enum {
    BURNISH_SHA1 = 160, /* For OAEP and for verifying old signatures. Signing refuses it. */
    BURNISH_SHA224 = 224,
    BURNISH_SHA256 = 256,
    BURNISH_SHA384 = 384,
    BURNISH_SHA512 = 512,
    BURNISH_SHA3_224 = 3224, /* RSA refuses this one and those below. */
    BURNISH_SHA3_256 = 3256,
    BURNISH_SHA3_384 = 3384,
    BURNISH_SHA3_512 = 3512,
    BURNISH_SHAKE128 = 4128, /* As digests, these have 32 and 64 bytes. */
    BURNISH_SHAKE256 = 4256
} burnish_hash;

/* In bytes, or 0 if there is no such hash. */
BURNISH_API size_t burnish_digest_size(burnish_hash hash);
/* digest_len is burnish_digest_size(hash), or for SHAKE any length. */
BURNISH_CHECKED int burnish_digest(uint8_t *digest, size_t digest_len, burnish_hash hash, const uint8_t *msg,
                                   size_t len);

/* SHAKE in pieces: start, absorb any number of times, then squeeze any number of times. The state may be
 * copied, and no buffer may overlap it. Wipe it with burnish_wipe if it has seen a secret. */
typedef struct {
    uint64_t opaque[28];
} burnish_shake;

BURNISH_CHECKED int burnish_shake_start(burnish_shake *shake, burnish_hash hash);
BURNISH_CHECKED int burnish_shake_absorb(burnish_shake *shake, const uint8_t *msg, size_t len);
BURNISH_CHECKED int burnish_shake_squeeze(uint8_t *out, size_t len, burnish_shake *shake);

/* ---- Key files ---- */

typedef enum {
    BURNISH_FORMAT_DER = 1, /* PKCS#8 for a private key, SubjectPublicKeyInfo for a public one */
    BURNISH_FORMAT_PEM = 2,
    BURNISH_FORMAT_PKCS1_DER = 3, /* RSA only */
    BURNISH_FORMAT_PKCS1_PEM = 4,
    BURNISH_FORMAT_PKCS8_V2_DER = 5, /* X25519 and Ed25519 private keys only: with the public key */
    BURNISH_FORMAT_PKCS8_V2_PEM = 6,
    BURNISH_FORMAT_SEC1_DER = 7, /* P-256, P-384 and P-521 private keys only */
    BURNISH_FORMAT_SEC1_PEM = 8
} burnish_format;

/* ---- RSA (RFC 8017), from 2048 to 8192 bits ---- */

typedef struct burnish_rsa_private_key burnish_rsa_private_key;
typedef struct burnish_rsa_public_key burnish_rsa_public_key;

/* Enough for any signature, ciphertext or plaintext. */
#define BURNISH_RSA_MAX_SIZE 1024
/* As the salt_len of a verification: accept whatever length the signer chose. */
#define BURNISH_RSA_ANY_SALT SIZE_MAX

/* A new key with the public exponent 65537 (FIPS 186-5, A.1.3). */
BURNISH_CHECKED int burnish_rsa_private_key_generate(burnish_rsa_private_key **key, size_t bits);
/* PEM or DER, PKCS#1 or PKCS#8. */
BURNISH_CHECKED int burnish_rsa_private_key_load(burnish_rsa_private_key **key, const uint8_t *data,
                                                 size_t len);
/* PEM or DER, PKCS#1 or SubjectPublicKeyInfo. */
BURNISH_CHECKED int burnish_rsa_public_key_load(burnish_rsa_public_key **key, const uint8_t *data,
                                                size_t len);

/* *len becomes the file's length. With a null `out`, that is all they do. PEM has no terminating zero. */
BURNISH_CHECKED int burnish_rsa_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                 burnish_format format, const burnish_rsa_private_key *key);
BURNISH_CHECKED int burnish_rsa_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                burnish_format format, const burnish_rsa_public_key *key);

/* They take null too. A private key is wiped. */
BURNISH_API void burnish_rsa_private_key_free(burnish_rsa_private_key *key);
BURNISH_API void burnish_rsa_public_key_free(burnish_rsa_public_key *key);

/* The public half, which lives as long as the private key and is not freed by itself. */
BURNISH_API const burnish_rsa_public_key *burnish_rsa_public_key_of(const burnish_rsa_private_key *key);
/* The modulus's length in bits, and in bytes. sig_len and ct_len below are exactly the latter. */
BURNISH_API size_t burnish_rsa_bits(const burnish_rsa_public_key *key);
BURNISH_API size_t burnish_rsa_size(const burnish_rsa_public_key *key);

/* PKCS#1 v1.5 signatures. The _digest calls take the hash of the message in its place. */
BURNISH_CHECKED int burnish_rsa_sign_pkcs1(uint8_t *sig, size_t sig_len, burnish_hash hash,
                                           const uint8_t *msg, size_t len,
                                           const burnish_rsa_private_key *key);
BURNISH_CHECKED int burnish_rsa_sign_pkcs1_digest(uint8_t *sig, size_t sig_len, burnish_hash hash,
                                                  const uint8_t *digest, size_t digest_len,
                                                  const burnish_rsa_private_key *key);
BURNISH_CHECKED int burnish_rsa_verify_pkcs1(const uint8_t *sig, size_t sig_len, burnish_hash hash,
                                             const uint8_t *msg, size_t len,
                                             const burnish_rsa_public_key *key);
BURNISH_CHECKED int burnish_rsa_verify_pkcs1_digest(const uint8_t *sig, size_t sig_len, burnish_hash hash,
                                                    const uint8_t *digest, size_t digest_len,
                                                    const burnish_rsa_public_key *key);

/* PSS signatures, with MGF1 over the same hash. The usual salt_len is burnish_digest_size(hash). */
BURNISH_CHECKED int burnish_rsa_sign_pss(uint8_t *sig, size_t sig_len, burnish_hash hash, const uint8_t *msg,
                                         size_t len, size_t salt_len, const burnish_rsa_private_key *key);
BURNISH_CHECKED int burnish_rsa_sign_pss_digest(uint8_t *sig, size_t sig_len, burnish_hash hash,
                                                const uint8_t *digest, size_t digest_len, size_t salt_len,
                                                const burnish_rsa_private_key *key);
BURNISH_CHECKED int burnish_rsa_verify_pss(const uint8_t *sig, size_t sig_len, burnish_hash hash,
                                           const uint8_t *msg, size_t len, size_t salt_len,
                                           const burnish_rsa_public_key *key);
BURNISH_CHECKED int burnish_rsa_verify_pss_digest(const uint8_t *sig, size_t sig_len, burnish_hash hash,
                                                  const uint8_t *digest, size_t digest_len, size_t salt_len,
                                                  const burnish_rsa_public_key *key);

typedef struct {
    burnish_hash hash;
    burnish_hash mgf1_hash;
    const uint8_t *label;
    size_t label_len;
} burnish_rsa_oaep;

/* The longest message has burnish_rsa_size(key) - 2 * burnish_digest_size(oaep->hash) - 2 bytes. */
BURNISH_CHECKED int burnish_rsa_encrypt_oaep(uint8_t *ct, size_t ct_len, const burnish_rsa_oaep *oaep,
                                             const uint8_t *msg, size_t len,
                                             const burnish_rsa_public_key *key);
/* `capacity` is at least that of the longest message, so that no status depends on the plaintext's length. */
BURNISH_CHECKED int burnish_rsa_decrypt_oaep(uint8_t *msg, size_t capacity, size_t *len,
                                             const burnish_rsa_oaep *oaep, const uint8_t *ct, size_t ct_len,
                                             const burnish_rsa_private_key *key);

/* ---- X25519 (RFC 7748) ---- */

BURNISH_CHECKED int burnish_x25519_keypair(uint8_t pk[32], uint8_t sk[32]);
/* Any 32 bytes are a private key. */
BURNISH_API int burnish_x25519_public_key(uint8_t pk[32], const uint8_t sk[32]);
/* It refuses a peer's key that makes the shared secret zero. Hash the secret before using it as a key. */
BURNISH_CHECKED int burnish_x25519(uint8_t shared[32], const uint8_t sk[32], const uint8_t peer[32]);

/* Key files (RFC 8410), as for RSA: PEM or DER, either version of PKCS#8, and SubjectPublicKeyInfo. */
BURNISH_CHECKED int burnish_x25519_private_key_load(uint8_t sk[32], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_x25519_public_key_load(uint8_t pk[32], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_x25519_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                    burnish_format format, const uint8_t sk[32]);
BURNISH_CHECKED int burnish_x25519_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                   burnish_format format, const uint8_t pk[32]);

/* ---- Ed25519 (RFC 8032) ---- */

/* sk is the seed, then pk. Never put one together yourself: signing with a wrong pk gives the secret away. */
BURNISH_CHECKED int burnish_ed25519_keypair(uint8_t pk[32], uint8_t sk[64]);
BURNISH_API int burnish_ed25519_keypair_from_seed(uint8_t pk[32], uint8_t sk[64], const uint8_t seed[32]);

BURNISH_API int burnish_ed25519_sign(uint8_t sig[64], const uint8_t *msg, size_t len, const uint8_t sk[64]);
/* Cofactorless, and only for canonical encodings of pk and of both halves of sig. */
BURNISH_CHECKED int burnish_ed25519_verify(const uint8_t sig[64], const uint8_t *msg, size_t len,
                                           const uint8_t pk[32]);

/* Ed25519ctx. The context has 1 to 255 bytes. */
BURNISH_CHECKED int burnish_ed25519ctx_sign(uint8_t sig[64], const uint8_t *msg, size_t len,
                                            const uint8_t *context, size_t context_len, const uint8_t sk[64]);
BURNISH_CHECKED int burnish_ed25519ctx_verify(const uint8_t sig[64], const uint8_t *msg, size_t len,
                                              const uint8_t *context, size_t context_len,
                                              const uint8_t pk[32]);

/* Ed25519ph. The context has 0 to 255 bytes. The _digest calls take the SHA-512 of the message in its place.
 */
BURNISH_CHECKED int burnish_ed25519ph_sign(uint8_t sig[64], const uint8_t *msg, size_t len,
                                           const uint8_t *context, size_t context_len, const uint8_t sk[64]);
BURNISH_CHECKED int burnish_ed25519ph_verify(const uint8_t sig[64], const uint8_t *msg, size_t len,
                                             const uint8_t *context, size_t context_len,
                                             const uint8_t pk[32]);
BURNISH_CHECKED int burnish_ed25519ph_sign_digest(uint8_t sig[64], const uint8_t digest[64],
                                                  const uint8_t *context, size_t context_len,
                                                  const uint8_t sk[64]);
BURNISH_CHECKED int burnish_ed25519ph_verify_digest(const uint8_t sig[64], const uint8_t digest[64],
                                                    const uint8_t *context, size_t context_len,
                                                    const uint8_t pk[32]);

BURNISH_CHECKED int burnish_ed25519_private_key_load(uint8_t sk[64], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_ed25519_public_key_load(uint8_t pk[32], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_ed25519_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                     burnish_format format, const uint8_t sk[64]);
BURNISH_CHECKED int burnish_ed25519_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                    burnish_format format, const uint8_t pk[32]);

/* ---- P-256, P-384 and P-521: ECDSA (FIPS 186-5) and ECDH (SP 800-56A) ----
 *
 * sk is a big-endian number from 1 to n - 1. pk is an uncompressed SEC 1 point, which every call validates.
 * sig is r || s. Each call is there for the three curves. */

#define BURNISH_ECDSA_MAX_DER_SIZE 139

typedef struct {
    burnish_hash hash; /* May be 0 for a digest of any length, unless `deterministic` is set. */
    int is_digest;     /* msg is the hash of the message. */
    int deterministic; /* Sign by RFC 6979, with a SHA-2 or SHA-3 hash. */
} burnish_ecdsa_options;

BURNISH_CHECKED int burnish_p256_keypair(uint8_t pk[65], uint8_t sk[32]);
BURNISH_CHECKED int burnish_p384_keypair(uint8_t pk[97], uint8_t sk[48]);
BURNISH_CHECKED int burnish_p521_keypair(uint8_t pk[133], uint8_t sk[66]);
BURNISH_CHECKED int burnish_p256_public_key(uint8_t pk[65], const uint8_t sk[32]);
BURNISH_CHECKED int burnish_p384_public_key(uint8_t pk[97], const uint8_t sk[48]);
BURNISH_CHECKED int burnish_p521_public_key(uint8_t pk[133], const uint8_t sk[66]);

/* The x of the shared point. Hash it before using it as a key. */
BURNISH_CHECKED int burnish_p256_ecdh(uint8_t shared[32], const uint8_t sk[32], const uint8_t peer[65]);
BURNISH_CHECKED int burnish_p384_ecdh(uint8_t shared[48], const uint8_t sk[48], const uint8_t peer[97]);
BURNISH_CHECKED int burnish_p521_ecdh(uint8_t shared[66], const uint8_t sk[66], const uint8_t peer[133]);

/* From a compressed or uncompressed point, and to a compressed one. */
BURNISH_CHECKED int burnish_p256_point_decode(uint8_t pk[65], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p384_point_decode(uint8_t pk[97], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p521_point_decode(uint8_t pk[133], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p256_point_compress(uint8_t compressed[33], const uint8_t pk[65]);
BURNISH_CHECKED int burnish_p384_point_compress(uint8_t compressed[49], const uint8_t pk[97]);
BURNISH_CHECKED int burnish_p521_point_compress(uint8_t compressed[67], const uint8_t pk[133]);

/* Signing is hedged: it stays safe if the system's randomness is known or repeats. It refuses SHA-1. */
BURNISH_CHECKED int burnish_p256_sign(uint8_t sig[64], burnish_hash hash, const uint8_t *msg, size_t len,
                                      const uint8_t sk[32]);
BURNISH_CHECKED int burnish_p384_sign(uint8_t sig[96], burnish_hash hash, const uint8_t *msg, size_t len,
                                      const uint8_t sk[48]);
BURNISH_CHECKED int burnish_p521_sign(uint8_t sig[132], burnish_hash hash, const uint8_t *msg, size_t len,
                                      const uint8_t sk[66]);
BURNISH_CHECKED int burnish_p256_verify(const uint8_t sig[64], burnish_hash hash, const uint8_t *msg,
                                        size_t len, const uint8_t pk[65]);
BURNISH_CHECKED int burnish_p384_verify(const uint8_t sig[96], burnish_hash hash, const uint8_t *msg,
                                        size_t len, const uint8_t pk[97]);
BURNISH_CHECKED int burnish_p521_verify(const uint8_t sig[132], burnish_hash hash, const uint8_t *msg,
                                        size_t len, const uint8_t pk[133]);
BURNISH_CHECKED int burnish_p256_sign_with(uint8_t sig[64], const uint8_t *msg, size_t len,
                                           const burnish_ecdsa_options *options, const uint8_t sk[32]);
BURNISH_CHECKED int burnish_p384_sign_with(uint8_t sig[96], const uint8_t *msg, size_t len,
                                           const burnish_ecdsa_options *options, const uint8_t sk[48]);
BURNISH_CHECKED int burnish_p521_sign_with(uint8_t sig[132], const uint8_t *msg, size_t len,
                                           const burnish_ecdsa_options *options, const uint8_t sk[66]);
BURNISH_CHECKED int burnish_p256_verify_with(const uint8_t sig[64], const uint8_t *msg, size_t len,
                                             const burnish_ecdsa_options *options, const uint8_t pk[65]);
BURNISH_CHECKED int burnish_p384_verify_with(const uint8_t sig[96], const uint8_t *msg, size_t len,
                                             const burnish_ecdsa_options *options, const uint8_t pk[97]);
BURNISH_CHECKED int burnish_p521_verify_with(const uint8_t sig[132], const uint8_t *msg, size_t len,
                                             const burnish_ecdsa_options *options, const uint8_t pk[133]);

/* To DER, as the _save calls do, and back. Anything but strict DER is BURNISH_ERROR_BAD_SIGNATURE. */
BURNISH_CHECKED int burnish_p256_signature_to_der(uint8_t *out, size_t capacity, size_t *len,
                                                  const uint8_t sig[64]);
BURNISH_CHECKED int burnish_p384_signature_to_der(uint8_t *out, size_t capacity, size_t *len,
                                                  const uint8_t sig[96]);
BURNISH_CHECKED int burnish_p521_signature_to_der(uint8_t *out, size_t capacity, size_t *len,
                                                  const uint8_t sig[132]);
BURNISH_CHECKED int burnish_p256_signature_from_der(uint8_t sig[64], const uint8_t *der, size_t len);
BURNISH_CHECKED int burnish_p384_signature_from_der(uint8_t sig[96], const uint8_t *der, size_t len);
BURNISH_CHECKED int burnish_p521_signature_from_der(uint8_t sig[132], const uint8_t *der, size_t len);

/* Key files, as for RSA: PEM or DER; SEC 1, PKCS#8 and SubjectPublicKeyInfo. */
BURNISH_CHECKED int burnish_p256_private_key_load(uint8_t sk[32], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p384_private_key_load(uint8_t sk[48], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p521_private_key_load(uint8_t sk[66], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p256_public_key_load(uint8_t pk[65], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p384_public_key_load(uint8_t pk[97], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p521_public_key_load(uint8_t pk[133], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_p256_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                  burnish_format format, const uint8_t sk[32]);
BURNISH_CHECKED int burnish_p384_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                  burnish_format format, const uint8_t sk[48]);
BURNISH_CHECKED int burnish_p521_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                  burnish_format format, const uint8_t sk[66]);
BURNISH_CHECKED int burnish_p256_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                 burnish_format format, const uint8_t pk[65]);
BURNISH_CHECKED int burnish_p384_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                 burnish_format format, const uint8_t pk[97]);
BURNISH_CHECKED int burnish_p521_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                 burnish_format format, const uint8_t pk[133]);

/* The curve of the first EC key in a file, as static text: "P-256", "P-384", "P-521", "secp256k1",
 * "brainpoolP256r1" and so on, "unknown" or "explicit parameters". Null if there is no EC key. */
BURNISH_API const char *burnish_key_curve(const uint8_t *data, size_t len);

/* ---- ML-KEM (FIPS 203) ----
 *
 * ek is the public key, and dk the private one. A seed is d || z, and as secret as dk.
 *
 * Encapsulation refuses an ek with a coefficient that is not reduced, and decapsulation a dk whose hash of ek
 * is wrong. A forged ciphertext is no error: it gives a secret that its sender does not know.
 *
 * A prepared key has passed those checks, and holds the expanded matrix. It has no pointers, so it may be
 * copied, but its layout may change between versions. Wipe a private one with burnish_wipe.
 *
 * A private key file holds the seed, dk, or both. To save one, pass those, and null for any other. */

typedef struct {
    uint64_t opaque[393];
} burnish_mlkem512_prepared_public_key;
typedef struct {
    uint64_t opaque[521];
} burnish_mlkem512_prepared_private_key;

BURNISH_CHECKED int burnish_mlkem512_keypair(uint8_t ek[800], uint8_t dk[1632]);
BURNISH_API int burnish_mlkem512_keypair_from_seed(uint8_t ek[800], uint8_t dk[1632], const uint8_t seed[64]);
BURNISH_CHECKED int burnish_mlkem512_encapsulate(uint8_t ct[768], uint8_t shared[32], const uint8_t ek[800]);
BURNISH_CHECKED int burnish_mlkem512_decapsulate(uint8_t shared[32], const uint8_t ct[768],
                                                 const uint8_t dk[1632]);

BURNISH_CHECKED int burnish_mlkem512_prepare_public_key(burnish_mlkem512_prepared_public_key *key,
                                                        const uint8_t ek[800]);
BURNISH_CHECKED int burnish_mlkem512_prepare_private_key(burnish_mlkem512_prepared_private_key *key,
                                                         const uint8_t dk[1632]);
BURNISH_CHECKED int burnish_mlkem512_encapsulate_prepared(uint8_t ct[768], uint8_t shared[32],
                                                          const burnish_mlkem512_prepared_public_key *key);
BURNISH_CHECKED int burnish_mlkem512_decapsulate_prepared(uint8_t shared[32], const uint8_t ct[768],
                                                          const burnish_mlkem512_prepared_private_key *key);

BURNISH_CHECKED int burnish_mlkem512_private_key_load(uint8_t dk[1632], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem512_seed_load(uint8_t seed[64], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem512_public_key_load(uint8_t ek[800], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem512_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                      burnish_format format, const uint8_t *seed,
                                                      const uint8_t *dk);
BURNISH_CHECKED int burnish_mlkem512_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                     burnish_format format, const uint8_t ek[800]);

typedef struct {
    uint64_t opaque[777];
} burnish_mlkem768_prepared_public_key;
typedef struct {
    uint64_t opaque[969];
} burnish_mlkem768_prepared_private_key;

BURNISH_CHECKED int burnish_mlkem768_keypair(uint8_t ek[1184], uint8_t dk[2400]);
BURNISH_API int burnish_mlkem768_keypair_from_seed(uint8_t ek[1184], uint8_t dk[2400],
                                                   const uint8_t seed[64]);
BURNISH_CHECKED int burnish_mlkem768_encapsulate(uint8_t ct[1088], uint8_t shared[32],
                                                 const uint8_t ek[1184]);
BURNISH_CHECKED int burnish_mlkem768_decapsulate(uint8_t shared[32], const uint8_t ct[1088],
                                                 const uint8_t dk[2400]);

BURNISH_CHECKED int burnish_mlkem768_prepare_public_key(burnish_mlkem768_prepared_public_key *key,
                                                        const uint8_t ek[1184]);
BURNISH_CHECKED int burnish_mlkem768_prepare_private_key(burnish_mlkem768_prepared_private_key *key,
                                                         const uint8_t dk[2400]);
BURNISH_CHECKED int burnish_mlkem768_encapsulate_prepared(uint8_t ct[1088], uint8_t shared[32],
                                                          const burnish_mlkem768_prepared_public_key *key);
BURNISH_CHECKED int burnish_mlkem768_decapsulate_prepared(uint8_t shared[32], const uint8_t ct[1088],
                                                          const burnish_mlkem768_prepared_private_key *key);

BURNISH_CHECKED int burnish_mlkem768_private_key_load(uint8_t dk[2400], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem768_seed_load(uint8_t seed[64], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem768_public_key_load(uint8_t ek[1184], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem768_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                      burnish_format format, const uint8_t *seed,
                                                      const uint8_t *dk);
BURNISH_CHECKED int burnish_mlkem768_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                     burnish_format format, const uint8_t ek[1184]);

typedef struct {
    uint64_t opaque[1289];
} burnish_mlkem1024_prepared_public_key;
typedef struct {
    uint64_t opaque[1545];
} burnish_mlkem1024_prepared_private_key;

BURNISH_CHECKED int burnish_mlkem1024_keypair(uint8_t ek[1568], uint8_t dk[3168]);
BURNISH_API int burnish_mlkem1024_keypair_from_seed(uint8_t ek[1568], uint8_t dk[3168],
                                                    const uint8_t seed[64]);
BURNISH_CHECKED int burnish_mlkem1024_encapsulate(uint8_t ct[1568], uint8_t shared[32],
                                                  const uint8_t ek[1568]);
BURNISH_CHECKED int burnish_mlkem1024_decapsulate(uint8_t shared[32], const uint8_t ct[1568],
                                                  const uint8_t dk[3168]);

BURNISH_CHECKED int burnish_mlkem1024_prepare_public_key(burnish_mlkem1024_prepared_public_key *key,
                                                         const uint8_t ek[1568]);
BURNISH_CHECKED int burnish_mlkem1024_prepare_private_key(burnish_mlkem1024_prepared_private_key *key,
                                                          const uint8_t dk[3168]);
BURNISH_CHECKED int burnish_mlkem1024_encapsulate_prepared(uint8_t ct[1568], uint8_t shared[32],
                                                           const burnish_mlkem1024_prepared_public_key *key);
BURNISH_CHECKED int burnish_mlkem1024_decapsulate_prepared(uint8_t shared[32], const uint8_t ct[1568],
                                                           const burnish_mlkem1024_prepared_private_key *key);

BURNISH_CHECKED int burnish_mlkem1024_private_key_load(uint8_t dk[3168], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem1024_seed_load(uint8_t seed[64], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem1024_public_key_load(uint8_t ek[1568], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mlkem1024_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                       burnish_format format, const uint8_t *seed,
                                                       const uint8_t *dk);
BURNISH_CHECKED int burnish_mlkem1024_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                      burnish_format format, const uint8_t ek[1568]);

/* ---- X25519MLKEM768, the hybrid of TLS ----
 *
 * pk is the client's key share, and ct the server's. Each of the four strings is that of ML-KEM-768, and then
 * 32 bytes of X25519. The checks of both apply. */

BURNISH_CHECKED int burnish_x25519mlkem768_keypair(uint8_t pk[1216], uint8_t sk[2432]);
BURNISH_CHECKED int burnish_x25519mlkem768_encapsulate(uint8_t ct[1120], uint8_t shared[64],
                                                       const uint8_t pk[1216]);
BURNISH_CHECKED int burnish_x25519mlkem768_decapsulate(uint8_t shared[64], const uint8_t ct[1120],
                                                       const uint8_t sk[2432]);

/* ---- ML-DSA (FIPS 204). Each call is there for the three parameter sets. ---- */

BURNISH_CHECKED int burnish_mldsa44_keypair(uint8_t pk[1312], uint8_t sk[2560]);
BURNISH_CHECKED int burnish_mldsa65_keypair(uint8_t pk[1952], uint8_t sk[4032]);
BURNISH_CHECKED int burnish_mldsa87_keypair(uint8_t pk[2592], uint8_t sk[4896]);
BURNISH_API int burnish_mldsa44_keypair_from_seed(uint8_t pk[1312], uint8_t sk[2560], const uint8_t seed[32]);
BURNISH_API int burnish_mldsa65_keypair_from_seed(uint8_t pk[1952], uint8_t sk[4032], const uint8_t seed[32]);
BURNISH_API int burnish_mldsa87_keypair_from_seed(uint8_t pk[2592], uint8_t sk[4896], const uint8_t seed[32]);
/* It refuses a private key whose parts do not belong together. */
BURNISH_CHECKED int burnish_mldsa44_public_key(uint8_t pk[1312], const uint8_t sk[2560]);
BURNISH_CHECKED int burnish_mldsa65_public_key(uint8_t pk[1952], const uint8_t sk[4032]);
BURNISH_CHECKED int burnish_mldsa87_public_key(uint8_t pk[2592], const uint8_t sk[4896]);

/* Signing is hedged with the system's randomness. The context has 0 to 255 bytes. */
BURNISH_CHECKED int burnish_mldsa44_sign(uint8_t sig[2420], const uint8_t *msg, size_t len,
                                         const uint8_t *context, size_t context_len, const uint8_t sk[2560]);
BURNISH_CHECKED int burnish_mldsa65_sign(uint8_t sig[3309], const uint8_t *msg, size_t len,
                                         const uint8_t *context, size_t context_len, const uint8_t sk[4032]);
BURNISH_CHECKED int burnish_mldsa87_sign(uint8_t sig[4627], const uint8_t *msg, size_t len,
                                         const uint8_t *context, size_t context_len, const uint8_t sk[4896]);
BURNISH_CHECKED int burnish_mldsa44_verify(const uint8_t sig[2420], const uint8_t *msg, size_t len,
                                           const uint8_t *context, size_t context_len,
                                           const uint8_t pk[1312]);
BURNISH_CHECKED int burnish_mldsa65_verify(const uint8_t sig[3309], const uint8_t *msg, size_t len,
                                           const uint8_t *context, size_t context_len,
                                           const uint8_t pk[1952]);
BURNISH_CHECKED int burnish_mldsa87_verify(const uint8_t sig[4627], const uint8_t *msg, size_t len,
                                           const uint8_t *context, size_t context_len,
                                           const uint8_t pk[2592]);

/* What `msg` is. */
typedef enum {
    BURNISH_MLDSA_MESSAGE = 0,
    BURNISH_MLDSA_DIGEST = 1, /* HashML-DSA: what burnish_digest makes of the message */
    BURNISH_MLDSA_MU = 2      /* External mu: the 64 bytes of a _mu call, in which the context is already */
} burnish_mldsa_input;

/* All zeros, or a null pointer, is a message with no context, and hedged signing. */
typedef struct {
    burnish_mldsa_input input;
    burnish_hash hash; /* That of a digest, and otherwise 0. */
    const uint8_t *context;
    size_t context_len;
    /* For signing: 32 bytes in place of the system's. Without them, `deterministic` asks for zeros. */
    const uint8_t *randomness;
    int deterministic;
} burnish_mldsa_options;

BURNISH_CHECKED int burnish_mldsa44_sign_with(uint8_t sig[2420], const uint8_t *msg, size_t len,
                                              const burnish_mldsa_options *options, const uint8_t sk[2560]);
BURNISH_CHECKED int burnish_mldsa65_sign_with(uint8_t sig[3309], const uint8_t *msg, size_t len,
                                              const burnish_mldsa_options *options, const uint8_t sk[4032]);
BURNISH_CHECKED int burnish_mldsa87_sign_with(uint8_t sig[4627], const uint8_t *msg, size_t len,
                                              const burnish_mldsa_options *options, const uint8_t sk[4896]);
BURNISH_CHECKED int burnish_mldsa44_verify_with(const uint8_t sig[2420], const uint8_t *msg, size_t len,
                                                const burnish_mldsa_options *options, const uint8_t pk[1312]);
BURNISH_CHECKED int burnish_mldsa65_verify_with(const uint8_t sig[3309], const uint8_t *msg, size_t len,
                                                const burnish_mldsa_options *options, const uint8_t pk[1952]);
BURNISH_CHECKED int burnish_mldsa87_verify_with(const uint8_t sig[4627], const uint8_t *msg, size_t len,
                                                const burnish_mldsa_options *options, const uint8_t pk[2592]);
/* What a signer needs in place of a message or a digest, and of its context. */
BURNISH_CHECKED int burnish_mldsa44_mu(uint8_t mu[64], const uint8_t *msg, size_t len,
                                       const burnish_mldsa_options *options, const uint8_t pk[1312]);
BURNISH_CHECKED int burnish_mldsa65_mu(uint8_t mu[64], const uint8_t *msg, size_t len,
                                       const burnish_mldsa_options *options, const uint8_t pk[1952]);
BURNISH_CHECKED int burnish_mldsa87_mu(uint8_t mu[64], const uint8_t *msg, size_t len,
                                       const burnish_mldsa_options *options, const uint8_t pk[2592]);

/* A prepared key keeps the expanded matrix. It may be copied, but not saved. Wipe a private one after use. */
typedef struct {
    uint64_t opaque[3604];
} burnish_mldsa44_prepared_private_key;
typedef struct {
    uint64_t opaque[6036];
} burnish_mldsa65_prepared_private_key;
typedef struct {
    uint64_t opaque[10132];
} burnish_mldsa87_prepared_private_key;
typedef struct {
    uint64_t opaque[2580];
} burnish_mldsa44_prepared_public_key;
typedef struct {
    uint64_t opaque[4628];
} burnish_mldsa65_prepared_public_key;
typedef struct {
    uint64_t opaque[8212];
} burnish_mldsa87_prepared_public_key;

BURNISH_CHECKED int burnish_mldsa44_prepare_private_key(burnish_mldsa44_prepared_private_key *key,
                                                        const uint8_t sk[2560]);
BURNISH_CHECKED int burnish_mldsa65_prepare_private_key(burnish_mldsa65_prepared_private_key *key,
                                                        const uint8_t sk[4032]);
BURNISH_CHECKED int burnish_mldsa87_prepare_private_key(burnish_mldsa87_prepared_private_key *key,
                                                        const uint8_t sk[4896]);
BURNISH_CHECKED int burnish_mldsa44_prepare_public_key(burnish_mldsa44_prepared_public_key *key,
                                                       const uint8_t pk[1312]);
BURNISH_CHECKED int burnish_mldsa65_prepare_public_key(burnish_mldsa65_prepared_public_key *key,
                                                       const uint8_t pk[1952]);
BURNISH_CHECKED int burnish_mldsa87_prepare_public_key(burnish_mldsa87_prepared_public_key *key,
                                                       const uint8_t pk[2592]);
BURNISH_CHECKED int burnish_mldsa44_sign_prepared(uint8_t sig[2420], const uint8_t *msg, size_t len,
                                                  const burnish_mldsa_options *options,
                                                  const burnish_mldsa44_prepared_private_key *key);
BURNISH_CHECKED int burnish_mldsa65_sign_prepared(uint8_t sig[3309], const uint8_t *msg, size_t len,
                                                  const burnish_mldsa_options *options,
                                                  const burnish_mldsa65_prepared_private_key *key);
BURNISH_CHECKED int burnish_mldsa87_sign_prepared(uint8_t sig[4627], const uint8_t *msg, size_t len,
                                                  const burnish_mldsa_options *options,
                                                  const burnish_mldsa87_prepared_private_key *key);
BURNISH_CHECKED int burnish_mldsa44_verify_prepared(const uint8_t sig[2420], const uint8_t *msg, size_t len,
                                                    const burnish_mldsa_options *options,
                                                    const burnish_mldsa44_prepared_public_key *key);
BURNISH_CHECKED int burnish_mldsa65_verify_prepared(const uint8_t sig[3309], const uint8_t *msg, size_t len,
                                                    const burnish_mldsa_options *options,
                                                    const burnish_mldsa65_prepared_public_key *key);
BURNISH_CHECKED int burnish_mldsa87_verify_prepared(const uint8_t sig[4627], const uint8_t *msg, size_t len,
                                                    const burnish_mldsa_options *options,
                                                    const burnish_mldsa87_prepared_public_key *key);

/* Key files: PEM or DER, PKCS#8 and SubjectPublicKeyInfo. A private key's file holds the seed, the expanded
 * key or both, and is refused unless all that it holds agrees. */
BURNISH_CHECKED int burnish_mldsa44_private_key_load(uint8_t sk[2560], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa65_private_key_load(uint8_t sk[4032], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa87_private_key_load(uint8_t sk[4896], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa44_seed_load(uint8_t seed[32], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa65_seed_load(uint8_t seed[32], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa87_seed_load(uint8_t seed[32], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa44_public_key_load(uint8_t pk[1312], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa65_public_key_load(uint8_t pk[1952], const uint8_t *data, size_t len);
BURNISH_CHECKED int burnish_mldsa87_public_key_load(uint8_t pk[2592], const uint8_t *data, size_t len);
/* Either `seed` or `sk` may be null, and is then left out of the file. */
BURNISH_CHECKED int burnish_mldsa44_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                     burnish_format format, const uint8_t *seed,
                                                     const uint8_t *sk);
BURNISH_CHECKED int burnish_mldsa65_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                     burnish_format format, const uint8_t *seed,
                                                     const uint8_t *sk);
BURNISH_CHECKED int burnish_mldsa87_private_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                     burnish_format format, const uint8_t *seed,
                                                     const uint8_t *sk);
BURNISH_CHECKED int burnish_mldsa44_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                    burnish_format format, const uint8_t pk[1312]);
BURNISH_CHECKED int burnish_mldsa65_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                    burnish_format format, const uint8_t pk[1952]);
BURNISH_CHECKED int burnish_mldsa87_public_key_save(uint8_t *out, size_t capacity, size_t *len,
                                                    burnish_format format, const uint8_t pk[2592]);

#ifdef __cplusplus
}
#endif

#endif
