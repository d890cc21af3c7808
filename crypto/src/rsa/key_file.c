/* Loading and saving keys: RFC 8017, appendix A.1. */
#include "encoding/key_file.h"

#include "common/secret.h"
#include "rsa/key.h"

/* 1.2.840.113549.1.1.1 and 1.2.840.113549.1.1.10 */
static const burnish_span RSA_ENCRYPTION = {(const uint8_t[]){0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 1, 1},
                                            9};
static const burnish_span RSASSA_PSS = {(const uint8_t[]){0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 1, 10}, 9};
static const burnish_span NULL_PARAMETERS = {(const uint8_t[]){BURNISH_DER_NULL, 0}, 2};

/*@ assigns \nothing; */
static size_t count_of(burnish_key_kind kind) {
    return kind == BURNISH_PRIVATE_KEY ? RSA_PARTS : RSA_PUBLIC_PARTS;
}

/*@ requires is_file(file); assigns \nothing; */
static int check_algorithm(const burnish_key_file *file) {
    if (file->container == BURNISH_KEY_PKCS1)
        return BURNISH_OK;
    if (burnish_span_is(file->algorithm, RSASSA_PSS))
        return BURNISH_ERROR_RSA_PSS_ONLY;
    if (!burnish_span_is(file->algorithm, RSA_ENCRYPTION))
        return BURNISH_ERROR_KEY_WRONG_TYPE;
    /* Some writers leave the NULL out. */
    const bool is_plain = file->parameters.len == 0 || burnish_span_is(file->parameters, NULL_PARAMETERS);
    return is_plain ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_DER;
}

/*@ assigns \nothing; */
BURNISH_DEFINE_ADDRESS(burnish_key_check, address_of_check_algorithm, check_algorithm)

/*@ requires \valid(in) && \valid(parts) && \separated(in, parts) && index < RSA_PARTS;
    requires is_span(*in);
    assigns *in, *parts;
    ensures is_rest(*in, \old(*in)); */
static int read_part(burnish_rsa_parts *parts, size_t index, burnish_span *in) {
    burnish_span bytes = {0};
    if (!burnish_der_read_natural(in, &bytes))
        return BURNISH_ERROR_KEY_BAD_DER;
    /* The byte ahead of the longest number is a sign, unless the key is refused. */
    if (bytes.len == BURNISH_RSA_MAX_SIZE + 1 && burnish_declassify(burnish_mask_if_zero(bytes.data[0])))
        bytes = (burnish_span){bytes.data + 1, bytes.len - 1};
    if (bytes.len > BURNISH_RSA_MAX_SIZE) {
        return index == RSA_N   ? BURNISH_ERROR_KEY_TOO_LARGE
               : index == RSA_E ? BURNISH_ERROR_RSA_EXPONENT
                                : BURNISH_ERROR_KEY_INCONSISTENT;
    }
    burnish_natural_from_bytes(parts->of[index], BURNISH_MAX_LIMBS, bytes.data, bytes.len);
    return BURNISH_OK;
}

/*@ requires \valid(in); requires is_span(*in); assigns *in; ensures is_rest(*in, \old(*in)); */
static int read_version(burnish_span *in) {
    burnish_span version = {0};
    if (!burnish_der_read(in, BURNISH_DER_INTEGER, &version))
        return BURNISH_ERROR_KEY_BAD_DER;
    if (burnish_span_is(version, (burnish_span){(const uint8_t[]){1}, 1}))
        return BURNISH_ERROR_RSA_MULTI_PRIME;
    return burnish_span_is(version, (burnish_span){(const uint8_t[]){0}, 1}) ? BURNISH_OK
                                                                             : BURNISH_ERROR_KEY_BAD_DER;
}

/*@ requires is_span(der); */
static int read_pkcs1(burnish_rsa_parts *parts, burnish_key_kind kind, burnish_span der) {
    burnish_span in = {0};
    if (!burnish_der_read(&der, BURNISH_DER_SEQUENCE, &in) || der.len != 0)
        return BURNISH_ERROR_KEY_BAD_DER;
    int status = kind == BURNISH_PRIVATE_KEY ? read_version(&in) : BURNISH_OK;
    /*@ loop invariant is_span(in); loop assigns i, status, in, *parts; */
    for (size_t i = 0; i < count_of(kind) && status == BURNISH_OK; i++)
        status = read_part(parts, i, &in);
    return status == BURNISH_OK && in.len != 0 ? BURNISH_ERROR_KEY_BAD_DER : status;
}

