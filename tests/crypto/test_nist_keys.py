"""Key files of P-256, P-384 and P-521."""

import functools
import itertools
import re

import cryptography_vectors
import pytest
from support.library import built, run
from support.pem_edits import EDITS
from support.rsa_keys import element, integers, key, pem
from support.weierstrass import (
    DER,
    OPENSSL_NAMES,
    PEM,
    SEC1_DER,
    SEC1_PEM,
    SIZES,
    curve_of,
    every_curve,
    written,
)

OPENSSL_WRITES = {
    (True, DER): "pkcs8 -topk8 -nocrypt -outform DER",
    (True, PEM): "pkey",
    (True, SEC1_DER): "ec -outform DER",
    (True, SEC1_PEM): "ec",
    (False, DER): "pkey -pubout -outform DER",
    (False, PEM): "pkey -pubout",
}
EC_PUBLIC_KEY, P256, P384 = (
    element(6, bytes.fromhex(each)) for each in ("2a8648ce3d0201", "2a8648ce3d030107", "2b81040022")
)


def openssl(command, given=b""):
    return run("openssl", *command.split(), input=given)


@functools.cache
def new_file(name):
    """It starts with a block of EC PARAMETERS."""
    return openssl(f"ecparam -genkey -name {OPENSSL_NAMES.get(name, name)}")


def curve_name(driver, file):
    name = driver.get("key_curve", file)
    return name and name.decode()


def refusal(driver, bits, is_private, file):
    status, (output,) = driver.ask("nist_load", bits, is_private, file)
    assert not any(output)
    return status


def sec1(secret, parameters=P256, point=None):
    tagged = [
        element(0xA0, parameters) if parameters else b"",
        element(0xA1, element(3, b"\0", point)) if point else b"",
    ]
    return element(0x30, element(2, b"\1"), element(4, secret), *tagged)


def pkcs8(inner, point=None):
    version, public = (b"\1", element(0x81, b"\0", point)) if point else (b"\0", b"")
    return element(0x30, element(2, version), element(0x30, EC_PUBLIC_KEY, P256), element(4, inner), public)


def public_info(point, parameters=P256):
    return element(0x30, element(0x30, EC_PUBLIC_KEY, parameters), element(3, b"\0", point))


@every_curve
def test_files_are_byte_for_byte_those_of_openssl(driver, bits):
    assert new_file(bits).startswith(b"-----BEGIN EC PARAMETERS")
    sk = driver.get("nist_load", bits, True, new_file(bits))
    pk = driver.get("nist_public_key", bits, sk)
    for (is_private, form), command in OPENSSL_WRITES.items():
        theirs, value = openssl(command, new_file(bits)), sk if is_private else pk
        assert driver.get("nist_load", bits, is_private, theirs) == value
        assert driver.ask("nist_save", bits, is_private, form, 0, value).number == len(theirs)
        assert driver.get("nist_save", bits, is_private, form, len(theirs), value) == theirs
        assert curve_name(driver, theirs) == f"P-{bits}"


@every_curve
def test_every_form_that_openssl_writes(driver, bits):
    sk = driver.get("nist_load", bits, True, new_file(bits))
    pk = driver.get("nist_public_key", bits, sk)
    for options in (
        "-conv_form compressed",
        "-conv_form hybrid",
        "-no_public",
        "-text",
        "-param_enc explicit",
        "-param_enc explicit -conv_form compressed",
    ):
        file = openssl(f"ec {options}", new_file(bits))
        for private in (file, openssl("pkey", file)):
            assert driver.get("nist_load", bits, True, private) == sk
            assert curve_name(driver, private) == f"P-{bits}"
        reply = driver.ask("nist_load", bits, False, openssl(f"ec -pubout {options}", new_file(bits)))
        # RFC 5480 forbids the hybrid form in a public key.
        assert reply == (("INVALID_POINT", [bytes(len(pk))]) if "hybrid" in options else ("OK", [pk]))


