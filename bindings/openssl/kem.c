/* ML-KEM and X25519MLKEM768. */
#include "provider.h"

#include "mlkem/mlkem.h"

#include <string.h>

enum { RANDOMNESS = 32 };

typedef struct {
    provider *provider;
    key_object *key;
    /* What known-answer tests give in place of the system's, for one encapsulation. */
    bool has_randomness;
    uint8_t randomness[RANDOMNESS];
} context;

static void *new_context(void *self) {
    context *job = allocate(self, sizeof *job);
    if (job != NULL)
        job->provider = self;
    return job;
}

static void free_context(void *data) {
    context *job = data;
    free_key(job->key);
    release(job, sizeof *job);
}

static void *duplicate(void *data) {
    const context *from = data;
    context *job = new_context(from->provider);
    if (job != NULL) {
        *job = *from;
        job->key = NULL;
        hold_key(&job->key, from->key);
    }
    return job;
}

static int set_settings(void *data, const OSSL_PARAM params[]) {
    context *job = data;
    any_key_input randomness = {0};
    if (find_param(params, "ikme") == NULL)
        return 1;
    if (!read_bytes(params, "ikme", &randomness) || randomness.len != RANDOMNESS)
        return fail(job->provider, "ikme must have 32 bytes");
    memcpy(job->randomness, randomness.data, RANDOMNESS);
    job->has_randomness = true;
    return 1;
}

static const OSSL_PARAM *settable(void *job, void *self) {
    static const OSSL_PARAM params[] = {OSSL_PARAM_octet_string("ikme", NULL, 0), OSSL_PARAM_END};
    return params;
}

static int start(void *data, void *key_data, const OSSL_PARAM params[]) {
    context *job = data;
    key_object *key = key_data;
    if (key == NULL || raw_types[key->type].name == NULL || raw_algorithm(key->type)->family != MLKEM)
        return fail_with(job->provider, BURNISH_ERROR_KEY_WRONG_TYPE);
    hold_key(&job->key, key);
    job->has_randomness = false;
    return set_settings(job, params);
}

typedef struct {
    const context *context;
    const any_key *key;
    uint8_t *shared, *made;
    const uint8_t *received;
} request;

static int encapsulate_task(void *argument) {
    const request *job = argument;
    const key_type type = job->context->key->type;
    if (!job->context->has_randomness || type == HYBRID_TYPE)
        return job->key->algorithm->encapsulate(job->made, job->shared, job->key->pk);
    const mlkem_parameters *set = type == MLKEM512_TYPE   ? &burnish_mlkem512
                                  : type == MLKEM768_TYPE ? &burnish_mlkem768
                                                          : &burnish_mlkem1024;
    return burnish_mlkem_encapsulate(set, job->made, job->shared, job->key->pk, job->context->randomness);
}

static int decapsulate_task(void *argument) {
    const request *job = argument;
    return job->key->algorithm->decapsulate(job->shared, job->received, job->key->sk);
}

/* A length says on entry how much room there is, unless the pointer to it is null. */
static bool has_room(const size_t *len, size_t needed) { return len == NULL || *len >= needed; }

static void report(size_t *len, size_t value) {
    if (len != NULL)
        *len = value;
}

static int encapsulate(void *data, uint8_t *ciphertext, size_t *ciphertext_len, uint8_t *shared,
                       size_t *shared_len) {
    context *job = data;
    const any_key *key = usable_key(job->provider, job->key, false);
    if (key == NULL)
        return 0;
    const size_t output_len = key->algorithm->output_len, secret_len = raw_types[job->key->type].shared_len;
    if (ciphertext != NULL) {
        if (!has_room(ciphertext_len, output_len) || !has_room(shared_len, secret_len))
            return fail_with(job->provider, BURNISH_ERROR_OUTPUT_LENGTH);
        const int status = run_task(encapsulate_task, &(request){job, key, shared, ciphertext, NULL});
        job->has_randomness = false;
        if (status != BURNISH_OK)
            return fail_with(job->provider, status);
        trace(job->provider, "encapsulate", key);
    }
    report(ciphertext_len, output_len);
    report(shared_len, secret_len);
    return 1;
}

static int decapsulate(void *data, uint8_t *shared, size_t *shared_len, const uint8_t *ciphertext,
                       size_t len) {
    const context *job = data;
    const any_key *key = usable_key(job->provider, job->key, true);
    if (key == NULL)
        return 0;
    const size_t secret_len = raw_types[job->key->type].shared_len;
    if (shared != NULL) {
        if (!has_room(shared_len, secret_len))
            return fail_with(job->provider, BURNISH_ERROR_OUTPUT_LENGTH);
        const int status = len != key->algorithm->output_len
                               ? ANY_KEY_WRONG_LENGTH
                               : run_task(decapsulate_task, &(request){job, key, shared, NULL, ciphertext});
        if (status != BURNISH_OK)
            return fail_with(job->provider, status);
        trace(job->provider, "decapsulate", key);
    }
    report(shared_len, secret_len);
    return 1;
}

const OSSL_DISPATCH kem[] = {
    CALL(KEM_NEWCTX, new_context),
    CALL(KEM_FREECTX, free_context),
    CALL(KEM_DUPCTX, duplicate),
    CALL(KEM_ENCAPSULATE_INIT, start),
    CALL(KEM_ENCAPSULATE, encapsulate),
    CALL(KEM_DECAPSULATE_INIT, start),
    CALL(KEM_DECAPSULATE, decapsulate),
    CALL(KEM_SET_CTX_PARAMS, set_settings),
    CALL(KEM_SETTABLE_CTX_PARAMS, settable),
    {0, NULL},
};
