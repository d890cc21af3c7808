/* The scheme calls these two through by_value.h. */
#ifndef BURNISH_SILVER_MLDSA_RENAMED_H
#define BURNISH_SILVER_MLDSA_RENAMED_H

#include "mldsa/rejection.h"
#include "mldsa/scheme.h"

void by_value_add(mldsa_poly *sum, const mldsa_poly *p);
void by_value_reject(int32_t *candidates, uint64_t with_rejects, const uint8_t *rho, uint16_t nonce);
#define mldsa_add by_value_add
#define burnish_mldsa_reject by_value_reject

#endif
