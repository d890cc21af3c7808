/* No sum here reaches 9q + 3 in magnitude, so each is reduced just once, before it is encoded. */
#include "mlkem/pke.h"

static void add(mlkem_poly *restrict sum, const mlkem_poly *restrict addend) {
    /*@ loop unroll 0; */
    for (size_t i = 0; i < MLKEM_N; i++)
        sum->c[i] = (int16_t)(sum->c[i] + addend->c[i]);
}

static void subtract(mlkem_poly *restrict difference, const mlkem_poly *restrict subtrahend) {
    /*@ loop unroll 0; */
    for (size_t i = 0; i < MLKEM_N; i++)
        difference->c[i] = (int16_t)(difference->c[i] - subtrahend->c[i]);
}

static void set_column(const mlkem_backend *backend, mlkem_work *work, size_t index, mlkem_poly *p) {
    backend->ntt(p);
    backend->make_factor(&work->column[index], p);
}

static void sum_of_products(MLKEM_CONTEXT, const mlkem_poly *row) {
    backend->dot[set->rank - MLKEM_MIN_RANK](&work->sum, row, work->column);
}

void burnish_mlkem_pke_private_key(MLKEM_CONTEXT, uint8_t *dk) {
    for (size_t i = 0; i < set->rank; i++) {
        mlkem_poly *const s = &work->noise[i];
        set_column(backend, work, i, s);
        backend->reduce(s);
        backend->encode(dk + MLKEM_POLY_BYTES * i, s);
    }
}

void burnish_mlkem_pke_public_key(MLKEM_CONTEXT, uint8_t *ek, const mlkem_poly *row, size_t index) {
    mlkem_poly *const e = &work->noise[set->rank + index];
    backend->ntt(e);
    sum_of_products(MLKEM_SAME, row);
    add(e, &work->sum);
    backend->reduce(e);
    backend->encode(ek + MLKEM_POLY_BYTES * index, e);
}

void burnish_mlkem_pke_decode(const mlkem_backend *backend, mlkem_poly *vector, const uint8_t *bytes,
                              size_t rank) {
    for (size_t i = 0; i < rank; i++)
        backend->decode(&vector[i], bytes + MLKEM_POLY_BYTES * i);
}

bool burnish_mlkem_pke_is_reduced(const mlkem_poly *vector, size_t rank) {
    uint16_t signs = 0;
    for (size_t k = 0; k < rank; k++) {
        /*@ loop unroll 0; */
        for (size_t i = 0; i < MLKEM_N; i++)
            signs |= (uint16_t)(MLKEM_Q - 1 - vector[k].c[i]);
    }
    /* The status says this, and it holds for every key that Algorithm 13 makes. */
    return !burnish_declassify(signs >> 15);
}

/* u[index], or v for the last row. */
static void encrypt_row(MLKEM_CONTEXT, const mlkem_poly *rows, size_t index, mlkem_writer *compress) {
    sum_of_products(MLKEM_SAME, rows + index * set->rank);
    backend->inverse_ntt(&work->sum);
    add(&work->sum, &work->noise[set->rank + index]);
    backend->reduce(&work->sum);
    compress(work->text + index * set->u_bytes, &work->sum);
}

void burnish_mlkem_pke_encrypt(MLKEM_CONTEXT, const mlkem_poly *rows) {
    mlkem_poly *const y = work->noise, *const errors = y + set->rank;
    for (size_t i = 0; i < set->rank; i++)
        set_column(backend, work, i, &y[i]);
    backend->decompress[MLKEM_D1](&work->addend, work->message);
    add(&errors[set->rank], &work->addend);
    for (size_t i = 0; i < set->rank; i++)
        encrypt_row(MLKEM_SAME, rows, i, backend->compress[set->u_width]);
    encrypt_row(MLKEM_SAME, rows, set->rank, backend->compress[set->v_width]);
}

void burnish_mlkem_pke_decrypt(MLKEM_CONTEXT, const uint8_t *ct, const mlkem_poly *s) {
    mlkem_poly *const part = &work->addend;
    for (size_t i = 0; i < set->rank; i++) {
        backend->decompress[set->u_width](part, ct + i * set->u_bytes);
        set_column(backend, work, i, part);
    }
    sum_of_products(MLKEM_SAME, s);
    backend->inverse_ntt(&work->sum);
    backend->decompress[set->v_width](part, ct + set->rank * set->u_bytes);
    subtract(part, &work->sum);
    backend->reduce(part);
    backend->compress[MLKEM_D1](work->message, part);
}
