/* The portable back end. Each call has buffers of exactly its sizes, with all that its `requires` allows. */
#include "common/any.h"

#define CHECK_DOT(rank)                                                                                      \
    {                                                                                                        \
        ANY(mlkem_poly, row, rank);                                                                          \
        ANY(mlkem_factor, column, rank);                                                                     \
        mlkem_poly sum;                                                                                      \
        burnish_mlkem_portable_dot##rank(&sum, row, column);                                                 \
    }
#define CHECK_IN_PLACE(name)                                                                                 \
    {                                                                                                        \
        ANY(mlkem_poly, p, 1);                                                                               \
        burnish_mlkem_portable_##name(p);                                                                    \
    }
#define CHECK(name, out_type, out_count, in_type, in_count)                                                  \
    {                                                                                                        \
        out_type out[out_count];                                                                             \
        ANY(in_type, in, in_count);                                                                          \
        burnish_mlkem_portable_##name(out, in);                                                              \
    }
#define CHECK_WRITER(name, bits) CHECK(name, uint8_t, 32 * bits, mlkem_poly, 1)
#define CHECK_READER(name, bits) CHECK(name, mlkem_poly, 1, uint8_t, 32 * bits)
#define CHECK_WIDTH(bits) CHECK_WRITER(compress##bits, bits) CHECK_READER(decompress##bits, bits)

int main(void) {
    CHECK_IN_PLACE(ntt);
    CHECK_IN_PLACE(inverse_ntt);
    CHECK_IN_PLACE(reduce);
    CHECK(make_factor, mlkem_factor, 1, mlkem_poly, 1);
    CHECK_DOT(2);
    CHECK_DOT(3);
    CHECK_DOT(4);
    CHECK_WRITER(encode, 12);
    CHECK_READER(decode, 12);
    CHECK_WIDTH(1);
    CHECK_WIDTH(4);
    CHECK_WIDTH(5);
    CHECK_WIDTH(10);
    CHECK_WIDTH(11);
    CHECK_READER(sample_noise2, 4);
    CHECK_READER(sample_noise3, 6);
    return 0;
}
