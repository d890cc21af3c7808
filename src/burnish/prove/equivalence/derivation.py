"""Values that only AFTER computes, such as the pieces of a rewritten product that are in flight at a cut.

Each is described by a formula over what BEFORE holds and computes. The formula is read off one arrival,
which is only a guess: it must then be shown to hold at all of them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from burnish.prove.equivalence.arrival import Arrival, Cell, Position
from burnish.prove.equivalence.problem import Problem
from burnish.term import Op, Term, Value, extract, low, substitute, variable
from burnish.term.arithmetic import summands
from burnish.term.evaluate import rebuild

Source: TypeAlias = Cell | Position
_LARGEST_FORMULA = 200


def formulas(problem: Problem, arrivals: Sequence[Arrival], cells: Sequence[Cell]) -> dict[Cell, Value]:
    """For some of these cells of AFTER, a formula that gives its value at every arrival."""
    model, plain = arrivals[-1], problem.oracle.representatives.of
    sources: list[Source] = [cell for cell in model.registers if not cell.in_after]
    sources += model.positions(flags=False)
    reader = _Reader(problem, sources, plain([_held(model, source) for source in sources]))
    found = {}
    for cell in cells:
        formula = reader.formula(*plain([model.value(cell)]))
        if formula is not None and all(
            len(set(plain([arrival.value(cell), _at(arrival, formula)]))) == 1 for arrival in arrivals
        ):
            found[cell] = formula
    return found


def placeholder(source: Source, bits: int) -> Term:
    return variable(_Placeholder(source), bits)


def value_of(formula: Value, source_value: Callable[[Source], Value]) -> Value:
    def replacement(term: Term) -> Value:
        key = term.detail[0]
        return source_value(key.source) if isinstance(key, _Placeholder) else term

    return substitute([formula], replacement)[0]


def _at(arrival: Arrival, formula: Value) -> Value:
    return value_of(formula, lambda source: _held(arrival, source))


def _held(arrival: Arrival, source: Source) -> Value:
    return arrival.value(source) if isinstance(source, Cell) else source.value(arrival.look_ahead)


@dataclass(frozen=True)
class _Placeholder:
    source: Source


class _Reader:
    def __init__(self, problem: Problem, sources: Sequence[Source], values: Sequence[Value]) -> None:
        self._is_rigid = problem.provenance.is_rigid
        self._known: dict[Value, Value] = {}
        # A term -> the known words that were cut from it, with their first bit and their width.
        self._cut_from: dict[Value, list[tuple[Value, int, int]]] = {}
        for source, value in zip(sources, values, strict=True):
            if isinstance(value, Term):
                word = placeholder(source, problem.architecture.address_bits)
                self._learn(value, word)
                for offset, field in summands(value) if value.op is Op.PACK else ():
                    self._learn(field, extract(word, offset, field.highest.bit_length()))

    def _learn(self, term: Term, formula: Value) -> None:
        width = term.highest.bit_length()
        self._known.setdefault(term, low(formula, width))
        if term.op is Op.SLICE and term.lowest >= 0:
            self._cut_from.setdefault(term.args[0], []).append((formula, term.detail[0], width))

    def formula(self, value: Value) -> Value | None:
        pending, opened = [value], set[Term]()
        while pending:
            term = pending.pop()
            if isinstance(term, int) or term in opened or self._is_known(term):
                continue
            if term.op in (Op.VARIABLE, Op.APPLY):
                if not self._is_rigid(term):
                    return None
                self._known[term] = term
            elif len(opened) == _LARGEST_FORMULA or term.op is Op.SELECT:
                return None
            else:
                opened.add(term)
                pending += term.args
        for term in sorted(opened, key=lambda term: term.serial):
            self._known[term] = rebuild(term, [self._known.get(arg, arg) for arg in term.args])
        return self._known.get(value, value)

    def _is_known(self, term: Term) -> bool:
        """A slice of a known slice names only what both were cut from."""
        if term not in self._known and term.op is Op.SLICE and term.lowest >= 0:
            start, width = term.detail[0], term.highest.bit_length()
            for word, first, count in self._cut_from.get(term.args[0], ()):
                if first <= start and start + width <= first + count:
                    self._known[term] = extract(word, start - first, width)
                    break
        return term in self._known
