/* The C side of call_overhead.py. Like the bindings, it takes and gives ECDSA signatures as DER. */
#include <burnish.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint8_t msg[32], pk[4096], sk[8192], sig[8192], raw[8192], shared[128];
static size_t sig_len;
static burnish_rsa_private_key *rsa;

#define CURVE(call, name)                                                                                    \
    X(name "/keys", call##_keypair(pk, sk))                                                                  \
    X(name "/sign", call##_sign(raw, BURNISH_SHA256, msg, sizeof msg, sk) ||                                 \
                        call##_signature_to_der(sig, BURNISH_ECDSA_MAX_DER_SIZE, &sig_len, raw))             \
    X(name "/verify", call##_signature_from_der(raw, sig, sig_len) ||                                        \
                          call##_verify(raw, BURNISH_SHA256, msg, sizeof msg, pk))                           \
    X(name "/exchange", call##_ecdh(shared, sk, pk))

#define X(name, failed)                                                                                      \
    if (strcmp(operation, name) == 0)                                                                        \
        for (; count > 0; count--)                                                                           \
            if (failed)                                                                                      \
                exit(1);

static void repeat(const char *operation, long count) {
    X("RSA-2048/keys", burnish_rsa_private_key_generate(&rsa, 2048))
    X("RSA-2048/sign", burnish_rsa_sign_pkcs1(sig, 256, BURNISH_SHA256, msg, sizeof msg, rsa))
    X("RSA-2048/verify",
      burnish_rsa_verify_pkcs1(sig, 256, BURNISH_SHA256, msg, sizeof msg, burnish_rsa_public_key_of(rsa)))
    X("Ed25519/keys", burnish_ed25519_keypair(pk, sk))
    X("Ed25519/sign", burnish_ed25519_sign(sig, msg, sizeof msg, sk))
    X("Ed25519/verify", burnish_ed25519_verify(sig, msg, sizeof msg, pk))
    X("ML-DSA-65/keys", burnish_mldsa65_keypair(pk, sk))
    X("ML-DSA-65/sign", burnish_mldsa65_sign(sig, msg, sizeof msg, NULL, 0, sk))
    X("ML-DSA-65/verify", burnish_mldsa65_verify(sig, msg, sizeof msg, NULL, 0, pk))
    X("X25519/keys", burnish_x25519_keypair(pk, sk))
    X("X25519/exchange", burnish_x25519(shared, sk, pk))
    CURVE(burnish_p256, "P-256")
    CURVE(burnish_p384, "P-384")
    CURVE(burnish_p521, "P-521")
    X("ML-KEM-1024/keys", burnish_mlkem1024_keypair(pk, sk))
    X("ML-KEM-1024/encapsulate", burnish_mlkem1024_encapsulate(raw, shared, pk))
    X("ML-KEM-1024/decapsulate", burnish_mlkem1024_decapsulate(shared, raw, sk))
    if (count > 0)
        exit(2);
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void) {
    char operation[64];
    for (long count; scanf("%63s %ld", operation, &count) == 2; fflush(stdout)) {
        const long long start = nanoseconds();
        repeat(operation, count);
        printf("%lld\n", nanoseconds() - start);
    }
}
