/* Loading and saving X25519 and Ed25519 keys: RFC 8410. */
#include "encoding/key_file.h"

#include "common/secret.h"
#include "curve25519/encoding.h"

#include <string.h>

enum { KEY_SIZE = 32, LONGEST_DER = 96 };

typedef struct {
    uint8_t identifier[3];
    int (*public_key_of)(uint8_t pk[KEY_SIZE], const uint8_t secret[KEY_SIZE]);
} algorithm;

/*@ assigns pk[0 .. KEY_SIZE - 1]; */
static int ed25519_public_key(uint8_t pk[KEY_SIZE], const uint8_t seed[KEY_SIZE]) {
    BURNISH_ARRAY(uint8_t, sk, 2 * KEY_SIZE);
    const int status = burnish_ed25519_keypair_from_seed(pk, sk, seed);
    burnish_wipe(sk, 2 * KEY_SIZE);
    return status;
}

/* 1.3.101.110 and 1.3.101.112 */
static const algorithm X25519 = {{0x2b, 0x65, 0x6e}, burnish_x25519_public_key};
static const algorithm ED25519 = {{0x2b, 0x65, 0x70}, ed25519_public_key};

/*@ assigns \nothing; */
static burnish_span identifier_of(const algorithm *type) {
    return (burnish_span){type->identifier, sizeof type->identifier};
}

/*@ assigns \nothing; */
static BURNISH_DEFINE_STACK_WIPE(wipe_stack, BURNISH_MAX_KEY_DER + 8192)

/*@ requires writable(scratch, BURNISH_MAX_KEY_DER);
    requires is_input(data.data, data.len);
    assigns *file, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> was_read_from(file, data, scratch); */
static int read_file(burnish_key_file *file, const algorithm *type, burnish_key_kind kind, burnish_span data,
                     uint8_t scratch[BURNISH_MAX_KEY_DER]) {
    return burnish_key_file_find_algorithm(file, kind, identifier_of(type), data, scratch);
}

/* `key` gets the secret, and after it the public key if it has room. */
/*@ requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int read_private(uint8_t *key, size_t size, const algorithm *type,
                                         burnish_span data) {
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    BURNISH_ARRAY(uint8_t, pair, 2 * KEY_SIZE);
    burnish_key_file file;
    burnish_span secret = {0};
    int status = read_file(&file, type, BURNISH_PRIVATE_KEY, data, scratch);
    if (status != BURNISH_OK)
        return status;
    if (!burnish_der_read(&file.key, BURNISH_DER_OCTET_STRING, &secret) || file.key.len != 0 ||
        secret.len != KEY_SIZE)
        return BURNISH_ERROR_KEY_BAD_DER;
    memcpy(pair, secret.data, KEY_SIZE);
    status = type->public_key_of(pair + KEY_SIZE, pair);
    /* Whether the file is consistent is what the status says. */
    if (file.public_key.data != NULL &&
        (file.public_key.len != KEY_SIZE ||
         !burnish_declassify(burnish_mask_if_same_bytes(file.public_key.data, pair + KEY_SIZE, KEY_SIZE))))
        return BURNISH_ERROR_KEY_INCONSISTENT;
    memcpy(key, pair, size);
    return status;
}

/*@ requires is_input(data.data, data.len); */
static int load_private(uint8_t *key, size_t size, const algorithm *type, burnish_span data) {
    const int status = key == NULL ? BURNISH_ERROR_NULL_POINTER : read_private(key, size, type, data);
    wipe_stack();
    return burnish_zero_on_failure(status, key, size);
}

/*@ requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int read_public(uint8_t pk[KEY_SIZE], const algorithm *type, burnish_span data) {
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    burnish_key_file file;
    edwards_point points[2];
    const int status = read_file(&file, type, BURNISH_PUBLIC_KEY, data, scratch);
    if (status != BURNISH_OK)
        return status;
    if (file.key.len != KEY_SIZE)
        return BURNISH_ERROR_KEY_BAD_DER;
    memmove(pk, file.key.data, KEY_SIZE);
    const bool is_point =
        type == &X25519 || burnish_edwards_decode_both(CURVE25519_BACKEND(), points, pk, pk);
    return is_point ? BURNISH_OK : BURNISH_ERROR_INVALID_POINT;
}

/* The stack is wiped here too, as the file may turn out to be a private key. */
/*@ requires is_input(data.data, data.len); */
static int load_public(uint8_t pk[KEY_SIZE], const algorithm *type, burnish_span data) {
    const int status = pk == NULL ? BURNISH_ERROR_NULL_POINTER : read_public(pk, type, data);
    wipe_stack();
    return burnish_zero_on_failure(status, pk, KEY_SIZE);
}

