#include "mlkem/backend.h"

#include "common/secret.h"

static const mlkem_backend portable = BURNISH_MLKEM_BACKEND(burnish_mlkem_portable, 0);

#define ADDRESS_OF(name) &name,

const mlkem_backend *const burnish_mlkem_backends[] = {BURNISH_MLKEM_BACKENDS(ADDRESS_OF) & portable};
enum { PORTABLE = sizeof burnish_mlkem_backends / sizeof *burnish_mlkem_backends - 1 };

size_t burnish_mlkem_choose(void) {
    size_t i = 0;
    while (i != PORTABLE &&
           !burnish_cpu_has(burnish_mlkem_backends[burnish_clamped(i, PORTABLE)]->cpu_features))
        i++;
    return burnish_clamped(i, PORTABLE);
}
