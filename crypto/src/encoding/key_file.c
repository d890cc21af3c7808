#include "encoding/key_file.h"

#include "common/secret.h"
#include "encoding/pem.h"

#include <string.h>

enum {
    INTEGER = BURNISH_DER_INTEGER,
    SEQUENCE = BURNISH_DER_SEQUENCE,
    FIRST_TAGGED = BURNISH_DER_CONTEXT | BURNISH_DER_CONSTRUCTED, /* [0] */
    PKCS8_PUBLIC_KEY = BURNISH_DER_CONTEXT | 1,
    DSA_INTEGERS = 6,
};

/*@ assigns \nothing; */
static int other_kind(burnish_key_kind wanted) {
    return wanted == BURNISH_PRIVATE_KEY ? BURNISH_ERROR_KEY_IS_PUBLIC : BURNISH_ERROR_KEY_IS_PRIVATE;
}

/*@ requires \valid(file) && \valid(in) && \separated(file, in);
    requires is_span(*in);
    assigns *in, file->parameters, file->algorithm;
    ensures is_rest(*in, \old(*in));
    ensures \result ==> is_part(file->parameters, \old(*in)) && is_part(file->algorithm, \old(*in)); */
static bool read_algorithm(burnish_key_file *file, burnish_span *in) {
    return burnish_der_read(in, SEQUENCE, &file->parameters) &&
           burnish_der_read(&file->parameters, BURNISH_DER_IDENTIFIER, &file->algorithm);
}

/* Older versions of the ring crate put a whole bit string inside the tag, where the tag should replace its
 * own. */
/*@ requires \valid(file) && \valid(in) && \separated(file, in);
    requires is_span(*in);
    assigns *in, file->public_key;
    ensures \result ==> is_part(file->public_key, \old(*in)); */
static bool read_public_key(burnish_key_file *file, burnish_span *in) {
    burnish_span inner = {0};
    if (burnish_der_read(in, PKCS8_PUBLIC_KEY | BURNISH_DER_CONSTRUCTED, &inner))
        return burnish_der_read_bits(&inner, BURNISH_DER_BIT_STRING, &file->public_key) && inner.len == 0;
    return burnish_der_read_bits(in, PKCS8_PUBLIC_KEY, &file->public_key);
}

/* Each span of the file is as it was, or a part of `in`. */
/*@ predicate keeps(burnish_span s, burnish_span was, burnish_span in) =
        (s.data == was.data && s.len == was.len) || is_part(s, in);
    predicate refines(burnish_key_file f, burnish_key_file was, burnish_span in) =
        keeps(f.algorithm, was.algorithm, in) && keeps(f.parameters, was.parameters, in) &&
        keeps(f.key, was.key, in) && keeps(f.public_key, was.public_key, in); */

/*@ requires \valid(file);
    requires is_span(version) && is_span(in);
    assigns *file;
    ensures \result == BURNISH_OK ==> refines(*file, \old(*file), in); */
static int read_pkcs8(burnish_key_file *file, burnish_span version, burnish_span in) {
    const bool is_first = burnish_span_is(version, (burnish_span){(const uint8_t[]){0}, 1});
    const bool is_second = burnish_span_is(version, (burnish_span){(const uint8_t[]){1}, 1});
    if (!(is_first || is_second) || !read_algorithm(file, &in) ||
        !burnish_der_read(&in, BURNISH_DER_OCTET_STRING, &file->key))
        return BURNISH_ERROR_KEY_BAD_DER;
    burnish_der_read(&in, FIRST_TAGGED, NULL); /* Attributes say nothing that the library uses. */
    if (is_second && in.len != 0 && !read_public_key(file, &in))
        return BURNISH_ERROR_KEY_BAD_DER;
    return in.len == 0 ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_DER;
}

/* What starts with an integer: PKCS#8, a bare key, or a PKCS#12 bundle. */
/*@ requires \valid(file);
    requires is_span(in);
    assigns *file, *kind;
    ensures \result == BURNISH_OK ==> refines(*file, \old(*file), in); */
