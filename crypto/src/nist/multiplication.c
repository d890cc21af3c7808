/* Secret scalars. Every digit is odd, so that no sum is at infinity and every table entry is affine. */
#include "nist/multiplication.h"

enum { WINDOW_BITS = 5 };
_Static_assert(1 << (WINDOW_BITS - 1) == NIST_MOST_MULTIPLES, "a row holds every odd digit");
_Static_assert(256 % WINDOW_BITS != 0 && 384 % WINDOW_BITS != 0 && 521 % WINDOW_BITS != 0,
               "there is a short digit");

/* Meloni's addition of two points with the same z: sum = p + step. Afterwards sum and step have that z times
 * `ratio`. */
static void add_with_same_z(const nist_backend *backend, uint64_t *sum, uint64_t *ratio, const uint64_t *p,
                            uint64_t *step, uint64_t *work) {
    const size_t limbs = backend->limbs;
    uint64_t *const x = sum, *const y = sum + limbs, *const step_y = step + limbs;
    uint64_t *const rise = work, *const scaled_x = work + limbs;
    backend->subtract(ratio, p, step);
    backend->subtract(rise, p + limbs, step_y);
    backend->square(scaled_x, ratio);
    backend->square(x, rise);
    backend->multiply(step, step, scaled_x);
    backend->multiply(scaled_x, scaled_x, p);
    backend->subtract(x, x, step);
    backend->subtract(x, x, scaled_x);
    backend->subtract(scaled_x, scaled_x, step);
    backend->subtract(y, step, x);
    backend->multiply(step_y, step_y, scaled_x);
    backend->multiply(y, y, rise);
    backend->subtract(y, y, step_y);
}

/* Each z is a known multiple of the one before it, so one inversion gives the inverses of all. */
void burnish_nist_odd_multiples(const nist_group *group, uint64_t *table, size_t count) {
    const nist_backend *const backend = group->backend;
    const size_t limbs = backend->limbs;
    NIST_NUMBERS(ratios, NIST_MOST_MULTIPLES);
    NIST_NUMBERS(step, 3);
    NIST_NUMBERS(work, 4);
    uint64_t *const z = step + 2 * limbs, *const first = work + 2 * limbs;
    burnish_nist_lift(group, step, table);
    backend->double_point(step);
    nist_copy(first, table, 2 * limbs);
    burnish_nist_scale(backend, first, z);
    for (size_t i = 1; i < count; i++) {
        uint64_t *const entry = table + 2 * limbs * i, *const ratio = ratios + limbs * i;
        add_with_same_z(backend, entry, ratio, i == 1 ? first : entry - 2 * limbs, step, work);
        backend->multiply(z, z, ratio);
    }
    burnish_nist_invert_element(group, z, z);
    for (size_t i = count - 1; i > 0; i--) {
        burnish_nist_scale(backend, table + 2 * limbs * i, z);
        backend->multiply(z, z, ratios + limbs * i);
    }
}

/* Cut (k + 2^total_bits - 1) / 2 into fields. If one of w bits holds b, its digit is 2 b - 2^w + 1, and an
 * odd k is the sum of the digits at their places. An even k is the negation of the odd n - k, and to negate a
 * digit is to complement its field. */
static void recode(const nist_curve *curve, uint64_t *fields, const uint64_t *k, size_t total_bits) {
    const size_t limbs = curve->limbs, top = total_bits - 1;
    const uint64_t is_even = burnish_mask_if_zero(k[0] & 1);
    burnish_natural_subtract_if(fields, curve->n, k, UINT64_MAX, limbs);
    nist_copy_if(fields, k, ~is_even, limbs);
    fields[limbs] = fields[limbs + 1] = 0;
    for (size_t i = 0; i <= limbs; i++)
        fields[i] = (fields[i] >> 1 | fields[i + 1] << 63) ^ is_even;
    fields[top / 64] ^= UINT64_C(1) << top % 64;
}

