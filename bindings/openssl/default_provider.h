/* The calls of OpenSSL's default provider, which does whatever the library does not. */
#ifndef BURNISH_OPENSSL_DEFAULT_PROVIDER_H
#define BURNISH_OPENSSL_DEFAULT_PROVIDER_H

#include <burnish.h>
#include <openssl/core_dispatch.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct provider provider;

/* Each list gives the name of a call and of its number, both without their prefixes. */
/* clang-format off */
#define KEY_CALLS(DO) \
    DO(new, NEW) DO(free, FREE) DO(dup, DUP) DO(has, HAS) DO(match, MATCH) DO(validate, VALIDATE) \
    DO(import, IMPORT) DO(export, EXPORT) DO(get_params, GET_PARAMS) DO(set_params, SET_PARAMS) \
    DO(gettable_params, GETTABLE_PARAMS) DO(settable_params, SETTABLE_PARAMS) DO(gen_init, GEN_INIT) \
    DO(gen_set_template, GEN_SET_TEMPLATE) DO(gen_set_params, GEN_SET_PARAMS) DO(gen, GEN) \
    DO(gen_settable_params, GEN_SETTABLE_PARAMS) DO(gen_cleanup, GEN_CLEANUP)
#define CONTEXT_CALLS(DO) \
    DO(newctx, NEWCTX) DO(freectx, FREECTX) DO(dupctx, DUPCTX)
#define SETTING_CALLS(DO) \
    DO(get_ctx_params, GET_CTX_PARAMS) DO(gettable_ctx_params, GETTABLE_CTX_PARAMS) \
    DO(set_ctx_params, SET_CTX_PARAMS) DO(settable_ctx_params, SETTABLE_CTX_PARAMS)
#define SIGNATURE_CALLS(DO) \
    CONTEXT_CALLS(DO) SETTING_CALLS(DO) DO(sign_init, SIGN_INIT) DO(sign, SIGN) \
    DO(verify_init, VERIFY_INIT) DO(verify, VERIFY) DO(verify_recover_init, VERIFY_RECOVER_INIT) \
    DO(verify_recover, VERIFY_RECOVER) DO(digest_sign_init, DIGEST_SIGN_INIT) \
    DO(digest_sign_update, DIGEST_SIGN_UPDATE) DO(digest_sign_final, DIGEST_SIGN_FINAL) \
    DO(digest_verify_init, DIGEST_VERIFY_INIT) DO(digest_verify_update, DIGEST_VERIFY_UPDATE) \
    DO(digest_verify_final, DIGEST_VERIFY_FINAL)
#define EXCHANGE_CALLS(DO) \
    CONTEXT_CALLS(DO) SETTING_CALLS(DO) DO(init, INIT) DO(set_peer, SET_PEER) DO(derive, DERIVE)
#define DIGEST_CALLS(DO) \
    CONTEXT_CALLS(DO) DO(init, INIT) DO(update, UPDATE) DO(final, FINAL)
/* clang-format on */

#define KEY_FIELD(name, id) OSSL_FUNC_keymgmt_##name##_fn *name;
#define SIGNATURE_FIELD(name, id) OSSL_FUNC_signature_##name##_fn *name;
#define EXCHANGE_FIELD(name, id) OSSL_FUNC_keyexch_##name##_fn *name;
#define DIGEST_FIELD(name, id) OSSL_FUNC_digest_##name##_fn *name;

typedef struct {
    KEY_CALLS(KEY_FIELD)
} key_calls;

typedef struct {
    SIGNATURE_CALLS(SIGNATURE_FIELD)
} signature_calls;

typedef struct {
    EXCHANGE_CALLS(EXCHANGE_FIELD)
} exchange_calls;

typedef struct {
    burnish_hash hash;
    const char *names;
    DIGEST_CALLS(DIGEST_FIELD)
} digest_calls;

enum { DIGESTS = 8 };

typedef struct {
    atomic_bool is_loaded; /* Nothing else may be read until this is set. */
    const OSSL_CORE_HANDLE *handle;
    void *context;
    OSSL_FUNC_provider_get_capabilities_fn *get_capabilities;
    bool has_post_quantum;
    key_calls rsa_keys, ec_keys, x25519_keys;
    signature_calls rsa, ecdsa;
    exchange_calls ecdh;
    digest_calls digests[DIGESTS];
} default_provider;

/* The entry that ends the table, whose function is null, if there is no such call. */
const OSSL_DISPATCH *find_call(const OSSL_DISPATCH *table, int id);

/* The default provider may be loaded before this one or after it. */
bool watch_for_default_provider(provider *self);
void forget_default_provider(provider *self);
/* It raises an error if not. */
bool require_default_provider(const provider *self);

/* Null unless the name is that of a SHA-2 or SHA-3 hash that the library knows. */
const digest_calls *digest_named(const provider *self, const char *name);

#endif
