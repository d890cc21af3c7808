#include "nist/key_file.h"

#include "nist/keys.h"
#include "nist/parameters.h"
#include "nist/point.h"

#include <string.h>

enum {
    PARAMETERS_TAG = BURNISH_DER_CONTEXT | BURNISH_DER_CONSTRUCTED,
    PUBLIC_KEY_TAG = PARAMETERS_TAG | 1,
    LONGEST_DER = 256,
};

static const uint8_t EC_PUBLIC_KEY[] = {0x2a, 0x86, 0x48, 0xce, 0x3d, 0x02, 0x01}; /* 1.2.840.10045.2.1 */
static const uint8_t SEC1_VERSION[] = {1};

#define SPAN_OF(array) ((burnish_span){array, sizeof array})

/* The decoded file, the frames that hold it, and the call that finds the public key. */
/*@ assigns \nothing; */
static BURNISH_DEFINE_STACK_WIPE(wipe_stack, BURNISH_MAX_KEY_DER + 1024 + NIST_STACK_BYTES)

/* A part that the file lacks has null data. PKCS#8 may repeat what the ECPrivateKey inside it says. */
typedef struct {
    burnish_span secret, parameters[2], points[2];
} key_parts;

/*@ predicate has_spans(key_parts *p) = is_span(p->secret) && is_span(p->parameters[0]) &&
        is_span(p->parameters[1]) && is_span(p->points[0]) && is_span(p->points[1]); */

/*@ requires is_span(der) && secret->len == 0 && parameters->len == 0 && point->len == 0;
    requires \valid(secret) && \valid(parameters) && \valid(point) && \separated(secret, parameters, point);
    assigns *secret, *parameters, *point;
    ensures \result ==> is_part(*secret, der) && is_part(*parameters, der) && is_part(*point, der); */
static bool read_sec1(burnish_span *secret, burnish_span *parameters, burnish_span *point, burnish_span der) {
    burnish_span in = {0}, version = {0}, tagged = {0};
    if (!burnish_der_read(&der, BURNISH_DER_SEQUENCE, &in) || der.len != 0 ||
        !burnish_der_read(&in, BURNISH_DER_INTEGER, &version) ||
        !burnish_span_is(version, SPAN_OF(SEC1_VERSION)) ||
        !burnish_der_read(&in, BURNISH_DER_OCTET_STRING, secret))
        return false;
    burnish_der_read(&in, PARAMETERS_TAG, parameters);
    if (burnish_der_read(&in, PUBLIC_KEY_TAG, &tagged) &&
        (!burnish_der_read_bits(&tagged, BURNISH_DER_BIT_STRING, point) || tagged.len != 0))
        return false;
    return in.len == 0;
}

/*@ requires \valid(parts) && \separated(parts, file);
    requires is_file(file);
    assigns *parts;
    ensures \result ==> has_spans(parts); */
static bool read_parts(key_parts *parts, const burnish_key_file *file, burnish_key_kind kind) {
    *parts = (key_parts){.parameters = {file->parameters}, .points = {file->public_key}};
    return kind == BURNISH_PUBLIC_KEY ||
           read_sec1(&parts->secret, &parts->parameters[1], &parts->points[1], file->key);
}

/* A search for a key on the group's curve, or with no group on any. */
typedef struct {
    burnish_key_file file;
    burnish_key_kind kind;
    const nist_group *group;
} search;

/*@ requires has_spans(parts); assigns \nothing; ensures is_span(\result); */
static burnish_span parameters_of(const key_parts *parts) {
    return parts->parameters[0].len != 0 ? parts->parameters[0] : parts->parameters[1];
}

/*@ requires is_file(file); assigns \nothing; */
static int check_key(const burnish_key_file *file) {
    const search *const wanted = (const search *)file;
    const bool is_wrapped = file->container == BURNISH_KEY_WRAPPED;
    if (is_wrapped ? !burnish_span_is(file->algorithm, SPAN_OF(EC_PUBLIC_KEY))
                   : file->container != BURNISH_KEY_SEC1)
        return BURNISH_ERROR_KEY_WRONG_TYPE;
    key_parts parts;
    if (!read_parts(&parts, file, wanted->kind))
        return BURNISH_ERROR_KEY_BAD_DER;
    const bool is_wanted =
        wanted->group == NULL || burnish_nist_has_parameters(wanted->group, parameters_of(&parts));
    return is_wanted ? BURNISH_OK : BURNISH_ERROR_KEY_WRONG_TYPE;
}

/*@ assigns \nothing; */
BURNISH_DEFINE_ADDRESS(burnish_key_check, address_of_check_key, check_key)

/*@ requires writable(scratch, BURNISH_MAX_KEY_DER) && \valid(parts) && \separated(parts, wanted);
    requires is_input(data.data, data.len);
    assigns wanted->file, *parts, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> is_span(wanted->file.key) && has_spans(parts); */
