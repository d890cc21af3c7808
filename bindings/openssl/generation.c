/* Generating keys. For RSA, EC and X25519 the default provider hears the settings too, and takes over if
 * there is one that the library lacks. */
#include "provider.h"

#include <string.h>

enum { LONGEST_SEED = 64, DEFAULT_RSA_BITS = 2048 };

typedef struct {
    provider *provider;
    key_type type;
    int selection;
    void *fallback;
    bool is_unusual;
    const algorithm *algorithm; /* Null while an EC key has no curve of the library's. */
    int bits;
    bool has_seed;
    uint8_t seed[LONGEST_SEED];
    any_key *made;
} generation;

static const key_calls *calls_of(const generation *job) { return wrapped_calls(job->provider, job->type); }

static bool is_wrapping(key_type type) { return type == RSA_TYPE || type == EC_TYPE; }

static bool has_fallback(const provider *self, key_type type) {
    return self->fallback.is_loaded && (is_wrapping(type) || type == X25519_TYPE);
}

void end_generation(void *context) {
    generation *job = context;
    if (job != NULL && job->fallback != NULL)
        calls_of(job)->gen_cleanup(job->fallback);
    release(job, sizeof *job);
}

void *start_generation(provider *self, key_type type, int selection, const OSSL_PARAM params[]) {
    generation *job =
        !is_wrapping(type) || require_default_provider(self) ? allocate(self, sizeof *job) : NULL;
    if (job == NULL)
        return NULL;
    *job = (generation){.provider = self, .type = type, .selection = selection, .bits = DEFAULT_RSA_BITS};
    job->algorithm = type == EC_TYPE ? NULL : type == RSA_TYPE ? any_key_named("RSA") : raw_algorithm(type);
    const bool is_shared = has_fallback(self, type);
    if (is_shared)
        job->fallback = calls_of(job)->gen_init(self->fallback.context, selection, NULL);
    if ((!is_shared || job->fallback != NULL) && set_generation_params(job, params))
        return job;
    end_generation(job);
    return NULL;
}

/* Notes a setting, and tells whether the library can honour it. */
static bool take_setting(generation *job, const OSSL_PARAM *param) {
    const OSSL_PARAM alone[] = {*param, END_OF_PARAMS};
    const char *name = param->key;
    char text[LONGEST_NAME] = "";
    int number = 0;
    if (strcmp(name, OSSL_PKEY_PARAM_RSA_BITS) == 0)
        return read_int(alone, name, &job->bits);
    if (strcmp(name, OSSL_PKEY_PARAM_RSA_PRIMES) == 0)
        return read_int(alone, name, &number) && number == 2;
    if (strcmp(name, OSSL_PKEY_PARAM_RSA_E) == 0)
        return read_int(alone, name, &number) && number == 65537;
    if (!read_name(alone, name, text))
        return false;
    if (strcmp(name, OSSL_PKEY_PARAM_GROUP_NAME) == 0) {
        if (job->type == EC_TYPE)
            job->algorithm = curve_named(text);
        return true;
    }
    if (strcmp(name, OSSL_PKEY_PARAM_EC_ENCODING) == 0)
        return is_among(text, OSSL_PKEY_EC_ENCODING_GROUP);
    if (strcmp(name, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT) == 0)
        return is_among(text, OSSL_PKEY_EC_POINT_CONVERSION_FORMAT_UNCOMPRESSED);
    return strcmp(name, OSSL_PKEY_PARAM_PROPERTIES) == 0;
}

static bool takes_seed(const algorithm *type) { return type->load_seed != NULL; }

int set_generation_params(void *context, const OSSL_PARAM params[]) {
    generation *job = context;
    if (job->fallback != NULL) {
        for (const OSSL_PARAM *each = params; each != NULL && each->key != NULL; each++)
            job->is_unusual |= !take_setting(job, each);
        return params == NULL || calls_of(job)->gen_set_params(job->fallback, params);
    }
    if (find_param(params, "dhkem-ikm") != NULL && job->type == X25519_TYPE)
        return fail(job->provider, "deriving a key needs the default provider");
    if (find_param(params, "seed") == NULL || !takes_seed(job->algorithm))
        return 1;
    any_key_input seed = {0};
    if (!read_bytes(params, "seed", &seed) || seed.len != job->algorithm->seed_len)
        return fail(job->provider, "the seed has the wrong length");
    memcpy(job->seed, seed.data, seed.len);
    job->has_seed = true;
    return 1;
}

