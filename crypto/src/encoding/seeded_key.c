#include "encoding/seeded_key.h"

#include "common/secret.h"
#include "encoding/key_file.h"

#include <string.h>

enum {
    /* Those of ML-DSA-87. */
    LONGEST_PRIVATE = 4896,
    LONGEST_PUBLIC = 2592,
    LONGEST_SEED = 64, /* That of ML-KEM. */
    IDENTIFIER_LEN = 9,
    OCTETS = BURNISH_DER_OCTET_STRING,
    SEED_ALONE = BURNISH_DER_CONTEXT, /* [0] */
};

typedef struct {
    uint8_t private_key[LONGEST_PRIVATE], public_key[LONGEST_PUBLIC], seed[LONGEST_SEED];
} key_pair;

/*@ predicate has_lengths(burnish_seeded_key_type *t) =
        t->seed_len > 0 && t->private_len > 0 && t->public_len > 0;
    predicate is_null_or_in(uint8_t *p, integer len, burnish_span whole) =
        p == \null || lies_in(p, len, whole.data, whole.len); */

/*@ assigns \nothing; */
static BURNISH_DEFINE_STACK_WIPE(wipe_stack, BURNISH_MAX_KEY_DER + sizeof(key_pair) + 2048)

/*@ assigns bytes[0 .. IDENTIFIER_LEN - 1]; */
static burnish_span identifier_of(uint8_t bytes[IDENTIFIER_LEN], const burnish_seeded_key_type *type) {
    static const uint8_t nist_algorithms[] = {0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04};
    memcpy(bytes, nist_algorithms, sizeof nist_algorithms);
    memcpy(bytes + sizeof nist_algorithms, type->last_arcs, sizeof type->last_arcs);
    return (burnish_span){bytes, IDENTIFIER_LEN};
}

/*@ requires writable(scratch, BURNISH_MAX_KEY_DER);
    requires is_input(data.data, data.len);
    assigns *file, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> was_read_from(file, data, scratch); */
static int read_file(burnish_key_file *file, burnish_key_kind kind, burnish_span data,
                     uint8_t scratch[BURNISH_MAX_KEY_DER], const burnish_seeded_key_type *type) {
    uint8_t identifier[IDENTIFIER_LEN];
    return burnish_key_file_find_algorithm(file, kind, identifier_of(identifier, type), data, scratch);
}

/* Whether a key is consistent is what the status says. */
/*@ requires readable(x, len); requires readable(y, len); assigns \nothing; */
static bool are_same(const uint8_t *x, const uint8_t *y, size_t len) {
    return burnish_declassify(burnish_mask_if_same_bytes(x, y, len)) != 0;
}

/* The pair that a seed, a private key or both stand for. */
/*@ requires has_lengths(type);
    requires seed == \null || readable(seed, type->seed_len);
    requires private_key == \null ? seed != \null : readable(private_key, type->private_len);
    assigns *pair; */
static int complete(key_pair *pair, const uint8_t *seed, const uint8_t *private_key,
                    const burnish_seeded_key_type *type) {
    if (seed == NULL) {
        memcpy(pair->private_key, private_key, type->private_len);
        return type->public_key_of(pair->public_key, pair->private_key);
    }
    memcpy(pair->seed, seed, type->seed_len);
    const int status = type->keypair_from_seed(pair->public_key, pair->private_key, pair->seed);
    const bool agrees = private_key == NULL || are_same(private_key, pair->private_key, type->private_len);
    return agrees ? status : BURNISH_ERROR_KEY_INCONSISTENT;
}

/*@ requires \valid(in) && \valid(bytes) && \separated(in, bytes);
    requires is_span(*in) && len > 0;
    assigns *in, *bytes;
    ensures is_rest(*in, \old(*in));
    ensures \result ==> *bytes != \null && lies_in(*bytes, len, \old(in->data), \old(in->len)); */
static bool read_exactly(burnish_span *in, uint8_t tag, size_t len, const uint8_t **bytes) {
    burnish_span contents = {NULL, 0};
    const bool is_read = burnish_der_read(in, tag, &contents) && contents.len == len;
    *bytes = contents.data;
    return is_read;
}

