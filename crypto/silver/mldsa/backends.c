/* Each back end of the target meets the contracts of any_backend.h. Buffers have exactly their sizes. */
#include "common/any.h"
#include "mldsa/any_backend.h"

static const mldsa_backend *backend;

void any_backend_ntt(mldsa_poly *p) { backend->ntt(p); }
void any_backend_inverse_ntt(mldsa_poly *p) { backend->inverse_ntt(p); }
void any_backend_dot(mldsa_poly *sum, const mldsa_poly *row, const mldsa_poly *column, uint64_t terms) {
    backend->dot(sum, row, column, terms);
}
void any_backend_power2round(mldsa_poly *high, mldsa_poly *p) { backend->power2round(high, p); }
void any_backend_decompose44(mldsa_poly *high, mldsa_poly *p) { backend->decompose[MLDSA_STEPS44](high, p); }
void any_backend_decompose16(mldsa_poly *high, mldsa_poly *p) { backend->decompose[MLDSA_STEPS16](high, p); }
uint64_t any_backend_reaches(const mldsa_poly *p, uint64_t bound) { return backend->reaches(p, bound); }
void any_backend_make_hints(uint8_t *bits, const mldsa_poly *low, const mldsa_poly *high, uint64_t gamma2) {
    backend->make_hints(bits, low, high, gamma2);
}
uint64_t any_backend_read_candidates(int32_t *a, int32_t *b, int32_t *c, int32_t *d, const uint64_t *words) {
    return backend->read_candidates(a, b, c, d, words);
}

#define UNPACKED(X)                                                                                          \
    X(eta2, ETA2, 3)                                                                                         \
    X(eta4, ETA4, 4) X(t1, T1, 10) X(t0, T0, 13) X(gamma17, GAMMA17, 18) X(gamma19, GAMMA19, 20)
#define PACKED(X) UNPACKED(X) X(high44, HIGH44, 6) X(high16, HIGH16, 4)

#define DEFINE_PACK(name, NAME, bits)                                                                        \
    void any_backend_pack_##name(uint8_t *bytes, const mldsa_poly *p) {                                      \
        backend->pack[MLDSA_##NAME](bytes, p);                                                               \
    }
#define DEFINE_UNPACK(name, NAME, bits)                                                                      \
    void any_backend_unpack_##name(mldsa_poly *p, const uint8_t *bytes) {                                    \
        backend->unpack[MLDSA_##NAME](p, bytes);                                                             \
    }
PACKED(DEFINE_PACK)
UNPACKED(DEFINE_UNPACK)

/* Each call has a new `p`, as a `requires` narrows what it is given. */
#define CHECK(call)                                                                                          \
    {                                                                                                        \
        ANY(mldsa_poly, p, 1);                                                                               \
        mldsa_poly out;                                                                                      \
        any_backend_##call;                                                                                  \
    }
#define CHECK_PACK(name, NAME, bits)                                                                         \
    {                                                                                                        \
        uint8_t bytes[32 * bits];                                                                            \
        CHECK(pack_##name(bytes, p))                                                                         \
    }
#define CHECK_UNPACK(name, NAME, bits)                                                                       \
    {                                                                                                        \
        ANY(uint8_t, bytes, 32 * bits);                                                                      \
        CHECK(unpack_##name(&out, bytes))                                                                    \
    }

/* The index of each back end of the target, but the portable one only where there is no other. */
static size_t any_index(void) {
    size_t count = 0;
#define COUNT(name) count++;
    BURNISH_MLDSA_BACKENDS(COUNT)
    const size_t index = burnish_mldsa_choose();
    return index < count ? index : 0;
}

int main(void) {
    const size_t index = any_index();
    /*@ split index; */
    backend = burnish_mldsa_backends[index];

    CHECK(ntt(p));
    CHECK(inverse_ntt(p));
#if !defined(BURNISH_ARMV7) /* It has the portable back end's other functions. */
    CHECK(power2round(&out, p));
    CHECK(decompose44(&out, p));
    CHECK(decompose16(&out, p));
    PACKED(CHECK_PACK)
    UNPACKED(CHECK_UNPACK)
    for (size_t unused = 0; unused < MLDSA_MAX_TERMS; unused++) {
        ANY(mldsa_poly, row, MLDSA_MAX_TERMS);
        ANY(mldsa_poly, column, MLDSA_MAX_TERMS);
        CHECK(dot(&out, row + unused, column + unused, MLDSA_MAX_TERMS - unused));
    }
    const uint64_t bounds[] = {KEY_BOUNDS, RESPONSE_BOUNDS};
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
        CHECK(reaches(p, bounds[i]));

    uint8_t bits[MLDSA_N / 8];
    ANY(mldsa_poly, high, 1);
    CHECK(make_hints(bits, p, high, any_word()));
    enum { ROOM = MLDSA_BLOCK_CANDIDATES };
    int32_t a[ROOM], b[ROOM], c[ROOM], d[ROOM];
    ANY(uint64_t, words, 4 * MLDSA_BLOCK_WORDS);
    any_backend_read_candidates(a, b, c, d, words);
#endif
    return 0;
}
