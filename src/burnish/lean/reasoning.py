"""Ranges, equations and congruences, each from a sum of known facts and the intervals of what is left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise, product
from math import gcd
from typing import Any

from burnish.lean.facts import COMPUTED, EVERY_CASE, Case, Fact, InCase, Kind, Parts, Range, deepest
from burnish.lean.monomials import DIGIT_BITS, Poly, atoms_in, minus, monomial_of, plus, total

SETTING = -1


class Reasoning:
    def __init__(self, binders: int) -> None:
        self.origin = "the statement"
        # The definitions of the atoms that follow the statement's.
        self.fresh: list[tuple[Any, ...]] = []
        self._first_fresh = binders + 1
        self._spans: dict[int, Range] = {}
        self._products: dict[int, Range] = {}
        self._squares: dict[int, Fact] = {}
        self._square_free: set[int] = set()

    def rule(self, kind: Kind, polynomial: Poly, *rule: Any, modulus: int = 0) -> Fact:
        fact = Fact(kind, EVERY_CASE, self.origin, polynomial, rule, modulus=modulus)
        fact.case = deepest(fact.premises())
        return fact

    def given(self, binder: int) -> Fact:
        return self.rule(Kind.GIVEN, {}, "Setting.given", SETTING, binder)

    def new_atom(self, operation: str, *arguments: int | Poly) -> tuple[int, Fact]:
        self.fresh.append((f"Operation.{operation}", *arguments))
        index = len(self.fresh) - 1
        return self._first_fresh + index, self.rule(
            Kind.GIVEN, {}, "Setting.defined", SETTING, index, COMPUTED
        )

    def given_range(self, given: Fact, polynomial: Poly, lowest: int, highest: int) -> Range:
        return self.ruled_range(polynomial, lowest, highest, lambda side: (".Given.nonneg", side, given))

    def ruled_range(
        self, polynomial: Poly, lowest: int, highest: int, rule: Callable[[int], tuple[Any, ...]]
    ) -> Range:
        low = self.rule(Kind.NONNEG, plus(polynomial, -lowest), *rule(0))
        high = self.rule(Kind.NONNEG, total((-1, polynomial), constant=highest), *rule(1))
        return Range(polynomial, lowest, highest, low, high)

    def given_multiple(self, given: Fact, polynomial: Poly, modulus: int = 0) -> Fact:
        return self.rule(Kind.MULTIPLE, polynomial, ".Given.multiple", given, modulus=modulus)

    def bound_atom(self, atom: int, span: Range) -> None:
        if atom in self._spans:
            span = meet(self._spans[atom], span)
            self._products.clear()
            self._square_free.clear()
        self._spans[atom] = span

    def span(self, monomial: int) -> Range:
        if not monomial >> DIGIT_BITS:
            return self._spans[monomial]
        if monomial not in self._products:
            least = self._spans[monomial & (1 << DIGIT_BITS) - 1]
            self._products[monomial] = self.product(least, self.span(monomial >> DIGIT_BITS))
        return self._products[monomial]

    def enclose(self, polynomial: Poly, parts: Parts = (), scale: int = 1) -> Range:
        """The range that follows where scale * polynomial is the parts' sum and some monomials."""
        parts, constant = self._completed(total((scale, polynomial)), parts)
        (below, lowest), (above, negated) = _side(parts, 1), _side(parts, -1)
        lowest, highest = -(-(lowest + constant) // scale), (constant - negated) // scale
        low = self._sum(Kind.NONNEG, plus(polynomial, -lowest), below, scale, scale == 1)
        high = self._sum(Kind.NONNEG, total((-1, polynomial), constant=highest), above, scale, scale == 1)
        return Range(polynomial, lowest, highest, low, high)

    def nonneg(self, polynomial: Poly, parts: Parts, scale: int = 1) -> Fact:
        for _, part in parts:
            if isinstance(part, Range) and part.lowest > part.highest:
                return self.absurdity(polynomial, part)
        parts, constant = self._completed(total((scale, polynomial)), parts)
        facts, lowest = _side(parts, 1)
        return self._sum(Kind.NONNEG, polynomial, facts, scale, scale == 1 and lowest + constant == 0)

    def absurdity(self, polynomial: Poly, empty: Range) -> Fact:
        return self._sum(Kind.NONNEG, polynomial, [(1, empty.low), (1, empty.high)], 0, False)

    def multiple(self, polynomial: Poly, parts: Sequence[tuple[int | Poly, Fact]], modulus: int = 0) -> Fact:
        parts = [(factor, fact) for factor, fact in parts if factor and fact.polynomial]
        rest = minus(polynomial, total(*((factor, fact.polynomial) for factor, fact in parts)))
        parts += self._take_squares(rest, modulus)
        is_exact = not any(rest.values()) and gcd(*(fact.modulus for _, fact in parts)) == modulus
        return self._sum(Kind.MULTIPLE, polynomial, parts, 1, is_exact, modulus)

    def squeezed(self, multiple: Fact, low: Fact, high: Fact) -> Fact:
        """That a multiple is zero, as it is smaller than its modulus."""
        return self.rule(
            Kind.MULTIPLE, multiple.polynomial, ".Multiple.squeeze", multiple, low, high, COMPUTED
        )

    def zero_between(self, low: Fact, high: Fact, polynomial: Poly) -> Fact:
        whole = self.rule(Kind.MULTIPLE, polynomial, ".Multiple.whole", polynomial, modulus=1)
        return self.squeezed(whole, low, high)

    def zero(self, span: Range, value: int = 0) -> Fact:
        """That the polynomial less the value is zero."""
        polynomial = plus(span.polynomial, -value)
        if span.pinned is None or span.pinned.polynomial != polynomial:
            span.pinned = self.zero_between(span.low, span.high, polynomial)
        return span.pinned

    def range_of_zero(self, zero: Fact) -> Range:
        span = self.enclose(zero.polynomial, [(1, zero)])
        span.pinned = zero
        return span

    def by_cases(
        self, split: Range, derive: Callable[[int, Range, Case], Sequence[Fact]], outer: Case
    ) -> list[Fact]:
        """What is derived both where the split is at most 0 (side 0), and where it is at least 1 (side 1)."""
        polynomial = split.polynomial
        cases = [
            Case(outer, side, outer.depth + 1) for side in (total((-1, polynomial)), plus(polynomial, -1))
        ]
        high, low = (
            Fact(Kind.NONNEG, case, self.origin, case.polynomial, ("Nonneg.assumed", outer, case.polynomial))
            for case in cases
        )
        spans = (
            Range(polynomial, split.lowest, 0, split.low, high),
            Range(polynomial, 1, split.highest, low, split.high),
        )
        firsts, seconds = (derive(side, spans[side], cases[side]) for side in range(2))
        sides = [case.polynomial for case in cases]
        rules = (
            (".Nonneg.cases", *sides, InCase(first, cases[0]), InCase(second, cases[1]), COMPUTED)
            for first, second in zip(firsts, seconds, strict=True)
        )
        return [
            Fact(Kind.NONNEG, outer, self.origin, a.polynomial, r) for a, r in zip(firsts, rules, strict=True)
        ]

    def both_signs(self, polynomial: Poly, parts: Parts) -> list[Fact]:
        negated = [(total((-1, f)) if isinstance(f, dict) else -f, part) for f, part in parts]
        return [self.nonneg(polynomial, parts), self.nonneg(total((-1, polynomial)), negated)]

    def product(self, left: Range, right: Range) -> Range:
        """A product is a weighted mean of its values at the four corners."""
        polynomial = total((left.polynomial, right.polynomial))
        for fixed, other in ((left, right), (right, left)):
            if fixed.lowest >= fixed.highest:
                pinned = self.zero(fixed, fixed.lowest)
                return self.enclose(polynomial, [(other.polynomial, pinned), (fixed.lowest, other)])
        ends = ([(each.lowest, each.high), (each.highest, each.low)] for each in (left, right))
        corners = [(a * b, self.times(first, second)) for (a, first), (b, second) in product(*ends)]
        lowest, highest = min(value for value, _ in corners), max(value for value, _ in corners)
        area = (left.highest - left.lowest) * (right.highest - right.lowest)

        def side(sign: int, end: int) -> Fact:
            parts = [(sign * (value - end), weight) for value, weight in corners if value != end]
            return self._sum(Kind.NONNEG, total((sign, polynomial), constant=-sign * end), parts, area, False)

        return Range(polynomial, lowest, highest, side(1, lowest), side(-1, highest))

    def times(self, left: Fact, right: Fact) -> Fact:
        return self.rule(Kind.NONNEG, total((left.polynomial, right.polynomial)), ".Nonneg.mul", left, right)

    def is_boolean(self, flag: Range) -> Fact:
        """That flag * (flag - 1) is zero."""
        cofactors = plus(flag.polynomial, -1), flag.polynomial
        polynomial = total(cofactors)

        def derive(side: int, span: Range, _case: Case) -> list[Fact]:
            return self.both_signs(polynomial, [(cofactors[side], self.zero(span, side))])

        low, high = self.by_cases(flag, derive, EVERY_CASE)
        return self.zero_between(low, high, polynomial)

    def _sum(
        self,
        kind: Kind,
        polynomial: Poly,
        parts: Sequence[tuple[int | Poly, Fact]],
        scale: int,
        is_exact: bool,
        modulus: int = 0,
    ) -> Fact:
        if is_exact and len(parts) == 1 and parts[0][0] == 1 and parts[0][1].kind is kind:
            return parts[0][1]
        case = deepest(fact for _, fact in parts)
        return Fact(kind, case, self.origin, polynomial, (), parts, scale, modulus, is_exact)

    def _completed(self, polynomial: Poly, given: Parts) -> tuple[Parts, int]:
        """Parts and a constant whose sum is the polynomial."""
        parts = [(factor, part) for factor, part in given if factor]
        rest = minus(polynomial, total(*((factor, part.polynomial) for factor, part in parts)))
        parts += self._take_squares(rest, 0)
        constant = rest.pop(0, 0)
        return parts + [(weight, self.span(key)) for key, weight in sorted(rest.items()) if weight], constant

    def _take_squares(self, rest: Poly, modulus: int) -> list[tuple[int | Poly, Fact]]:
        """Put each flag in the place of its square, and give what that takes away."""
        factors: dict[int, Poly] = {}
        pending = [key for key in rest if key >> DIGIT_BITS and key not in self._square_free]
        while pending:
            atoms = atoms_in(monomial := pending.pop())
            flag = next((a for a, b in pairwise(atoms) if a == b and self._is_flag(a)), None)
            if flag is None:
                self._square_free.add(monomial)
            elif (weight := rest.pop(monomial, 0)) and (not modulus or weight % modulus):
                atoms.remove(flag)
                pending.append(lower := monomial_of(atoms))
                rest[lower] = rest.get(lower, 0) + weight
                atoms.remove(flag)
                factor, cofactor = factors.setdefault(flag, {}), monomial_of(atoms)
                factor[cofactor] = factor.get(cofactor, 0) + weight
            elif weight:
                rest[monomial] = weight
        for flag in factors.keys() - self._squares.keys():
            self._squares[flag] = self.is_boolean(self._spans[flag])
        return [(factor, self._squares[flag]) for flag, factor in factors.items()]

    def _is_flag(self, atom: int) -> bool:
        return atom in self._spans and self._spans[atom].lowest >= 0 and self._spans[atom].highest <= 1


def meet(first: Range, second: Range) -> Range:
    below = first if first.lowest >= second.lowest else second
    above = first if first.highest <= second.highest else second
    return (
        below
        if below is above
        else Range(first.polynomial, below.lowest, above.highest, below.low, above.high)
    )


def _side(parts: Parts, sign: int) -> tuple[list[tuple[int | Poly, Fact]], int]:
    """Facts whose sum is sign * the parts' sum less a constant, and that constant."""
    facts: list[tuple[int | Poly, Fact]] = []
    constant = 0
    for factor, part in parts:
        signed = sign * factor if isinstance(factor, int) else total((sign, factor))
        if isinstance(part, Range):
            assert isinstance(signed, int)
            constant += signed * (part.lowest if signed > 0 else part.highest)
            facts.append((abs(signed), part.low if signed > 0 else part.high))
        else:
            facts.append((signed, part))
    return [(factor, fact) for factor, fact in facts if fact.polynomial], constant
