/* The public calls of the parameter set SET. */
#include "mldsa/calls.c"
#include "mldsa/by_value.h"
#include "mldsa/sealed_message.h"

#define JOIN(set, name) burnish_mldsa##set##name
#define NAMED(set, name) JOIN(set, name)
#define MLDSA(name) NAMED(SET, name)
#define OF_SET(in_44, in_65, in_87) (SET == 44 ? in_44 : SET == 65 ? in_65 : in_87)
#define MESSAGE OR_NULL(text), LEN_OF(text)
#define CONTEXT OR_NULL(context), LEN_OF(context)

enum { PK = OF_SET(1312, 1952, 2592), SK = OF_SET(2560, 4032, 4896), SIG = OF_SET(2420, 3309, 4627) };

const mldsa_backend *const burnish_mldsa_backends[] = {&by_value};
size_t burnish_mldsa_choose(void) { return 0; }

static uint8_t some_seed[32], some_pk[PK], some_sk[SK], some_sig[SIG];
static burnish_mldsa_options some_options;

/* Eva narrows what a call has checked, so each gets new inputs. */
static void *renewed(void *input, size_t size) {
    any_contents(input, size);
    return OR_NULL(input);
}
#define INPUT(name) renewed(some_##name, sizeof some_##name)

static const burnish_mldsa_options *any_options(void) {
    some_options = (burnish_mldsa_options){any_word(), any_word(), CONTEXT, INPUT(randomness), any_word()};
    return OR_NULL(&some_options);
}

static void make_keys(void) {
    uint8_t pk[PK], sk[SK];
    MLDSA(_keypair)(OR_NULL(pk), OR_NULL(sk));
    MLDSA(_keypair_from_seed)(OR_NULL(pk), OR_NULL(sk), INPUT(seed));
    MLDSA(_public_key)(OR_NULL(pk), INPUT(sk));
}

static void use_bytes(void) {
    uint8_t mu[64];
    ANY(uint8_t, sig, SIG);
    MLDSA(_mu)(OR_NULL(mu), MESSAGE, any_options(), INPUT(pk));
    MLDSA(_sign_with)(OR_NULL(sig), MESSAGE, any_options(), INPUT(sk));
    MLDSA(_sign)(OR_NULL(sig), MESSAGE, CONTEXT, INPUT(sk));
    MLDSA(_verify_with)(INPUT(sig), MESSAGE, any_options(), INPUT(pk));
    MLDSA(_verify)(INPUT(sig), MESSAGE, CONTEXT, INPUT(pk));
}

static void use_prepared_keys(void) {
    uint8_t sig[SIG];
    MLDSA(_prepared_public_key) public;
    MLDSA(_prepared_private_key) private;
    MLDSA(_prepare_public_key)(NULL, INPUT(pk));
    MLDSA(_prepare_public_key)(&public, INPUT(pk));
    MLDSA(_verify_prepared)(INPUT(sig), MESSAGE, any_options(), OR_NULL(&public));
    MLDSA(_prepare_private_key)(NULL, INPUT(sk));
    MLDSA(_prepare_private_key)(&private, INPUT(sk));
    MLDSA(_sign_prepared)(OR_NULL(sig), MESSAGE, any_options(), OR_NULL(&private));
}

/* Any bytes that do not start with the tag. */
static void use_unprepared_keys(void) {
    uint8_t sig[SIG];
    ANY(MLDSA(_prepared_public_key), public, 1);
    ANY(MLDSA(_prepared_private_key), private, 1);
    if (public->opaque[0] < tag_of(sizeof public))
        MLDSA(_verify_prepared)(INPUT(sig), MESSAGE, any_options(), public);
    if (public->opaque[0] > tag_of(sizeof public))
        MLDSA(_verify_prepared)(INPUT(sig), MESSAGE, any_options(), public);
    if (private->opaque[0] < tag_of(sizeof private))
        MLDSA(_sign_prepared)(OR_NULL(sig), MESSAGE, any_options(), private);
    if (private->opaque[0] > tag_of(sizeof private))
        MLDSA(_sign_prepared)(OR_NULL(sig), MESSAGE, any_options(), private);
}

int main(void) {
    use_unprepared_keys();
    make_keys();
    use_bytes();
    use_prepared_keys();
    return 0;
}
