"""The step `algebra`: the checker's own run, with a congruence for each definition that it makes."""

from __future__ import annotations

from burnish.check.algebra import Algebra
from burnish.check.polynomial import Monomial, Polynomial
from burnish.lean.books import Books, Uses
from burnish.lean.facts import Fact
from burnish.lean.monomials import Poly, minus, monomial_of, total


class TracedAlgebra(Algebra):
    def __init__(self, books: Books, modulus: int) -> None:
        super().__init__(books.ledger, modulus, books.deadline)
        self._books = books
        self._facts = dict(books.definitions)
        self._symbols: dict[int, int] = {}
        # For the goal and for each form that is being worked out: fact -> the factor that it is used with.
        self._uses: list[dict[Fact, Poly]] = [{}]

    def solve_by(self, polynomial: Polynomial, zero: Fact) -> None:
        self.solve(polynomial)
        monomial = max(polynomial)
        self._define(monomial[0], [(polynomial[monomial], zero)])

    def uses_for(self, polynomial: Polynomial) -> Uses:
        """They sum to the polynomial, if the formula cancels."""
        self.value(polynomial)
        return self._last_uses()

    def _note_opening(self, coefficient: int, cofactor: Monomial, atom: int) -> None:
        factor, key = self._uses[-1].setdefault(self._facts[atom], {}), self._monomial(cofactor)
        factor[key] = (factor.get(key, 0) + coefficient) % self._modulus

    def _learn(self, form: Polynomial, depth: int) -> int:
        self._uses.append({})
        pivot = super()._learn(form, depth)
        uses = self._last_uses()
        if pivot not in self._facts:
            others = {
                key: weight
                for key, weight in self._definitions[pivot].polynomial.items()
                if key != (-1 - pivot,)
            }
            named = minus({self._books.atoms[pivot]: 1}, self._poly(others))
            self._symbols[-1 - pivot], given = self._books.reasoning.new_atom("name", named)
            name = total((1, {self._symbols[-1 - pivot]: 1}), (-1, named))
            uses = [(-1, self._books.reasoning.given_multiple(given, name))]
        self._define(pivot, uses)
        return pivot

    def _last_uses(self) -> Uses:
        return [(total((1, factor)), fact) for fact, factor in self._uses.pop().items()]

    def _define(self, atom: int, uses: Uses) -> None:
        difference = minus({self._books.atoms[atom]: 1}, self._poly(self._definitions[atom].polynomial))
        self._facts[atom] = self._books.reasoning.multiple(difference, uses, self._modulus)

    def _monomial(self, atoms: Monomial) -> int:
        return monomial_of(self._symbols[atom] if atom < 0 else self._books.atoms[atom] for atom in atoms)

    def _poly(self, polynomial: Polynomial) -> Poly:
        return {self._monomial(atoms): weight for atoms, weight in polynomial.items()}
