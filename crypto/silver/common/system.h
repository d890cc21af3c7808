/* What is assumed of the system. */
#ifndef BURNISH_SILVER_SYSTEM_H
#define BURNISH_SILVER_SYSTEM_H

#include "common/cpu.h"
#include "common/random.h"

/*@ assigns \result \from \nothing; */
uint32_t burnish_cpu_features(void);

/*@ requires \valid((uint8_t *)out + (0 .. len - 1));
    assigns \result, ((uint8_t *)out)[0 .. len - 1] \from \nothing;
    ensures \result == BURNISH_OK && \initialized((uint8_t *)out + (0 .. len - 1)) ||
            \result == BURNISH_ERROR_NO_RANDOMNESS; */
int burnish_random(void *out, size_t len);

#endif
