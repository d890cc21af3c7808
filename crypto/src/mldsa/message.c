#include "mldsa/message.h"

#include "common/secret.h"
#include "hash/digest.h"
#include "keccak/sponge.h"

#include <string.h>

enum { LONGEST_CONTEXT = 255 };

/*@ predicate is_checked(mldsa_message *m) =
        readable(m->data, m->len) && readable(m->options.context, m->options.context_len) &&
        (m->options.input == BURNISH_MLDSA_MU ==> m->len == MLDSA_DIGEST_BYTES); */

/*@ requires \valid(message) && is_input(data, len);
    requires options == \null || \separated(message, options);
    requires options == \null || is_input(options->context, options->context_len);
    assigns *message;
    ensures \result == BURNISH_OK ==> is_checked(message); */
int burnish_mldsa_message_init(mldsa_message *message, const uint8_t *data, size_t len,
                               const burnish_mldsa_options *options) {
    *message = (mldsa_message){.data = data, .len = len};
    if (options != NULL)
        message->options = *options;
    options = &message->options;
    if (burnish_is_missing(data, len) || burnish_is_missing(options->context, options->context_len))
        return BURNISH_ERROR_NULL_POINTER;
    /* mu has its context in it, so another would go unsigned. */
    if (options->context_len > (options->input == BURNISH_MLDSA_MU ? 0 : LONGEST_CONTEXT))
        return BURNISH_ERROR_CONTEXT_LENGTH;
    if (options->input == BURNISH_MLDSA_DIGEST) {
        if (burnish_hash_arc(options->hash) == 0)
            return options->hash == BURNISH_SHA1 ? BURNISH_ERROR_WEAK_HASH : BURNISH_ERROR_UNKNOWN_HASH;
        return len == burnish_digest_size(options->hash) ? BURNISH_OK : BURNISH_ERROR_DIGEST_LENGTH;
    }
    /* Whoever names a hash expects HashML-DSA, and would get another scheme. */
    if (options->hash != 0 || (options->input != BURNISH_MLDSA_MESSAGE && options->input != BURNISH_MLDSA_MU))
        return BURNISH_ERROR_BAD_OPTIONS;
    return options->input == BURNISH_MLDSA_MU && len != MLDSA_DIGEST_BYTES ? BURNISH_ERROR_DIGEST_LENGTH
                                                                           : BURNISH_OK;
}

/*@ assigns \nothing; */
bool burnish_mldsa_message_is_mu(const mldsa_message *message) {
    return message->options.input == BURNISH_MLDSA_MU;
}

/*@ requires \valid_read(message) && is_checked(message); */
void burnish_mldsa_message_mu(uint8_t mu[MLDSA_DIGEST_BYTES], const mldsa_message *message,
                              const uint8_t tr[MLDSA_DIGEST_BYTES]) {
    const burnish_mldsa_options *const options = &message->options;
    if (options->input == BURNISH_MLDSA_MU) {
        memmove(mu, message->data, MLDSA_DIGEST_BYTES);
        return;
    }
    const uint8_t header[] = {options->input == BURNISH_MLDSA_DIGEST, (uint8_t)options->context_len};
    keccak_sponge sponge;
    burnish_sponge_start(&sponge, SHAKE256_RATE);
    burnish_sponge_absorb(&sponge, tr, MLDSA_DIGEST_BYTES);
    burnish_sponge_absorb(&sponge, header, sizeof header);
    burnish_sponge_absorb(&sponge, options->context, options->context_len);
    if (options->input == BURNISH_MLDSA_DIGEST) {
        /* The DER of 2.16.840.1.101.3.4.2.x */
        const uint8_t identifier[] = {
            6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 2, burnish_hash_arc(options->hash)};
        burnish_sponge_absorb(&sponge, identifier, sizeof identifier);
    }
    burnish_sponge_absorb(&sponge, message->data, message->len);
    burnish_sponge_finish(&sponge, SHAKE_SUFFIX);
    burnish_sponge_squeeze(&sponge, mu, MLDSA_DIGEST_BYTES);
}
