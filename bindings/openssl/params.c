#include "params.h"

#include <limits.h>
#include <string.h>

const OSSL_PARAM no_params[] = {OSSL_PARAM_END};

const OSSL_PARAM *find_param(const OSSL_PARAM *params, const char *name) {
    for (; params != NULL && params->key != NULL; params++)
        if (strcmp(params->key, name) == 0)
            return params;
    return NULL;
}

bool was_written(const OSSL_PARAM *param) { return param->return_size != OSSL_PARAM_UNMODIFIED; }

/* The content of a string that is held either in place or by a pointer. */
static bool read_string(const OSSL_PARAM *param, unsigned in_place, unsigned by_pointer,
                        any_key_input *bytes) {
    const void *data = param->data;
    if (param->data_type == by_pointer && data != NULL)
        data = *(const void *const *)data;
    else if (param->data_type != in_place)
        return false;
    *bytes = (any_key_input){data != NULL ? data : (const void *)"", param->data_size};
    return data != NULL || param->data_size == 0;
}

bool read_bytes(const OSSL_PARAM *params, const char *name, any_key_input *bytes) {
    const OSSL_PARAM *param = find_param(params, name);
    return param == NULL || read_string(param, OSSL_PARAM_OCTET_STRING, OSSL_PARAM_OCTET_PTR, bytes);
}

bool read_name(const OSSL_PARAM *params, const char *name, char text[LONGEST_NAME]) {
    const OSSL_PARAM *param = find_param(params, name);
    any_key_input bytes;
    if (param == NULL)
        return true;
    if (!read_string(param, OSSL_PARAM_UTF8_STRING, OSSL_PARAM_UTF8_PTR, &bytes))
        return false;
    size_t len = 0;
    while (len < bytes.len && bytes.data[len] != 0)
        len++;
    if (len >= LONGEST_NAME)
        return false;
    memcpy(text, bytes.data, len);
    text[len] = 0;
    return true;
}

static bool is_number(const OSSL_PARAM *param) {
    return param->data_type == OSSL_PARAM_INTEGER || param->data_type == OSSL_PARAM_UNSIGNED_INTEGER;
}

/* Only numbers that are not negative are ever read or written. */
bool read_int(const OSSL_PARAM *params, const char *name, int *number) {
    const OSSL_PARAM *param = find_param(params, name);
    uint8_t bytes[8];
    if (param == NULL)
        return true;
    if (!is_number(param) || param->data == NULL || param->data_size == 0 || param->data_size > sizeof bytes)
        return false;
    memcpy(bytes, param->data, param->data_size);
    flip_number(bytes, param->data_size);
    uint64_t value = 0;
    for (size_t i = 0; i < param->data_size; i++)
        value = value << 8 | bytes[i];
    if (value > INT_MAX || (param->data_type == OSSL_PARAM_INTEGER && bytes[0] >= 0x80))
        return false;
    *number = (int)value;
    return true;
}

bool write_int(OSSL_PARAM *params, const char *name, int number) {
    OSSL_PARAM *param = (OSSL_PARAM *)find_param(params, name);
    if (param == NULL)
        return true;
    param->return_size = sizeof number;
    if (!is_number(param) || param->data == NULL)
        return is_number(param);
    if (param->data_size < sizeof number)
        return false;
    uint8_t *bytes = param->data;
    for (size_t i = param->data_size; i-- > 0; number >>= 8)
        bytes[i] = (uint8_t)number;
    flip_number(bytes, param->data_size);
    param->return_size = param->data_size;
    return true;
}

/* With no buffer, a request is for the length. */
static bool write_string(OSSL_PARAM *param, unsigned type, const void *bytes, size_t len) {
    if (param->data_type != type)
        return false;
    param->return_size = len;
    if (param->data != NULL && param->data_size >= len)
        memcpy(param->data, bytes, len);
    return param->data == NULL || param->data_size >= len;
}

bool write_bytes(OSSL_PARAM *params, const char *name, const uint8_t *bytes, size_t len) {
    OSSL_PARAM *param = (OSSL_PARAM *)find_param(params, name);
    return param == NULL || write_string(param, OSSL_PARAM_OCTET_STRING, bytes, len);
}

bool write_text(OSSL_PARAM *params, const char *name, const char *text) {
    OSSL_PARAM *param = (OSSL_PARAM *)find_param(params, name);
    const size_t len = strlen(text);
    if (param == NULL)
        return true;
    if (param->data_type == OSSL_PARAM_UTF8_PTR) {
        param->return_size = len;
        if (param->data != NULL)
            *(const char **)param->data = text;
        return true;
    }
    if (param->data_type == OSSL_PARAM_UTF8_STRING && param->data != NULL && param->data_size > len)
        ((char *)param->data)[len] = 0;
    return write_string(param, OSSL_PARAM_UTF8_STRING, text, len);
}

void flip_number(uint8_t *bytes, size_t len) {
    for (size_t i = 0; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && i < len / 2; i++) {
        const uint8_t first = bytes[i];
        bytes[i] = bytes[len - 1 - i];
        bytes[len - 1 - i] = first;
    }
}

/* The C library's would depend on the locale. */
static int lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

bool is_among(const char *name, const char *names) {
    for (;; names++) {
        size_t i = 0;
        while (name[i] != 0 && lower(name[i]) == lower(names[i]))
            i++;
        if (name[i] == 0 && (names[i] == ':' || names[i] == 0))
            return true;
        names = strchr(names, ':');
        if (names == NULL)
            return false;
    }
}
