"""Facts that say `x & y = value`, by the rules of Burnish/Conjunction.lean."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from burnish.lean.facts import COMPUTED, Fact, Kind, Range
from burnish.lean.monomials import Poly, minus, total
from burnish.lean.reasoning import Reasoning
from burnish.term import Op

# Where each operation's two bounds are among those of the rule `width`, and its weights as in the checker.
RESULTS = {Op.AND: (0, 0, 1), Op.OR: (2, 1, -1), Op.XOR: (4, 1, -2)}


class And(NamedTuple):
    x: Poly
    y: Poly
    value: Poly
    fact: Fact

    def result(self, op: Op) -> Poly:
        _, each, both = RESULTS[op]
        return total((each, self.x), (each, self.y), (both, self.value))


class Cut(NamedTuple):
    """A word divided by a power of two."""

    quotient: Poly
    remainder: Range


def edges_of(mask: int) -> list[int]:
    """The places at which a run of ones starts or ends."""
    edges = mask ^ (mask << 1)
    return [place for place in range(edges.bit_length()) if edges >> place & 1]


class Conjunctions:
    def __init__(self, reasoning: Reasoning) -> None:
        self._reasoning = reasoning

    def fresh(self, x: Poly, y: Poly) -> And:
        atom, given = self._reasoning.new_atom("conjunction", x, y)
        return And(x, y, {atom: 1}, self._reasoning.rule(Kind.CONJUNCTION, {}, ".Given.conjunction", given))

    def swapped(self, known: And) -> And:
        return self._by(known.y, known.x, known.value, "swap", known.fact)

    def restated(self, known: And, x: Poly, y: Poly, *uses: Sequence[tuple[int | Poly, Fact]]) -> And:
        """For each operand, the uses sum to the new less the old."""
        if (x, y) == (known.x, known.y):
            return known
        left = self._reasoning.multiple(minus(x, known.x), uses[0])
        right = self._reasoning.multiple(minus(y, known.y), uses[1])
        return self._by(x, y, known.value, "restate", x, y, known.fact, left, right, COMPUTED)

    def disjoint(self, x: Poly, y: Poly) -> And:
        return self._by(x, y, {}, "disjoint", x, y, self._reasoning.multiple(total((x, y)), []), COMPUTED)

    def absorbed(self, known: And) -> And:
        return self._by(known.x, known.result(Op.XOR), minus(known.x, known.value), "absorb", known.fact)

    def chosen(self, flag: Range, if_one: And, if_zero: And) -> And:
        pairs = zip(if_one[:3], if_zero[:3], strict=True)
        x, y, value = (total((1, zero), (flag.polynomial, minus(one, zero))) for one, zero in pairs)
        boolean = self._reasoning.is_boolean(flag)
        return self._by(x, y, value, "choose", flag.polynomial, if_one.fact, if_zero.fact, boolean, COMPUTED)

    def masked(self, word: Poly, mask: int, cuts: Mapping[int, Cut]) -> And:
        """There is a cut at each of the mask's edges."""
        reasoning = self._reasoning
        cuts = {0: Cut(word, reasoning.enclose({})), **cuts}
        places = sorted({0, *edges_of(mask)}, reverse=True)
        top = cuts[places[0]].quotient
        known = self._by(top, {0: -1}, top, "ones", top) if mask < 0 else self.disjoint(top, {})
        for upper, lower in pairwise(places):
            bits, keep = upper - lower, mask >> lower & 1
            low = total((1, cuts[lower].quotient), (-1 << bits, cuts[upper].quotient))
            span = reasoning.enclose(
                low, [(1, cuts[upper].remainder), (-1, cuts[lower].remainder)], 1 << lower
            )
            value = total((1 << bits, known.value), (keep, low))
            arguments = bits, keep, low, known.fact, span.low, span.high, COMPUTED
            known = self._by(cuts[lower].quotient, total(constant=mask >> lower), value, "append", *arguments)
        return known

    def of_numbers(self, word: int, mask: int) -> And:
        enclose = self._reasoning.enclose
        cuts = {
            place: Cut(total(constant=word >> place), enclose(total(constant=word % (1 << place))))
            for place in edges_of(mask)
        }
        return self.masked(total(constant=word), mask, cuts)

    def same_value(self, first: And, second: And) -> Fact:
        difference = minus(first.value, second.value)
        return self._reasoning.rule(
            Kind.MULTIPLE, difference, ".Conjunction.unique", first.fact, second.fact, COMPUTED
        )

    def aligned(self, known: And, bits: int, factor: int) -> Fact:
        """That factor * value is a multiple of factor * 2^bits, as y plainly is of 2^bits."""
        rule = ".Conjunction.aligned", factor, bits, known.fact, COMPUTED
        return self._reasoning.rule(
            Kind.MULTIPLE, total((factor, known.value)), *rule, modulus=factor << bits
        )

    def under(self, known: And, x: Range) -> tuple[Range, Range]:
        """The ranges of the value and of x less the value, where x is not negative."""
        reasoning, rest = self._reasoning, minus(known.x, known.value)
        natural, below = (
            reasoning.rule(
                Kind.NONNEG, polynomial, ".Conjunction.between", index, known.fact, x.low, COMPUTED
            )
            for index, polynomial in enumerate((known.value, rest))
        )

        def part(low: Fact, other: Fact) -> Range:
            high = reasoning.nonneg(total((-1, low.polynomial), constant=x.highest), [(1, other), (-1, x)])
            return Range(low.polynomial, 0, x.highest, low, high)

        return part(natural, below), part(below, natural)

    def width(self, known: And, op: Op, x: Range, y: Range) -> Range:
        """The result has as many bits as the wider operand."""
        bits = max(end.bit_length() for end in (x.lowest, x.highest, y.lowest, y.highest))
        signed, first = int(min(x.lowest, y.lowest) < 0), RESULTS[op][0]
        premises = known.fact, x.low, x.high, y.low, y.high, COMPUTED

        def rule(side: int) -> tuple[Any, ...]:
            return ".Conjunction.width", first + side, signed, bits, *premises

        return self._reasoning.ruled_range(known.result(op), -signed << bits, (1 << bits) - 1, rule)

    def _by(self, x: Poly, y: Poly, value: Poly, rule: str, *arguments: Any) -> And:
        return And(
            x, y, value, self._reasoning.rule(Kind.CONJUNCTION, {}, f".Conjunction.{rule}", *arguments)
        )
