/* Words of either byte order at any alignment. Compilers turn each into one access, and perhaps a byte swap.
 */
#ifndef BURNISH_COMMON_BYTES_H
#define BURNISH_COMMON_BYTES_H

#include <stddef.h>
#include <stdint.h>

/*@ requires \valid_read(p + (0 .. 3)); assigns \nothing; */
static inline uint32_t burnish_load_be32(const uint8_t *p) {
    return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}

/*@ requires \valid_read(p + (0 .. 7)); assigns \nothing; */
static inline uint64_t burnish_load_be64(const uint8_t *p) {
    return (uint64_t)burnish_load_be32(p) << 32 | burnish_load_be32(p + 4);
}

/*@ requires \valid(p + (0 .. 3)); assigns p[0 .. 3]; */
static inline void burnish_store_be32(uint8_t *p, uint32_t x) {
    p[0] = (uint8_t)(x >> 24);
    p[1] = (uint8_t)(x >> 16);
    p[2] = (uint8_t)(x >> 8);
    p[3] = (uint8_t)x;
}

/*@ requires \valid(p + (0 .. 7)); assigns p[0 .. 7]; */
static inline void burnish_store_be64(uint8_t *p, uint64_t x) {
    burnish_store_be32(p, (uint32_t)(x >> 32));
    burnish_store_be32(p + 4, (uint32_t)x);
}

/*@ requires \valid_read(p + (0 .. 3)); assigns \nothing; */
static inline uint32_t burnish_load_le32(const uint8_t *p) {
    return (uint32_t)p[3] << 24 | (uint32_t)p[2] << 16 | (uint32_t)p[1] << 8 | p[0];
}

static inline void burnish_store_le32(uint8_t *p, uint32_t x) {
    p[0] = (uint8_t)x;
    p[1] = (uint8_t)(x >> 8);
    p[2] = (uint8_t)(x >> 16);
    p[3] = (uint8_t)(x >> 24);
}

static inline void burnish_load_le64_array(uint64_t *words, const uint8_t *p, size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++, p += 8)
        words[i] = (uint64_t)burnish_load_le32(p + 4) << 32 | burnish_load_le32(p);
}

static inline void burnish_store_le64_array(uint8_t *p, const uint64_t *words, size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++, p += 8) {
        const uint64_t word = words[i];
        burnish_store_le32(p, (uint32_t)word);
        burnish_store_le32(p + 4, (uint32_t)(word >> 32));
    }
}

#endif
