/* Ecdsa-Sig-Value of RFC 3279, 2.2.3: a sequence of r and s. A signature is public. */
#include "encoding/key_file.h"
#include "nist/ecdsa.h"

#include <string.h>

/*@ requires readable(bytes, len) && len > 0;
    assigns der->len, der->buffer[0 .. der->capacity - 1]; */
static void prepend_natural(burnish_der_writer *der, const uint8_t *bytes, size_t len) {
    const size_t mark = der->len;
    /*@ loop invariant 0 < len <= \at(len, Pre) && bytes == \at(bytes + len, Pre) - len;
        loop assigns len, bytes; */
    for (; len > 1 && bytes[0] == 0; len--)
        bytes++;
    burnish_der_prepend(der, bytes, len);
    if (bytes[0] >= 0x80)
        burnish_der_prepend(der, (const uint8_t[]){0}, 1);
    burnish_der_wrap(der, BURNISH_DER_INTEGER, mark);
}

/*@ requires is_output(out, capacity); assigns *len, out[0 .. INT64_MAX]; */
static int write_der(size_t bytes, uint8_t *out, size_t capacity, size_t *len, const uint8_t *sig) {
    uint8_t buffer[BURNISH_ECDSA_MAX_DER_SIZE];
    burnish_der_writer der = burnish_der_start(buffer, sizeof buffer);
    prepend_natural(&der, sig + bytes, bytes);
    prepend_natural(&der, sig, bytes);
    burnish_der_wrap(&der, BURNISH_DER_SEQUENCE, 0);
    /* Halves that do not fit are far above the order. */
    if (der.len > der.capacity)
        return BURNISH_ERROR_BAD_SIGNATURE;
    return burnish_key_file_write(out, capacity, len, &der, NULL);
}

/*@ requires is_output(out, capacity); */
int burnish_nist_signature_to_der(size_t bytes, uint8_t *out, size_t capacity, size_t *len,
                                  const uint8_t *sig) {
    const int status =
        len == NULL || sig == NULL ? BURNISH_ERROR_NULL_POINTER : write_der(bytes, out, capacity, len, sig);
    burnish_zero_on_failure(status, len, sizeof *len);
    return burnish_zero_on_failure(status, out, capacity);
}

/* `half` is zero so far. */
/*@ requires \valid(in) && writable(half, bytes);
    requires is_span(*in);
    assigns *in, half[0 .. bytes - 1];
    ensures is_rest(*in, \old(*in)); */
static bool read_half(burnish_span *in, uint8_t *half, size_t bytes) {
    burnish_span number = {0};
    if (!burnish_der_read_natural(in, &number))
        return false;
    const size_t sign = number.len > 1 && number.data[0] == 0, len = number.len - sign;
    if (len > bytes)
        return false;
    memcpy(half + bytes - len, number.data + sign, len);
    return true;
}

/*@ requires is_input(der.data, der.len); */
static int read_der(size_t bytes, uint8_t *sig, burnish_span der) {
    uint8_t halves[2 * NIST_MAX_BYTES] = {0};
    burnish_span in = {0};
    if (sig == NULL || burnish_is_missing(der.data, der.len))
        return BURNISH_ERROR_NULL_POINTER;
    if (!burnish_der_read(&der, BURNISH_DER_SEQUENCE, &in) || der.len != 0 ||
        !read_half(&in, halves, bytes) || !read_half(&in, halves + bytes, bytes) || in.len != 0)
        return BURNISH_ERROR_BAD_SIGNATURE;
    memcpy(sig, halves, 2 * bytes);
    return BURNISH_OK;
}

/*@ requires is_input(der, len); */
int burnish_nist_signature_from_der(size_t bytes, uint8_t *sig, const uint8_t *der, size_t len) {
    return burnish_zero_on_failure(read_der(bytes, sig, (burnish_span){der, len}), sig, 2 * bytes);
}