/* Version 2 of PKCS#8 ends with the public key. */
/*@ assigns der->len, der->buffer[0 .. der->capacity - 1]; */
static int write_version_2(burnish_der_writer *der, const algorithm *type, const uint8_t secret[KEY_SIZE]) {
    BURNISH_ARRAY(uint8_t, bits, 1 + KEY_SIZE);
    bits[0] = 0;
    const int status = type->public_key_of(bits + 1, secret);
    burnish_der_prepend(der, bits, 1 + KEY_SIZE);
    burnish_der_wrap(der, BURNISH_DER_CONTEXT | 1, 0);
    size_t mark = der->len;
    burnish_der_prepend(der, secret, KEY_SIZE);
    burnish_der_wrap(der, BURNISH_DER_OCTET_STRING, mark);
    burnish_der_wrap(der, BURNISH_DER_OCTET_STRING, mark);
    mark = der->len;
    burnish_der_prepend(der, type->identifier, sizeof type->identifier);
    burnish_der_wrap(der, BURNISH_DER_IDENTIFIER, mark);
    burnish_der_wrap(der, BURNISH_DER_SEQUENCE, mark);
    burnish_der_prepend(der, (const uint8_t[]){BURNISH_DER_INTEGER, 1, 1}, 3);
    burnish_der_wrap(der, BURNISH_DER_SEQUENCE, 0);
    return status;
}

/*@ requires is_output(out, capacity); assigns *len, out[0 .. INT64_MAX]; */
static BURNISH_NOINLINE int write_file(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                       const algorithm *type, burnish_key_kind kind, const uint8_t *key) {
    BURNISH_ARRAY(uint8_t, buffer, LONGEST_DER);
    burnish_der_writer der = burnish_der_start(buffer, LONGEST_DER);
    const bool is_private = kind == BURNISH_PRIVATE_KEY;
    int status = BURNISH_OK;
    if (format == BURNISH_FORMAT_DER || format == BURNISH_FORMAT_PEM) {
        burnish_der_prepend(&der, key, KEY_SIZE);
        if (is_private)
            burnish_der_wrap(&der, BURNISH_DER_OCTET_STRING, 0);
        burnish_key_file_wrap(&der, kind, identifier_of(type), (burnish_span){NULL, 0});
    } else if (is_private &&
               (format == BURNISH_FORMAT_PKCS8_V2_DER || format == BURNISH_FORMAT_PKCS8_V2_PEM)) {
        status = write_version_2(&der, type, key);
    } else {
        return BURNISH_ERROR_UNKNOWN_FORMAT;
    }
    const bool is_pem = format == BURNISH_FORMAT_PEM || format == BURNISH_FORMAT_PKCS8_V2_PEM;
    const char *const label = is_private ? "PRIVATE KEY" : "PUBLIC KEY";
    return status == BURNISH_OK ? burnish_key_file_write(out, capacity, len, &der, is_pem ? label : NULL)
                                : status;
}

/*@ requires is_output(out, capacity); */
static int save(uint8_t *out, size_t capacity, size_t *len, burnish_format format, const algorithm *type,
                burnish_key_kind kind, const uint8_t *key) {
    const int status = len == NULL || key == NULL ? BURNISH_ERROR_NULL_POINTER
                                                  : write_file(out, capacity, len, format, type, kind, key);
    wipe_stack();
    burnish_zero_on_failure(status, len, sizeof *len);
    return burnish_zero_on_failure(status, out, capacity);
}

/*@ requires is_input(data, len); */
int burnish_x25519_private_key_load(uint8_t sk[32], const uint8_t *data, size_t len) {
    return load_private(sk, KEY_SIZE, &X25519, (burnish_span){data, len});
}

/*@ requires is_input(data, len); */
int burnish_ed25519_private_key_load(uint8_t sk[64], const uint8_t *data, size_t len) {
    return load_private(sk, 2 * KEY_SIZE, &ED25519, (burnish_span){data, len});
}

/*@ requires is_input(data, len); */
int burnish_x25519_public_key_load(uint8_t pk[32], const uint8_t *data, size_t len) {
    return load_public(pk, &X25519, (burnish_span){data, len});
}

/*@ requires is_input(data, len); */
int burnish_ed25519_public_key_load(uint8_t pk[32], const uint8_t *data, size_t len) {
    return load_public(pk, &ED25519, (burnish_span){data, len});
}

/*@ requires is_output(out, capacity); */
int burnish_x25519_private_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                    const uint8_t sk[32]) {
    return save(out, capacity, len, format, &X25519, BURNISH_PRIVATE_KEY, sk);
}

/*@ requires is_output(out, capacity); */
int burnish_ed25519_private_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                     const uint8_t sk[64]) {
    return save(out, capacity, len, format, &ED25519, BURNISH_PRIVATE_KEY, sk);
}

/*@ requires is_output(out, capacity); */
int burnish_x25519_public_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                   const uint8_t pk[32]) {
    return save(out, capacity, len, format, &X25519, BURNISH_PUBLIC_KEY, pk);
}

/*@ requires is_output(out, capacity); */
int burnish_ed25519_public_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                    const uint8_t pk[32]) {
    return save(out, capacity, len, format, &ED25519, BURNISH_PUBLIC_KEY, pk);
}
