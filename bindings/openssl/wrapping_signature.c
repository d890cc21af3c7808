/* RSA and ECDSA signatures. A context of the default provider checks and keeps the settings. When the time
 * comes to sign or verify, they are read back, and that context does the work if the library cannot. */
#include "provider.h"

#include "rsa/primitive.h"

#include <string.h>

/* The values of <openssl/rsa.h>, some of which 3.0 lacks. */
enum { PKCS1_PADDING = 1, PSS_PADDING = 6 };
enum { SALT_OF_DIGEST = -1, SALT_AUTOMATIC = -2, SALT_LONGEST = -3, SALT_AT_MOST_DIGEST = -4 };
enum { LONGEST_DIGEST = 64, PKCS1_OVERHEAD = 11 };

typedef struct {
    provider *provider;
    const signature_calls *calls;
    void *fallback;
    key_type type;
    key_object *key;
    /* While these are set, the message is hashed here, and `fallback` expects a digest. */
    const digest_calls *digest;
    void *hashing;
} context;

typedef int starter(void *fallback, void *key, const OSSL_PARAM params[]);

static const signature_calls *calls_for(const provider *self, key_type type) {
    return type == RSA_TYPE ? &self->fallback.rsa : &self->fallback.ecdsa;
}

static void stop_hashing(context *job) {
    if (job->hashing != NULL)
        job->digest->freectx(job->hashing);
    job->digest = NULL;
    job->hashing = NULL;
}

static void free_context(void *data) {
    context *job = data;
    if (job->fallback != NULL)
        job->calls->freectx(job->fallback);
    stop_hashing(job);
    free_key(job->key);
    release(job, sizeof *job);
}

static void *keep_if_whole(context *job) {
    if (job->fallback != NULL && (job->digest == NULL || job->hashing != NULL))
        return job;
    free_context(job);
    return NULL;
}

/* The caller's properties chose this provider, which has no hashes, so they are not passed on. */
static void *new_context(provider *self, key_type type) {
    context *job = require_default_provider(self) ? allocate(self, sizeof *job) : NULL;
    if (job == NULL)
        return NULL;
    *job = (context){.provider = self, .calls = calls_for(self, type), .type = type};
    job->fallback = job->calls->newctx(self->fallback.context, NULL);
    return keep_if_whole(job);
}

static void *duplicate(void *data) {
    const context *from = data;
    context *job = allocate(from->provider, sizeof *job);
    if (job == NULL)
        return NULL;
    *job = (context){from->provider,
                     from->calls,
                     from->calls->dupctx(from->fallback),
                     from->type,
                     NULL,
                     from->digest,
                     from->hashing != NULL ? from->digest->dupctx(from->hashing) : NULL};
    hold_key(&job->key, from->key);
    return keep_if_whole(job);
}

/* With no key, a context starts again with the one it had. */
static bool take_key(context *job, key_object *key) {
    stop_hashing(job);
    if (key != NULL && key->type != job->type)
        return fail_with(job->provider, BURNISH_ERROR_KEY_WRONG_TYPE);
    if (key != NULL)
        hold_key(&job->key, key);
    return job->key != NULL || fail(job->provider, "there is no key");
}

static int start(context *job, starter *call, void *key, const OSSL_PARAM params[]) {
    return take_key(job, key) && call(job->fallback, job->key->wrapped, params);
}

static int start_signing(void *data, void *key, const OSSL_PARAM params[]) {
    return start(data, ((context *)data)->calls->sign_init, key, params);
}

static int start_verifying(void *data, void *key, const OSSL_PARAM params[]) {
    return start(data, ((context *)data)->calls->verify_init, key, params);
}

static int start_recovering(void *data, void *key, const OSSL_PARAM params[]) {
    return start(data, ((context *)data)->calls->verify_recover_init, key, params);
}

static int recover(void *data, uint8_t *out, size_t *len, size_t capacity, const uint8_t *sig,
                   size_t sig_len) {
    const context *job = data;
    return job->calls->verify_recover(job->fallback, out, len, capacity, sig, sig_len);
}

/* ---- What the library is to do, if it can ---- */

