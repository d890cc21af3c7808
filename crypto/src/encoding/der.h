/* Strict DER. Tags and lengths are public; contents may be secret, and are not branched on. */
#ifndef BURNISH_ENCODING_DER_H
#define BURNISH_ENCODING_DER_H

#include "common/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
    BURNISH_DER_INTEGER = 0x02,
    BURNISH_DER_BIT_STRING = 0x03,
    BURNISH_DER_OCTET_STRING = 0x04,
    BURNISH_DER_NULL = 0x05,
    BURNISH_DER_IDENTIFIER = 0x06,
    BURNISH_DER_SEQUENCE = 0x30,
    BURNISH_DER_CONSTRUCTED = 0x20,
    BURNISH_DER_CONTEXT = 0x80,
};

/* Bytes that are still to be read. A reader that succeeds moves past what it read; one that fails does not.
 */
typedef struct {
    const uint8_t *data;
    size_t len;
} burnish_span;

/*@ predicate is_span(burnish_span s) = readable(s.data, s.len);
    predicate is_rest(burnish_span s, burnish_span whole) =
        s.len <= whole.len && s.data == whole.data + (whole.len - s.len);
    predicate lies_in(uint8_t *p, integer len, uint8_t *whole, integer whole_len) =
        len <= 0 || (p == whole + (p - whole) && 0 <= p - whole <= whole_len - len);
    predicate is_part(burnish_span s, burnish_span whole) = lies_in(s.data, s.len, whole.data, whole.len); */

/* The next element's tag, or 0 at the end. */
/*@ requires readable(in.data, in.len); assigns \nothing; */
uint8_t burnish_der_peek(burnish_span in);
/* Whether the next element claims more bytes than there are. */
/*@ requires is_span(in); assigns \nothing; */
bool burnish_der_is_truncated(burnish_span in);
/* `contents` may be null. */
/*@ requires \valid(in) && \separated(in, contents);
    requires is_span(*in);
    assigns *in, *contents;
    ensures is_rest(*in, \old(*in));
    ensures contents != \null ==> (\result ? is_part(*contents, \old(*in)) : *contents == \old(*contents)); */
bool burnish_der_read(burnish_span *in, uint8_t tag, burnish_span *contents);
/* An integer that is not negative, as big-endian bytes that may start with one zero. */
/*@ requires \valid(in) && \valid(bytes) && \separated(in, bytes);
    requires is_span(*in);
    assigns *in, *bytes;
    ensures is_rest(*in, \old(*in));
    ensures \result ==> is_part(*bytes, \old(*in)) && bytes->len > 0; */
bool burnish_der_read_natural(burnish_span *in, burnish_span *bytes);
/* A string of whole bytes, under the given tag. */
/*@ requires \valid(in) && \valid(bytes) && \separated(in, bytes);
    requires is_span(*in);
    assigns *in, *bytes;
    ensures is_rest(*in, \old(*in));
    ensures \result ==> is_part(*bytes, \old(*in)); */
bool burnish_der_read_bits(burnish_span *in, uint8_t tag, burnish_span *bytes);
/* Compares bytes that are public, such as an identifier's. */
/*@ requires readable(span.data, span.len);
    requires readable(expected.data, expected.len);
    assigns \nothing; */
bool burnish_span_is(burnish_span span, burnish_span expected);

/* Fills a buffer from its end, so that an element's length is known when its header is written. */
typedef struct {
    uint8_t *buffer;
    size_t capacity;
    size_t len; /* Goes on counting if the buffer is full, and nothing more is written. */
} burnish_der_writer;

/* Clearing the buffer spares a proof from following how much of it is filled. */
/*@ assigns buffer[0 .. capacity - 1]; ensures \result.buffer == buffer; */
static inline burnish_der_writer burnish_der_start(uint8_t *buffer, size_t capacity) {
    memset(buffer, 0, capacity);
    return (burnish_der_writer){buffer, capacity, 0};
}

/*@ requires writable(out->buffer, out->capacity) && out->len + len <= SIZE_MAX;
    requires readable(bytes, len);
    assigns out->len, out->buffer[0 .. out->capacity - 1]; */
void burnish_der_prepend(burnish_der_writer *out, const uint8_t *bytes, size_t len);
/* Makes one element of all that has been written since out->len was `mark`. */
/*@ assigns out->len, out->buffer[0 .. out->capacity - 1]; */
void burnish_der_wrap(burnish_der_writer *out, uint8_t tag, size_t mark);
/* The integer 0, which is most formats' version. */
/*@ assigns out->len, out->buffer[0 .. out->capacity - 1]; */
void burnish_der_prepend_zero(burnish_der_writer *out);

#endif
