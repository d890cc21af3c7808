/* Working with secrets: masks in place of branches, and what the timing proof needs to be told. */
#ifndef BURNISH_COMMON_SECRET_H
#define BURNISH_COMMON_SECRET_H

#include "burnish.h"
#include "common/buffer.h"

#include <stdbool.h>

#if defined(__GNUC__)
#define BURNISH_NOINLINE __attribute__((noinline))
#define BURNISH_INLINE inline __attribute__((always_inline))
#else
#define BURNISH_NOINLINE
#define BURNISH_INLINE inline
#endif

/* For a loop whose count is a small constant. */
#define BURNISH_UNROLLED _Pragma("GCC unroll 25")

/* The same value, but the compiler knows nothing of it, and so cannot turn a mask into a branch. */
/*@ assigns \nothing; */
static inline uint64_t burnish_opaque(uint64_t value) {
#if defined(__GNUC__)
    __asm__("" : "+r"(value));
    return value;
#else
    volatile uint64_t hidden = value;
    return hidden;
#endif
}

/* A public index into a table of back ends. The timing proof needs to see the bound, and the table being
 * read, even where the compiler knows better. */
static inline size_t burnish_clamped(size_t index, size_t last) {
    const uint64_t hidden = burnish_opaque(index);
    return (size_t)burnish_opaque(hidden <= last ? hidden : last);
}

/* Defines `name()`, which gives a function's address. On AArch64 the timing proof knows such an address only
 * if it is read from a table. */
#define BURNISH_DEFINE_ADDRESS(type, name, function)                                                         \
    static type *name(void) {                                                                                \
        static type *const table[] = {function, NULL};                                                       \
        return table[burnish_clamped(0, 1)];                                                                 \
    }

/* A mask is all ones for true and zero for false. */
/*@ assigns \nothing; */
static inline uint64_t burnish_mask_of_bit(uint64_t bit) { return burnish_opaque(0 - bit); }
/*@ assigns \nothing; */
static inline uint64_t burnish_mask_if_zero(uint64_t x) { return burnish_mask_of_bit((~x & (x - 1)) >> 63); }
/*@ assigns \nothing; */
static inline uint64_t burnish_mask_if_equal(uint64_t x, uint64_t y) { return burnish_mask_if_zero(x ^ y); }
static inline uint64_t burnish_mask_if_less(uint64_t x, uint64_t y) {
    return burnish_mask_of_bit((x ^ ((x ^ y) | ((x - y) ^ x))) >> 63);
}
/*@ assigns \nothing; */
static inline uint64_t burnish_select(uint64_t mask, uint64_t if_set, uint64_t if_clear) {
    return (mask & if_set) | (~mask & if_clear);
}

/*@ requires readable(x, len); requires readable(y, len); assigns \nothing; */
uint64_t burnish_mask_if_same_bytes(const uint8_t *x, const uint8_t *y, size_t len);

/* Returns its argument, which is public from here on. Nothing else makes a secret public, to the timing proof
 * or to valgrind. Say at each call why the value may be known. */
/*@ assigns \nothing; ensures \result == value; */
uint64_t burnish_declassify(uint64_t value);

/* The same for bytes in memory. */
/*@ assigns \nothing; */
void burnish_declassify_bytes(const void *data, size_t len);

/* Returns `array`, and tells the timing proof that every access through the result stays within `size` bytes.
 * That is C's own rule, but machine code does not show where a local array ends. */
/*@ assigns \result \from array; ensures \result == array; */
void *burnish_bounded(void *array, size_t size);

/* A local array for loops whose lengths vary. `name` is a pointer. */
#define BURNISH_ARRAY(type, name, count)                                                                     \
    type name##_storage[count];                                                                              \
    type *const name = burnish_bounded(name##_storage, sizeof name##_storage)

/* For loops that are unrolled, but not wholly by clang or in a build for size. */
#if defined(__clang__) || defined(__OPTIMIZE_SIZE__)
#define BURNISH_UNROLLED_ARRAY BURNISH_ARRAY
#else
#define BURNISH_UNROLLED_ARRAY(type, name, count) type name[count]
#endif

/* A BURNISH_ARRAY for public values. What a local array holds at first counts as secret, so it starts as
 * zero. */
#define BURNISH_PUBLIC_ARRAY(type, name, count)                                                              \
    type name##_storage[count] = {0};                                                                        \
    type *const name = burnish_bounded(name##_storage, sizeof name##_storage)

/* A BURNISH_ARRAY that is aligned for vectors. With _Alignas, the proof would run once for each alignment of
 * the stack. */
#define BURNISH_ALIGNED_ARRAY(type, name, count)                                                             \
    BURNISH_ARRAY(uint8_t, name##_bytes, sizeof(type) * (count) + 31);                                       \
    type *const name = (void *)(name##_bytes + (0 - (uintptr_t)name##_bytes) % 32)

/* Defines a function that wipes `size` bytes of the stack below its caller, where earlier callees have left
 * their arrays and spilled registers. The work before it must be in a BURNISH_NOINLINE function. */
#define BURNISH_DEFINE_STACK_WIPE(name, size)                                                                \
    BURNISH_NOINLINE void name(void) {                                                                       \
        uint8_t stack[size];                                                                                 \
        burnish_wipe(stack, sizeof stack);                                                                   \
    }

/* Returns the status, and zeroes the output unless that is BURNISH_OK. */
/*@ requires output == \null || \valid((char *)output + (0 .. len - 1));
    assigns ((char *)output)[0 .. len - 1];
    ensures \result == status; */
static inline int burnish_zero_on_failure(int status, void *output, size_t len) {
    if (status != BURNISH_OK && output != NULL)
        burnish_wipe(output, len);
    return status;
}

/*@ assigns \nothing; ensures \result <==> data == \null && len != 0; */
static inline bool burnish_is_missing(const void *data, size_t len) { return data == NULL && len != 0; }

#endif
