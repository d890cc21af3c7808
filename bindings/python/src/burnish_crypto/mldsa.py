"""ML-DSA (FIPS 204). Signing is hedged."""

from __future__ import annotations

from . import _native
from ._keys import DIGEST, Buffer, Public, RawPublicKey, SeededPrivateKey

__all__ = [
    "MLDSA44PrivateKey",
    "MLDSA44PublicKey",
    "MLDSA65PrivateKey",
    "MLDSA65PublicKey",
    "MLDSA87PrivateKey",
    "MLDSA87PublicKey",
]


class _PublicKey(RawPublicKey):
    __slots__ = ()

    def verify(self, signature: Buffer, data: Buffer, context: Buffer | None = None) -> None:
        _native.verify(self._handle, data, 0, 0, 0, b"" if context is None else context, signature)

    def verify_mu(self, signature: Buffer, mu: Buffer) -> None:
        _native.verify(self._handle, mu, DIGEST, 0, 0, b"", signature)


class _PrivateKey(SeededPrivateKey[Public]):
    __slots__ = ()

    def sign(self, data: Buffer, context: Buffer | None = None) -> bytes:
        return _native.sign(self._handle, data, 0, 0, 0, b"" if context is None else context)

    def sign_mu(self, mu: Buffer) -> bytes:
        """Signs the 64 bytes of an external mu, in which the context is already."""
        return _native.sign(self._handle, mu, DIGEST, 0, 0, b"")


class MLDSA44PublicKey(_PublicKey):
    __slots__ = ()
    _algorithm = "ML-DSA-44"


class MLDSA44PrivateKey(_PrivateKey[MLDSA44PublicKey], public=MLDSA44PublicKey):
    __slots__ = ()


class MLDSA65PublicKey(_PublicKey):
    __slots__ = ()
    _algorithm = "ML-DSA-65"


class MLDSA65PrivateKey(_PrivateKey[MLDSA65PublicKey], public=MLDSA65PublicKey):
    __slots__ = ()


class MLDSA87PublicKey(_PublicKey):
    __slots__ = ()
    _algorithm = "ML-DSA-87"


class MLDSA87PrivateKey(_PrivateKey[MLDSA87PublicKey], public=MLDSA87PublicKey):
    __slots__ = ()