const OSSL_PARAM *generation_settable(const provider *self, key_type type) {
    static const OSSL_PARAM seeded[] = {OSSL_PARAM_octet_string("seed", NULL, 0), OSSL_PARAM_END};
    if (has_fallback(self, type))
        return wrapped_calls(self, type)->gen_settable_params(NULL, self->fallback.context);
    return !is_wrapping(type) && takes_seed(raw_algorithm(type)) ? seeded : no_params;
}

int set_generation_template(void *context, void *template) {
    generation *job = context;
    const key_object *key = template;
    if (key == NULL || !calls_of(job)->gen_set_template(job->fallback, key->wrapped))
        return 0;
    char texts[3][LONGEST_NAME] = {""};
    OSSL_PARAM settings[] = {
        PARAM(OSSL_PKEY_PARAM_GROUP_NAME, UTF8_STRING, texts[0], LONGEST_NAME - 1),
        PARAM(OSSL_PKEY_PARAM_EC_ENCODING, UTF8_STRING, texts[1], LONGEST_NAME - 1),
        PARAM(OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT, UTF8_STRING, texts[2], LONGEST_NAME - 1),
        END_OF_PARAMS,
    };
    job->is_unusual |= !calls_of(job)->get_params(key->wrapped, settings);
    for (size_t i = 0; i < COUNT(texts); i++)
        job->is_unusual |= !take_setting(job, &settings[i]);
    return 1;
}

static int generate_task(void *argument) {
    generation *job = argument;
    const algorithm *type = job->algorithm;
    if (job->has_seed)
        return any_key_import(&job->made, type->name, true, (any_key_input){job->seed, type->seed_len});
    if (job->type != HYBRID_TYPE)
        return any_key_generate(&job->made, type->name, (size_t)job->bits);
    const int status = any_key_allocate(&job->made, type, true);
    return status == BURNISH_OK ? type->keypair(job->made->pk, job->made->sk) : status;
}

static bool generate_here(generation *job, key_object *key) {
    const int status = run_task(generate_task, job);
    any_key *made = job->made;
    job->made = NULL;
    /* As in OpenSSL, a seed makes one key. */
    job->has_seed = false;
    if (status != BURNISH_OK) {
        any_key_free(made);
        return fail_with(job->provider, status);
    }
    trace(job->provider, "generate", made);
    if (is_wrapping(job->type))
        return wrap_native(key, made);
    replace_native(key, made);
    return true;
}

static int adopt(const OSSL_PARAM params[], void *key) {
    return import_raw_key(key, OSSL_KEYMGMT_SELECT_KEYPAIR, params);
}

static bool generate_there(generation *job, key_object *key, OSSL_CALLBACK *progress, void *argument) {
    void *made = calls_of(job)->gen(job->fallback, progress, argument);
    if (made == NULL || is_wrapping(job->type)) {
        key->wrapped = made;
        return made != NULL;
    }
    const bool is_adopted = calls_of(job)->export(made, OSSL_KEYMGMT_SELECT_KEYPAIR, adopt, key);
    calls_of(job)->free(made);
    return is_adopted;
}

static bool is_for_the_library(const generation *job) {
    const bool has_usual_size = job->bits >= 2048 && job->bits <= 8192 && job->bits % 128 == 0;
    return !job->is_unusual && job->algorithm != NULL && wants_keys(job->selection) && has_usual_size;
}

void *generate(void *context, OSSL_CALLBACK *progress, void *argument) {
    generation *job = context;
    key_object *key = new_key(job->provider, job->type);
    /* The parameters of a raw type are an empty key, which TLS fills with the peer's share. */
    if (key == NULL || (!is_wrapping(job->type) && !wants_keys(job->selection)))
        return key;
    if (is_for_the_library(job) ? generate_here(job, key) : generate_there(job, key, progress, argument))
        return key;
    free_key(key);
    return NULL;
}
