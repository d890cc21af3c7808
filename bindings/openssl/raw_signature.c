/* Ed25519 and ML-DSA signatures, with the settings of the default provider's. */
#include "provider.h"

#include <string.h>

/* These came with OpenSSL 3.4, and earlier versions pass over them. */
#ifndef OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT 27
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_UPDATE 28
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_FINAL 29
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT 30
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_UPDATE 31
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_FINAL 32
#endif

enum { LONGEST_CONTEXT = 255, MU = 64, RANDOMNESS = 32, LONGEST_SIGNATURE = 4627 };

typedef struct {
    char instance[LONGEST_NAME]; /* Ed25519, Ed25519ctx or Ed25519ph */
    bool is_digest;              /* The input is the hash of the message, or ML-DSA's mu. */
    int is_deterministic, is_encoded;
    size_t context_len, randomness_len;
    uint8_t context[LONGEST_CONTEXT], randomness[RANDOMNESS];
    /* For ML-DSA in pieces. */
    bool has_begun;
    burnish_shake mu;
    size_t signature_len;
} settings;

typedef struct {
    provider *provider;
    family family;
    key_object *key;
    settings settings;
    uint8_t *signature; /* The one to verify at the end of a message in pieces. */
} context;

static void *new_context(provider *self, family kind) {
    context *job = allocate(self, sizeof *job);
    if (job != NULL)
        *job = (context){.provider = self, .family = kind};
    return job;
}

static void *new_ed25519(void *self, const char *properties) { return new_context(self, ED25519); }

static void *new_mldsa(void *self, const char *properties) { return new_context(self, MLDSA); }

static void free_context(void *data) {
    context *job = data;
    free_key(job->key);
    release(job->signature, LONGEST_SIGNATURE);
    release(job, sizeof *job);
}

static bool keep_signature(context *job, any_key_input signature) {
    if (signature.len > LONGEST_SIGNATURE)
        return fail_with(job->provider, BURNISH_ERROR_BAD_SIGNATURE);
    if (job->signature == NULL && (job->signature = allocate(job->provider, LONGEST_SIGNATURE)) == NULL)
        return false;
    memcpy(job->signature, signature.data, signature.len);
    job->settings.signature_len = signature.len;
    return true;
}

static void *duplicate(void *data) {
    const context *from = data;
    context *job = new_context(from->provider, from->family);
    if (job == NULL)
        return NULL;
    job->settings = from->settings;
    hold_key(&job->key, from->key);
    if (from->signature == NULL ||
        keep_signature(job, (any_key_input){from->signature, from->settings.signature_len}))
        return job;
    free_context(job);
    return NULL;
}

/* ---- Settings ---- */

static bool copy_setting(const OSSL_PARAM params[], const char *name, uint8_t *to, size_t capacity,
                         size_t *len) {
    any_key_input bytes = {to, *len};
    if (!read_bytes(params, name, &bytes) || bytes.len > capacity)
        return false;
    memmove(to, bytes.data, bytes.len);
    *len = bytes.len;
    return true;
}

static int set_mldsa_settings(context *job, const OSSL_PARAM params[]) {
    settings *now = &job->settings;
    any_key_input signature = {0};
    int is_mu = now->is_digest;
    if (!copy_setting(params, "test-entropy", now->randomness, RANDOMNESS, &now->randomness_len) ||
        now->randomness_len % RANDOMNESS != 0) {
        now->randomness_len = 0;
        return fail(job->provider, "the test entropy must have 32 bytes");
    }
    if (!read_int(params, "deterministic", &now->is_deterministic) || !read_int(params, "mu", &is_mu) ||
        !read_int(params, "message-encoding", &now->is_encoded) ||
        !read_bytes(params, "signature", &signature))
        return fail(job->provider, "a setting has the wrong type");
    now->is_digest = is_mu;
    return signature.data == NULL || keep_signature(job, signature);
}

