#include "mlkem/lanes.h"

#include "keccak/x4.h"

enum { HASH_RATE = SHA3_256_RATE, SEED_WORDS = 4, WIDE_NOISE_BYTES = 64 * 3 };

/* ---- The long hashes. Each has the lane of its own number, and H and J have the same rate. ---- */

typedef struct {
    const uint8_t *in;
    size_t done, ready;
    bool will_end;
} long_hash;

static bool has_block(const long_hash *hash) {
    return hash->will_end || hash->ready - hash->done >= HASH_RATE;
}

static BURNISH_NOINLINE void resume_hash(mlkem_work *work, size_t lane) {
    BURNISH_UNROLLED
    for (size_t i = 0; i < KECCAK_WORDS; i++)
        work->state.words[i][lane] = work->hashes[lane][i];
}

static BURNISH_NOINLINE void park_hash(mlkem_work *work, size_t lane) {
    BURNISH_UNROLLED
    for (size_t i = 0; i < KECCAK_WORDS; i++)
        work->hashes[lane][i] = work->state.words[i][lane];
}

/* Both inputs are whole words, and a short block is the last. */
/*@ requires \valid(state) && \initialized(state) && lane < MLKEM_HASHES && len <= HASH_RATE && len % 8 == 0;
    requires \valid_read(in + (0 .. len - 1)) && \initialized(in + (0 .. len - 1));
    assigns *state \from *state, lane, len, in[0 .. len - 1]; */
static BURNISH_NOINLINE void absorb(keccak_x4 *state, size_t lane, const uint8_t *in, size_t len) {
    if (len == HASH_RATE) {
        BURNISH_UNROLLED
        for (size_t i = 0; i < HASH_RATE / 8; i++)
            state->words[i][lane] ^= keccak_load_word(in + 8 * i);
    } else {
        burnish_keccak_lane_xor(state, lane, 0, in, len / 8 * 8);
        burnish_keccak_lane_pad(state, lane, len, HASH_RATE, lane == MLKEM_H ? SHA3_SUFFIX : SHAKE_SUFFIX);
    }
}

static BURNISH_INLINE void absorb_next_block(keccak_x4 *state, size_t lane, long_hash *hash) {
    const size_t left = hash->ready - hash->done, len = left < HASH_RATE ? left : HASH_RATE;
    absorb(state, lane, hash->in + hash->done, len);
    hash->done += len;
    hash->will_end &= len == HASH_RATE;
}

void burnish_mlkem_digest(uint8_t digest[32], const mlkem_work *work, mlkem_hash hash) {
    burnish_store_le64_array(digest, work->hashes[hash], 4);
}

/* ---- The matrix and the noise. Each is a SHAKE of a seed and a nonce. ---- */

/*@ requires \valid(state) && lane < KECCAK_LANES && (rate == SHAKE128_RATE || rate == SHAKE256_RATE);
    requires \valid_read(seed + (0 .. 31)) && \initialized(seed + (0 .. 31));
    assigns *state \from *state, lane, rate, seed[0 .. 31], padded_nonce; */
static BURNISH_INLINE void start_shake(keccak_x4 *state, size_t lane, size_t rate, const uint8_t seed[32],
                                       uint64_t padded_nonce) {
    BURNISH_UNROLLED
    for (size_t i = 0; i < KECCAK_WORDS; i++)
        state->words[i][lane] = i < SEED_WORDS ? keccak_load_word(seed + 8 * i) : 0;
    state->words[SEED_WORDS][lane] = padded_nonce;
    state->words[rate / 8 - 1][lane] = UINT64_C(1) << 63;
}

/*@ requires \valid_read(state) && \initialized(state) && lane < KECCAK_LANES;
    requires len <= SHAKE128_RATE && len % 8 == 0 && \valid(out + (0 .. len - 1));
    assigns out[0 .. len - 1] \from *state, lane;
    ensures \initialized(out + (0 .. len - 1)); */
static BURNISH_INLINE void squeeze(uint8_t *out, const keccak_x4 *state, size_t lane, size_t len) {
    BURNISH_UNROLLED
    for (size_t i = 0; i < len / 8; i++)
        keccak_store_word(out + 8 * i, state->words[i][lane]);
}

static BURNISH_NOINLINE void start_entry(mlkem_work *work, size_t lane, size_t index, size_t rank,
                                         bool is_transposed) {
    const size_t row = (size_t)(index >= rank) + (index >= 2 * rank) + (index >= 3 * rank);
    const size_t column = index - row * rank;
    const uint64_t nonce = is_transposed ? row | column << 8 : column | row << 8;
    start_shake(&work->state, lane, SHAKE128_RATE, work->rho, nonce | (uint64_t)SHAKE_SUFFIX << 16);
}

static BURNISH_NOINLINE void start_noise(mlkem_work *work, size_t lane, size_t nonce) {
    start_shake(&work->state, lane, SHAKE256_RATE, work->derived + 32, nonce | (uint64_t)SHAKE_SUFFIX << 8);
}

/* Each `collect` follows a permutation, and returns how many blocks the job has had, or FINISHED. */
enum { FINISHED = MLKEM_EARLY_BLOCKS + 1 };

