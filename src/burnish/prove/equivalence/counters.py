"""The counter of a loop that AFTER has unrolled with no tests between the copies.

AFTER may drop those tests because the count is a multiple of the factor, and it may count passes where BEFORE
counts trips. Each statement made here is proved at every arrival, under the facts of its path.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from burnish.prove.equivalence.arrival import Arrival, Cell
from burnish.prove.equivalence.derivation import placeholder
from burnish.prove.equivalence.problem import Problem
from burnish.term import Value, equal, is_zero, low, variables

_MOST_BITS = 3


class Residue(NamedTuple):
    """The low bits of a cell of BEFORE, and whether a test before the snapshot has ruled out zero."""

    cell: Cell
    bits: int
    value: int
    is_nonzero: bool = False

    def facts(self, word: Value) -> list[Value]:
        return [equal(low(word, self.bits), self.value), *[1 - is_zero(word)] * self.is_nonzero]


def counters(
    problem: Problem, arrivals: Sequence[Arrival], cells: Sequence[Cell]
) -> tuple[tuple[Residue, ...], dict[Cell, Value]]:
    """Among these cells, those of BEFORE with fixed low bits, and formulas for AFTER's quotients of them."""
    if not any(arrival.path.inferred for arrival in arrivals):
        return (), {}
    newest = arrivals[-1]
    tested = set(variables([newest.path.before.last.branch.condition]))
    cells = [
        cell for cell in cells if cell.bits > _MOST_BITS and tested & set(variables([newest.value(cell)]))
    ]
    residues = [
        residue for cell in cells if not cell.in_after and (residue := _residue(problem, arrivals, cell))
    ]
    quotients = {}
    for counter, bits, *_ in residues:
        for cell in (cell for cell in cells if cell.in_after):
            for shift in range(bits, 0, -1):
                gaps = [
                    low(each.value(cell) - (each.value(counter) >> shift), cell.bits) for each in arrivals
                ]
                if (gap := _constant(problem, arrivals, gaps)) is not None:
                    quotients[cell] = (placeholder(counter, counter.bits) >> shift) + gap
                    break
    return tuple(residues), quotients


def _residue(problem: Problem, arrivals: Sequence[Arrival], cell: Cell) -> Residue | None:
    found = None
    for bits in range(1, _MOST_BITS + 1):
        value = _constant(problem, arrivals, [low(arrival.value(cell), bits) for arrival in arrivals])
        if value is None:
            break
        found = Residue(cell, bits, value)
    if found and not found.value:
        zero = _constant(problem, arrivals, [is_zero(arrival.value(cell)) for arrival in arrivals])
        return found._replace(is_nonzero=zero == 0)
    return found


def _constant(problem: Problem, arrivals: Sequence[Arrival], values: Sequence[Value]) -> int | None:
    """The number that each arrival's value is proved to be, if that is the same for all."""
    common = None
    for arrival, value in zip(arrivals, values, strict=True):
        number = problem.oracle.constant(value, arrival.path.facts)
        if number is None or common not in (None, number):
            return None
        common = number
    return common
