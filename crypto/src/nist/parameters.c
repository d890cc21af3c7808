#include "nist/parameters.h"

#include "nist/point.h"

#include <string.h>

#define BYTES(text) {(const uint8_t *)text, sizeof text - 1}

bool burnish_nist_resize_bytes(uint8_t *out, size_t size, burnish_span number) {
    const size_t kept = number.len < size ? number.len : size, dropped = number.len - kept;
    uint64_t excess = 0;
    /*@ loop assigns i, excess; */
    for (size_t i = 0; i < dropped; i++)
        excess |= number.data[i];
    memset(out, 0, size);
    if (kept != 0)
        memcpy(out + size - kept, number.data + dropped, kept);
    /* The status says this. */
    return burnish_declassify(burnish_mask_if_zero(excess));
}

bool burnish_nist_is_encoding_of(const nist_curve *curve, burnish_span encoded, const uint8_t *pk) {
    const size_t size = nist_point_size(curve);
    if (encoded.len != size && encoded.len != 1 + curve->bytes)
        return false;
    const bool is_compressed = encoded.len != size;
    const uint8_t form = burnish_der_peek(encoded), with_parity = NIST_COMPRESSED | (pk[size - 1] & 1);
    const uint8_t expected =
        is_compressed ? with_parity : NIST_UNCOMPRESSED | (form & NIST_COMPRESSED ? with_parity : 0);
    /* The status says this. */
    return burnish_declassify(burnish_mask_if_equal(form, expected) &
                              burnish_mask_if_same_bytes(encoded.data + 1, pk + 1, encoded.len - 1));
}

/*@ requires \valid(in); requires is_span(*in); assigns *in; ensures is_rest(*in, \old(*in)); */
static bool read_bytes(const nist_curve *curve, burnish_span *in, uint8_t tag, const uint8_t *wanted) {
    BURNISH_PUBLIC_ARRAY(uint8_t, found, NIST_MAX_BYTES);
    burnish_span number = {0};
    const bool is_read = tag == BURNISH_DER_INTEGER ? burnish_der_read_natural(in, &number)
                                                    : burnish_der_read(in, tag, &number);
    return is_read && burnish_nist_resize_bytes(found, curve->bytes, number) &&
           burnish_span_is((burnish_span){found, curve->bytes}, (burnish_span){wanted, curve->bytes});
}

/*@ requires \valid(in); requires is_span(*in); assigns *in; ensures is_rest(*in, \old(*in)); */
static bool read_number(const nist_curve *curve, burnish_span *in, uint8_t tag, const uint64_t *expected) {
    BURNISH_PUBLIC_ARRAY(uint8_t, wanted, NIST_MAX_BYTES);
    burnish_natural_to_bytes(wanted, curve->bytes, expected);
    return read_bytes(curve, in, tag, wanted);
}

/*@ requires \valid(in); requires is_span(*in); assigns *in; ensures is_rest(*in, \old(*in)); */
static bool read_field(const nist_curve *curve, burnish_span *in) {
    static const burnish_span prime_field = BYTES("\x2a\x86\x48\xce\x3d\x01\x01");
    burnish_span field = {0}, type = {0};
    return burnish_der_read(in, BURNISH_DER_SEQUENCE, &field) &&
           burnish_der_read(&field, BURNISH_DER_IDENTIFIER, &type) && burnish_span_is(type, prime_field) &&
           read_number(curve, &field, BURNISH_DER_INTEGER, curve->p) && field.len == 0;
}

/*@ requires \valid(in); requires is_span(*in); assigns *in; ensures is_rest(*in, \old(*in)); */
static bool read_equation(const nist_group *group, burnish_span *in) {
    const nist_curve *const curve = group->curve;
    NIST_NUMBERS(a, 1);
    BURNISH_ARRAY(uint8_t, b, NIST_MAX_BYTES);
    memcpy(a, curve->b, sizeof curve->b);
    burnish_nist_element_to_bytes(group, b, a);
    memcpy(a, curve->p, sizeof curve->p);
    a[0] -= 3;
    burnish_span equation = {0};
    if (!burnish_der_read(in, BURNISH_DER_SEQUENCE, &equation) ||
        !read_number(curve, &equation, BURNISH_DER_OCTET_STRING, a) ||
        !read_bytes(curve, &equation, BURNISH_DER_OCTET_STRING, b))
        return false;
    burnish_der_read(&equation, BURNISH_DER_BIT_STRING, NULL); /* The seed changes nothing. */
    return equation.len == 0;
}

