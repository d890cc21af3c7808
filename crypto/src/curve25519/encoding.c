#include "curve25519/encoding.h"

#include "curve25519/field.h"
#include "curve25519/tables.h"

#include <string.h>

void burnish_edwards_encode(const curve25519_backend *backend, uint8_t bytes[32], const edwards_point *p) {
    fe inverse, x, y;
    backend->invert(&inverse, &p->z);
    backend->multiply(&x, &p->x, &inverse);
    backend->multiply(&y, &p->y, &inverse);
    burnish_fe_reduce(&x, &x);
    burnish_fe_to_bytes(bytes, &y);
    bytes[31] |= (uint8_t)(x.limbs[0] << 7);
}

/* z = x^(2^count) factor, for each of the two. */
static void shift_in(const curve25519_backend *backend, fe z[2], const fe x[2], uint64_t count,
                     const fe factor[2]) {
    fe squared[2];
    backend->square_both(squared, x, count);
    backend->multiply(&z[0], &squared[0], &factor[0]);
    backend->multiply(&z[1], &squared[1], &factor[1]);
}

/* z = x^((p - 5) / 8). In binary that exponent is 250 ones, then 01; onesN is x to the power of N ones. */
static void raise_for_root(const curve25519_backend *backend, fe z[2], const fe x[2]) {
    fe ones2[2], ones5[2], ones25[2], ones125[2];
    shift_in(backend, ones2, x, 1, x);
    shift_in(backend, z, ones2, 2, ones2);
    shift_in(backend, ones5, z, 1, x);
    shift_in(backend, ones25, ones5, 5, ones5);
    shift_in(backend, z, ones25, 10, ones25);
    shift_in(backend, ones25, z, 5, ones5);
    shift_in(backend, ones125, ones25, 25, ones25);
    shift_in(backend, z, ones125, 50, ones125);
    shift_in(backend, ones125, z, 25, ones25);
    shift_in(backend, z, ones125, 125, ones125);
    shift_in(backend, z, z, 2, x);
}

/* Chooses among the four multiples of p->x by a root of unity, so that v x^2 = u and x has the given sign. */
static bool settle_x(const curve25519_backend *backend, edwards_point *p, const fe *u, const fe *v,
                     uint64_t sign) {
    fe found;
    backend->multiply(&found, &p->x, &p->x);
    backend->multiply(&found, &found, v);
    if (!burnish_fe_mask_if_equal(&found, u)) {
        fe_add(&found, &found, u);
        if (!burnish_fe_mask_if_zero(&found))
            return false;
        backend->multiply(&p->x, &p->x, &burnish_curve25519_root_of_minus_one);
    }
    burnish_fe_reduce(&p->x, &p->x);
    if (p->x.limbs[0] % 2 == sign)
        return true;
    fe_negate(&p->x, &p->x);
    return !burnish_fe_mask_if_zero(&p->x);
}

/* x^2 = u / v, and u (u v)^((p - 5) / 8) is x times a fourth root of unity, if there is an x. */
bool burnish_edwards_decode_both(const curve25519_backend *backend, edwards_point points[2],
                                 const uint8_t first[32], const uint8_t second[32]) {
    const uint8_t *const bytes[2] = {first, second};
    fe u[2], v[2], product[2], power[2];
    memset(points, 0, 2 * sizeof *points);
    for (int i = 0; i < 2; i++) {
        fe written;
        burnish_fe_from_bytes(&written, bytes[i]);
        burnish_fe_reduce(&points[i].y, &written);
        if (memcmp(&points[i].y, &written, sizeof written) != 0)
            return false;
        backend->multiply(&u[i], &written, &written);
        backend->multiply(&v[i], &u[i], &burnish_curve25519_d);
        fe_subtract(&u[i], &u[i], &FE_ONE);
        fe_add(&v[i], &v[i], &FE_ONE);
        backend->multiply(&product[i], &u[i], &v[i]);
    }
    raise_for_root(backend, power, product);
    for (int i = 0; i < 2; i++) {
        backend->multiply(&points[i].x, &u[i], &power[i]);
        if (!settle_x(backend, &points[i], &u[i], &v[i], bytes[i][31] >> 7))
            return false;
        points[i].z = FE_ONE;
        backend->multiply(&points[i].t, &points[i].x, &points[i].y);
    }
    return true;
}
