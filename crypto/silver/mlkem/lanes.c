/* The steps that move bytes into and out of a lane. Each buffer ends where its length says. */
#include "mlkem/lanes.c"

#include "common/any.h"

int main(void) {
    ANY(keccak_x4, state, 1);
    ANY(uint8_t, seed, 32);
    start_shake(state, any_word() % KECCAK_LANES, any_word() ? SHAKE128_RATE : SHAKE256_RATE, seed,
                any_word());

    const size_t len = any_word() % (SHAKE128_RATE / 8 + 1) * 8;
    /*@ split len; */
    uint8_t out[SHAKE128_RATE];
    squeeze(out + sizeof out - len, state, any_word() % KECCAK_LANES, len);
    if (len <= HASH_RATE)
        absorb(state, any_word() % MLKEM_HASHES, out + sizeof out - len, len);
    return 0;
}
