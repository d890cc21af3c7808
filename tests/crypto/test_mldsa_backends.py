"""Each function of each ML-DSA back end, against FIPS 204's definition, at the bounds of backend.h."""

import functools
import hashlib
import random
import struct
import sys

from support.library import ROOT, run
from support.mldsa import Q, packed

ROOTS = [pow(1753, 2 * int(f"{i:08b}"[::-1], 2) + 1, Q) for i in range(256)]
PRODUCT_BOUND = 7 * Q // 8
# Bits, and the b of BitPack or None for SimpleBitPack, in the order of mldsa_encoding.
ENCODINGS = [(3, 2), (4, 4), (10, None), (13, 2**12), (18, 2**17), (20, 2**19), (6, None), (4, None)]


def poly(coefficients):
    return struct.pack(f"<{len(coefficients)}i", *coefficients)


def numbers(data):
    return list(struct.unpack(f"<{len(data) // 4}i", data))


def extremes(lowest, highest, seed=0):
    rng = random.Random(seed)
    yield [lowest] * 256
    yield [highest] * 256
    yield [rng.choice((lowest, highest)) for _ in range(256)]
    yield [rng.randint(lowest, highest) for _ in range(256)]


def butterfly_extremes(largest):
    """Also those whose differences are largest in each layer."""
    yield from extremes(-largest, largest)
    for layer in range(8):
        yield [-largest if i >> layer & 1 else largest for i in range(256)]


@functools.cache
def evaluations(coefficients):
    return [
        functools.reduce(lambda total, c: (total * root + c) % Q, coefficients[::-1], 0) for root in ROOTS
    ]


def test_the_ntt_evaluates_at_the_roots(everywhere):
    for p in butterfly_extremes(2**19):
        result = numbers(everywhere.get("mldsa_ntt", poly(p)))
        assert max(map(abs, result)) < 9 * Q
        assert [c % Q for c in result] == evaluations(tuple(p))


def test_the_inverse_interpolates(everywhere):
    for p in butterfly_extremes(PRODUCT_BOUND - 1):
        result = numbers(everywhere.get("mldsa_inverse_ntt", poly(p)))
        assert max(map(abs, result)) < Q - 2**18
        assert evaluations(tuple(c % Q for c in result)) == [c * 2**32 % Q for c in p]


def test_dot_products(everywhere):
    for terms in range(1, 9):
        columns = [extremes(1 - 9 * Q, 9 * Q - 1, seed) for seed in range(terms)]
        rows = [
            *(extremes(1 - 2**23, 2**23 - 1, seed) for seed in range(terms - 1)),
            extremes(1 - 9 * Q, 9 * Q - 1, 9),
        ]
        for row, column in zip(zip(*rows, strict=True), zip(*columns, strict=True), strict=True):
            result = numbers(
                everywhere.get("mldsa_dot", b"".join(map(poly, row)), b"".join(map(poly, column)))
            )
            assert max(map(abs, result)) < PRODUCT_BOUND
            expected = [sum(f[i] * g[i] for f, g in zip(row, column, strict=True)) % Q for i in range(256)]
            assert [c * 2**32 % Q for c in result] == expected


