/* X25519 and ECDH. For ECDH, a context of the default provider keeps the settings and does what the library
 * lacks: other curves, key derivation and shortened secrets. */
#include "provider.h"

#include <string.h>

typedef struct {
    provider *provider;
    key_type type;
    void *fallback;
    key_object *key, *peer;
} context;

static const exchange_calls *calls_of(const context *job) { return &job->provider->fallback.ecdh; }

static void free_context(void *data) {
    context *job = data;
    if (job->fallback != NULL)
        calls_of(job)->freectx(job->fallback);
    free_key(job->key);
    free_key(job->peer);
    release(job, sizeof *job);
}

static void *new_context(provider *self, key_type type, const context *from) {
    context *job = allocate(self, sizeof *job);
    if (job == NULL)
        return NULL;
    *job = (context){.provider = self, .type = type};
    if (from != NULL) {
        hold_key(&job->key, from->key);
        hold_key(&job->peer, from->peer);
    }
    if (type == X25519_TYPE)
        return job;
    job->fallback =
        from != NULL ? calls_of(job)->dupctx(from->fallback) : calls_of(job)->newctx(self->fallback.context);
    if (job->fallback != NULL)
        return job;
    free_context(job);
    return NULL;
}

static void *new_x25519(void *self) { return new_context(self, X25519_TYPE, NULL); }

static void *new_ecdh(void *self) {
    return require_default_provider(self) ? new_context(self, EC_TYPE, NULL) : NULL;
}

static void *duplicate(void *data) {
    const context *from = data;
    return new_context(from->provider, from->type, from);
}

static bool fits(const context *job, const key_object *key) {
    return (key != NULL && key->type == job->type) || fail_with(job->provider, BURNISH_ERROR_KEY_WRONG_TYPE);
}

static int start(void *data, void *key_data, const OSSL_PARAM params[]) {
    context *job = data;
    key_object *key = key_data;
    if (!fits(job, key) ||
        (job->fallback != NULL && !calls_of(job)->init(job->fallback, key->wrapped, params)))
        return 0;
    hold_key(&job->key, key);
    return 1;
}

static int set_peer(void *data, void *key_data) {
    context *job = data;
    key_object *peer = key_data;
    if (!fits(job, peer) || (job->fallback != NULL && !calls_of(job)->set_peer(job->fallback, peer->wrapped)))
        return 0;
    hold_key(&job->peer, peer);
    return 1;
}

typedef struct {
    const any_key *key, *peer;
    uint8_t *shared;
} agreement;

static int agree_task(void *argument) {
    const agreement *job = argument;
    return job->key->algorithm->exchange(job->shared, job->key->sk, job->peer->pk);
}

static int agree(const provider *self, agreement job, size_t *len) {
    const int status = run_task(agree_task, &job);
    if (status != BURNISH_OK)
        return fail_with(self, status);
    trace(self, "derive", job.key);
    *len = job.key->algorithm->private_len;
    return 1;
}

static int derive_x25519(void *data, uint8_t *shared, size_t *len, size_t capacity) {
    const context *job = data;
    const any_key *key = usable_key(job->provider, job->key, true);
    const any_key *peer = key != NULL ? usable_key(job->provider, job->peer, false) : NULL;
    if (peer == NULL)
        return 0;
    if (shared == NULL) {
        *len = key->algorithm->private_len;
        return 1;
    }
    if (capacity < key->algorithm->private_len)
        return fail_with(job->provider, BURNISH_ERROR_OUTPUT_LENGTH);
    return agree(job->provider, (agreement){key, peer, shared}, len);
}

static int get_settings(void *data, OSSL_PARAM params[]) {
    const context *job = data;
    return calls_of(job)->get_ctx_params(job->fallback, params);
}

static bool gives_bare_secret(context *job) {
    char derivation[LONGEST_NAME] = "";
    OSSL_PARAM request[] = {PARAM(OSSL_EXCHANGE_PARAM_KDF_TYPE, UTF8_STRING, derivation, LONGEST_NAME - 1),
                            END_OF_PARAMS};
    return get_settings(job, request) && derivation[0] == 0;
}

static int derive_ecdh(void *data, uint8_t *shared, size_t *len, size_t capacity) {
    context *job = data;
    const any_key *key = shared != NULL && job->key != NULL ? native_key(job->key) : NULL;
    const any_key *peer = key != NULL && job->peer != NULL ? native_key(job->peer) : NULL;
    if (peer == NULL || peer->algorithm != key->algorithm || !key->is_private ||
        capacity < key->algorithm->private_len || !gives_bare_secret(job))
        return calls_of(job)->derive(job->fallback, shared, len, capacity);
    return agree(job->provider, (agreement){key, peer, shared}, len);
}

static int set_settings(void *data, const OSSL_PARAM params[]) {
    const context *job = data;
    return calls_of(job)->set_ctx_params(job->fallback, params);
}

static const OSSL_PARAM *gettable(void *job, void *self) {
    const default_provider *fallback = &((const provider *)self)->fallback;
    return fallback->is_loaded ? fallback->ecdh.gettable_ctx_params(NULL, fallback->context) : no_params;
}

static const OSSL_PARAM *settable(void *job, void *self) {
    const default_provider *fallback = &((const provider *)self)->fallback;
    return fallback->is_loaded ? fallback->ecdh.settable_ctx_params(NULL, fallback->context) : no_params;
}

const OSSL_DISPATCH x25519_exchange[] = {
    CALL(KEYEXCH_NEWCTX, new_x25519),
    CALL(KEYEXCH_FREECTX, free_context),
    CALL(KEYEXCH_DUPCTX, duplicate),
    CALL(KEYEXCH_INIT, start),
    CALL(KEYEXCH_SET_PEER, set_peer),
    CALL(KEYEXCH_DERIVE, derive_x25519),
    {0, NULL},
};

const OSSL_DISPATCH ecdh_exchange[] = {
    CALL(KEYEXCH_NEWCTX, new_ecdh),
    CALL(KEYEXCH_FREECTX, free_context),
    CALL(KEYEXCH_DUPCTX, duplicate),
    CALL(KEYEXCH_INIT, start),
    CALL(KEYEXCH_SET_PEER, set_peer),
    CALL(KEYEXCH_DERIVE, derive_ecdh),
    CALL(KEYEXCH_GET_CTX_PARAMS, get_settings),
    CALL(KEYEXCH_GETTABLE_CTX_PARAMS, gettable),
    CALL(KEYEXCH_SET_CTX_PARAMS, set_settings),
    CALL(KEYEXCH_SETTABLE_CTX_PARAMS, settable),
    {0, NULL},
};
