/* Both languages let a program make small threads, and neither survives an overflow in native code. */
#define _GNU_SOURCE /* pthread_getattr_np */
#include "algorithms.h"

#if defined(__linux__)
#include <pthread.h>

/* Signing with ML-DSA-87 takes 126 KiB. The rest is for the binding's buffers, and Java's guard pages. */
enum { NEEDED = 176 * 1024 };

static uintptr_t find_lowest_address(void) {
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)lowest;
}

bool any_key_has_stack(void) {
    static _Thread_local bool is_known;
    static _Thread_local uintptr_t lowest;
    if (!is_known) {
        lowest = find_lowest_address();
        is_known = true;
    }
    /* On a coroutine's own stack the difference is huge, or wraps to be. */
    return (uintptr_t)__builtin_frame_address(0) - lowest >= NEEDED;
}

#else
bool any_key_has_stack(void) { return true; }
#endif
