/* What a back end of ML-DSA computes. crypto/kernels/mldsa/specification.contract states each bound and
 * formula exactly. All of it is constant-time. No two arguments overlap, and none is aligned beyond its type.
 * The NTT domain has the standard's order. */
#ifndef BURNISH_MLDSA_BACKEND_H
#define BURNISH_MLDSA_BACKEND_H

#include "common/cpu.h"

#include <stddef.h>

enum {
    MLDSA_N = 256,
    MLDSA_Q = 8380417,
    MLDSA_MAX_TERMS = 8,
    /* A block of SHAKE128 has 21 words, which are 56 candidates of 3 bytes. */
    MLDSA_BLOCK_WORDS = 21,
    MLDSA_BLOCK_CANDIDATES = 56,
};

typedef struct {
    int32_t c[MLDSA_N];
} mldsa_poly;

/*@ predicate within(int32_t *c, integer count, integer lowest, integer highest) =
        \initialized(c + (0 .. count - 1)) && \subset(c[0 .. count - 1], (lowest .. highest));
    predicate is_below(mldsa_poly *p, integer bound) = within(&p->c[0], MLDSA_N, 1 - bound, bound - 1); */

/* The ways to store a polynomial in 32 * bits bytes (Algorithms 16 to 19). */
typedef enum {
    MLDSA_ETA2,    /* 2 - c in 3 bits */
    MLDSA_ETA4,    /* 4 - c in 4 bits */
    MLDSA_T1,      /* c in 10 bits */
    MLDSA_T0,      /* 2^12 - c in 13 bits */
    MLDSA_GAMMA17, /* 2^17 - c in 18 bits */
    MLDSA_GAMMA19, /* 2^19 - c in 20 bits */
    MLDSA_HIGH44,  /* c in 6 bits. These two are never unpacked. */
    MLDSA_HIGH16,  /* c in 4 bits */
    MLDSA_ENCODINGS,
} mldsa_encoding;

/* How many values the high bits take: (q - 1) / (2 gamma2). */
typedef enum { MLDSA_STEPS44, MLDSA_STEPS16, MLDSA_ROUNDINGS } mldsa_rounding;

typedef struct {
    uint32_t cpu_features;

    /* Algorithm 41, from |c| <= 2^19 to |c| < 9q. */
    void (*ntt)(mldsa_poly *p);
    /* The sum of `terms` pointwise products, over 2^32, with |c| < 7q/8. There are 1 to 8 terms. All have
     * |c| < 9q, and those of the row but its last have |c| < 2^23. */
    void (*dot)(mldsa_poly *sum, const mldsa_poly *row, const mldsa_poly *column, uint64_t terms);
    /* Algorithm 42 times 2^32, from |c| < 7q/8 to |c| < q - 2^18. So a result that is known to be at most
     * 2^18 in magnitude modulo q, as the challenge times a secret is, comes out as that very number. */
    void (*inverse_ntt)(mldsa_poly *p);

    /* Algorithms 35 and 36 on each c mod q, for |c| < q. The low part replaces c. */
    void (*power2round)(mldsa_poly *high, mldsa_poly *p);
    void (*decompose[MLDSA_ROUNDINGS])(mldsa_poly *high, mldsa_poly *p);
    /* 1 if some |c| >= bound, and else 0. For |c| < 2q and 0 < bound < q. */
    uint64_t (*reaches)(const mldsa_poly *p, uint64_t bound);
    /* Bit i tells whether low[i] has left its range, so that the high bits change: Algorithm 39. That is when
     * it is above gamma2, below -gamma2, or -gamma2 with high[i] not 0. For |low[i]| < q, 0 <= high[i] < 44
     * and 0 < gamma2 < q. */
    void (*make_hints)(uint8_t bits[MLDSA_N / 8], const mldsa_poly *low, const mldsa_poly *high,
                       uint64_t gamma2);

    /* What is packed fits its bits. Any bytes may be unpacked. They touch exactly 32 * bits bytes. */
    void (*pack[MLDSA_ENCODINGS])(uint8_t *bytes, const mldsa_poly *p);
    void (*unpack[MLDSA_HIGH44])(mldsa_poly *p, const uint8_t *bytes);

    /* The vector part of Algorithm 30, on a block in each lane of a keccak_x4: writes all 56 candidates of
     * lane 0 to `a`, and so on. Bit i of the result tells whether lane i has one that is not below q. That is
     * one block in 19, from which the caller removes them. */
    uint64_t (*read_candidates)(int32_t *a, int32_t *b, int32_t *c, int32_t *d,
                                const uint64_t words[4 * MLDSA_BLOCK_WORDS]);
} mldsa_backend;

#if defined(BURNISH_X86_64)
#include "mldsa/x86_64/backends.h"
#elif defined(BURNISH_AARCH64)
#include "mldsa/aarch64/backends.h"
#elif defined(BURNISH_ARMV7)
#include "mldsa/armv7/backends.h"
#else
#define BURNISH_MLDSA_BACKENDS(X)
#endif

#define BURNISH_DECLARE_MLDSA_BACKEND(name) extern const mldsa_backend name;
BURNISH_MLDSA_BACKENDS(BURNISH_DECLARE_MLDSA_BACKEND)
BURNISH_DECLARE_MLDSA_BACKEND(burnish_mldsa_portable)

extern const mldsa_backend *const burnish_mldsa_backends[];
/* The index of the first whose features the CPU has. */
size_t burnish_mldsa_choose(void);

/* The timing proof follows each entry of a table until the function that read it returns, so this is a macro.
 */
#define MLDSA_BACKEND() (burnish_mldsa_backends[burnish_mldsa_choose()])

#endif
