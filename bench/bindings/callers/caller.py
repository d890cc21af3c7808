"""The Python side of call_overhead.py."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from burnish_crypto import ec, ed25519, hashes, mldsa, mlkem, padding, rsa, x25519

MESSAGE = bytes(32)
Calls = dict[str, Callable[[], object]]


def signing(key: Any, *scheme: object) -> Calls:
    signature = key.sign(MESSAGE, *scheme)
    return {
        "sign": partial(key.sign, MESSAGE, *scheme),
        "verify": partial(key.public_key().verify, signature, MESSAGE, *scheme),
    }


def with_new_keys(algorithm: str) -> Calls:
    if algorithm == "RSA-2048":
        return signing(rsa.generate_private_key(65537, 2048), padding.PKCS1v15(), hashes.SHA256())
    if algorithm == "Ed25519":
        return signing(ed25519.Ed25519PrivateKey.generate())
    if algorithm == "ML-DSA-65":
        return signing(mldsa.MLDSA65PrivateKey.generate())
    if algorithm == "X25519":
        montgomery = x25519.X25519PrivateKey.generate()
        return {"exchange": partial(montgomery.exchange, montgomery.public_key())}
    if algorithm == "ML-KEM-1024":
        kem = mlkem.MLKEM1024PrivateKey.generate()
        encapsulate = kem.public_key().encapsulate
        return {"encapsulate": encapsulate, "decapsulate": partial(kem.decapsulate, encapsulate()[1])}
    key = ec.generate_private_key(getattr(ec, f"SECP{algorithm.removeprefix('P-')}R1")())
    exchange = partial(key.exchange, ec.ECDH(), key.public_key())
    return signing(key, ec.ECDSA(hashes.SHA256())) | {"exchange": exchange}


def main() -> None:
    calls: Calls = {}
    for operation, count in map(str.split, sys.stdin):
        algorithm, verb = operation.split("/")
        if verb == "keys":
            calls = with_new_keys(algorithm) | {"keys": lambda: None}
        call = calls[verb]
        start = time.perf_counter_ns()
        for _ in range(int(count)):
            call()
        print(time.perf_counter_ns() - start, flush=True)


if __name__ == "__main__":
    main()
