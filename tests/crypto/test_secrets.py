"""Secrets steer no branch or address, are wiped, and may be used by many threads."""

import struct

import pytest
from support.library import NATIVE_BACKENDS, ROOT, Driver
from support.rsa_keys import key, pem

from burnish.contract import load_contracts

CONTRACT = ROOT / "crypto/burnish.contract"
STACK = 128 * 1024


# Valgrind does not run AVX-512.
@pytest.mark.parametrize("backend", [name for name in NATIVE_BACKENDS if name != "avx512"])
def test_valgrind_sees_no_use_of_a_secret(backend):
    with Driver(f"valgrind/{backend}") as driver:
        for k in (key(), key(1536, 1024)):
            driver.get("rsa_load_private", pem("PRIVATE KEY", k.pkcs8))
            driver.get("rsa_sign_pkcs1", False, 256, b"message", k.size)
            driver.get("rsa_sign_pss", False, 512, b"message", k.size, 64)
            ciphertext = driver.get("rsa_encrypt", 256, 160, b"label", b"message", k.size)
            driver.get("rsa_decrypt", 256, 160, b"label", ciphertext, k.size)
            assert driver.ask("rsa_decrypt", 256, 160, b"", ciphertext, k.size).status == "BAD_CIPHERTEXT"
            driver.get("rsa_save", True, 2, 8192)


def test_valgrind_sees_no_use_of_a_secret_in_key_generation():
    with Driver("valgrind/portable") as driver:
        driver.get("set_randomness", 1, 1)
        driver.get("rsa_generate", 2048)


def test_valgrind_does_see_a_planted_use():
    driver = Driver("valgrind/")
    driver.get("branch_on_secret", b"\1")
    assert driver.close() == 9


def test_nothing_is_left_on_the_stack(everywhere):
    k = key(4423, 1024)
    everywhere.get("rsa_load_private", key().pkcs1)
    ciphertext = everywhere.get("rsa_encrypt", 256, 256, b"", b"secret", 256)
    for request in [
        ("rsa_sign_pss", False, 512, b"message", 256, 64),
        ("rsa_decrypt", 256, 256, b"", ciphertext, 256),
        ("rsa_save", True, 2, 8192),
        ("rsa_load_private", pem("PRIVATE KEY", k.pkcs8)),
        ("rsa_sign_pkcs1", False, 256, b"message", k.size),
    ]:
        # The first call has the dynamic linker's frames below it.
        everywhere.get(*request)
        stack = everywhere.get("show_stack", STACK, *request)
        used = stack.lstrip(b"\xa5")
        assert len(used) < 80 * 1024
        # All that stays is the wipe's own return addresses at the bottom, and the callers' frames at the top.
        assert not any(used[128:-768])
        limbs = [number.to_bytes(1024, "little")[:8] for number in (*k[2:], *key()[2:])]
        assert not any(limb in used for limb in limbs)


def test_a_freed_key_is_wiped():
    with Driver() as driver:
        for request, is_wiped in [
            (("rsa_load_private", key().pkcs1), True),
            (("rsa_load_public", key().public), False),
        ]:
            driver.get(*request)
            driver.ask("rsa_load_private", b"")
            assert (driver.ask("left_at_free").number == 0) == is_wiped


def test_one_key_serves_many_threads():
    with Driver("threads/") as driver:
        driver.get("rsa_load_private", key().pkcs1)
        assert driver.ask("rsa_threads").number == 8


def test_the_contract_has_the_layout_of_the_c():
    with Driver() as driver:
        size, *public = (word for (word,) in struct.iter_unpack("<Q", driver.get("rsa_layout")))
    region = load_contracts(str(CONTRACT), [])["burnish_rsa_sign_pkcs1"].regions({})["key"]
    assert region.count == size
    assert [offset for span in region.public for offset in range(span.start, span.stop, 8)] == public
