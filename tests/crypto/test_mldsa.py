"""ML-DSA's public calls: their variants, what they refuse, and what they leave behind."""

import hashlib
import random
import re

import pytest
from support.library import NATIVE_BACKENDS, ROOT, Driver
from support.mldsa import DIGEST, MU, SETS, Q, options, packed, with_field

every_set = pytest.mark.parametrize("parameters", SETS, ids=lambda each: str(each.name))
SEED = bytes(range(32))


def keys(driver, name):
    return driver.ask("mldsa_from_seed", name, SEED).outputs


@every_set
def test_hedged_signatures_differ_and_verify(driver, parameters):
    name = parameters.name
    pk, sk = driver.ask("mldsa_keypair", name).outputs
    assert driver.get("mldsa_keypair", name) != pk
    assert driver.get("mldsa_public_key", name, sk) == pk
    first, second = (driver.get("mldsa_sign", name, sk, b"", b"context") for _ in range(2))
    assert first != second
    driver.get("mldsa_verify", name, pk, first, b"", b"context")
    assert driver.ask("mldsa_verify", name, pk, second, b"", b"").status == "BAD_SIGNATURE"


@every_set
def test_every_way_to_sign_agrees(everywhere, parameters):
    name, rng = parameters.name, random.Random(0)
    pk, sk = keys(everywhere, name)
    msg, context, rnd = rng.randbytes(1000), rng.randbytes(255), rng.randbytes(32)
    whole, external = options(context=context, randomness=rnd), options(MU, randomness=rnd)
    mu = everywhere.get("mldsa_mu", name, pk, msg, *whole)
    assert mu == hashlib.shake_256(hashlib.shake_256(pk).digest(64) + b"\0\xff" + context + msg).digest(64)
    sig = everywhere.get("mldsa_sign_with", name, sk, msg, *whole)
    assert everywhere.get("mldsa_sign_with", name, sk, mu, *external) == sig
    everywhere.get("mldsa_verify_with", name, pk, sig, mu, *external)
    everywhere.get("mldsa_prepare_private", name, sk)
    assert everywhere.get("mldsa_sign_prepared", name, msg, *whole) == sig
    everywhere.get("mldsa_prepare_public", name, pk)
    everywhere.get("mldsa_verify_prepared", name, sig, mu, *external)
    in_place = everywhere.get("mldsa_sign_in_place", name, sk)
    assert in_place.startswith(everywhere.get("mldsa_sign_with", name, sk, sk, *options()))


def test_each_digest_is_signed_under_its_identifier(driver):
    pk, _ = keys(driver, 44)
    header = (ROOT / "crypto/include/burnish.h").read_text()
    tr = hashlib.shake_256(pk).digest(64)
    arcs = {"SHA256": 1, "SHA384": 2, "SHA512": 3, "SHA224": 4, "SHAKE128": 11, "SHAKE256": 12}
    arcs |= {"SHA3_224": 7, "SHA3_256": 8, "SHA3_384": 9, "SHA3_512": 10}
    for hash_name, arc in arcs.items():
        size = int(hash_name[-3:]) // (4 if "SHAKE" in hash_name else 8)
        number, digest = int(re.search(rf"BURNISH_{hash_name} = (\d+)", header)[1]), bytes(range(size))
        formatted = b"\1\2me" + bytes.fromhex("06096086480165030402") + bytes([arc]) + digest
        mu = driver.get("mldsa_mu", 44, pk, digest, *options(DIGEST, digest=number, context=b"me"))
        assert mu == hashlib.shake_256(tr + formatted).digest(64)


