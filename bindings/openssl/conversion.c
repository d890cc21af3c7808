/* RSA and EC keys, from the default provider's form to the library's and back. */
#include "provider.h"

#include "bignum/natural.h"
#include "rsa/key.h"

#include <string.h>

enum { LONGEST_SCALAR = 66, LONGEST_POINT = 1 + 2 * LONGEST_SCALAR };

static const char *const rsa_part_names[RSA_PARTS] = {
    OSSL_PKEY_PARAM_RSA_N,         OSSL_PKEY_PARAM_RSA_E,
    OSSL_PKEY_PARAM_RSA_D,         OSSL_PKEY_PARAM_RSA_FACTOR1,
    OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
    OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
};

/* Keys on their way. One of RSA is too large for the stack that a caller may have. */
typedef struct {
    any_key *native;
    bool is_private;
    const algorithm *curve;
    size_t point_len;
    uint8_t point[LONGEST_POINT], scalar[LONGEST_SCALAR];
} ec_transit;

typedef struct {
    any_key *native;
    bool is_private;
    uint8_t bytes[RSA_PARTS][BURNISH_RSA_MAX_SIZE];
    burnish_rsa_parts parts;
} rsa_transit;

const algorithm *curve_named(const char *name) {
    if (is_among(name, "P-256:prime256v1:secp256r1"))
        return any_key_named("P-256");
    if (is_among(name, "P-384:secp384r1"))
        return any_key_named("P-384");
    return is_among(name, "P-521:secp521r1") ? any_key_named("P-521") : NULL;
}

static int build_rsa(void *argument) {
    rsa_transit *key = argument;
    int status = any_key_allocate(&key->native, any_key_named("RSA"), key->is_private);
    if (status != BURNISH_OK)
        return status;
    for (size_t i = 0; i < (key->is_private ? RSA_PARTS : RSA_PUBLIC_PARTS); i++) {
        flip_number(key->bytes[i], BURNISH_RSA_MAX_SIZE);
        burnish_natural_from_bytes(key->parts.of[i], BURNISH_MAX_LIMBS, key->bytes[i], BURNISH_RSA_MAX_SIZE);
    }
    if (key->is_private) {
        status = burnish_rsa_private_key_from_parts(&key->native->rsa_private, &key->parts, NULL);
        burnish_rsa_wipe_stack();
        key->native->rsa_public = burnish_rsa_public_key_of(key->native->rsa_private);
    } else {
        burnish_rsa_public_key *made = NULL;
        status = burnish_rsa_public_key_from_parts(&made, &key->parts);
        key->native->rsa_public = made;
    }
    return status;
}