static int read_versioned(burnish_key_file *file, burnish_key_kind *kind, burnish_span in) {
    burnish_span version = {0};
    if (!burnish_der_read(&in, INTEGER, &version))
        return BURNISH_ERROR_KEY_BAD_DER;
    *kind = BURNISH_PRIVATE_KEY;
    if (burnish_der_peek(in) == SEQUENCE) {
        const bool is_pkcs12 = burnish_span_is(version, (burnish_span){(const uint8_t[]){3}, 1});
        return is_pkcs12 ? BURNISH_ERROR_KEY_ENCRYPTED : read_pkcs8(file, version, in);
    }
    if (burnish_der_peek(in) == BURNISH_DER_OCTET_STRING) {
        file->container = BURNISH_KEY_SEC1;
        return BURNISH_OK;
    }
    size_t integers = 1;
    /*@ loop invariant is_span(in); loop assigns in, integers; */
    while (burnish_der_read(&in, INTEGER, NULL))
        integers++;
    file->container = integers == DSA_INTEGERS && in.len == 0 ? BURNISH_KEY_DSA : BURNISH_KEY_PKCS1;
    if (integers == 2 && in.len == 0)
        *kind = BURNISH_PUBLIC_KEY;
    return integers >= 2 ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_DER;
}

/* What starts with a sequence: a public key, an encrypted PKCS#8 key, or a certificate. */
/*@ requires \valid(file);
    requires is_span(in);
    assigns *file, *kind;
    ensures \result == BURNISH_OK ==> refines(*file, \old(*file), in); */
static int read_unversioned(burnish_key_file *file, burnish_key_kind *kind, burnish_span in) {
    burnish_span rest = in;
    if (burnish_der_read(&rest, SEQUENCE, NULL) && burnish_der_read(&rest, SEQUENCE, NULL))
        return BURNISH_ERROR_KEY_IS_CERTIFICATE;
    if (!read_algorithm(file, &in))
        return BURNISH_ERROR_KEY_BAD_DER;
    if (burnish_der_read(&in, BURNISH_DER_OCTET_STRING, NULL))
        return BURNISH_ERROR_KEY_ENCRYPTED;
    *kind = BURNISH_PUBLIC_KEY;
    const bool is_whole = burnish_der_read_bits(&in, BURNISH_DER_BIT_STRING, &file->key) && in.len == 0;
    return is_whole ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_DER;
}

/* The structure says which format it is. A PEM label is often wrong, after an edit by hand. */
/*@ requires \valid(file);
    requires is_span(der);
    assigns *file;
    ensures \result == BURNISH_OK ==> is_file_in(file, der.data, der.len); */
static int read_der(burnish_key_file *file, burnish_key_kind wanted, burnish_span der) {
    *file = (burnish_key_file){.key = der};
    burnish_span in = {0};
    if (der.len == 0 || (burnish_der_peek(der) == SEQUENCE && burnish_der_is_truncated(der)))
        return BURNISH_ERROR_KEY_TRUNCATED;
    if (!burnish_der_read(&der, SEQUENCE, &in) || der.len != 0)
        return BURNISH_ERROR_KEY_BAD_DER;
    burnish_key_kind kind = wanted;
    const int status =
        burnish_der_peek(in) == INTEGER ? read_versioned(file, &kind, in) : read_unversioned(file, &kind, in);
    return status == BURNISH_OK && kind != wanted ? other_kind(wanted) : status;
}

static bool ends_with(const char *text, const char *end) {
    const size_t len = strlen(text), end_len = strlen(end);
    return len >= end_len && strcmp(text + (len - end_len), end) == 0;
}

