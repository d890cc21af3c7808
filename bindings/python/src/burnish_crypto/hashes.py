"""Names for hashes. To compute one, use hashlib."""

from __future__ import annotations

from typing import ClassVar


class HashAlgorithm:
    name: ClassVar[str]
    digest_size: ClassVar[int]
    _number: ClassVar[int]


class SHA1(HashAlgorithm):
    """For OAEP and for verifying old signatures. Signing refuses it."""

    name, digest_size, _number = "sha1", 20, 160


class SHA224(HashAlgorithm):
    name, digest_size, _number = "sha224", 28, 224


class SHA256(HashAlgorithm):
    name, digest_size, _number = "sha256", 32, 256


class SHA384(HashAlgorithm):
    name, digest_size, _number = "sha384", 48, 384


class SHA512(HashAlgorithm):
    name, digest_size, _number = "sha512", 64, 512


class SHA3_224(HashAlgorithm):  # noqa: N801
    name, digest_size, _number = "sha3-224", 28, 3224


class SHA3_256(HashAlgorithm):  # noqa: N801
    name, digest_size, _number = "sha3-256", 32, 3256


class SHA3_384(HashAlgorithm):  # noqa: N801
    name, digest_size, _number = "sha3-384", 48, 3384


class SHA3_512(HashAlgorithm):  # noqa: N801
    name, digest_size, _number = "sha3-512", 64, 3512