def split(c, step):
    """Algorithm 36. With a step of 2^13 the special case is left out, which gives Algorithm 35."""
    r = c % Q
    low = r % step - step * (r % step > step // 2)
    return (0, low - 1) if r - low == Q - 1 and step != 2**13 else ((r - low) // step, low)


def test_rounding_at_every_edge(everywhere):
    for rounding, step in enumerate([(Q - 1) // 44, (Q - 1) // 16, 2**13]):
        edges = [edge for edge in range(0, Q, step // 2) if step > 2**13 or not 2**16 < edge < Q - 2**16]
        values = [edge + near - wrap for edge in edges for near in (-1, 0, 1) for wrap in (0, Q)]
        values = [c for c in values if abs(c) < Q]
        values += [c for p in extremes(1 - Q, Q - 1) for c in p]
        for start in range(0, len(values) - 255, 256):
            p = values[start : start + 256]
            high, low = map(numbers, everywhere.ask("mldsa_split", rounding, poly(p)).outputs)
            assert list(zip(high, low, strict=True)) == [split(c, step) for c in p]


def test_a_norm_is_reached_by_any_one_coefficient(everywhere):
    for bound in (1, 3, 95232 - 78, 2**19 - 196, Q - 1):
        for p in extremes(1 - bound, bound - 1):
            assert everywhere.ask("mldsa_reaches", poly(p), bound).number == 0
    for i in range(256):
        bound = (5, 2**17 - 78, Q - 1)[i % 3]
        for c in (bound, -bound, (2 * Q - 1) * (-1) ** i):
            p = [c if j == i else 0 for j in range(256)]
            assert everywhere.ask("mldsa_reaches", poly(p), bound).number == 1


def test_hints_at_the_ends_of_the_low_range(everywhere):
    rng = random.Random(0)
    for gamma2 in [(Q - 1) // 88, (Q - 1) // 32] * 4:
        edges = [sign * c for sign in (1, -1) for c in (0, gamma2 - 1, gamma2, gamma2 + 1, Q - 1)]
        low, high = rng.choices(edges, k=256), rng.choices((0, 0, 1, 43), k=256)
        hints = [abs(c) > gamma2 or (c == -gamma2 and h != 0) for c, h in zip(low, high, strict=True)]
        assert everywhere.get("mldsa_make_hints", poly(low), poly(high), gamma2) == packed(hints, 1)


def test_packing_and_unpacking(everywhere):
    for encoding, (bits, b) in enumerate(ENCODINGS):
        for fields in extremes(0, 2**bits - 1):
            p = poly([field if b is None else b - field for field in fields])
            assert everywhere.get("mldsa_pack", encoding, 32 * bits, p) == packed(fields, bits)
            if encoding < 6:
                assert everywhere.get("mldsa_unpack", encoding, packed(fields, bits)) == p


def test_candidates_at_q_are_flagged_in_their_own_lane(everywhere):
    rng = random.Random(0)
    for position in range(-1, 4 * 56):
        lanes = [[rng.choice((0, Q - 1, rng.randrange(Q))) for _ in range(56)] for _ in range(4)]
        if position >= 0:
            lanes[position % 4][position // 4] = rng.choice((Q, Q, 2**23 - 1))
        blocks = [packed([c | rng.getrandbits(1) << 23 for c in lane], 24) for lane in lanes]
        words = b"".join(block[start : start + 8] for start in range(0, 168, 8) for block in blocks)
        reply = everywhere.ask("mldsa_read_candidates", words)
        assert list(map(numbers, reply.outputs[:4])) == lanes
        assert reply.number == (1 << position % 4 if position >= 0 else 0)


def test_an_entry_is_drawn_again_when_five_blocks_do_not_fill_it(everywhere):
    """No seed is known to do that, so the candidates here are not those of the seed."""
    rng, rho = random.Random(0), bytes(range(32))
    stream = hashlib.shake_128(rho + bytes([3, 5])).digest(3 * 300)
    of_seed = [int.from_bytes(stream[at : at + 3], "little") % 2**23 for at in range(0, len(stream), 3)]
    for count in (1, 2, 7, 24, 25, 280):
        rejected = rng.sample(range(280), count)
        given = [rng.choice((Q, 2**23 - 1)) if i in rejected else rng.randrange(Q) for i in range(280)]
        with_rejects = sum({1 << 4 * (i // 56) for i in rejected})
        entry = numbers(everywhere.get("mldsa_reject", poly(given), rho, with_rejects, 0x503))[:256]
        assert entry == [c for c in (given if count <= 24 else of_seed) if c < Q][:256]


def test_the_twiddles_are_what_their_script_prints():
    folder = ROOT / "crypto/src/mldsa"
    assert run(sys.executable, folder / "twiddles.py") == (folder / "twiddles.h").read_bytes()
