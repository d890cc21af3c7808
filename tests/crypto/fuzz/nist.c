/* Any bytes, read as a key file, a point or a signature, either give a status and zeros, or a value that is
 * written and read again unchanged. */
#include <burnish.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VALUE = 133 };

typedef int reader(uint8_t *value, const uint8_t *data, size_t len);
typedef int saver(uint8_t *out, size_t capacity, size_t *len, burnish_format format, const uint8_t *key);

static void require(int condition) {
    if (!condition)
        abort();
}

static int is_read(reader *read, uint8_t *value, size_t size, const uint8_t *data, size_t len) {
    static const uint8_t zeros[LONGEST_VALUE];
    memset(value, 1, size);
    const int status = read(value, data, len);
    require(status == BURNISH_OK || memcmp(value, zeros, size) == 0);
    return status == BURNISH_OK;
}

static void try_key(reader *load, saver *save, size_t size, const uint8_t *data, size_t len) {
    uint8_t key[LONGEST_VALUE], again[LONGEST_VALUE], file[512];
    if (!is_read(load, key, size, data, len))
        return;
    require(save(file, sizeof file, &len, BURNISH_FORMAT_PEM, key) == BURNISH_OK);
    require(load(again, file, len) == BURNISH_OK && memcmp(key, again, size) == 0);
}

/* A point has one encoding of each length, and a signature has one in all. */
#define TRY(curve, size)                                                                                     \
    try_key(burnish_##curve##_private_key_load, burnish_##curve##_private_key_save, size, data, len);        \
    try_key(burnish_##curve##_public_key_load, burnish_##curve##_public_key_save, 1 + 2 * size, data, len);  \
    if (is_read(burnish_##curve##_point_decode, value, 1 + 2 * size, data, len)) {                           \
        require(burnish_##curve##_point_compress(encoded, value) == BURNISH_OK);                             \
        require(memcmp(len == 1 + size ? encoded : value, data, len) == 0);                                  \
    }                                                                                                        \
    if (is_read(burnish_##curve##_signature_from_der, value, 2 * size, data, len)) {                         \
        require(burnish_##curve##_signature_to_der(encoded, sizeof encoded, &written, value) == BURNISH_OK); \
        require(written == len && memcmp(encoded, data, len) == 0);                                          \
    }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len) {
    uint8_t value[LONGEST_VALUE], encoded[2 * LONGEST_VALUE];
    size_t written;
    TRY(p256, 32)
    TRY(p384, 48)
    TRY(p521, 66)
    const char *const name = burnish_key_curve(data, len);
    require(name == NULL || strlen(name) != 0);
    return 0;
}
