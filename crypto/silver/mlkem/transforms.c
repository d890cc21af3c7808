/* A back end that has kernels for the transforms alone meets the contracts of the portable ones. */
#include "common/any.h"

/*@ IN_PLACE(MLKEM_Q, 8 * MLKEM_Q) */
static void transform(mlkem_poly *p, bool is_inverse) {
    (is_inverse ? burnish_mlkem_backends[0]->inverse_ntt : burnish_mlkem_backends[0]->ntt)(p);
}

int main(void) {
    ANY(mlkem_poly, p, 1);
    transform(p, any_word());
    return 0;
}
