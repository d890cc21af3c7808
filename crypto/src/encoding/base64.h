/* The alphabet of RFC 4648, section 4, by arithmetic: a table would show the cache a secret. */
#ifndef BURNISH_ENCODING_BASE64_H
#define BURNISH_ENCODING_BASE64_H

#include "common/secret.h"

enum { BURNISH_BASE64_NONE = 64 };

static inline uint64_t burnish_mask_if_between(uint8_t x, uint8_t first, uint8_t last) {
    return burnish_mask_of_bit(((first - UINT64_C(1) - x) & (x - UINT64_C(1) - last)) >> 63);
}

/* From 0 to 63, or BURNISH_BASE64_NONE. */
/*@ assigns \nothing; */
static inline uint8_t burnish_base64_value(uint8_t c) {
    uint64_t value = BURNISH_BASE64_NONE;
    value = burnish_select(burnish_mask_if_between(c, 'A', 'Z'), (uint8_t)(c - 'A'), value);
    value = burnish_select(burnish_mask_if_between(c, 'a', 'z'), (uint8_t)(c - 'a' + 26), value);
    value = burnish_select(burnish_mask_if_between(c, '0', '9'), (uint8_t)(c - '0' + 52), value);
    value = burnish_select(burnish_mask_if_equal(c, '+'), 62, value);
    return (uint8_t)burnish_select(burnish_mask_if_equal(c, '/'), 63, value);
}

/*@ assigns \nothing; */
static inline uint8_t burnish_base64_digit(uint8_t value) {
    uint64_t c = (uint8_t)(value + 'A');
    c = burnish_select(burnish_mask_if_between(value, 26, 51), (uint8_t)(value - 26 + 'a'), c);
    c = burnish_select(burnish_mask_if_between(value, 52, 61), (uint8_t)(value - 52 + '0'), c);
    c = burnish_select(burnish_mask_if_equal(value, 62), '+', c);
    return (uint8_t)burnish_select(burnish_mask_if_equal(value, 63), '/', c);
}

#endif
