"""What one region of memory holds: an immutable run of segments that covers every offset."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from operator import itemgetter, or_
from typing import NamedTuple

from burnish.prove.timing.words import Field, Kind, Word, constant, cut, merge, number, pack, plain, unknown

EVERYWHERE = 1 << 80
# An access with no more possible offsets than this is followed at each of them.
_MOST_CHOICES = 64
_START = itemgetter(0)


class Segment(NamedTuple):
    start: int
    stop: int
    # The value of the whole segment, or if it is a fill, what is known of each of its bytes.
    word: Word
    is_fill: bool

    def part(self, start: int, stop: int) -> Segment:
        if self.is_fill or (start, stop) == (self.start, self.stop):
            return Segment(start, stop, self.word, self.is_fill)
        return _cell(start, stop, cut(self.word, 8 * (start - self.start), 8 * (stop - start)))

    def whole(self) -> Word:
        return repeated(self.word, self.stop - self.start) if self.is_fill else self.word

    def byte(self) -> Word:
        return self.word if self.is_fill else any_byte(self.word, self.stop - self.start)


class Contents(NamedTuple):
    segments: tuple[Segment, ...]

    @staticmethod
    def of(byte: Word) -> Contents:
        return Contents((Segment(-EVERYWHERE, EVERYWHERE, byte, is_fill=True),))

    def between(self, start: int, stop: int) -> list[Segment]:
        if start >= stop:
            return []
        touched = self.segments[self._index(start) : self._index(stop - 1) + 1]
        return [segment.part(max(start, segment.start), min(stop, segment.stop)) for segment in touched]

    def moved(self, start: int, stop: int, to: int) -> list[Segment]:
        shift = to - start
        return [s._replace(start=s.start + shift, stop=s.stop + shift) for s in self.between(start, stop)]

    def byte_between(self, start: int, stop: int) -> Word:
        """What holds for each of these bytes."""
        return either([segment.byte() for segment in self.between(start, stop)] or [constant(0)], 8)

    def load(self, offset: Word, size: int) -> Word:
        if not offset.stride:
            return self._read(offset.low, size)
        start, stop = offset.low, offset.high + size
        if offset.choices > _MOST_CHOICES or self._index(start) == self._index(stop - 1):
            return repeated(self.byte_between(start, stop), size)
        return either([self._read(at, size) for at in offset.values], 8 * size)

    def store(self, offset: Word, size: int, word: Word, *, surely: bool) -> Contents:
        """Unless the store is sure to happen, and at one place, the old contents may stay too."""
        if surely and not offset.stride:
            return self.replaced([_cell(offset.low, offset.low + size, word)])
        is_dense_secret = offset.stride <= size and word.secret == (1 << 8 * size) - 1
        if offset.choices > _MOST_CHOICES or is_dense_secret:
            return self.blurred(offset.low, offset.high + size, any_byte(word, size))
        contents = self
        for at in offset.values:
            both = merge(contents._read(at, size), word, 8 * size, widen=False)
            contents = contents.replaced([_cell(at, at + size, both)])
        return contents

    def blurred(self, start: int, stop: int, byte: Word) -> Contents:
        """Any of these bytes may have been overwritten by such a byte."""
        old = self.between(start, stop)
        return self.replaced([Segment(s.start, s.stop, either((s.byte(), byte), 8), True) for s in old])

    def changed(self, start: int, stop: int, change: Callable[[Word], Word]) -> Contents:
        return self.replaced([s._replace(word=change(s.word)) for s in self.between(start, stop)])

    def filled(self, start: int, stop: int, byte: Word) -> Contents:
        return self.replaced([Segment(start, stop, byte, is_fill=True)] if start < stop else [])

    def replaced(self, new: list[Segment]) -> Contents:
        """With these adjacent segments in place of what was there."""
        if not new:
            return self
        start, stop = new[0].start, new[-1].stop
        first, last = self._index(max(start - 1, -EVERYWHERE)), self._index(stop)
        before, after = self.segments[first], self.segments[last]
        head = [before.part(before.start, start)] if before.start < start else []
        tail = [after.part(stop, after.stop)] if stop < after.stop else []
        return Contents(self.segments[:first] + _coalesced(head + new + tail) + self.segments[last + 1 :])

    def merged(self, other: Contents, *, widen: bool, leap: int = 0) -> Contents:
        if self == other:
            return self
        ours, theirs = iter(self.segments), iter(other.segments)
        pieces: list[Segment] = []
        old = new = Segment(-EVERYWHERE, -EVERYWHERE, constant(0), is_fill=True)
        start = -EVERYWHERE
        while start < EVERYWHERE:
            old = next(ours) if old.stop == start else old
            new = next(theirs) if new.stop == start else new
            if old == new:
                pieces.append(old)
            else:
                stop = min(old.stop, new.stop)
                first, second = old.part(start, stop), new.part(start, stop)
                pieces.append(first if first == second else _merged(first, second, widen, leap))
            start = pieces[-1].stop
        return Contents(_coalesced(pieces))

    def _index(self, offset: int) -> int:
        return bisect_right(self.segments, offset, key=_START) - 1

    def _read(self, start: int, size: int) -> Word:
        parts = self.between(start, start + size)
        return pack([Field(8 * (s.start - start), 8 * (s.stop - s.start), s.whole()) for s in parts])


def either(words: Iterable[Word], bits: int) -> Word:
    return reduce(lambda first, second: merge(first, second, bits, widen=False), words)


@lru_cache(maxsize=1 << 12)
def any_byte(word: Word, size: int) -> Word:
    """What holds for each byte of a word."""
    if word.exact == 0:
        return word
    secret = reduce(or_, (word.secret >> 8 * index for index in range(size)))
    return number(0, 255, 1, secret, (word,))


@lru_cache(maxsize=1 << 12)
def repeated(byte: Word, size: int) -> Word:
    units = ((1 << 8 * size) - 1) // 255
    return number(byte.low * units, byte.high * units, 1, byte.secret * units, (byte,))


def _cell(start: int, stop: int, word: Word) -> Segment:
    """A wholly secret value becomes a fill, so that an array of them is one segment."""
    ones = (1 << 8 * (stop - start)) - 1
    if word.secret == ones and not (word.region and word.region.kind is Kind.SAVED):
        byte = unknown(8, word.source)._replace(hidden=plain(word, 0, ones).hidden)
        return Segment(start, stop, byte, is_fill=True)
    return Segment(start, stop, word, is_fill=False)


def _merged(old: Segment, new: Segment, widen: bool, leap: int) -> Segment:
    if old.is_fill and new.is_fill:
        return old._replace(word=merge(old.word, new.word, 8, widen=widen))
    return _cell(
        old.start,
        old.stop,
        merge(old.whole(), new.whole(), 8 * (old.stop - old.start), widen=widen, leap=leap),
    )


def _coalesced(segments: list[Segment]) -> tuple[Segment, ...]:
    runs = segments[:1]
    for segment in segments[1:]:
        if segment.is_fill and runs[-1].is_fill and segment.word == runs[-1].word:
            runs[-1] = runs[-1]._replace(stop=segment.stop)
        else:
            runs.append(segment)
    return tuple(runs)
