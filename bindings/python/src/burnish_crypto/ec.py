"""ECDSA and ECDH on P-256, P-384 and P-521."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Self

from . import _native
from ._formats import COMPRESSED, RAW, SEC1_DER, Encoding, Formats, PrivateFormat, PublicFormat, files
from ._keys import DETERMINISTIC, Buffer, Key, PrivateKey, PublicKey, expect
from .hashes import HashAlgorithm
from .utils import Prehashed, _flags_and_hash

__all__ = [
    "ECDH",
    "ECDSA",
    "SECP256R1",
    "SECP384R1",
    "SECP521R1",
    "EllipticCurve",
    "EllipticCurvePrivateKey",
    "EllipticCurvePrivateNumbers",
    "EllipticCurvePublicKey",
    "EllipticCurvePublicNumbers",
    "derive_private_key",
    "generate_private_key",
]


@dataclass(frozen=True)
class EllipticCurve:
    name: ClassVar[str]
    key_size: ClassVar[int]
    _algorithm: ClassVar[str]

    def _encode(self, number: int) -> bytes:
        if not 0 <= expect(number, int, "a number") < 1 << self.key_size:
            raise ValueError(f"a number is out of range for {self.name}")
        return number.to_bytes((self.key_size + 7) // 8)


class SECP256R1(EllipticCurve):
    name, key_size, _algorithm = "secp256r1", 256, "P-256"


class SECP384R1(EllipticCurve):
    name, key_size, _algorithm = "secp384r1", 384, "P-384"


class SECP521R1(EllipticCurve):
    name, key_size, _algorithm = "secp521r1", 521, "P-521"


_CURVES = {curve._algorithm: curve for curve in (SECP256R1(), SECP384R1(), SECP521R1())}


class ECDH:
    """Names the algorithm in `exchange`."""


class ECDSA:
    """Signing is hedged, or with `deterministic_signing` follows RFC 6979. Signatures are DER."""

    def __init__(self, algorithm: HashAlgorithm | Prehashed, deterministic_signing: bool = False) -> None:
        flags, digest = _flags_and_hash(algorithm)
        self._flags, self._hash = flags | (DETERMINISTIC if deterministic_signing else 0), digest._number
        self._algorithm = algorithm

    @property
    def algorithm(self) -> HashAlgorithm | Prehashed:
        return self._algorithm

    @property
    def deterministic_signing(self) -> bool:
        return bool(self._flags & DETERMINISTIC)


class _OnCurve(Key):
    __slots__ = ()

    @property
    def curve(self) -> EllipticCurve:
        return _CURVES[_native.describe(self._handle)[0]]

    @property
    def key_size(self) -> int:
        return self.curve.key_size


class EllipticCurvePublicKey(PublicKey, _OnCurve):
    __slots__ = ()
    _formats: ClassVar[Formats] = PublicKey._formats | {
        (Encoding.X962, PublicFormat.UncompressedPoint): RAW,
        (Encoding.X962, PublicFormat.CompressedPoint): COMPRESSED,
    }

    @classmethod
    def from_encoded_point(cls, curve: EllipticCurve, data: Buffer) -> Self:
        return cls._of(_native.from_raw(expect(curve, EllipticCurve, "curve")._algorithm, False, data))

    def verify(self, signature: Buffer, data: Buffer, signature_algorithm: ECDSA) -> None:
        scheme = expect(signature_algorithm, ECDSA, "signature_algorithm")
        _native.verify(self._handle, data, scheme._flags, scheme._hash, 0, b"", signature)

    def public_numbers(self) -> EllipticCurvePublicNumbers:
        both = _native.export(self._handle, RAW)[1:]
        half = len(both) // 2
        return EllipticCurvePublicNumbers(
            int.from_bytes(both[:half]), int.from_bytes(both[half:]), self.curve
        )


class EllipticCurvePrivateKey(PrivateKey, _OnCurve):
    __slots__ = ()
    _formats: ClassVar[Formats] = PrivateKey._formats | files(PrivateFormat.TraditionalOpenSSL, SEC1_DER)

    def public_key(self) -> EllipticCurvePublicKey:
        return EllipticCurvePublicKey._of(_native.public_half(self._handle))

    def sign(self, data: Buffer, signature_algorithm: ECDSA) -> bytes:
        scheme = expect(signature_algorithm, ECDSA, "signature_algorithm")
        return _native.sign(self._handle, data, scheme._flags, scheme._hash, 0, b"")

    def exchange(self, algorithm: ECDH, peer_public_key: EllipticCurvePublicKey) -> bytes:
        expect(algorithm, ECDH, "algorithm")
        peer = expect(peer_public_key, EllipticCurvePublicKey, "peer_public_key")
        return _native.exchange(self._handle, peer._handle)

    def private_numbers(self) -> EllipticCurvePrivateNumbers:
        value = int.from_bytes(_native.export(self._handle, RAW))
        return EllipticCurvePrivateNumbers(value, self.public_key().public_numbers())


@dataclass(frozen=True)
class EllipticCurvePublicNumbers:
    x: int
    y: int
    curve: EllipticCurve

    def public_key(self) -> EllipticCurvePublicKey:
        curve = expect(self.curve, EllipticCurve, "curve")
        return EllipticCurvePublicKey.from_encoded_point(
            curve, b"\4" + curve._encode(self.x) + curve._encode(self.y)
        )


@dataclass(frozen=True)
class EllipticCurvePrivateNumbers:
    private_value: int = field(repr=False)
    public_numbers: EllipticCurvePublicNumbers

    def private_key(self) -> EllipticCurvePrivateKey:
        key = derive_private_key(self.private_value, self.public_numbers.curve)
        if key.public_key().public_numbers() != self.public_numbers:
            raise ValueError("the public numbers are not those of the private value")
        return key


def generate_private_key(curve: EllipticCurve) -> EllipticCurvePrivateKey:
    return EllipticCurvePrivateKey._of(_native.generate(expect(curve, EllipticCurve, "curve")._algorithm))


def derive_private_key(private_value: int, curve: EllipticCurve) -> EllipticCurvePrivateKey:
    scalar = expect(curve, EllipticCurve, "curve")._encode(private_value)
    return EllipticCurvePrivateKey._of(_native.from_raw(curve._algorithm, True, scalar))
