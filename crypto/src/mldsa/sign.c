/* Signing: FIPS 204, Algorithm 7. docs/mldsa.md lists what becomes public, and why it may. */
#include "common/random.h"
#include "common/secret.h"
#include "keccak/sponge.h"
#include "mldsa/sampling.h"
#include "mldsa/scheme.h"

/* Masks are numbered in 16 bits. An honest key gets nowhere near that (appendix C). */
enum { MASK_NUMBERS = 1 << 16, HINT_BYTES = MLDSA_N / 8 };

typedef struct {
    const mldsa_backend *backend;
    const mldsa_parameters *set;
    const mldsa_poly *s1, *minus_s2, *t0, *matrix;
    /* `vector` is y in the NTT domain, and later z. */
    mldsa_poly *vector, *low, *high, *challenge, *product;
    uint8_t *transcript, *commitment, *hints;
    mldsa_masks masks;
    size_t first_mask;
} signer;

static void unpack_mask(const signer *s, size_t j) {
    s->backend->unpack[s->set->mask_encoding](&s->vector[j],
                                              s->masks.ring + mldsa_mask_offset(s->first_mask + j));
}

/* Lines 11 to 17. */
static void commit(signer *s) {
    const mldsa_backend *const backend = s->backend;
    const mldsa_parameters *const set = s->set;
    /*@ loop unroll 2; */
    while (s->masks.made < s->first_mask + set->l)
        burnish_mldsa_make_masks(&s->masks, MLDSA_NO_RIDER);
    for (size_t j = 0; j < set->l; j++) {
        unpack_mask(s, j);
        backend->ntt(&s->vector[j]);
    }
    for (size_t i = 0; i < set->k; i++) {
        backend->dot(&s->low[i], s->matrix + i * set->l, s->vector, set->l);
        backend->inverse_ntt(&s->low[i]);
        backend->decompose[set->rounding](&s->high[i], &s->low[i]);
        backend->pack[set->high_encoding](s->transcript + MLDSA_DIGEST_BYTES + i * set->high_bytes,
                                          &s->high[i]);
    }
    /* Most attempts fail, so the next one's masks are worth making beside this one's hash. */
    mldsa_rider hash;
    burnish_mldsa_rider_start(&hash, s->transcript, MLDSA_DIGEST_BYTES + set->k * set->high_bytes);
    mldsa_rider_offer(&hash, hash.len);
    burnish_mldsa_make_masks(&s->masks, &hash);
    burnish_mldsa_rider_finish(&hash, s->commitment, set->commitment_bytes);
    burnish_mldsa_sample_challenge(set, s->challenge, s->commitment, 1);
    backend->ntt(s->challenge);
}

static void add_challenge_times(const signer *s, mldsa_poly *sum, const mldsa_poly *secret) {
    s->backend->dot(s->product, secret, s->challenge, 1);
    s->backend->inverse_ntt(s->product);
    mldsa_add(sum, s->product);
}

/* That a polynomial fails becomes public, but not which coefficient does, nor its sign. */
static bool is_rejected(const signer *s, const mldsa_poly *p, uint32_t bound) {
    return burnish_declassify(s->backend->reaches(p, bound)) != 0;
}

