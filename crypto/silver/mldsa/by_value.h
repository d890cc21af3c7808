/* Eva sets coefficients one at a time, but it copies them at once, and it remembers what a call gave for the
 * same arguments. So each of these copies its inputs, makes the real call on the copies, and copies back. */
#ifndef BURNISH_SILVER_MLDSA_BY_VALUE_H
#define BURNISH_SILVER_MLDSA_BY_VALUE_H

#undef mldsa_add
#undef burnish_mldsa_reject

#include "common/any.h"
#include "mldsa/any_backend.h"
#include "mldsa/rejection.c"

/* The copies would hide an overlap, or bytes that were never written. */
static void check_apart(const void *x, size_t x_len, const void *y, size_t y_len) {
    /*@ assert \separated(SPAN((char *)x, x_len), SPAN((char *)y, y_len)); */
}

static void check_input(const void *x, size_t len) {
    /*@ assert \valid_read(SPAN((char *)x, len)) && \initialized(SPAN((char *)x, len)); */
}

typedef struct {
    mldsa_poly p[MLDSA_MAX_TERMS];
} polys;

typedef struct {
    int32_t c[MLDSA_ENTRY_CANDIDATES];
} candidates;

#define TRANSFORM(name)                                                                                      \
    static mldsa_poly name##_of(mldsa_poly p) {                                                              \
        any_backend_##name(&p);                                                                              \
        return p;                                                                                            \
    }                                                                                                        \
    static void by_value_##name(mldsa_poly *p) { *p = name##_of(*p); }

TRANSFORM(ntt)
TRANSFORM(inverse_ntt)

#define SPLITTER(name)                                                                                       \
    static polys name##_of(mldsa_poly p) {                                                                   \
        polys parts;                                                                                         \
        parts.p[0] = p;                                                                                      \
        any_backend_##name(&parts.p[1], &parts.p[0]);                                                        \
        return parts;                                                                                        \
    }                                                                                                        \
    static void by_value_##name(mldsa_poly *high, mldsa_poly *p) {                                           \
        check_apart(high, sizeof *high, p, sizeof *p);                                                       \
        const polys parts = name##_of(*p);                                                                   \
        *p = parts.p[0];                                                                                     \
        *high = parts.p[1];                                                                                  \
    }

SPLITTER(power2round)
SPLITTER(decompose44)
SPLITTER(decompose16)

#define UNPACKER(name, bits)                                                                                 \
    static mldsa_poly any_##name(void) {                                                                     \
        mldsa_poly p;                                                                                        \
        ANY(uint8_t, bytes, 32 * bits);                                                                      \
        any_backend_unpack_##name(&p, bytes);                                                                \
        return p;                                                                                            \
    }                                                                                                        \
    static void by_value_unpack_##name(mldsa_poly *p, const uint8_t *bytes) {                                \
        check_input(bytes, 32 * bits);                                                                       \
        check_apart(p, sizeof *p, bytes, 32 * bits);                                                         \
        *p = any_##name();                                                                                   \
    }

UNPACKER(eta2, 3)
UNPACKER(eta4, 4)
UNPACKER(t1, 10)
UNPACKER(t0, 13)
UNPACKER(gamma17, 18)
UNPACKER(gamma19, 20)

static mldsa_poly dot_of(polys row, polys column, uint64_t terms) {
    mldsa_poly sum;
    any_backend_dot(&sum, row.p, column.p, terms);
    return sum;
}

static void by_value_dot(mldsa_poly *sum, const mldsa_poly *row, const mldsa_poly *column, uint64_t terms) {
    const size_t size = terms * sizeof *sum;
    check_apart(sum, sizeof *sum, row, size);
    check_apart(sum, sizeof *sum, column, size);
    check_apart(row, size, column, size);
    polys rows, columns;
    memcpy(&rows, row, size);
    memcpy(&columns, column, size);
    *sum = dot_of(rows, columns, terms);
}

static candidates any_candidates(void) {
    enum { STEP = MLDSA_BLOCK_CANDIDATES };
    candidates all;
    ANY(uint64_t, words, 4 * MLDSA_BLOCK_WORDS);
    any_backend_read_candidates(all.c, all.c + STEP, all.c + 2 * STEP, all.c + 3 * STEP, words);
    return all;
}

static uint64_t by_value_read_candidates(int32_t *a, int32_t *b, int32_t *c, int32_t *d,
                                         const uint64_t *words) {
    enum { STEP = MLDSA_BLOCK_CANDIDATES, SIZE = STEP * sizeof *a };
    check_input(words, 4 * MLDSA_BLOCK_WORDS * sizeof *words);
    /*@ assert \separated(CANDIDATES(a), CANDIDATES(b), CANDIDATES(c), CANDIDATES(d), SPAN(words, 84)); */;
    const candidates all = any_candidates();
    memcpy(a, all.c, SIZE);
    memcpy(b, all.c + STEP, SIZE);
    memcpy(c, all.c + 2 * STEP, SIZE);
    memcpy(d, all.c + 3 * STEP, SIZE);
    return any_word();
}

static mldsa_poly sum_of(mldsa_poly sum, mldsa_poly p) {
    mldsa_add(&sum, &p);
    return sum;
}

void by_value_add(mldsa_poly *sum, const mldsa_poly *p) {
    check_apart(sum, sizeof *sum, p, sizeof *p);
    *sum = sum_of(*sum, *p);
}

static candidates accepted_of(candidates all) {
    ANY(uint8_t, rho, MLDSA_SEED_BYTES);
    burnish_mldsa_reject(all.c, any_word(), rho, any_word());
    return all;
}

void by_value_reject(int32_t *c, uint64_t with_rejects, const uint8_t *rho, uint16_t nonce) {
    check_input(rho, MLDSA_SEED_BYTES);
    *(candidates *)c = accepted_of(*(candidates *)c);
}

#define by_value_reaches any_backend_reaches
#define by_value_make_hints any_backend_make_hints
#define by_value_pack_eta2 any_backend_pack_eta2
#define by_value_pack_eta4 any_backend_pack_eta4
#define by_value_pack_t1 any_backend_pack_t1
#define by_value_pack_t0 any_backend_pack_t0
#define by_value_pack_gamma17 any_backend_pack_gamma17
#define by_value_pack_gamma19 any_backend_pack_gamma19
#define by_value_pack_high44 any_backend_pack_high44
#define by_value_pack_high16 any_backend_pack_high16

static const mldsa_backend by_value = {MLDSA_FUNCTIONS(by_value)};

#endif
