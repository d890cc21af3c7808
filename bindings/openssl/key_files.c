/* Key files of ML-KEM and ML-DSA, for versions of OpenSSL that have none. */
#include "provider.h"

#include <openssl/core_object.h>
#include <string.h>

enum { LONGEST_PUBLIC_KEY = 2592 };

typedef struct {
    provider *provider;
    bool wants_cipher;
} context;

static void *new_context(void *self) {
    context *job = allocate(self, sizeof *job);
    if (job != NULL)
        job->provider = self;
    return job;
}

static void free_context(void *job) { release(job, sizeof(context)); }

static int handles_private(void *self, int selection) {
    return selection == 0 || (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) != 0;
}

static int handles_public(void *self, int selection) {
    return selection == 0 || (selection & OSSL_KEYMGMT_SELECT_KEYPAIR) == OSSL_KEYMGMT_SELECT_PUBLIC_KEY;
}

typedef struct {
    const algorithm *type;
    any_key *key;
    bool is_private;
    burnish_format format;
    any_key_output file;
} transit;

/* ---- Writing ---- */

static int set_settings(void *data, const OSSL_PARAM params[]) {
    context *job = data;
    const OSSL_PARAM *cipher = find_param(params, OSSL_ENCODER_PARAM_CIPHER);
    if (cipher != NULL)
        job->wants_cipher = cipher->data != NULL;
    return 1;
}

static const OSSL_PARAM *settable(void *self) {
    static const OSSL_PARAM params[] = {OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_CIPHER, NULL, 0),
                                        OSSL_PARAM_END};
    return params;
}

static int save_task(void *argument) {
    transit *job = argument;
    any_key_output *file = &job->file;
    if (job->is_private)
        return any_key_export(file, (int)job->format, job->key);
    return job->key->algorithm->save_public(file->data, sizeof file->data, &file->len, job->format,
                                            job->key->pk);
}

static int encode(const context *job, OSSL_CORE_BIO *out, const key_object *key, bool is_private,
                  burnish_format format) {
    const provider *self = job->provider;
    if (is_private && job->wants_cipher)
        return fail(self, "encrypting this key takes OpenSSL 3.5, or `openssl pkcs8 -topk8`");
    transit *saving = usable_key(self, key, is_private) != NULL ? allocate(self, sizeof *saving) : NULL;
    if (saving == NULL)
        return 0;
    saving->key = key->native;
    saving->is_private = is_private;
    saving->format = format;
    const int status = run_task(save_task, saving);
    size_t written = 0;
    const bool is_done =
        status != BURNISH_OK
            ? fail_with(self, status)
            : CORE(self, BIO_WRITE_EX, BIO_write_ex)(out, saving->file.data, saving->file.len, &written) &&
                  written == saving->file.len;
    release(saving, sizeof *saving);
    return is_done;
}

