"""Signing a digest, and the two numbers of an ECDSA signature."""

from __future__ import annotations

from . import _der
from ._keys import DIGEST, Buffer, expect
from .hashes import HashAlgorithm

__all__ = ["Prehashed", "decode_dss_signature", "encode_dss_signature"]


class Prehashed:
    """In place of a hash: the data is its digest already."""

    def __init__(self, algorithm: HashAlgorithm) -> None:
        self._algorithm = expect(algorithm, HashAlgorithm, "algorithm")
        self.digest_size = algorithm.digest_size


def _flags_and_hash(algorithm: HashAlgorithm | Prehashed) -> tuple[int, HashAlgorithm]:
    if isinstance(algorithm, Prehashed):
        return DIGEST, algorithm._algorithm
    return 0, expect(algorithm, HashAlgorithm, "algorithm")


def decode_dss_signature(signature: Buffer) -> tuple[int, int]:
    r, s = _der.decode(bytes(memoryview(signature)), 2)
    return r, s


def encode_dss_signature(r: int, s: int) -> bytes:
    return _der.encode(r, s)
