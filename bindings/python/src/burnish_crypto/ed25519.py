"""Ed25519 (RFC 8032)."""

from __future__ import annotations

from typing import Self

from . import _native
from ._keys import Buffer, RawPrivateKey, RawPublicKey

__all__ = ["Ed25519PrivateKey", "Ed25519PublicKey"]


class Ed25519PublicKey(RawPublicKey):
    __slots__ = ()
    _algorithm = "Ed25519"

    def verify(self, signature: Buffer, data: Buffer) -> None:
        _native.verify(self._handle, data, 0, 0, 0, b"", signature)


class Ed25519PrivateKey(RawPrivateKey):
    __slots__ = ()
    _algorithm = "Ed25519"

    @classmethod
    def from_private_bytes(cls, data: Buffer) -> Self:
        return cls._from_raw(data)

    def public_key(self) -> Ed25519PublicKey:
        return Ed25519PublicKey._of(_native.public_half(self._handle))

    def sign(self, data: Buffer) -> bytes:
        return _native.sign(self._handle, data, 0, 0, 0, b"")
