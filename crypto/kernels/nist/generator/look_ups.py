"""point = entry `index` of a table of `count` points. All are read, and all but one masked away."""

from __future__ import annotations

from aarch64_listing import Listing
from aarch64_listing import at as neon_at
from machine import WORD_BYTES
from x86_64_listing import Code, at, op

_ENTRIES_A_TRIP = 4


def _offsets(words: int, vector_bytes: int) -> list[int]:
    """If the vectors do not fit an entry, the last two overlap."""
    last = WORD_BYTES * words - vector_bytes
    return [*range(0, last, vector_bytes), last]


def _x86_64_loop(label: str, words: int, body: Code) -> Code:
    yield f"{label}:"
    yield from body
    yield op("add", "rsi", _ENTRIES_A_TRIP * WORD_BYTES * words)
    yield op("sub", "rdx", _ENTRIES_A_TRIP)
    yield op("jnz", label)


def sse2(name: str, words: int) -> Code:
    parts = {offset: f"xmm{number}" for number, offset in enumerate(_offsets(words, 16))}
    left, minus_one, mask, masked = (f"xmm{number}" for number in range(12, 16))

    def trip() -> Code:
        for entry in range(_ENTRIES_A_TRIP):
            yield op("pxor", mask, mask)
            yield op("pcmpeqd", mask, left)
            yield op("paddd", left, minus_one)
            for offset, part in parts.items():
                yield op("movdqu", masked, at("rsi", WORD_BYTES * words * entry + offset))
                yield op("pand", masked, mask)
                yield op("por", part, masked)

    yield op("movd", left, "ecx")
    yield op("pshufd", left, left, 0)
    yield op("pcmpeqd", minus_one, minus_one)
    yield from (op("pxor", part, part) for part in parts.values())
    yield from _x86_64_loop(f".L{name}_next", words, trip())
    yield from (op("movdqu", at("rdi", offset), part) for offset, part in parts.items())


def avx2(name: str, words: int) -> Code:
    parts = {offset: f"ymm{number}" for number, offset in enumerate(_offsets(words, 32))}
    zero, left, minus_one, mask, masked = (f"ymm{number}" for number in range(11, 16))

    def trip() -> Code:
        for entry in range(_ENTRIES_A_TRIP):
            yield op("vpcmpeqd", mask, left, zero)
            yield op("vpaddd", left, left, minus_one)
            for offset, part in parts.items():
                yield op("vpand", masked, mask, at("rsi", WORD_BYTES * words * entry + offset))
                yield op("vpor", part, part, masked)

    yield op("vmovd", "xmm0", "ecx")
    yield op("vpbroadcastd", left, "xmm0")
    yield op("vpcmpeqd", minus_one, minus_one, minus_one)
    yield from (op("vpxor", each, each, each) for each in (zero, *parts.values()))
    yield from _x86_64_loop(f".L{name}_next", words, trip())
    yield from (op("vmovdqu", at("rdi", offset), part) for offset, part in parts.items())
    yield op("vzeroupper")


def neon(out: Listing, name: str, words: int) -> None:
    parts = {offset: out.compute_lanes("movi", "2d", "#0") for offset in _offsets(words, 16)}
    left, one = out.compute_lanes("dup", "4s", "w3"), out.compute_lanes("movi", "4s", "#1")
    out.label(label := f".L{name}_next")
    for entry in range(_ENTRIES_A_TRIP):
        mask = out.compute_lanes("cmeq", "4s", left, "#0")
        out.compute_lanes("sub", "4s", left, one, into=left)
        for offset, part in parts.items():
            candidate = out.load_vector(neon_at("x1", WORD_BYTES * words * entry + offset))
            out.compute_lanes("bit", "16b", candidate, mask, into=part)
    out.emit("add", "x1", "x1", _ENTRIES_A_TRIP * WORD_BYTES * words)
    out.emit("sub", "x2", "x2", _ENTRIES_A_TRIP)
    out.emit("cbnz", "x2", label)
    for offset, part in parts.items():
        out.store_vector(part, neon_at("x0", offset))
