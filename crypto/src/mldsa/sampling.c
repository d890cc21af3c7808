#include "mldsa/sampling.h"

#include "common/secret.h"
#include "keccak/sponge.h"

enum {
    RATE_WORDS = SHAKE256_RATE / 8,
    BLOCK_WORDS = RATE_WORDS * KECCAK_LANES,
    /* The accepted half-bytes of a polynomial, and room for the last word to overrun them. */
    KEPT_WORDS = MLDSA_N / 16 + 1,
};

static const uint64_t EACH_HALF_BYTE = 0x1111111111111111;

/* All four bits of each half-byte of x whose lowest bit is set. */
static inline uint64_t spread(uint64_t x) {
    x &= EACH_HALF_BYTE;
    return (x << 4) - x;
}

/* Moves the half-bytes that Algorithm 15 accepts to the bottom of each word, and counts the others. Each
 * moves down by the number of rejected ones below it, which is done for one bit of that number at a time. */
/*@ requires \valid(kept + (0 .. BLOCK_WORDS - 1)) && \valid(rejected + (0 .. BLOCK_WORDS - 1));
    requires \valid_read(words + (0 .. BLOCK_WORDS - 1)) && \initialized(words + (0 .. BLOCK_WORDS - 1));
    requires \separated(kept + (0 .. BLOCK_WORDS - 1), rejected + (0 .. BLOCK_WORDS - 1),
                        words + (0 .. BLOCK_WORDS - 1));
    assigns kept[0 .. BLOCK_WORDS - 1], rejected[0 .. BLOCK_WORDS - 1] \from words[0 .. BLOCK_WORDS - 1], eta;
    ensures \initialized(kept + (0 .. BLOCK_WORDS - 1)) && \initialized(rejected + (0 .. BLOCK_WORDS - 1)); */
static BURNISH_NOINLINE void close_gaps(uint64_t *restrict kept, uint64_t *restrict rejected,
                                        const uint64_t *restrict words, uint32_t eta) {
    const uint64_t if_eta4 = eta == 4 ? UINT64_MAX : 0;
    /*@ loop unroll 68; */
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        uint64_t x = words[i];
        const uint64_t all_low = x & x >> 1 & x >> 2, any_low = x | x >> 1 | x >> 2;
        const uint64_t gaps = x >> 3 & (all_low | (any_low & if_eta4)) & EACH_HALF_BYTE;
        uint64_t distances = gaps << 4;
        distances += distances << 4;
        distances += distances << 8;
        distances += distances << 16;
        distances += distances << 32;
        rejected[i] = (distances >> 60) + (gaps >> 60);
        x &= ~spread(gaps);
        distances &= ~spread(gaps);
#pragma GCC unroll 4
        for (unsigned bit = 0; bit < 4; bit++) {
            const uint64_t moving = spread(distances >> bit);
            x = (x & ~moving) | (x & moving) >> (4 << bit);
            distances = (distances & ~moving) | (distances & moving) >> (4 << bit);
        }
        kept[i] = x;
    }
}

/* Appends a lane's words to the `bits` that are there, until the polynomial is full. Returns the new length.
 */
static BURNISH_NOINLINE size_t append(uint64_t *half_bytes, size_t bits, const uint64_t *kept,
                                      const uint64_t *rejected) {
    /* How many half-bytes were rejected says nothing of those that were accepted. */
    uint8_t counts[RATE_WORDS];
    BURNISH_UNROLLED
    for (size_t i = 0; i < RATE_WORDS; i++)
        counts[i] = (uint8_t)rejected[KECCAK_LANES * i];
    burnish_declassify_bytes(counts, sizeof counts);
    BURNISH_UNROLLED
    for (size_t i = 0; i < RATE_WORDS; i++) {
        if (bits >= 4 * MLDSA_N)
            break;
        half_bytes[bits / 64] |= kept[KECCAK_LANES * i] << bits % 64;
        half_bytes[bits / 64 + 1] = kept[KECCAK_LANES * i] >> 1 >> (63 - bits % 64);
        bits += 64 - 4 * (size_t)counts[i];
    }
    return bits;
}

static inline int32_t modulo_5(int32_t half_byte) { return half_byte - 5 * (13 * half_byte >> 6); }

static inline void narrow_to_eta2(mldsa_poly *p) {
    /*@ loop unroll 256; */
    for (size_t i = 0; i < MLDSA_N; i++)
        p->c[i] = 2 - modulo_5(4 - p->c[i]);
}

/* For eta = 4, the accepted half-bytes are the packed form already. */
static BURNISH_NOINLINE void pack_secret(const mldsa_backend *backend, uint8_t *packed,
                                         const uint64_t *half_bytes, uint32_t eta) {
    BURNISH_ARRAY(uint8_t, bytes, MLDSA_N / 2);
    for (size_t i = 0; i < MLDSA_N / 16; i++)
        keccak_store_word(bytes + 8 * i, half_bytes[i]);
    if (eta == 4) {
        memcpy(packed, bytes, MLDSA_N / 2);
        return;
    }
    BURNISH_ARRAY(mldsa_poly, p, 1);
    backend->unpack[MLDSA_ETA4](p, bytes);
    narrow_to_eta2(p);
    backend->pack[MLDSA_ETA2](packed, p);
}

