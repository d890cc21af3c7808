/* Each function of the ML-DSA back end in use. */
#include "driver.h"

#include "mldsa/rejection.h"

#include <string.h>

static void *input(void) { return next_secret().data; }

static void *new_poly(void) { return new_output(sizeof(mldsa_poly))->data; }

static void *in_place(void) { return memcpy(new_poly(), input(), sizeof(mldsa_poly)); }

COMMAND(mldsa_ntt) {
    MLDSA_BACKEND()->ntt(in_place());
    return BURNISH_OK;
}

COMMAND(mldsa_inverse_ntt) {
    MLDSA_BACKEND()->inverse_ntt(in_place());
    return BURNISH_OK;
}

COMMAND(mldsa_dot) {
    const bytes row = next_secret();
    MLDSA_BACKEND()->dot(new_poly(), (void *)row.data, input(), row.len / sizeof(mldsa_poly));
    return BURNISH_OK;
}

/* Decompose, or after the last rounding Power2Round. */
COMMAND(mldsa_split) {
    const mldsa_backend *backend = MLDSA_BACKEND();
    const size_t rounding = next_number();
    mldsa_poly *high = new_poly();
    (rounding < MLDSA_ROUNDINGS ? backend->decompose[rounding] : backend->power2round)(high, in_place());
    return BURNISH_OK;
}

COMMAND(mldsa_reaches) {
    const mldsa_poly *p = input();
    reply_number(MLDSA_BACKEND()->reaches(p, next_number()));
    return BURNISH_OK;
}

COMMAND(mldsa_make_hints) {
    const mldsa_poly *low = input(), *high = input();
    MLDSA_BACKEND()->make_hints(new_output(MLDSA_N / 8)->data, low, high, next_number());
    return BURNISH_OK;
}

COMMAND(mldsa_pack) {
    const size_t encoding = next_number(), len = next_number();
    MLDSA_BACKEND()->pack[encoding](new_output(len)->data, input());
    return BURNISH_OK;
}

COMMAND(mldsa_unpack) {
    const size_t encoding = next_number();
    MLDSA_BACKEND()->unpack[encoding](new_poly(), input());
    return BURNISH_OK;
}

COMMAND(mldsa_read_candidates) {
    int32_t *out[4];
    for (size_t lane = 0; lane < 4; lane++)
        out[lane] = (void *)new_output(MLDSA_BLOCK_CANDIDATES * sizeof(int32_t))->data;
    reply_number(MLDSA_BACKEND()->read_candidates(out[0], out[1], out[2], out[3], input()));
    return BURNISH_OK;
}

COMMAND(mldsa_reject) {
    const size_t size = MLDSA_ENTRY_CANDIDATES * sizeof(int32_t);
    int32_t *candidates = memcpy(new_output(size)->data, input(), size);
    const uint8_t *rho = input();
    const uint64_t with_rejects = next_number();
    burnish_mldsa_reject(candidates, with_rejects, rho, (uint16_t)next_number());
    return BURNISH_OK;
}
