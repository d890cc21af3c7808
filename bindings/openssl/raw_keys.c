/* Key management for X25519, Ed25519, ML-KEM, ML-DSA and X25519MLKEM768. */
#include "provider.h"

#include "common/secret.h"

#include <string.h>

#define IDENTIFIER(...)                                                                                      \
    {                                                                                                        \
        (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]) { __VA_ARGS__ }                              \
    }
#define MLDSA_IDENTIFIER(arc) IDENTIFIER(0x30, 11, 6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 3, arc)

/* The sizes in bits are those that the default provider reports. */
const raw_type raw_types[KEY_TYPES] = {
    [X25519_TYPE] = {"X25519", 253, 128, 0, .shared_len = 32},
    [ED25519_TYPE] = {"Ed25519", 256, 128, 0, .identifier = IDENTIFIER(0x30, 5, 6, 3, 0x2b, 0x65, 0x70)},
    [HYBRID_TYPE] = {HYBRID_NAMES, 768, 192, 3, .shared_len = 64},
    [MLKEM512_TYPE] = {"ML-KEM-512", 512, 128, 1, .shared_len = 32},
    [MLKEM768_TYPE] = {"ML-KEM-768", 768, 192, 3, .shared_len = 32},
    [MLKEM1024_TYPE] = {"ML-KEM-1024", 1024, 256, 5, .shared_len = 32},
    [MLDSA44_TYPE] = {"ML-DSA-44", 8 * 1312, 128, 2, .identifier = MLDSA_IDENTIFIER(17)},
    [MLDSA65_TYPE] = {"ML-DSA-65", 8 * 1952, 192, 3, .identifier = MLDSA_IDENTIFIER(18)},
    [MLDSA87_TYPE] = {"ML-DSA-87", 8 * 2592, 256, 5, .identifier = MLDSA_IDENTIFIER(19)},
};

static const algorithm hybrid = {
    .name = HYBRID_NAMES,
    .family = MLKEM,
    .public_len = 1216,
    .private_len = 2432,
    .output_len = 1120,
    .keypair = burnish_x25519mlkem768_keypair,
    .encapsulate = burnish_x25519mlkem768_encapsulate,
    .decapsulate = burnish_x25519mlkem768_decapsulate,
};

const algorithm *raw_algorithm(key_type type) {
    return type == HYBRID_TYPE ? &hybrid : any_key_named(raw_types[type].name);
}

const any_key *usable_key(const provider *self, const key_object *key, bool must_be_private) {
    const any_key *native = key != NULL ? key->native : NULL;
    if (native != NULL && (native->is_private || !must_be_private))
        return native;
    fail(self, must_be_private ? "there is no private key" : "there is no public key");
    return NULL;
}

/* What OpenSSL calls the private key: the seed of Ed25519, and the expanded key of ML-KEM and ML-DSA. */
static any_key_input private_part(const any_key *key) {
    const algorithm *type = key->algorithm;
    return type->family == ED25519 ? (any_key_input){key->seed, type->seed_len}
                                   : (any_key_input){key->sk, type->private_len};
}

static any_key_input public_part(const any_key *key) {
    return (any_key_input){key->pk, key->algorithm->public_len};
}

static bool shows_seed(const any_key *key) { return key->has_seed && key->algorithm->family != ED25519; }

static bool are_same(any_key_input one, any_key_input other) {
    return one.len == other.len && burnish_mask_if_same_bytes(one.data, other.data, one.len) != 0;
}

typedef struct {
    const algorithm *type;
    any_key_input seed, private_part, public_part; /* Each has null data if it is not given. */
    any_key *made;
} parts;

/* An expanded key is checked as one from a file is. */
static int load_expanded(any_key **key, const algorithm *type, any_key_input sk) {
    any_key_output file;
    if (sk.len != type->private_len)
        return ANY_KEY_WRONG_LENGTH;
    int status = type->save_seed(file.data, sizeof file.data, &file.len, BURNISH_FORMAT_DER, NULL, sk.data);
    if (status == BURNISH_OK)
        status = any_key_load(key, true, (any_key_input){file.data, file.len});
    burnish_wipe(&file, sizeof file);
    return status;
}

static int build_hybrid(parts *given) {
    const algorithm *lattice = raw_algorithm(MLKEM768_TYPE);
    const bool is_private = given->private_part.data != NULL;
    const any_key_input whole = is_private ? given->private_part : given->public_part;
    if (whole.len != (is_private ? hybrid.private_len : hybrid.public_len))
        return ANY_KEY_WRONG_LENGTH;
    const any_key_input front = {whole.data, is_private ? lattice->private_len : lattice->public_len};
    any_key *half = NULL;
    int status = is_private ? load_expanded(&half, lattice, front)
                            : any_key_import(&half, lattice->name, false, front);
    if (status == BURNISH_OK)
        status = any_key_allocate(&given->made, &hybrid, is_private);
    if (status == BURNISH_OK)
        memcpy(is_private ? given->made->sk : given->made->pk, whole.data, whole.len);
    if (status == BURNISH_OK && is_private) {
        memcpy(given->made->pk, half->pk, lattice->public_len);
        status = burnish_x25519_public_key(given->made->pk + lattice->public_len, whole.data + front.len);
    }
    any_key_free(half);
    return status;
}