static uint64_t count_bits(uint64_t x) {
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

/* Lines 18 to 28, with the likeliest failures first. As |c s2| <= beta, the low bits of w - c s2 pass their
 * test just if w0 - c s2 does, and then they are the same. */
static bool respond(const signer *s) {
    const mldsa_parameters *const set = s->set;
    for (size_t i = 0; i < set->k; i++) {
        add_challenge_times(s, &s->low[i], &s->minus_s2[i]);
        if (is_rejected(s, &s->low[i], set->gamma2 - set->beta))
            return false;
    }
    for (size_t j = 0; j < set->l; j++) {
        unpack_mask(s, j);
        add_challenge_times(s, &s->vector[j], &s->s1[j]);
        if (is_rejected(s, &s->vector[j], set->gamma1 - set->beta))
            return false;
    }
    uint64_t is_too_large = 0, hint_count = 0;
    for (size_t i = 0; i < set->k; i++) {
        add_challenge_times(s, &s->low[i], &s->t0[i]);
        is_too_large |= s->backend->reaches(s->product, set->gamma2);
        /*@ slevel merge; */
        s->backend->make_hints(s->hints + i * HINT_BYTES, &s->low[i], &s->high[i], set->gamma2);
    }
    for (size_t offset = 0; offset < set->k * HINT_BYTES; offset += 8)
        hint_count += count_bits(keccak_load_word(s->hints + offset));
    /* One bit tells of both: that the attempt failed this late. */
    return !burnish_declassify((is_too_large | burnish_mask_if_less(set->omega, hint_count)) & 1);
}

/* Algorithms 26 and 20. There are at most omega hints, and the loop says so again for the proof. */
static void encode(uint8_t *sig, const signer *s) {
    const mldsa_parameters *const set = s->set;
    memcpy(sig, s->commitment, set->commitment_bytes);
    uint8_t *const z = sig + set->commitment_bytes, *const positions = z + set->l * set->mask_bytes;
    for (size_t j = 0; j < set->l; j++)
        s->backend->pack[set->mask_encoding](z + j * set->mask_bytes, &s->vector[j]);
    memset(positions, 0, set->omega);
    uint8_t count = 0;
    for (size_t i = 0; i < set->k; i++) {
        for (size_t start = 0; start < MLDSA_N; start += 64) {
            /* These hints are in the signature. */
            uint64_t bits = burnish_declassify(keccak_load_word(s->hints + i * HINT_BYTES + start / 8));
            /*@ loop unroll 0; */
            for (; bits != 0 && count < set->omega; bits &= bits - 1)
                positions[count++] = (uint8_t)(start + count_bits(~bits & (bits - 1)));
        }
        positions[set->omega + i] = count;
    }
}

static bool attempt(uint8_t *sig, signer *s) {
    commit(s);
    if (!respond(s))
        return false;
    encode(sig, s);
    return true;
}

/* Line 7: rho'' = H(K || rnd || mu). */
static int derive_mask_seed(uint8_t seed[MLDSA_DIGEST_BYTES], const uint8_t *key, const uint8_t *mu,
                            const burnish_mldsa_options *options) {
    uint8_t input[2 * MLDSA_SEED_BYTES + MLDSA_DIGEST_BYTES] = {0}, *const rnd = input + MLDSA_SEED_BYTES;
    int status = BURNISH_OK;
    if (options->randomness != NULL)
        memcpy(rnd, options->randomness, MLDSA_SEED_BYTES);
    else if (!options->deterministic)
        status = burnish_random(rnd, MLDSA_SEED_BYTES);
    memcpy(input, key, MLDSA_SEED_BYTES);
    memcpy(rnd + MLDSA_SEED_BYTES, mu, MLDSA_DIGEST_BYTES);
    burnish_sponge_hash(seed, MLDSA_DIGEST_BYTES, SHAKE256_RATE, SHAKE_SUFFIX, input, sizeof input);
    return status;
}

/* Lines 8 to 34. No argument leads to a pointer or a length, so the timing proof analyses this once. */
static BURNISH_NOINLINE int make_attempts(const mldsa_parameters *set, uint8_t *sig, uint8_t *transcript,
                                          const uint8_t *mask_seed, const mldsa_poly *expanded,
                                          mldsa_poly *work) {
    BURNISH_ARRAY(uint8_t, commitment, MLDSA_DIGEST_BYTES);
    BURNISH_ARRAY(uint8_t, hints, MLDSA_MAX_K *HINT_BYTES);
    BURNISH_ARRAY(uint8_t, ring, MLDSA_MASK_RING_BYTES);
    const size_t k = set->k, l = set->l;
    signer s = {
        .backend = MLDSA_BACKEND(),
        .set = set,
        .s1 = expanded,
        .minus_s2 = expanded + l,
        .t0 = expanded + l + k,
        .matrix = expanded + l + 2 * k,
        .vector = work,
        .low = work + l,
        .high = work + l + k,
        .challenge = work + l + 2 * k,
        .product = work + l + 2 * k + 1,
        .transcript = transcript,
        .commitment = commitment,
        .hints = hints,
        .masks = {mask_seed, ring, 0},
    };
    /* Three attempts fill the ring. */
    /*@ loop unroll 3; */
    for (; s.first_mask + l <= MASK_NUMBERS; s.first_mask += l) {
        if (attempt(sig, &s))
            return BURNISH_OK;
    }
    return BURNISH_ERROR_KEY_INCONSISTENT;
}

BURNISH_NOINLINE int burnish_mldsa_make_signature(const mldsa_parameters *set, uint8_t *sig,
                                                  const mldsa_message *message, const uint8_t *seeds,
                                                  const mldsa_poly *expanded, mldsa_poly *work) {
    BURNISH_ARRAY(uint8_t, transcript, MLDSA_TRANSCRIPT_ROOM);
    BURNISH_ARRAY(uint8_t, mask_seed, MLDSA_DIGEST_BYTES);
    burnish_mldsa_message_mu(transcript, message, seeds + MLDSA_TR_OFFSET);
    const int status = derive_mask_seed(mask_seed, seeds + MLDSA_K_OFFSET, transcript, &message->options);
    if (status != BURNISH_OK)
        return status;
    return make_attempts(set, burnish_bounded(sig, set->signature_bytes), transcript, mask_seed, expanded,
                         work);
}