@pytest.mark.parametrize(
    ("msg", "chosen", "status"),
    [
        (b"", options(context=bytes(256)), "CONTEXT_LENGTH"),
        (bytes(64), options(MU, context=b"lost"), "CONTEXT_LENGTH"),
        (bytes(63), options(MU), "DIGEST_LENGTH"),
        (bytes(33), options(DIGEST, digest=256), "DIGEST_LENGTH"),
        (bytes(20), options(DIGEST, digest=160), "WEAK_HASH"),
        (b"", options(DIGEST), "UNKNOWN_HASH"),
        (bytes(32), options(digest=256), "BAD_OPTIONS"),
        (bytes(64), options(3), "BAD_OPTIONS"),
    ],
)
def test_bad_options_are_named(driver, msg, chosen, status):
    pk, sk = keys(driver, 44)
    assert driver.ask("mldsa_sign_with", 44, sk, msg, *chosen) == (status, [bytes(2420)])
    assert driver.ask("mldsa_mu", 44, pk, msg, *chosen) == (status, [bytes(64)])
    assert driver.ask("mldsa_verify_with", 44, pk, bytes(2420), msg, *chosen).status == status


def test_null_pointers_and_no_randomness(driver):
    pk, sk = keys(driver, 44)
    assert driver.ask("mldsa_from_seed", 44, b"") == ("NULL_POINTER", [bytes(1312), bytes(2560)])
    assert driver.ask("mldsa_public_key", 44, b"") == ("NULL_POINTER", [bytes(1312)])
    assert driver.ask("mldsa_sign", 44, b"", b"", b"") == ("NULL_POINTER", [bytes(2420)])
    assert driver.ask("mldsa_verify", 44, pk, b"", b"", b"").status == "NULL_POINTER"
    assert driver.ask("mldsa_prepare_public", 44, b"").status == "NULL_POINTER"
    driver.get("set_randomness", 3, 0)
    assert driver.ask("mldsa_keypair", 44) == ("NO_RANDOMNESS", [bytes(1312), bytes(2560)])
    assert driver.ask("mldsa_sign", 44, sk, b"", b"") == ("NO_RANDOMNESS", [bytes(2420)])
    driver.get("mldsa_sign_with", 44, sk, b"", *options())


@every_set
def test_a_secret_out_of_range_is_refused(everywhere, parameters):
    name, bits = parameters.name, parameters.secret_bits
    _, sk = keys(everywhere, name)
    for index in (0, 256 * parameters.columns, 256 * (parameters.columns + parameters.rows) - 1):
        everywhere.get("mldsa_prepare_private", name, with_field(sk, 128, bits, index, 2 * parameters.eta))
        bad = with_field(sk, 128, bits, index, 2 * parameters.eta + 1)
        refusal = ("KEY_INCONSISTENT", [bytes(parameters.signature_size)])
        assert everywhere.ask("mldsa_sign", name, bad, b"", b"") == refusal
        assert everywhere.ask("mldsa_prepare_private", name, bad) == ("KEY_INCONSISTENT", [bytes(8)])


@every_set
def test_a_key_whose_parts_disagree_has_no_public_key(driver, parameters):
    _, sk = keys(driver, parameters.name)
    for offset in (0, 64, 127, 128, parameters.t0_offset - 1, parameters.t0_offset, len(sk) - 1):
        bad = with_field(sk, offset, 8, 0, 0 if sk[offset] else 1)
        assert driver.ask("mldsa_public_key", parameters.name, bad) == (
            "KEY_INCONSISTENT",
            [bytes(parameters.public_size)],
        )


def test_only_a_key_prepared_for_the_call_is_taken(driver):
    pk, sk = keys(driver, 65)
    sign, verify = (
        ("mldsa_sign_prepared", 65, b"", *options()),
        ("mldsa_verify_prepared", 65, bytes(3309), b"", *options()),
    )
    assert driver.ask(*sign) == ("KEY_NOT_PREPARED", [bytes(3309)])
    assert driver.ask(*verify).status == "KEY_NOT_PREPARED"
    driver.get("mldsa_prepare_public", 65, pk)
    assert driver.ask(*sign).status == "KEY_NOT_PREPARED"
    driver.get("mldsa_prepare_private", 65, sk)
    assert driver.ask(*verify).status == "KEY_NOT_PREPARED"


