"""The exact range of a polynomial that depends on at most 16 bits, by trying every value."""

from __future__ import annotations

from functools import lru_cache
from itertools import compress, product
from math import prod
from operator import and_
from typing import TypeAlias

from burnish.check.ledger import Conjunction, Ledger, Quotient, RejectedProofError, require
from burnish.check.polynomial import Interval, Monomial, Polynomial, atoms_of, values_at

MOST_POINTS = 1 << 16
_MOST_TERMS = 400

_Terms: TypeAlias = tuple[tuple[Monomial, int], ...]
# An atom's interval, its divisor (0 for a conjunction) and its operands.
_Step: TypeAlias = tuple[Interval, int, tuple[_Terms, ...]]


def operands_of(recipe: Quotient | Conjunction) -> tuple[Polynomial, ...]:
    return (recipe.dividend,) if isinstance(recipe, Quotient) else recipe


def count_points(ledger: Ledger, atoms: set[int]) -> int:
    return prod(max(1, ledger.intervals[atom][1] - ledger.intervals[atom][0] + 1) for atom in atoms)


def enumerate_range(ledger: Ledger, polynomial: Polynomial, free: set[int]) -> Interval:
    """The free atoms run through their intervals. Every other atom must follow from them by its recipe."""
    require(count_points(ledger, free) <= MOST_POINTS, "there are too many values to try")
    recipes = recipes_under(ledger, polynomial, free)
    places = {atom: place for place, atom in enumerate([*sorted(free), *sorted(recipes)])}

    # Renumbering the atoms lets all the lanes of a vector share one run.
    def renumber(operand: Polynomial) -> _Terms:
        return tuple((tuple(map(places.__getitem__, atoms)), factor) for atoms, factor in operand.items())

    steps = tuple(
        (
            ledger.intervals[atom],
            recipe.divisor if isinstance(recipe, Quotient) else 0,
            tuple(map(renumber, operands_of(recipe))),
        )
        for atom, recipe in sorted(recipes.items())
    )
    return _run(tuple(ledger.intervals[atom] for atom in sorted(free)), steps, renumber(polynomial))


def recipes_under(
    ledger: Ledger, polynomial: Polynomial, free: set[int]
) -> dict[int, Quotient | Conjunction]:
    recipes: dict[int, Quotient | Conjunction] = {}
    pending = [polynomial]
    terms = len(free)
    while pending:
        terms += len(pending[-1])
        require(terms <= _MOST_TERMS, "there is too much to evaluate")
        for atom in atoms_of(pending.pop()) - free - recipes.keys():
            recipe = ledger.recipes[atom]
            if recipe is None:
                raise RejectedProofError("an atom does not follow from the free ones")
            recipes[atom] = recipe
            pending += operands_of(recipe)
    return recipes


@lru_cache(maxsize=256)
def _run(free: tuple[Interval, ...], steps: tuple[_Step, ...], result: _Terms) -> Interval:
    points = list(product(*(range(lowest, highest + 1) for lowest, highest in free)))
    count = len(points)
    columns = [[point[place] for point in points] for place in range(len(free))]
    for (lowest, highest), divisor, operands in steps:
        values = [values_at(dict(operand), columns.__getitem__, count) for operand in operands]
        columns.append([value // divisor for value in values[0]] if divisor else list(map(and_, *values)))
        # No input leads to a point at which an atom leaves its interval.
        possible = [lowest <= value <= highest for value in columns[-1]]
        if not all(possible):
            columns, count = [list(compress(column, possible)) for column in columns], sum(possible)
    results = values_at(dict(result), columns.__getitem__, count)
    return min(results, default=0), max(results, default=0)
