"""RSA's paddings."""

from __future__ import annotations

from enum import Enum
from typing import Final

from ._keys import expect
from .hashes import HashAlgorithm

__all__ = ["MGF1", "OAEP", "PSS", "AsymmetricPadding", "PKCS1v15"]


class AsymmetricPadding:
    """One of the three below."""


class PKCS1v15(AsymmetricPadding):
    """For signatures only: its encryption cannot avoid being a padding oracle."""


class MGF1:
    def __init__(self, algorithm: HashAlgorithm) -> None:
        self._algorithm = expect(algorithm, HashAlgorithm, "algorithm")


class _Salt(Enum):
    MAX_LENGTH = "MAX_LENGTH"
    DIGEST_LENGTH = "DIGEST_LENGTH"
    AUTO = "AUTO"


class PSS(AsymmetricPadding):
    """MGF1 must use the signature's own hash."""

    MAX_LENGTH: Final = _Salt.MAX_LENGTH
    DIGEST_LENGTH: Final = _Salt.DIGEST_LENGTH
    # For verifying: whatever length the signer chose.
    AUTO: Final = _Salt.AUTO

    def __init__(self, mgf: MGF1, salt_length: int | _Salt) -> None:
        if not isinstance(salt_length, _Salt) and not 0 <= expect(salt_length, int, "salt_length") < 2**31:
            raise ValueError("salt_length is out of range")
        self.mgf = expect(mgf, MGF1, "mgf")
        self._salt_length = salt_length


class OAEP(AsymmetricPadding):
    def __init__(self, mgf: MGF1, algorithm: HashAlgorithm, label: bytes | None) -> None:
        self.mgf = expect(mgf, MGF1, "mgf")
        self.algorithm = expect(algorithm, HashAlgorithm, "algorithm")
        self._label = b"" if label is None else label
