/* The public calls of each curve, and its choice of a back end. */
#include "nist/ecdsa.h"
#include "nist/key_file.h"
#include "nist/keys.h"
#include "nist/point.h"

/* The index of the first whose features the CPU has. The last asks for none. */
static BURNISH_NOINLINE size_t first_usable(const nist_backend *const *backends, size_t count) {
    size_t i = 0;
    while (i + 1 < count && !burnish_cpu_has(backends[burnish_clamped(i, count - 1)]->cpu_features))
        i++;
    return i;
}

static BURNISH_INLINE size_t choose(const nist_backend *const *backends, size_t count) {
    return burnish_clamped(first_usable(backends, count), count - 1);
}

#define ADDRESS_OF(backend) &backend,

/* The timing proof follows each entry of a table until the function that read it returns. So this is a macro.
 */
#define GROUP(name)                                                                                          \
    (&(const nist_group){                                                                                    \
        &burnish_##name##_curve,                                                                             \
        name##_backends[choose(name##_backends, sizeof name##_backends / sizeof *name##_backends)]})

#define DEFINE_CALLS(name, bytes)                                                                            \
    static const nist_backend *const name##_backends[] = {BURNISH_NIST_BACKENDS(ADDRESS_OF, name)            \
                                                              ADDRESS_OF(burnish_##name##_portable)};        \
    static const nist_key_type name##_key_type = {{&burnish_##name##_curve, &burnish_##name##_portable},     \
                                                  burnish_##name##_public_key,                               \
                                                  burnish_##name##_point_decode};                            \
    int burnish_##name##_keypair(uint8_t pk[1 + 2 * bytes], uint8_t sk[bytes]) {                             \
        return burnish_nist_keypair(GROUP(name), pk, sk);                                                    \
    }                                                                                                        \
    int burnish_##name##_public_key(uint8_t pk[1 + 2 * bytes], const uint8_t sk[bytes]) {                    \
        return burnish_nist_public_key(GROUP(name), pk, sk);                                                 \
    }                                                                                                        \
    int burnish_##name##_ecdh(uint8_t shared[bytes], const uint8_t sk[bytes],                                \
                              const uint8_t peer[1 + 2 * bytes]) {                                           \
        return burnish_nist_ecdh(GROUP(name), shared, sk, peer);                                             \
    }                                                                                                        \
    int burnish_##name##_point_decode(uint8_t pk[1 + 2 * bytes], const uint8_t *data, size_t len) {          \
        return burnish_nist_point_decode(GROUP(name), pk, data, len);                                        \
    }                                                                                                        \
    int burnish_##name##_point_compress(uint8_t compressed[1 + bytes], const uint8_t pk[1 + 2 * bytes]) {    \
        return burnish_nist_point_compress(GROUP(name), compressed, pk);                                     \
    }                                                                                                        \
    int burnish_##name##_sign(uint8_t sig[2 * bytes], burnish_hash hash, const uint8_t *msg, size_t len,     \
                              const uint8_t sk[bytes]) {                                                     \
        return burnish_nist_sign(GROUP(name), sig, msg, len, &(burnish_ecdsa_options){.hash = hash}, sk);    \
    }                                                                                                        \
    int burnish_##name##_verify(const uint8_t sig[2 * bytes], burnish_hash hash, const uint8_t *msg,         \
                                size_t len, const uint8_t pk[1 + 2 * bytes]) {                               \
        return burnish_nist_verify(GROUP(name), sig, msg, len, &(burnish_ecdsa_options){.hash = hash}, pk);  \
    }                                                                                                        \
    int burnish_##name##_sign_with(uint8_t sig[2 * bytes], const uint8_t *msg, size_t len,                   \
                                   const burnish_ecdsa_options *options, const uint8_t sk[bytes]) {          \
        return burnish_nist_sign(GROUP(name), sig, msg, len, options, sk);                                   \
    }                                                                                                        \
    int burnish_##name##_verify_with(const uint8_t sig[2 * bytes], const uint8_t *msg, size_t len,           \
                                     const burnish_ecdsa_options *options,                                   \
                                     const uint8_t pk[1 + 2 * bytes]) {                                      \
        return burnish_nist_verify(GROUP(name), sig, msg, len, options, pk);                                 \
    }                                                                                                        \
    int burnish_##name##_signature_to_der(uint8_t *out, size_t capacity, size_t *len,                        \
                                          const uint8_t sig[2 * bytes]) {                                    \
        return burnish_nist_signature_to_der(bytes, out, capacity, len, sig);                                \
    }                                                                                                        \
    int burnish_##name##_signature_from_der(uint8_t sig[2 * bytes], const uint8_t *der, size_t len) {        \
        return burnish_nist_signature_from_der(bytes, sig, der, len);                                        \
    }                                                                                                        \
    int burnish_##name##_private_key_load(uint8_t sk[bytes], const uint8_t *data, size_t len) {              \
        return burnish_nist_load_private(&name##_key_type, sk, (burnish_span){data, len});                   \
    }                                                                                                        \
    int burnish_##name##_public_key_load(uint8_t pk[1 + 2 * bytes], const uint8_t *data, size_t len) {       \
        return burnish_nist_load_public(&name##_key_type, pk, (burnish_span){data, len});                    \
    }                                                                                                        \
    int burnish_##name##_private_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format, \
                                          const uint8_t sk[bytes]) {                                         \
        return burnish_nist_save(GROUP(name), BURNISH_PRIVATE_KEY, out, capacity, len, format, sk);          \
    }                                                                                                        \
    int burnish_##name##_public_key_save(uint8_t *out, size_t capacity, size_t *len, burnish_format format,  \
                                         const uint8_t pk[1 + 2 * bytes]) {                                  \
        return burnish_nist_save(GROUP(name), BURNISH_PUBLIC_KEY, out, capacity, len, format, pk);           \
    }

DEFINE_CALLS(p256, 32)
DEFINE_CALLS(p384, 48)
DEFINE_CALLS(p521, 66)