/*@ assigns \nothing; */
static int judge_label(const char *label, burnish_key_kind wanted) {
    if (*label == '\0')
        return BURNISH_ERROR_KEY_TRUNCATED;
    if (ends_with(label, "CERTIFICATE"))
        return BURNISH_ERROR_KEY_IS_CERTIFICATE;
    const bool is_private = ends_with(label, "PRIVATE KEY");
    if (!is_private && !ends_with(label, "PUBLIC KEY"))
        return BURNISH_ERROR_KEY_NOT_FOUND;
    if (is_private != (wanted == BURNISH_PRIVATE_KEY))
        return other_kind(wanted);
    if (strcmp(label, "ENCRYPTED PRIVATE KEY") == 0)
        return BURNISH_ERROR_KEY_ENCRYPTED;
    return strcmp(label, "OPENSSH PRIVATE KEY") == 0 ? BURNISH_ERROR_KEY_OPENSSH : BURNISH_OK;
}

/* The wanted type is what `check` accepts, or without one an algorithm that has no parameters. */
typedef struct {
    burnish_key_check *check;
    burnish_span algorithm;
} key_type;

/*@ requires is_file(file); assigns \nothing; */
static int judge_type(const burnish_key_file *file, const key_type *type) {
    if (type->check != NULL)
        return type->check(file);
    if (file->container != BURNISH_KEY_WRAPPED || !burnish_span_is(file->algorithm, type->algorithm))
        return BURNISH_ERROR_KEY_WRONG_TYPE;
    return file->parameters.len == 0 ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_DER;
}

/*@ requires writable(scratch, BURNISH_MAX_KEY_DER);
    requires is_span(block->body);
    assigns *file, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> is_file_in(file, scratch, BURNISH_MAX_KEY_DER); */
static int read_block(burnish_key_file *file, burnish_key_kind wanted, const key_type *type,
                      const burnish_pem_block *block, uint8_t *scratch) {
    size_t len = 0;
    int status = judge_label(block->label, wanted);
    if (status == BURNISH_OK)
        status = burnish_pem_decode(scratch, BURNISH_MAX_KEY_DER, &len, block);
    if (status == BURNISH_OK)
        status = read_der(file, wanted, (burnish_span){scratch, len});
    return status == BURNISH_OK ? judge_type(file, type) : status;
}

/* How near a block is to being the wanted key. Above WRONG_TYPE it may be that key, so the search stops. */
enum { NO_KEY, CERTIFICATE, OTHER_KIND, WRONG_TYPE, CANDIDATE };

/*@ assigns \nothing; ensures status == BURNISH_OK ==> \result == CANDIDATE; */
static int nearness(int status) {
    switch (status) {
    case BURNISH_ERROR_KEY_NOT_FOUND:
        return NO_KEY;
    case BURNISH_ERROR_KEY_IS_CERTIFICATE:
        return CERTIFICATE;
    case BURNISH_ERROR_KEY_IS_PUBLIC:
    case BURNISH_ERROR_KEY_IS_PRIVATE:
        return OTHER_KIND;
    case BURNISH_ERROR_KEY_WRONG_TYPE:
        return WRONG_TYPE;
    default:
        return CANDIDATE;
    }
}

/*@ requires writable(scratch, BURNISH_MAX_KEY_DER);
    requires is_span(text);
    assigns *file, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> is_file_in(file, scratch, BURNISH_MAX_KEY_DER); */
static int read_pem(burnish_key_file *file, burnish_key_kind wanted, const key_type *type, burnish_span text,
                    uint8_t *scratch) {
    int nearest = BURNISH_ERROR_KEY_NOT_FOUND;
    BURNISH_PUBLIC_ARRAY(char, label, BURNISH_PEM_MAX_LABEL + 1);
    burnish_pem_block block = {.label = label};
    /*@ loop invariant is_span(text);
        loop invariant nearest == BURNISH_OK ==> is_file_in(file, scratch, BURNISH_MAX_KEY_DER);
        loop assigns nearest, text, block.body, block.status, label[0 .. BURNISH_PEM_MAX_LABEL], *file,
        scratch[0 .. BURNISH_MAX_KEY_DER - 1]; */
    while (nearness(nearest) != CANDIDATE && burnish_pem_next(&text, &block)) {
        const int status = read_block(file, wanted, type, &block, scratch);
        nearest = nearness(status) > nearness(nearest) ? status : nearest;
    }
    return nearest;
}

