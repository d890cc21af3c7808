/* Key files of any family: PEM or DER around PKCS#8 (RFC 5958), SubjectPublicKeyInfo (RFC 5280), or the bare
 * key. A family reads and writes only what is inside. */
#ifndef BURNISH_ENCODING_KEY_FILE_H
#define BURNISH_ENCODING_KEY_FILE_H

#include "burnish.h"
#include "encoding/der.h"

/* Room for the DER of the largest key. */
enum { BURNISH_MAX_KEY_DER = 8192 };

typedef enum { BURNISH_PUBLIC_KEY, BURNISH_PRIVATE_KEY } burnish_key_kind;

typedef struct {
    /* The older formats are bare: they name no algorithm, and have only `key`. */
    enum { BURNISH_KEY_WRAPPED, BURNISH_KEY_PKCS1, BURNISH_KEY_SEC1, BURNISH_KEY_DSA } container;
    burnish_span algorithm;  /* The contents of the object identifier. */
    burnish_span parameters; /* Whatever follows that in the AlgorithmIdentifier. */
    burnish_span key;
    burnish_span public_key; /* What version 2 of PKCS#8 may add. Its data is null if there is none. */
} burnish_key_file;

/*@ predicate is_file(burnish_key_file *f) =
        is_span(f->algorithm) && is_span(f->parameters) && is_span(f->key) && is_span(f->public_key);
    predicate is_file_in(burnish_key_file *f, uint8_t *p, integer len) =
        lies_in(f->algorithm.data, f->algorithm.len, p, len) && lies_in(f->key.data, f->key.len, p, len) &&
        lies_in(f->parameters.data, f->parameters.len, p, len) &&
        lies_in(f->public_key.data, f->public_key.len, p, len);
    predicate was_read_from(burnish_key_file *f, burnish_span data, uint8_t *scratch) =
        is_file_in(f, scratch, BURNISH_MAX_KEY_DER) || (is_span(data) && is_file_in(f, data.data, data.len));
 */

/* A family's verdict on a key's algorithm: BURNISH_OK, BURNISH_ERROR_KEY_WRONG_TYPE, or something more exact.
 */
typedef int burnish_key_check(const burnish_key_file *file);

/* Reads the first key of this kind whose type is not wrong. The spans point into `data` or into `scratch`,
 * which the caller wipes. */
/*@ requires writable(scratch, BURNISH_MAX_KEY_DER);
    requires is_input(data.data, data.len);
    assigns *file, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> was_read_from(file, data, scratch); */
int burnish_key_file_find(burnish_key_file *file, burnish_key_kind kind, burnish_key_check *check,
                          burnish_span data, uint8_t scratch[BURNISH_MAX_KEY_DER]);

/* The same, for an algorithm that has no parameters. */
/*@ requires writable(scratch, BURNISH_MAX_KEY_DER);
    requires is_input(data.data, data.len);
    assigns *file, scratch[0 .. BURNISH_MAX_KEY_DER - 1];
    ensures \result == BURNISH_OK ==> was_read_from(file, data, scratch); */
int burnish_key_file_find_algorithm(burnish_key_file *file, burnish_key_kind kind, burnish_span algorithm,
                                    burnish_span data, uint8_t scratch[BURNISH_MAX_KEY_DER]);

/* Turns the key that `der` holds into PKCS#8 or SubjectPublicKeyInfo. */
/*@ assigns der->len, der->buffer[0 .. der->capacity - 1]; */
void burnish_key_file_wrap(burnish_der_writer *der, burnish_key_kind kind, burnish_span algorithm,
                           burnish_span parameters);

/* Finishes a public _save call: gives out `der` as it is, or as PEM if there is a label. */
/*@ requires is_output(out, capacity);
    requires readable(der->buffer, der->capacity) && der->len > 0;
    assigns *len, out[0 .. capacity - 1]; */
int burnish_key_file_write(uint8_t *out, size_t capacity, size_t *len, const burnish_der_writer *der,
                           const char *label);

#endif