static int set_settings(void *data, const OSSL_PARAM params[]) {
    context *job = data;
    settings *now = &job->settings;
    if (!copy_setting(params, "context-string", now->context, LONGEST_CONTEXT, &now->context_len))
        return fail_with(job->provider, BURNISH_ERROR_CONTEXT_LENGTH);
    if (job->family == MLDSA)
        return set_mldsa_settings(job, params);
    char instance[LONGEST_NAME];
    strcpy(instance, now->instance);
    if (!read_name(params, "instance", instance) || !is_among(instance, "Ed25519:Ed25519ctx:Ed25519ph"))
        return fail(job->provider, "the instance must be Ed25519, Ed25519ctx or Ed25519ph");
    strcpy(now->instance, instance);
    return 1;
}

static const OSSL_PARAM *settable_ed25519(void *job, void *self) {
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string("instance", NULL, 0),
        OSSL_PARAM_octet_string("context-string", NULL, 0),
        OSSL_PARAM_END,
    };
    return params;
}

static const OSSL_PARAM *settable_mldsa(void *job, void *self) {
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string("context-string", NULL, 0),
        OSSL_PARAM_octet_string("test-entropy", NULL, 0),
        OSSL_PARAM_octet_string("signature", NULL, 0),
        OSSL_PARAM_int("deterministic", NULL),
        OSSL_PARAM_int("message-encoding", NULL),
        OSSL_PARAM_int("mu", NULL),
        OSSL_PARAM_END,
    };
    return params;
}

static int get_settings(void *data, OSSL_PARAM params[]) {
    const context *job = data;
    if (job->key == NULL)
        return 0;
    const any_key_input identifier = raw_types[job->key->type].identifier;
    return write_bytes(params, OSSL_SIGNATURE_PARAM_ALGORITHM_ID, identifier.data, identifier.len);
}

static const OSSL_PARAM *gettable(void *job, void *self) {
    static const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, NULL, 0),
                                        OSSL_PARAM_END};
    return params;
}

/* With no key, a context starts again with the one it had, and keeps its settings. */
static int start(void *data, void *key_data, const OSSL_PARAM params[]) {
    context *job = data;
    key_object *key = key_data;
    if (key != NULL) {
        if (raw_types[key->type].identifier.data == NULL || raw_algorithm(key->type)->family != job->family)
            return fail_with(job->provider, BURNISH_ERROR_KEY_WRONG_TYPE);
        hold_key(&job->key, key);
        job->settings = (settings){.instance = "Ed25519", .is_encoded = 1};
    }
    job->settings.has_begun = false;
    return usable_key(job->provider, job->key, false) != NULL && set_settings(job, params);
}

static int start_without_digest(void *data, const char *digest, void *key, const OSSL_PARAM params[]) {
    if (digest != NULL && digest[0] != 0)
        return fail(((context *)data)->provider, "this algorithm takes no choice of hash");
    return start(data, key, params);
}

/* EVP_PKEY_sign_init announces a digest, which only Ed25519ph has. */
static int start_prehashed(void *data, void *key, const OSSL_PARAM params[]) {
    const int has_started = start(data, key, params);
    ((context *)data)->settings.is_digest = true;
    return has_started;
}

/* ---- Ed25519 ---- */

typedef struct {
    signing signing;
    const settings *settings;
} request;

static int ed25519_task(void *argument) {
    const settings *now = ((request *)argument)->settings;
    signing plan = ((request *)argument)->signing;
    const bool is_prehashed = is_among(now->instance, "Ed25519ph");
    uint8_t digest[64];
    if (!is_prehashed && now->is_digest)
        return BURNISH_ERROR_BAD_OPTIONS;
    if (!is_prehashed && (now->context_len != 0) != is_among(now->instance, "Ed25519ctx"))
        return BURNISH_ERROR_CONTEXT_LENGTH;
    if (is_prehashed && !now->is_digest) {
        const int status =
            burnish_digest(digest, sizeof digest, BURNISH_SHA512, plan.message.data, plan.message.len);
        if (status != BURNISH_OK)
            return status;
        plan.message = (any_key_input){digest, sizeof digest};
    }
    plan.scheme = (any_key_scheme){.flags = is_prehashed ? ANY_KEY_DIGEST : 0,
                                   .context = {now->context, now->context_len}};
    return plan.out != NULL ? sign_task(&plan) : verify_task(&plan);
}

