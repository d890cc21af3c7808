/* Loading keys from data of any length, and saving them to buffers of any capacity. */
#include "common/any.h"
#include "nist/ecdsa.h"
#include "nist/key_file.h"
#include "nist/keys.h"
#include "nist/point.h"
#include "rsa/key.h"

#define SAVE(call, ...)                                                                                      \
    if (any_word())                                                                                          \
    return call(out, capacity, size, any_word(), __VA_ARGS__)
#define LOAD(call, key_len)                                                                                  \
    if (any_word())                                                                                          \
    return call(any_output(key_len), data, len)

#define FOR_SEEDED_SETS(X)                                                                                   \
    X(burnish_mlkem512, 64, 1632, 800);                                                                      \
    X(burnish_mlkem768, 64, 2400, 1184);                                                                     \
    X(burnish_mlkem1024, 64, 3168, 1568);                                                                    \
    X(burnish_mldsa44, 32, 2560, 1312);                                                                      \
    X(burnish_mldsa65, 32, 4032, 1952);                                                                      \
    X(burnish_mldsa87, 32, 4896, 2592)
#define LOAD_SEEDED(set, seed_len, private_len, public_len)                                                  \
    LOAD(set##_private_key_load, private_len);                                                               \
    LOAD(set##_seed_load, seed_len);                                                                         \
    LOAD(set##_public_key_load, public_len)
#define SAVE_SEEDED(set, seed_len, private_len, public_len)                                                  \
    SAVE(set##_private_key_save, any_input(seed_len), any_input(private_len));                               \
    SAVE(set##_public_key_save, any_input(public_len))

static const nist_group groups[] = {{&burnish_p256_curve, &burnish_p256_portable},
                                    {&burnish_p384_curve, &burnish_p384_portable},
                                    {&burnish_p521_curve, &burnish_p521_portable}};

/* These stand for the public calls of whichever curve is being read. */
static nist_group current;

/*@ assigns pk[0 .. 2 * current.curve->bytes]; */
static int any_public_key(uint8_t *pk, const uint8_t *sk) {
    return burnish_nist_public_key(&current, pk, sk);
}

/*@ requires readable(data, len); */
static int any_point_decode(uint8_t *pk, const uint8_t *data, size_t len) {
    return burnish_nist_point_decode(&current, pk, data, len);
}

/*@ requires is_input(data, len); */
static int load_nist(const nist_group *group, const uint8_t *data, size_t len) {
    const nist_key_type type = {*group, any_public_key, any_point_decode};
    const size_t bytes = group->curve->bytes;
    current = *group;
    if (any_word())
        return burnish_nist_load_private(&type, any_output(bytes), (burnish_span){data, len});
    if (any_word())
        return burnish_nist_load_public(&type, any_output(1 + 2 * bytes), (burnish_span){data, len});
    return burnish_nist_signature_from_der(bytes, any_output(2 * bytes), data, len);
}

/*@ requires is_input(data, len); */
static int load(const uint8_t *data, size_t len, burnish_rsa_private_key **private_key,
                burnish_rsa_public_key **public_key) {
    LOAD(burnish_x25519_private_key_load, 32);
    LOAD(burnish_x25519_public_key_load, 32);
    LOAD(burnish_ed25519_private_key_load, 64);
    LOAD(burnish_ed25519_public_key_load, 32);
    FOR_SEEDED_SETS(LOAD_SEEDED);
    switch (any_word()) {
    case 0:
        return burnish_rsa_private_key_load(private_key, data, len);
    case 1:
        return burnish_rsa_public_key_load(public_key, data, len);
    case 2:
        return load_nist(&groups[0], data, len);
    case 3:
        return load_nist(&groups[1], data, len);
    case 4:
        return load_nist(&groups[2], data, len);
    default:
        return burnish_key_curve(data, len) != NULL;
    }
}

/*@ requires is_output(out, capacity); */
static int save_nist(const nist_group *group, uint8_t *out, size_t capacity, size_t *size) {
    const size_t bytes = group->curve->bytes;
    if (any_word())
        return burnish_nist_save(group, BURNISH_PRIVATE_KEY, out, capacity, size, any_word(),
                                 any_input(bytes));
    if (any_word())
        return burnish_nist_save(group, BURNISH_PUBLIC_KEY, out, capacity, size, any_word(),
                                 any_input(1 + 2 * bytes));
    return burnish_nist_signature_to_der(bytes, out, capacity, size, any_input(2 * bytes));
}

/*@ requires is_output(out, capacity); */
static int save(uint8_t *out, size_t capacity, size_t *size, const burnish_rsa_private_key *private_key,
                const burnish_rsa_public_key *public_key) {
    SAVE(burnish_x25519_private_key_save, any_input(32));
    SAVE(burnish_x25519_public_key_save, any_input(32));
    SAVE(burnish_ed25519_private_key_save, any_input(64));
    SAVE(burnish_ed25519_public_key_save, any_input(32));
    FOR_SEEDED_SETS(SAVE_SEEDED);
    SAVE(burnish_rsa_private_key_save, private_key);
    SAVE(burnish_rsa_public_key_save, public_key);
    if (any_word())
        return save_nist(&groups[0], out, capacity, size);
    if (any_word())
        return save_nist(&groups[1], out, capacity, size);
    return save_nist(&groups[2], out, capacity, size);
}

static int run(void) {
    const size_t len = any_len();
    burnish_rsa_private_key key, *private_key;
    burnish_rsa_public_key *public_key;
    size_t size;
    if (any_word())
        return load(any_input(len), len, OR_NULL(&private_key), OR_NULL(&public_key));
    uint8_t *const out = any_output(len);
    /*@ split out == \null; */
    return save(out, len, OR_NULL(&size), OR_NULL(&key), OR_NULL(&key.public_key));
}

/* WP skips this, where it would read the initial value of every table. */
int main(void) { return run(); }
