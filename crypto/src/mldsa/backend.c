#include "mldsa/portable.h"

#include "common/secret.h"

const mldsa_backend burnish_mldsa_portable = {MLDSA_FUNCTIONS(burnish_mldsa_portable)};

#define ADDRESS_OF(name) &name,
const mldsa_backend *const burnish_mldsa_backends[] = {BURNISH_MLDSA_BACKENDS(ADDRESS_OF)
                                                           ADDRESS_OF(burnish_mldsa_portable)};
enum { PORTABLE = sizeof burnish_mldsa_backends / sizeof *burnish_mldsa_backends - 1 };

size_t burnish_mldsa_choose(void) {
    size_t i = 0;
    while (i != PORTABLE &&
           !burnish_cpu_has(burnish_mldsa_backends[burnish_clamped(i, PORTABLE)]->cpu_features))
        i++;
    return burnish_clamped(i, PORTABLE);
}
