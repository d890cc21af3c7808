/* What the scheme knows of a back end. backends.c proves that each one meets these contracts. */
#ifndef BURNISH_SILVER_MLDSA_ANY_BACKEND_H
#define BURNISH_SILVER_MLDSA_ANY_BACKEND_H

#include "mldsa/portable.h"

#define SPAN(p, count) ((p) + (0 ..(count) - 1))
#define WORDS(p) (&(p)->c[0])

#define IN_PLACE(before, after)                                                                              \
    requires \valid(p) && is_below(p, before);                                                               \
    assigns *p \from *p;                                                                                     \
    ensures is_below(p, after);
#define SPLITS(highest, least_low, most_low)                                                                 \
    requires \valid(high) && \valid(p) && \separated(high, p) && is_below(p, MLDSA_Q);                       \
    assigns *high, *p \from *p;                                                                              \
    ensures within(WORDS(high), MLDSA_N, 0, highest) && within(WORDS(p), MLDSA_N, least_low, most_low);
#define PACKS(bits, lowest, highest)                                                                         \
    requires \valid(SPAN(bytes, 32 * bits)) && \valid_read(p) && \separated(p, SPAN(bytes, 32 * bits));      \
    requires within(WORDS(p), MLDSA_N, lowest, highest);                                                     \
    assigns *SPAN(bytes, 32 * bits) \from *p;                                                                \
    ensures \initialized(SPAN(bytes, 32 * bits));
#define UNPACKS(bits, lowest, highest)                                                                       \
    requires \valid_read(SPAN(bytes, 32 * bits)) && \valid(p) && \separated(p, SPAN(bytes, 32 * bits));      \
    requires \initialized(SPAN(bytes, 32 * bits));                                                           \
    assigns *p \from *SPAN(bytes, 32 * bits);                                                                \
    ensures within(WORDS(p), MLDSA_N, lowest, highest);
#define CANDIDATES(p) SPAN(p, MLDSA_BLOCK_CANDIDATES)
#define ARE_CANDIDATES(p) within(p, MLDSA_BLOCK_CANDIDATES, 0, (1 << 23) - 1)

/* Eva must take these one by one: eta + 1 and gamma2, and then gamma2 - beta and gamma1 - beta. */
#define KEY_BOUNDS 3, 5, 95232, 261888
#define RESPONSE_BOUNDS 95154, 261692, 261768, 130994, 524092, 524168

/*@ IN_PLACE((1 << 19) + 1, 9 * MLDSA_Q) */
void any_backend_ntt(mldsa_poly *p);
/*@ IN_PLACE(7 * MLDSA_Q / 8, MLDSA_Q - (1 << 18)) */
void any_backend_inverse_ntt(mldsa_poly *p);

/*@ requires 1 <= terms <= MLDSA_MAX_TERMS;
    requires \valid(sum) && \valid_read(SPAN(row, terms)) && \valid_read(SPAN(column, terms));
    requires \separated(sum, SPAN(row, terms), SPAN(column, terms));
    requires terms == 1 || within(WORDS(row), (terms - 1) * MLDSA_N, 1 - (1 << 23), (1 << 23) - 1);
    requires is_below(row + terms - 1, 9 * MLDSA_Q);
    requires within(WORDS(column), terms * MLDSA_N, 1 - 9 * MLDSA_Q, 9 * MLDSA_Q - 1);
    assigns *sum \from *SPAN(row, terms), *SPAN(column, terms), terms;
    ensures is_below(sum, 7 * MLDSA_Q / 8); */
void any_backend_dot(mldsa_poly *sum, const mldsa_poly *row, const mldsa_poly *column, uint64_t terms);

/*@ SPLITS(1023, -4095, 4096) */
void any_backend_power2round(mldsa_poly *high, mldsa_poly *p);
/*@ SPLITS(43, -MLDSA_Q, MLDSA_Q) */
void any_backend_decompose44(mldsa_poly *high, mldsa_poly *p);
/*@ SPLITS(15, -MLDSA_Q, MLDSA_Q) */
void any_backend_decompose16(mldsa_poly *high, mldsa_poly *p);