/* ---- ML-DSA ---- */

/* FIPS 204, algorithms 2 and 7: mu is the hash of tr, the context unless the caller has encoded it, and the
 * message. */
static int begin_mu(burnish_shake *mu, const settings *now, const any_key *key) {
    uint8_t prefix[MU + 2 + LONGEST_CONTEXT] = {[MU + 1] = (uint8_t)now->context_len};
    memcpy(prefix + MU + 2, now->context, now->context_len);
    int status = burnish_digest(prefix, MU, BURNISH_SHAKE256, key->pk, key->algorithm->public_len);
    if (status == BURNISH_OK)
        status = burnish_shake_start(mu, BURNISH_SHAKE256);
    return status == BURNISH_OK
               ? burnish_shake_absorb(mu, prefix, now->is_encoded ? MU + 2 + now->context_len : MU)
               : status;
}

static int end_mu(uint8_t out[MU], const request *job) {
    burnish_shake mu = job->settings->mu;
    int status = job->settings->has_begun ? BURNISH_OK : begin_mu(&mu, job->settings, job->signing.key);
    if (status == BURNISH_OK)
        status = burnish_shake_absorb(&mu, job->signing.message.data, job->signing.message.len);
    return status == BURNISH_OK ? burnish_shake_squeeze(out, MU, &mu) : status;
}

static int mldsa_task(void *argument) {
    const request *job = argument;
    const settings *now = job->settings;
    const signing *plan = &job->signing;
    const algorithm *type = plan->key->algorithm;
    any_key_input input = plan->message;
    uint8_t mu[MU];
    burnish_mldsa_options options = {.input = BURNISH_MLDSA_MU};
    if (now->has_begun || (!now->is_encoded && !now->is_digest)) {
        const int status = end_mu(mu, job);
        if (status != BURNISH_OK)
            return status;
        input = (any_key_input){mu, MU};
    } else if (!now->is_digest) {
        options = (burnish_mldsa_options){.context = now->context, .context_len = now->context_len};
    }
    if (plan->out == NULL)
        return plan->signature.len != type->output_len
                   ? BURNISH_ERROR_BAD_SIGNATURE
                   : type->mldsa_verify(plan->signature.data, input.data, input.len, &options, plan->key->pk);
    options.randomness = now->randomness_len != 0 ? now->randomness : NULL;
    options.deterministic = now->is_deterministic && options.randomness == NULL;
    *plan->out_len = type->output_len;
    return type->mldsa_sign(plan->out, input.data, input.len, &options, plan->key->sk);
}

static int update(void *data, const uint8_t *part, size_t len) {
    context *job = data;
    settings *now = &job->settings;
    const any_key *key = usable_key(job->provider, job->key, false);
    if (key == NULL)
        return 0;
    if (now->is_digest)
        return fail(job->provider, "mu cannot be given in pieces");
    int status = now->has_begun ? BURNISH_OK : begin_mu(&now->mu, now, key);
    now->has_begun = status == BURNISH_OK;
    if (status == BURNISH_OK)
        status = burnish_shake_absorb(&now->mu, part, len);
    return status == BURNISH_OK || fail_with(job->provider, status);
}

/* ---- Both ---- */

static int perform(const context *job, const char *operation, signing plan) {
    const int status =
        run_task(job->family == MLDSA ? mldsa_task : ed25519_task, &(request){plan, &job->settings});
    if (status == BURNISH_OK || status == BURNISH_ERROR_BAD_SIGNATURE)
        trace(job->provider, operation, plan.key);
    return status == BURNISH_OK || fail_with(job->provider, status);
}

