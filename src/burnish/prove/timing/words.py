"""What is known of one value: which of its bits may be secret, its range, and what it points into.

A bit is public if it is the same in any two runs that agree on the public inputs and have taken the same
path so far. A range holds in every run, so a bit that the range fixes is public.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from enum import IntEnum, auto
from functools import lru_cache
from math import gcd
from typing import NamedTuple, TypeAlias

# A growing range pauses here, so that a comparison of C `int`s can still bound it.
_LARGEST_INT = (1 << 31) - 1
# No buffer lies in the first page.
_LOWEST_ADDRESS = 4096


class Kind(IntEnum):
    """What a region is, and so what its key holds."""

    FRAME = auto()
    BUFFER = auto()  # its name in the contract, or the number of a block of the heap
    DATA = auto()  # the image's `Data`
    CODE = auto()  # an address of the image
    EXTERNAL = auto()  # the symbol
    RETURN = auto()  # the depth of the call that returns there
    SIGNED_RETURN = auto()  # the same, with an authentication code in its upper bits
    ADDRESS_BITS = auto()  # the term for some bits of a symbol's address, which later cancel
    ARRAY = auto()  # an `Extent` of another region, which accesses are assumed to stay in
    ARGUMENT = auto()  # in a summary, the register that points to it; all that it holds is secret
    SAVED = auto()  # in a summary, no address but whatever this register held on entry
    ANYWHERE = auto()  # on some path the value is a mere number, which as an address may lead anywhere


class Region(NamedTuple):
    """Something whose address is public but unknown."""

    kind: Kind
    key: Hashable = None


class Extent(NamedTuple):
    region: Region
    start: int
    stop: int


FRAME = Region(Kind.FRAME)
ANYWHERE = Region(Kind.ANYWHERE)
_NO_REGIONS = frozenset[Region]()
Bases: TypeAlias = frozenset[tuple[Region, int]]


class Word(NamedTuple):
    """One of low, low + stride, ... high. With `wrap`, that plus coefficient * address for each base."""

    low: int
    high: int
    stride: int
    # A mask, in two's complement, and the name of one input that the secret bits may come from.
    secret: int = 0
    source: str = ""
    # Regions whose addresses went into the value in ways that `bases` does not show.
    hidden: frozenset[Region] = frozenset()
    # If not zero, the value is known only modulo 2**wrap.
    wrap: int = 0
    bases: Bases = frozenset()
    # The parts of a wide value that holds pointers.
    fields: tuple[Field, ...] = ()

    @property
    def exact(self) -> int | None:
        return self.low if self.low == self.high and not self.wrap else None

    @property
    def region(self) -> Region | None:
        """The region, if the value is its address plus an offset."""
        if len(self.bases) != 1:
            return None
        ((region, coefficient),) = self.bases
        return region if coefficient == 1 else None

    @property
    def regions(self) -> frozenset[Region]:
        return self.hidden.union(region for region, _ in self.bases) if self.bases else self.hidden

    @property
    def values(self) -> range:
        return range(self.low, self.high + 1, self.stride or 1)

    @property
    def choices(self) -> int:
        return (self.high - self.low) // self.stride + 1 if self.stride else 1


class Field(NamedTuple):
    offset: int
    width: int
    word: Word


@lru_cache(maxsize=1 << 12)
def constant(value: int) -> Word:
    return Word(value, value, 0)


def number(low: int, high: int, stride: int, secret: int, inputs: Iterable[Word]) -> Word:
    """A number that was computed from the inputs."""
    if low == high:
        return constant(low)
    secret &= varying_bits(low, high, stride)
    return Word(low, high, stride, secret, *_origins(secret, inputs))


@lru_cache(maxsize=1 << 12)
def unknown(bits: int, source: str = "") -> Word:
    """Any unsigned number: secret if it has a source, else public."""
    ones = (1 << bits) - 1
    return Word(0, ones, 1, ones if source else 0, source)


@lru_cache(maxsize=1 << 12)
def pointer(region: Region, offset: int, wrap: int) -> Word:
    return at_offsets(Word(0, 0, 0, wrap=wrap, bases=frozenset({(region, 1)})), offset, offset, 0)


def at_offsets(word: Word, low: int, high: int, stride: int) -> Word:
    """The same bases with other offsets, which are kept balanced around zero."""
    half = 1 << (word.wrap - 1)
    turns = (low + half) >> word.wrap << word.wrap
    low, high = low - turns, high - turns
    if high >= half:
        stride = gcd(stride, 2 * half)
        low, high = inwards(-half, half - 1, low, stride)
    return word._replace(low=low, high=high, stride=stride if low < high else 0)


def inwards(low: int, high: int, member: int, stride: int) -> tuple[int, int]:
    """The first and the last number in [low, high] that lie a multiple of the stride from the member."""
    return low + (member - low) % stride, high - (high - member) % stride


def varying_bits(low: int, high: int, stride: int) -> int:
    """A mask of the bits that are not the same throughout a range."""
    below_common_prefix = -1 if low < 0 <= high else (1 << (low ^ high).bit_length()) - 1
    return below_common_prefix & -(stride & -stride)


def plain(word: Word, lowest: int, highest: int) -> Word:
    """The word as a number, given bounds that it is known to lie in."""
    if not word.wrap:
        return word
    return Word(lowest, highest, 1, word.secret, word.source, word.regions)


def published(word: Word) -> Word:
    fields = tuple(field._replace(word=published(field.word)) for field in word.fields)
    return word._replace(secret=0, source="", fields=fields)


@lru_cache(maxsize=1 << 14)
def cut(word: Word, start: int, width: int) -> Word:
    """`width` bits from bit `start` on. Of an address, they must lie below its `wrap`."""
    ones = (1 << width) - 1
    if word.fields:
        return pack(_fields_within(word.fields, start, width))
    if word.bases:
        if width == word.wrap:
            return word._replace(secret=word.secret & ones)
        word = plain(word, 0, (1 << word.wrap) - 1)
    low, high = word.low >> start, word.high >> start
    stride = 1 if word.stride & ((1 << start) - 1) else word.stride >> start
    if low >> width == high >> width:
        low, high = low & ones, high & ones
    else:
        stride = gcd(stride, ones + 1)
        low, high = inwards(0, ones, low, stride)
    return number(low, high, stride, word.secret >> start & ones, (word,))


def pack(fields: Sequence[Field]) -> Word:
    """Unsigned fields side by side. The bits between them are zero."""
    if len(fields) == 1 and fields[0].offset == 0:
        return fields[0].word
    low = high = stride = secret = 0
    holds_pointers = False
    for offset, width, word in fields:
        if word.wrap or word.fields:
            holds_pointers = True
            word = plain(word, 0, (1 << width) - 1)
        low += word.low << offset
        high += word.high << offset
        stride = gcd(stride, word.stride << offset)
        secret |= (word.secret & ((1 << width) - 1)) << offset
    whole = number(low, high, stride, secret, [field.word for field in fields])
    return whole._replace(fields=tuple(fields)) if holds_pointers else whole


def join(first: Word, second: Word, lowest: int, highest: int) -> Word:
    """A word that covers both, which lie within these bounds."""
    if first == second:
        return first
    if first.fields and _layout(first) == _layout(second):
        pairs = zip(first.fields, second.fields, strict=True)
        return pack([a._replace(word=join(a.word, b.word, 0, (1 << a.width) - 1)) for a, b in pairs])
    is_mixed = (first.regions and _may_point_anywhere(second)) or (
        second.regions and _may_point_anywhere(first)
    )
    if first.bases != second.bases or first.wrap != second.wrap:
        first, second = plain(first, lowest, highest), plain(second, lowest, highest)
    secret = first.secret | second.secret
    return Word(
        min(first.low, second.low),
        max(first.high, second.high),
        gcd(first.stride, second.stride, first.low - second.low),
        secret,
        first.source or second.source,
        first.hidden | second.hidden | ({ANYWHERE} if is_mixed else _NO_REGIONS),
        first.wrap,
        first.bases,
    )


@lru_cache(maxsize=1 << 14)
def merge(old: Word, new: Word, bits: int, *, widen: bool, leap: int = 0) -> Word:
    """The join of two unsigned words. With `widen`, a bound that moved leaps ahead, so that loops settle.

    It goes no further than `leap`, if that is given.
    """
    ones = (1 << bits) - 1
    both = join(old, new, 0, ones)
    if not widen or both == old:
        return both
    if both.fields:
        pairs = zip(old.fields, new.fields, strict=True)
        return pack(
            [a._replace(word=merge(a.word, b.word, a.width, widen=True, leap=leap)) for a, b in pairs]
        )
    if both.wrap != old.wrap or not both.stride:
        return both
    if both.wrap:
        floor, ceiling = -(1 << (both.wrap - 1)), (1 << (both.wrap - 1)) - 1
    else:
        floor, ceiling = 0, _LARGEST_INT if both.high <= _LARGEST_INT < ones else max(ones, both.high)
    if leap:
        floor = max(floor, min(both.low, old.low - leap))
        ceiling = min(ceiling, max(both.high, old.high + leap))
    low, high = inwards(floor, ceiling, both.low, both.stride)
    return both._replace(
        low=low if both.low < old.low else both.low, high=high if both.high > old.high else both.high
    )


def _may_point_anywhere(word: Word) -> bool:
    """A secret is left out, as it can be no address in any case."""
    return not (word.secret or word.bases or word.hidden) and word.high >= _LOWEST_ADDRESS


def _origins(secret: int, inputs: Iterable[Word]) -> tuple[str, frozenset[Region]]:
    source, hidden = "", _NO_REGIONS
    for word in inputs:
        source = source or word.source
        if word.hidden or word.bases:
            hidden |= word.regions
    return source if secret else "", hidden


def _layout(word: Word) -> list[tuple[int, int]]:
    return [(field.offset, field.width) for field in word.fields]


def _fields_within(fields: Sequence[Field], start: int, width: int) -> list[Field]:
    kept = []
    for offset, size, word in fields:
        first, stop = max(offset, start), min(offset + size, start + width)
        if first < stop:
            part = word if stop - first == size else cut(word, first - offset, stop - first)
            kept.append(Field(first - start, stop - first, part))
    return kept
