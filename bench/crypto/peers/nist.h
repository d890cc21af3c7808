#ifndef BENCH_PEERS_NIST_H
#define BENCH_PEERS_NIST_H

#include "harness.h"

#include <stddef.h>
#include <stdint.h>

typedef enum { ECDSA_SIGN, ECDSA_VERIFY, ECDH, NIST_OPERATIONS } nist_operation;

/* Verification time depends on the signature, so each library goes round the same ones. */
enum { NIST_MESSAGES = 8, NIST_MESSAGE_BYTES = 32 };

/* The inputs, and the results that every library must give. Each curve has the SHA-2 hash of its size. */
typedef struct {
    int bits;
    size_t size;
    nist_operation operation;
    uint8_t sk[66], pk[133], peer[133], shared[66];
    uint8_t messages[NIST_MESSAGES][NIST_MESSAGE_BYTES], signatures[NIST_MESSAGES][132];
} nist_case;

contender aws_lc_nist(const nist_case *given);
contender openssl_nist(const nist_case *given);

#endif
