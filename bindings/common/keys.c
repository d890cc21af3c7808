/* Making, reading and writing keys. */
#define _DEFAULT_SOURCE /* getentropy */
#include "algorithms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

const char *any_key_message(int status) {
    switch (status) {
    case ANY_KEY_WRONG_LENGTH:
        return "the key or ciphertext has the wrong length";
    case ANY_KEY_OTHER_PEER:
        return "the peer's key is not a public key on the same curve";
    case ANY_KEY_NO_STACK:
        return "the thread has less than 176 KiB of stack left";
    default:
        return burnish_status_message(status);
    }
}

const char *any_key_algorithm(const any_key *key) { return key->algorithm->name; }

size_t any_key_bits(const any_key *key) { return key->rsa_public ? burnish_rsa_bits(key->rsa_public) : 0; }

const algorithm *any_key_named(const char *name) {
    const algorithm *each = any_key_algorithms;
    while (each->name != NULL && strcmp(each->name, name) != 0)
        each++;
    return each;
}

int any_key_allocate(any_key **key, const algorithm *type, bool is_private) {
    *key = NULL;
    if (type->name == NULL)
        return BURNISH_ERROR_KEY_WRONG_TYPE;
    if (!any_key_has_stack())
        return ANY_KEY_NO_STACK;
    const size_t len = type->public_len + (is_private ? type->private_len + type->seed_len : 0);
    any_key *made = malloc(sizeof *made + len);
    if (made == NULL)
        return BURNISH_ERROR_OUT_OF_MEMORY;
    *made = (any_key){.algorithm = type, .is_private = is_private, .pk = made->bytes, .len = len};
    if (is_private) {
        made->sk = made->pk + type->public_len;
        made->seed = made->sk + type->private_len;
    }
    *key = made;
    return BURNISH_OK;
}

static int finish(any_key **key, int status) {
    if (status != BURNISH_OK) {
        any_key_free(*key);
        *key = NULL;
    } else if ((*key)->rsa_private != NULL) {
        (*key)->rsa_public = burnish_rsa_public_key_of((*key)->rsa_private);
    }
    return status;
}

void any_key_free(any_key *key) {
    if (key == NULL)
        return;
    if (key->is_private)
        burnish_rsa_private_key_free(key->rsa_private);
    else
        burnish_rsa_public_key_free((burnish_rsa_public_key *)key->rsa_public);
    burnish_wipe(key->bytes, key->len);
    free(key);
}

static int expand_seed(any_key *key) {
    key->has_seed = true;
    return key->algorithm->keypair_from_seed(key->pk, key->sk, key->seed);
}

static int generate(any_key *key, size_t bits) {
    const algorithm *type = key->algorithm;
    if (type->family == RSA_FAMILY)
        return burnish_rsa_private_key_generate(&key->rsa_private, bits);
    if (type->seed_len == 0)
        return type->keypair(key->pk, key->sk);
    return getentropy(key->seed, type->seed_len) == 0 ? expand_seed(key) : BURNISH_ERROR_NO_RANDOMNESS;
}

int any_key_generate(any_key **key, const char *name, size_t bits) {
    const int status = any_key_allocate(key, any_key_named(name), true);
    return status != BURNISH_OK ? status : finish(key, generate(*key, bits));
}

static int import_private(any_key *key, any_key_input raw) {
    const algorithm *type = key->algorithm;
    if (raw.len != (type->seed_len ? type->seed_len : type->private_len))
        return ANY_KEY_WRONG_LENGTH;
    memcpy(type->seed_len ? key->seed : key->sk, raw.data, raw.len);
    return type->seed_len ? expand_seed(key) : type->public_key(key->pk, key->sk);
}

static int import_public(any_key *key, any_key_input raw) {
    const algorithm *type = key->algorithm;
    if (type->family == NIST)
        return type->decode_point(key->pk, raw.data, raw.len);
    if (raw.len != type->public_len)
        return ANY_KEY_WRONG_LENGTH;
    memcpy(key->pk, raw.data, raw.len);
    /* Measuring its file checks an ML-KEM key's coefficients. */
    size_t len;
    return type->family == MLKEM ? type->save_public(NULL, 0, &len, BURNISH_FORMAT_DER, key->pk) : BURNISH_OK;
}

int any_key_import(any_key **key, const char *name, bool is_private, any_key_input raw) {
    const int status = any_key_allocate(key, any_key_named(name), is_private);
    if (status != BURNISH_OK)
        return status;
    if ((*key)->algorithm->family == RSA_FAMILY)
        return finish(key, BURNISH_ERROR_UNKNOWN_FORMAT);
    return finish(key, is_private ? import_private(*key, raw) : import_public(*key, raw));
}

