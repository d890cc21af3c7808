"""Guesses at how long a loop runs, which say when and how far to widen. Any guess is sound."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from burnish.prove.timing.state import State
from burnish.prove.timing.words import FRAME, Word

# A loop this short is unrolled, as ranges cannot tie a pointer to the counter that moves with it.
FEW_ROUNDS = 3


def ends_soon(distances: Collection[int], earlier: State, later: State) -> bool:
    """Whether something has moved by a step that closes one of the distances in a few more rounds."""
    steps = {abs(new.low - old.low) for old, new in _pairs(earlier, later) if _has_stepped(old, new)}
    return any(d % step == 0 and d // step <= FEW_ROUNDS for d in distances for step in steps)


def _pairs(earlier: State, later: State) -> Iterator[tuple[Word, Word]]:
    yield from zip(earlier.registers.values(), later.registers.values(), strict=True)
    slots = {segment.start: segment.word for segment in earlier.memory[FRAME].segments}
    yield from ((slots[s.start], s.word) for s in later.memory[FRAME].segments if s.start in slots)


def _has_stepped(old: Word, new: Word) -> bool:
    return not (old.stride or new.stride) and old.bases == new.bases and old.low != new.low
