"""The arithmetic of P-256, P-384 and P-521, where random inputs never go: docs/nist.md has the argument."""

import functools
import hashlib
import itertools
import random
import sys

import pytest
from support.library import ROOT, Driver, run
from support.weierstrass import IS_DIGEST, curve_of, every_curve

EDGE = 128


def little(outputs):
    return [int.from_bytes(output, "little") for output in outputs]


def awkward_numbers(modulus, count):
    """Runs of ones and zeros, which make long carries."""
    rng, bits = random.Random(modulus), modulus.bit_length()
    edges = [0, 1, 2, modulus - 1, modulus - 2, modulus // 2, modulus // 2 + 1, 2 ** (bits - 1)]
    words = [0, 1, 2**31, 2**32 - 2, 2**32 - 1, 2**32 - 1]
    mixed = (sum(rng.choice(words) << at for at in range(0, bits, 32)) % 2**bits for _ in range(count))
    return [*edges, *(number % modulus for number in mixed), *(rng.randrange(modulus) for _ in range(8))]


def pairs(modulus):
    numbers = awkward_numbers(modulus, 48)
    return [*itertools.product(numbers[:5], repeat=2), *itertools.pairwise(numbers)]


def inverse(x, modulus):
    return x and pow(x, -1, modulus)


@pytest.mark.known_answers
@every_curve
def test_field_and_scalars(everywhere, bits):
    curve = curve_of(bits)
    p, n = curve.p, curve.n
    unit, scalar_unit = pow(curve.radix, -1, p), pow(2, -64 * curve.limbs, n)
    for x, y in pairs(p):
        expected = [x * y * unit % p, x * x * unit % p, (x + y) % p, (x - y) % p, inverse(x, p)]
        assert little(everywhere.ask("nist_field", bits, *curve.limbs_of(x, y)).outputs) == expected
    for x, y in pairs(n):
        expected = [x * y * scalar_unit % n, inverse(x, n)]
        assert little(everywhere.ask("nist_scalars", bits, *curve.limbs_of(x, y)).outputs) == expected


@functools.cache
def near_the_ends(curve, point):
    low = list(enumerate(curve.multiples(point, point, EDGE), 1))
    return low + [(curve.n - k, curve.negated(product)) for k, product in low]


@functools.cache
def peer_of(curve):
    return curve.times(0xC0FFEE, curve.base)


@every_curve
def test_every_scalar_near_zero_and_the_order(nist_backend, bits):
    curve = curve_of(bits)
    peer = curve.encoded(peer_of(curve))
    for k, product in near_the_ends(curve, curve.base):
        assert nist_backend.get("nist_public_key", bits, curve.bytes_of(k)) == curve.encoded(product), k
    for k, (x, _) in near_the_ends(curve, peer_of(curve)):
        assert nist_backend.get("nist_ecdh", bits, curve.bytes_of(k), peer) == curve.bytes_of(x), k
    for k in (0, *range(curve.n, curve.n + EDGE + 1), 256**curve.size - 1):
        sk = curve.bytes_of(k)
        assert nist_backend.ask("nist_public_key", bits, sk) == ("KEY_OUT_OF_RANGE", [bytes(len(peer))])
        assert nist_backend.ask("nist_ecdh", bits, sk, peer) == ("KEY_OUT_OF_RANGE", [bytes(len(sk))])
        assert nist_backend.ask("nist_sign", bits, 0, 256, sk, b"") == (
            "KEY_OUT_OF_RANGE",
            [bytes(2 * len(sk))],
        )


def table_of(driver, bits):
    table, *layout = driver.ask("nist_table", bits).outputs
    return table, *little(layout)


@functools.cache
def doubling_scalars(curve, top):
    """Those whose top digit, which is added last, is worth as much as all the others."""
    candidates = {digit: (2 * digit << top) % curve.n for digit in range(1, 2 ** (curve.bits - top), 2)}
    found = [k for digit, k in candidates.items() if k % 2 and k >> top | 1 == digit]
    return [(k, curve.times(k, curve.base)) for k in found]


@every_curve
def test_scalars_whose_last_addition_is_a_doubling(everywhere, bits):
    curve = curve_of(bits)
    _, width, count, _ = table_of(everywhere, bits)
    scalars = doubling_scalars(curve, width * (count - 1))
    assert scalars
    for k, product in scalars:
        for scalar, point in ((k, product), (curve.n - k, curve.negated(product))):
            assert everywhere.get("nist_public_key", bits, curve.bytes_of(scalar)) == curve.encoded(point)


@functools.cache
def colliding_sums(curve):
    """Signatures under small multiples of G, so that the terms of u G + v Q meet as equals and opposites."""
    n, cases = curve.n, []
    multiples = dict(enumerate(curve.multiples(curve.base, curve.base, 5 * 1024), 1))
    for d, u, v in itertools.product((1, -1, 3), (0, 1, 3, 1024, 1025), (1, 1024, 1025)):
        total = u + v * d
        r = multiples[abs(total)][0] % n if total else 1
        s = r * pow(v, -1, n) % n
        pk = curve.encoded(multiples[d] if d > 0 else curve.negated(multiples[-d]))
        digest = curve.bytes_of(u * s % n << 8 * curve.size - curve.bits)
        cases.append((pk, digest, curve.bytes_of(r, s), "OK" if total else "BAD_SIGNATURE"))
    return cases


@every_curve
def test_verification_meets_equal_and_opposite_points(nist_backend, bits):
    for *inputs, status in colliding_sums(curve_of(bits)):
        assert nist_backend.ask("nist_verify", bits, IS_DIGEST, 0, *inputs).status == status


@every_curve
@pytest.mark.parametrize("name", ["sha1", "sha224", "sha256", "sha384", "sha512", "sha3_224", "sha3_512"])
def test_later_candidates_for_a_nonce(driver, bits, name):
    curve, digest = curve_of(bits), hashlib.new(name).digest()
    number = 8 * len(digest) + 3000 * name.startswith("sha3_")
    inputs = curve.limbs_of(curve.b, curve.leading_bits(digest) % curve.n)
    expected = itertools.islice(curve.deterministic_nonces(curve.b, digest, name), 3)
    assert little(driver.ask("nist_nonces", bits, number, *inputs).outputs) == list(expected)


@pytest.mark.parametrize(("build", "most_bytes"), [("native/", 200 * 1024), ("no-int128/", 7 * 1024)])
@every_curve
def test_every_entry_of_the_linked_table(build, most_bytes, bits):
    curve = curve_of(bits)
    with Driver(build) as driver:
        table, width, count, passes = table_of(driver, bits)
    # What the argument for every scalar needs.
    assert width * (count - 1) < bits <= width * count
    assert (count - 1) % passes == 0
    expected, start = [], curve.base
    for _ in range(0, count, passes):
        for point in curve.multiples(start, curve.add(start, start), 2 ** (width - 1)):
            expected += curve.limbs_of(*(each * curve.radix % curve.p for each in point))
        start = curve.times(2 ** (width * passes), start)
    assert table == b"".join(expected)
    assert len(table) <= most_bytes


@every_curve
def test_the_constants_are_what_their_script_prints(bits):
    folder = ROOT / "crypto/src/nist"
    assert run(sys.executable, folder / "constants.py", f"p{bits}") == (folder / f"p{bits}.c").read_bytes()