static bool read_salt(any_key_scheme *scheme, int salt, bool is_signing, const any_key *key) {
    const size_t digest_len = burnish_digest_size(scheme->hash);
    const size_t longest = (any_key_bits(key) + 6) / 8 - digest_len - 2;
    if (salt >= 0)
        scheme->salt_len = (size_t)salt;
    else if (salt == SALT_LONGEST || (salt == SALT_AUTOMATIC && is_signing))
        scheme->salt_len = longest;
    else if (salt == SALT_OF_DIGEST || is_signing)
        scheme->salt_len = digest_len;
    else
        scheme->salt_len = BURNISH_RSA_ANY_SALT;
    return salt >= SALT_AT_MOST_DIGEST && (salt < 0 || scheme->salt_len <= longest);
}

static bool read_scheme(signing *plan, const context *job, bool is_signing) {
    char digest_name[LONGEST_NAME] = "", mask_name[LONGEST_NAME] = "";
    int padding = 0, salt = 0;
    unsigned nonce = 0;
    OSSL_PARAM settings[] = {
        PARAM(OSSL_SIGNATURE_PARAM_DIGEST, UTF8_STRING, digest_name, LONGEST_NAME - 1),
        PARAM(OSSL_SIGNATURE_PARAM_MGF1_DIGEST, UTF8_STRING, mask_name, LONGEST_NAME - 1),
        PARAM(OSSL_SIGNATURE_PARAM_PAD_MODE, INTEGER, &padding, sizeof padding),
        PARAM(OSSL_SIGNATURE_PARAM_PSS_SALTLEN, INTEGER, &salt, sizeof salt),
        PARAM("nonce-type", UNSIGNED_INTEGER, &nonce, sizeof nonce),
        END_OF_PARAMS,
    };
    if (!job->calls->get_ctx_params(job->fallback, settings))
        return false;
    const digest_calls *digest = digest_named(job->provider, digest_name);
    if (digest != NULL ? plan->message.len != burnish_digest_size(digest->hash) : digest_name[0] != 0)
        return false;
    plan->scheme = (any_key_scheme){.flags = ANY_KEY_DIGEST, .hash = digest != NULL ? digest->hash : 0};
    if (job->type == EC_TYPE) {
        plan->scheme.flags |= nonce != 0 && is_signing ? ANY_KEY_DETERMINISTIC : 0;
        return plan->message.len != 0 && (nonce == 0 || (nonce == 1 && digest != NULL));
    }
    if (digest == NULL)
        return padding == PKCS1_PADDING && plan->message.len != 0 &&
               plan->message.len <= burnish_rsa_size(plan->key->rsa_public) - PKCS1_OVERHEAD;
    if (digest->hash > BURNISH_SHA512 || padding != PSS_PADDING)
        return digest->hash <= BURNISH_SHA512 && padding == PKCS1_PADDING;
    plan->scheme.flags |= ANY_KEY_PSS;
    return digest_named(job->provider, mask_name) == digest &&
           read_salt(&plan->scheme, salt, is_signing, plan->key);
}

/* With no hash named, PKCS#1 pads the input as it is. That is for callers that make their own DigestInfo. */
static bool is_bare(const signing *plan) { return plan->key->rsa_public != NULL && plan->scheme.hash == 0; }

static size_t pad_bare(uint8_t *block, const signing *plan) {
    const size_t size = burnish_rsa_size(plan->key->rsa_public), start = size - plan->message.len;
    memset(block, 0xff, start);
    block[0] = block[start - 1] = 0;
    block[1] = 1;
    memcpy(block + start, plan->message.data, plan->message.len);
    return size;
}

static int sign_bare_task(void *argument) {
    const signing *plan = argument;
    uint8_t block[BURNISH_RSA_MAX_SIZE];
    *plan->out_len = pad_bare(block, plan);
    const int status = burnish_rsa_apply_private(plan->out, block, plan->key->rsa_private);
    burnish_rsa_wipe_stack();
    return status;
}

static int verify_bare_task(void *argument) {
    const signing *plan = argument;
    uint8_t expected[BURNISH_RSA_MAX_SIZE], block[BURNISH_RSA_MAX_SIZE];
    if (!burnish_rsa_is_in_range(plan->signature.data, plan->signature.len, plan->key->rsa_public))
        return BURNISH_ERROR_BAD_SIGNATURE;
    burnish_rsa_apply_public(block, plan->signature.data, plan->key->rsa_public);
    return memcmp(block, expected, pad_bare(expected, plan)) == 0 ? BURNISH_OK : BURNISH_ERROR_BAD_SIGNATURE;
}