/*@ requires has_lengths(type) && \valid(seed) && \valid(private_key) && \separated(seed, private_key);
    requires is_span(in) && *seed == \null && *private_key == \null;
    assigns *seed, *private_key;
    ensures \result ==> *seed != \null || *private_key != \null;
    ensures \result ==> is_null_or_in(*seed, type->seed_len, in);
    ensures \result ==> is_null_or_in(*private_key, type->private_len, in); */
static bool read_forms(const uint8_t **seed, const uint8_t **private_key, burnish_span in,
                       const burnish_seeded_key_type *type) {
    burnish_span both = {0};
    if (burnish_der_read(&in, BURNISH_DER_SEQUENCE, &both))
        return read_exactly(&both, OCTETS, type->seed_len, seed) &&
               read_exactly(&both, OCTETS, type->private_len, private_key) && both.len == 0 && in.len == 0;
    if (burnish_der_peek(in) == SEED_ALONE)
        return read_exactly(&in, SEED_ALONE, type->seed_len, seed) && in.len == 0;
    return read_exactly(&in, OCTETS, type->private_len, private_key) && in.len == 0;
}

/*@ requires has_lengths(type); requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int read_private(uint8_t *out, bool wants_seed, burnish_span data,
                                         const burnish_seeded_key_type *type) {
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    burnish_key_file file;
    BURNISH_ARRAY(key_pair, pair, 1);
    const uint8_t *seed = NULL, *private_key = NULL;
    int status = read_file(&file, BURNISH_PRIVATE_KEY, data, scratch, type);
    if (status != BURNISH_OK)
        return status;
    if (!read_forms(&seed, &private_key, file.key, type))
        return BURNISH_ERROR_KEY_BAD_DER;
    status = complete(pair, seed, private_key, type);
    if (status != BURNISH_OK)
        return status;
    if (file.public_key.data != NULL && (file.public_key.len != type->public_len ||
                                         !are_same(file.public_key.data, pair->public_key, type->public_len)))
        return BURNISH_ERROR_KEY_INCONSISTENT;
    if (wants_seed && seed == NULL)
        return BURNISH_ERROR_KEY_HAS_NO_SEED;
    memcpy(out, wants_seed ? pair->seed : pair->private_key, wants_seed ? type->seed_len : type->private_len);
    return BURNISH_OK;
}

/*@ assigns \nothing; */
static int check_public(const uint8_t *public_key, const burnish_seeded_key_type *type) {
    return type->check_public_key == NULL ? BURNISH_OK : type->check_public_key(public_key);
}

/*@ requires has_lengths(type); requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int read_public(uint8_t *out, burnish_span data,
                                        const burnish_seeded_key_type *type) {
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    burnish_key_file file;
    const int status = read_file(&file, BURNISH_PUBLIC_KEY, data, scratch, type);
    if (status != BURNISH_OK)
        return status;
    if (file.key.len != type->public_len)
        return BURNISH_ERROR_KEY_BAD_DER;
    memmove(out, file.key.data, file.key.len);
    return check_public(out, type);
}

/* A public key's call wipes the stack too, as its file may turn out to be a private key. */
static int finish_load(int status, uint8_t *out, size_t len) {
    wipe_stack();
    return burnish_zero_on_failure(status, out, len);
}

