/* Reading and writing OSSL_PARAM lists. A list may be null. */
#ifndef BURNISH_OPENSSL_PARAMS_H
#define BURNISH_OPENSSL_PARAMS_H

#include "any_key.h"

#include <openssl/params.h>

/* For its macros alone: the functions of that header are libcrypto's. */
#define PARAM(name, type, data, size)                                                                        \
    ((OSSL_PARAM)OSSL_PARAM_DEFN(name, OSSL_PARAM_##type, (void *)(data), size))
#define END_OF_PARAMS ((OSSL_PARAM)OSSL_PARAM_END)

enum { LONGEST_NAME = 80 };

extern const OSSL_PARAM no_params[];

const OSSL_PARAM *find_param(const OSSL_PARAM *params, const char *name);
bool was_written(const OSSL_PARAM *param);

/* Each leaves its output alone if there is no such parameter, and is false if that has the wrong type or
 * size. */
bool read_bytes(const OSSL_PARAM *params, const char *name, any_key_input *bytes);
bool read_int(const OSSL_PARAM *params, const char *name, int *number);
bool read_name(const OSSL_PARAM *params, const char *name, char text[LONGEST_NAME]);

/* Each answers a request for the parameter, if there is one. */
bool write_bytes(OSSL_PARAM *params, const char *name, const uint8_t *bytes, size_t len);
bool write_int(OSSL_PARAM *params, const char *name, int number);
bool write_text(OSSL_PARAM *params, const char *name, const char *text);

/* From the byte order of a parameter's number to big-endian, or back. */
void flip_number(uint8_t *bytes, size_t len);
/* Whether `name` is, but for case, one of those that `names` separates with colons. */
bool is_among(const char *name, const char *names);

#endif