def challenge(commitment, weight):
    """Algorithm 29."""
    stream = hashlib.shake_256(commitment).digest(1000)
    signs, candidates, c = int.from_bytes(stream[:8], "little"), iter(stream[8:]), [0] * 256
    for number, i in enumerate(range(256 - weight, 256)):
        j = next(j for j in candidates if j <= i)
        c[i] = c[j]
        c[j] = (-1) ** (signs >> number & 1)
    return c


@pytest.mark.parametrize("sign", [1, -1])
def test_c_t0_exactly_at_its_bound(everywhere, sign):
    """Only ML-DSA-44 can reach it. The challenge does not depend on t0, so t0 can be made to suit it."""
    gamma2, (_, sk) = (Q - 1) // 88, keys(everywhere, 44)

    def commitment_with(last_of_t0):
        t0 = packed([2**12 - c for c in [0] * 768 + last_of_t0], 13)
        return everywhere.get("mldsa_sign_with", 44, sk[: -len(t0)] + t0, b"message", *options())[:32]

    first = commitment_with([0] * 256)
    c = challenge(first, 39)
    for target in (gamma2 - 1, gamma2):
        # Coefficient 255 of the product is the sum of c[i] t0[255 - i].
        shares = iter((target + i) // 39 for i in range(39))
        t0 = [sign * each * next(shares) if each else 0 for each in reversed(c)]
        assert sum(x * y for x, y in zip(c, reversed(t0), strict=True)) == sign * target
        assert (commitment_with(t0) == first) == (target < gamma2)


@every_set
def test_the_stack_is_as_small_as_stated_and_wiped(everywhere, parameters):
    name = parameters.name
    pk, sk = keys(everywhere, name)
    sig = everywhere.get("mldsa_sign", name, sk, b"message", b"")
    manual = (ROOT / "docs/mldsa.md").read_text()
    matrix = 1024 * parameters.rows * parameters.columns
    # The row of the manual's table, how many public bytes stay at the top or None for all, and the call.
    for row, public, request in [
        ("Making or preparing a key", 0, ("mldsa_from_seed", name, SEED)),
        ("Making or preparing a key", 0, ("mldsa_public_key", name, sk)),
        ("Making or preparing a key", 0, ("mldsa_prepare_private", name, sk)),
        ("Signing with a prepared key", 0, ("mldsa_sign_prepared", name, b"message", *options())),
        ("Signing", matrix, ("mldsa_sign", name, sk, b"message", b"")),
        ("Making or preparing a key", None, ("mldsa_prepare_public", name, pk)),
        ("Verifying with a prepared key", None, ("mldsa_verify_prepared", name, sig, b"message", *options())),
        ("Verifying", None, ("mldsa_verify", name, pk, sig, b"message", b"")),
    ]:
        # The first call has the dynamic linker's frames below it.
        everywhere.get(*request)
        used = everywhere.get("show_stack", 132 * 1024, *request).lstrip(b"\xa5")
        stated = re.search(rf"^\| {row} \| (\d+) \| (\d+) \| (\d+) \|", manual, re.MULTILINE)
        assert len(used) <= 1024 * int(stated[1 + SETS.index(parameters)]), (request[0], len(used))
        if public is not None:
            # The frames of the wipes and of the public call hold only addresses and lengths.
            left = used[: len(used) - public - 768].translate(None, b"\0\xa5")
            assert len(left) < 256, request[0]


# Valgrind does not run AVX-512.
@pytest.mark.parametrize("backend", [name for name in NATIVE_BACKENDS if name in ("portable", "avx2")])
def test_valgrind_sees_no_use_of_a_secret(backend):
    with Driver(f"valgrind/{backend}") as driver:
        for name in (44, 65):
            _, sk = keys(driver, name)
            driver.get("mldsa_public_key", name, sk)
            driver.get("mldsa_sign", name, sk, b"message", b"context")
            driver.get("mldsa_prepare_private", name, sk)
            driver.get("mldsa_sign_prepared", name, b"message", *options(randomness=SEED))
