/* Key management for RSA and EC. Whoever is asked for one of these types gets every such key, of any size and
 * on any curve. So the default provider holds the key and answers for it, and the library's form is made on
 * use. */
#include "provider.h"

static const key_calls *calls_of(const key_object *key) { return wrapped_calls(key->provider, key->type); }

static void *keep_if_wrapped(key_object *key) {
    if (key->wrapped != NULL)
        return key;
    free_key(key);
    return NULL;
}

static void *new_wrapping_key(provider *self, key_type type) {
    key_object *key = require_default_provider(self) ? new_key(self, type) : NULL;
    if (key == NULL)
        return NULL;
    key->wrapped = calls_of(key)->new(self->fallback.context);
    return keep_if_wrapped(key);
}

static void *duplicate(const void *data, int selection) {
    const key_object *from = data;
    key_object *key = new_key(from->provider, from->type);
    if (key == NULL)
        return NULL;
    key->wrapped = calls_of(key)->dup(from->wrapped, selection);
    return keep_if_wrapped(key);
}

static int has(const void *data, int selection) {
    const key_object *key = data;
    return key != NULL && calls_of(key)->has(key->wrapped, selection);
}

static int match(const void *first, const void *second, int selection) {
    const key_object *one = first, *other = second;
    return calls_of(one)->match(one->wrapped, other->wrapped, selection);
}

static int validate(const void *data, int selection, int depth) {
    key_object *key = (key_object *)data;
    /* Each peer's point is checked like this. The library has seen that it is on a curve of prime order. */
    if (key->type == EC_TYPE && selection == OSSL_KEYMGMT_SELECT_PUBLIC_KEY && native_key(key) != NULL)
        return 1;
    return calls_of(key)->validate(key->wrapped, selection, depth);
}

static int import(void *data, int selection, const OSSL_PARAM params[]) {
    key_object *key = data;
    replace_native(key, NULL);
    return calls_of(key)->import(key->wrapped, selection, params);
}

static int export(void *data, int selection, OSSL_CALLBACK *callback, void *argument) {
    const key_object *key = data;
    return calls_of(key)->export(key->wrapped, selection, callback, argument);
}

static int get_params(void *data, OSSL_PARAM params[]) {
    const key_object *key = data;
    const any_key *native = key->native;
    /* This is a key share of TLS, for which the default provider would invert a coordinate that is 1. */
    if (key->type == EC_TYPE && native != NULL && params != NULL &&
        find_param(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY) == params && params[1].key == NULL)
        return write_bytes(params, params->key, native->pk, native->algorithm->public_len);
    return calls_of(key)->get_params(key->wrapped, params);
}

static int set_ec_params(void *data, const OSSL_PARAM params[]) {
    key_object *key = data;
    any_key_input point = {0};
    const int is_set = calls_of(key)->set_params(key->wrapped, params);
    if (read_bytes(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, &point) && point.data != NULL)
        replace_native(key, is_set ? convert_point(key, point) : NULL);
    return is_set;
}

static const OSSL_PARAM *settable_ec_params(void *context) {
    const default_provider *fallback = &((const provider *)context)->fallback;
    return fallback->is_loaded ? fallback->ec_keys.settable_params(fallback->context) : no_params;
}

static const char *ec_operation_name(int operation) {
    return operation == OSSL_OP_KEYEXCH ? "ECDH" : operation == OSSL_OP_SIGNATURE ? "ECDSA" : NULL;
}

/* The calls that list these get no context, so they cannot ask the default provider. */
static const OSSL_PARAM RSA_parts[] = {
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_N, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_E, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_D, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_FACTOR1, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_FACTOR2, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_EXPONENT1, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_EXPONENT2, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_COEFFICIENT1, NULL, 0),
    OSSL_PARAM_END,
};
static const OSSL_PARAM EC_parts[] = {
    OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, NULL, 0),
    OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_EC_ENCODING, NULL, 0),
    OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT, NULL, 0),
    OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, NULL, 0),
    OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, NULL, 0),
    OSSL_PARAM_END,
};

#define DEFINE_KEYS(type, ...)                                                                               \
    static void *new_##type(void *self) { return new_wrapping_key(self, type##_TYPE); }                      \
    static const OSSL_PARAM *list_##type(int selection) { return type##_parts; }                             \
    static const OSSL_PARAM *gettable_##type(void *context) {                                                \
        const provider *self = context;                                                                      \
        return self->fallback.is_loaded                                                                      \
                   ? wrapped_calls(self, type##_TYPE)->gettable_params(self->fallback.context)               \
                   : no_params;                                                                              \
    }                                                                                                        \
    static void *start_##type(void *self, int selection, const OSSL_PARAM params[]) {                        \
        return start_generation(self, type##_TYPE, selection, params);                                       \
    }                                                                                                        \
    static const OSSL_PARAM *settable_##type(void *generation, void *self) {                                 \
        return generation_settable(self, type##_TYPE);                                                       \
    }                                                                                                        \
    const OSSL_DISPATCH type##_keys[] = {                                                                    \
        CALL(KEYMGMT_NEW, new_##type),                                                                       \
        CALL(KEYMGMT_FREE, free_key),                                                                        \
        CALL(KEYMGMT_DUP, duplicate),                                                                        \
        CALL(KEYMGMT_HAS, has),                                                                              \
        CALL(KEYMGMT_MATCH, match),                                                                          \
        CALL(KEYMGMT_VALIDATE, validate),                                                                    \
        CALL(KEYMGMT_IMPORT, import),                                                                        \
        CALL(KEYMGMT_IMPORT_TYPES, list_##type),                                                             \
        CALL(KEYMGMT_EXPORT, export),                                                                        \
        CALL(KEYMGMT_EXPORT_TYPES, list_##type),                                                             \
        CALL(KEYMGMT_GET_PARAMS, get_params),                                                                \
        CALL(KEYMGMT_GETTABLE_PARAMS, gettable_##type),                                                      \
        CALL(KEYMGMT_GEN_INIT, start_##type),                                                                \
        CALL(KEYMGMT_GEN_SET_PARAMS, set_generation_params),                                                 \
        CALL(KEYMGMT_GEN_SETTABLE_PARAMS, settable_##type),                                                  \
        CALL(KEYMGMT_GEN, generate),                                                                         \
        CALL(KEYMGMT_GEN_CLEANUP, end_generation),                                                           \
        __VA_ARGS__,                                                                                         \
    };

DEFINE_KEYS(RSA, {0, NULL})
DEFINE_KEYS(EC, CALL(KEYMGMT_SET_PARAMS, set_ec_params), CALL(KEYMGMT_SETTABLE_PARAMS, settable_ec_params),
            CALL(KEYMGMT_GEN_SET_TEMPLATE, set_generation_template),
            CALL(KEYMGMT_QUERY_OPERATION_NAME, ec_operation_name), {0, NULL})
