/* The entry point, the lists of algorithms, errors and the trace. */
#define _POSIX_C_SOURCE 200809L
#include "provider.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REASON_FAILED = 1 };

static void raise_error(const provider *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    CORE(self, CORE_NEW_ERROR, core_new_error)(self->handle);
    CORE(self, CORE_VSET_ERROR, core_vset_error)(self->handle, REASON_FAILED, format, arguments);
    va_end(arguments);
}

int fail(const provider *self, const char *message) {
    raise_error(self, "%s", message);
    return 0;
}

int fail_with(const provider *self, int status) { return fail(self, any_key_message(status)); }

void *allocate(const provider *self, size_t size) {
    void *memory = calloc(1, size);
    if (memory == NULL)
        fail_with(self, BURNISH_ERROR_OUT_OF_MEMORY);
    return memory;
}

void release(void *memory, size_t size) {
    if (memory != NULL)
        burnish_wipe(memory, size);
    free(memory);
}

void trace(const provider *self, const char *operation, const any_key *key) {
    if (self->trace >= 0)
        dprintf(self->trace, "%s %s\n", operation, any_key_algorithm(key));
}

#define OFFER(names, calls) {names, "provider=burnish", calls, NULL},
#define OFFER_KEYS(type) OFFER(type##_NAMES, type##_keys)
#define OFFER_MLDSA(type) OFFER(type##_NAMES, mldsa_signature)
#define OFFER_KEM(type) OFFER(type##_NAMES, kem)

/* clang-format off */
static const OSSL_ALGORITHM key_managers[] = {
    OFFER(RSA_NAMES, RSA_keys)
    OFFER(EC_NAMES, EC_keys)
    EACH_RAW_TYPE(OFFER_KEYS)
    {0},
};
static const OSSL_ALGORITHM signatures[] = {
    OFFER(RSA_NAMES, rsa_signature)
    OFFER("ECDSA", ecdsa_signature)
    OFFER(ED25519_NAMES, ed25519_signature)
    EACH_MLDSA(OFFER_MLDSA)
    {0},
};
static const OSSL_ALGORITHM exchanges[] = {OFFER("ECDH", ecdh_exchange) OFFER(X25519_NAMES, x25519_exchange) {0}};
static const OSSL_ALGORITHM kems[] = {EACH_MLKEM(OFFER_KEM) OFFER_KEM(HYBRID) {0}};
/* clang-format on */

static const OSSL_ALGORITHM *query_operation(void *context, int operation, int *no_store) {
    const provider *self = context;
    /* The default provider's key files have more forms, encrypted ones among them. */
    const bool lacks_key_files = !self->fallback.is_loaded || !self->fallback.has_post_quantum;
    *no_store = 0;
    switch (operation) {
    case OSSL_OP_KEYMGMT:
        return key_managers;
    case OSSL_OP_SIGNATURE:
        return signatures;
    case OSSL_OP_KEYEXCH:
        return exchanges;
    case OSSL_OP_KEM:
        return kems;
    case OSSL_OP_ENCODER:
        return lacks_key_files ? encoders : NULL;
    case OSSL_OP_DECODER:
        return lacks_key_files ? decoders : NULL;
    default:
        return NULL;
    }
}

static const OSSL_PARAM *gettable_params(void *context) {
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
        OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
        OSSL_PARAM_END,
    };
    return params;
}

static int get_params(void *context, OSSL_PARAM params[]) {
    return write_text(params, OSSL_PROV_PARAM_NAME, "Burnish") &&
           write_text(params, OSSL_PROV_PARAM_VERSION, BURNISH_VERSION) &&
           write_text(params, OSSL_PROV_PARAM_BUILDINFO, burnish_backend()) &&
           write_int(params, OSSL_PROV_PARAM_STATUS, 1);
}

static const OSSL_ITEM *get_reason_strings(void *context) {
    static const OSSL_ITEM reasons[] = {{REASON_FAILED, "operation failed"}, {0, NULL}};
    return reasons;
}

/* Failing to load would be worse than the warning, as OpenSSL then goes on without a word. */
static int open_trace(const provider *self) {
    const char *path = NULL;
    OSSL_PARAM request[] = {PARAM("trace", UTF8_PTR, &path, 0), END_OF_PARAMS};
    if (!CORE(self, CORE_GET_PARAMS, core_get_params)(self->handle, request) || path == NULL)
        return -1;
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0)
        fprintf(stderr, "burnish: the trace cannot be written to %s\n", path);
    return file;
}

/* Before 3.5, OpenSSL needs these to sign and verify certificates. Later it has them, and this does nothing.
 */
static bool register_mldsa(const provider *self) {
    static const char *const sets[][3] = {
        {"2.16.840.1.101.3.4.3.17", "id-ml-dsa-44", "ML-DSA-44"},
        {"2.16.840.1.101.3.4.3.18", "id-ml-dsa-65", "ML-DSA-65"},
        {"2.16.840.1.101.3.4.3.19", "id-ml-dsa-87", "ML-DSA-87"},
    };
    for (size_t i = 0; i < COUNT(sets); i++)
        if (!CORE(self, CORE_OBJ_CREATE, core_obj_create)(self->handle, sets[i][0], sets[i][1], sets[i][2]) ||
            !CORE(self, CORE_OBJ_ADD_SIGID, core_obj_add_sigid)(self->handle, sets[i][0], "", sets[i][0]))
            return false;
    return true;
}

static void free_provider(provider *self) {
    if (self->trace >= 0)
        close(self->trace);
    free(self);
}

static void teardown(void *context) {
    forget_default_provider(context);
    free_provider(context);
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *core,
                                                              const OSSL_DISPATCH **out, void **context) {
    static const OSSL_DISPATCH calls[] = {
        CALL(PROVIDER_TEARDOWN, teardown),
        CALL(PROVIDER_GETTABLE_PARAMS, gettable_params),
        CALL(PROVIDER_GET_PARAMS, get_params),
        CALL(PROVIDER_QUERY_OPERATION, query_operation),
        CALL(PROVIDER_GET_REASON_STRINGS, get_reason_strings),
        CALL(PROVIDER_GET_CAPABILITIES, get_capabilities),
        {0, NULL},
    };
    provider *self = calloc(1, sizeof *self);
    if (self == NULL)
        return 0;
    self->handle = handle;
    self->core = core;
    self->trace = open_trace(self);
    if (!register_mldsa(self) || !watch_for_default_provider(self)) {
        free_provider(self);
        return 0;
    }
    *out = calls;
    *context = self;
    return 1;
}
