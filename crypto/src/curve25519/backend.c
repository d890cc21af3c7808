#include "curve25519/backend.h"

#include "common/secret.h"
#include "curve25519/field.h"
#include "curve25519/group.h"
#include "curve25519/multiplication.h"

static const curve25519_backend portable = {
    .multiply = burnish_fe_multiply,
    .square_both = burnish_fe_square_both,
    .invert = burnish_fe_invert,
    .double_point = burnish_edwards_double,
    .add = burnish_edwards_add,
    .add_affine = burnish_edwards_add_affine,
    .ladder = burnish_curve25519_ladder,
    .multiply_base = burnish_edwards_sum_windows,
};

#define ADDRESS_OF(name) &name,
const curve25519_backend *const burnish_curve25519_backends[] = {BURNISH_CURVE25519_BACKENDS(ADDRESS_OF)
                                                                     ADDRESS_OF(portable)};
enum { PORTABLE = sizeof burnish_curve25519_backends / sizeof *burnish_curve25519_backends - 1 };

size_t burnish_curve25519_choose(void) {
    size_t i = 0;
    while (i != PORTABLE &&
           !burnish_cpu_has(burnish_curve25519_backends[burnish_clamped(i, PORTABLE)]->cpu_features))
        i++;
    return burnish_clamped(i, PORTABLE);
}

BURNISH_DEFINE_STACK_WIPE(burnish_curve25519_wipe_stack, 4096)
