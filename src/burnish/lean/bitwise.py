"""The rows that `check.translation` gives to AND, OR and XOR, and why they are right."""

from __future__ import annotations

from itertools import permutations

from burnish.check.ledger import Conjunction, Row
from burnish.check.polynomial import Polynomial, combine, inside
from burnish.check.translation import MOST_MASK_EDGES, Adviser, alignment, operands
from burnish.lean.books import Books, Uses
from burnish.lean.conjunctions import RESULTS, And, Conjunctions, Cut, edges_of
from burnish.lean.facts import Fact, Kind
from burnish.lean.monomials import minus, total
from burnish.lean.reasoning import meet
from burnish.lean.statement import Statement
from burnish.lean.terms import Meaning, Terms
from burnish.term import Op, Term, Value


class BitwiseTerms(Terms):
    def __init__(self, statement: Statement, books: Books, adviser: Adviser) -> None:
        super().__init__(statement, books, adviser)
        self.rules = Conjunctions(books.reasoning)
        # The ledger's atoms that are conjunctions.
        self.recipes: dict[int, And] = {}
        # Operands -> their conjunction as a new atom of Lean's.
        self._stated: dict[tuple[Value, ...], And] = {}
        # Operands -> the checker's polynomial for that, and that the atom less the polynomial is zero.
        self._known: dict[tuple[Value, ...], tuple[Polynomial, Fact]] = {}

    def meaning(self, term: Term) -> tuple[Meaning, Fact]:
        if term.op not in RESULTS:
            return super().meaning(term)
        reasoning, (left, right) = self.reasoning, map(self.row_of, term.args)
        x, y = map(self.books.range_of, (left, right))
        if term.args not in self._stated:
            self._stated[term.args] = self.rules.fresh(*map(self.stated, term.args))
        links = [self.link(arg) for arg in term.args]
        both = self.rules.restated(
            self._stated[term.args], x.polynomial, y.polynomial, *([(-1, a)] for a in links)
        )
        _, each, weight = RESULTS[term.op]
        value = self.stated(term)
        uses = [(1, self._definition(term)), *((each, link) for link in links)]
        equation = reasoning.multiple(minus(value, both.result(term.op)), uses)
        result = self.rules.width(both, term.op, x, y)
        for known, operand in ((both, x), (self.rules.swapped(both), y)):
            if term.op is Op.AND and operand.lowest >= 0:
                result = meet(result, self.rules.under(known, operand)[0])
        span = reasoning.enclose(value, [(1, result), (1, equation)])

        interval = (term.lowest, term.highest)
        if left.interval[0] >= 0 and right.interval[0] >= 0:
            most = left.interval[1], right.interval[1]
            width = max(most).bit_length()
            interval = (0, min(most) if term.op is Op.AND else (1 << width) - 1)
            if term.op is Op.XOR and width > 1 and alignment(left, right) >> (width - 1):
                meaning = self.field(self.books.add_row(*self.sum([(1, left), (1, right)], 0)), 0, width)[0]
                top = both if alignment(right) >> (width - 1) else self.rules.swapped(both)
                uses = [(1, equation), (-1, self.rules.aligned(top, width - 1, 2))]
                return meaning, self.congruent_link(span, meaning, uses, width)
        if term.op is Op.XOR and (exchange := self._exchange(term, both, equation)):
            return exchange
        if term.args not in self._known:
            self._known[term.args] = self._conjunction(left, right, both)
        conjunction, zero = self._known[term.args]
        polynomial = combine((each, left.polynomial), (each, right.polynomial), (weight, conjunction))
        found = self.books.poly(polynomial)
        link = reasoning.multiple(minus(value, found), [(1, equation), (weight, zero)])
        return Meaning(polynomial, interval, reasoning.enclose(found, [(1, span), (-1, link)])), link

    def _definition(self, term: Term) -> Fact:
        both = self._stated[term.args]
        polynomial = minus(self.stated(term), both.result(term.op))
        return self.reasoning.rule(Kind.MULTIPLE, polynomial, ".Given.bitwise", both.fact, self.given(term))

    def _exchange(self, term: Term, both: And, equation: Fact) -> tuple[Meaning, Fact] | None:
        for kept, masked in permutations(term.args):
            for mask, change in permutations(operands(masked, Op.AND), 2):
                for same, other in permutations(operands(change, Op.XOR), 2):
                    if same is not kept:
                        continue
                    row = self.row_of(mask)
                    lowest, ones = row.interval
                    if lowest < 0 or ones <= 0 or any(weight % ones for weight in row.polynomial.values()):
                        continue
                    flag = {monomial: weight // ones for monomial, weight in row.polynomial.items()}
                    if self.times(flag, self.row_of(change).polynomial) == self.row_of(masked).polynomial:
                        assert isinstance(change, Term)
                        oriented = both if kept is term.args[0] else self.rules.swapped(both)
                        return self._exchanged(term, oriented, equation, flag, row, change, kept, other)
        return None

    def _exchanged(
        self,
        term: Term,
        both: And,
        equation: Fact,
        flag: Polynomial,
        mask: Row,
        change: Term,
        kept: Value,
        other: Value,
    ) -> tuple[Meaning, Fact]:
        """`both` is kept & (flag * change), and change is kept ^ other."""
        reasoning, rules, books = self.reasoning, self.rules, self.books
        span = reasoning.enclose(books.poly(flag), [(1, books.range_of(mask))], mask.interval[1])
        meaning = self.choice(flag, span, self.row_of(other), self.row_of(kept))
        inner = self._stated[change.args]
        inner = inner if kept is change.args[0] else rules.swapped(inner)
        chosen = rules.chosen(span, rules.absorbed(inner), rules.disjoint(inner.x, {}))
        weight, negated = span.polynomial, total((-1, span.polynomial))
        of_change = [(weight, self._definition(change)), (negated, self.link(change))]
        found = rules.restated(chosen, both.x, both.y, [(-1, self.link(kept))], of_change)
        of_operands = [(weight, self.link(other)), (negated, self.link(kept))]
        uses: Uses = [(1, equation), (-2, rules.same_value(both, found)), *of_change, *of_operands]
        return meaning, reasoning.multiple(minus(self.stated(term), meaning.span.polynomial), uses)

    def _conjunction(self, left: Row, right: Row, both: And) -> tuple[Polynomial, Fact]:
        rules, booleans = self.rules, self.books.ledger.booleans
        has_flags = all(
            any(len(k) > 1 and not booleans.isdisjoint(k) for k in r.polynomial) for r in (left, right)
        )
        if has_flags and not self.times(left.polynomial, right.polynomial):
            return {}, rules.same_value(both, rules.disjoint(both.x, both.y))
        # In each, the conjunction is that of the second and the first.
        orders = [(left, right, rules.swapped(both)), (right, left, both)]
        for first, second, known in orders:
            if inside(second.interval, (0, alignment(first) - 1)):
                span = rules.under(known, self.books.range_of(second))[0]
                multiple = rules.aligned(known, max(0, alignment(first).bit_length() - 1), 1)
                return {}, self.reasoning.squeezed(multiple, span.low, span.high)
        for mask, word, known in sorted(orders, key=lambda order: any(order[0].polynomial)):
            if masked := self._masked(word, mask.polynomial):
                same = rules.same_value(known, masked[1])
                return masked[0], self.reasoning.multiple(
                    minus(known.value, self.books.poly(masked[0])), [(1, same)]
                )
        return self._unknown(left, right, both), self.link(0)

    def _unknown(self, left: Row, right: Row, both: And) -> Polynomial:
        rules, books = self.rules, self.books
        x, y = map(books.range_of, (left, right))
        width = max(end.bit_length() for end in (*left.interval, *right.interval))
        recipe = Conjunction(left.polynomial, right.polynomial)
        if left.interval[0] < 0 or right.interval[0] < 0:
            atom = books.add_atom((-(1 << width), (1 << width) - 1), rules.width(both, Op.AND, x, y), recipe)
        else:
            (first, only_left), (second, only_right) = (
                rules.under(both, x),
                rules.under(rules.swapped(both), y),
            )
            atom = books.add_atom((0, min(left.interval[1], right.interval[1])), meet(first, second), recipe)
            spans = only_left, only_right, rules.width(both, Op.OR, x, y)
            for parts, span in zip(([left], [right], [left, right]), spans, strict=True):
                others = combine(*((1, part.polynomial) for part in parts), (-1, {(atom,): 1}))
                books.add_row(others, (0, (1 << width) - 1), span)
        self.recipes[atom] = both
        return {(atom,): 1}

    def _masked(self, word: Row, mask: Polynomial) -> tuple[Polynomial, And] | None:
        flags = [monomial for monomial in mask if monomial]
        if len(flags) > 1 or (flags and not self.books.ledger.booleans.issuperset(flags[0])):
            return None
        if_zero = mask.get((), 0)
        masks = [if_zero + mask[flags[0]], if_zero] if flags else [if_zero]
        if (
            word.interval[0] != word.interval[1]
            and max(len(edges_of(each)) for each in masks) > MOST_MASK_EDGES
        ):
            return None
        choices = [self._runs(word, each) for each in masks]
        if not flags:
            return choices[0]
        (first, if_set), (second, if_clear) = choices
        span = self.reasoning.span(self.books.monomial(flags[0]))
        return self.choose({flags[0]: 1}, first, second), self.rules.chosen(span, if_set, if_clear)

    def _runs(self, word: Row, mask: int) -> tuple[Polynomial, And]:
        span, (number, highest) = self.books.range_of(word), word.interval
        if number == highest:
            known, pinned = self.rules.of_numbers(number, mask), self.reasoning.zero(span, number)
            return combine(constant=number & mask), self.rules.restated(
                known, span.polynomial, known.y, [(1, pinned)], []
            )
        divisions = {place: self.divide(word, 1 << place) for place in edges_of(mask)}
        parts = (
            ((1 if mask >> place & 1 else -1) << place, each.quotient) for place, each in divisions.items()
        )
        cuts = {
            place: Cut(self.books.poly(each.quotient), each.remainder) for place, each in divisions.items()
        }
        return combine(*parts), self.rules.masked(span.polynomial, mask, cuts)