/*@ requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int read_parts(burnish_rsa_parts *parts, burnish_key_kind kind, burnish_span data) {
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    burnish_key_file file;
    memset(parts, 0, sizeof *parts);
    const int status = burnish_key_file_find(&file, kind, address_of_check_algorithm(), data, scratch);
    return status == BURNISH_OK ? read_pkcs1(parts, kind, file.key) : status;
}

/*@ requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int load_private(burnish_rsa_private_key **key, burnish_span data) {
    BURNISH_ARRAY(burnish_rsa_parts, parts, 1);
    const int status = read_parts(parts, BURNISH_PRIVATE_KEY, data);
    return status == BURNISH_OK ? burnish_rsa_private_key_from_parts(key, parts, NULL) : status;
}

/*@ requires is_input(data, len); */
int burnish_rsa_private_key_load(burnish_rsa_private_key **key, const uint8_t *data, size_t len) {
    if (key == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    *key = NULL;
    const int status = load_private(key, (burnish_span){data, len});
    burnish_rsa_wipe_stack();
    return status;
}

/*@ requires is_input(data, len); */
int burnish_rsa_public_key_load(burnish_rsa_public_key **key, const uint8_t *data, size_t len) {
    if (key == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    *key = NULL;
    burnish_rsa_parts parts;
    const int status = read_parts(&parts, BURNISH_PUBLIC_KEY, (burnish_span){data, len});
    return status == BURNISH_OK ? burnish_rsa_public_key_from_parts(key, &parts) : status;
}

/*@ assigns der->len, der->buffer[0 .. der->capacity - 1]; */
static void write_pkcs1(burnish_der_writer *der, burnish_key_kind kind, const burnish_rsa_parts *parts) {
    BURNISH_ARRAY(uint8_t, bytes, BURNISH_RSA_MAX_SIZE);
    memset(bytes, 0, BURNISH_RSA_MAX_SIZE);
    /*@ loop unroll RSA_PARTS; */
    for (size_t i = count_of(kind); i-- > 0;) {
        /* DER gives each number's length in bytes, sign included, and no more than that is revealed. */
        const size_t len =
            (size_t)burnish_declassify(burnish_natural_bit_length(parts->of[i], BURNISH_MAX_LIMBS) / 8 + 1);
        const size_t held = len < BURNISH_RSA_MAX_SIZE ? len : BURNISH_RSA_MAX_SIZE, mark = der->len;
        burnish_natural_to_bytes(bytes, held, parts->of[i]);
        burnish_der_prepend(der, bytes, held);
        burnish_der_prepend(der, (const uint8_t[]){0}, len > held);
        burnish_der_wrap(der, BURNISH_DER_INTEGER, mark);
    }
    if (kind == BURNISH_PRIVATE_KEY)
        burnish_der_prepend_zero(der);
    burnish_der_wrap(der, BURNISH_DER_SEQUENCE, 0);
}

/*@ requires is_output(out, capacity); assigns *len, out[0 .. INT64_MAX]; */
static int save_parts(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                      burnish_key_kind kind, const burnish_rsa_parts *parts) {
    BURNISH_ARRAY(uint8_t, buffer, BURNISH_MAX_KEY_DER);
    burnish_der_writer der = burnish_der_start(buffer, BURNISH_MAX_KEY_DER);
    const bool is_private = kind == BURNISH_PRIVATE_KEY;
    write_pkcs1(&der, kind, parts);
    if (format == BURNISH_FORMAT_DER || format == BURNISH_FORMAT_PEM)
        burnish_key_file_wrap(&der, kind, RSA_ENCRYPTION, NULL_PARAMETERS);
    switch (format) {
    case BURNISH_FORMAT_DER:
    case BURNISH_FORMAT_PKCS1_DER:
        return burnish_key_file_write(out, capacity, len, &der, NULL);
    case BURNISH_FORMAT_PEM:
        return burnish_key_file_write(out, capacity, len, &der, is_private ? "PRIVATE KEY" : "PUBLIC KEY");
    case BURNISH_FORMAT_PKCS1_PEM:
        return burnish_key_file_write(out, capacity, len, &der,
                                      is_private ? "RSA PRIVATE KEY" : "RSA PUBLIC KEY");
    default:
        return BURNISH_ERROR_UNKNOWN_FORMAT;
    }
}

/*@ requires is_output(out, capacity); assigns *len, out[0 .. INT64_MAX]; */
static BURNISH_NOINLINE int save_private(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                         const burnish_rsa_private_key *key) {
    BURNISH_ARRAY(burnish_rsa_parts, parts, 1);
    burnish_rsa_private_key_to_parts(parts, key);
    return save_parts(out, capacity, len, format, BURNISH_PRIVATE_KEY, parts);
}

/*@ requires is_output(out, capacity); */
int burnish_rsa_private_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                 const burnish_rsa_private_key *key) {
    const int status = len == NULL || key == NULL ? BURNISH_ERROR_NULL_POINTER
                                                  : save_private(out, capacity, len, format, key);
    burnish_rsa_wipe_stack();
    burnish_zero_on_failure(status, len, sizeof *len);
    return burnish_zero_on_failure(status, out, capacity);
}

/*@ requires is_output(out, capacity); */
int burnish_rsa_public_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,
                                const burnish_rsa_public_key *key) {
    int status = BURNISH_ERROR_NULL_POINTER;
    if (len != NULL && key != NULL) {
        burnish_rsa_parts parts = {0};
        burnish_rsa_public_key_to_parts(&parts, key);
        status = save_parts(out, capacity, len, format, BURNISH_PUBLIC_KEY, &parts);
    }
    burnish_zero_on_failure(status, len, sizeof *len);
    return burnish_zero_on_failure(status, out, capacity);
}
