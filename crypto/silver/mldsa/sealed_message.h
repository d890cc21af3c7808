/* Eva cannot relate a buffer to a length that varies. So message.c is proved apart, with WP, and these stand
 * in for it to show that the rest of the C only hands the message on: from the caller to _init, and if that
 * succeeds, unchanged to _mu.
 *
 * Each pointer is to an object of no size, so any access is an alarm. Each length is an address outside an
 * object, so any test of it is an alarm, and any sum is told from it. */
#ifndef BURNISH_SILVER_MLDSA_SEALED_MESSAGE_H
#define BURNISH_SILVER_MLDSA_SEALED_MESSAGE_H

#include "common/any.h"
#include "mldsa/message.h"

static const uint8_t text[0], context[0];
static uint8_t some_randomness[32];
#define LEN_OF(object) ((size_t)object + 1000)

static void check_sealed(const uint8_t *data, size_t len, const uint8_t *object) {
    const size_t difference = len - LEN_OF(object);
    /*@ assert \subset(data, \union(object, (uint8_t const *)\null)) && difference == 0; */
}

int burnish_mldsa_message_init(mldsa_message *message, const uint8_t *data, size_t len,
                               const burnish_mldsa_options *options) {
    const burnish_mldsa_options given = options ? *options : (burnish_mldsa_options){0};
    check_sealed(data, len, text);
    if (options)
        check_sealed(options->context, options->context_len, context);
    if (any_word())
        return any_word() ? BURNISH_ERROR_NULL_POINTER : BURNISH_ERROR_BAD_OPTIONS;
    message->data = text;
    message->len = LEN_OF(text);
    message->options.context = context;
    message->options.context_len = LEN_OF(context);
    message->options.randomness = any_word() ? given.randomness : OR_NULL(some_randomness);
    message->options.deterministic = any_word();
    return BURNISH_OK;
}

bool burnish_mldsa_message_is_mu(const mldsa_message *message) {
    /*@ assert message->data == &text[0] && message->options.context == &context[0]; */
    check_sealed(message->data, message->len, text);
    check_sealed(message->options.context, message->options.context_len, context);
    /* So nothing has written these, and reading them is an alarm. */
    /*@ assert !\initialized(&message->options.input) && !\initialized(&message->options.hash); */
    return any_word();
}

void burnish_mldsa_message_mu(uint8_t *mu, const mldsa_message *message, const uint8_t *tr) {
    burnish_mldsa_message_is_mu(message);
    /*@ assert \valid(mu + (0 .. 63)) && \valid_read(tr + (0 .. 63)) && \initialized(tr + (0 .. 63)); */
    any_contents(mu, MLDSA_DIGEST_BYTES);
}

#endif
