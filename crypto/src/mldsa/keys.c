/* Key generation (FIPS 204, Algorithm 6), and what is computed once from a private key. */
#include "common/secret.h"
#include "keccak/sponge.h"
#include "mldsa/matrix.h"
#include "mldsa/sampling.h"
#include "mldsa/scheme.h"

enum { PUBLIC_ROOM = RIDER_ROOM(MLDSA_MAX_PUBLIC_BYTES) };

/* Polynomial i of s1 followed by s2. */
static void unpack_secret(const mldsa_backend *backend, const mldsa_parameters *set, mldsa_poly *p,
                          const uint8_t *sk, size_t i) {
    backend->unpack[set->secret_encoding](p, sk + MLDSA_S1_OFFSET + i * set->secret_bytes);
}

/* Whether a key is well formed is what the status says. */
static BURNISH_NOINLINE bool are_secrets_in_range(const mldsa_backend *backend, const mldsa_parameters *set,
                                                  const uint8_t *sk) {
    BURNISH_ALIGNED_ARRAY(mldsa_poly, p, 1);
    uint64_t is_wrong = 0;
    for (size_t i = 0; i < set->l + set->k; i++) {
        unpack_secret(backend, set, p, sk, i);
        is_wrong |= backend->reaches(p, set->eta + 1);
    }
    return !burnish_declassify(is_wrong);
}

/* The public key, t0 and tr that go with the rho, s1 and s2 of `sk`. `pk` has PUBLIC_ROOM bytes. */
static BURNISH_NOINLINE void derive_rest(const mldsa_backend *backend, const mldsa_parameters *set,
                                         uint8_t *pk, uint8_t *t0, uint8_t tr[MLDSA_DIGEST_BYTES],
                                         const uint8_t *sk) {
    BURNISH_ALIGNED_ARRAY(mldsa_poly, s1, MLDSA_MAX_L);
    BURNISH_ALIGNED_ARRAY(mldsa_poly, rows, MLDSA_ROWS_IN_USE * MLDSA_MAX_L);
    BURNISH_ALIGNED_ARRAY(mldsa_poly, t, 1);
    BURNISH_ALIGNED_ARRAY(mldsa_poly, other, 1);
    for (size_t j = 0; j < set->l; j++) {
        unpack_secret(backend, set, &s1[j], sk, j);
        backend->ntt(&s1[j]);
    }
    mldsa_matrix matrix = mldsa_passing_matrix(set, sk, rows, set->l);
    mldsa_rider hash;
    burnish_mldsa_rider_start(&hash, pk, set->public_bytes);
    memcpy(pk, sk, MLDSA_SEED_BYTES);
    for (size_t i = 0; i < set->k; i++) {
        const size_t offset = MLDSA_SEED_BYTES + i * MLDSA_T1_BYTES;
        mldsa_rider_offer(&hash, offset);
        backend->dot(t, burnish_mldsa_matrix_row(backend, &matrix, i, &hash), s1, set->l);
        backend->inverse_ntt(t);
        unpack_secret(backend, set, other, sk, set->l + i);
        mldsa_add(t, other);
        backend->power2round(other, t);
        backend->pack[MLDSA_T1](pk + offset, other);
        backend->pack[MLDSA_T0](t0 + i * MLDSA_T0_BYTES, t);
    }
    burnish_mldsa_rider_finish(&hash, tr, MLDSA_DIGEST_BYTES);
}

BURNISH_NOINLINE void burnish_mldsa_derive_keys(const mldsa_parameters *set, uint8_t *pk, uint8_t *sk,
                                                const uint8_t seed[MLDSA_SEED_BYTES]) {
    const mldsa_backend *const backend = MLDSA_BACKEND();
    struct {
        uint8_t rho[MLDSA_SEED_BYTES], secrets[MLDSA_DIGEST_BYTES], key[MLDSA_SEED_BYTES];
    } seeds;
    uint8_t input[MLDSA_SEED_BYTES + 2] = {[MLDSA_SEED_BYTES] = (uint8_t)set->k, (uint8_t)set->l};
    memcpy(input, seed, MLDSA_SEED_BYTES);
    burnish_sponge_hash(burnish_bounded(&seeds, sizeof seeds), sizeof seeds, SHAKE256_RATE, SHAKE_SUFFIX,
                        input, sizeof input);
    memcpy(sk, seeds.rho, sizeof seeds.rho);
    memcpy(sk + MLDSA_K_OFFSET, seeds.key, sizeof seeds.key);
    burnish_mldsa_expand_secrets(backend, set, sk + MLDSA_S1_OFFSET, seeds.secrets);

    BURNISH_ARRAY(uint8_t, padded, PUBLIC_ROOM);
    derive_rest(backend, set, padded, sk + mldsa_t0_offset(set), sk + MLDSA_TR_OFFSET, sk);
    memcpy(pk, padded, set->public_bytes);
}

BURNISH_NOINLINE int burnish_mldsa_derive_public_key(const mldsa_parameters *set, uint8_t *pk,
                                                     const uint8_t *sk) {
    const mldsa_backend *const backend = MLDSA_BACKEND();
    if (!are_secrets_in_range(backend, set, sk))
        return BURNISH_ERROR_KEY_INCONSISTENT;
    BURNISH_ARRAY(uint8_t, padded, PUBLIC_ROOM);
    BURNISH_ARRAY(uint8_t, t0, MLDSA_MAX_K *MLDSA_T0_BYTES);
    BURNISH_ARRAY(uint8_t, tr, MLDSA_DIGEST_BYTES);
    derive_rest(backend, set, padded, t0, tr, sk);
    const uint64_t agrees =
        burnish_mask_if_same_bytes(t0, sk + mldsa_t0_offset(set), set->k * MLDSA_T0_BYTES) &
        burnish_mask_if_same_bytes(tr, sk + MLDSA_TR_OFFSET, MLDSA_DIGEST_BYTES);
    /* The status says so. */
    if (!burnish_declassify(agrees))
        return BURNISH_ERROR_KEY_INCONSISTENT;
    memcpy(pk, padded, set->public_bytes);
    return BURNISH_OK;
}

BURNISH_NOINLINE int burnish_mldsa_expand_private_key(const mldsa_parameters *set, mldsa_poly *expanded,
                                                      const uint8_t *sk) {
    const mldsa_backend *const backend = MLDSA_BACKEND();
    if (!are_secrets_in_range(backend, set, sk))
        return BURNISH_ERROR_KEY_INCONSISTENT;
    mldsa_poly *const s2 = expanded + set->l, *const t0 = s2 + set->k;
    for (size_t i = 0; i < set->l + set->k; i++)
        unpack_secret(backend, set, &expanded[i], sk, i);
    for (size_t i = 0; i < set->k; i++) {
        /*@ loop unroll 0; */
        for (size_t j = 0; j < MLDSA_N; j++)
            s2[i].c[j] = -s2[i].c[j];
        backend->unpack[MLDSA_T0](&t0[i], sk + mldsa_t0_offset(set) + i * MLDSA_T0_BYTES);
    }
    for (size_t i = 0; i < MLDSA_SECRET_POLYS(set->k, set->l); i++)
        backend->ntt(&expanded[i]);
    mldsa_matrix matrix = mldsa_whole_matrix(set, sk, t0 + set->k, set->l);
    burnish_mldsa_matrix_row(backend, &matrix, set->k - 1, MLDSA_NO_RIDER);
    return BURNISH_OK;
}
