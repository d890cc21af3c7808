"""A DER sequence of numbers: an RSA key, or an ECDSA signature. Python's numbers are not constant-time."""

from __future__ import annotations

from ._keys import expect

INTEGER, SEQUENCE = 0x02, 0x30


def _element(tag: int, content: bytes) -> bytes:
    size = len(content)
    digits = size.to_bytes((size.bit_length() + 7) // 8)
    return bytes([tag]) + (bytes([size]) if size < 0x80 else bytes([0x80 + len(digits)]) + digits) + content


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The first element's content, and what follows it. The caller checks the rest by encoding again."""
    size, start = int.from_bytes(data[1:2]), 2
    if size >= 0x80:
        start += size - 0x80
        size = int.from_bytes(data[2:start])
    return data[start : start + size], data[start + size :]


def _integer(number: int) -> bytes:
    if expect(number, int, "a number") < 0:
        raise ValueError("a number is negative")
    return _element(INTEGER, number.to_bytes(number.bit_length() // 8 + 1))


def encode(*numbers: int) -> bytes:
    return _element(SEQUENCE, b"".join(map(_integer, numbers)))


def decode(data: bytes, count: int) -> list[int]:
    numbers, rest = [], _split(data)[0]
    for _ in range(count):
        content, rest = _split(rest)
        numbers.append(int.from_bytes(content))
    if encode(*numbers) != data:
        raise ValueError(f"the data is not a DER sequence of {count} numbers")
    return numbers
