/* The CPU's features never change, so all the calls of a run have one back end. */
#ifndef BURNISH_SILVER_MLKEM_CHOSEN_H
#define BURNISH_SILVER_MLKEM_CHOSEN_H

#include "mlkem/backend.h"

extern const mlkem_backend *chosen_backend;
#undef MLKEM_BACKEND
#define MLKEM_BACKEND() chosen_backend

/* The index of each back end of the target, but the portable one only where there is no other. */
static size_t any_backend(void) {
    size_t count = 0;
#define COUNT(name) count++;
    BURNISH_MLKEM_BACKENDS(COUNT)
    const size_t index = burnish_mlkem_choose();
    return index < count ? index : 0;
}

#endif