static int build_task(void *argument) {
    parts *given = argument;
    const algorithm *type = given->type;
    if (type == &hybrid)
        return build_hybrid(given);
    if (given->seed.data != NULL)
        return any_key_import(&given->made, type->name, true, given->seed);
    if (given->private_part.data == NULL)
        return any_key_import(&given->made, type->name, false, given->public_part);
    if (type->save_seed != NULL)
        return load_expanded(&given->made, type, given->private_part);
    return any_key_import(&given->made, type->name, true, given->private_part);
}

/* The key is made from the most secret part, and the others must agree with it. */
static int build(key_object *key, parts *given) {
    if (given->seed.data == NULL && given->private_part.data == NULL && given->public_part.data == NULL)
        return fail(key->provider, "no key is given");
    int status = run_task(build_task, given);
    if (status == BURNISH_OK &&
        ((given->private_part.data != NULL && !are_same(given->private_part, private_part(given->made))) ||
         (given->public_part.data != NULL && !are_same(given->public_part, public_part(given->made)))))
        status = BURNISH_ERROR_KEY_INCONSISTENT;
    if (status != BURNISH_OK) {
        any_key_free(given->made);
        return fail_with(key->provider, status);
    }
    replace_native(key, given->made);
    return 1;
}

int import_raw_key(void *data, int selection, const OSSL_PARAM params[]) {
    key_object *key = data;
    parts given = {.type = raw_algorithm(key->type)};
    bool is_read = wants_keys(selection) && read_bytes(params, OSSL_PKEY_PARAM_PUB_KEY, &given.public_part);
    if (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY)
        is_read = is_read && read_bytes(params, OSSL_PKEY_PARAM_PRIV_KEY, &given.private_part) &&
                  (given.type->load_seed == NULL || read_bytes(params, "seed", &given.seed));
    return is_read ? build(key, &given) : fail(key->provider, "no key is given as a string of bytes");
}

static int set_params(void *data, const OSSL_PARAM params[]) {
    key_object *key = data;
    parts given = {.type = raw_algorithm(key->type)};
    if (!read_bytes(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, &given.public_part))
        return fail(key->provider, "the public key is not a string of bytes");
    return given.public_part.data == NULL || build(key, &given);
}

static int export(void *data, int selection, OSSL_CALLBACK *callback, void *argument) {
    const key_object *key = data;
    const any_key *native = wants_keys(selection) ? usable_key(key->provider, key, false) : NULL;
    if (native == NULL)
        return 0;
    const algorithm *type = native->algorithm;
    OSSL_PARAM params[4] = {PARAM(OSSL_PKEY_PARAM_PUB_KEY, OCTET_STRING, native->pk, type->public_len)};
    if (native->is_private && (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY)) {
        const any_key_input secret = private_part(native);
        params[1] = PARAM(OSSL_PKEY_PARAM_PRIV_KEY, OCTET_STRING, secret.data, secret.len);
        if (shows_seed(native))
            params[2] = PARAM("seed", OCTET_STRING, native->seed, type->seed_len);
    }
    return callback(params, argument);
}

static bool write_parts(OSSL_PARAM params[], const any_key *key) {
    const algorithm *type = key->algorithm;
    const any_key_input secret = private_part(key);
    return write_bytes(params, OSSL_PKEY_PARAM_PUB_KEY, key->pk, type->public_len) &&
           write_bytes(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, key->pk, type->public_len) &&
           (!key->is_private || write_bytes(params, OSSL_PKEY_PARAM_PRIV_KEY, secret.data, secret.len)) &&
           (!shows_seed(key) || write_bytes(params, "seed", key->seed, type->seed_len));
}

static int get_params(void *data, OSSL_PARAM params[]) {
    const key_object *key = data;
    const raw_type *type = &raw_types[key->type];
    const size_t output_len = raw_algorithm(key->type)->output_len;
    const bool signs = type->identifier.data != NULL;
    return write_int(params, OSSL_PKEY_PARAM_BITS, type->bits) &&
           write_int(params, OSSL_PKEY_PARAM_SECURITY_BITS, type->security_bits) &&
           write_int(params, "security-category", type->security_category) &&
           write_int(params, OSSL_PKEY_PARAM_MAX_SIZE, (int)(output_len ? output_len : type->shared_len)) &&
           (!signs || write_text(params, OSSL_PKEY_PARAM_MANDATORY_DIGEST, "")) &&
           (key->native == NULL || write_parts(params, key->native));
}

static int has(const void *data, int selection) {
    const key_object *key = data;
    if (key == NULL || !wants_keys(selection))
        return key != NULL;
    const any_key *native = key->native;
    return native != NULL && (native->is_private || !(selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY));
}

