"""X25519 (RFC 7748)."""

from __future__ import annotations

from typing import Self

from . import _native
from ._keys import Buffer, RawPrivateKey, RawPublicKey, expect

__all__ = ["X25519PrivateKey", "X25519PublicKey"]


class X25519PublicKey(RawPublicKey):
    __slots__ = ()
    _algorithm = "X25519"


class X25519PrivateKey(RawPrivateKey):
    __slots__ = ()
    _algorithm = "X25519"

    @classmethod
    def from_private_bytes(cls, data: Buffer) -> Self:
        return cls._from_raw(data)

    def public_key(self) -> X25519PublicKey:
        return X25519PublicKey._of(_native.public_half(self._handle))

    def exchange(self, peer_public_key: X25519PublicKey) -> bytes:
        """A peer's key of low order is a ValueError."""
        return _native.exchange(
            self._handle, expect(peer_public_key, X25519PublicKey, "peer_public_key")._handle
        )