/*@ requires \valid_read(p) && is_below(p, 2 * MLDSA_Q);
    requires bound \in {KEY_BOUNDS} || bound \in {RESPONSE_BOUNDS};
    assigns \result \from *p, bound;
    ensures \result == 1 || \result == 0 && is_below(p, bound); */
uint64_t any_backend_reaches(const mldsa_poly *p, uint64_t bound);

/*@ requires \valid(SPAN(bits, 32)) && \valid_read(low) && \valid_read(high);
    requires \separated(SPAN(bits, 32), low, high) && 0 < gamma2 < MLDSA_Q;
    requires is_below(low, MLDSA_Q) && within(WORDS(high), MLDSA_N, 0, 43);
    assigns *SPAN(bits, 32) \from *low, *high, gamma2;
    ensures \initialized(SPAN(bits, 32)); */
void any_backend_make_hints(uint8_t *bits, const mldsa_poly *low, const mldsa_poly *high, uint64_t gamma2);

/*@ requires \valid(CANDIDATES(a)) && \valid(CANDIDATES(b)) && \valid(CANDIDATES(c)) && \valid(CANDIDATES(d));
    requires \valid_read(SPAN(words, 84)) && \initialized(SPAN(words, 84));
    requires \separated(CANDIDATES(a), CANDIDATES(b), CANDIDATES(c), CANDIDATES(d), SPAN(words, 84));
    assigns \result, *CANDIDATES(a), *CANDIDATES(b), *CANDIDATES(c), *CANDIDATES(d) \from *SPAN(words, 84);
    ensures ARE_CANDIDATES(a) && ARE_CANDIDATES(b) && ARE_CANDIDATES(c) && ARE_CANDIDATES(d); */
uint64_t any_backend_read_candidates(int32_t *a, int32_t *b, int32_t *c, int32_t *d, const uint64_t *words);

/*@ PACKS(3, -5, 2) */
void any_backend_pack_eta2(uint8_t *bytes, const mldsa_poly *p);
/*@ PACKS(4, -11, 4) */
void any_backend_pack_eta4(uint8_t *bytes, const mldsa_poly *p);
/*@ PACKS(10, 0, 1023) */
void any_backend_pack_t1(uint8_t *bytes, const mldsa_poly *p);
/*@ PACKS(13, -4095, 4096) */
void any_backend_pack_t0(uint8_t *bytes, const mldsa_poly *p);
/*@ PACKS(18, 1 - (1 << 17), 1 << 17) */
void any_backend_pack_gamma17(uint8_t *bytes, const mldsa_poly *p);
/*@ PACKS(20, 1 - (1 << 19), 1 << 19) */
void any_backend_pack_gamma19(uint8_t *bytes, const mldsa_poly *p);
/*@ PACKS(6, 0, 63) */
void any_backend_pack_high44(uint8_t *bytes, const mldsa_poly *p);
/*@ PACKS(4, 0, 15) */
void any_backend_pack_high16(uint8_t *bytes, const mldsa_poly *p);

/*@ UNPACKS(3, -5, 2) */
void any_backend_unpack_eta2(mldsa_poly *p, const uint8_t *bytes);
/*@ UNPACKS(4, -11, 4) */
void any_backend_unpack_eta4(mldsa_poly *p, const uint8_t *bytes);
/*@ UNPACKS(10, 0, 1023) */
void any_backend_unpack_t1(mldsa_poly *p, const uint8_t *bytes);
/*@ UNPACKS(13, -4095, 4096) */
void any_backend_unpack_t0(mldsa_poly *p, const uint8_t *bytes);
/*@ UNPACKS(18, 1 - (1 << 17), 1 << 17) */
void any_backend_unpack_gamma17(mldsa_poly *p, const uint8_t *bytes);
/*@ UNPACKS(20, 1 - (1 << 19), 1 << 19) */
void any_backend_unpack_gamma19(mldsa_poly *p, const uint8_t *bytes);

#endif
