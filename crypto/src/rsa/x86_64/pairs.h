/* Exponentiation modulo both primes at once, for the vector back ends.
 *
 * A pair of numbers takes `vectors` vectors of four 64-bit lanes. Vector j holds limb j of the first number
 * and of the second, and then limb j + vectors of each. R is the radix to the power of the limb count.
 */
#ifndef BURNISH_RSA_X86_64_PAIRS_H
#define BURNISH_RSA_X86_64_PAIRS_H

#include "rsa/backend.h"

/* Their contracts are in crypto/kernels/rsa/x86_64/. */
typedef void burnish_pair_multiply(uint64_t *t, const uint64_t *x, const uint64_t *y);
typedef void burnish_pair_square(uint64_t *t, const uint64_t *x);
typedef void burnish_pair_reduce(uint64_t *z, uint64_t *t, const uint64_t *m, const uint64_t *shifter,
                                 const uint64_t inverse[2]);
typedef void burnish_pair_lookup(uint64_t *z, const uint64_t *table, uint64_t first, uint64_t second);

typedef struct {
    size_t radix_bits, vectors;
} burnish_pair_shape;

typedef struct {
    burnish_pair_shape shape;
    burnish_pair_multiply *multiply;
    burnish_pair_square *square;
    burnish_pair_reduce *reduce;
    burnish_pair_lookup *lookup;
} burnish_pair_kernels;

/* Declares the kernels of one shape, and defines their table, such as avx2_1024. */
#define BURNISH_PAIR_KERNELS(family, prime_bits, radix, count)                                               \
    burnish_pair_multiply burnish_rsa_##family##_##prime_bits##_multiply;                                    \
    burnish_pair_square burnish_rsa_##family##_##prime_bits##_square;                                        \
    burnish_pair_reduce burnish_rsa_##family##_##prime_bits##_reduce;                                        \
    burnish_pair_lookup burnish_rsa_##family##_##prime_bits##_lookup;                                        \
    static const burnish_pair_kernels family##_##prime_bits = {                                              \
        .shape = {radix, count},                                                                             \
        .multiply = burnish_rsa_##family##_##prime_bits##_multiply,                                          \
        .square = burnish_rsa_##family##_##prime_bits##_square,                                              \
        .reduce = burnish_rsa_##family##_##prime_bits##_reduce,                                              \
        .lookup = burnish_rsa_##family##_##prime_bits##_lookup,                                              \
    }

/* A back end's plan_crt. The primes are padded to 16, 24 or 32 limbs. */
burnish_rsa_plan burnish_pair_plan(size_t prime_limbs);

/* Its prepare_crt and power_crt, given its shape or kernels for the padded size. They need ADX too. */
void burnish_pair_prepare(burnish_rsa_crt *crt, burnish_pair_shape shape);
void burnish_pair_power(uint64_t results[2][BURNISH_MAX_LIMBS], const uint64_t *base_p,
                        const uint64_t *base_q, const burnish_rsa_crt *crt,
                        const burnish_pair_kernels *kernels);

#endif
