#include "mldsa/matrix.h"

#include "common/secret.h"
#include "mldsa/rejection.h"

/* An entry takes five blocks, so a rider is worth a lane that an entry could have if it fills most of those.
 */
enum { BLOCKS_WORTH_A_LANE = 4 };

enum { LANE_ROOM = MLDSA_ENTRY_CANDIDATES };

static size_t start_of(const mldsa_matrix *matrix, size_t row) {
    return matrix->stride * (row & matrix->row_mask);
}

/* Writes each lane's candidates. Bit 4i + j of the result says that block i of lane j has some to reject. */
static uint64_t sample(const mldsa_backend *backend, int32_t *candidates, unsigned lanes, keccak_x4 *state,
                       mldsa_rider *rider) {
    uint64_t with_rejects = 0;
    for (size_t block = 0; block < MLDSA_ENTRY_BLOCKS; block++) {
        burnish_mldsa_rider_permute(rider, state, lanes);
        int32_t *const to = candidates + MLDSA_BLOCK_CANDIDATES * block;
        const uint64_t flags = backend->read_candidates(to, to + LANE_ROOM, to + 2 * LANE_ROOM,
                                                        to + 3 * LANE_ROOM, keccak_lane(state, 0));
        with_rejects |= (flags & lanes) << KECCAK_LANES * block;
    }
    /* Only the matrix's lanes become public. */
    return burnish_declassify(with_rejects);
}

static void make_entries(const mldsa_backend *backend, mldsa_matrix *matrix, mldsa_rider *rider) {
    const size_t seats = mldsa_rider_has(rider, BLOCKS_WORTH_A_LANE) ? RIDER_LANE : KECCAK_LANES;
    size_t places[KECCAK_LANES];
    uint16_t nonces[KECCAK_LANES];
    unsigned lanes = 0;
    BURNISH_UNROLLED
    for (size_t lane = 0; lane < KECCAK_LANES; lane++) {
        const bool is_used = lane < seats && matrix->row < matrix->set->k;
        places[lane] = start_of(matrix, matrix->row) + matrix->column;
        nonces[lane] = (uint16_t)(matrix->row << 8 | matrix->column);
        lanes |= (unsigned)is_used << lane;
        if (is_used && ++matrix->column == matrix->set->l)
            matrix->row++, matrix->column = 0;
    }
    BURNISH_ALIGNED_ARRAY(keccak_x4, state, 1);
    BURNISH_ALIGNED_ARRAY(int32_t, candidates, KECCAK_LANES *LANE_ROOM);
    burnish_keccak_x4_start_shake(state, SHAKE128_RATE, matrix->rho, MLDSA_SEED_BYTES, nonces, 2);
    if (lanes >> RIDER_LANE == 0 && mldsa_rider_has(rider, 1))
        burnish_mldsa_rider_board(rider, state);
    const uint64_t with_rejects = sample(backend, candidates, lanes, state, rider);
    burnish_mldsa_rider_alight(rider, state);
    BURNISH_UNROLLED
    for (size_t lane = 0; lane < KECCAK_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        if (with_rejects >> lane & MLDSA_EACH_BLOCK)
            burnish_mldsa_reject(candidates + LANE_ROOM * lane, with_rejects >> lane, matrix->rho,
                                 nonces[lane]);
        memcpy(&matrix->polys[places[lane]], candidates + LANE_ROOM * lane, sizeof(mldsa_poly));
    }
}

mldsa_poly *burnish_mldsa_matrix_row(const mldsa_backend *backend, mldsa_matrix *matrix, size_t row,
                                     mldsa_rider *rider) {
    while (matrix->row <= row)
        make_entries(backend, matrix, rider);
    return &matrix->polys[start_of(matrix, row)];
}
