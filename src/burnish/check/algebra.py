"""Congruences between formulas of many-word numbers, such as a step of a ladder.

Opening every word of a product of products would take millions of monomials. But where a polynomial is a
formula of a few numbers, its derivative by all but one word is a linear form that is one of those numbers,
or a sum of them. That form is worked out once, and one of its words is from then on replaced by the form's
value less its other words, which cancel.

Which forms are chosen affects only whether a proof is found. Every step puts a congruent polynomial in an
atom's place.
"""

from __future__ import annotations

from heapq import heappop, heappush

from burnish.check.ledger import Definition, Ledger, RejectedProofError, require
from burnish.check.polynomial import Monomial, Polynomial, combine, merge, without
from burnish.check.reading import MOST_DEGREE
from burnish.deadline import Deadline

_MOST_WORK = 3_000_000
_DEEPEST = 100


class Algebra:
    """A negative atom is a *symbol*: the value of a linear form in atoms that have no definition."""

    def __init__(self, ledger: Ledger, modulus: int, deadline: Deadline) -> None:
        require(modulus > 1, "a goal is no congruence")
        self._modulus, self._deadline = modulus, deadline
        # A flag with a definition is not taken as its own square, as its definition would not be.
        self._booleans = ledger.booleans - ledger.definitions.keys()
        self._atom_count = len(ledger.intervals)
        self._definitions = dict(ledger.definitions)
        self._has_products: dict[int, bool] = {}
        # The words that have been seen multiplied by a word.
        self._factors: set[int] = set()
        self._work = _MOST_WORK

    def solve(self, zero: Polynomial) -> None:
        """Define the newest atom of a polynomial that is zero."""
        monomial = max(zero, default=())
        require(len(monomial) == 1 and abs(zero[monomial]) == 1, "an equation has no atom to solve for")
        solution = combine((1, {monomial: 1}), (-zero[monomial], zero))
        self._definitions[monomial[0]] = Definition(self._rank(monomial[0]), solution)

    def value(self, polynomial: Polynomial, depth: int = 0) -> Polynomial:
        """A congruent polynomial in symbols and flags alone."""
        require(depth <= _DEEPEST, "a formula is nested too deeply")
        while True:
            polynomial = self._opened(polynomial)
            tallest = max(polynomial, key=lambda key: (len(self._words(key)), len(key)), default=())
            if not (words := self._words(tallest)):
                return polynomial
            self._learn(self._derivative(polynomial, without(tallest, words[0])), depth)

    def _words(self, monomial: Monomial) -> list[int]:
        return [a for a in monomial if a >= 0 and (a not in self._booleans or a in self._definitions)]

    def _rank(self, atom: int) -> int:
        known = self._definitions.get(atom)
        return atom - self._atom_count if known is None else known.rank

    def _derivative(self, polynomial: Polynomial, cofactor: Monomial) -> Polynomial:
        form: Polynomial = {}
        for monomial, coefficient in polynomial.items():
            if len(monomial) == len(cofactor) + 1:
                for atom in monomial:
                    if atom >= 0 and without(monomial, atom) == cofactor:
                        form[atom,] = form.get((atom,), 0) + coefficient
        return form

    def _learn(self, form: Polynomial, depth: int) -> int:
        """Define the form's latest word anew, by the form's value, and give that word."""
        pivot = max((word for monomial in form for word in self._words(monomial)), key=self._rank)
        rank = self._rank(pivot)
        try:
            inverse = pow(form[pivot,], -1, self._modulus)
        except ValueError:
            raise RejectedProofError("a weight has no inverse") from None
        form = self._reduced(combine((inverse, form)))
        symbol: Polynomial = {(-1 - pivot,): 1}
        value = self.value(form, depth + 1) if pivot in self._definitions else symbol
        others = {monomial: weight for monomial, weight in form.items() if monomial != (pivot,)}
        self._definitions[pivot] = Definition(rank, combine((1, value), (-1, others)))
        self._has_products[pivot] = False
        return pivot

    def _note_opening(self, coefficient: int, cofactor: Monomial, atom: int) -> None:
        """For a subclass that records each use of a definition."""

    def _is_product(self, atom: int) -> bool:
        if atom not in self._has_products:
            monomials = self._definitions[atom].polynomial
            self._has_products[atom] = any(len(key) > 1 and len(self._words(key)) > 1 for key in monomials)
        return self._has_products[atom]

    def _opened(self, polynomial: Polynomial) -> Polynomial:
        """With definitions in place, latest first, but for products that are themselves factors."""
        rest: Polynomial = {}
        pending: list[tuple[int, int, Monomial]] = []

        def add(factor: int, cofactor: Monomial, addend: Polynomial) -> None:
            self._work -= len(addend)
            require(self._work >= 0 and len(cofactor) <= MOST_DEGREE, "a formula grows too large")
            for monomial, coefficient in addend.items():
                product = merge(monomial, cofactor, self._booleans)
                if product not in rest:
                    words = self._words(product)
                    self._factors.update(words if len(words) > 1 else ())
                    for atom in self._definitions.keys() & words:
                        heappush(pending, (-self._definitions[atom].rank, atom, product))
                rest[product] = rest.get(product, 0) + factor * coefficient

        add(1, (), polynomial)
        while pending:
            _, atom, monomial = heappop(pending)
            is_kept = len(monomial) > 1 and atom in self._factors and self._is_product(atom)
            if not is_kept and (coefficient := rest.pop(monomial, 0) % self._modulus):
                self._deadline.check()
                cofactor = without(monomial, atom)
                self._note_opening(coefficient, cofactor, atom)
                add(coefficient, cofactor, self._definitions[atom].polynomial)
        return self._reduced(rest)

    def _reduced(self, polynomial: Polynomial) -> Polynomial:
        residues = ((monomial, weight % self._modulus) for monomial, weight in polynomial.items())
        return {monomial: weight for monomial, weight in residues if weight}
