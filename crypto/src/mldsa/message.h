/* From a message, a digest or an external mu, to the mu that is signed (FIPS 204, Algorithms 2 to 5). */
#ifndef BURNISH_MLDSA_MESSAGE_H
#define BURNISH_MLDSA_MESSAGE_H

#include "burnish.h"
#include "mldsa/parameters.h"

/* Only message.c reads this, but for the options of signing. */
typedef struct {
    const uint8_t *data;
    size_t len;
    burnish_mldsa_options options;
} mldsa_message;

/* Null options are the defaults. */
int burnish_mldsa_message_init(mldsa_message *message, const uint8_t *data, size_t len,
                               const burnish_mldsa_options *options);

bool burnish_mldsa_message_is_mu(const mldsa_message *message);

/* With an external mu, any bytes may stand for tr. */
void burnish_mldsa_message_mu(uint8_t mu[MLDSA_DIGEST_BYTES], const mldsa_message *message,
                              const uint8_t tr[MLDSA_DIGEST_BYTES]);

#endif
