"""The calls of ECDSA and ECDH: against plain integers and `openssl`, on bad input, and with their secrets."""

import hashlib
import itertools
import random

import pytest
from support.library import NATIVE_BACKENDS, Driver, run
from support.rsa_keys import element, integers
from support.weierstrass import (
    BY_HASH,
    DETERMINISTIC,
    IS_DIGEST,
    PEM,
    SEC1_DER,
    curve_of,
    every_curve,
    written,
)

SEEDED, STUCK, BROKEN = 1, 2, 3
SHA1, SHA256, SHAKE128, SHAKE256 = 160, 256, 4128, 4256
SIGNING_HASHES = {
    224: "sha224",
    256: "sha256",
    384: "sha384",
    512: "sha512",
    3256: "sha3_256",
    3384: "sha3_384",
}
NULL_POINTER = 1


def keys(driver, bits, seed=0):
    curve = curve_of(bits)
    sk = curve.bytes_of(random.Random(seed).randrange(1, curve.n))
    return driver.get("nist_public_key", bits, sk), sk


@every_curve
def test_signatures_and_secrets_pass_both_ways_with_openssl(driver, tmp_path, bits):
    (pk, sk), (their_pk, their_sk) = (driver.ask("nist_keypair", bits).outputs for _ in range(2))
    for name, is_private, key in (("public", False, pk), ("theirs", True, their_sk)):
        (tmp_path / name).write_bytes(written(driver, "nist_save", bits, is_private, PEM, 512, key))

    def openssl(command):
        return run("openssl", *command.split(), input=b"message", cwd=tmp_path)

    for number, name in SIGNING_HASHES.items():
        sig = driver.get("nist_sign", bits, BY_HASH, number, sk, b"message")
        (tmp_path / "sig").write_bytes(written(driver, "nist_to_der", bits, 139, sig))
        openssl(f"dgst -{name.replace('_', '-')} -verify public -signature sig")
        sig = driver.get("nist_from_der", bits, openssl(f"dgst -{name.replace('_', '-')} -sign theirs"))
        driver.get("nist_verify", bits, BY_HASH, number, their_pk, b"message", sig)
        assert driver.ask("nist_verify", bits, BY_HASH, number, pk, b"message", sig).status == "BAD_SIGNATURE"
    assert driver.get("nist_ecdh", bits, sk, their_pk) == openssl(
        "pkeyutl -derive -inkey theirs -peerkey public"
    )


@every_curve
def test_deterministic_signatures(driver, bits):
    curve, (_, sk) = curve_of(bits), keys(driver, bits)
    driver.get("set_randomness", BROKEN, 0)
    d = int.from_bytes(sk)
    for number, name in SIGNING_HASHES.items():
        digest = hashlib.new(name, b"message").digest()
        sig = driver.get("nist_sign", bits, DETERMINISTIC, number, sk, b"message")
        assert driver.get("nist_sign", bits, DETERMINISTIC | IS_DIGEST, number, sk, digest) == sig
    # A digest above the order is reduced before it seeds the nonce.
    for digest in (bytes(64), b"\xff" * 64):
        k = next(curve.deterministic_nonces(d, digest, "sha512"))
        sig = driver.get("nist_sign", bits, DETERMINISTIC | IS_DIGEST, 512, sk, digest)
        assert sig == curve.signature(d, k, digest)


def test_a_first_nonce_above_the_order_is_passed_over(driver):
    """The key and the message are from the RFC6979 vector of C2SP's CCTV."""
    curve, msg = curve_of(256), b"wv[vnX"
    d, digest = (
        0xC9AFA9D845BA75166B5C215767B1D6934E50C3DB36E89B127B8A622B120F6721,
        hashlib.sha256(msg).digest(),
    )
    first, second = itertools.islice(curve.deterministic_nonces(d, digest, "sha256"), 2)
    assert first >= curve.n
    sig = driver.get("nist_sign", 256, DETERMINISTIC, SHA256, curve.bytes_of(d), msg)
    assert sig == curve.signature(d, second, digest)


@every_curve
def test_a_hedged_nonce_depends_on_the_noise_the_key_and_the_message(driver, bits):
    curve, (_, sk), (_, other) = curve_of(bits), keys(driver, bits), keys(driver, bits, 1)
    inputs = [(sk, b"one"), (sk, b"two"), (other, b"one")]
    signatures = [driver.get("nist_sign", bits, 0, SHA256, *inputs[0]) for _ in range(2)]
    driver.get("set_randomness", STUCK, 0)
    signatures += [driver.get("nist_sign", bits, 0, SHA256, *each) for each in inputs]
    assert len({sig[: curve.size] for sig in signatures}) == 5
    digest = hashlib.sha256(b"one").digest()
    seed = sk + curve.bytes_of(curve.leading_bits(digest)) + bytes(32 + 4)
    k = curve.leading_bits(hashlib.shake_256(seed).digest(curve.size))
    assert signatures[2] == curve.signature(int.from_bytes(sk), k, digest)


