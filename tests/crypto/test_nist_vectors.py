"""Published vectors for P-256, P-384 and P-521."""

import pytest
from support.library import HASHES, wycheproof
from support.weierstrass import BY_HASH, SIZES

unhex = bytes.fromhex


def cases(pattern):
    return [(group, case) for _, groups in wycheproof(pattern) for group in groups for case in group["tests"]]


@pytest.mark.parametrize("bits", SIZES)
def test_wycheproof_ecdsa(everywhere, bits):
    for group, case in cases(f"ecdsa_secp{bits}r1_sha???_test"):
        pk = everywhere.get("nist_load", bits, False, group["publicKeyPem"].encode())
        assert pk.hex() == group["publicKey"]["uncompressed"]
        status, (sig,) = everywhere.ask("nist_from_der", bits, unhex(case["sig"]))
        if status == "OK":
            status, _ = everywhere.ask(
                "nist_verify", bits, BY_HASH, HASHES[group["sha"]], pk, unhex(case["msg"]), sig
            )
        assert status == ("OK" if case["result"] == "valid" else "BAD_SIGNATURE"), case["tcId"]


@pytest.mark.parametrize("bits", SIZES)
def test_wycheproof_ecdh(everywhere, bits):
    size = (bits + 7) // 8
    for _, case in cases(f"ecdh_secp{bits}r1_ecpoint_test"):
        sk, point = int(case["private"], 16).to_bytes(size), unhex(case["public"])
        status, (pk,) = everywhere.ask("nist_decode", bits, point)
        assert status == ("INVALID_POINT" if case["result"] == "invalid" else "OK"), case["tcId"]
        reply = everywhere.ask("nist_ecdh", bits, sk, point if len(point) == len(pk) else pk)
        assert reply == (status, [unhex(case["shared"]) if status == "OK" else bytes(size)]), case["tcId"]