def test_pem_as_people_have_it(driver):
    for is_private, file in [
        (True, new_file(521)),
        (True, openssl("pkey", new_file(521))),
        (False, openssl("pkey -pubout", new_file(521))),
    ]:
        expected = driver.get("nist_load", 521, is_private, file)
        for name, edit in EDITS.items():
            assert driver.get("nist_load", 521, is_private, edit(file)) == expected, name


def test_a_bundle_gives_the_key_of_the_right_curve(driver):
    bundle = pem("PRIVATE KEY", key().pkcs8) + b"".join(map(new_file, ("secp256k1", *SIZES)))
    for bits in SIZES:
        assert driver.get("nist_load", bits, True, bundle) == driver.get(
            "nist_load", bits, True, new_file(bits)
        )
    assert curve_name(driver, bundle) == "secp256k1"


def test_optional_and_repeated_parts(driver):
    sk = bytes(2) + b"k" * 30
    pk, other = (driver.get("nist_public_key", 256, each) for each in (sk, sk[::-1]))
    compressed = driver.get("nist_compress", 256, pk)
    for file in [
        # Some writers drop leading zeros, and some add one as for an integer.
        *(sec1(secret, point=pk) for secret in (sk[2:], b"\0" + sk)),
        pkcs8(sec1(sk, None)),
        pkcs8(sec1(sk, point=pk), compressed),
    ]:
        assert driver.get("nist_load", 256, True, file) == sk
    negated = bytes([compressed[0] ^ 1]) + compressed[1:]
    for file, status in [
        *((sec1(sk, point=point), "KEY_INCONSISTENT") for point in (other, negated, pk[:-1], b"\0")),
        (pkcs8(sec1(sk, point=pk), other), "KEY_INCONSISTENT"),
        (pkcs8(sec1(sk, P384)), "KEY_INCONSISTENT"),
        *((sec1(secret), "KEY_OUT_OF_RANGE") for secret in (b"", bytes(32), b"\xff" * 32, b"\1" + sk)),
        (sec1(sk, None), "KEY_WRONG_CURVE"),
        (sec1(sk).replace(b"\2\1\1", b"\2\1\2"), "KEY_BAD_DER"),
        (pkcs8(sec1(sk) + b"\0"), "KEY_BAD_DER"),
        (pkcs8(sk), "KEY_BAD_DER"),
    ]:
        assert refusal(driver, 256, True, file) == status


def test_a_key_on_another_curve_is_refused_by_name(driver):
    listed = re.findall(r"^ +(\w+) *:", openssl("ecparam -list_curves").decode(), re.MULTILINE)
    names = [name for name in listed if name.startswith(("sec", "prime", "brainpool", "SM2"))]
    assert {"secp256k1", "brainpoolP256r1"} < set(names)
    usual = {"prime192v1": "P-192", "secp224r1": "P-224"} | {OPENSSL_NAMES[n]: f"P-{n}" for n in SIZES}
    for name in names:
        file = public_info(b"\4", openssl(f"ecparam -name {name} -outform DER"))
        assert curve_name(driver, file) == usual.get(name, name)
    for name, command in itertools.product(
        ("secp256k1", "brainpoolP256r1", 384), ("ec", "pkey", "pkey -pubout")
    ):
        file = openssl(command, new_file(name))
        assert refusal(driver, 256, "pubout" not in command, file) == "KEY_WRONG_CURVE"
        assert curve_name(driver, file) == ("P-384" if name == 384 else name)
    for parameters in (b"", element(5), element(6, b"*\3"), P256 * 2):
        assert refusal(driver, 256, False, public_info(b"\4", parameters)) == "KEY_WRONG_CURVE"
        assert curve_name(driver, public_info(b"\4", parameters)) == "unknown"