@every_curve
def test_digests_of_any_length_and_shake(driver, bits):
    curve, (pk, sk) = curve_of(bits), keys(driver, bits)

    def status(digest, sig):
        return driver.ask("nist_verify", bits, IS_DIGEST, 0, pk, digest, sig).status

    for length in (1, 20, curve.size - 1, curve.size, curve.size + 1, 200):
        digest = b"\xff" * length
        assert status(digest, curve.signature(int.from_bytes(sk), 2**20 + length, digest)) == "OK"
        sig = driver.get("nist_sign", bits, IS_DIGEST, 0, sk, digest)
        assert (status(digest, sig), status(b"\x7f" + digest[1:], sig)) == ("OK", "BAD_SIGNATURE")
    for number, digest in (
        (SHAKE128, hashlib.shake_128().digest(32)),
        (SHAKE256, hashlib.shake_256().digest(64)),
    ):
        assert status(digest, driver.get("nist_sign", bits, BY_HASH, number, sk, b"")) == "OK"


@every_curve
def test_key_pairs(driver, bits):
    curve = curve_of(bits)
    driver.get("set_randomness", SEEDED, bits)
    pairs = [driver.ask("nist_keypair", bits).outputs for _ in range(16)]
    assert all(driver.get("nist_public_key", bits, sk) == pk for pk, sk in pairs)
    assert pairs[0][0] == curve.encoded(curve.times(int.from_bytes(pairs[0][1]), curve.base))
    assert {int.from_bytes(sk) >> bits - 1 for _, sk in pairs} == {0, 1}
    for source in (STUCK, BROKEN):
        driver.get("set_randomness", source, 0)
        assert driver.ask("nist_keypair", bits) == ("NO_RANDOMNESS", [bytes(len(part)) for part in pairs[0]])
    assert driver.ask("nist_sign", bits, 0, SHA256, pairs[0][1], b"") == (
        "NO_RANDOMNESS",
        [bytes(2 * curve.size)],
    )


@every_curve
def test_compression(everywhere, bits):
    curve = curve_of(bits)
    for x in (*range(6), curve.p - 1, curve.p - 2, curve.base[0]):
        point = curve.lifted(x)
        for form in (2, 3):
            compressed = bytes([form]) + curve.bytes_of(x)
            status, (pk,) = everywhere.ask("nist_decode", bits, compressed)
            if point is None:
                assert (status, any(pk)) == ("INVALID_POINT", False)
            else:
                assert pk == curve.encoded(point if point[1] % 2 == form % 2 else curve.negated(point))
                assert everywhere.get("nist_compress", bits, pk) == compressed


@every_curve
def test_every_call_refuses_what_is_no_point(driver, bits):
    curve, (pk, sk) = curve_of(bits), keys(driver, bits)
    sig = driver.get("nist_sign", bits, 0, SHA256, sk, b"")
    x, y = next(filter(None, map(curve.lifted, itertools.count())))
    unreduced = [(x + curve.p, y), (x, y + curve.p)][: 1 + (bits == 521)]
    for point in [
        *map(curve.encoded, [(0, 0), (x, y ^ 1), (y, x), *unreduced]),
        *(bytes([form]) + pk[1:] for form in (0, 2, 3, 5, 6, 7, 0x84)),
        bytes(len(pk)),
    ]:
        for request in [
            ("nist_decode", bits, point),
            ("nist_compress", bits, point),
            ("nist_ecdh", bits, sk, point),
            ("nist_verify", bits, 0, SHA256, point, b"", sig),
            ("nist_save", bits, False, PEM, 512, point),
        ]:
            status, outputs = driver.ask(*request)
            assert (status, any(b"".join(outputs))) == ("INVALID_POINT", False)
    for encoding in (
        b"",
        b"\0",
        pk[1:],
        pk + b"\0",
        pk[: 1 + curve.size],
        b"\2" + curve.bytes_of(x + curve.p),
    ):
        assert driver.ask("nist_decode", bits, encoding) == ("INVALID_POINT", [bytes(len(pk))])


@every_curve
def test_der_signatures(driver, bits):
    curve = curve_of(bits)
    for r, s in itertools.product((0, 1, 127, 128, 2**248 - 1, curve.n - 1), repeat=2):
        sig, der = curve.bytes_of(r, s), integers(r, s)
        assert driver.ask("nist_to_der", bits, 0, sig).number == len(der)
        assert driver.get("nist_to_der", bits, len(der), sig) == der
        assert driver.ask("nist_to_der", bits, len(der) - 1, sig) == (
            "OUTPUT_LENGTH",
            [bytes(len(der) - 1), bytes(8)],
        )
        assert driver.get("nist_from_der", bits, der) == sig
    one = element(2, b"\1")
    for bad in [
        *(b"", sig, der + b"\0", der[:-1], integers(1), integers(1, 1, 1), integers(1, 256**curve.size)),
        *(element(0x30, one, element(2, digits)) for digits in (b"", b"\0\1", b"\x80")),
        b"\x30\x81\6" + one * 2,
    ]:
        assert driver.ask("nist_from_der", bits, bad) == ("BAD_SIGNATURE", [bytes(len(sig))])


