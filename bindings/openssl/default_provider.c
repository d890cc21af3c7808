#include "provider.h"

#include <string.h>

const OSSL_DISPATCH *find_call(const OSSL_DISPATCH *table, int id) {
    while (table->function_id != 0 && table->function_id != id)
        table++;
    return table;
}

/* Its tables are static, so they need not be given back. */
static const OSSL_ALGORITHM *find_algorithm(const OSSL_DISPATCH *calls, void *context, int operation,
                                            const char *name) {
    int no_store = 0;
    const OSSL_ALGORITHM *each = OSSL_FUNC_provider_query_operation(
        find_call(calls, OSSL_FUNC_PROVIDER_QUERY_OPERATION))(context, operation, &no_store);
    for (; each != NULL && each->algorithm_names != NULL; each++)
        if (is_among(name, each->algorithm_names))
            return each;
    return NULL;
}

#define READ_KEY_CALL(name, id) .name = OSSL_FUNC_keymgmt_##name(find_call(table, OSSL_FUNC_KEYMGMT_##id)),
#define READ_SIGNATURE_CALL(name, id)                                                                        \
    .name = OSSL_FUNC_signature_##name(find_call(table, OSSL_FUNC_SIGNATURE_##id)),
#define READ_EXCHANGE_CALL(name, id)                                                                         \
    .name = OSSL_FUNC_keyexch_##name(find_call(table, OSSL_FUNC_KEYEXCH_##id)),
#define READ_DIGEST_CALL(name, id) .name = OSSL_FUNC_digest_##name(find_call(table, OSSL_FUNC_DIGEST_##id)),

/* A build of OpenSSL may lack an algorithm, whose calls are then all null. */
static const OSSL_DISPATCH *table_of(const OSSL_ALGORITHM *found) {
    static const OSSL_DISPATCH empty[] = {{0, NULL}};
    return found != NULL ? found->implementation : empty;
}

static key_calls read_keys(const OSSL_ALGORITHM *found) {
    const OSSL_DISPATCH *table = table_of(found);
    return (key_calls){KEY_CALLS(READ_KEY_CALL)};
}

static signature_calls read_signature(const OSSL_ALGORITHM *found) {
    const OSSL_DISPATCH *table = table_of(found);
    return (signature_calls){SIGNATURE_CALLS(READ_SIGNATURE_CALL)};
}

static exchange_calls read_exchange(const OSSL_ALGORITHM *found) {
    const OSSL_DISPATCH *table = table_of(found);
    return (exchange_calls){EXCHANGE_CALLS(READ_EXCHANGE_CALL)};
}

static digest_calls read_digest(const OSSL_ALGORITHM *found, burnish_hash hash) {
    const OSSL_DISPATCH *table = table_of(found);
    return (digest_calls){
        .hash = hash, .names = found != NULL ? found->algorithm_names : NULL, DIGEST_CALLS(READ_DIGEST_CALL)};
}

static bool read_calls(default_provider *to, const OSSL_DISPATCH *calls) {
    static const struct {
        const char *name;
        burnish_hash hash;
    } digests[DIGESTS] = {
        {"SHA256", BURNISH_SHA256},     {"SHA384", BURNISH_SHA384},     {"SHA512", BURNISH_SHA512},
        {"SHA224", BURNISH_SHA224},     {"SHA3-224", BURNISH_SHA3_224}, {"SHA3-256", BURNISH_SHA3_256},
        {"SHA3-384", BURNISH_SHA3_384}, {"SHA3-512", BURNISH_SHA3_512},
    };
#define FIND(operation, name) find_algorithm(calls, to->context, OSSL_OP_##operation, name)
    to->get_capabilities =
        OSSL_FUNC_provider_get_capabilities(find_call(calls, OSSL_FUNC_PROVIDER_GET_CAPABILITIES));
    to->has_post_quantum = FIND(KEYMGMT, "ML-KEM-768") != NULL;
    to->rsa_keys = read_keys(FIND(KEYMGMT, "RSA"));
    to->ec_keys = read_keys(FIND(KEYMGMT, "EC"));
    to->x25519_keys = read_keys(FIND(KEYMGMT, "X25519"));
    to->rsa = read_signature(FIND(SIGNATURE, "RSA"));
    to->ecdsa = read_signature(FIND(SIGNATURE, "ECDSA"));
    to->ecdh = read_exchange(FIND(KEYEXCH, "ECDH"));
    for (size_t i = 0; i < DIGESTS; i++)
        to->digests[i] = read_digest(FIND(DIGEST, digests[i].name), digests[i].hash);
    return to->get_capabilities && to->rsa_keys.new && to->ec_keys.new && to->x25519_keys.new &&
           to->rsa.newctx && to->ecdsa.newctx && to->ecdh.newctx;
}

/* OpenSSL calls this for each provider, under a lock. The reference outlasts an unloading by the program. */
static int notice_provider(const OSSL_CORE_HANDLE *other, void *argument) {
    provider *self = argument;
    default_provider *fallback = &self->fallback;
    if (fallback->is_loaded || strcmp(CORE(self, PROVIDER_NAME, provider_name)(other), "default") != 0)
        return 1;
    fallback->handle = other;
    fallback->context = CORE(self, PROVIDER_GET0_PROVIDER_CTX, provider_get0_provider_ctx)(other);
    fallback->is_loaded =
        read_calls(fallback, CORE(self, PROVIDER_GET0_DISPATCH, provider_get0_dispatch)(other)) &&
        CORE(self, PROVIDER_UP_REF, provider_up_ref)(other, 0);
    return 1;
}

static int ignore_removal(const OSSL_CORE_HANDLE *other, void *argument) { return 1; }

static int ignore_properties(const char *properties, void *argument) { return 1; }

bool watch_for_default_provider(provider *self) {
    return CORE(self, PROVIDER_REGISTER_CHILD_CB, provider_register_child_cb)(
        self->handle, notice_provider, ignore_removal, ignore_properties, self);
}

void forget_default_provider(provider *self) {
    CORE(self, PROVIDER_DEREGISTER_CHILD_CB, provider_deregister_child_cb)(self->handle);
    if (self->fallback.is_loaded)
        CORE(self, PROVIDER_FREE, provider_free)(self->fallback.handle, 0);
}

bool require_default_provider(const provider *self) {
    return self->fallback.is_loaded || fail(self, "the default provider must be active beside this one");
}

const digest_calls *digest_named(const provider *self, const char *name) {
    for (const digest_calls *each = self->fallback.digests; each < self->fallback.digests + DIGESTS; each++)
        if (each->names != NULL && is_among(name, each->names))
            return each;
    return NULL;
}
