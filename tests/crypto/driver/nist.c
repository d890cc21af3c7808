/* Each command's first argument is the curve: 256, 384 or 521. */
#include "driver.h"

#include "nist/multiplication.h"
#include "nist/nonce.h"

#include <string.h>

/* clang-format off */
#define CALLS(X, name) \
    X(name, keypair) X(name, public_key) X(name, ecdh) X(name, point_decode) X(name, point_compress) \
    X(name, sign) X(name, verify) X(name, sign_with) X(name, verify_with) \
    X(name, signature_to_der) X(name, signature_from_der) \
    X(name, private_key_load) X(name, public_key_load) X(name, private_key_save) X(name, public_key_save)
/* clang-format on */
#define FIELD(name, call) __typeof__(burnish_##name##_##call) *call;
#define VALUE(name, call) burnish_##name##_##call,
#define ADDRESS_OF(backend) &backend,
#define CURVE(name, size)                                                                                    \
    {size,                                                                                                   \
     &burnish_##name##_curve,                                                                                \
     {BURNISH_NIST_BACKENDS(ADDRESS_OF, name) ADDRESS_OF(burnish_##name##_portable)},                        \
     CALLS(VALUE, name)}

typedef struct {
    size_t size;
    const nist_curve *constants;
    const nist_backend *backends[8];
    CALLS(FIELD, p256)
} curve;

static const curve *next_curve(void) {
    static const curve curves[] = {CURVE(p256, 32), CURVE(p384, 48), CURVE(p521, 66)};
    return &curves[next_number() / 128 - 2];
}

static void *output(size_t len) { return new_output(len)->data; }

/* With BY_HASH, the call without options is made. */
enum { IS_DIGEST = 1, DETERMINISTIC = 2, BY_HASH = 4 };

static burnish_ecdsa_options next_options(size_t flags) {
    return (burnish_ecdsa_options){next_number(), flags & IS_DIGEST, flags & DETERMINISTIC};
}

COMMAND(nist_keypair) {
    const curve *const c = next_curve();
    uint8_t *pk = output(1 + 2 * c->size);
    return c->keypair(pk, output(c->size));
}

COMMAND(nist_public_key) {
    const curve *const c = next_curve();
    return c->public_key(output(1 + 2 * c->size), next_secret().data);
}

COMMAND(nist_ecdh) {
    const curve *const c = next_curve();
    const uint8_t *sk = next_secret().data;
    return c->ecdh(output(c->size), sk, next_secret().data);
}

COMMAND(nist_decode) {
    const curve *const c = next_curve();
    const bytes point = next_bytes();
    return c->point_decode(output(1 + 2 * c->size), point.data, point.len);
}

COMMAND(nist_compress) {
    const curve *const c = next_curve();
    return c->point_compress(output(1 + c->size), next_bytes().data);
}

COMMAND(nist_sign) {
    const curve *const c = next_curve();
    const size_t flags = next_number();
    const burnish_ecdsa_options options = next_options(flags);
    const bytes sk = next_secret(), msg = next_secret();
    uint8_t *const sig = output(2 * c->size);
    return flags & BY_HASH ? c->sign(sig, options.hash, msg.data, msg.len, sk.data)
                           : c->sign_with(sig, msg.data, msg.len, &options, sk.data);
}

COMMAND(nist_verify) {
    const curve *const c = next_curve();
    const size_t flags = next_number();
    const burnish_ecdsa_options options = next_options(flags);
    const bytes pk = next_bytes(), msg = next_bytes(), sig = next_bytes();
    return flags & BY_HASH ? c->verify(sig.data, options.hash, msg.data, msg.len, pk.data)
                           : c->verify_with(sig.data, msg.data, msg.len, &options, pk.data);
}

COMMAND(nist_to_der) {
    const curve *const c = next_curve();
    const bytes *der = new_output(next_number());
    size_t len = 1;
    const int status = c->signature_to_der(der->len ? der->data : NULL, der->len, &len, next_bytes().data);
    reply_number(len);
    return status;
}

COMMAND(nist_from_der) {
    const curve *const c = next_curve();
    const bytes der = next_bytes();
    return c->signature_from_der(output(2 * c->size), der.data, der.len);
}

COMMAND(nist_load) {
    const curve *const c = next_curve();
    const bool is_private = next_number();
    const bytes file = is_private ? next_secret() : next_bytes();
    return is_private ? c->private_key_load(output(c->size), file.data, file.len)
                      : c->public_key_load(output(1 + 2 * c->size), file.data, file.len);
}

COMMAND(nist_save) {
    const curve *const c = next_curve();
    const size_t is_private = next_number(), format = next_number();
    const bytes *file = new_output(next_number()), key = is_private ? next_secret() : next_bytes();
    size_t len = 1;
    const int status = (is_private ? c->private_key_save : c->public_key_save)(
        file->len ? file->data : NULL, file->len, &len, format, key.data);
    reply_number(len);
    return status;
}

COMMAND(key_curve) {
    const bytes file = next_bytes();
    const char *const name = burnish_key_curve(file.data, file.len);
    if (name != NULL)
        memcpy(output(strlen(name)), name, strlen(name));
    return BURNISH_OK;
}

/* One buffer holds sk and then pk, which is the message too. It takes the output at the given offset. */
COMMAND(nist_overlapping) {
    const curve *const c = next_curve();
    const size_t call = next_number(), offset = next_number();
    const bytes input = next_bytes();
    uint8_t *const sk = memcpy(output(input.len), input.data, input.len), *const pk = sk + c->size,
                   *const out = sk + offset;
    const burnish_ecdsa_options options = {.deterministic = 1, .hash = BURNISH_SHA256};
    if (call == 0)
        return c->public_key(out, sk);
    if (call == 1)
        return c->ecdh(out, sk, pk);
    return call == 2 ? c->point_compress(out, pk) : c->sign_with(out, pk, 1 + 2 * c->size, &options, sk);
}

/* The status of each call whose output, length or options are null. The other pointers are good. */
COMMAND(nist_null) {
    const curve *const c = next_curve();
    uint8_t sk[NIST_MAX_BYTES], pk[NIST_MAX_POINT_BYTES], out[512] = {0};
    size_t len;
    const int status = c->keypair(pk, sk);
    const int statuses[] = {
        c->keypair(NULL, out),
        c->keypair(out, NULL),
        c->public_key(NULL, sk),
        c->ecdh(NULL, sk, pk),
        c->point_decode(NULL, pk, 1 + 2 * c->size),
        c->point_decode(out, NULL, 1 + 2 * c->size),
        c->point_compress(NULL, pk),
        c->sign(NULL, BURNISH_SHA256, pk, 1, sk),
        c->sign(out, BURNISH_SHA256, NULL, 1, sk),
        c->sign_with(out, pk, 1, NULL, sk),
        c->verify(out, BURNISH_SHA256, NULL, 1, pk),
        c->verify_with(out, pk, 1, NULL, pk),
        c->signature_to_der(out, sizeof out, NULL, pk),
        c->signature_to_der(out, sizeof out, &len, NULL),
        c->signature_from_der(NULL, pk, 1),
        c->signature_from_der(out, NULL, 1),
        c->private_key_load(NULL, pk, 1),
        c->public_key_load(out, NULL, 1),
        c->private_key_save(out, sizeof out, NULL, BURNISH_FORMAT_DER, sk),
        c->public_key_save(out, sizeof out, &len, BURNISH_FORMAT_DER, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        reply_number((size_t)statuses[i]);
    return status;
}

/* The rest reach the layers beneath, with numbers that the public calls would hardly ever give them. */

static nist_group next_group(void) {
    const curve *const c = next_curve();
    const nist_backend *const *backend = c->backends;
    while (!burnish_cpu_has((*backend)->cpu_features))
        backend++;
    return (nist_group){c->constants, *backend};
}

static const uint64_t *next_limbs(void) { return (const void *)next_bytes().data; }

COMMAND(nist_field) {
    const nist_group group = next_group();
    const size_t size = 8 * group.curve->limbs;
    const uint64_t *x = next_limbs(), *y = next_limbs();
    group.backend->multiply(output(size), x, y);
    group.backend->square(output(size), x);
    group.backend->add(output(size), x, y);
    group.backend->subtract(output(size), x, y);
    burnish_nist_invert(&group, output(size), x, group.curve->p);
    return BURNISH_OK;
}

COMMAND(nist_scalars) {
    const nist_group group = next_group();
    const size_t size = 8 * group.curve->limbs;
    const uint64_t *x = next_limbs(), *y = next_limbs();
    group.backend->multiply_scalars(output(size), x, y);
    burnish_nist_invert(&group, output(size), x, group.curve->n);
    return BURNISH_OK;
}

/* The first three candidates of RFC 6979, with SHA-1 too. */
COMMAND(nist_nonces) {
    uint8_t state[NIST_NONCE_STATE_BYTES];
    const nist_curve *const constants = next_curve()->constants;
    const nist_nonces nonces = {constants, next_number(), state};
    const uint64_t *d = next_limbs(), *e = next_limbs();
    const int status = burnish_nist_nonces_start(&nonces, d, e);
    for (uint32_t attempt = 0; attempt < 3; attempt++)
        burnish_nist_nonces_next(&nonces, output(8 * constants->limbs), attempt);
    return status;
}

/* The whole table, and then its layout. */
COMMAND(nist_table) {
    const nist_curve *const constants = next_curve()->constants;
    const nist_windows base = constants->base;
    const size_t size = (base.count / base.passes + (base.count % base.passes != 0)) * 8 * constants->limbs
                        << base.bits;
    memcpy(output(size), base.table, size);
    reply_number(base.bits);
    reply_number(base.count);
    reply_number(base.passes);
    return BURNISH_OK;
}
