"""RSA from 2048 to 8192 bits: PKCS#1 v1.5 and PSS signatures, and OAEP."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from . import _der, _keys, _native
from ._formats import PKCS1_DER, Formats, PrivateFormat, PublicFormat, files
from ._keys import Buffer, PrivateKey, PublicKey, expect
from .exceptions import UnsupportedAlgorithm
from .hashes import HashAlgorithm
from .padding import OAEP, PSS, AsymmetricPadding, PKCS1v15
from .utils import Prehashed, _flags_and_hash

__all__ = ["RSAPrivateKey", "RSAPrivateNumbers", "RSAPublicKey", "RSAPublicNumbers", "generate_private_key"]

_ANY_SALT = -1


def _scheme(
    key: RSAPrivateKey | RSAPublicKey, padding: AsymmetricPadding, algorithm: HashAlgorithm | Prehashed
) -> tuple[int, int, int]:
    """The flags, the hash and the salt's length."""
    flags, digest = _flags_and_hash(algorithm)
    if isinstance(padding, PKCS1v15):
        return flags, digest._number, 0
    if not isinstance(padding, PSS):
        expect(padding, AsymmetricPadding, "padding")
        raise UnsupportedAlgorithm("a signature's padding is PKCS1v15 or PSS")
    if padding.mgf._algorithm._number != digest._number:
        raise UnsupportedAlgorithm("PSS needs the same hash for MGF1 as for the message")
    salt = padding._salt_length
    if salt is PSS.DIGEST_LENGTH:
        salt = digest.digest_size
    elif salt is PSS.MAX_LENGTH:
        # As in pyca/cryptography, a verifier that names the longest salt takes any.
        longest = (key.key_size + 6) // 8 - digest.digest_size - 2
        salt = longest if isinstance(key, RSAPrivateKey) else _ANY_SALT
    elif salt is PSS.AUTO:
        if isinstance(key, RSAPrivateKey):
            raise ValueError("PSS.AUTO is for verifying only")
        salt = _ANY_SALT
    return flags | _keys.PSS, digest._number, salt


def _oaep(padding: AsymmetricPadding) -> tuple[int, int, bytes]:
    if not isinstance(padding, OAEP):
        expect(padding, AsymmetricPadding, "padding")
        raise UnsupportedAlgorithm("the only padding for encryption is OAEP")
    return padding.algorithm._number, padding.mgf._algorithm._number, padding._label


class RSAPublicKey(PublicKey):
    __slots__ = ()
    _formats: ClassVar[Formats] = PublicKey._formats | files(PublicFormat.PKCS1, PKCS1_DER)

    @property
    def key_size(self) -> int:
        return _native.describe(self._handle)[1]

    def verify(
        self,
        signature: Buffer,
        data: Buffer,
        padding: AsymmetricPadding,
        algorithm: HashAlgorithm | Prehashed,
    ) -> None:
        flags, digest, salt = _scheme(self, padding, algorithm)
        _native.verify(self._handle, data, flags, digest, salt, b"", signature)

    def encrypt(self, plaintext: Buffer, padding: AsymmetricPadding) -> bytes:
        return _native.oaep_encrypt(self._handle, plaintext, *_oaep(padding))

    def public_numbers(self) -> RSAPublicNumbers:
        n, e = _der.decode(_native.export(self._handle, PKCS1_DER), 2)
        return RSAPublicNumbers(e, n)


class RSAPrivateKey(PrivateKey):
    __slots__ = ()
    _formats: ClassVar[Formats] = PrivateKey._formats | files(PrivateFormat.TraditionalOpenSSL, PKCS1_DER)

    @property
    def key_size(self) -> int:
        return _native.describe(self._handle)[1]

    def public_key(self) -> RSAPublicKey:
        return RSAPublicKey._of(_native.public_half(self._handle))

    def sign(self, data: Buffer, padding: AsymmetricPadding, algorithm: HashAlgorithm | Prehashed) -> bytes:
        return _native.sign(self._handle, data, *_scheme(self, padding, algorithm), b"")

    def decrypt(self, ciphertext: Buffer, padding: AsymmetricPadding) -> bytes:
        return _native.oaep_decrypt(self._handle, ciphertext, *_oaep(padding))

    def private_numbers(self) -> RSAPrivateNumbers:
        _, n, e, d, p, q, dmp1, dmq1, iqmp = _der.decode(_native.export(self._handle, PKCS1_DER), 9)
        return RSAPrivateNumbers(p, q, d, dmp1, dmq1, iqmp, RSAPublicNumbers(e, n))


@dataclass(frozen=True)
class RSAPublicNumbers:
    e: int
    n: int

    def public_key(self) -> RSAPublicKey:
        return RSAPublicKey._of(_native.load(False, _der.encode(self.n, self.e)))


@dataclass(frozen=True, repr=False)
class RSAPrivateNumbers:
    p: int
    q: int
    d: int
    dmp1: int
    dmq1: int
    iqmp: int
    public_numbers: RSAPublicNumbers

    def private_key(self) -> RSAPrivateKey:
        public = self.public_numbers
        file = _der.encode(0, public.n, public.e, self.d, self.p, self.q, self.dmp1, self.dmq1, self.iqmp)
        return RSAPrivateKey._of(_native.load(True, file))


def generate_private_key(public_exponent: int, key_size: int) -> RSAPrivateKey:
    if public_exponent != 65537:
        raise ValueError("public_exponent must be 65537")
    if not 2048 <= expect(key_size, int, "key_size") <= 8192:
        raise ValueError("key_size must be from 2048 to 8192")
    return RSAPrivateKey._of(_native.generate("RSA", key_size))
