"""The checker's ledger, with a fact of Lean beside each atom, row and definition."""

from __future__ import annotations

from burnish.check.identity import expand
from burnish.check.ledger import Conjunction, Ledger, Quotient, Row
from burnish.check.polynomial import Interval, Monomial, Polynomial
from burnish.deadline import Deadline
from burnish.lean.facts import Fact, Range
from burnish.lean.monomials import Poly, monomial_of, total
from burnish.lean.reasoning import Reasoning

Uses = list[tuple[int | Poly, Fact]]


class Books:
    def __init__(self, reasoning: Reasoning, deadline: Deadline) -> None:
        self.reasoning = reasoning
        self.deadline = deadline
        self.ledger = Ledger()
        # Lean's number for each of the ledger's atoms.
        self.atoms: list[int] = []
        # One for each row, and no wider than it.
        self.ranges: list[Range] = []
        # Atom -> that it less its definition is zero.
        self.definitions: dict[int, Fact] = {}
        # Quotient atom -> the range of its remainder.
        self.remainders: dict[int, Range] = {}
        self._monomials: dict[Monomial, int] = {}

    def monomial(self, atoms: Monomial) -> int:
        if atoms not in self._monomials:
            self._monomials[atoms] = monomial_of(self.atoms[atom] for atom in atoms)
        return self._monomials[atoms]

    def poly(self, polynomial: Polynomial) -> Poly:
        return {self.monomial(atoms): weight for atoms, weight in polynomial.items() if weight}

    def range_of(self, row: Row) -> Range:
        return self.ranges[row.number]

    def add_row(self, polynomial: Polynomial, interval: Interval, span: Range) -> Row:
        self.ranges.append(span)
        return self.ledger.add_row(polynomial, interval)

    def add_atom(self, interval: Interval, span: Range, recipe: Conjunction | None = None) -> int:
        """`span` is the range of an atom of Lean's."""
        (number,) = span.polynomial
        self.atoms.append(number)
        self.reasoning.bound_atom(number, span)
        return self.ledger.add_atom(interval, recipe)

    def add_quotient(self, row: Row, divisor: int) -> None:
        reasoning, atom = self.reasoning, self.ledger.add_quotient(row, divisor)
        recipe = self.ledger.recipes[atom]
        assert isinstance(recipe, Quotient)
        dividend = self.poly(recipe.dividend)
        if divisor == 1:
            number, given = reasoning.new_atom("name", dividend)
            self.definitions[atom] = name = reasoning.given_multiple(
                given, total((1, {number: 1}), (-1, dividend))
            )
            remainder = reasoning.range_of_zero(
                reasoning.multiple(total((-1, name.polynomial)), [(-1, name)])
            )
        else:
            number, remainder = self.divided(dividend, divisor)
        self.atoms.append(number)
        self.ranges.append(remainder)
        self.remainders[atom] = remainder
        parts = [(1, self.range_of(row)), (-1, remainder)]
        reasoning.bound_atom(number, reasoning.enclose({number: 1}, parts, divisor))

    def divided(self, dividend: Poly, divisor: int) -> tuple[int, Range]:
        """A new atom of Lean's for the quotient, and the range of the remainder."""
        number, given = self.reasoning.new_atom("quotient", dividend, divisor)
        return number, self.reasoning.given_range(given, {**dividend, number: -divisor}, 0, divisor - 1)

    def opened(self, polynomial: Polynomial, modulus: int) -> tuple[Polynomial, Uses]:
        """The multiple of the modulus that `expand` finds, and the definitions that it uses."""
        factors: dict[int, Poly] = {}

        def note(coefficient: int, cofactor: Monomial, atom: int) -> None:
            factor, key = factors.setdefault(atom, {}), self.monomial(cofactor)
            factor[key] = factor.get(key, 0) + coefficient

        whole, _ = expand(self.ledger, polynomial, modulus, self.deadline, on_opening=note)
        return whole, [(factor, self.definitions[atom]) for atom, factor in factors.items()]
