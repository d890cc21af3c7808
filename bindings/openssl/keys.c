/* The life of a key. Contexts refer to it too, and may outlive OpenSSL's reference. */
#include "provider.h"

#include <stdlib.h>

key_object *new_key(provider *self, key_type type) {
    key_object *key = allocate(self, sizeof *key);
    if (key != NULL) {
        key->provider = self;
        key->type = type;
        key->references = 1;
    }
    return key;
}

void free_key(void *data) {
    key_object *key = data;
    if (key == NULL || --key->references > 0)
        return;
    any_key_free(key->native);
    if (key->wrapped != NULL)
        wrapped_calls(key->provider, key->type)->free(key->wrapped);
    free(key);
}

void hold_key(key_object **holder, key_object *key) {
    if (key != NULL)
        key->references++;
    free_key(*holder);
    *holder = key;
}

void replace_native(key_object *key, any_key *native) {
    any_key_free(atomic_exchange(&key->native, native));
    key->is_unsupported = false;
}

bool wants_keys(int selection) { return (selection & OSSL_KEYMGMT_SELECT_KEYPAIR) != 0; }

const key_calls *wrapped_calls(const provider *self, key_type type) {
    const default_provider *fallback = &self->fallback;
    return type == RSA_TYPE  ? &fallback->rsa_keys
           : type == EC_TYPE ? &fallback->ec_keys
                             : &fallback->x25519_keys;
}
