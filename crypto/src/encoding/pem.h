/* PEM (RFC 7468), read as leniently as is unambiguous. Time shows a block's layout but not its base64 digits.
 */
#ifndef BURNISH_ENCODING_PEM_H
#define BURNISH_ENCODING_PEM_H

#include "encoding/der.h"

enum { BURNISH_PEM_MAX_LABEL = 48 };

typedef struct {
    /* The caller's BURNISH_PEM_MAX_LABEL + 1 bytes. Empty if the text stops inside the BEGIN line. */
    char *label;
    burnish_span body;
    int status; /* Of the END line: it may be missing, or have another label. */
} burnish_pem_block;

/* Finds the next block, whatever surrounds it, and moves the text past it. */
/*@ requires \separated(text, block);
    requires is_span(*text);
    assigns *text, block->body, block->status, block->label[0 .. BURNISH_PEM_MAX_LABEL];
    ensures is_rest(*text, \old(*text));
    ensures \result ==> is_part(block->body, \old(*text)); */
bool burnish_pem_next(burnish_span *text, burnish_pem_block *block);
/*@ requires is_span(block->body);
    requires *len <= capacity;
    assigns *len, out[0 .. capacity - 1];
    ensures *len <= capacity; */
int burnish_pem_decode(uint8_t *out, size_t capacity, size_t *len, const burnish_pem_block *block);

/* Lines of 64 digits that end in LF, as OpenSSL writes them. What exceeds the capacity is dropped. */
/*@ assigns \nothing; */
size_t burnish_pem_size(const char *label, size_t len);
/*@ requires writable(out, capacity) && is_span(der); assigns out[0 .. capacity - 1]; */
void burnish_pem_encode(uint8_t *out, size_t capacity, const char *label, burnish_span der);

#endif