/*@ requires \valid(in); requires is_span(*in); assigns *in; ensures is_rest(*in, \old(*in)); */
static bool read_generator(const nist_group *group, burnish_span *in) {
    BURNISH_ARRAY(uint8_t, generator, NIST_MAX_POINT_BYTES);
    burnish_span encoded = {0};
    NIST_NUMBERS(point, 2);
    memcpy(point, group->curve->base.table, 2 * group->curve->limbs * sizeof *point);
    burnish_nist_point_to_bytes(group, generator, point);
    return burnish_der_read(in, BURNISH_DER_OCTET_STRING, &encoded) &&
           burnish_nist_is_encoding_of(group->curve, encoded, generator);
}

/* A version, the field, the equation, the generator, the order, and perhaps the cofactor. */
/*@ requires is_span(in); assigns \nothing; */
static bool spells_out(const nist_group *group, burnish_span in) {
    const nist_curve *const curve = group->curve;
    return read_number(curve, &in, BURNISH_DER_INTEGER, burnish_nist_one) && read_field(curve, &in) &&
           read_equation(group, &in) && read_generator(group, &in) &&
           read_number(curve, &in, BURNISH_DER_INTEGER, curve->n) &&
           (in.len == 0 || read_number(curve, &in, BURNISH_DER_INTEGER, burnish_nist_one)) && in.len == 0;
}

bool burnish_nist_has_parameters(const nist_group *group, burnish_span parameters) {
    const burnish_span identifier = {group->curve->identifier, group->curve->identifier_len};
    burnish_span in = {0};
    if (burnish_der_read(&parameters, BURNISH_DER_IDENTIFIER, &in))
        return parameters.len == 0 && burnish_span_is(in, identifier);
    return burnish_der_read(&parameters, BURNISH_DER_SEQUENCE, &in) && parameters.len == 0 &&
           spells_out(group, in);
}

/* Curves whose identifiers differ in the last byte alone, which is the index. */
typedef struct {
    burnish_span prefix;
    const char *const *names;
    size_t count;
} family;

static const char *const SEC[] = {
    [1] = "sect163k1", "sect163r1",        "sect239k1", "sect113r1", "sect113r2",        "secp112r1",
    "secp112r2",       "secp160r1",        "secp160k1", "secp256k1", [15] = "sect163r2", "sect283k1",
    "sect283r1",       [22] = "sect131r1", "sect131r2", "sect193r1", "sect193r2",        "sect233k1",
    "sect233r1",       "secp128r1",        "secp128r2", "secp160r2", "secp192k1",        "secp224k1",
    "P-224",           [36] = "sect409k1", "sect409r1", "sect571k1", "sect571r1"};
static const char *const X9_62[] = {[1] = "P-192", "prime192v2", "prime192v3",
                                    "prime239v1",  "prime239v2", "prime239v3"};
static const char *const BRAINPOOL[] = {
    [1] = "brainpoolP160r1", "brainpoolP160t1", "brainpoolP192r1", "brainpoolP192t1", "brainpoolP224r1",
    "brainpoolP224t1",       "brainpoolP256r1", "brainpoolP256t1", "brainpoolP320r1", "brainpoolP320t1",
    "brainpoolP384r1",       "brainpoolP384t1", "brainpoolP512r1", "brainpoolP512t1"};

#define FAMILY(prefix, names) {BYTES(prefix), names, sizeof names / sizeof *names}
static const family FAMILIES[] = {
    FAMILY("\x2b\x81\x04\x00", SEC),
    FAMILY("\x2a\x86\x48\xce\x3d\x03\x01", X9_62),
    FAMILY("\x2b\x24\x03\x03\x02\x08\x01\x01", BRAINPOOL),
};

/*@ requires is_span(bytes) && bytes.len > 0; assigns \nothing; */
static uint8_t last_byte(burnish_span bytes) {
    return burnish_der_peek((burnish_span){bytes.data + (bytes.len - 1), 1});
}

const char *burnish_nist_name_other_curve(burnish_span parameters) {
    static const burnish_span sm2 = BYTES("\x2a\x81\x1c\xcf\x55\x01\x82\x2d");
    burnish_span identifier = {0};
    if (burnish_der_peek(parameters) == BURNISH_DER_SEQUENCE)
        return "explicit parameters";
    if (!burnish_der_read(&parameters, BURNISH_DER_IDENTIFIER, &identifier) || identifier.len == 0)
        return "unknown";
    const burnish_span prefix = {identifier.data, identifier.len - 1};
    const size_t last = last_byte(identifier);
    /*@ loop unroll 3; loop assigns each; */
    for (const family *each = FAMILIES; each < FAMILIES + sizeof FAMILIES / sizeof *FAMILIES; each++) {
        const char *const name = last < each->count ? each->names[last] : NULL;
        if (burnish_span_is(prefix, each->prefix) && name != NULL)
            return name;
    }
    return burnish_span_is(identifier, sm2) ? "SM2" : "unknown";
}
