#include "algorithms.h"

#define KEYS(call, title, kind, public_bytes, private_bytes)                                                 \
    .name = title, .family = kind, .public_len = public_bytes, .private_len = private_bytes,                 \
    .load_public = call##_public_key_load, .load_private = call##_private_key_load,                          \
    .save_public = call##_public_key_save

#define SCALAR(call)                                                                                         \
    .keypair = call##_keypair, .public_key = call##_public_key, .save_private = call##_private_key_save

#define SEEDED(call, seed_bytes)                                                                             \
    .seed_len = seed_bytes, .keypair_from_seed = call##_keypair_from_seed, .load_seed = call##_seed_load,    \
    .save_seed = call##_private_key_save

#define CURVE(call, title, bytes)                                                                            \
    {KEYS(call, title, NIST, 2 * bytes + 1, bytes),                                                          \
     SCALAR(call),                                                                                           \
     .output_len = 2 * bytes,                                                                                \
     .decode_point = call##_point_decode,                                                                    \
     .compress_point = call##_point_compress,                                                                \
     .exchange = call##_ecdh,                                                                                \
     .ecdsa_sign = call##_sign_with,                                                                         \
     .ecdsa_verify = call##_verify_with,                                                                     \
     .signature_to_der = call##_signature_to_der,                                                            \
     .signature_from_der = call##_signature_from_der}

#define KEM(call, title, public_bytes, private_bytes, ciphertext_bytes)                                      \
    {KEYS(call, title, MLKEM, public_bytes, private_bytes), SEEDED(call, 64),                                \
     .output_len = ciphertext_bytes, .encapsulate = call##_encapsulate, .decapsulate = call##_decapsulate}

#define DSA(call, title, public_bytes, private_bytes, signature_bytes)                                       \
    {KEYS(call, title, MLDSA, public_bytes, private_bytes),                                                  \
     SEEDED(call, 32),                                                                                       \
     .output_len = signature_bytes,                                                                          \
     .public_key = call##_public_key,                                                                        \
     .mldsa_sign = call##_sign_with,                                                                         \
     .mldsa_verify = call##_verify_with}

const algorithm any_key_algorithms[] = {
    {.name = "RSA", .family = RSA_FAMILY},
    CURVE(burnish_p256, "P-256", 32),
    CURVE(burnish_p384, "P-384", 48),
    CURVE(burnish_p521, "P-521", 66),
    {KEYS(burnish_x25519, "X25519", X25519, 32, 32), SCALAR(burnish_x25519), .exchange = burnish_x25519},
    {KEYS(burnish_ed25519, "Ed25519", ED25519, 32, 64), .seed_len = 32, .output_len = 64,
     .keypair_from_seed = burnish_ed25519_keypair_from_seed,
     .save_private = burnish_ed25519_private_key_save},
    KEM(burnish_mlkem512, "ML-KEM-512", 800, 1632, 768),
    KEM(burnish_mlkem768, "ML-KEM-768", 1184, 2400, 1088),
    KEM(burnish_mlkem1024, "ML-KEM-1024", 1568, 3168, 1568),
    DSA(burnish_mldsa44, "ML-DSA-44", 1312, 2560, 2420),
    DSA(burnish_mldsa65, "ML-DSA-65", 1952, 4032, 3309),
    DSA(burnish_mldsa87, "ML-DSA-87", 2592, 4896, 4627),
    {.name = NULL},
};
