"""How a key is written out."""

from __future__ import annotations

from enum import Enum


class Encoding(Enum):
    PEM = "PEM"
    DER = "DER"
    Raw = "Raw"
    X962 = "ANSI X9.62"


class PrivateFormat(Enum):
    PKCS8 = "PKCS8"
    TraditionalOpenSSL = "TraditionalOpenSSL"
    Raw = "Raw"


class PublicFormat(Enum):
    SubjectPublicKeyInfo = "SubjectPublicKeyInfo"
    PKCS1 = "PKCS1"
    Raw = "Raw"
    CompressedPoint = "CompressedPoint"
    UncompressedPoint = "UncompressedPoint"


class NoEncryption:
    """The only choice: the library has no ciphers."""


# The numbers of any_key.h and burnish.h. Each format's PEM form comes next after its DER form.
COMPRESSED, RAW, DER, PKCS1_DER, SEC1_DER = -1, 0, 1, 3, 7

Formats = dict[tuple[Encoding, PrivateFormat | PublicFormat], int]


def files(format: PrivateFormat | PublicFormat, der: int) -> Formats:
    return {(Encoding.DER, format): der, (Encoding.PEM, format): der + 1}
