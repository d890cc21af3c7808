"""The contracts that come built in. They follow ranges of lengths, which a written contract cannot."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from burnish.prove.timing.contents import EVERYWHERE
from burnish.prove.timing.convention import argument
from burnish.prove.timing.state import State
from burnish.prove.timing.words import Word, constant, plain, unknown


class Builtin(NamedTuple):
    # The arguments that its time depends on.
    public: tuple[int, ...]
    # Changes the second state, which starts as a copy of the first. None if it never returns.
    effect: Callable[[State, State], None] | None
    # Its result, given the state on return and the one on entry. Without this, the result is secret.
    result: Callable[[State, State], Word] | None = None
    # The bytes that its time depends on, as an address and a size.
    inspected: Callable[[State], list[tuple[Word, int]]] = lambda _: []


def _extent(length: Word) -> tuple[int, int]:
    number = plain(length, 0, (1 << length.wrap) - 1)
    return number.low, number.high


def _copy(before: State, after: State) -> None:
    target, source, length = (argument(before, index) for index in range(3))
    after.transfer(target, source, *_extent(length), before)


def _set(before: State, after: State) -> None:
    after.fill(argument(before, 0), *_extent(argument(before, 2)), argument(before, 1, 8))


def _zero(before: State, after: State) -> None:
    after.fill(argument(before, 0), *_extent(argument(before, 1)), constant(0))


def _nothing(before: State, after: State) -> None:
    pass


def _target(after: State, before: State) -> Word:
    return argument(before, 0)


def _public_number(after: State, before: State) -> Word:
    return unknown(after.architecture.address_bits)


def _new_block(after: State, before: State) -> Word:
    return after.allocate()


def _strings(count: int) -> Callable[[State], list[tuple[Word, int]]]:
    """No end is looked for: all that follows in the string's array or buffer must be public."""
    return lambda state: [(argument(state, index), EVERYWHERE // 4) for index in range(count)]


def _compared(state: State) -> list[tuple[Word, int]]:
    return [(argument(state, index), _extent(argument(state, 2))[1]) for index in range(2)]


BUILTINS = {
    "memcpy": Builtin((0, 1, 2), _copy, _target),
    "memmove": Builtin((0, 1, 2), _copy, _target),
    "memset": Builtin((0, 2), _set, _target),
    "explicit_bzero": Builtin((0, 1), _zero),
    # What _FORTIFY_SOURCE turns them into: the last argument is the size of the target.
    "__memcpy_chk": Builtin((0, 1, 2, 3), _copy, _target),
    "__memmove_chk": Builtin((0, 1, 2, 3), _copy, _target),
    "__memset_chk": Builtin((0, 2, 3), _set, _target),
    "__explicit_bzero_chk": Builtin((0, 1, 2), _zero),
    "strlen": Builtin((0,), _nothing, _public_number, _strings(1)),
    "strcmp": Builtin((0, 1), _nothing, _public_number, _strings(2)),
    "memcmp": Builtin((0, 1, 2), _nothing, _public_number, _compared),
    "bcmp": Builtin((0, 1, 2), _nothing, _public_number, _compared),
    "malloc": Builtin((0,), _nothing, _new_block),
    "aligned_alloc": Builtin((0, 1), _nothing, _new_block),
    "free": Builtin((0,), _nothing),
    "__stack_chk_fail": Builtin((), None),
    "abort": Builtin((), None),
}
