/* The contracts of the portable back end, which stand in for it wherever it is called. */
#ifndef BURNISH_SILVER_MLKEM_PORTABLE_H
#define BURNISH_SILVER_MLKEM_PORTABLE_H

#include "mlkem/backend.h"

#define SHORTS(p) ((int16_t *)(p))
#define SPAN(p, count) (p) + (0 ..(count) - 1)
#define BELOW(p, count, bound) within(SHORTS(p), count, 0, (bound) - 1)
#define SMALLER(p, count, bound) within(SHORTS(p), count, 1 - (bound), (bound) - 1)
/* The last quarter of a factor is not used. */
#define IS_FACTOR(p) SMALLER(p, 3 * MLKEM_N / 2, 2350)

#define IN_PLACE(before, after)                                                                              \
    requires \valid(p) && SMALLER(p, MLKEM_N, before);                                                       \
    assigns *p \from *p;                                                                                     \
    ensures SMALLER(p, MLKEM_N, after);
#define WRITES(len)                                                                                          \
    requires \valid(SPAN(bytes, len)) && \valid_read(p) && \separated(p, SPAN(bytes, len));                  \
    requires BELOW(p, MLKEM_N, MLKEM_Q);                                                                     \
    assigns *(SPAN(bytes, len)) \from *p;                                                                    \
    ensures \initialized(SPAN(bytes, len));
#define READS(len, lowest, highest)                                                                          \
    requires \valid_read(SPAN(bytes, len)) && \valid(p) && \separated(p, SPAN(bytes, len));                  \
    requires \initialized(SPAN(bytes, len));                                                                 \
    assigns *p \from *(SPAN(bytes, len));                                                                    \
    ensures within(SHORTS(p), MLKEM_N, lowest, highest);
#define DOT(rank)                                                                                            \
    requires \valid(sum) && \valid_read(SPAN(row, rank)) && \valid_read(SPAN(column, rank));                 \
    requires \separated(sum, SPAN(row, rank)) && \separated(sum, SPAN(column, rank));                        \
    requires BELOW(row, rank *MLKEM_N, 4096);                                                                \
    requires IS_FACTOR(column) && IS_FACTOR(column + 1);                                                     \
    requires IS_FACTOR(column + rank / 2) && IS_FACTOR(column + rank - 1);                                   \
    assigns *sum \from *(SPAN(row, rank)), *(SPAN(column, rank));                                            \
    ensures SMALLER(sum, MLKEM_N, MLKEM_Q);

/*@ IN_PLACE(MLKEM_Q, 8 * MLKEM_Q) */
void burnish_mlkem_portable_ntt(mlkem_poly *p);
/*@ IN_PLACE(MLKEM_Q, 8 * MLKEM_Q) */
void burnish_mlkem_portable_inverse_ntt(mlkem_poly *p);
/*@ requires \valid(p) && \initialized(p); assigns *p \from *p; ensures BELOW(p, MLKEM_N, MLKEM_Q); */
void burnish_mlkem_portable_reduce(mlkem_poly *p);

/*@ requires \valid(factor) && \valid_read(p) && \separated(factor, p) && SMALLER(p, MLKEM_N, 8 * MLKEM_Q);
    assigns *factor \from *p;
    ensures IS_FACTOR(factor); */
void burnish_mlkem_portable_make_factor(mlkem_factor *factor, const mlkem_poly *p);
/*@ DOT(2) */
void burnish_mlkem_portable_dot2(mlkem_poly *sum, const mlkem_poly *row, const mlkem_factor *column);
/*@ DOT(3) */
void burnish_mlkem_portable_dot3(mlkem_poly *sum, const mlkem_poly *row, const mlkem_factor *column);
/*@ DOT(4) */
void burnish_mlkem_portable_dot4(mlkem_poly *sum, const mlkem_poly *row, const mlkem_factor *column);

/*@ WRITES(384) */
void burnish_mlkem_portable_encode(uint8_t *bytes, const mlkem_poly *p);
/*@ WRITES(32) */
void burnish_mlkem_portable_compress1(uint8_t *bytes, const mlkem_poly *p);
/*@ WRITES(128) */
void burnish_mlkem_portable_compress4(uint8_t *bytes, const mlkem_poly *p);
/*@ WRITES(160) */
void burnish_mlkem_portable_compress5(uint8_t *bytes, const mlkem_poly *p);
/*@ WRITES(320) */
void burnish_mlkem_portable_compress10(uint8_t *bytes, const mlkem_poly *p);
/*@ WRITES(352) */
void burnish_mlkem_portable_compress11(uint8_t *bytes, const mlkem_poly *p);

/*@ READS(384, 0, 4095) */
void burnish_mlkem_portable_decode(mlkem_poly *p, const uint8_t *bytes);
/*@ READS(32, 0, MLKEM_Q - 1) */
void burnish_mlkem_portable_decompress1(mlkem_poly *p, const uint8_t *bytes);
/*@ READS(128, 0, MLKEM_Q - 1) */
void burnish_mlkem_portable_decompress4(mlkem_poly *p, const uint8_t *bytes);
/*@ READS(160, 0, MLKEM_Q - 1) */
void burnish_mlkem_portable_decompress5(mlkem_poly *p, const uint8_t *bytes);
/*@ READS(320, 0, MLKEM_Q - 1) */
void burnish_mlkem_portable_decompress10(mlkem_poly *p, const uint8_t *bytes);
/*@ READS(352, 0, MLKEM_Q - 1) */
void burnish_mlkem_portable_decompress11(mlkem_poly *p, const uint8_t *bytes);
/*@ READS(128, -2, 2) */
void burnish_mlkem_portable_sample_noise2(mlkem_poly *p, const uint8_t *bytes);
/*@ READS(192, -3, 3) */
void burnish_mlkem_portable_sample_noise3(mlkem_poly *p, const uint8_t *bytes);

#endif