@pytest.mark.parametrize(
    ("flags", "number", "msg", "to_sign", "to_verify"),
    [
        (0, 0, b"", "UNKNOWN_HASH", "UNKNOWN_HASH"),
        (BY_HASH, 255, b"", "UNKNOWN_HASH", "UNKNOWN_HASH"),
        (0, SHA1, b"", "WEAK_HASH", "BAD_SIGNATURE"),
        (IS_DIGEST, SHA1, bytes(20), "WEAK_HASH", "BAD_SIGNATURE"),
        (IS_DIGEST, SHA256, bytes(31), "DIGEST_LENGTH", "DIGEST_LENGTH"),
        (IS_DIGEST | DETERMINISTIC, 0, bytes(32), "UNKNOWN_HASH", "BAD_SIGNATURE"),
        (DETERMINISTIC, SHAKE256, b"", "UNKNOWN_HASH", "BAD_SIGNATURE"),
    ],
)
def test_bad_options(driver, flags, number, msg, to_sign, to_verify):
    pk, sk = keys(driver, 256)
    assert driver.ask("nist_sign", 256, flags, number, sk, msg) == (to_sign, [bytes(64)])
    assert driver.ask("nist_verify", 256, flags, number, pk, msg, b"\1" * 64).status == to_verify


def test_null_pointers(driver):
    pk, sk = keys(driver, 384)
    status, statuses = driver.ask("nist_null", 384)
    assert (status, set(statuses)) == ("OK", {NULL_POINTER.to_bytes(8, "little")})
    for command, *arguments in [
        ("nist_public_key", b""),
        ("nist_ecdh", b"", pk),
        ("nist_ecdh", sk, b""),
        ("nist_compress", b""),
        ("nist_sign", 0, SHA256, b"", b""),
        ("nist_verify", 0, SHA256, b"", b"", bytes(96)),
        ("nist_verify", 0, SHA256, pk, b"", b""),
    ]:
        status, outputs = driver.ask(command, 384, *arguments)
        assert (status, any(b"".join(outputs))) == ("NULL_POINTER", False)


@every_curve
def test_an_output_may_overlap_the_inputs(driver, bits):
    pk, sk = keys(driver, bits)
    results = [
        pk,
        driver.get("nist_ecdh", bits, sk, pk),
        driver.get("nist_compress", bits, pk),
        driver.get("nist_sign", bits, DETERMINISTIC, SHA256, sk, pk),
    ]
    for (call, result), offset in itertools.product(enumerate(results), (0, 1, len(sk) - 1, len(sk))):
        assert driver.get("nist_overlapping", bits, call, offset, sk + pk)[offset:].startswith(result)


def secret_requests(driver, bits):
    pk, sk = keys(driver, bits)
    return [
        ("nist_keypair", bits),
        ("nist_public_key", bits, sk),
        ("nist_ecdh", bits, sk, pk),
        ("nist_sign", bits, 0, 512, sk, b"message"),
        *(("nist_sign", bits, DETERMINISTIC, number, sk, b"message") for number in (SHA256, 512, 3256)),
        ("nist_save", bits, True, PEM, 512, sk),
        *(
            ("nist_load", bits, True, written(driver, "nist_save", bits, True, form, 512, sk))
            for form in (PEM, SEC1_DER)
        ),
    ]


@every_curve
def test_nothing_is_left_on_the_stack(everywhere, bits):
    _, sk = keys(everywhere, bits)
    for request in secret_requests(everywhere, bits):
        # The first call has the dynamic linker's frames below it.
        everywhere.get(*request)
        used = everywhere.get("show_stack", 32 * 1024, *request).lstrip(b"\xa5")
        assert len(used) < 1024 * (18 if request[0] in ("nist_save", "nist_load") else 9), request[0]
        # All that stays is the wipe's own return addresses at the bottom, and the callers' frames at the top.
        assert not any(used[128:-768]), request[0]
        assert sk[-8:] not in used
        assert sk[::-1][:8] not in used


# Valgrind does not run AVX-512.
@pytest.mark.parametrize("backend", [name for name in NATIVE_BACKENDS if name != "avx512"])
def test_valgrind_sees_no_use_of_a_secret(backend):
    with Driver(f"valgrind/{backend}") as driver:
        for bits in (256, 384, 521):
            for request in secret_requests(driver, bits):
                driver.get(*request)
