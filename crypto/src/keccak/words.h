/* Moving bytes into and out of a state whose words are `stride` apart (FIPS 202, section B.1). */
#ifndef BURNISH_KECCAK_WORDS_H
#define BURNISH_KECCAK_WORDS_H

#include "common/buffer.h"
#include "common/bytes.h"

#include <string.h>

/*@ predicate keccak_has(uint64_t *words, integer stride, integer end) =
        (stride == 1 || stride == 4) && \valid_read(words + (0 .. 24 * stride)) && end <= 200; */

/*@ requires \valid_read(in + (0 .. 7)); assigns \nothing; */
static inline uint64_t keccak_load_word(const uint8_t *in) {
    return (uint64_t)burnish_load_le32(in + 4) << 32 | burnish_load_le32(in);
}

/*@ requires \valid(out + (0 .. 7)); assigns out[0 .. 7]; */
static inline void keccak_store_word(uint8_t *out, uint64_t word) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(out, &word, sizeof word); /* In a loop, gcc would vectorize the eight single bytes. */
#else
    burnish_store_le64_array(out, &word, 1);
#endif
}

/*@ requires keccak_has(words, stride, offset + 1) && \valid(words + (0 .. 24 * stride));
    assigns words[0 .. 24 * stride]; */
static inline void keccak_xor_byte(uint64_t *words, size_t stride, size_t offset, uint8_t byte) {
    words[offset / 8 * stride] ^= (uint64_t)byte << offset % 8 * 8;
}

/*@ requires keccak_has(words, stride, offset + 1); assigns \nothing; */
static inline uint8_t keccak_byte(const uint64_t *words, size_t stride, size_t offset) {
    return (uint8_t)(words[offset / 8 * stride] >> offset % 8 * 8);
}

/*@ requires keccak_has(words, stride, offset + len) && \valid(words + (0 .. 24 * stride));
    requires readable(in, len);
    assigns words[0 .. 24 * stride]; */
static inline void keccak_xor_bytes(uint64_t *words, size_t stride, size_t offset, const uint8_t *in,
                                    size_t len) {
    /*@ loop invariant len <= \at(len, Pre) && offset + len == \at(offset + len, Pre);
        loop invariant in == \at(in + len, Pre) - len;
        loop assigns len, offset, in, words[0 .. 24 * stride]; */
    for (; len != 0 && offset % 8 != 0; len--)
        keccak_xor_byte(words, stride, offset++, *in++);
    /*@ loop assigns i, words[0 .. 24 * stride]; */
    for (size_t i = 0; i < len / 8; i++)
        words[(offset / 8 + i) * stride] ^= keccak_load_word(in + 8 * i);
    /*@ loop assigns i, words[0 .. 24 * stride]; */
    for (size_t i = len - len % 8; i < len; i++)
        keccak_xor_byte(words, stride, offset + i, in[i]);
}

/*@ requires keccak_has(words, stride, offset + len) && writable(out, len);
    assigns out[0 .. len - 1]; */
static inline void keccak_extract_bytes(uint8_t *out, const uint64_t *words, size_t stride, size_t offset,
                                        size_t len) {
    /*@ loop invariant len <= \at(len, Pre) && offset + len == \at(offset + len, Pre);
        loop invariant out == \at(out + len, Pre) - len;
        loop assigns len, offset, out, \at(out, Pre)[0 .. \at(len, Pre) - 1]; */
    for (; len != 0 && offset % 8 != 0; len--)
        *out++ = keccak_byte(words, stride, offset++);
    /*@ loop assigns i, out[0 .. len - 1]; */
    for (size_t i = 0; i < len / 8; i++)
        keccak_store_word(out + 8 * i, words[(offset / 8 + i) * stride]);
    /*@ loop assigns i, out[0 .. len - 1]; */
    for (size_t i = len - len % 8; i < len; i++)
        out[i] = keccak_byte(words, stride, offset + i);
}

/* Section 5.1. The message's last block has `used` bytes, which is less than the rate. */
/*@ requires keccak_has(words, stride, rate) && \valid(words + (0 .. 24 * stride)) && used < rate;
    assigns words[0 .. 24 * stride]; */
static inline void keccak_pad(uint64_t *words, size_t stride, size_t used, size_t rate, uint8_t suffix) {
    keccak_xor_byte(words, stride, used, suffix);
    keccak_xor_byte(words, stride, rate - 1, 0x80);
}

#endif
