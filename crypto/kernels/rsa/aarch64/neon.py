"""Products on the vector unit. Neoverse N1 takes 7 cycles for a 64-bit product, and 1 for two 32-bit ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from listing import Buffer, Listing
from neon_words import WordProducts

# A column of 27 products of such digits fits in a lane, so there are no carries until it is complete.
_DIGIT_BITS = 29
_COLUMNS_AT_ONCE = 6


def multiply_halves(out: Listing, z: Buffer, x: Buffer, y: Buffer) -> None:
    """The low half of z is the product of the low halves, in lane 0, and likewise the high, in lane 1."""
    others = _stored_both_ways(out, _digit_pairs(out, y), y)
    columns = _columns(out, list(_digit_pairs(out, x)), others, _digits_of(x), is_square=False)
    _store_words(out, z, _words(out, columns))


def square_halves(out: Listing, z: Buffer, x: Buffer) -> None:
    pairs = list(_digit_pairs(out, x))
    doubled = (out.compute_lanes("add", "4s", f"{pair}.4s", f"{pair}.4s") for pair in pairs)
    columns = _columns(out, pairs, _stored_both_ways(out, doubled, x), _digits_of(x), is_square=True)
    _store_words(out, z, _words(out, columns))


def _digits_of(number: Buffer) -> int:
    """In each half."""
    return -(-32 * len(number) // _DIGIT_BITS)


def _digit_pairs(out: Listing, number: Buffer) -> Iterator[str]:
    """Vectors of an even digit of both halves, and then the next digit of both."""
    low, high = number.halves()
    words: list[str] = []
    for position in range(0, 64 * len(low), 2 * _DIGIT_BITS):
        limb, shift = divmod(position, 64)
        straddles = shift + 2 * _DIGIT_BITS > 64 and limb + 1 < len(low)
        if limb + straddles >= len(words):
            loaded = [f"{out.load_vector(half.at(len(words)))}.2d" for half in (low, high)]
            words += [out.compute_lanes(mnemonic, "2d", *loaded) for mnemonic in ("zip1", "zip2")]
        even = out.compute_lanes("ushr", "2d", f"{words[limb]}.2d", f"#{shift}") if shift else words[limb]
        if straddles:
            out.emit("sli", f"{even}.2d", f"{words[limb + 1]}.2d", f"#{64 - shift}")
        odd = out.compute_lanes("ushr", "2d", f"{even}.2d", f"#{_DIGIT_BITS}")
        pair = out.compute_lanes("uzp1", "4s", f"{even}.4s", f"{odd}.4s")
        out.emit("bic", f"{pair}.4s", f"#{(1 << 32) - (1 << _DIGIT_BITS) >> 24}", "lsl #24")
        yield pair


def _stored_both_ways(out: Listing, pairs: Iterable[str], number: Buffer) -> Buffer:
    """A multiply takes the same half of both operands, so odd columns need each pair swapped."""
    stored = out.scratch(2 * (_digits_of(number) + 1) // 4 * 4)
    for index, pair in enumerate(pairs):
        out.store_vector(pair, stored.at(4 * index))
        swapped = out.compute_lanes("ext", "16b", f"{pair}.16b", f"{pair}.16b", "#8")
        out.store_vector(swapped, stored.at(4 * index + 2))
    return stored


def _columns(
    out: Listing, pairs: list[str], others: Buffer, digits: int, *, is_square: bool
) -> Iterator[str]:
    """For each k, the sum of x[i] * y[k - i]. In a square, y is 2 x and only i < k - i is taken from it."""
    for first in range(0, 2 * digits - 1, _COLUMNS_AT_ONCE):
        group = range(first, min(first + _COLUMNS_AT_ONCE, 2 * digits - 1))
        load = cache(out.load_vector)
        sums: dict[int, str] = {}
        for j, column in ((j, column) for j in range(digits) for column in group):
            i = column - j
            if 0 <= i < (j + 1 if is_square else digits):
                is_diagonal = is_square and i == j
                other = pairs[i // 2] if is_diagonal else load(others.at(j // 2 * 4 + column % 2 * 2))
                mnemonic = "umlal" if column in sums else "umull"
                suffix, shape = ("2", "4s") if i % 2 else ("", "2s")
                total = sums.setdefault(column, out.vector())
                out.emit(mnemonic + suffix, f"{total}.2d", f"{pairs[i // 2]}.{shape}", f"{other}.{shape}")
        yield from (sums[column] for column in group)


def _words(out: Listing, columns: Iterator[str]) -> Iterator[str]:
    """Carry from column to column, and pack. Each insertion overwrites the carry of the one before."""
    word = below = next(columns)
    for index, column in enumerate(columns, 1):
        out.emit("usra", f"{column}.2d", f"{below}.2d", f"#{_DIGIT_BITS}")
        shift = index * _DIGIT_BITS % 64
        out.emit("sli", f"{word}.2d", f"{column}.2d", f"#{shift}")
        if shift + _DIGIT_BITS > 64:
            yield word
            word = out.compute_lanes("ushr", "2d", f"{column}.2d", f"#{64 - shift}")
        below = column
    yield word


def _store_words(out: Listing, z: Buffer, words: Iterator[str]) -> None:
    for limb in range(0, len(z) // 2, 2):
        pair = f"{next(words)}.2d", f"{next(words)}.2d"
        for mnemonic, half in zip(("zip1", "zip2"), z.halves(), strict=True):
            out.store_vector(out.compute_lanes(mnemonic, "2d", *pair), half.at(limb))


class VectorFactor:
    """Limbs that are kept as 32-bit halves, to be multiplied by one word after another."""

    def __init__(self, out: Listing, limbs: Buffer) -> None:
        self._products = WordProducts(out)
        self._pairs = [
            self._products.split(out.load_vector(limbs.at(limb))) for limb in range(0, len(limbs), 2)
        ]

    def times(self, word: str) -> tuple[list[str], list[str]]:
        """Vectors of the low words, and of the high words, of each limb times lane 0 of `word`."""
        products = [self._products.times_word(pair, word) for pair in self._pairs]
        return [low for low, _ in products], [high for _, high in products]


def lanes_of(out: Listing, vectors: Iterable[str]) -> Iterator[str]:
    return (out.compute("umov", f"{vector}.d[{lane}]") for vector in vectors for lane in (0, 1))
