/* Inputs for a harness. Each stands for all its values at once. */
#ifndef BURNISH_SILVER_ANY_H
#define BURNISH_SILVER_ANY_H

#include "common/buffer.h"

#include <stdlib.h>

/*@ assigns \result \from \nothing; */
uint64_t any_word(void);

/* No object is larger than this. */
/*@ assigns \result \from \nothing; ensures \result <= PTRDIFF_MAX; */
size_t any_len(void);

/*@ assigns ((uint8_t *)p)[0 .. len - 1] \from \nothing; ensures \initialized((uint8_t *)p + (0 .. len - 1)); */
void any_contents(void *p, size_t len);

/* Null, or exactly `len` bytes. Eva reads the body, and WP the contract. */
/*@ assigns \nothing; ensures is_output(\result, len); */
static uint8_t *any_output(size_t len) { return malloc(len); }

/*@ assigns \nothing; ensures is_output(\result, len); */
static uint8_t *any_input(size_t len) {
    uint8_t *const p = calloc(len, 1);
    if (p != NULL)
        any_contents(p, len);
    return p;
}

#define ANY(type, name, count)                                                                               \
    type name[count];                                                                                        \
    any_contents(name, sizeof name)

#define OR_NULL(p) (any_word() ? (p) : NULL)

#endif
