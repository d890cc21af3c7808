/* Key objects. crypto/burnish.contract describes these structures to the timing proof: change both together.
 */
#ifndef BURNISH_RSA_KEY_H
#define BURNISH_RSA_KEY_H

#include "burnish.h"
#include "rsa/dispatch.h"

enum { BURNISH_RSA_MIN_BITS = 2048, BURNISH_RSA_MAX_BITS = 8 * BURNISH_RSA_MAX_SIZE };

/* The back ends' prepared data follows a key, in the same allocation. Nothing changes after a key is made. */
struct burnish_rsa_public_key {
    burnish_rsa_public numbers;
    size_t backend;
};

struct burnish_rsa_private_key {
    burnish_rsa_public_key public_key;
    burnish_rsa_crt crt;
    uint64_t coefficient[BURNISH_MAX_LIMBS];      /* 1 / q mod p, in Montgomery form */
    uint64_t private_exponent[BURNISH_MAX_LIMBS]; /* d, which only saving needs */
    size_t backend;
    size_t allocation_size;
};

/* In the order of RFC 8017, appendix A.1.2. A public key has the first two. */
enum {
    RSA_N,
    RSA_E,
    RSA_D,
    RSA_P,
    RSA_Q,
    RSA_D_MOD_P,
    RSA_D_MOD_Q,
    RSA_Q_INVERSE,
    RSA_PARTS,
    RSA_PUBLIC_PARTS = RSA_D
};

typedef struct {
    uint64_t of[RSA_PARTS][BURNISH_MAX_LIMBS];
} burnish_rsa_parts;

typedef int burnish_rsa_key_test(const burnish_rsa_private_key *key);

/* These check the parts, which may be any numbers. A private key must also pass `test`, unless that is null.
 */
int burnish_rsa_public_key_from_parts(burnish_rsa_public_key **key, const burnish_rsa_parts *parts);
int burnish_rsa_private_key_from_parts(burnish_rsa_private_key **key, const burnish_rsa_parts *parts,
                                       burnish_rsa_key_test *test);

void burnish_rsa_public_key_to_parts(burnish_rsa_parts *parts, const burnish_rsa_public_key *key);
void burnish_rsa_private_key_to_parts(burnish_rsa_parts *parts, const burnish_rsa_private_key *key);

/* Wipes all the stack that a call on a private key uses. */
void burnish_rsa_wipe_stack(void);

#endif
