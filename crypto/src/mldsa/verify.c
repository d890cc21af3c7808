/* Verification: FIPS 204, Algorithm 8. Nothing here is secret. */
#include "mldsa/matrix.h"
#include "mldsa/sampling.h"
#include "mldsa/scheme.h"

typedef struct {
    /* z and -2^13 c in the NTT domain, so that one dot product with a row and its t1 is line 9. */
    _Alignas(32) mldsa_poly column[MLDSA_MAX_L + 1];
    const mldsa_backend *backend;
    const mldsa_parameters *set;
    const uint8_t *sig, *positions, *ends;
    mldsa_rider hash;
    uint8_t transcript[MLDSA_TRANSCRIPT_ROOM];
} verifier;

/* Algorithm 21 accepts one encoding of each set of hints. No end is beyond omega. */
static bool are_hints_canonical(const verifier *v) {
    size_t next = 0;
    for (size_t i = 0; i < v->set->k; i++) {
        if (v->ends[i] < next)
            return false;
        /*@ loop unroll 0; */
        for (const size_t first = next; next < v->ends[i]; next++) {
            if (next > first && v->positions[next - 1] >= v->positions[next])
                return false;
        }
    }
    /*@ loop unroll 0; */
    for (; next < v->set->omega; next++) {
        if (v->positions[next] != 0)
            return false;
    }
    return true;
}

/* Whether the signature is well formed, and its z is short enough. */
static bool start(verifier *v, const mldsa_parameters *set, const uint8_t *sig) {
    const mldsa_backend *const backend = MLDSA_BACKEND();
    const uint8_t *const z = sig + set->commitment_bytes;
    v->backend = backend;
    v->set = set;
    v->sig = sig;
    v->positions = z + set->l * set->mask_bytes;
    v->ends = v->positions + set->omega;
    for (size_t i = 0; i < set->k; i++) {
        if (v->ends[i] > set->omega)
            return false;
    }
    if (!are_hints_canonical(v))
        return false;
    for (size_t j = 0; j < set->l; j++) {
        backend->unpack[set->mask_encoding](&v->column[j], z + j * set->mask_bytes);
        if (backend->reaches(&v->column[j], set->gamma1 - set->beta))
            return false;
    }
    burnish_mldsa_sample_challenge(set, &v->column[set->l], sig, -(1 << 13));
    for (size_t j = 0; j <= set->l; j++)
        backend->ntt(&v->column[j]);
    burnish_mldsa_rider_start(&v->hash, v->transcript, MLDSA_DIGEST_BYTES + set->k * set->high_bytes);
    return true;
}

/* Puts row i of w1 in the transcript. Algorithm 40 changes only the few coefficients that have a hint. */
static void recover_row(verifier *v, size_t i, const mldsa_poly *row) {
    const mldsa_parameters *const set = v->set;
    _Alignas(32) mldsa_poly low, high;
    v->backend->dot(&low, row, v->column, set->l + 1);
    v->backend->inverse_ntt(&low);
    v->backend->decompose[set->rounding](&high, &low);
    /*@ loop unroll 0; */
    for (size_t next = i == 0 ? 0 : v->ends[i - 1]; next < v->ends[i]; next++) {
        const size_t j = v->positions[next];
        const int32_t moved = high.c[j] + 2 * (low.c[j] > 0) - 1;
        high.c[j] = moved < 0 ? set->steps - 1 : moved == set->steps ? 0 : moved;
    }
    v->backend->pack[set->high_encoding](v->transcript + MLDSA_DIGEST_BYTES + i * set->high_bytes, &high);
}

static int finish(verifier *v) {
    uint8_t commitment[MLDSA_DIGEST_BYTES];
    burnish_mldsa_rider_finish(&v->hash, commitment, v->set->commitment_bytes);
    return memcmp(commitment, v->sig, v->set->commitment_bytes) == 0 ? BURNISH_OK
                                                                     : BURNISH_ERROR_BAD_SIGNATURE;
}

