"""Published vectors for P-256, P-384 and P-521."""

import functools
import hashlib
import re

import cryptography_vectors
import pytest
from support.library import HASHES, wycheproof
from support.weierstrass import BY_HASH, DETERMINISTIC, curve_of, every_curve, written

unhex = bytes.fromhex


def cases(pattern):
    return [(group, case) for _, groups in wycheproof(pattern) for group in groups for case in group["tests"]]


@every_curve
def test_wycheproof_ecdsa(nist_backend, bits):
    for group, case in cases(f"ecdsa_secp{bits}r1_sha???_test"):
        pk = nist_backend.get("nist_load", bits, False, group["publicKeyPem"].encode())
        assert pk.hex() == group["publicKey"]["uncompressed"]
        status, (sig,) = nist_backend.ask("nist_from_der", bits, unhex(case["sig"]))
        if status == "OK":
            status, _ = nist_backend.ask(
                "nist_verify", bits, BY_HASH, HASHES[group["sha"]], pk, unhex(case["msg"]), sig
            )
        assert status == ("OK" if case["result"] == "valid" else "BAD_SIGNATURE"), case["tcId"]


@every_curve
def test_wycheproof_ecdh(nist_backend, bits):
    size = (bits + 7) // 8
    for _, case in cases(f"ecdh_secp{bits}r1_ecpoint_test"):
        sk, point = int(case["private"], 16).to_bytes(size), unhex(case["public"])
        status, (pk,) = nist_backend.ask("nist_decode", bits, point)
        assert status == ("INVALID_POINT" if case["result"] == "invalid" else "OK"), case["tcId"]
        reply = nist_backend.ask("nist_ecdh", bits, sk, point if len(point) == len(pk) else pk)
        assert reply == (status, [unhex(case["shared"]) if status == "OK" else bytes(size)]), case["tcId"]


@functools.cache
def published(name):
    with cryptography_vectors.open_vector_file(f"asymmetric/{name}", "r") as file:
        return file.read()


def records(text):
    found = (dict(re.findall(r"^(\w+) = (.*)", part, re.MULTILINE)) for part in text.split("\n\n"))
    return [record for record in found if record]


def nist_records(name, heading):
    (section,) = re.findall(rf"^\[{heading}\]\n([^[]*)", published(name), re.MULTILINE)
    return records(section)


def numbers(curve, record, *names):
    """None if one is too large to be passed at all."""
    values = [int(record[name], 16) for name in names]
    return curve.bytes_of(*values) if max(values) < 256**curve.size else None


@pytest.mark.known_answers
@every_curve
def test_rfc_6979(everywhere, bits):
    """Signing refuses SHA-1, so for that hash the nonce comes from the layer beneath."""
    curve = curve_of(bits)
    text = published("ECDSA/RFC6979/evppkey_ecdsa_rfc6979.txt").split(f"Title = RFC 6979 P-{bits}")[1]
    text = text.split("Title")[0]
    sk, pk = (everywhere.get("nist_load", bits, is_private, text[:1000].encode()) for is_private in (1, 0))
    vectors = [record for record in records(text) if "DigestSign" in record]
    assert len(vectors) == 10
    for vector in vectors:
        number, msg = HASHES[vector["DigestSign"].replace("SHA", "SHA-")], vector["Input"].strip('"').encode()
        sig = everywhere.get("nist_from_der", bits, unhex(vector["Output"]))
        assert written(everywhere, "nist_to_der", bits, 139, sig) == unhex(vector["Output"])
        everywhere.get("nist_verify", bits, BY_HASH, number, pk, msg, sig)
        if number == HASHES["SHA-1"]:
            inputs = curve.limbs_of(int.from_bytes(sk), int.from_bytes(hashlib.sha1(msg).digest()))
            k = everywhere.get("nist_nonces", bits, number, *inputs)[: curve.size][::-1]
            assert everywhere.get("nist_public_key", bits, k)[1:].startswith(sig[: curve.size])
        else:
            assert everywhere.get("nist_sign", bits, DETERMINISTIC, number, sk, msg) == sig


@every_curve
def test_nist_signatures_with_every_hash(driver, bits):
    curve = curve_of(bits)
    for name, number in HASHES.items():
        vectors = nist_records("ECDSA/FIPS_186-3/SigVer.rsp", f"P-{bits},{name}")
        assert len(vectors) == 15
        for each in vectors:
            pk, sig = b"\4" + numbers(curve, each, "Qx", "Qy"), numbers(curve, each, "R", "S")
            status = driver.ask("nist_verify", bits, 0, number, pk, unhex(each["Msg"]), sig).status
            assert (status == "OK") == each["Result"].startswith("P")


@every_curve
def test_nist_public_key_validation(driver, bits):
    curve, vectors = curve_of(bits), nist_records("ECDSA/FIPS_186-3/PKV.rsp", f"P-{bits}")
    assert len(vectors) == 12
    for each in vectors:
        if point := numbers(curve, each, "Qx", "Qy"):
            status = driver.ask("nist_decode", bits, b"\4" + point).status
            assert status == ("OK" if each["Result"].startswith("P") else "INVALID_POINT")


@pytest.mark.known_answers
@pytest.mark.parametrize(
    ("bits", "heading"), [(256, "EC - SHA256"), (384, "ED - SHA384"), (521, "EE - SHA512")]
)
def test_nist_shared_secrets(everywhere, bits, heading):
    curve = curve_of(bits)
    vectors = nist_records("ECDH/KASValidityTest_ECCStaticUnified_NOKC_ZZOnly_init.fax", heading)
    with_leading_zeros = [each for each in vectors if each["Result"].startswith("P (13")]
    assert with_leading_zeros
    for each in with_leading_zeros:
        sk, peer = numbers(curve, each, "dsIUT"), b"\4" + numbers(curve, each, "QsCAVSx", "QsCAVSy")
        assert everywhere.get("nist_ecdh", bits, sk, peer) == numbers(curve, each, "Z")