static int find(key_parts *parts, search *wanted, burnish_span data, uint8_t scratch[BURNISH_MAX_KEY_DER]) {
    const int status =
        burnish_key_file_find(&wanted->file, wanted->kind, address_of_check_key(), data, scratch);
    if (status != BURNISH_OK)
        return status;
    return read_parts(parts, &wanted->file, wanted->kind) ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_DER;
}

/*@ requires 0 < group->curve->bytes <= NIST_MAX_BYTES && readable(pk, 1 + 2 * group->curve->bytes);
    requires is_span(parameters) && is_span(point);
    assigns \nothing; */
static bool agrees(const nist_group *group, burnish_span parameters, burnish_span point, const uint8_t *pk) {
    return (parameters.len == 0 || burnish_nist_has_parameters(group, parameters)) &&
           (point.data == NULL || burnish_nist_is_encoding_of(group->curve, point, pk));
}

/*@ requires has_spans(parts); */
static int read_private(const nist_key_type *type, uint8_t *sk, const key_parts *parts) {
    const nist_group *const group = &type->portable;
    BURNISH_ARRAY(uint8_t, secret, NIST_MAX_BYTES);
    BURNISH_ARRAY(uint8_t, pk, NIST_MAX_POINT_BYTES);
    if (!burnish_nist_resize_bytes(secret, group->curve->bytes, parts->secret))
        return BURNISH_ERROR_KEY_OUT_OF_RANGE;
    const int status = type->public_key_of(pk, secret);
    if (status != BURNISH_OK)
        return status;
    if (!agrees(group, parts->parameters[0], parts->points[0], pk) ||
        !agrees(group, parts->parameters[1], parts->points[1], pk))
        return BURNISH_ERROR_KEY_INCONSISTENT;
    memcpy(sk, secret, group->curve->bytes);
    return BURNISH_OK;
}

/*@ requires writable(scratch, BURNISH_MAX_KEY_DER) && \valid(parts) && \separated(parts, wanted);
    requires is_input(data.data, data.len);
    assigns *wanted, *parts, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> is_span(wanted->file.key) && has_spans(parts); */
static int find_on_curve(key_parts *parts, search *wanted, burnish_span data,
                         uint8_t scratch[BURNISH_MAX_KEY_DER]) {
    const int status = find(parts, wanted, data, scratch);
    if (status != BURNISH_ERROR_KEY_WRONG_TYPE)
        return status;
    wanted->group = NULL;
    return find(parts, wanted, data, scratch) == BURNISH_OK ? BURNISH_ERROR_KEY_WRONG_CURVE : status;
}

/*@ requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int read_private_file(const nist_key_type *type, uint8_t *sk, burnish_span data) {
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    key_parts parts = {0};
    search wanted = {.kind = BURNISH_PRIVATE_KEY, .group = &type->portable};
    const int status = find_on_curve(&parts, &wanted, data, scratch);
    return status == BURNISH_OK ? read_private(type, sk, &parts) : status;
}

/*@ requires is_input(data.data, data.len); */
static BURNISH_NOINLINE int read_public_file(const nist_key_type *type, uint8_t *pk, burnish_span data) {
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    key_parts parts = {0};
    search wanted = {.kind = BURNISH_PUBLIC_KEY, .group = &type->portable};
    const int status = find_on_curve(&parts, &wanted, data, scratch);
    return status == BURNISH_OK ? type->decode_point(pk, wanted.file.key.data, wanted.file.key.len) : status;
}

int burnish_nist_load_private(const nist_key_type *type, uint8_t *sk, burnish_span data) {
    const int status = sk == NULL ? BURNISH_ERROR_NULL_POINTER : read_private_file(type, sk, data);
    wipe_stack();
    return burnish_zero_on_failure(status, sk, type->portable.curve->bytes);
}

/* The stack is wiped here too, as the file may turn out to be a private key. */
int burnish_nist_load_public(const nist_key_type *type, uint8_t *pk, burnish_span data) {
    const int status = pk == NULL ? BURNISH_ERROR_NULL_POINTER : read_public_file(type, pk, data);
    wipe_stack();
    return burnish_zero_on_failure(status, pk, nist_point_size(type->portable.curve));
}

/*@ requires is_input(data.data, data.len); */
static BURNISH_NOINLINE const char *name_curve(burnish_span data) {
    static const nist_group p256 = {&burnish_p256_curve, &burnish_p256_portable},
                            p384 = {&burnish_p384_curve, &burnish_p384_portable},
                            p521 = {&burnish_p521_curve, &burnish_p521_portable};
    uint8_t scratch[BURNISH_MAX_KEY_DER];
    key_parts parts = {0};
    if (find(&parts, &(search){.kind = BURNISH_PRIVATE_KEY}, data, scratch) != BURNISH_OK &&
        find(&parts, &(search){.kind = BURNISH_PUBLIC_KEY}, data, scratch) != BURNISH_OK)
        return NULL;
    const burnish_span parameters = parameters_of(&parts);
    return burnish_nist_has_parameters(&p256, parameters)   ? "P-256"
           : burnish_nist_has_parameters(&p384, parameters) ? "P-384"
           : burnish_nist_has_parameters(&p521, parameters) ? "P-521"
                                                            : burnish_nist_name_other_curve(parameters);
}

