/* Doubling and addition in Jacobian coordinates, over any back end's field. */
#include "nist/numbers.h"

/* The slope is m / (2 y z), with m = 3 (x - z^2) (x + z^2). */
void burnish_nist_double(uint64_t *p, const nist_backend *backend) {
    const size_t limbs = backend->limbs;
    NIST_NUMBERS(work, 3);
    uint64_t *const x = p, *const y = x + limbs, *const z = y + limbs;
    uint64_t *const m = work, *const s = m + limbs, *const t = s + limbs;
    backend->square(t, z);
    backend->add(m, x, t);
    backend->subtract(t, x, t);
    backend->multiply(t, t, m);
    backend->add(m, t, t);
    backend->add(m, m, t);

    backend->multiply(z, z, y);
    backend->add(z, z, z);
    backend->square(y, y);
    backend->add(y, y, y);
    backend->add(t, y, y);
    backend->multiply(s, x, t); /* 4 x y^2 */
    backend->multiply(t, t, y); /* 8 y^4 */

    backend->square(x, m);
    backend->subtract(x, x, s);
    backend->subtract(x, x, s);
    backend->subtract(s, s, x);
    backend->multiply(y, m, s);
    backend->subtract(y, y, t);
}

/* The slope is r / (h z), where h and r are the differences of the coordinates, over p's denominators. */
void burnish_nist_add_affine(uint64_t *p, const uint64_t *q, const nist_backend *backend) {
    const size_t limbs = backend->limbs;
    NIST_NUMBERS(work, 3);
    uint64_t *const x = p, *const y = x + limbs, *const z = y + limbs;
    uint64_t *const h = work, *const r = h + limbs, *const v = r + limbs;
    backend->square(h, z);
    backend->multiply(r, h, z);
    backend->multiply(h, h, q);
    backend->multiply(r, r, q + limbs);
    backend->subtract(h, h, x);
    backend->subtract(r, r, y);

    backend->multiply(z, z, h);
    backend->square(v, h);
    backend->multiply(h, h, v); /* h^3 */
    backend->multiply(v, v, x); /* x h^2 */

    backend->square(x, r);
    backend->subtract(x, x, h);
    backend->subtract(x, x, v);
    backend->subtract(x, x, v);
    backend->subtract(v, v, x);
    backend->multiply(h, h, y);
    backend->multiply(y, r, v);
    backend->subtract(y, y, h);
}
