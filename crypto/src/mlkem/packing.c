/* Between bytes and coefficients in C: encoding, compression and sampling (FIPS 203, section 4.2). */
#include "common/secret.h"
#include "mlkem/backend.h"

/* Eight numbers of d bits fill d bytes. */
enum { GROUP = 8, GROUPS = MLKEM_N / GROUP };

static BURNISH_INLINE void pack(uint8_t *restrict bytes, const int16_t *restrict c, unsigned d) {
    for (size_t group = 0; group < GROUPS; group++, c += GROUP, bytes += d) {
        uint32_t pending = 0;
        BURNISH_UNROLLED
        for (unsigned i = 0; i < GROUP; i++) {
            const unsigned first = i * d / 8, complete = (i + 1) * d / 8 - first;
            pending |= (uint32_t)c[i] << i * d % 8;
            if (complete > 0)
                bytes[first] = (uint8_t)pending;
            if (complete > 1)
                bytes[first + 1] = (uint8_t)(pending >> 8);
            pending >>= 8 * complete;
        }
    }
}

static BURNISH_INLINE void unpack(int16_t *restrict c, const uint8_t *restrict bytes, unsigned d) {
    for (size_t group = 0; group < GROUPS; group++, c += GROUP, bytes += d) {
        BURNISH_UNROLLED
        for (unsigned i = 0; i < GROUP; i++) {
            const unsigned first = i * d / 8, shift = i * d % 8;
            uint32_t window = bytes[first];
            if (shift + d > 8)
                window |= (uint32_t)bytes[first + 1] << 8;
            if (shift + d > 16)
                window |= (uint32_t)bytes[first + 2] << 16;
            c[i] = (int16_t)(window >> shift & ((1u << d) - 1));
        }
    }
}

void burnish_mlkem_portable_encode(uint8_t *bytes, const mlkem_poly *p) { pack(bytes, p->c, 12); }

void burnish_mlkem_portable_decode(mlkem_poly *p, const uint8_t *bytes) { unpack(p->c, bytes, 12); }

/* (4.7) without a division, whose time would show the coefficient. The estimate of the quotient is the
 * rounded one or 1 less, and the low 16 bits of the remainder tell which. */
static BURNISH_INLINE void compress(int16_t *restrict compressed, const mlkem_poly *restrict p, unsigned d) {
    const uint16_t reciprocal = (uint16_t)(((1u << (12 + d)) + MLKEM_Q / 2) / MLKEM_Q);
    for (size_t i = 0; i < MLKEM_N; i++) {
        const uint16_t estimate = (uint16_t)((uint32_t)(uint16_t)(p->c[i] << 4) * reciprocal >> 16);
        const uint16_t margin = (uint16_t)(MLKEM_Q / 2 + estimate * MLKEM_Q - (p->c[i] << d));
        compressed[i] = (int16_t)((estimate + (margin >> 15)) & ((1 << d) - 1));
    }
}

/* (4.8). The modulus is opaque, or a compiler might branch on the bit of a message. */
static BURNISH_INLINE void decompress(mlkem_poly *p, unsigned d) {
    const uint16_t four_q = (uint16_t)burnish_opaque(4 * MLKEM_Q);
    for (size_t i = 0; i < MLKEM_N; i++) {
        const uint16_t twice = (uint16_t)((uint32_t)(uint16_t)(p->c[i] << (15 - d)) * four_q >> 16);
        p->c[i] = (int16_t)((twice + 1) >> 1);
    }
}

#define DEFINE_WIDTH(d)                                                                                      \
    void burnish_mlkem_portable_compress##d(uint8_t *bytes, const mlkem_poly *p) {                           \
        BURNISH_ARRAY(int16_t, compressed, MLKEM_N);                                                         \
        compress(compressed, p, d);                                                                          \
        pack(bytes, compressed, d);                                                                          \
    }                                                                                                        \
    void burnish_mlkem_portable_decompress##d(mlkem_poly *p, const uint8_t *bytes) {                         \
        unpack(p->c, bytes, d);                                                                              \
        decompress(p, d);                                                                                    \
    }

DEFINE_WIDTH(1)
DEFINE_WIDTH(4)
DEFINE_WIDTH(5)
DEFINE_WIDTH(10)
DEFINE_WIDTH(11)

/* Each field has eta bits to add, and then eta to subtract. */
static BURNISH_INLINE void sample_noise(mlkem_poly *p, const uint8_t *bytes, unsigned eta) {
    unpack(p->c, bytes, 2 * eta);
    for (size_t i = 0; i < MLKEM_N; i++) {
        int16_t sum = 0;
        BURNISH_UNROLLED
        for (unsigned bit = 0; bit < eta; bit++)
            sum = (int16_t)(sum + (p->c[i] >> bit & 1) - (p->c[i] >> (eta + bit) & 1));
        p->c[i] = sum;
    }
}

void burnish_mlkem_portable_sample_noise2(mlkem_poly *p, const uint8_t *bytes) { sample_noise(p, bytes, 2); }

void burnish_mlkem_portable_sample_noise3(mlkem_poly *p, const uint8_t *bytes) { sample_noise(p, bytes, 3); }

/* One candidate in five is refused, so a branch would often be mispredicted. Given `<`, clang would count
 * from -3, which the timing proof cannot bound. */
/*@ requires \valid(accepted + (0 .. MLKEM_BLOCK_CANDIDATES - 1));
    assigns accepted[0 .. MLKEM_BLOCK_CANDIDATES - 1];
    ensures \result <= MLKEM_BLOCK_CANDIDATES;
    ensures within(accepted, \result, 0, MLKEM_Q - 1); */
uint64_t burnish_mlkem_portable_sample_uniform(int16_t *accepted, const uint8_t *block) {
    size_t count = 0;
    /*@ loop invariant i <= MLKEM_BLOCK_BYTES && i % 3 == 0 && 3 * count <= 2 * i;
        loop invariant \forall integer k; 0 <= k < count ==> \initialized(accepted + k);
        loop invariant \forall integer k; 0 <= k < count ==> 0 <= accepted[k] < MLKEM_Q;
        loop assigns i, count, accepted[0 .. MLKEM_BLOCK_CANDIDATES - 1]; */
    for (size_t i = 0; i != MLKEM_BLOCK_BYTES; i += 3) {
        const int first = block[i] | (block[i + 1] & 15) << 8, second = block[i + 1] >> 4 | block[i + 2] << 4;
        /*@ assert 0 <= first < 4096 && 0 <= second < 4096; */
        accepted[count] = (int16_t)first;
        count += first < MLKEM_Q;
        accepted[count] = (int16_t)second;
        count += second < MLKEM_Q;
    }
    return count;
}