typedef struct {
    mldsa_rider rider;
    uint8_t padded[RIDER_ROOM(MLDSA_MAX_PUBLIC_BYTES)];
} key_hash;

static void start_key_hash(key_hash *hash, const mldsa_parameters *set, const uint8_t *pk) {
    memcpy(hash->padded, pk, set->public_bytes);
    burnish_mldsa_rider_start(&hash->rider, hash->padded, set->public_bytes);
    mldsa_rider_offer(&hash->rider, set->public_bytes);
}

static const mldsa_poly *expand_row(const mldsa_backend *backend, mldsa_matrix *matrix, size_t i,
                                    const uint8_t *pk, mldsa_rider *rider) {
    mldsa_poly *const row = burnish_mldsa_matrix_row(backend, matrix, i, rider), *const t1 =
                                                                                     row + matrix->set->l;
    backend->unpack[MLDSA_T1](t1, pk + MLDSA_SEED_BYTES + i * MLDSA_T1_BYTES);
    backend->ntt(t1);
    return row;
}

void burnish_mldsa_expand_public_key(const mldsa_parameters *set, mldsa_poly *expanded,
                                     uint8_t tr[MLDSA_DIGEST_BYTES], const uint8_t *pk) {
    key_hash key;
    start_key_hash(&key, set, pk);
    /* From the copy, as the output may overlap the key. */
    mldsa_matrix matrix = mldsa_whole_matrix(set, key.padded, expanded, set->l + 1);
    for (size_t i = 0; i < set->k; i++)
        expand_row(MLDSA_BACKEND(), &matrix, i, key.padded, &key.rider);
    burnish_mldsa_rider_finish(&key.rider, tr, MLDSA_DIGEST_BYTES);
}

/* The matrix's last lane first hashes the key, and once that has given mu, the rows of w1 that are done. */
int burnish_mldsa_check_signature(const mldsa_parameters *set, const uint8_t *sig,
                                  const mldsa_message *message, const uint8_t *pk) {
    verifier v;
    if (!start(&v, set, sig))
        return BURNISH_ERROR_BAD_SIGNATURE;
    _Alignas(32) mldsa_poly rows[MLDSA_ROWS_IN_USE * (MLDSA_MAX_L + 1)];
    mldsa_matrix matrix = mldsa_passing_matrix(set, pk, rows, set->l + 1);
    key_hash key;
    bool has_mu = burnish_mldsa_message_is_mu(message);
    if (has_mu)
        burnish_mldsa_message_mu(v.transcript, message, pk);
    else
        start_key_hash(&key, set, pk);
    for (size_t i = 0; i < set->k; i++) {
        mldsa_rider_offer(&v.hash, MLDSA_DIGEST_BYTES + i * set->high_bytes);
        recover_row(&v, i, expand_row(v.backend, &matrix, i, pk, has_mu ? &v.hash : &key.rider));
        if (!has_mu && (!mldsa_rider_has(&key.rider, 1) || i == set->k - 1)) {
            uint8_t tr[MLDSA_DIGEST_BYTES];
            burnish_mldsa_rider_finish(&key.rider, tr, sizeof tr);
            burnish_mldsa_message_mu(v.transcript, message, tr);
            has_mu = true;
        }
    }
    return finish(&v);
}

int burnish_mldsa_check_signature_expanded(const mldsa_parameters *set, const uint8_t *sig,
                                           const mldsa_message *message, const uint8_t tr[MLDSA_DIGEST_BYTES],
                                           const mldsa_poly *expanded) {
    verifier v;
    if (!start(&v, set, sig))
        return BURNISH_ERROR_BAD_SIGNATURE;
    burnish_mldsa_message_mu(v.transcript, message, tr);
    for (size_t i = 0; i < set->k; i++)
        recover_row(&v, i, expanded + i * (set->l + 1));
    return finish(&v);
}