#define DEFINE_ENCODER(half, form, is_private)                                                               \
    static int encode_##half##_##form(void *job, OSSL_CORE_BIO *out, const void *key,                        \
                                      const OSSL_PARAM abstract[], int selection,                            \
                                      OSSL_PASSPHRASE_CALLBACK *ask, void *argument) {                       \
        return encode(job, out, key, is_private, BURNISH_FORMAT_##form);                                     \
    }                                                                                                        \
    static const OSSL_DISPATCH half##_##form##_encoder[] = {                                                 \
        CALL(ENCODER_NEWCTX, new_context),                                                                   \
        CALL(ENCODER_FREECTX, free_context),                                                                 \
        CALL(ENCODER_SET_CTX_PARAMS, set_settings),                                                          \
        CALL(ENCODER_SETTABLE_CTX_PARAMS, settable),                                                         \
        CALL(ENCODER_DOES_SELECTION, handles_##half),                                                        \
        CALL(ENCODER_ENCODE, encode_##half##_##form),                                                        \
        {0, NULL},                                                                                           \
    };

DEFINE_ENCODER(private, DER, true)
DEFINE_ENCODER(private, PEM, true)
DEFINE_ENCODER(public, DER, false)
DEFINE_ENCODER(public, PEM, false)

/* ---- Reading. OpenSSL's own decoders take off PEM and encryption. ---- */

static void read_file(const provider *self, OSSL_CORE_BIO *in, any_key_output *file) {
    size_t len = 0;
    while (file->len < sizeof file->data &&
           CORE(self, BIO_READ_EX, BIO_read_ex)(in, file->data + file->len, sizeof file->data - file->len,
                                                &len) &&
           len != 0)
        file->len += len;
}

static int load_task(void *argument) {
    transit *job = argument;
    const any_key_input file = {job->file.data, job->file.len};
    uint8_t scratch[LONGEST_PUBLIC_KEY];
    /* Asking for this type alone spares the work of loading an RSA key that nobody wants. */
    const int status =
        (job->is_private ? job->type->load_seed : job->type->load_public)(scratch, file.data, file.len);
    burnish_wipe(scratch, job->type->seed_len);
    return status == BURNISH_OK || status == BURNISH_ERROR_KEY_HAS_NO_SEED
               ? any_key_load(&job->key, job->is_private, file)
               : status;
}

static int hand_over(provider *self, key_type type, any_key *native, OSSL_CALLBACK *callback,
                     void *argument) {
    key_object *key = new_key(self, type);
    if (key == NULL) {
        any_key_free(native);
        return 0;
    }
    key->native = native;
    const int kind = OSSL_OBJECT_PKEY;
    const char *name = raw_types[type].name;
    const OSSL_PARAM object[] = {
        PARAM(OSSL_OBJECT_PARAM_TYPE, INTEGER, &kind, sizeof kind),
        PARAM(OSSL_OBJECT_PARAM_DATA_TYPE, UTF8_STRING, name, strlen(name)),
        PARAM(OSSL_OBJECT_PARAM_REFERENCE, OCTET_STRING, &key, sizeof key),
        END_OF_PARAMS,
    };
    const int is_taken = callback(object, argument);
    free_key(key);
    return is_taken;
}

/* Every file is offered to every decoder, so most are of another type. That is no error. */
static int decode(const context *job, OSSL_CORE_BIO *in, key_type type, bool is_private,
                  OSSL_CALLBACK *callback, void *argument) {
    transit *loading = allocate(job->provider, sizeof *loading);
    if (loading == NULL)
        return 0;
    loading->type = raw_algorithm(type);
    loading->is_private = is_private;
    read_file(job->provider, in, &loading->file);
    const bool fits = run_task(load_task, loading) == BURNISH_OK && loading->key->algorithm == loading->type;
    any_key *native = loading->key;
    release(loading, sizeof *loading);
    if (fits)
        return hand_over(job->provider, type, native, callback, argument);
    any_key_free(native);
    return 1;
}

#define DEFINE_DECODER(type, half, is_private)                                                               \
    static int decode_##half##_##type(void *job, OSSL_CORE_BIO *in, int selection, OSSL_CALLBACK *callback,  \
                                      void *argument, OSSL_PASSPHRASE_CALLBACK *ask, void *ask_argument) {   \
        return decode(job, in, type##_TYPE, is_private, callback, argument);                                 \
    }                                                                                                        \
    static const OSSL_DISPATCH half##_##type##_decoder[] = {                                                 \
        CALL(DECODER_NEWCTX, new_context),                                                                   \
        CALL(DECODER_FREECTX, free_context),                                                                 \
        CALL(DECODER_DOES_SELECTION, handles_##half),                                                        \
        CALL(DECODER_DECODE, decode_##half##_##type),                                                        \
        {0, NULL},                                                                                           \
    };
#define DEFINE_DECODERS(type) DEFINE_DECODER(type, private, true) DEFINE_DECODER(type, public, false)

EACH_MLKEM(DEFINE_DECODERS)
EACH_MLDSA(DEFINE_DECODERS)

#define PRIVATE ",structure=PrivateKeyInfo"
#define PUBLIC ",structure=SubjectPublicKeyInfo"
#define OFFER_ENCODERS(type)                                                                                 \
    {type##_NAMES, "provider=burnish,output=der" PRIVATE, private_DER_encoder, NULL},                        \
        {type##_NAMES, "provider=burnish,output=pem" PRIVATE, private_PEM_encoder, NULL},                    \
        {type##_NAMES, "provider=burnish,output=der" PUBLIC, public_DER_encoder, NULL},                      \
        {type##_NAMES, "provider=burnish,output=pem" PUBLIC, public_PEM_encoder, NULL},
#define OFFER_DECODERS(type)                                                                                 \
    {type##_NAMES, "provider=burnish,input=der" PRIVATE, private_##type##_decoder, NULL},                    \
        {type##_NAMES, "provider=burnish,input=der" PUBLIC, public_##type##_decoder, NULL},

const OSSL_ALGORITHM encoders[] = {EACH_MLKEM(OFFER_ENCODERS) EACH_MLDSA(OFFER_ENCODERS){0}};
const OSSL_ALGORITHM decoders[] = {EACH_MLKEM(OFFER_DECODERS) EACH_MLDSA(OFFER_DECODERS){0}};