/* The multiple for the field of `bits` bits at `position`. `addend` has room for a third number. */
static BURNISH_INLINE void select_addend(const nist_backend *backend, uint64_t *addend, const uint64_t *row,
                                         size_t entries, const uint64_t *fields, size_t position,
                                         size_t bits) {
    const size_t limbs = backend->limbs, half = (size_t)1 << (bits - 1), shift = position % 64;
    const uint64_t field = fields[position / 64] >> shift | fields[position / 64 + 1] << 1 << (63 - shift);
    const uint64_t is_negative = burnish_mask_of_bit(~field >> (bits - 1) & 1);
    uint64_t *const y = addend + limbs, *const negated = y + limbs;
    backend->look_up(addend, row, entries, (field ^ is_negative) & (half - 1));
    backend->subtract(negated, burnish_nist_zero, y);
    nist_copy_if(y, negated, is_negative, limbs);
}

static BURNISH_INLINE void shift_and_add(const nist_backend *backend, uint64_t *sum, size_t bits,
                                         const uint64_t *addend) {
    for (size_t i = 0; i < bits; i++)
        backend->double_point(sum);
    backend->add_affine(sum, addend);
}

/* Only the last addition can meet two points with the same x, and then they are equal. */
static void mend_last_addition(const nist_group *group, uint64_t *sum, uint64_t *addend) {
    const size_t limbs = group->curve->limbs;
    burnish_nist_lift(group, addend, addend);
    group->backend->double_point(addend);
    nist_copy_if(sum, addend, nist_mask_if_zero(sum + 2 * limbs, limbs), 3 * limbs);
}

/* The short digit is the lowest, as there it saves doublings. */
void burnish_nist_multiply(const nist_group *group, uint64_t *product, const uint64_t *k,
                           const uint64_t *point) {
    const nist_backend *const backend = group->backend;
    BURNISH_ALIGNED_ARRAY(uint64_t, table, 2 * NIST_MAX_LIMBS * NIST_MOST_MULTIPLES);
    BURNISH_ARRAY(uint64_t, fields, NIST_MAX_LIMBS + 2);
    NIST_NUMBERS(addend, 3);
    nist_copy(table, point, 2 * backend->limbs);
    burnish_nist_odd_multiples(group, table, NIST_MOST_MULTIPLES);
    recode(group->curve, fields, k, group->curve->bits);

    size_t position = group->curve->bits - WINDOW_BITS;
    select_addend(backend, addend, table, NIST_MOST_MULTIPLES, fields, position, WINDOW_BITS);
    burnish_nist_lift(group, product, addend);
    for (; position >= WINDOW_BITS; position -= WINDOW_BITS) {
        select_addend(backend, addend, table, NIST_MOST_MULTIPLES, fields, position - WINDOW_BITS,
                      WINDOW_BITS);
        shift_and_add(backend, product, WINDOW_BITS, addend);
    }
    const size_t last_bits = group->curve->bits % WINDOW_BITS;
    select_addend(backend, addend, table, NIST_MOST_MULTIPLES, fields, 0, last_bits);
    shift_and_add(backend, product, last_bits, addend);
    mend_last_addition(group, product, addend);
}

void burnish_nist_multiply_base(const nist_group *group, uint64_t *product, const uint64_t *k) {
    const nist_backend *const backend = group->backend;
    const nist_windows *const base = &group->curve->base;
    const size_t bits = base->bits, count = base->count, passes = base->passes,
                 entries = (size_t)1 << (bits - 1);
    BURNISH_ARRAY(uint64_t, fields, NIST_MAX_LIMBS + 2);
    NIST_NUMBERS(addend, 3);
    recode(group->curve, fields, k, bits * count);
    for (size_t pass = passes; pass-- > 0;) {
        const uint64_t *row = base->table;
        for (size_t window = pass; window < count; window += passes, row += 2 * backend->limbs * entries) {
            select_addend(backend, addend, row, entries, fields, bits * window, bits);
            if (window == passes - 1)
                burnish_nist_lift(group, product, addend);
            else
                shift_and_add(backend, product, window == pass ? bits : 0, addend);
        }
    }
    mend_last_addition(group, product, addend);
}
