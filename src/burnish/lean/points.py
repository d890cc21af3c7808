"""The step `enumerate`, as a case for each value of the free atoms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from burnish.check.enumeration import recipes_under
from burnish.check.ledger import Quotient
from burnish.check.polynomial import Interval, Polynomial
from burnish.lean.bitwise import BitwiseTerms
from burnish.lean.books import Uses
from burnish.lean.facts import EVERY_CASE, Case, Fact, Range
from burnish.lean.monomials import Poly, atoms_in, monomial_of, plus, total
from burnish.lean.reasoning import meet


class Enumeration:
    def __init__(
        self, terms: BitwiseTerms, polynomial: Polynomial, free: set[int], interval: Interval
    ) -> None:
        self._terms, self._books, self._reasoning = terms, terms.books, terms.reasoning
        self._free = [terms.books.atoms[atom] for atom in sorted(free)]
        self._recipes = sorted(recipes_under(terms.books.ledger, polynomial, free).items())
        self._polynomial, self._interval = terms.books.poly(polynomial), interval
        self._goals = (
            plus(self._polynomial, -interval[0]),
            total((-1, self._polynomial), constant=interval[1]),
        )

    def range(self) -> Range:
        spans = {atom: self._reasoning.span(atom) for atom in self._free}
        low, high = self._halving(spans, EVERY_CASE)
        return Range(self._polynomial, *self._interval, low, high)

    def _halving(self, spans: Mapping[int, Range], case: Case) -> Sequence[Fact]:
        self._books.deadline.check()
        atom = next((atom for atom, span in spans.items() if span.lowest < span.highest), None)
        if atom is None:
            return self._at_point(dict(spans))
        enclose, span = self._reasoning.enclose, spans[atom]

        def derive(_side: int, half: Range, inner: Case) -> Sequence[Fact]:
            return self._halving({**spans, atom: enclose({atom: 1}, [(1, half)])}, inner)

        split = enclose(plus({atom: 1}, -((span.lowest + span.highest) // 2)), [(1, span)])
        return self._reasoning.by_cases(split, derive, case)

    def _at_point(self, spans: dict[int, Range]) -> Sequence[Fact]:
        reasoning, rules = self._reasoning, self._terms.rules
        for atom, recipe in self._recipes:
            if any(span.lowest > span.highest for span in spans.values()):
                break
            number = self._books.atoms[atom]
            if isinstance(recipe, Quotient):
                uses = self._evaluated(self._books.poly(recipe.dividend), spans)[1]
                span = reasoning.enclose(
                    {number: 1}, [*uses, (-1, self._books.remainders[atom])], recipe.divisor
                )
            else:
                both = self._terms.recipes[atom]
                (x, of_x), (y, of_y) = self._evaluated(both.x, spans), self._evaluated(both.y, spans)
                known = rules.restated(rules.of_numbers(x, y), both.x, both.y, of_x, of_y)
                span = reasoning.enclose({number: 1}, [(1, rules.same_value(both, known))])
            spans[number] = meet(span, reasoning.span(number))
        for span in spans.values():
            if span.lowest > span.highest:
                return [reasoning.absurdity(goal, span) for goal in self._goals]
        return [reasoning.nonneg(goal, self._evaluated(goal, spans)[1]) for goal in self._goals]

    def _evaluated(self, polynomial: Poly, spans: Mapping[int, Range]) -> tuple[int, Uses]:
        """Its value at the point, and uses that sum to the polynomial less that value."""
        value, factors = 0, dict[int, Poly]()
        for monomial, weight in polynomial.items():
            atoms = atoms_in(monomial)
            while atoms and weight:
                atom = atoms.pop()
                factors[atom] = total((1, factors.get(atom, {})), (weight, {monomial_of(atoms): 1}))
                weight *= spans[atom].lowest
            value += weight
        zero = self._reasoning.zero
        return value, [(factor, zero(spans[atom], spans[atom].lowest)) for atom, factor in factors.items()]
