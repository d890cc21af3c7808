/* The stack that each call takes. Later steps use what earlier ones made. */
#include "stack.h"

#include <burnish.h>

static const uint8_t MESSAGE[] = "message";
static uint8_t pk[1952], sk[4032], out[3309], shared[32];
static burnish_rsa_private_key *key;

#define CURVE(STEP, curve)                                                                                   \
    STEP(curve##_keypair, pk, sk)                                                                            \
    STEP(curve##_ecdh, out, sk, pk)                                                                          \
    STEP(curve##_sign, out, BURNISH_SHA256, MESSAGE, sizeof MESSAGE, sk)                                     \
    STEP(curve##_verify, out, BURNISH_SHA256, MESSAGE, sizeof MESSAGE, pk)

#define STEPS(STEP)                                                                                          \
    STEP(rsa_private_key_generate, &key, 2048)                                                               \
    STEP(rsa_sign_pkcs1, out, 256, BURNISH_SHA256, MESSAGE, sizeof MESSAGE, key)                             \
    STEP(rsa_verify_pkcs1, out, 256, BURNISH_SHA256, MESSAGE, sizeof MESSAGE,                                \
         burnish_rsa_public_key_of(key))                                                                     \
    STEP(x25519_keypair, pk, sk)                                                                             \
    STEP(x25519, shared, sk, pk)                                                                             \
    STEP(ed25519_keypair, pk, sk)                                                                            \
    STEP(ed25519_sign, out, MESSAGE, sizeof MESSAGE, sk)                                                     \
    STEP(ed25519_verify, out, MESSAGE, sizeof MESSAGE, pk)                                                   \
    CURVE(STEP, p256)                                                                                        \
    CURVE(STEP, p384)                                                                                        \
    CURVE(STEP, p521)                                                                                        \
    STEP(mlkem768_keypair, pk, sk)                                                                           \
    STEP(mlkem768_encapsulate, out, shared, pk)                                                              \
    STEP(mlkem768_decapsulate, shared, out, sk)                                                              \
    STEP(mldsa65_keypair, pk, sk)                                                                            \
    STEP(mldsa65_sign, out, MESSAGE, sizeof MESSAGE, NULL, 0, sk)                                            \
    STEP(mldsa65_verify, out, MESSAGE, sizeof MESSAGE, NULL, 0, pk)

#define DEFINE(name, ...)                                                                                    \
    static int name(void) { return burnish_##name(__VA_ARGS__); }
STEPS(DEFINE)

#define OR_FAILS(name, ...) || report_stack(#name, name) != BURNISH_OK
int main(void) { return 0 STEPS(OR_FAILS); }
