#include "nist/point.h"

#include <string.h>

/* x^3 - 3 x + b */
static void square_of_y(const nist_group *group, uint64_t *z, const uint64_t *x) {
    const nist_backend *const backend = group->backend;
    backend->square(z, x);
    for (int i = 0; i < 3; i++)
        backend->subtract(z, z, group->curve->one);
    backend->multiply(z, z, x);
    backend->add(z, z, group->curve->b);
}

static uint64_t mask_if_on_curve(const nist_group *group, const uint64_t *point) {
    const size_t limbs = group->curve->limbs;
    NIST_NUMBERS(sides, 2);
    square_of_y(group, sides, point);
    group->backend->square(sides + limbs, point + limbs);
    return burnish_natural_is_equal(sides, sides + limbs, limbs);
}

/* The order is prime, so this is the full validation of SP 800-56A, 5.6.2.3.3. */
bool burnish_nist_point_from_bytes(const nist_group *group, uint64_t *point, const uint8_t *bytes) {
    const nist_curve *const curve = group->curve;
    uint64_t is_valid = burnish_mask_if_equal(bytes[0], NIST_UNCOMPRESSED);
    is_valid &= burnish_nist_element_from_bytes(group, point, bytes + 1);
    is_valid &= burnish_nist_element_from_bytes(group, point + curve->limbs, bytes + 1 + curve->bytes);
    /* The status says this. */
    return burnish_declassify(is_valid & mask_if_on_curve(group, point));
}

void burnish_nist_point_to_bytes(const nist_group *group, uint8_t *bytes, const uint64_t *point) {
    bytes[0] = NIST_UNCOMPRESSED;
    burnish_nist_element_to_bytes(group, bytes + 1, point);
    burnish_nist_element_to_bytes(group, bytes + 1 + group->curve->bytes, point + group->curve->limbs);
}

void burnish_nist_lift(const nist_group *group, uint64_t *p, const uint64_t *point) {
    const size_t limbs = group->curve->limbs;
    nist_copy(p, point, 2 * limbs);
    nist_copy(p + 2 * limbs, group->curve->one, limbs);
}

void burnish_nist_scale(const nist_backend *backend, uint64_t *point, const uint64_t *c) {
    NIST_NUMBERS(square, 1);
    uint64_t *const y = point + backend->limbs;
    backend->square(square, c);
    backend->multiply(y, y, c);
    backend->multiply(point, point, square);
    backend->multiply(y, y, square);
}

void burnish_nist_normalize(const nist_group *group, uint64_t *p) {
    uint64_t *const z = p + 2 * group->curve->limbs;
    burnish_nist_invert_element(group, z, z);
    burnish_nist_scale(group->backend, p, z);
}

/* z = x^((p + 1) / 4), which is a square root of x if there is one, as p is 3 modulo 4. */
static void square_root(const nist_group *group, uint64_t *z, const uint64_t *x) {
    const nist_curve *const curve = group->curve;
    uint64_t exponent[NIST_MAX_LIMBS];
    burnish_natural_add_if(exponent, curve->p, burnish_nist_one, UINT64_MAX, NIST_MAX_LIMBS);
    nist_copy(z, curve->one, curve->limbs);
    for (size_t bit = curve->bits; bit >= 2; bit--) {
        group->backend->square(z, z);
        if (exponent[bit / 64] >> bit % 64 & 1)
            group->backend->multiply(z, z, x);
    }
}

static bool decompress(const nist_group *group, uint64_t *point, const uint8_t *bytes) {
    uint64_t square[NIST_MAX_LIMBS], *const y = point + group->curve->limbs;
    if ((bytes[0] & ~1) != NIST_COMPRESSED || !burnish_nist_element_from_bytes(group, point, bytes + 1))
        return false;
    square_of_y(group, square, point);
    square_root(group, y, square);
    group->backend->multiply(square, y, burnish_nist_one);
    if ((square[0] ^ bytes[0]) & 1)
        group->backend->subtract(y, burnish_nist_zero, y);
    return mask_if_on_curve(group, point);
}

static int decode(const nist_group *group, uint8_t *pk, const uint8_t *data, size_t len) {
    uint64_t point[2 * NIST_MAX_LIMBS];
    if (pk == NULL || burnish_is_missing(data, len))
        return BURNISH_ERROR_NULL_POINTER;
    const bool is_point = len == nist_point_size(group->curve)
                              ? burnish_nist_point_from_bytes(group, point, data)
                              : len == 1 + group->curve->bytes && decompress(group, point, data);
    if (!is_point)
        return BURNISH_ERROR_INVALID_POINT;
    burnish_nist_point_to_bytes(group, pk, point);
    return BURNISH_OK;
}

int burnish_nist_point_decode(const nist_group *group, uint8_t *pk, const uint8_t *data, size_t len) {
    return burnish_zero_on_failure(decode(group, pk, data, len), pk, nist_point_size(group->curve));
}

int burnish_nist_point_compress(const nist_group *group, uint8_t *compressed, const uint8_t *pk) {
    const size_t bytes = group->curve->bytes;
    uint8_t checked[NIST_MAX_POINT_BYTES];
    const int status =
        compressed == NULL ? BURNISH_ERROR_NULL_POINTER : decode(group, checked, pk, 1 + 2 * bytes);
    if (status == BURNISH_OK) {
        checked[0] = NIST_COMPRESSED | (checked[2 * bytes] & 1);
        memcpy(compressed, checked, 1 + bytes);
    }
    return burnish_zero_on_failure(status, compressed, 1 + bytes);
}
