#include "encoding/pem.h"

#include "burnish.h"
#include "encoding/base64.h"

#include <string.h>

enum { DIGITS_PER_LINE = 64, END_OF_TEXT = -1 };
static const char BEGIN[] = "-----BEGIN ", END[] = "-----END ", DASHES[] = "-----";

/* A digit of the key is only ever compared with marks that no digit is, except after a backslash. */
/*@ assigns \nothing; */
static bool is_mark(uint8_t c, char mark) {
    return burnish_declassify(burnish_mask_if_equal(c, (uint8_t)mark)) != 0;
}

/*@ requires is_span(*text) && text->len > 0; assigns *text; ensures is_rest(*text, \old(*text)); */
static uint8_t take(burnish_span *text) {
    text->len--;
    return *text->data++;
}

/* The next character of a boundary or a header, which is public. Skipping zeros reads UTF-16 too. */
/*@ requires is_span(*text); assigns *text; ensures is_rest(*text, \old(*text)); */
static int take_public(burnish_span *text) {
    /*@ loop invariant is_rest(*text, \at(*text, Pre)); loop assigns *text; */
    while (text->len != 0) {
        const uint8_t c = (uint8_t)burnish_declassify(take(text));
        if (c != 0)
            return c;
    }
    return END_OF_TEXT;
}

/* Moves past `expected` if the text starts with it. A character that differs is not revealed. */
/*@ requires is_span(*text);
    assigns *text;
    ensures is_rest(*text, \old(*text)) && (\result || text->len == \old(text->len)); */
static bool skip(burnish_span *text, const char *expected) {
    burnish_span rest = *text;
    /*@ loop unroll 12; loop invariant is_rest(rest, *text); loop assigns expected, rest; */
    for (; *expected != '\0'; expected++) {
        if (rest.len > 1 && is_mark(rest.data[0], '\0'))
            take(&rest);
        if (rest.len == 0 || !is_mark(take(&rest), *expected))
            return false;
    }
    *text = rest;
    return true;
}

/* Moves to just before the next dash. */
/*@ requires is_span(*text); assigns *text; ensures is_rest(*text, \old(*text)); */
static void find_dash(burnish_span *text) {
    /*@ loop invariant is_rest(*text, \at(*text, Pre)); loop assigns *text; */
    while (text->len != 0 && !is_mark(text->data[0], '-'))
        take(text);
}

/* Reads a label and the dashes after it. */
/*@ requires is_span(*text);
    assigns *text, label[0 .. BURNISH_PEM_MAX_LABEL];
    ensures is_rest(*text, \old(*text)); */
static bool read_label(burnish_span *text, char *label) {
    /*@ loop invariant len <= BURNISH_PEM_MAX_LABEL;
        loop invariant is_rest(*text, \at(*text, Pre));
        loop assigns len, *text, label[0 .. BURNISH_PEM_MAX_LABEL]; */
    for (size_t len = 0;; len++) {
        label[len] = '\0';
        if (skip(text, DASHES))
            return true;
        const int c = take_public(text);
        if (c < ' ' || c > '~' || len >= BURNISH_PEM_MAX_LABEL)
            return false;
        label[len] = (char)c;
    }
}

/* The status of a block, from what follows END. */
/*@ requires is_span(text); assigns \nothing; */
static int judge_end(burnish_span text, const char *expected) {
    BURNISH_PUBLIC_ARRAY(char, label, BURNISH_PEM_MAX_LABEL + 1);
    if (!read_label(&text, label))
        return BURNISH_ERROR_KEY_TRUNCATED;
    return strcmp(label, expected) == 0 ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_PEM;
}

/* Moves to the next boundary, and gives the status of the block that it ends. */
/*@ requires is_span(*text); assigns *text; ensures is_rest(*text, \old(*text)); */
static int skip_body(burnish_span *text, const char *label) {
    /*@ loop invariant is_rest(*text, \at(*text, Pre)); loop assigns *text; */
    for (find_dash(text); text->len != 0; take(text), find_dash(text)) {
        burnish_span rest = *text;
        if (skip(&rest, BEGIN))
            break;
        if (skip(&rest, END))
            return judge_end(rest, label);
    }
    return BURNISH_ERROR_KEY_TRUNCATED;
}

/* Moves past the next BEGIN line. */
/*@ requires is_span(*text);
    assigns *text, label[0 .. BURNISH_PEM_MAX_LABEL];
    ensures is_rest(*text, \old(*text)); */
static bool find_begin(burnish_span *text, char *label) {
    /*@ loop invariant is_rest(*text, \at(*text, Pre));
        loop assigns *text, label[0 .. BURNISH_PEM_MAX_LABEL]; */
    for (find_dash(text); text->len != 0; take(text), find_dash(text)) {
        burnish_span rest = *text;
        if (!skip(&rest, BEGIN))
            continue;
        if (!read_label(&rest, label)) {
            if (rest.len != 0)
                continue;
            label[0] = '\0';
        }
        *text = rest;
        return true;
    }
    return false;
}

bool burnish_pem_next(burnish_span *text, burnish_pem_block *block) {
    if (!find_begin(text, block->label))
        return false;
    const burnish_span start = *text;
    block->status = skip_body(text, block->label);
    block->body = (burnish_span){start.data, start.len - text->len};
    return true;
}