/* Every key was checked when it was made. */
static int validate(const void *data, int selection, int depth) { return has(data, selection); }

static int match(const void *first, const void *second, int selection) {
    const key_object *one = first, *other = second;
    if (one->type != other->type || !wants_keys(selection))
        return one->type == other->type;
    return one->native != NULL && other->native != NULL &&
           are_same(public_part(one->native), public_part(other->native));
}

typedef struct {
    const any_key *from;
    bool is_private;
    any_key *made;
} copying;

static int copy_task(void *argument) {
    copying *job = argument;
    const int status = any_key_allocate(&job->made, job->from->algorithm, job->is_private);
    if (status == BURNISH_OK) {
        memcpy(job->made->bytes, job->from->bytes, job->made->len);
        job->made->has_seed = job->is_private && job->from->has_seed;
    }
    return status;
}

static void *duplicate(const void *data, int selection) {
    const key_object *from = data;
    key_object *key = new_key(from->provider, from->type);
    const any_key *native = from->native;
    if (key == NULL || native == NULL || !wants_keys(selection))
        return key;
    copying job = {native, native->is_private && (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY), NULL};
    const int status = run_task(copy_task, &job);
    key->native = job.made;
    if (status == BURNISH_OK)
        return key;
    fail_with(from->provider, status);
    free_key(key);
    return NULL;
}

/* The reference is that of a decoder, which keeps its own hold on the key. */
static void *load(const void *reference, size_t size) {
    key_object *key = NULL;
    if (size == sizeof key)
        hold_key(&key, *(key_object *const *)reference);
    return key;
}

#define PARTS                                                                                                \
    OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, NULL, 0),                                               \
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, NULL, 0), OSSL_PARAM_octet_string("seed", NULL, 0)

static const OSSL_PARAM *list_parts(int selection) {
    static const OSSL_PARAM params[] = {PARTS, OSSL_PARAM_END};
    return wants_keys(selection) ? params : NULL;
}

static const OSSL_PARAM *gettable_params(void *self) {
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_int(OSSL_PKEY_PARAM_BITS, NULL),
        OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_BITS, NULL),
        OSSL_PARAM_int("security-category", NULL),
        OSSL_PARAM_int(OSSL_PKEY_PARAM_MAX_SIZE, NULL),
        OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_MANDATORY_DIGEST, NULL, 0),
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, NULL, 0),
        PARTS,
        OSSL_PARAM_END,
    };
    return params;
}

static const OSSL_PARAM *settable_params(void *self) {
    static const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, NULL, 0),
                                        OSSL_PARAM_END};
    return params;
}

#define DEFINE_KEYS(type)                                                                                    \
    static void *new_##type(void *self) { return new_key(self, type##_TYPE); }                               \
    static void *start_##type(void *self, int selection, const OSSL_PARAM params[]) {                        \
        return start_generation(self, type##_TYPE, selection, params);                                       \
    }                                                                                                        \
    static const OSSL_PARAM *settable_##type(void *generation, void *self) {                                 \
        return generation_settable(self, type##_TYPE);                                                       \
    }                                                                                                        \
    const OSSL_DISPATCH type##_keys[] = {                                                                    \
        CALL(KEYMGMT_NEW, new_##type),                                                                       \
        CALL(KEYMGMT_FREE, free_key),                                                                        \
        CALL(KEYMGMT_DUP, duplicate),                                                                        \
        CALL(KEYMGMT_LOAD, load),                                                                            \
        CALL(KEYMGMT_HAS, has),                                                                              \
        CALL(KEYMGMT_MATCH, match),                                                                          \
        CALL(KEYMGMT_VALIDATE, validate),                                                                    \
        CALL(KEYMGMT_IMPORT, import_raw_key),                                                                \
        CALL(KEYMGMT_IMPORT_TYPES, list_parts),                                                              \
        CALL(KEYMGMT_EXPORT, export),                                                                        \
        CALL(KEYMGMT_EXPORT_TYPES, list_parts),                                                              \
        CALL(KEYMGMT_GET_PARAMS, get_params),                                                                \
        CALL(KEYMGMT_GETTABLE_PARAMS, gettable_params),                                                      \
        CALL(KEYMGMT_SET_PARAMS, set_params),                                                                \
        CALL(KEYMGMT_SETTABLE_PARAMS, settable_params),                                                      \
        CALL(KEYMGMT_GEN_INIT, start_##type),                                                                \
        CALL(KEYMGMT_GEN_SET_PARAMS, set_generation_params),                                                 \
        CALL(KEYMGMT_GEN_SETTABLE_PARAMS, settable_##type),                                                  \
        CALL(KEYMGMT_GEN, generate),                                                                         \
        CALL(KEYMGMT_GEN_CLEANUP, end_generation),                                                           \
        {0, NULL},                                                                                           \
    };

EACH_RAW_TYPE(DEFINE_KEYS)