/*@ requires is_span(data) && index < data.len; assigns \nothing; */
static uint8_t peek_at(burnish_span data, size_t index) {
    return burnish_der_peek((burnish_span){data.data + index, 1});
}

/* A sequence's tag is also the character 0, but no text goes on as a key's DER does. */
/*@ requires is_span(data); assigns \nothing; */
static bool is_der(burnish_span data) {
    if (burnish_der_peek(data) != SEQUENCE)
        return false;
    if (data.len < 5)
        return true;
    const uint8_t length = peek_at(data, 1);
    if (length >= 0x80 && length <= 0x84)
        return true;
    const uint8_t tag = peek_at(data, 2);
    return tag == INTEGER || (tag == SEQUENCE && peek_at(data, 4) == BURNISH_DER_IDENTIFIER);
}

/*@ requires writable(scratch, BURNISH_MAX_KEY_DER);
    requires is_input(data.data, data.len);
    assigns *file, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> was_read_from(file, data, scratch); */
static int find(burnish_key_file *file, burnish_key_kind kind, const key_type *type, burnish_span data,
                uint8_t scratch[BURNISH_MAX_KEY_DER]) {
    *file = (burnish_key_file){0};
    memset(scratch, 0, BURNISH_MAX_KEY_DER); /* A proof then need not follow how much of it is filled. */
    if (burnish_is_missing(data.data, data.len))
        return BURNISH_ERROR_NULL_POINTER;
    if (!is_der(data))
        return read_pem(file, kind, type, data, burnish_bounded(scratch, BURNISH_MAX_KEY_DER));
    const int status = read_der(file, kind, data);
    return status == BURNISH_OK ? judge_type(file, type) : status;
}

int burnish_key_file_find(burnish_key_file *file, burnish_key_kind kind, burnish_key_check *check,
                          burnish_span data, uint8_t scratch[BURNISH_MAX_KEY_DER]) {
    return find(file, kind, &(key_type){.check = check}, data, scratch);
}

int burnish_key_file_find_algorithm(burnish_key_file *file, burnish_key_kind kind, burnish_span algorithm,
                                    burnish_span data, uint8_t scratch[BURNISH_MAX_KEY_DER]) {
    return find(file, kind, &(key_type){.algorithm = algorithm}, data, scratch);
}

void burnish_key_file_wrap(burnish_der_writer *der, burnish_key_kind kind, burnish_span algorithm,
                           burnish_span parameters) {
    static const uint8_t no_unused_bits[] = {0};
    if (kind == BURNISH_PUBLIC_KEY)
        burnish_der_prepend(der, no_unused_bits, sizeof no_unused_bits);
    burnish_der_wrap(der, kind == BURNISH_PUBLIC_KEY ? BURNISH_DER_BIT_STRING : BURNISH_DER_OCTET_STRING, 0);

    const size_t key_len = der->len;
    burnish_der_prepend(der, parameters.data, parameters.len);
    burnish_der_prepend(der, algorithm.data, algorithm.len);
    burnish_der_wrap(der, BURNISH_DER_IDENTIFIER, key_len + parameters.len);
    burnish_der_wrap(der, SEQUENCE, key_len);
    if (kind == BURNISH_PRIVATE_KEY)
        burnish_der_prepend_zero(der);
    burnish_der_wrap(der, SEQUENCE, 0);
}

int burnish_key_file_write(uint8_t *out, size_t capacity, size_t *len, const burnish_der_writer *der,
                           const char *label) {
    if (der->len > der->capacity)
        return BURNISH_ERROR_KEY_TOO_LARGE;
    const burnish_span bytes = {der->buffer + der->capacity - der->len, der->len};
    const size_t size = label == NULL ? bytes.len : burnish_pem_size(label, bytes.len);
    *len = size;
    if (out == NULL)
        return BURNISH_OK;
    if (capacity < size)
        return BURNISH_ERROR_OUTPUT_LENGTH;
    if (label == NULL)
        memcpy(out, bytes.data, bytes.len);
    else
        burnish_pem_encode(out, size, label, bytes);
    return BURNISH_OK;
}
