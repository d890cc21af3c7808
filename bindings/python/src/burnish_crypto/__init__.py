"""RSA, X25519, Ed25519, the NIST curves, ML-KEM and ML-DSA from libburnish, shaped like pyca/cryptography."""

from . import ec, ed25519, exceptions, hashes, mldsa, mlkem, padding, rsa, serialization, utils, x25519
from ._native import backend

__all__ = [
    "backend",
    "ec",
    "ed25519",
    "exceptions",
    "hashes",
    "mldsa",
    "mlkem",
    "padding",
    "rsa",
    "serialization",
    "utils",
    "x25519",
]