int burnish_seeded_private_key_load(uint8_t *private_key, const uint8_t *data, size_t len,
                                    const burnish_seeded_key_type *type) {
    if (private_key == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    return finish_load(read_private(private_key, false, (burnish_span){data, len}, type), private_key,
                       type->private_len);
}

int burnish_seeded_seed_load(uint8_t *seed, const uint8_t *data, size_t len,
                             const burnish_seeded_key_type *type) {
    if (seed == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    return finish_load(read_private(seed, true, (burnish_span){data, len}, type), seed, type->seed_len);
}

int burnish_seeded_public_key_load(uint8_t *public_key, const uint8_t *data, size_t len,
                                   const burnish_seeded_key_type *type) {
    if (public_key == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    return finish_load(read_public(public_key, (burnish_span){data, len}, type), public_key,
                       type->public_len);
}

/*@ requires readable(bytes, len); assigns der->len, der->buffer[0 .. der->capacity - 1]; */
static void prepend_element(burnish_der_writer *der, uint8_t tag, const uint8_t *bytes, size_t len) {
    burnish_der_prepend(der, bytes, len);
    burnish_der_wrap(der, tag, der->len - len);
}

/*@ requires is_output(out, capacity);
    assigns der->len, der->buffer[0 .. der->capacity - 1], *len, out[0 .. INT64_MAX]; */
static int write_file(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                      burnish_der_writer *der, burnish_key_kind kind, const burnish_seeded_key_type *type) {
    if (format != BURNISH_FORMAT_DER && format != BURNISH_FORMAT_PEM)
        return BURNISH_ERROR_UNKNOWN_FORMAT;
    uint8_t identifier[IDENTIFIER_LEN];
    burnish_key_file_wrap(der, kind, identifier_of(identifier, type), (burnish_span){NULL, 0});
    const char *const label = kind == BURNISH_PRIVATE_KEY ? "PRIVATE KEY" : "PUBLIC KEY";
    return burnish_key_file_write(out, capacity, len, der, format == BURNISH_FORMAT_PEM ? label : NULL);
}

/*@ requires is_output(out, capacity); assigns *len, out[0 .. INT64_MAX]; */
static BURNISH_NOINLINE int write_private(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                          const uint8_t *seed, const uint8_t *private_key,
                                          const burnish_seeded_key_type *type) {
    if (private_key != NULL) {
        BURNISH_ARRAY(key_pair, pair, 1);
        const int status = complete(pair, seed, private_key, type);
        if (status != BURNISH_OK)
            return status;
    }
    BURNISH_ARRAY(uint8_t, buffer, BURNISH_MAX_KEY_DER);
    burnish_der_writer der = burnish_der_start(buffer, BURNISH_MAX_KEY_DER);
    if (private_key != NULL)
        prepend_element(&der, OCTETS, private_key, type->private_len);
    if (seed != NULL)
        prepend_element(&der, private_key == NULL ? SEED_ALONE : OCTETS, seed, type->seed_len);
    if (seed != NULL && private_key != NULL)
        burnish_der_wrap(&der, BURNISH_DER_SEQUENCE, 0);
    return write_file(out, capacity, len, format, &der, BURNISH_PRIVATE_KEY, type);
}

/*@ requires is_output(out, capacity); assigns *len, out[0 .. INT64_MAX]; */
static int write_public(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                        const uint8_t *public_key, const burnish_seeded_key_type *type) {
    const int status = check_public(public_key, type);
    if (status != BURNISH_OK)
        return status;
    uint8_t buffer[BURNISH_MAX_KEY_DER];
    burnish_der_writer der = burnish_der_start(buffer, sizeof buffer);
    burnish_der_prepend(&der, public_key, type->public_len);
    return write_file(out, capacity, len, format, &der, BURNISH_PUBLIC_KEY, type);
}

/*@ requires is_output(out, capacity); */
static int finish_save(int status, uint8_t *out, size_t capacity, size_t *len) {
    burnish_zero_on_failure(status, len, sizeof *len);
    return burnish_zero_on_failure(status, out, capacity);
}

int burnish_seeded_private_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                    const uint8_t *seed, const uint8_t *private_key,
                                    const burnish_seeded_key_type *type) {
    const int status = len == NULL || (seed == NULL && private_key == NULL)
                           ? BURNISH_ERROR_NULL_POINTER
                           : write_private(out, capacity, len, format, seed, private_key, type);
    wipe_stack();
    return finish_save(status, out, capacity, len);
}

int burnish_seeded_public_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                   const uint8_t *public_key, const burnish_seeded_key_type *type) {
    const int status = len == NULL || public_key == NULL
                           ? BURNISH_ERROR_NULL_POINTER
                           : write_public(out, capacity, len, format, public_key, type);
    return finish_save(status, out, capacity, len);
}