/*@ requires is_input(data, len); */
const char *burnish_key_curve(const uint8_t *data, size_t len) {
    const char *const name = name_curve((burnish_span){data, len});
    wipe_stack();
    return name;
}

/*@ requires readable(bytes, len); assigns der->len, der->buffer[0 .. der->capacity - 1]; */
static void prepend_element(burnish_der_writer *der, uint8_t tag, const uint8_t *bytes, size_t len) {
    burnish_der_prepend(der, bytes, len);
    burnish_der_wrap(der, tag, der->len - len);
}

/* `bits` is the public key after a zero. Inside PKCS#8 the parameters are left out. */
/*@ assigns der->len, der->buffer[0 .. der->capacity - 1]; */
static void write_sec1(burnish_der_writer *der, const nist_curve *curve, const uint8_t *sk,
                       const uint8_t *bits, burnish_span parameters) {
    prepend_element(der, BURNISH_DER_BIT_STRING, bits, 1 + nist_point_size(curve));
    burnish_der_wrap(der, PUBLIC_KEY_TAG, 0);
    if (parameters.len != 0)
        prepend_element(der, PARAMETERS_TAG, parameters.data, parameters.len);
    prepend_element(der, BURNISH_DER_OCTET_STRING, sk, curve->bytes);
    prepend_element(der, BURNISH_DER_INTEGER, SEC1_VERSION, sizeof SEC1_VERSION);
    burnish_der_wrap(der, BURNISH_DER_SEQUENCE, 0);
}

/*@ requires is_output(out, capacity); assigns *len, out[0 .. INT64_MAX]; */
static BURNISH_NOINLINE int write_key(const nist_group *group, burnish_key_kind kind, uint8_t *out,
                                      size_t capacity, size_t *len, burnish_format format,
                                      const uint8_t *key) {
    const nist_curve *const curve = group->curve;
    const bool is_private = kind == BURNISH_PRIVATE_KEY;
    const bool is_bare =
        is_private && (format == BURNISH_FORMAT_SEC1_DER || format == BURNISH_FORMAT_SEC1_PEM);
    if (!is_bare && format != BURNISH_FORMAT_DER && format != BURNISH_FORMAT_PEM)
        return BURNISH_ERROR_UNKNOWN_FORMAT;
    BURNISH_ARRAY(uint8_t, bits, 1 + NIST_MAX_POINT_BYTES);
    bits[0] = 0;
    const int status = is_private ? burnish_nist_public_key(group, bits + 1, key)
                                  : burnish_nist_point_decode(group, bits + 1, key, nist_point_size(curve));
    if (status != BURNISH_OK)
        return status;

    BURNISH_ARRAY(uint8_t, buffer, LONGEST_DER);
    uint8_t name[2 + sizeof curve->identifier] = {BURNISH_DER_IDENTIFIER, (uint8_t)curve->identifier_len};
    memcpy(name + 2, curve->identifier, sizeof curve->identifier);
    const burnish_span parameters = {name, 2 + curve->identifier_len};
    burnish_der_writer der = burnish_der_start(buffer, LONGEST_DER);
    if (is_private)
        write_sec1(&der, curve, key, bits, (burnish_span){name, is_bare ? parameters.len : 0});
    else
        burnish_der_prepend(&der, bits + 1, nist_point_size(curve));
    if (!is_bare)
        burnish_key_file_wrap(&der, kind, SPAN_OF(EC_PUBLIC_KEY), parameters);
    const bool is_pem = format == BURNISH_FORMAT_PEM || format == BURNISH_FORMAT_SEC1_PEM;
    const char *const label = is_bare ? "EC PRIVATE KEY" : is_private ? "PRIVATE KEY" : "PUBLIC KEY";
    return burnish_key_file_write(out, capacity, len, &der, is_pem ? label : NULL);
}

int burnish_nist_save(const nist_group *group, burnish_key_kind kind, uint8_t *out, size_t capacity,
                      size_t *len, burnish_format format, const uint8_t *key) {
    const int status = len == NULL || key == NULL ? BURNISH_ERROR_NULL_POINTER
                                                  : write_key(group, kind, out, capacity, len, format, key);
    wipe_stack();
    burnish_zero_on_failure(status, len, sizeof *len);
    return burnish_zero_on_failure(status, out, capacity);
}
