/* What libssl is told. It takes a group or a signature scheme only from the provider that manages its keys,
 * so this one repeats whatever the default provider says of those key types, other curves included. */
#include "provider.h"

#define AS_NAMES(type) ":" type##_NAMES

typedef struct {
    const char *key_type_param;
    OSSL_CALLBACK *callback;
    void *argument;
    bool has_hybrid;
} relay;

static int repeat_if_ours(const OSSL_PARAM params[], void *argument) {
    relay *to = argument;
    char type[LONGEST_NAME] = "";
    if (!read_name(params, to->key_type_param, type) || !is_among(type, EC_NAMES EACH_RAW_TYPE(AS_NAMES)))
        return 1;
    to->has_hybrid |= is_among(type, HYBRID_NAMES);
    return to->callback(params, to->argument);
}

static int describe_hybrid(OSSL_CALLBACK *callback, void *argument) {
    const unsigned code_point = 0x11ec, security_bits = 192, is_kem = 1;
    const int tls_1_3 = 0x0304, no_limit = 0, never = -1;
    const OSSL_PARAM params[] = {
        PARAM(OSSL_CAPABILITY_TLS_GROUP_NAME, UTF8_STRING, HYBRID_NAMES, sizeof HYBRID_NAMES),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_NAME_INTERNAL, UTF8_STRING, HYBRID_NAMES, sizeof HYBRID_NAMES),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_ALG, UTF8_STRING, HYBRID_NAMES, sizeof HYBRID_NAMES),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_ID, UNSIGNED_INTEGER, &code_point, sizeof code_point),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_SECURITY_BITS, UNSIGNED_INTEGER, &security_bits,
              sizeof security_bits),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_IS_KEM, UNSIGNED_INTEGER, &is_kem, sizeof is_kem),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_MIN_TLS, INTEGER, &tls_1_3, sizeof tls_1_3),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_MAX_TLS, INTEGER, &no_limit, sizeof no_limit),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_MIN_DTLS, INTEGER, &never, sizeof never),
        PARAM(OSSL_CAPABILITY_TLS_GROUP_MAX_DTLS, INTEGER, &never, sizeof never),
        END_OF_PARAMS,
    };
    return callback(params, argument);
}

int get_capabilities(void *context, const char *capability, OSSL_CALLBACK *callback, void *argument) {
    const default_provider *fallback = &((const provider *)context)->fallback;
    const bool is_group = is_among(capability, "TLS-GROUP");
    if (!is_group && !is_among(capability, "TLS-SIGALG"))
        return 0;
    relay to = {is_group ? OSSL_CAPABILITY_TLS_GROUP_ALG : "tls-sigalg-name", callback, argument, false};
    if (fallback->is_loaded &&
        !fallback->get_capabilities(fallback->context, capability, repeat_if_ours, &to))
        return 0;
    return !is_group || to.has_hybrid || describe_hybrid(callback, argument);
}
