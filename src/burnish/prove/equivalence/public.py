"""What an observer of one run's timing is taken to know, and what can be computed from that."""

from __future__ import annotations

import math

from burnish.execute.origins import Base
from burnish.term import Op, Term, Value, affine, postorder

# A flag, or a small sum of flags.
_FLAG_SPAN = 4


class Public:
    def __init__(self, word_bits: int) -> None:
        self._word_bits = word_bits
        self._whole: set[Term] = set()
        # Term -> how many of its low bits are known.
        self._low_bits: dict[Term, int] = {}
        # Term -> the slices of it that are known.
        self._slices: dict[Value, list[Term]] = {}
        # (n, a linear form that is known modulo 2**n)
        self._forms: set[tuple[int, Base]] = set()

    def add(self, value: Value) -> None:
        if isinstance(value, Term):
            self._whole.add(value)
            if value.op is Op.SLICE:
                self._slices.setdefault(value.args[0], []).append(value)
            self._add_low_bits(value, (value.highest - value.lowest).bit_length())

    def add_compared(self, condition: Value) -> None:
        """A loop's test shows, by the number of trips, the difference that it compares with zero."""
        pending, seen = [condition], set()
        while pending:
            term = pending.pop()
            if isinstance(term, int) or term in seen:
                continue
            seen.add(term)
            wide = [
                arg for arg in term.args if isinstance(arg, Term) and arg.highest - arg.lowest > _FLAG_SPAN
            ]
            if not wide:
                pending += term.args
            elif term.op is Op.IS_ZERO:
                self.add(wide[0])
            elif term.op is Op.SLICE and wide[0].op is Op.SUM:
                # A carry or a sign: the top of a word.
                for width in (self._word_bits // 2, self._word_bits):
                    if term.detail[0] in (width - 1, width):
                        self._add_low_bits(wide[0], width)

    def determines(self, value: Value) -> bool:
        known = set(self._whole)
        for term in postorder([value], self._whole):
            from_arguments = term.args and all(isinstance(arg, int) or arg in known for arg in term.args)
            if from_arguments or self._is_in_known_slice(term) or self._is_linear_in(known, term):
                known.add(term)
        return isinstance(value, int) or value in known

    def _is_in_known_slice(self, term: Term) -> bool:
        """A slice of a slice names only what both were cut from."""
        others = self._slices.get(term.args[0], ()) if term.op is Op.SLICE else ()
        return any(other.detail[0] <= term.detail[0] and _stop(term) <= _stop(other) for other in others)

    def _add_low_bits(self, term: Term, width: int) -> None:
        base = affine(term, width).base
        self._forms |= {(width, base), (width, affine(-term, width).base)}
        if len(base) == 1:
            weight, part = base[0]
            self._low_bits[part] = max(self._low_bits.get(part, 0), width - _trailing_zeros(weight))

    def _is_linear_in(self, known: set[Term], term: Term) -> bool:
        width = (term.highest - term.lowest).bit_length()
        if term.op is Op.SLICE and term.detail[1] is not None and isinstance(term.args[0], Term):
            term, width = term.args[0], sum(term.detail)
        base = affine(term, width).base
        return (width, base) in self._forms or all(
            part in known or self._low_bits.get(part, 0) >= width - _trailing_zeros(weight)
            for weight, part in base
        )


def _stop(piece: Term) -> float:
    start, width = piece.detail
    return math.inf if width is None else int(start + width)


def _trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1
