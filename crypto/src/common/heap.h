/* The heap, on which only RSA keeps anything. */
#ifndef BURNISH_COMMON_HEAP_H
#define BURNISH_COMMON_HEAP_H

#include <stddef.h>

/* Aligned to 64 bytes, and not cleared. Null if there is no memory. The timing proof loses track of a pointer
 * that is null on some paths, so use the memory before the path that has none joins in again. */
void *burnish_allocate(size_t size);

/* `memory` may be null. */
void burnish_release(void *memory);

#endif