static void start_lanes(keccak_x4 *state, const uint8_t seed[MLDSA_DIGEST_BYTES], size_t first) {
    const uint16_t nonces[KECCAK_LANES] = {(uint16_t)first, (uint16_t)(first + 1), (uint16_t)(first + 2),
                                           (uint16_t)(first + 3)};
    burnish_keccak_x4_start_shake(state, SHAKE256_RATE, seed, MLDSA_DIGEST_BYTES, nonces, 2);
}

void burnish_mldsa_expand_secrets(const mldsa_backend *backend, const mldsa_parameters *set, uint8_t *packed,
                                  const uint8_t seed[MLDSA_DIGEST_BYTES]) {
    const size_t count = set->l + set->k;
    BURNISH_ARRAY(uint64_t, half_bytes, KECCAK_LANES *KEPT_WORDS);
    BURNISH_ARRAY(uint64_t, kept, BLOCK_WORDS);
    BURNISH_ARRAY(uint64_t, rejected, BLOCK_WORDS);
    BURNISH_ALIGNED_ARRAY(keccak_x4, state, 1);
    for (size_t first = 0; first < count; first += KECCAK_LANES) {
        /* 16 bits for each lane: the timing proof could not tell the elements of an array from secrets. */
        uint64_t lengths = 0;
        memset(half_bytes, 0, KECCAK_LANES * KEPT_WORDS * sizeof *half_bytes);
        start_lanes(state, seed, first);
        unsigned lanes = count - first < KECCAK_LANES ? (1u << (count - first)) - 1 : KECCAK_ALL_LANES;
        /*@ loop unroll 0; */
        while (lanes != 0) {
            burnish_keccak_x4_permute(state, lanes);
            close_gaps(kept, rejected, keccak_lane(state, 0), set->eta);
            for (size_t lane = 0; lane < KECCAK_LANES; lane++) {
                if (!(lanes >> lane & 1))
                    continue;
                uint64_t *const own = half_bytes + KEPT_WORDS * lane;
                const size_t before = (uint16_t)(lengths >> 16 * lane);
                const size_t after = append(own, before, kept + lane, rejected + lane);
                lengths += (uint64_t)(after - before) << 16 * lane;
                if (after >= 4 * MLDSA_N)
                    lanes &= ~(1u << lane);
            }
        }
        for (size_t lane = 0; lane < KECCAK_LANES && first + lane < count; lane++)
            pack_secret(backend, packed + (first + lane) * set->secret_bytes, half_bytes + KEPT_WORDS * lane,
                        set->eta);
    }
}

/* What a rider's lane leaves in the next free slot is never read. */
static BURNISH_NOINLINE void keep_blocks(uint8_t *ring, size_t first, const keccak_x4 *state) {
    /*@ split first % MLDSA_MASK_SLOTS; */;
    uint8_t *const out[KECCAK_LANES] = {ring + mldsa_mask_offset(first), ring + mldsa_mask_offset(first + 1),
                                        ring + mldsa_mask_offset(first + 2),
                                        ring + mldsa_mask_offset(first + 3)};
    burnish_keccak_x4_extract(out, state, SHAKE256_RATE);
}

void burnish_mldsa_make_masks(mldsa_masks *masks, mldsa_rider *rider) {
    BURNISH_ALIGNED_ARRAY(keccak_x4, state, 1);
    start_lanes(state, masks->seed, masks->made);
    const size_t count = mldsa_rider_has(rider, 1) ? RIDER_LANE : KECCAK_LANES;
    if (count == RIDER_LANE)
        burnish_mldsa_rider_board(rider, state);
    for (size_t block = 0; block < MLDSA_MASK_BLOCKS; block++) {
        burnish_mldsa_rider_permute(rider, state, (1u << count) - 1);
        keep_blocks(masks->ring + SHAKE256_RATE * block, masks->made, state);
    }
    burnish_mldsa_rider_alight(rider, state);
    masks->made += count;
}

void burnish_mldsa_sample_challenge(const mldsa_parameters *set, mldsa_poly *c, const uint8_t *commitment,
                                    int32_t one) {
    keccak_sponge sponge;
    BURNISH_ARRAY(uint8_t, block, SHAKE256_RATE);
    burnish_sponge_start(&sponge, SHAKE256_RATE);
    burnish_sponge_absorb(&sponge, commitment, set->commitment_bytes);
    burnish_sponge_finish(&sponge, SHAKE_SUFFIX);
    burnish_sponge_squeeze(&sponge, block, SHAKE256_RATE);
    uint64_t signs = keccak_load_word(block);
    memset(c, 0, sizeof *c);
    /*@ loop unroll 0; loop invariant next <= SHAKE256_RATE; */
    for (size_t i = MLDSA_N - set->tau, next = sizeof signs; i < MLDSA_N; next++) {
        if (next == SHAKE256_RATE) {
            burnish_sponge_squeeze(&sponge, block, SHAKE256_RATE);
            next = 0;
        }
        /* The commitment is a hash of w1. An accepted one is published, and a rejected one, as a random
         * oracle's output, tells nothing of the key. */
        const size_t j = (size_t)burnish_declassify(block[next]);
        if (j > i)
            continue;
        c->c[i++] = c->c[j];
        c->c[j] = one - 2 * one * (int32_t)(signs & 1);
        signs >>= 1;
    }
}