def test_explicit_parameters_must_all_be_the_curves(driver):
    """A file with another generator would make its author's key stand for someone else's."""
    curve = curve_of(256)
    point = curve.encoded(curve.base)
    parameters = openssl("ecparam -name prime256v1 -param_enc explicit -no_seed -outform DER")
    assert driver.get("nist_load", 256, False, public_info(point, parameters)) == point
    for index in range(len(parameters)):
        changed = parameters[:index] + bytes([parameters[index] ^ 1]) + parameters[index + 1 :]
        assert refusal(driver, 256, False, public_info(point, changed)) == "KEY_WRONG_CURVE"
    assert curve_name(driver, public_info(point, changed)) == "explicit parameters"


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("EC/high-bit-set.pem", "OK"),
        ("EC/secp256r1-explicit-seed.pem", "OK"),
        ("PKCS8/ec-consistent-curve.pem", "OK"),
        ("PKCS8/ec_private_key.pem", "OK"),
        ("PKCS8/ec-inconsistent-curve.pem", "KEY_INCONSISTENT"),
        ("PKCS8/ec-invalid-version.pem", "KEY_BAD_DER"),
        ("PKCS8/ec_private_key_encrypted.pem", "KEY_ENCRYPTED"),
        ("EC/ec_private_key_non_zero_unused_bits.der", "KEY_BAD_DER"),
        ("EC/secp256k1-explicit-no-seed.pem", "KEY_WRONG_CURVE"),
        ("EC/ec-missing-curve.pem", "KEY_WRONG_CURVE"),
    ],
)
def test_files_of_cryptography_vectors(driver, name, status):
    with cryptography_vectors.open_vector_file(f"asymmetric/{name}", "rb") as file:
        assert driver.ask("nist_load", 256, True, file.read()).status == status


def test_a_bad_file_gets_its_cause(driver):
    private = new_file(256)
    der = openssl("ec -outform DER", private)
    for is_private, file, status in [
        (False, private, "KEY_IS_PRIVATE"),
        (True, openssl("pkey -pubout", private), "KEY_IS_PUBLIC"),
        (True, openssl("ec -aes128 -passout pass:word", private), "KEY_ENCRYPTED"),
        (True, openssl("pkey -aes128 -passout pass:word", private), "KEY_ENCRYPTED"),
        (False, openssl("req -x509 -key /dev/stdin -subj /CN=x", private), "KEY_IS_CERTIFICATE"),
        (True, openssl("ecparam -name prime256v1"), "KEY_NOT_FOUND"),
        (True, openssl("genpkey -algorithm ed25519"), "KEY_WRONG_TYPE"),
        (True, key().pkcs1, "KEY_WRONG_TYPE"),
        (False, key().public, "KEY_WRONG_TYPE"),
        (False, public_info(b"\0"), "INVALID_POINT"),
        *((True, der[:end], "KEY_TRUNCATED") for end in range(1, len(der), 7)),
    ]:
        assert refusal(driver, 256, is_private, file) == status
    assert [curve_name(driver, file) for file in (b"", key().pkcs8)] == [None, None]


def test_a_failed_save_leaves_zeros(driver):
    sk = b"k" * 32
    pk = driver.get("nist_public_key", 256, sk)
    for is_private, form, capacity, value, status in [
        (False, SEC1_DER, 200, pk, "UNKNOWN_FORMAT"),
        (True, 3, 200, sk, "UNKNOWN_FORMAT"),
        (True, SEC1_DER, 120, sk, "OUTPUT_LENGTH"),
        (True, DER, 200, bytes(32), "KEY_OUT_OF_RANGE"),
    ]:
        reply = driver.ask("nist_save", 256, is_private, form, capacity, value)
        assert reply == (status, [bytes(capacity), bytes(8)])


def test_fuzzing_the_parsers(driver, tmp_path):
    explicit = openssl("ecparam -name prime256v1 -param_enc explicit -outform DER")
    seeds = [sec1(b"k", explicit), public_info(b"\4", element(6, b"+\x81\4\0\n"))]
    for bits in SIZES:
        curve = curve_of(bits)
        sk, pk = curve.bytes_of(1), curve.encoded(curve.base)
        seeds += [pk, driver.get("nist_compress", bits, pk), integers(curve.n - 1, 128)]
        seeds += [
            written(driver, "nist_save", bits, is_private, form, 512, sk if is_private else pk)
            for is_private, form in OPENSSL_WRITES
        ]
    for index, seed in enumerate(seeds):
        (tmp_path / f"seed{index}").write_bytes(seed)
    run(built("sanitizers") / "fuzz_nist", "-seed=1", "-runs=5000", tmp_path, cwd=tmp_path)
