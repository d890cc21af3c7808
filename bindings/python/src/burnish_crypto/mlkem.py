"""ML-KEM (FIPS 203)."""

from __future__ import annotations

from . import _native
from ._keys import Buffer, Public, RawPublicKey, SeededPrivateKey

__all__ = [
    "MLKEM512PrivateKey",
    "MLKEM512PublicKey",
    "MLKEM768PrivateKey",
    "MLKEM768PublicKey",
    "MLKEM1024PrivateKey",
    "MLKEM1024PublicKey",
]


class _PublicKey(RawPublicKey):
    __slots__ = ()

    def encapsulate(self) -> tuple[bytes, bytes]:
        """The shared secret, and the ciphertext."""
        return _native.encapsulate(self._handle)


class _PrivateKey(SeededPrivateKey[Public]):
    __slots__ = ()

    def decapsulate(self, ciphertext: Buffer) -> bytes:
        """A forged ciphertext is no error: it gives a secret that its sender does not know."""
        return _native.decapsulate(self._handle, ciphertext)


class MLKEM512PublicKey(_PublicKey):
    __slots__ = ()
    _algorithm = "ML-KEM-512"


class MLKEM512PrivateKey(_PrivateKey[MLKEM512PublicKey], public=MLKEM512PublicKey):
    __slots__ = ()


class MLKEM768PublicKey(_PublicKey):
    __slots__ = ()
    _algorithm = "ML-KEM-768"


class MLKEM768PrivateKey(_PrivateKey[MLKEM768PublicKey], public=MLKEM768PublicKey):
    __slots__ = ()


class MLKEM1024PublicKey(_PublicKey):
    __slots__ = ()
    _algorithm = "ML-KEM-1024"


class MLKEM1024PrivateKey(_PrivateKey[MLKEM1024PublicKey], public=MLKEM1024PublicKey):
    __slots__ = ()
