"""What the keys of all algorithms share."""

from __future__ import annotations

from typing import ClassVar, Generic, NoReturn, Self, TypeVar

from . import _native
from ._formats import DER, RAW, Encoding, Formats, NoEncryption, PrivateFormat, PublicFormat, files

Buffer = bytes | bytearray | memoryview
T = TypeVar("T")

# The flags of any_key.h.
DIGEST, PSS, DETERMINISTIC = 1, 2, 4


def expect(value: T, kind: type[object], name: str) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__module__}.{kind.__name__}, not {type(value)}")
    return value


class Key:
    __slots__ = ("__weakref__", "_handle")
    _formats: ClassVar[Formats]
    _handle: _native.Handle

    def __init__(self) -> None:
        raise TypeError(f"{type(self).__name__} is made by generating or loading a key")

    @classmethod
    def _of(cls, handle: _native.Handle) -> Self:
        key = object.__new__(cls)
        key._handle = handle
        return key

    def _export(self, encoding: Encoding, format: PrivateFormat | PublicFormat) -> bytes:
        number = self._formats.get((expect(encoding, Encoding, "encoding"), format))
        if number is None:
            raise ValueError(f"{type(self).__name__} cannot be written as {format} in {encoding}")
        return _native.export(self._handle, number)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{type(self).__name__} cannot be pickled: write it out as bytes")


class PublicKey(Key):
    __slots__ = ()
    _formats: ClassVar[Formats] = files(PublicFormat.SubjectPublicKeyInfo, DER)

    def public_bytes(self, encoding: Encoding, format: PublicFormat) -> bytes:
        return self._export(encoding, expect(format, PublicFormat, "format"))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PublicKey):
            return NotImplemented
        return type(self) is type(other) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> bytes:
        return _native.export(self._handle, DER)


class PrivateKey(Key):
    __slots__ = ()
    _formats: ClassVar[Formats] = files(PrivateFormat.PKCS8, DER)

    def private_bytes(
        self, encoding: Encoding, format: PrivateFormat, encryption_algorithm: NoEncryption
    ) -> bytes:
        expect(encryption_algorithm, NoEncryption, "encryption_algorithm")
        return self._export(encoding, expect(format, PrivateFormat, "format"))


class RawPublicKey(PublicKey):
    """A key that is a string of bytes."""

    __slots__ = ()
    _algorithm: ClassVar[str]
    _formats: ClassVar[Formats] = PublicKey._formats | {(Encoding.Raw, PublicFormat.Raw): RAW}

    @classmethod
    def from_public_bytes(cls, data: Buffer) -> Self:
        return cls._of(_native.from_raw(cls._algorithm, False, data))

    def public_bytes_raw(self) -> bytes:
        return _native.export(self._handle, RAW)

    def _identity(self) -> bytes:
        return self.public_bytes_raw()


class RawPrivateKey(PrivateKey):
    __slots__ = ()
    _algorithm: ClassVar[str]
    _formats: ClassVar[Formats] = PrivateKey._formats | {(Encoding.Raw, PrivateFormat.Raw): RAW}

    @classmethod
    def generate(cls) -> Self:
        return cls._of(_native.generate(cls._algorithm))

    @classmethod
    def _from_raw(cls, data: Buffer) -> Self:
        return cls._of(_native.from_raw(cls._algorithm, True, data))

    def private_bytes_raw(self) -> bytes:
        """For Ed25519, ML-KEM and ML-DSA this is the seed."""
        return _native.export(self._handle, RAW)


Public = TypeVar("Public", bound=RawPublicKey)


class SeededPrivateKey(RawPrivateKey, Generic[Public]):
    __slots__ = ()
    _public_class: type[Public]

    def __init_subclass__(cls, public: type[Public] | None = None) -> None:
        super().__init_subclass__()
        if public is not None:
            cls._public_class, cls._algorithm = public, public._algorithm

    @classmethod
    def from_seed_bytes(cls, data: Buffer) -> Self:
        return cls._from_raw(data)

    def public_key(self) -> Public:
        return self._public_class._of(_native.public_half(self._handle))
