"""Products of 64-bit words on Neon, two at a time."""

from __future__ import annotations

from typing import NamedTuple

from aarch64_listing import Listing


class Halves(NamedTuple):
    """Vectors of the low and of the high 32 bits of two words."""

    low: str
    high: str


class WordProducts:
    """A result is a vector of two low words and one of two high words."""

    def __init__(self, out: Listing) -> None:
        self._out = out
        self._zero = out.compute_lanes("movi", "2d", "#0")

    def split(self, words: str) -> Halves:
        pair = f"{words}.2d"
        return Halves(
            self._out.compute_lanes("xtn", "2s", pair), self._out.compute_lanes("shrn", "2s", pair, "#32")
        )

    def times_word(self, pair: Halves, word: str) -> tuple[str, str]:
        """By lane 0 of `word`. No sum overflows: each is a 32-bit product and at most two 32-bit numbers."""
        out, zero, (low, high) = self._out, f"{self._zero}.4s", (f"{half}.2s" for half in pair)
        bottom = out.compute_lanes("umull", "2d", low, f"{word}.s[0]")
        cross = out.compute_lanes("trn2", "4s", f"{bottom}.4s", zero)
        out.emit("umlal", f"{cross}.2d", high, f"{word}.s[0]")
        middle = out.compute_lanes("trn1", "4s", f"{cross}.4s", zero)
        top = out.compute_lanes("trn2", "4s", f"{cross}.4s", zero)
        out.emit("umlal", f"{middle}.2d", low, f"{word}.s[1]")
        out.emit("umlal", f"{top}.2d", high, f"{word}.s[1]")
        out.emit("usra", f"{top}.2d", f"{middle}.2d", "#32")
        return out.compute_lanes("trn1", "4s", f"{bottom}.4s", f"{middle}.4s"), top

    def squares(self, pair: Halves) -> tuple[str, str]:
        """The cross product counts twice, so it starts at bit 33."""
        out, (low, high) = self._out, (f"{half}.2s" for half in pair)
        bottom = out.compute_lanes("umull", "2d", low, low)
        cross = out.compute_lanes("ushr", "2d", bottom, "#33")
        out.emit("umlal", f"{cross}.2d", low, high)
        top = out.compute_lanes("ushr", "2d", cross, "#31")
        out.emit("umlal", f"{top}.2d", high, high)
        out.emit("sli", f"{bottom}.2d", f"{cross}.2d", "#33")
        return bottom, top
