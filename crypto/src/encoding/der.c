#include "encoding/der.h"

#include "burnish.h"
#include "common/secret.h"

#include <string.h>

enum { LONG_FORM = 0x80, MOST_LENGTH_BYTES = 3 };

/* The structure of a key shows only the lengths of its numbers. */
/*@ requires is_span(in) && index < in.len; assigns \nothing; */
static uint8_t structure_byte(burnish_span in, size_t index) {
    return (uint8_t)burnish_declassify(in.data[index]);
}

typedef struct {
    enum { WHOLE, TRUNCATED, MALFORMED } state;
    size_t header_len, contents_len;
} element;

/*@ requires is_span(in);
    assigns \nothing;
    ensures \result.state == WHOLE ==> 0 < \result.header_len + \result.contents_len <= in.len; */
static element element_at(burnish_span in) {
    if (in.len < 2)
        return (element){.state = TRUNCATED};
    size_t header_len = 2, len = structure_byte(in, 1);
    if (len >= LONG_FORM) {
        const size_t count = len - LONG_FORM;
        if (count == 0 || count > MOST_LENGTH_BYTES)
            return (element){.state = MALFORMED};
        if (in.len < 2 + count)
            return (element){.state = TRUNCATED};
        /*@ loop invariant 2 <= header_len <= 2 + count; loop assigns len, header_len; */
        for (len = 0; header_len < 2 + count; header_len++)
            len = len << 8 | structure_byte(in, header_len);
        if (len < LONG_FORM || len >> 8 * (count - 1) == 0)
            return (element){.state = MALFORMED};
    }
    return (element){len <= in.len - header_len ? WHOLE : TRUNCATED, header_len, len};
}

uint8_t burnish_der_peek(burnish_span in) { return in.len == 0 ? 0 : structure_byte(in, 0); }

bool burnish_der_is_truncated(burnish_span in) { return element_at(in).state == TRUNCATED; }

bool burnish_der_read(burnish_span *in, uint8_t tag, burnish_span *contents) {
    if (burnish_der_peek(*in) != tag)
        return false;
    const element next = element_at(*in);
    if (next.state != WHOLE)
        return false;
    if (contents != NULL)
        *contents = (burnish_span){in->data + next.header_len, next.contents_len};
    in->data += next.header_len + next.contents_len;
    in->len -= next.header_len + next.contents_len;
    return true;
}

bool burnish_der_read_natural(burnish_span *in, burnish_span *bytes) {
    burnish_span rest = *in;
    if (!burnish_der_read(&rest, BURNISH_DER_INTEGER, bytes) || bytes->len == 0)
        return false;
    uint64_t is_wrong = burnish_mask_of_bit(bytes->data[0] >> 7);
    if (bytes->len > 1)
        is_wrong |= burnish_mask_if_zero((uint64_t)(bytes->data[0] | bytes->data[1] >> 7));
    /* No well-formed number is negative or has a needless zero in front. */
    if (burnish_declassify(is_wrong))
        return false;
    *in = rest;
    return true;
}

bool burnish_der_read_bits(burnish_span *in, uint8_t tag, burnish_span *bytes) {
    burnish_span rest = *in, contents = {0};
    if (!burnish_der_read(&rest, tag, &contents) || contents.len == 0 || structure_byte(contents, 0) != 0)
        return false;
    *bytes = (burnish_span){contents.data + 1, contents.len - 1};
    *in = rest;
    return true;
}

bool burnish_span_is(burnish_span span, burnish_span expected) {
    /* Identifiers and versions belong to the structure. */
    return span.len == expected.len &&
           burnish_declassify(burnish_mask_if_same_bytes(span.data, expected.data, span.len));
}

void burnish_der_prepend(burnish_der_writer *out, const uint8_t *bytes, size_t len) {
    out->len += len;
    if (len != 0 && out->len <= out->capacity)
        memcpy(out->buffer + out->capacity - out->len, bytes, len);
}

static void prepend_byte(burnish_der_writer *out, size_t value) {
    const uint8_t byte = (uint8_t)value;
    burnish_der_prepend(out, &byte, 1);
}

void burnish_der_wrap(burnish_der_writer *out, uint8_t tag, size_t mark) {
    size_t len = out->len - mark;
    if (len >= LONG_FORM) {
        size_t count = 0;
        /*@ loop unroll 8; */
        for (; len != 0; len >>= 8, count++)
            prepend_byte(out, len);
        len = LONG_FORM + count;
    }
    prepend_byte(out, len);
    prepend_byte(out, tag);
}

void burnish_der_prepend_zero(burnish_der_writer *out) {
    prepend_byte(out, 0);
    burnish_der_wrap(out, BURNISH_DER_INTEGER, out->len - 1);
}
