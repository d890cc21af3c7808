/* What the parts of the OpenSSL provider share.
 *
 * The provider links no libcrypto, so one file serves every version, and programs that hold a copy of their
 * own. It keeps no global state either, as two copies of OpenSSL in one process may both load it. */
#ifndef BURNISH_OPENSSL_PROVIDER_H
#define BURNISH_OPENSSL_PROVIDER_H

#include "algorithms.h"
#include "default_provider.h"
#include "params.h"

#include <openssl/core_names.h>

#define CALL(id, function) {OSSL_FUNC_##id, (void (*)(void))function}
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The names of OpenSSL 3.5, which must be the same set wherever an algorithm is registered. */
#define RSA_NAMES "RSA:rsaEncryption:1.2.840.113549.1.1.1"
#define EC_NAMES "EC:id-ecPublicKey:1.2.840.10045.2.1"
#define X25519_NAMES "X25519:1.3.101.110"
#define ED25519_NAMES "ED25519:1.3.101.112"
#define HYBRID_NAMES "X25519MLKEM768"
#define MLKEM_NAMES(set, arc)                                                                                \
    "ML-KEM-" #set ":MLKEM" #set ":id-alg-ml-kem-" #set ":2.16.840.1.101.3.4.4." #arc
#define MLDSA_NAMES(set, arc) "ML-DSA-" #set ":MLDSA" #set ":id-ml-dsa-" #set ":2.16.840.1.101.3.4.3." #arc
#define MLKEM512_NAMES MLKEM_NAMES(512, 1)
#define MLKEM768_NAMES MLKEM_NAMES(768, 2)
#define MLKEM1024_NAMES MLKEM_NAMES(1024, 3)
#define MLDSA44_NAMES MLDSA_NAMES(44, 17)
#define MLDSA65_NAMES MLDSA_NAMES(65, 18)
#define MLDSA87_NAMES MLDSA_NAMES(87, 19)

#define EACH_MLKEM(DO) DO(MLKEM512) DO(MLKEM768) DO(MLKEM1024)
#define EACH_MLDSA(DO) DO(MLDSA44) DO(MLDSA65) DO(MLDSA87)
#define EACH_RAW_TYPE(DO) DO(X25519) DO(ED25519) DO(HYBRID) EACH_MLKEM(DO) EACH_MLDSA(DO)

/* RSA and EC keys wrap one of the default provider's. The others are raw: strings of bytes, held here alone.
 */
#define AS_KEY_TYPE(type) type##_TYPE,
typedef enum { RSA_TYPE, EC_TYPE, EACH_RAW_TYPE(AS_KEY_TYPE) KEY_TYPES } key_type;

struct provider {
    const OSSL_CORE_HANDLE *handle;
    const OSSL_DISPATCH *core;
    default_provider fallback;
    int trace; /* A file descriptor, or -1. */
};

#define CORE(self, id, name) OSSL_FUNC_##name(find_call((self)->core, OSSL_FUNC_##id))

/* These put an error on OpenSSL's queue, and return 0. */
int fail(const provider *self, const char *message);
int fail_with(const provider *self, int status);
/* Zeroed memory, or null and an error. */
void *allocate(const provider *self, size_t size);
void release(void *memory, size_t size);

OSSL_FUNC_provider_get_capabilities_fn get_capabilities;

/* ---- Keys ---- */

typedef struct {
    provider *provider;
    key_type type;
    atomic_int references;
    /* Of a raw key, null while it is empty. Of a wrapping one, null until native_key has made it. */
    any_key *_Atomic native;
    void *wrapped;
    atomic_bool is_unsupported;
} key_object;

key_object *new_key(provider *self, key_type type);
OSSL_FUNC_keymgmt_free_fn free_key;
/* Makes *holder refer to `key`, which may be null, in place of what it did. */
void hold_key(key_object **holder, key_object *key);
void replace_native(key_object *key, any_key *native);
bool wants_keys(int selection);

/* The library's form of an RSA or EC key, or null if it has none for this one. */
const any_key *native_key(key_object *key);
/* A short cut to that for a public key whose point is at hand. Null leaves the question open. */
any_key *convert_point(const key_object *key, any_key_input point);
/* Null unless the library has a curve of this OpenSSL name. */
const algorithm *curve_named(const char *name);
/* Gives `key` the default provider's form of a private key, and takes the latter over. */
bool wrap_native(key_object *key, any_key *native);
const key_calls *wrapped_calls(const provider *self, key_type type);

typedef struct {
    const char *name;
    int bits, security_bits, security_category;
    size_t shared_len;
    any_key_input identifier; /* An AlgorithmIdentifier, in DER. */
} raw_type;

extern const raw_type raw_types[KEY_TYPES];
const algorithm *raw_algorithm(key_type type);
OSSL_FUNC_keymgmt_import_fn import_raw_key;
/* A raw key's native form, or null and an error if it lacks the part that is needed. */
const any_key *usable_key(const provider *self, const key_object *key, bool must_be_private);

/* ---- Calling the library ---- */

typedef int task(void *argument);
/* Runs `work` where there is stack enough for it. If it returns ANY_KEY_NO_STACK, it is run again. */
int run_task(task *work, void *argument);
/* Tells the trace that the library did an operation. */
void trace(const provider *self, const char *operation, const any_key *key);

typedef struct {
    const any_key *key;
    any_key_scheme scheme;
    any_key_input message, signature;
    uint8_t *out; /* Has room for any signature of the key. */
    size_t *out_len;
} signing;

/* These take a `signing`. */
task sign_task, verify_task;

/* ---- Implementations ---- */

#define DECLARE_KEYS(type) extern const OSSL_DISPATCH type##_keys[];
DECLARE_KEYS(RSA)
DECLARE_KEYS(EC)
EACH_RAW_TYPE(DECLARE_KEYS)

extern const OSSL_DISPATCH rsa_signature[], ecdsa_signature[], ed25519_signature[], mldsa_signature[];
extern const OSSL_DISPATCH ecdh_exchange[], x25519_exchange[], kem[];
extern const OSSL_ALGORITHM encoders[], decoders[];

void *start_generation(provider *self, key_type type, int selection, const OSSL_PARAM params[]);
OSSL_FUNC_keymgmt_gen_set_template_fn set_generation_template;
OSSL_FUNC_keymgmt_gen_set_params_fn set_generation_params;
const OSSL_PARAM *generation_settable(const provider *self, key_type type);
OSSL_FUNC_keymgmt_gen_fn generate;
OSSL_FUNC_keymgmt_gen_cleanup_fn end_generation;

#endif