/* ---- Signing and verifying digests ---- */

static int sign(void *data, uint8_t *sig, size_t *sig_len, size_t capacity, const uint8_t *digest,
                size_t len) {
    const context *job = data;
    size_t longest = 0;
    signing plan = {.message = {digest, len}, .out = sig, .out_len = sig_len};
    plan.key = sig != NULL ? native_key(job->key) : NULL;
    if (plan.key == NULL || !plan.key->is_private || !read_scheme(&plan, job, true) ||
        !job->calls->sign(job->fallback, NULL, &longest, 0, digest, len) || capacity < longest)
        return job->calls->sign(job->fallback, sig, sig_len, capacity, digest, len);
    const int status = run_task(is_bare(&plan) ? sign_bare_task : sign_task, &plan);
    trace(job->provider, "sign", plan.key);
    return status == BURNISH_OK || fail_with(job->provider, status);
}

static int verify(void *data, const uint8_t *sig, size_t sig_len, const uint8_t *digest, size_t len) {
    const context *job = data;
    signing plan = {.key = native_key(job->key), .message = {digest, len}, .signature = {sig, sig_len}};
    /* OpenSSL takes some RSA signatures that have lost a leading zero. */
    if (plan.key == NULL || !read_scheme(&plan, job, false) ||
        (job->type == RSA_TYPE && sig_len != burnish_rsa_size(plan.key->rsa_public)))
        return job->calls->verify(job->fallback, sig, sig_len, digest, len);
    const int status = run_task(is_bare(&plan) ? verify_bare_task : verify_task, &plan);
    trace(job->provider, "verify", plan.key);
    return status == BURNISH_OK || fail_with(job->provider, status);
}

/* ---- Signing and verifying messages ---- */

static int start_message(context *job, bool is_signing, const char *name, void *key,
                         const OSSL_PARAM params[]) {
    const signature_calls *calls = job->calls;
    if (!take_key(job, key))
        return 0;
    /* A context that was given a hash for a message would refuse to be told another. */
    void *fresh = key != NULL ? calls->newctx(job->provider->fallback.context, NULL) : NULL;
    if (fresh != NULL) {
        calls->freectx(job->fallback);
        job->fallback = fresh;
    }
    const digest_calls *digest = name != NULL ? digest_named(job->provider, name) : NULL;
    if (digest == NULL || native_key(job->key) == NULL)
        return (is_signing ? calls->digest_sign_init : calls->digest_verify_init)(job->fallback, name,
                                                                                  job->key->wrapped, params);
    const OSSL_PARAM hash[] = {PARAM(OSSL_SIGNATURE_PARAM_DIGEST, UTF8_STRING, name, strlen(name)),
                               END_OF_PARAMS};
    if (!(is_signing ? calls->sign_init : calls->verify_init)(job->fallback, job->key->wrapped, params) ||
        !calls->set_ctx_params(job->fallback, hash))
        return 0;
    job->digest = digest;
    job->hashing = digest->newctx(job->provider->fallback.context);
    return job->hashing != NULL && digest->init(job->hashing, NULL);
}

static int start_signing_message(void *data, const char *digest, void *key, const OSSL_PARAM params[]) {
    return start_message(data, true, digest, key, params);
}

static int start_verifying_message(void *data, const char *digest, void *key, const OSSL_PARAM params[]) {
    return start_message(data, false, digest, key, params);
}

static int update_signing(void *data, const uint8_t *part, size_t len) {
    const context *job = data;
    return job->hashing != NULL ? job->digest->update(job->hashing, part, len)
                                : job->calls->digest_sign_update(job->fallback, part, len);
}

static int update_verifying(void *data, const uint8_t *part, size_t len) {
    const context *job = data;
    return job->hashing != NULL ? job->digest->update(job->hashing, part, len)
                                : job->calls->digest_verify_update(job->fallback, part, len);
}

static int finish_signing(void *data, uint8_t *sig, size_t *sig_len, size_t capacity) {
    context *job = data;
    uint8_t digest[LONGEST_DIGEST] = {0};
    size_t len = 0;
    if (job->hashing == NULL)
        return job->calls->digest_sign_final(job->fallback, sig, sig_len, capacity);
    return (sig == NULL || job->digest->final(job->hashing, digest, &len, sizeof digest)) &&
           sign(job, sig, sig_len, capacity, digest, len);
}

