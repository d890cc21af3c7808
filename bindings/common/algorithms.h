/* Each algorithm's sizes and calls, and what an any_key holds. */
#ifndef BURNISH_BINDINGS_ALGORITHMS_H
#define BURNISH_BINDINGS_ALGORITHMS_H

#include "any_key.h"

typedef enum { RSA_FAMILY = 1, X25519 = 2, ED25519 = 4, NIST = 8, MLKEM = 16, MLDSA = 32 } family;

typedef int load_call(uint8_t *key, const uint8_t *data, size_t len);
typedef int save_call(uint8_t *out, size_t capacity, size_t *len, burnish_format format, const uint8_t *key);

/* A call that the family lacks is null. RSA has none, as its keys are objects. */
typedef struct {
    const char *name;
    family family;
    size_t public_len, private_len, seed_len;
    size_t output_len; /* Of a signature or a ciphertext. */

    int (*keypair)(uint8_t *pk, uint8_t *sk);
    int (*keypair_from_seed)(uint8_t *pk, uint8_t *sk, const uint8_t *seed);
    int (*public_key)(uint8_t *pk, const uint8_t *sk);
    load_call *load_public, *load_private, *load_seed, *decode_point, *signature_from_der;
    save_call *save_public, *save_private;
    int (*save_seed)(uint8_t *out, size_t capacity, size_t *len, burnish_format format, const uint8_t *seed,
                     const uint8_t *sk);
    int (*compress_point)(uint8_t *compressed, const uint8_t *pk);

    int (*exchange)(uint8_t *shared, const uint8_t *sk, const uint8_t *peer);
    int (*encapsulate)(uint8_t *ct, uint8_t *shared, const uint8_t *pk);
    int (*decapsulate)(uint8_t *shared, const uint8_t *ct, const uint8_t *sk);
    int (*ecdsa_sign)(uint8_t *sig, const uint8_t *msg, size_t len, const burnish_ecdsa_options *options,
                      const uint8_t *sk);
    int (*ecdsa_verify)(const uint8_t *sig, const uint8_t *msg, size_t len,
                        const burnish_ecdsa_options *options, const uint8_t *pk);
    int (*signature_to_der)(uint8_t *out, size_t capacity, size_t *len, const uint8_t *sig);
    int (*mldsa_sign)(uint8_t *sig, const uint8_t *msg, size_t len, const burnish_mldsa_options *options,
                      const uint8_t *sk);
    int (*mldsa_verify)(const uint8_t *sig, const uint8_t *msg, size_t len,
                        const burnish_mldsa_options *options, const uint8_t *pk);
} algorithm;

/* It ends with one that has no name. */
extern const algorithm any_key_algorithms[];

struct any_key {
    const algorithm *algorithm;
    bool is_private, has_seed;
    burnish_rsa_private_key *rsa_private;
    const burnish_rsa_public_key *rsa_public;
    uint8_t *pk, *sk, *seed; /* These point into `bytes`. */
    size_t len;
    uint8_t bytes[];
};

/* The one that has no name, if there is none of this name. */
const algorithm *any_key_named(const char *name);
/* A key that is still to be filled in. */
int any_key_allocate(any_key **key, const algorithm *type, bool is_private);

/* Whether this thread has the stack that any call of the library may need. */
bool any_key_has_stack(void);
/* Whether this runs on a stack that is not the thread's, and whose size is therefore unknown. */
bool any_key_is_in_coroutine(void);

#endif
