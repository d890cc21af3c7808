#include "common/heap.h"

#if defined(BURNISH_FREESTANDING)
#include "burnish_platform.h"
#define ALLOCATE burnish_platform_allocate
#define RELEASE burnish_platform_release
#else
#include <stdlib.h>
#define ALLOCATE aligned_alloc
#define RELEASE free
#endif

enum { ALIGNMENT = 64 };

void *burnish_allocate(size_t size) {
    return ALLOCATE(ALIGNMENT, (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
}

void burnish_release(void *memory) {
    if (memory != NULL)
        RELEASE(memory);
}