static int finish_verifying(void *data, const uint8_t *sig, size_t sig_len) {
    context *job = data;
    uint8_t digest[LONGEST_DIGEST];
    size_t len = 0;
    if (job->hashing == NULL)
        return job->calls->digest_verify_final(job->fallback, sig, sig_len);
    return job->digest->final(job->hashing, digest, &len, sizeof digest)
               ? verify(job, sig, sig_len, digest, len)
               : 0;
}

/* ---- Settings ---- */

static int get_settings(void *data, OSSL_PARAM params[]) {
    const context *job = data;
    return job->calls->get_ctx_params(job->fallback, params);
}

static int set_settings(void *data, const OSSL_PARAM params[]) {
    const context *job = data;
    char name[LONGEST_NAME] = "";
    if (job->digest != NULL && find_param(params, OSSL_SIGNATURE_PARAM_DIGEST) != NULL &&
        (!read_name(params, OSSL_SIGNATURE_PARAM_DIGEST, name) || !is_among(name, job->digest->names)))
        return fail(job->provider, "the hash cannot change during a message");
    return job->calls->set_ctx_params(job->fallback, params);
}

static const OSSL_PARAM *list_settings(const context *job, const provider *self, key_type type, bool to_set) {
    if (!self->fallback.is_loaded)
        return no_params;
    const signature_calls *calls = calls_for(self, type);
    return (to_set ? calls->settable_ctx_params
                   : calls->gettable_ctx_params)(job != NULL ? job->fallback : NULL, self->fallback.context);
}

#define DEFINE_SIGNATURE(name, type, ...)                                                                    \
    static void *new_##name(void *self, const char *properties) { return new_context(self, type); }          \
    static const OSSL_PARAM *gettable_##name(void *job, void *self) {                                        \
        return list_settings(job, self, type, false);                                                        \
    }                                                                                                        \
    static const OSSL_PARAM *settable_##name(void *job, void *self) {                                        \
        return list_settings(job, self, type, true);                                                         \
    }                                                                                                        \
    const OSSL_DISPATCH name##_signature[] = {                                                               \
        CALL(SIGNATURE_NEWCTX, new_##name),                                                                  \
        CALL(SIGNATURE_FREECTX, free_context),                                                               \
        CALL(SIGNATURE_DUPCTX, duplicate),                                                                   \
        CALL(SIGNATURE_SIGN_INIT, start_signing),                                                            \
        CALL(SIGNATURE_SIGN, sign),                                                                          \
        CALL(SIGNATURE_VERIFY_INIT, start_verifying),                                                        \
        CALL(SIGNATURE_VERIFY, verify),                                                                      \
        CALL(SIGNATURE_DIGEST_SIGN_INIT, start_signing_message),                                             \
        CALL(SIGNATURE_DIGEST_SIGN_UPDATE, update_signing),                                                  \
        CALL(SIGNATURE_DIGEST_SIGN_FINAL, finish_signing),                                                   \
        CALL(SIGNATURE_DIGEST_VERIFY_INIT, start_verifying_message),                                         \
        CALL(SIGNATURE_DIGEST_VERIFY_UPDATE, update_verifying),                                              \
        CALL(SIGNATURE_DIGEST_VERIFY_FINAL, finish_verifying),                                               \
        CALL(SIGNATURE_GET_CTX_PARAMS, get_settings),                                                        \
        CALL(SIGNATURE_GETTABLE_CTX_PARAMS, gettable_##name),                                                \
        CALL(SIGNATURE_SET_CTX_PARAMS, set_settings),                                                        \
        CALL(SIGNATURE_SETTABLE_CTX_PARAMS, settable_##name),                                                \
        __VA_ARGS__,                                                                                         \
    };

DEFINE_SIGNATURE(rsa, RSA_TYPE, CALL(SIGNATURE_VERIFY_RECOVER_INIT, start_recovering),
                 CALL(SIGNATURE_VERIFY_RECOVER, recover), {0, NULL})
DEFINE_SIGNATURE(ecdsa, EC_TYPE, {0, NULL})
