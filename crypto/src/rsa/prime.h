/* Random probable primes: FIPS 186-5, A.1.3. Time shows which candidates failed, and nothing of those kept.
 */
#ifndef BURNISH_RSA_PRIME_H
#define BURNISH_RSA_PRIME_H

#include "rsa/key.h"

enum { BURNISH_RSA_GENERATED_EXPONENT = 65537 };

/* Powers modulo two odd numbers at once, by the back end that a key with such primes would use. */
typedef struct {
    burnish_rsa_crt crt;
    burnish_rsa_choice choice;
} burnish_rsa_workbench;

/* For numbers of up to `bits` bits. The back end's data follows the structure, in memory that starts as zero.
 */
size_t burnish_rsa_workbench_size(size_t bits);
void burnish_rsa_workbench_init(burnish_rsa_workbench *bench, size_t bits);

/* A prime in BURNISH_MAX_LIMBS limbs: above 2^(bits - 1/2), 3 mod 4, and not 1 mod the generated exponent. */
int burnish_rsa_random_prime(uint64_t *prime, size_t bits, burnish_rsa_workbench *bench);

/* z = 1 / x mod prime, for any x that is not its multiple. All have BURNISH_MAX_LIMBS limbs. */
void burnish_rsa_invert(uint64_t *z, const uint64_t *x, const uint64_t *prime, size_t bits,
                        burnish_rsa_workbench *bench);

#endif
