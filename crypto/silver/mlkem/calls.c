/* The public calls of the parameter set SET, on each back end. */
#include "common/any.h"
#include "mlkem/mlkem.c"
#include "mlkem/sets.c"

#define JOIN(set, name) burnish_mlkem##set##name
#define NAMED(set, name) JOIN(set, name)
#define MLKEM(name) NAMED(SET, name)

enum { RANK = SET / 256, EK = 384 * RANK + 32, DK = 2 * EK + 32, CT = RANK == 4 ? 1568 : 320 * RANK + 128 };

const mlkem_backend *chosen_backend;

static void generate_keys(void) {
    uint8_t ek[EK], dk[DK];
    ANY(uint8_t, seed, 64);
    MLKEM(_keypair)(OR_NULL(ek), OR_NULL(dk));
    MLKEM(_keypair_from_seed)(OR_NULL(ek), OR_NULL(dk), OR_NULL(seed));
}

static void use_bytes(void) {
    uint8_t out[CT], shared[32];
    ANY(uint8_t, ek, EK);
    ANY(uint8_t, dk, DK);
    ANY(uint8_t, ct, CT);
    MLKEM(_encapsulate)(OR_NULL(out), OR_NULL(shared), OR_NULL(ek));
    MLKEM(_decapsulate)(OR_NULL(shared), OR_NULL(ct), OR_NULL(dk));
}

/* What key files call. */
static void check_keys(void) {
    uint8_t out[EK];
    ANY(uint8_t, ek, EK);
    ANY(uint8_t, dk, DK);
    MLKEM(_check)(ek);
    MLKEM(_public_key_of)(out, dk);
}

static void use_prepared_keys(void) {
    uint8_t out[CT], shared[32];
    ANY(uint8_t, ek, EK);
    ANY(uint8_t, dk, DK);
    ANY(uint8_t, ct, CT);
    MLKEM(_prepared_public_key) public;
    MLKEM(_prepared_private_key) private;
    MLKEM(_prepare_public_key)(NULL, OR_NULL(ek));
    MLKEM(_prepare_public_key)(&public, OR_NULL(ek));
    MLKEM(_encapsulate_prepared)(OR_NULL(out), OR_NULL(shared), OR_NULL(&public));
    MLKEM(_prepare_private_key)(NULL, OR_NULL(dk));
    MLKEM(_prepare_private_key)(&private, OR_NULL(dk));
    MLKEM(_decapsulate_prepared)(OR_NULL(shared), OR_NULL(ct), OR_NULL(&private));
}

/* Any bytes that do not start with the tag. */
static void use_unprepared_keys(void) {
    uint8_t out[CT], shared[32];
    ANY(uint8_t, ct, CT);
    ANY(MLKEM(_prepared_public_key), public, 1);
    ANY(MLKEM(_prepared_private_key), private, 1);
    const uint64_t public_tag = tag_of(&MLKEM(), false), private_tag = tag_of(&MLKEM(), true);
    if (public->opaque[0] < public_tag)
        MLKEM(_encapsulate_prepared)(out, shared, public);
    if (public->opaque[0] > public_tag)
        MLKEM(_encapsulate_prepared)(out, shared, public);
    if (private->opaque[0] < private_tag)
        MLKEM(_decapsulate_prepared)(shared, ct, private);
    if (private->opaque[0] > private_tag)
        MLKEM(_decapsulate_prepared)(shared, ct, private);
}

int main(void) {
    const size_t index = any_backend();
    /*@ split index; */
    chosen_backend = burnish_mlkem_backends[index];
    generate_keys();
    use_bytes();
    check_keys();
    use_prepared_keys();
    use_unprepared_keys();
    return 0;
}
