"""Reading key files. Each call takes PEM and DER alike, and gives a key of the file's algorithm."""

from __future__ import annotations

from typing import get_args

from . import _native, ec, ed25519, mldsa, mlkem, rsa, x25519
from ._formats import Encoding, NoEncryption, PrivateFormat, PublicFormat
from ._keys import Buffer
from .exceptions import UnsupportedAlgorithm

__all__ = [
    "Encoding",
    "NoEncryption",
    "PrivateFormat",
    "PrivateKeyTypes",
    "PublicFormat",
    "PublicKeyTypes",
    "load_der_private_key",
    "load_der_public_key",
    "load_pem_private_key",
    "load_pem_public_key",
]

PrivateKeyTypes = (
    rsa.RSAPrivateKey
    | ec.EllipticCurvePrivateKey
    | x25519.X25519PrivateKey
    | ed25519.Ed25519PrivateKey
    | mlkem.MLKEM512PrivateKey
    | mlkem.MLKEM768PrivateKey
    | mlkem.MLKEM1024PrivateKey
    | mldsa.MLDSA44PrivateKey
    | mldsa.MLDSA65PrivateKey
    | mldsa.MLDSA87PrivateKey
)
PublicKeyTypes = (
    rsa.RSAPublicKey
    | ec.EllipticCurvePublicKey
    | x25519.X25519PublicKey
    | ed25519.Ed25519PublicKey
    | mlkem.MLKEM512PublicKey
    | mlkem.MLKEM768PublicKey
    | mlkem.MLKEM1024PublicKey
    | mldsa.MLDSA44PublicKey
    | mldsa.MLDSA65PublicKey
    | mldsa.MLDSA87PublicKey
)


def _by_algorithm(union: object) -> dict[str, type]:
    for_rsa, for_curves, *others = get_args(union)
    return (
        {"RSA": for_rsa} | dict.fromkeys(ec._CURVES, for_curves) | {each._algorithm: each for each in others}
    )


_PRIVATE: dict[str, type[PrivateKeyTypes]] = _by_algorithm(PrivateKeyTypes)
_PUBLIC: dict[str, type[PublicKeyTypes]] = _by_algorithm(PublicKeyTypes)


def load_pem_private_key(data: Buffer, password: Buffer | None = None) -> PrivateKeyTypes:
    if password is not None:
        raise UnsupportedAlgorithm("keys with a password are not supported; decrypt it with `openssl pkey`")
    handle = _native.load(True, data)
    return _PRIVATE[_native.describe(handle)[0]]._of(handle)


def load_pem_public_key(data: Buffer) -> PublicKeyTypes:
    handle = _native.load(False, data)
    return _PUBLIC[_native.describe(handle)[0]]._of(handle)


load_der_private_key = load_pem_private_key
load_der_public_key = load_pem_public_key
