#include "common/secret.h"

#include <string.h>

#if defined(BURNISH_VALGRIND)
#include <valgrind/memcheck.h>
#endif

/*@ requires \valid((char *)data + (0 .. len - 1)); assigns ((char *)data)[0 .. len - 1]; */
void burnish_wipe(void *data, size_t len) {
#if defined(__GNUC__)
    if (len != 0)
        memset(data, 0, len);
    __asm__("" : : "r"(data) : "memory"); /* It has no output, and so is volatile. */
#else
    for (volatile uint8_t *byte = data; len != 0; len--)
        *byte++ = 0;
#endif
}

uint64_t burnish_mask_if_same_bytes(const uint8_t *x, const uint8_t *y, size_t len) {
    uint64_t difference = 0;
    /*@ loop assigns i, difference; */
    for (size_t i = 0; i < len / 8; i++) {
        uint64_t words[2];
        memcpy(&words[0], x + 8 * i, 8);
        memcpy(&words[1], y + 8 * i, 8);
        difference |= words[0] ^ words[1];
    }
    /*@ loop assigns i, difference; */
    for (size_t i = len - len % 8; i < len; i++)
        difference |= (uint64_t)(x[i] ^ y[i]);
    return burnish_mask_if_zero(difference);
}

BURNISH_NOINLINE uint64_t burnish_declassify(uint64_t value) {
#if defined(BURNISH_VALGRIND)
    VALGRIND_MAKE_MEM_DEFINED(&value, sizeof value);
#endif
    return value;
}

BURNISH_NOINLINE void burnish_declassify_bytes(const void *data, size_t len) {
#if defined(BURNISH_VALGRIND)
    VALGRIND_MAKE_MEM_DEFINED(data, len);
#endif
    (void)data, (void)len;
}

BURNISH_NOINLINE void *burnish_bounded(void *array, size_t size) {
    (void)size;
    return array;
}