static int sign(void *data, uint8_t *sig, size_t *sig_len, size_t capacity, const uint8_t *message,
                size_t len) {
    const context *job = data;
    const any_key *key = usable_key(job->provider, job->key, sig != NULL);
    if (key == NULL)
        return 0;
    if (sig == NULL) {
        *sig_len = key->algorithm->output_len;
        return 1;
    }
    if (capacity < key->algorithm->output_len)
        return fail_with(job->provider, BURNISH_ERROR_OUTPUT_LENGTH);
    return perform(job, "sign",
                   (signing){.key = key, .message = {message, len}, .out = sig, .out_len = sig_len});
}

static int verify(void *data, const uint8_t *sig, size_t sig_len, const uint8_t *message, size_t len) {
    const context *job = data;
    const any_key *key = usable_key(job->provider, job->key, false);
    return key != NULL &&
           perform(job, "verify",
                   (signing){.key = key, .message = {message, len}, .signature = {sig, sig_len}});
}

static int finish_signing(void *data, uint8_t *sig, size_t *sig_len, size_t capacity) {
    return sign(data, sig, sig_len, capacity, NULL, 0);
}

static int finish_verifying(void *data, const uint8_t *sig, size_t sig_len) {
    return verify(data, sig, sig_len, NULL, 0);
}

static int finish_verifying_message(void *data) {
    const context *job = data;
    return finish_verifying(data, job->signature, job->settings.signature_len);
}

#define COMMON_CALLS                                                                                         \
    CALL(SIGNATURE_FREECTX, free_context), CALL(SIGNATURE_DUPCTX, duplicate),                                \
        CALL(SIGNATURE_SIGN_MESSAGE_INIT, start), CALL(SIGNATURE_VERIFY_MESSAGE_INIT, start),                \
        CALL(SIGNATURE_SIGN, sign), CALL(SIGNATURE_VERIFY, verify),                                          \
        CALL(SIGNATURE_DIGEST_SIGN_INIT, start_without_digest), CALL(SIGNATURE_DIGEST_SIGN, sign),           \
        CALL(SIGNATURE_DIGEST_VERIFY_INIT, start_without_digest), CALL(SIGNATURE_DIGEST_VERIFY, verify),     \
        CALL(SIGNATURE_GET_CTX_PARAMS, get_settings), CALL(SIGNATURE_GETTABLE_CTX_PARAMS, gettable),         \
        CALL(SIGNATURE_SET_CTX_PARAMS, set_settings)

const OSSL_DISPATCH ed25519_signature[] = {
    COMMON_CALLS,
    CALL(SIGNATURE_NEWCTX, new_ed25519),
    CALL(SIGNATURE_SIGN_INIT, start_prehashed),
    CALL(SIGNATURE_VERIFY_INIT, start_prehashed),
    CALL(SIGNATURE_SETTABLE_CTX_PARAMS, settable_ed25519),
    {0, NULL},
};

const OSSL_DISPATCH mldsa_signature[] = {
    COMMON_CALLS,
    CALL(SIGNATURE_NEWCTX, new_mldsa),
    CALL(SIGNATURE_SIGN_INIT, start),
    CALL(SIGNATURE_VERIFY_INIT, start),
    CALL(SIGNATURE_SIGN_MESSAGE_UPDATE, update),
    CALL(SIGNATURE_SIGN_MESSAGE_FINAL, finish_signing),
    CALL(SIGNATURE_VERIFY_MESSAGE_UPDATE, update),
    CALL(SIGNATURE_VERIFY_MESSAGE_FINAL, finish_verifying_message),
    CALL(SIGNATURE_DIGEST_SIGN_UPDATE, update),
    CALL(SIGNATURE_DIGEST_SIGN_FINAL, finish_signing),
    CALL(SIGNATURE_DIGEST_VERIFY_UPDATE, update),
    CALL(SIGNATURE_DIGEST_VERIFY_FINAL, finish_verifying),
    CALL(SIGNATURE_SETTABLE_CTX_PARAMS, settable_mldsa),
    {0, NULL},
};