/* Headers (RFC 1421) are lines with a colon, ahead of the digits. Returns whether one says ENCRYPTED. */
/*@ requires is_span(*body); assigns *body; ensures is_rest(*body, \old(*body)); */
static bool skip_headers(burnish_span *body) {
    size_t end = 0;
    bool in_header = false;
    /*@ loop invariant end <= body->len; loop assigns i, in_header, end; */
    for (size_t i = 0; i < body->len; i++) {
        const uint8_t c = body->data[i];
        in_header = in_header ? !is_mark(c, '\n') && !is_mark(c, '\r') : is_mark(c, ':');
        end = in_header ? i + 1 : end;
    }
    if (end == 0)
        return false;
    burnish_span headers = {body->data, end};
    *body = (burnish_span){body->data + end, body->len - end};
    /*@ loop invariant is_span(headers); loop assigns headers; */
    for (; headers.len != 0; take(&headers)) {
        if (skip(&headers, ",ENCRYPTED"))
            return true;
    }
    return false;
}

/* White space, the zeros of UTF-16, a no-break space, or an escape in a key that was kept in JSON or a
 * variable.
 */
/*@ requires is_span(*body) && body->len > 0; assigns *body; ensures is_rest(*body, \old(*body)); */
static bool skip_blank(burnish_span *body) {
    const uint8_t c = (uint8_t)burnish_declassify(take(body)); /* It is not a digit. */
    if (c == '\\')
        return skip(body, "n") || skip(body, "r") || (body->len != 0 && is_mark(body->data[0], '/'));
    return c == 0 || c == ' ' || (c >= '\t' && c <= '\r') || c == 0xa0 || (c == 0xc2 && skip(body, "\xa0"));
}

/*@ requires is_span(body); assigns *len, out[0 .. capacity - 1]; ensures *len <= capacity; */
static int decode_digits(uint8_t *out, size_t capacity, size_t *len, burnish_span body) {
    size_t digits = 0, padding = 0;
    uint32_t pending = 0;
    /*@ loop invariant *len <= capacity;
        loop invariant is_span(body);
        loop assigns body, digits, padding, pending, *len, out[0 .. capacity - 1]; */
    for (*len = 0; body.len != 0;) {
        const uint8_t value = burnish_base64_value(body.data[0]);
        /* Where the digits are is layout. */
        if (burnish_declassify(value & BURNISH_BASE64_NONE)) {
            if (skip(&body, "="))
                padding++;
            else if (!skip_blank(&body))
                return BURNISH_ERROR_KEY_BAD_PEM;
            continue;
        }
        if (padding != 0)
            return BURNISH_ERROR_KEY_BAD_PEM;
        take(&body);
        pending = pending << 6 | value;
        if (digits++ % 4 == 0)
            continue;
        if (*len >= capacity)
            return BURNISH_ERROR_KEY_TOO_LARGE;
        out[(*len)++] = (uint8_t)(pending >> (0 - 2 * digits) % 8);
    }
    /* The DER's own length shows whether digits are missing, so the padding may be. */
    return padding <= 2 ? BURNISH_OK : BURNISH_ERROR_KEY_BAD_PEM;
}

int burnish_pem_decode(uint8_t *out, size_t capacity, size_t *len, const burnish_pem_block *block) {
    burnish_span body = block->body;
    if (skip_headers(&body))
        return BURNISH_ERROR_KEY_ENCRYPTED;
    return block->status == BURNISH_OK ? decode_digits(out, capacity, len, body) : block->status;
}

size_t burnish_pem_size(const char *label, size_t len) {
    const size_t digits = (len + 2) / 3 * 4, lines = (digits + DIGITS_PER_LINE - 1) / DIGITS_PER_LINE;
    return strlen(BEGIN) + strlen(END) + 2 * (strlen(label) + strlen(DASHES) + 1) + digits + lines;
}

/* These write at `at`, and give the position that follows. */
/*@ requires writable(out, capacity); assigns out[0 .. capacity - 1]; */
static size_t write_byte(uint8_t *out, size_t capacity, size_t at, uint8_t byte) {
    if (at < capacity)
        out[at] = byte;
    return at + 1;
}

/*@ requires writable(out, capacity); assigns out[0 .. capacity - 1]; */
static size_t write_text(uint8_t *out, size_t capacity, size_t at, const char *text) {
    /*@ loop unroll 16; loop assigns at, text, out[0 .. capacity - 1]; */
    for (; *text != '\0'; text++)
        at = write_byte(out, capacity, at, (uint8_t)*text);
    return at;
}

/*@ requires writable(out, capacity); assigns out[0 .. capacity - 1]; */
static size_t write_boundary(uint8_t *out, size_t capacity, size_t at, const char *start, const char *label) {
    at = write_text(out, capacity, at, start);
    at = write_text(out, capacity, at, label);
    return write_text(out, capacity, at, "-----\n");
}

void burnish_pem_encode(uint8_t *out, size_t capacity, const char *label, burnish_span der) {
    size_t at = write_boundary(out, capacity, 0, BEGIN, label);
    /*@ loop assigns i, at, out[0 .. capacity - 1]; */
    for (size_t i = 0; i < der.len; i += 3) {
        uint32_t group = 0;
        /*@ loop assigns j, group; */
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < der.len ? der.data[i + j] : 0);
        /*@ loop assigns j, at, out[0 .. capacity - 1]; */
        for (size_t j = 0; j < 4; j++) {
            const uint8_t digit = burnish_base64_digit(group >> (18 - 6 * j) & 63);
            at = write_byte(out, capacity, at, i + j <= der.len ? digit : '=');
        }
        if ((i / 3 + 1) % (DIGITS_PER_LINE / 4) == 0 || i + 3 >= der.len)
            at = write_byte(out, capacity, at, '\n');
    }
    write_boundary(out, capacity, at, END, label);
}