static int load_private(any_key *key, any_key_input file) {
    const algorithm *type = key->algorithm;
    if (type->family == RSA_FAMILY)
        return burnish_rsa_private_key_load(&key->rsa_private, file.data, file.len);
    if (type->load_seed != NULL) {
        const int status = type->load_seed(key->seed, file.data, file.len);
        if (status != BURNISH_ERROR_KEY_HAS_NO_SEED)
            return status == BURNISH_OK ? expand_seed(key) : status;
    }
    const int status = type->load_private(key->sk, file.data, file.len);
    if (status != BURNISH_OK)
        return status;
    if (type->family == ED25519) {
        memcpy(key->seed, key->sk, type->seed_len);
        memcpy(key->pk, key->sk + type->seed_len, type->public_len);
        key->has_seed = true;
    } else if (type->family == MLKEM) {
        /* FIPS 203, algorithm 16: dk ends with ek, its hash, and z. */
        memcpy(key->pk, key->sk + type->private_len - 64 - type->public_len, type->public_len);
    }
    return type->public_key != NULL ? type->public_key(key->pk, key->sk) : BURNISH_OK;
}

static int load_public(any_key *key, any_key_input file) {
    if (key->algorithm->family != RSA_FAMILY)
        return key->algorithm->load_public(key->pk, file.data, file.len);
    burnish_rsa_public_key *loaded;
    const int status = burnish_rsa_public_key_load(&loaded, file.data, file.len);
    key->rsa_public = loaded;
    return status;
}

int any_key_load(any_key **key, bool is_private, any_key_input file) {
    int refusal = BURNISH_ERROR_KEY_WRONG_TYPE;
    for (const algorithm *type = any_key_algorithms; type->name != NULL; type++) {
        int status = any_key_allocate(key, type, is_private);
        if (status == BURNISH_OK)
            status = finish(key, is_private ? load_private(*key, file) : load_public(*key, file));
        if (status == BURNISH_ERROR_KEY_WRONG_CURVE)
            refusal = status;
        else if (status != BURNISH_ERROR_KEY_WRONG_TYPE)
            return status;
    }
    return refusal;
}

void any_key_refuse_curve(char *message, size_t capacity, any_key_input file) {
    const char *curve = burnish_key_curve(file.data, file.len);
    snprintf(message, capacity, "the key's curve is not P-256, P-384 or P-521: %s",
             curve ? curve : "unknown");
}

int any_key_public_half(any_key **half, const any_key *key) {
    int status = any_key_allocate(half, key->algorithm, false);
    if (status != BURNISH_OK)
        return status;
    memcpy((*half)->pk, key->pk, key->algorithm->public_len);
    if (key->algorithm->family == RSA_FAMILY) {
        uint8_t der[2 * BURNISH_RSA_MAX_SIZE];
        size_t len;
        status = burnish_rsa_public_key_save(der, sizeof der, &len, BURNISH_FORMAT_DER, key->rsa_public);
        if (status == BURNISH_OK)
            status = load_public(*half, (any_key_input){der, len});
    }
    return finish(half, status);
}

static int export_raw(any_key_output *out, const any_key *key) {
    const algorithm *type = key->algorithm;
    if (key->is_private && type->seed_len != 0 && !key->has_seed)
        return BURNISH_ERROR_KEY_HAS_NO_SEED;
    out->len = key->has_seed ? type->seed_len : key->is_private ? type->private_len : type->public_len;
    memcpy(out->data, key->has_seed ? key->seed : key->is_private ? key->sk : key->pk, out->len);
    return BURNISH_OK;
}

static int save(any_key_output *out, burnish_format format, const any_key *key) {
    const algorithm *type = key->algorithm;
    const size_t room = sizeof out->data;
    if (key->rsa_private != NULL)
        return burnish_rsa_private_key_save(out->data, room, &out->len, format, key->rsa_private);
    if (key->rsa_public != NULL)
        return burnish_rsa_public_key_save(out->data, room, &out->len, format, key->rsa_public);
    if (!key->is_private)
        return type->save_public(out->data, room, &out->len, format, key->pk);
    if (type->save_seed == NULL)
        return type->save_private(out->data, room, &out->len, format, key->sk);
    return key->has_seed ? type->save_seed(out->data, room, &out->len, format, key->seed, NULL)
                         : type->save_seed(out->data, room, &out->len, format, NULL, key->sk);
}

int any_key_export(any_key_output *out, int format, const any_key *key) {
    const algorithm *type = key->algorithm;
    out->len = 0;
    if (!any_key_has_stack())
        return ANY_KEY_NO_STACK;
    if (format == ANY_KEY_RAW && type->family != RSA_FAMILY)
        return export_raw(out, key);
    if (format == ANY_KEY_COMPRESSED && type->family == NIST && !key->is_private) {
        out->len = type->private_len + 1;
        return type->compress_point(out->data, key->pk);
    }
    return format > 0 ? save(out, (burnish_format)format, key) : BURNISH_ERROR_UNKNOWN_FORMAT;
}
