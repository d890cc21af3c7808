/* Key files of ML-KEM and ML-DSA. A private key is its seed, the key that the seed expands to, or both. Each
 * function here is a whole public call, with its checks and its wiping. */
#ifndef BURNISH_ENCODING_SEEDED_KEY_H
#define BURNISH_ENCODING_SEEDED_KEY_H

#include "burnish.h"
#include "common/buffer.h"

typedef struct {
    /* The identifier is 2.16.840.1.101.3.4, and then these. */
    uint8_t last_arcs[2];
    size_t seed_len, private_len, public_len;

    /* They wipe the stack that they use. */
    int (*keypair_from_seed)(uint8_t *public_key, uint8_t *private_key, const uint8_t *seed);
    /* It refuses a private key whose parts do not belong together. */
    int (*public_key_of)(uint8_t *public_key, const uint8_t *private_key);
    /* Null if any bytes are a public key. */
    int (*check_public_key)(const uint8_t *public_key);
} burnish_seeded_key_type;

/*@ requires is_input(data, len); */
int burnish_seeded_private_key_load(uint8_t *private_key, const uint8_t *data, size_t len,
                                    const burnish_seeded_key_type *type);
/*@ requires is_input(data, len); */
int burnish_seeded_seed_load(uint8_t *seed, const uint8_t *data, size_t len,
                             const burnish_seeded_key_type *type);
/*@ requires is_input(data, len); */
int burnish_seeded_public_key_load(uint8_t *public_key, const uint8_t *data, size_t len,
                                   const burnish_seeded_key_type *type);

/* The file holds whichever of `seed` and `private_key` is not null. */
/*@ requires is_output(out, capacity); */
int burnish_seeded_private_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                    const uint8_t *seed, const uint8_t *private_key,
                                    const burnish_seeded_key_type *type);
/*@ requires is_output(out, capacity); */
int burnish_seeded_public_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                   const uint8_t *public_key, const burnish_seeded_key_type *type);

/* The five public calls of one parameter set. Lengths are those of `type`. */
#define BURNISH_DEFINE_SEEDED_KEY_FILES(prefix, type, SEED_LEN, PRIVATE_LEN, PUBLIC_LEN)                     \
    int prefix##_private_key_load(uint8_t key[PRIVATE_LEN], const uint8_t *data, size_t len) {               \
        return burnish_seeded_private_key_load(key, data, len, &type);                                       \
    }                                                                                                        \
    int prefix##_seed_load(uint8_t seed[SEED_LEN], const uint8_t *data, size_t len) {                        \
        return burnish_seeded_seed_load(seed, data, len, &type);                                             \
    }                                                                                                        \
    int prefix##_public_key_load(uint8_t key[PUBLIC_LEN], const uint8_t *data, size_t len) {                 \
        return burnish_seeded_public_key_load(key, data, len, &type);                                        \
    }                                                                                                        \
    int prefix##_private_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,         \
                                  const uint8_t *seed, const uint8_t *key) {                                 \
        return burnish_seeded_private_key_save(out, capacity, len, format, seed, key, &type);                \
    }                                                                                                        \
    int prefix##_public_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,          \
                                 const uint8_t key[PUBLIC_LEN]) {                                            \
        return burnish_seeded_public_key_save(out, capacity, len, format, key, &type);                       \
    }

#endif