static BURNISH_NOINLINE size_t collect_entry(const mlkem_backend *backend, mlkem_work *work, size_t lane,
                                             mlkem_poly *entry, size_t blocks) {
    uint8_t *const early = work->squeezed[lane];
    if (blocks < MLKEM_EARLY_BLOCKS)
        squeeze(early + MLKEM_BLOCK_BYTES * blocks, &work->state, lane, MLKEM_BLOCK_BYTES);
    else
        burnish_mlkem_draw_entry(backend, entry, early, &work->state, lane);
    return blocks + 1;
}

static BURNISH_NOINLINE size_t collect_noise(const mlkem_backend *backend, mlkem_work *work, size_t lane,
                                             size_t nonce, bool is_wide, size_t blocks) {
    uint8_t *const bytes = work->squeezed[lane];
    if (blocks == 0)
        squeeze(bytes, &work->state, lane, SHAKE256_RATE);
    else
        squeeze(bytes + SHAKE256_RATE, &work->state, lane, WIDE_NOISE_BYTES - SHAKE256_RATE);
    if (!is_wide)
        backend->sample_noise[0](&work->noise[nonce], bytes);
    else if (blocks == 1)
        backend->sample_noise[1](&work->noise[nonce], bytes);
    else
        return 1;
    return FINISHED;
}

/* ---- The schedule ---- */

typedef struct {
    enum { NO_JOB, HASH_JOB, ENTRY_JOB, NOISE_JOB } kind;
    size_t index, progress;
} job;

typedef struct {
    const mlkem_backend *backend;
    mlkem_work *work;
    mlkem_poly *matrix;
    mlkem_jobs jobs;
    size_t next_entry, next_noise;
    long_hash hashes[MLKEM_HASHES];
    job lanes[KECCAK_LANES];
} schedule;

static BURNISH_INLINE void start_hash(schedule *s, size_t lane) {
    if (has_block(&s->hashes[lane]))
        s->lanes[lane].kind = HASH_JOB;
    if (s->hashes[lane].done != 0)
        resume_hash(s->work, lane);
}

/* Returns the lane's bit if it has something to permute. */
static BURNISH_INLINE unsigned feed(schedule *s, size_t lane) {
    job *const own = &s->lanes[lane];
    if (lane < MLKEM_HASHES && own->kind == HASH_JOB) {
        absorb_next_block(&s->work->state, lane, &s->hashes[lane]);
    } else if (own->kind == NO_JOB && s->next_entry < s->jobs.end_entry) {
        start_entry(s->work, lane, s->next_entry, s->jobs.rank, s->jobs.is_transposed);
        *own = (job){ENTRY_JOB, s->next_entry++, 0};
    } else if (own->kind == NO_JOB && s->next_noise < s->jobs.noise_count) {
        start_noise(s->work, lane, s->next_noise);
        *own = (job){NOISE_JOB, s->next_noise++, 0};
    }
    return (unsigned)(own->kind != NO_JOB) << lane;
}

static BURNISH_INLINE void collect(schedule *s, size_t lane) {
    job *const own = &s->lanes[lane];
    if (own->kind == ENTRY_JOB) {
        own->progress = collect_entry(s->backend, s->work, lane, &s->matrix[own->index], own->progress);
    } else if (own->kind == NOISE_JOB) {
        const bool is_wide = own->index < s->jobs.wide_count;
        own->progress = collect_noise(s->backend, s->work, lane, own->index, is_wide, own->progress);
    } else if (lane < MLKEM_HASHES && own->kind == HASH_JOB && !has_block(&s->hashes[lane])) {
        park_hash(s->work, lane);
        own->progress = FINISHED;
    }
    if (own->progress == FINISHED)
        own->kind = NO_JOB;
}

/* The lanes are written out, as the timing proof could not bound a loop's index into the schedule. */
size_t burnish_mlkem_run_lanes(const mlkem_backend *backend, mlkem_work *work, mlkem_poly *matrix,
                               const uint8_t *ek, mlkem_jobs jobs) {
    schedule s = {
        .backend = backend, .work = work, .matrix = matrix, .jobs = jobs, .next_entry = jobs.first_entry};
    s.hashes[MLKEM_H] =
        (long_hash){ek, jobs.h_done, jobs.h_ready, jobs.h_len != 0 && jobs.h_ready == jobs.h_len};
    s.hashes[MLKEM_J] = (long_hash){work->text, 0, jobs.j_len, jobs.j_len != 0};
    burnish_keccak_x4_reset(&work->state);
    start_hash(&s, MLKEM_H);
    start_hash(&s, MLKEM_J);
    for (;;) {
        unsigned busy = feed(&s, 0);
        busy |= feed(&s, 1);
        busy |= feed(&s, 2);
        busy |= feed(&s, 3);
        if (busy == 0)
            return s.hashes[MLKEM_H].done;
        burnish_keccak_x4_permute(&work->state, busy);
        collect(&s, 0);
        collect(&s, 1);
        collect(&s, 2);
        collect(&s, 3);
    }
}
