/* Each language lets a program make small threads, and none survives an overflow in native code. */
#define _GNU_SOURCE /* pthread_getattr_np */
#include "algorithms.h"

#if defined(__linux__)
#include <pthread.h>

/* Signing with ML-DSA-87 takes 126 KiB. The rest is for the binding's buffers, and Java's guard pages. */
enum { NEEDED = 176 * 1024 };

typedef struct {
    uintptr_t lowest;
    size_t size;
} extent;

static extent thread_stack(void) {
    static _Thread_local extent known;
    if (known.size == 0) {
        pthread_attr_t attributes;
        void *lowest = NULL;
        size_t size = SIZE_MAX;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &lowest, &size);
            pthread_attr_destroy(&attributes);
        }
        known = (extent){(uintptr_t)lowest, size};
    }
    return known;
}

/* On a coroutine's own stack the difference is huge, or wraps to be. */
static size_t room(void) { return (uintptr_t)__builtin_frame_address(0) - thread_stack().lowest; }

bool any_key_has_stack(void) { return room() >= NEEDED; }
bool any_key_is_in_coroutine(void) { return room() > thread_stack().size; }

#else
bool any_key_has_stack(void) { return true; }
bool any_key_is_in_coroutine(void) { return false; }
#endif
