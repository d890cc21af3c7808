/* What a back end of ML-KEM computes. crypto/kernels/mlkem/specification.contract states each bound and
 * formula exactly. All of it is constant-time but for sample_uniform, and no two arguments overlap.
 * Coefficients are in the standard's order, and a polynomial is aligned only as its type demands. */
#ifndef BURNISH_MLKEM_BACKEND_H
#define BURNISH_MLKEM_BACKEND_H

#include "common/cpu.h"

#include <stddef.h>

enum {
    MLKEM_N = 256,
    MLKEM_Q = 3329,
    MLKEM_MIN_RANK = 2,
    MLKEM_MAX_RANK = 4,
    MLKEM_BLOCK_BYTES = 168, /* of SHAKE128 */
    MLKEM_BLOCK_CANDIDATES = 112,
};

typedef struct {
#if defined(BURNISH_HELIUM) /* Its transforms move whole words. */
    _Alignas(4) int16_t c[MLKEM_N];
#else
    int16_t c[MLKEM_N];
#endif
} mlkem_poly;

/*@ predicate within(int16_t *c, integer count, integer lowest, integer highest) =
        \initialized(c + (0 .. count - 1)) && \subset(c[0 .. count - 1], (lowest .. highest)); */

/* A polynomial of the NTT domain, with whatever the back end caches to multiply by it. */
typedef struct {
    int16_t c[2 * MLKEM_N];
} mlkem_factor;

/* The values of d in Compress_d. */
typedef enum { MLKEM_D1, MLKEM_D4, MLKEM_D5, MLKEM_D10, MLKEM_D11, MLKEM_WIDTHS } mlkem_width;

typedef void mlkem_dot(mlkem_poly *sum, const mlkem_poly *row, const mlkem_factor *column);
typedef void mlkem_writer(uint8_t *bytes, const mlkem_poly *p);
typedef void mlkem_reader(mlkem_poly *p, const uint8_t *bytes);

typedef struct {
    uint32_t cpu_features;

    /* Algorithm 9, from |c| < q to |c| < 8q. */
    void (*ntt)(mlkem_poly *p);
    /* Algorithm 10, from |c| < q to |c| < 8q. Neither transform leaves a Montgomery factor. */
    void (*inverse_ntt)(mlkem_poly *p);
    /* From any c to 0 <= c < q. */
    void (*reduce)(mlkem_poly *p);

    /* For |c| < 8q. */
    void (*make_factor)(mlkem_factor *factor, const mlkem_poly *p);
    /* The sum of k products (Algorithm 11), at index k - 2. From 0 <= c < 4096 in the row to |c| < q. */
    mlkem_dot *dot[3];

    /* ByteEncode_12 for 0 <= c < q, and ByteDecode_12 without its reduction: c < 4096. */
    mlkem_writer *encode;
    mlkem_reader *decode;
    /* ByteEncode_d of Compress_d, and the reverse, with 0 <= c < q. They touch exactly 32 d bytes. */
    mlkem_writer *compress[MLKEM_WIDTHS];
    mlkem_reader *decompress[MLKEM_WIDTHS];

    /* Algorithm 8 on 64 eta bytes, at index eta - 2, with |c| <= eta. */
    mlkem_reader *sample_noise[2];
    /* Algorithm 7 on one block, which is public. It writes the candidates that are below q, in their order,
     * and returns how many there are. `accepted` has room for all, and its rest is left with any values. */
    uint64_t (*sample_uniform)(int16_t *accepted, const uint8_t *block);
} mlkem_backend;

/* Declares PREFIX_ntt and all the others. */
#define BURNISH_DECLARE_MLKEM_FUNCTIONS(prefix)                                                              \
    void prefix##_ntt(mlkem_poly *), prefix##_inverse_ntt(mlkem_poly *), prefix##_reduce(mlkem_poly *);      \
    void prefix##_make_factor(mlkem_factor *, const mlkem_poly *);                                           \
    mlkem_dot prefix##_dot2, prefix##_dot3, prefix##_dot4;                                                   \
    mlkem_writer prefix##_encode, prefix##_compress1, prefix##_compress4, prefix##_compress5,                \
        prefix##_compress10, prefix##_compress11;                                                            \
    mlkem_reader prefix##_decode, prefix##_decompress1, prefix##_decompress4, prefix##_decompress5,          \
        prefix##_decompress10, prefix##_decompress11, prefix##_sample_noise2, prefix##_sample_noise3;        \
    uint64_t prefix##_sample_uniform(int16_t *, const uint8_t *)

/* The back end that has all of those. */
#define BURNISH_MLKEM_BACKEND(prefix, features) BURNISH_MLKEM_BACKEND_FOR(prefix, , features)

/* The same, where the names of the transforms end in the core that they are tuned for. */
#define BURNISH_MLKEM_BACKEND_FOR(prefix, core, features)                                                    \
    {                                                                                                        \
        .cpu_features = features,                                                                            \
        .ntt = prefix##_ntt##core,                                                                           \
        .inverse_ntt = prefix##_inverse_ntt##core,                                                           \
        .reduce = prefix##_reduce,                                                                           \
        .make_factor = prefix##_make_factor,                                                                 \
        .dot = {prefix##_dot2, prefix##_dot3, prefix##_dot4},                                                \
        .encode = prefix##_encode,                                                                           \
        .decode = prefix##_decode,                                                                           \
        .compress = {prefix##_compress1, prefix##_compress4, prefix##_compress5, prefix##_compress10,        \
                     prefix##_compress11},                                                                   \
        .decompress = {prefix##_decompress1, prefix##_decompress4, prefix##_decompress5,                     \
                       prefix##_decompress10, prefix##_decompress11},                                        \
        .sample_noise = {prefix##_sample_noise2, prefix##_sample_noise3},                                    \
        .sample_uniform = prefix##_sample_uniform,                                                           \
    }

BURNISH_DECLARE_MLKEM_FUNCTIONS(burnish_mlkem_portable);

#if defined(BURNISH_X86_64)
#include "mlkem/x86_64/backends.h"
#elif defined(BURNISH_AARCH64)
#include "mlkem/aarch64/backends.h"
#elif defined(BURNISH_ARMV7)
#include "mlkem/armv7/backends.h"
#elif defined(BURNISH_RISCV64)
#include "mlkem/riscv64/backends.h"
#else
#define BURNISH_MLKEM_BACKENDS(X)
#endif

#define BURNISH_DECLARE_MLKEM_BACKEND(name) extern const mlkem_backend name;
BURNISH_MLKEM_BACKENDS(BURNISH_DECLARE_MLKEM_BACKEND)

extern const mlkem_backend *const burnish_mlkem_backends[];

/* The index of the first whose features the CPU has. */
size_t burnish_mlkem_choose(void);

/* The timing proof follows a table's entries only until the function that read it returns, so pass this down.
 */
#define MLKEM_BACKEND() (burnish_mlkem_backends[burnish_mlkem_choose()])

#endif
