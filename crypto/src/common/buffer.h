/* What the contracts for Frama-C say of buffers. There is no code here. */
#ifndef BURNISH_COMMON_BUFFER_H
#define BURNISH_COMMON_BUFFER_H

#include <stdint.h>

/*@ predicate readable(uint8_t *p, integer len) = \valid_read(p + (0 .. len - 1));
    predicate writable(uint8_t *p, integer len) = \valid(p + (0 .. len - 1)); */

/* What a public call takes. */
/*@ predicate is_input(uint8_t *p, integer len) = len <= INT64_MAX && (p == \null || readable(p, len));
    predicate is_output(uint8_t *p, integer len) = p == \null || writable(p, len); */

/* Eva cannot tell this of a buffer of any length. Those are on a proof's heap, and are initialised. */
/*@ predicate is_set(uint8_t *p, integer len) =
        p == \null || \initialized(p + (0 .. len - 1)) || \freeable(\base_addr(p)); */

#endif