/* A part that the key lacks stays zero, and a third prime leaves n unexplained. The library refuses both. */
static any_key *convert_rsa(const key_object *key) {
    const key_calls *calls = wrapped_calls(key->provider, RSA_TYPE);
    rsa_transit *transit = allocate(key->provider, sizeof *transit);
    if (transit == NULL)
        return NULL;
    transit->is_private = calls->has(key->wrapped, OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
    OSSL_PARAM request[RSA_PARTS + 1] = {0};
    for (size_t i = 0; i < (transit->is_private ? RSA_PARTS : RSA_PUBLIC_PARTS); i++)
        request[i] = PARAM(rsa_part_names[i], UNSIGNED_INTEGER, transit->bytes[i], BURNISH_RSA_MAX_SIZE);
    const bool is_made =
        calls->get_params(key->wrapped, request) && run_task(build_rsa, transit) == BURNISH_OK;
    any_key *native = transit->native;
    release(transit, sizeof *transit);
    if (!is_made)
        any_key_free(native);
    return is_made ? native : NULL;
}

static int build_ec(void *argument) {
    ec_transit *key = argument;
    const algorithm *curve = key->curve;
    if (!key->is_private)
        return any_key_import(&key->native, curve->name, false, (any_key_input){key->point, key->point_len});
    uint8_t stated[LONGEST_POINT];
    int status = curve->decode_point(stated, key->point, key->point_len);
    if (status == BURNISH_OK)
        status =
            any_key_import(&key->native, curve->name, true, (any_key_input){key->scalar, curve->private_len});
    if (status == BURNISH_OK && memcmp(stated, key->native->pk, curve->public_len) != 0)
        status = BURNISH_ERROR_KEY_INCONSISTENT;
    return status;
}

static bool read_ec(ec_transit *transit, const key_object *key) {
    const key_calls *calls = wrapped_calls(key->provider, EC_TYPE);
    char group[LONGEST_NAME] = "";
    OSSL_PARAM public_parts[] = {
        PARAM(OSSL_PKEY_PARAM_GROUP_NAME, UTF8_STRING, group, sizeof group - 1),
        PARAM(OSSL_PKEY_PARAM_PUB_KEY, OCTET_STRING, transit->point, sizeof transit->point),
        END_OF_PARAMS,
    };
    if (!calls->get_params(key->wrapped, public_parts) || !was_written(&public_parts[1]))
        return false;
    transit->point_len = public_parts[1].return_size;
    transit->curve = curve_named(group);
    transit->is_private = calls->has(key->wrapped, OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
    if (transit->curve == NULL || !transit->is_private)
        return transit->curve != NULL;
    const size_t len = transit->curve->private_len;
    OSSL_PARAM scalar[] = {PARAM(OSSL_PKEY_PARAM_PRIV_KEY, UNSIGNED_INTEGER, transit->scalar, len),
                           END_OF_PARAMS};
    const bool is_read = calls->get_params(key->wrapped, scalar);
    flip_number(transit->scalar, len);
    return is_read;
}

static any_key *convert_ec(const key_object *key) {
    ec_transit transit = {0};
    const bool is_made = read_ec(&transit, key) && run_task(build_ec, &transit) == BURNISH_OK;
    burnish_wipe(transit.scalar, sizeof transit.scalar);
    if (!is_made)
        any_key_free(transit.native);
    return is_made ? transit.native : NULL;
}

any_key *convert_point(const key_object *key, any_key_input point) {
    const key_calls *calls = wrapped_calls(key->provider, EC_TYPE);
    char group[LONGEST_NAME] = "";
    OSSL_PARAM request[] = {PARAM(OSSL_PKEY_PARAM_GROUP_NAME, UTF8_STRING, group, sizeof group - 1),
                            END_OF_PARAMS};
    if (point.len > LONGEST_POINT || calls->has(key->wrapped, OSSL_KEYMGMT_SELECT_PRIVATE_KEY) ||
        !calls->get_params(key->wrapped, request))
        return NULL;
    ec_transit transit = {.curve = curve_named(group), .point_len = point.len};
    memcpy(transit.point, point.data, point.len);
    return transit.curve != NULL && run_task(build_ec, &transit) == BURNISH_OK ? transit.native : NULL;
}

const any_key *native_key(key_object *key) {
    any_key *known = key->native;
    if (known != NULL || key->is_unsupported)
        return known;
    /* A key that does not fit is no error. */
    const provider *self = key->provider;
    CORE(self, CORE_SET_ERROR_MARK, core_set_error_mark)(self->handle);
    any_key *made = key->type == RSA_TYPE ? convert_rsa(key) : convert_ec(key);
    CORE(self, CORE_POP_ERROR_TO_MARK, core_pop_error_to_mark)(self->handle);
    key->is_unsupported = made == NULL;
    if (atomic_compare_exchange_strong(&key->native, &known, made))
        return made;
    any_key_free(made);
    return known;
}

static int take_rsa_apart(void *argument) {
    rsa_transit *key = argument;
    burnish_rsa_private_key_to_parts(&key->parts, key->native->rsa_private);
    burnish_rsa_wipe_stack();
    for (size_t i = 0; i < RSA_PARTS; i++) {
        burnish_natural_to_bytes(key->bytes[i], BURNISH_RSA_MAX_SIZE, key->parts.of[i]);
        flip_number(key->bytes[i], BURNISH_RSA_MAX_SIZE);
    }
    return BURNISH_OK;
}

static bool import_rsa(key_object *key) {
    rsa_transit *transit = allocate(key->provider, sizeof *transit);
    if (transit == NULL)
        return false;
    transit->native = key->native;
    OSSL_PARAM parts[RSA_PARTS + 1] = {0};
    for (size_t i = 0; i < RSA_PARTS; i++)
        parts[i] = PARAM(rsa_part_names[i], UNSIGNED_INTEGER, transit->bytes[i], BURNISH_RSA_MAX_SIZE);
    const bool is_done =
        run_task(take_rsa_apart, transit) == BURNISH_OK &&
        wrapped_calls(key->provider, RSA_TYPE)->import(key->wrapped, OSSL_KEYMGMT_SELECT_ALL, parts);
    release(transit, sizeof *transit);
    return is_done;
}

static bool import_ec(key_object *key) {
    const any_key *native = key->native;
    const algorithm *curve = native->algorithm;
    uint8_t scalar[LONGEST_SCALAR];
    memcpy(scalar, native->sk, curve->private_len);
    flip_number(scalar, curve->private_len);
    const OSSL_PARAM parts[] = {
        PARAM(OSSL_PKEY_PARAM_GROUP_NAME, UTF8_STRING, curve->name, strlen(curve->name)),
        PARAM(OSSL_PKEY_PARAM_PUB_KEY, OCTET_STRING, native->pk, curve->public_len),
        PARAM(OSSL_PKEY_PARAM_PRIV_KEY, UNSIGNED_INTEGER, scalar, curve->private_len),
        END_OF_PARAMS,
    };
    const bool is_done =
        wrapped_calls(key->provider, EC_TYPE)->import(key->wrapped, OSSL_KEYMGMT_SELECT_ALL, parts);
    burnish_wipe(scalar, sizeof scalar);
    return is_done;
}

bool wrap_native(key_object *key, any_key *native) {
    replace_native(key, native);
    key->wrapped = wrapped_calls(key->provider, key->type)->new(key->provider->fallback.context);
    return key->wrapped != NULL && (key->type == RSA_TYPE ? import_rsa(key) : import_ec(key));
}
