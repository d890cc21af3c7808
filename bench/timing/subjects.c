#include "subjects.h"

#include <burnish.h>
#include <string.h>

static uint8_t out[8192], other[8192];
static uint8_t x25519_peer[32], p256_peer[65], p384_peer[97], p521_peer[133];
static uint8_t mlkem_dk[2400], mlkem_ct[1088], mldsa_sk[4032];
static burnish_rsa_private_key *rsa_key;
static const uint8_t MESSAGE[32];

int prepare_subjects(void) {
    return burnish_x25519_keypair(x25519_peer, other) || burnish_p256_keypair(p256_peer, other) ||
           burnish_p384_keypair(p384_peer, other) || burnish_p521_keypair(p521_peer, other) ||
           burnish_mlkem768_keypair(out, mlkem_dk) || burnish_mlkem768_encapsulate(mlkem_ct, other, out) ||
           burnish_mldsa65_keypair(out, mldsa_sk) || burnish_rsa_private_key_generate(&rsa_key, 2048);
}

static int sha256(const uint8_t *secret) { return burnish_digest(out, 32, BURNISH_SHA256, secret, 256); }
static int sha3(const uint8_t *secret) { return burnish_digest(out, 32, BURNISH_SHA3_256, secret, 256); }
static int x25519(const uint8_t *secret) { return burnish_x25519(out, secret, x25519_peer); }
static int ed25519_key(const uint8_t *secret) {
    return burnish_ed25519_keypair_from_seed(out, other, secret);
}
static int ed25519_sign(const uint8_t *secret) { return burnish_ed25519_sign(out, MESSAGE, 32, secret); }
static int p256_key(const uint8_t *secret) { return burnish_p256_public_key(out, secret); }
static int p256_ecdh(const uint8_t *secret) { return burnish_p256_ecdh(out, secret, p256_peer); }
static int p384_ecdh(const uint8_t *secret) { return burnish_p384_ecdh(out, secret, p384_peer); }
static int p521_ecdh(const uint8_t *secret) { return burnish_p521_ecdh(out, secret, p521_peer); }

static int p256_sign(const uint8_t *secret) {
    const burnish_ecdsa_options options = {.hash = BURNISH_SHA256, .deterministic = 1};
    return burnish_p256_sign_with(out, MESSAGE, 32, &options, secret);
}

static void make_scalar(uint8_t *secret) {
    secret[0] = 0;
    secret[1] |= 1;
}

static int mlkem_ciphertext(const uint8_t *secret) {
    return burnish_mlkem768_decapsulate(out, secret, mlkem_dk);
}
static int mlkem_key(const uint8_t *secret) { return burnish_mlkem768_decapsulate(out, mlkem_ct, secret); }

/* Only s varies. Sampling the matrix takes a time that depends on the public key. */
static void make_mlkem_key(uint8_t *secret) {
    enum { S_LEN = 1152 };
    memcpy(secret + S_LEN, mlkem_dk + S_LEN, sizeof mlkem_dk - S_LEN);
}

/* Signing takes a public number of attempts, which would hide all else. So only the key is prepared. */
static int mldsa_key(const uint8_t *secret) {
    enum { T0_OFFSET = 1536 };
    static burnish_mldsa65_prepared_private_key key;
    memcpy(mldsa_sk + T0_OFFSET, secret, LONGEST_SECRET);
    return burnish_mldsa65_prepare_private_key(&key, mldsa_sk);
}

static int rsa_decrypt(const uint8_t *secret) {
    const burnish_rsa_oaep oaep = {.hash = BURNISH_SHA256, .mgf1_hash = BURNISH_SHA256};
    size_t len;
    const int status = burnish_rsa_decrypt_oaep(out, 256, &len, &oaep, secret, 256, rsa_key);
    return status != BURNISH_ERROR_BAD_CIPHERTEXT;
}

static void make_below_modulus(uint8_t *secret) { secret[0] &= 0x7f; }

static int save_pem(const uint8_t *secret) {
    size_t len;
    return burnish_x25519_private_key_save(out, sizeof out, &len, BURNISH_FORMAT_PEM, secret);
}

/* An addition for each set bit, as in double-and-add, hidden behind a call that takes far longer. */
static int leaky(const uint8_t *secret) {
    static volatile uint64_t sum;
    for (size_t bit = 0; bit < 256; bit++) {
        if (secret[bit / 8] >> bit % 8 & 1)
            sum = sum * 3 + bit;
    }
    return sha3(secret);
}

const subject subjects[] = {
    {"Control: a branch on each bit", 256, leaky, NULL, true},
    {"SHA-256, message", 256, sha256, NULL, false},
    {"SHA3-256, message", 256, sha3, NULL, false},
    {"X25519, key", 32, x25519, NULL, false},
    {"Ed25519 key pair, seed", 32, ed25519_key, NULL, false},
    {"Ed25519 sign, key", 64, ed25519_sign, NULL, false},
    {"P-256 public key, key", 32, p256_key, make_scalar, false},
    {"P-256 sign, key", 32, p256_sign, make_scalar, false},
    {"P-256 ECDH, key", 32, p256_ecdh, make_scalar, false},
    {"P-384 ECDH, key", 48, p384_ecdh, make_scalar, false},
    {"P-521 ECDH, key", 66, p521_ecdh, make_scalar, false},
    {"ML-KEM-768 decapsulate, ciphertext", 1088, mlkem_ciphertext, NULL, false},
    {"ML-KEM-768 decapsulate, key", 2400, mlkem_key, make_mlkem_key, false},
    {"ML-DSA-65 prepare, t0", LONGEST_SECRET, mldsa_key, NULL, false},
    {"RSA-2048 decrypt, ciphertext", 256, rsa_decrypt, make_below_modulus, false},
    {"Saving PEM, key", 32, save_pem, NULL, false},
};
const size_t subject_count = sizeof subjects / sizeof *subjects;
