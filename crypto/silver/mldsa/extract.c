/* How the masks leave Keccak, and the one function of x4.h that no family calls. */
#include "common/any.h"
#include "keccak/x4.h"

int main(void) {
    uint8_t a[SHAKE256_RATE], b[SHAKE256_RATE], c[SHAKE256_RATE], d[SHAKE256_RATE];
    ANY(keccak_x4, state, 1);
    burnish_keccak_x4_extract((uint8_t *const[]){a, b, c, d}, state, SHAKE256_RATE);
    burnish_keccak_lane_reset(state, any_word() % KECCAK_LANES);
    return 0;
}
