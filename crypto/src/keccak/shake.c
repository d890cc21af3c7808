/* The public calls for SHAKE in pieces. */
#include "common/secret.h"
#include "hash/digest.h"
#include "keccak/sponge.h"

/* Neither is zero, so a wiped state is refused. */
enum { ABSORBING = 1, SQUEEZING = 2 };

typedef struct {
    uint64_t phase;
    keccak_sponge sponge;
} shake_state;

_Static_assert(sizeof(shake_state) <= sizeof(burnish_shake), "the state fits its public type");

/*@ assigns \result \from shake; ensures \result == (shake_state *)shake; */
static shake_state *state_of(burnish_shake *shake) { return (shake_state *)(void *)shake; }

/*@ assigns \nothing;
    ensures \result == BURNISH_OK ==> state != \null && (data != \null || len == 0) && state->phase <=
   last_phase; ensures \result == BURNISH_OK ==> 0 < state->sponge.rate <= 200; ensures \result == BURNISH_OK
   ==> state->sponge.used < state->sponge.rate + (state->phase == SQUEEZING ? 1 : 0); */
static int check_call(const shake_state *state, const uint8_t *data, size_t len, uint64_t last_phase) {
    if (state == NULL || burnish_is_missing(data, len))
        return BURNISH_ERROR_NULL_POINTER;
    const size_t rate = state->sponge.rate;
    const bool is_sound = (rate == SHAKE128_RATE || rate == SHAKE256_RATE) &&
                          state->sponge.used < rate + (state->phase == SQUEEZING);
    return is_sound && ABSORBING <= state->phase && state->phase <= last_phase ? BURNISH_OK
                                                                               : BURNISH_ERROR_CALL_ORDER;
}

int burnish_shake_start(burnish_shake *shake, burnish_hash hash) {
    if (shake == NULL)
        return BURNISH_ERROR_NULL_POINTER;
    if (!burnish_is_shake(hash))
        return burnish_zero_on_failure(BURNISH_ERROR_UNKNOWN_HASH, shake, sizeof *shake);
    shake_state *const state = state_of(shake);
    state->phase = ABSORBING;
    burnish_sponge_start(&state->sponge, hash == BURNISH_SHAKE128 ? SHAKE128_RATE : SHAKE256_RATE);
    return BURNISH_OK;
}

/*@ requires (shake == \null || \valid(shake)) && is_input(msg, len); */
int burnish_shake_absorb(burnish_shake *shake, const uint8_t *msg, size_t len) {
    shake_state *const state = state_of(shake);
    const int status = check_call(state, msg, len, ABSORBING);
    if (status == BURNISH_OK) {
        burnish_sponge_absorb(&state->sponge, msg, len);
        burnish_hash_wipe_stack();
    }
    /* A caller who misses the status then gets no output that ignores part of the message. */
    return burnish_zero_on_failure(status, shake, sizeof *shake);
}

/*@ requires (shake == \null || \valid(shake)) && is_output(out, len); */
int burnish_shake_squeeze(uint8_t *out, size_t len, burnish_shake *shake) {
    shake_state *const state = state_of(shake);
    const int status = check_call(state, out, len, SQUEEZING);
    if (status == BURNISH_OK) {
        if (state->phase == ABSORBING)
            burnish_sponge_finish(&state->sponge, SHAKE_SUFFIX);
        state->phase = SQUEEZING;
        burnish_sponge_squeeze(&state->sponge, out, len);
        burnish_hash_wipe_stack();
    }
    burnish_zero_on_failure(status, shake, sizeof *shake);
    return burnish_zero_on_failure(status, out, len);
}
