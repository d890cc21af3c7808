"""The rows that `check.translation` gives to terms, each with the facts that tie it to the statement.

A certificate refers to rows and atoms by number, so these have to arise here in just the checker's order.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from burnish.check.ledger import Row, require
from burnish.check.polynomial import Interval, Polynomial, balance, combine, interval_product, multiply
from burnish.check.polynomial import meet as meet_intervals
from burnish.check.translation import Adviser
from burnish.lean.books import Books
from burnish.lean.facts import COMPUTED, EVERY_CASE, Case, Fact, Kind, Parts, Range
from burnish.lean.monomials import Poly, minus, plus, total
from burnish.lean.reasoning import meet
from burnish.lean.statement import Statement, is_input, weights_of
from burnish.term import Op, Term, Value


class Meaning(NamedTuple):
    polynomial: Polynomial
    interval: Interval
    span: Range


class Division(NamedTuple):
    quotient: Polynomial
    interval: Interval
    remainder: Range


def is_wrapped(term: Term) -> bool:
    """Whether its range is that of a word, whatever its argument is."""
    return term.op is Op.SIGNED or (term.op is Op.SLICE and term.detail[1] is not None)


class Terms:
    """A term's *link* says that its value in the statement, less its row's polynomial, is zero."""

    def __init__(self, statement: Statement, books: Books, adviser: Adviser) -> None:
        self.rows: dict[Term, Row] = {}
        self.books = books
        self.reasoning = books.reasoning
        self._statement = statement
        self._adviser = adviser
        self._links: dict[Term, Fact] = {}

    def row_of(self, value: Value) -> Row:
        if isinstance(value, int):
            span = self.reasoning.enclose(total(constant=value))
            return self.books.add_row(combine(constant=value), (value, value), span)
        require(value in self.rows, "a term is used before it is translated")
        return self.rows[value]

    def link(self, value: Value) -> Fact:
        return self._links[value] if isinstance(value, Term) else self.reasoning.multiple({}, [])

    def stated(self, value: Value) -> Poly:
        if isinstance(value, int):
            return total(constant=value)
        binder = self._statement.binders.get(value)
        return {binder: 1} if binder else self._spelt_out(value)

    def given(self, term: Term) -> Fact:
        return self.reasoning.given(self._statement.binders[term])

    def record(self, term: Term, meaning: Meaning, link: Fact) -> None:
        polynomial, interval, span = meaning
        box = self.books.ledger.box(polynomial)
        if box[0] >= span.lowest or box[1] <= span.highest or box != meet_intervals(box, interval):
            span = meet(span, self.reasoning.enclose(span.polynomial))
        self.rows[term] = self.books.add_row(polynomial, meet_intervals(interval, box), span)
        self._links[term] = link

    def translate(self, term: Term) -> None:
        meaning, link = self._input(term) if is_input(term) else self.meaning(term)
        interval = meet_intervals(meaning.interval, (term.lowest, term.highest))
        self.record(term, meaning._replace(interval=interval), link)

    def translate_as_atom(self, term: Term) -> None:
        """Keep only its interval, if it has a name."""
        if is_wrapped(term):
            span = self.reasoning.given_range(self.given(term), self.stated(term), term.lowest, term.highest)
        else:
            self.translate(term)
            if is_input(term) or term not in self._statement.binders:
                return
            parts: Parts = [(1, self.books.range_of(self.rows[term])), (1, self.link(term))]
            span = self.reasoning.enclose(self.stated(term), parts)
        self.record(term, *self._as_atom(term, span))

    def meaning(self, term: Term) -> tuple[Meaning, Fact]:
        if term.op is Op.APPLY:
            return self._remainder(term)
        rows = [self.row_of(arg) for arg in term.args]
        match term.op:
            case Op.SUM | Op.PACK:
                parts = weights_of(term)
                meaning = self.sum(
                    [(weight, row) for (weight, _), row in zip(parts, rows, strict=True)], term.detail[0]
                )
                return meaning, self._polynomial_link(
                    term, meaning, [(w, self.link(arg)) for w, arg in parts]
                )
            case Op.PRODUCT:
                return self._product(term, *rows)
            case Op.QUOTIENT:
                return self._quotient(term, rows[0], term.detail)
            case Op.SLICE if term.detail[1] is None:
                return self._quotient(term, rows[0], 1 << term.detail[0])
            case Op.SLICE:
                return self._slice(term, rows[0], *term.detail)
            case Op.SIGNED:
                return self._signed(term, rows[0])
            case Op.IS_ZERO:
                return self._is_zero(term, rows[0])
        return self._select(term, *rows)

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return multiply(left, right, self.books.ledger.booleans)

    def choose(self, flag: Polynomial, if_one: Polynomial, if_zero: Polynomial) -> Polynomial:
        return combine((1, if_zero), (1, self.times(flag, combine((1, if_one), (-1, if_zero)))))

    def choice(self, flag: Polynomial, span: Range, if_one: Row, if_zero: Row) -> Meaning:
        reasoning, polynomial = self.reasoning, self.choose(flag, if_one.polynomial, if_zero.polynomial)
        ends, result = (*if_one.interval, *if_zero.interval), self.books.poly(polynomial)
        weights = (
            reasoning.nonneg(span.polynomial, [(1, span)]),
            reasoning.nonneg(total((-1, span.polynomial), constant=1), [(-1, span)]),
        )

        def side(sign: int, end: int) -> Fact:
            branches = map(self.books.range_of, (if_one, if_zero))
            margins = (
                reasoning.nonneg(total((sign, b.polynomial), constant=-sign * end), [(sign, b)])
                for b in branches
            )
            parts = [(1, product) for product in map(reasoning.times, weights, margins)]
            return reasoning.nonneg(total((sign, result), constant=-sign * end), parts)

        lowest, highest = min(ends), max(ends)
        return Meaning(
            polynomial, (lowest, highest), Range(result, lowest, highest, side(1, lowest), side(-1, highest))
        )

    def sum(self, parts: Sequence[tuple[int, Row]], constant: int) -> Meaning:
        polynomial = combine(*((weight, row.polynomial) for weight, row in parts), constant=constant)
        lowest = constant + sum(weight * row.interval[weight < 0] for weight, row in parts)
        highest = constant + sum(weight * row.interval[weight > 0] for weight, row in parts)
        spans = [(weight, self.books.range_of(row)) for weight, row in parts]
        return self._enclosed(polynomial, (lowest, highest), spans)

    def divide(self, row: Row, divisor: int) -> Division:
        if divisor == 1:
            return Division(row.polynomial, (0, 0), self.reasoning.enclose({}))
        known, factor = self._adviser(row, divisor)
        multiple = combine((1, row.polynomial), (-factor, known.polynomial))
        constant = multiple.pop((), 0)
        lowest, highest = (end + constant for end in interval_product((factor, factor), known.interval))
        block = lowest // divisor
        quotient = combine((1, balance(multiple, divisor)[0]), constant=block)
        remainder = self.books.poly(combine((1, row.polynomial), (-divisor, quotient)))
        span = self.reasoning.enclose(remainder, [(factor, self.books.range_of(known))])
        return Division(quotient, (lowest - block * divisor, highest - block * divisor), span)

    def field(self, row: Row, start: int, width: int) -> tuple[Meaning, Division]:
        """And the division that drops the bits below it."""
        below = self.divide(row, 1 << start)
        ends = row.interval[0] >> start, row.interval[1] >> start
        if start and ends[1] - ends[0] == 1:
            return self.field(self.books.add_row(*self._floor(row, below, 1 << start)), 0, width)[0], below
        above = self.divide(row, 1 << (start + width))
        polynomial = combine((1, below.quotient), (-(1 << width), above.quotient))
        interval = above.interval[0] >> start, above.interval[1] >> start
        return self._enclosed(
            polynomial, interval, [(1, above.remainder), (-1, below.remainder)], 1 << start
        ), below

    def congruent_link(
        self, atom: Range, meaning: Meaning, uses: Sequence[tuple[int, Fact]], bits: int
    ) -> Fact:
        """An atom equals a polynomial if the two are congruent, and lie in one block."""
        difference = minus(atom.polynomial, meaning.span.polynomial)
        span = self.reasoning.enclose(difference, [(1, atom), (-1, meaning.span)])
        return self.reasoning.squeezed(
            self.reasoning.multiple(difference, uses, 1 << bits), span.low, span.high
        )

    def _enclosed(self, polynomial: Polynomial, interval: Interval, parts: Parts, scale: int = 1) -> Meaning:
        return Meaning(
            polynomial, interval, self.reasoning.enclose(self.books.poly(polynomial), parts, scale)
        )

    def _spelt_out(self, term: Term) -> Poly:
        if term.op is Op.PRODUCT:
            return total((self.stated(term.args[0]), self.stated(term.args[1])))
        if term.op is Op.SELECT:
            flag, if_one, if_zero = map(self.stated, term.args)
            return total((1, if_zero), (flag, minus(if_one, if_zero)))
        parts, constant = self._statement.summands(term)
        return total(*((weight, self.stated(arg)) for weight, arg in parts), constant=constant)

    def _polynomial_link(self, term: Term, meaning: Meaning, uses: list[tuple[int | Poly, Fact]]) -> Fact:
        own = [(1, term)] if term in self._statement.binders else []
        for weight, named in (*own, *self._statement.regrouped.get(term, ())):
            definition = minus(self.stated(named), self._spelt_out(named))
            uses.append((weight, self.reasoning.given_multiple(self.given(named), definition)))
        return self.reasoning.multiple(minus(self.stated(term), meaning.span.polynomial), uses)

    def _as_atom(self, term: Term, span: Range) -> tuple[Meaning, Fact]:
        interval = term.lowest, term.highest
        return Meaning({(self.books.add_atom(interval, span),): 1}, interval, span), self.link(0)

    def _input(self, term: Term) -> tuple[Meaning, Fact]:
        given = self.reasoning.given(self._statement.hypotheses[term])
        return self._as_atom(
            term, self.reasoning.given_range(given, self.stated(term), term.lowest, term.highest)
        )

    def remainder_fact(self, term: Term) -> Fact:
        return self.reasoning.rule(Kind.REMAINDER, {}, ".Remainder.given", self.given(term))

    def _remainder(self, term: Term) -> tuple[Meaning, Fact]:
        reasoning, value, modulus = self.reasoning, self.stated(term), term.args[1]
        assert isinstance(modulus, Term)
        parts: Parts = [(1, self.books.range_of(self.row_of(modulus))), (1, self.link(modulus))]
        span = reasoning.enclose(self.stated(modulus), parts)
        rule = ".Remainder.atMost", self.remainder_fact(term), span.low, COMPUTED
        at_most = reasoning.rule(Kind.NONNEG, minus(span.polynomial, value), *rule)
        low = reasoning.rule(Kind.NONNEG, value, ".Given.nonneg", 0, self.given(term))
        high = reasoning.nonneg(total((-1, value), constant=term.highest), [(1, at_most), (-1, span)])
        return self._as_atom(term, Range(value, 0, term.highest, low, high))

    def _product(self, term: Term, left: Row, right: Row) -> tuple[Meaning, Fact]:
        first, second = map(self.books.range_of, (left, right))
        polynomial, interval = (
            self.times(left.polynomial, right.polynomial),
            interval_product(left.interval, right.interval),
        )
        meaning = self._enclosed(polynomial, interval, [(1, self.reasoning.product(first, second))])
        uses = [
            (self.stated(term.args[1]), self.link(term.args[0])),
            (first.polynomial, self.link(term.args[1])),
        ]
        return meaning, self._polynomial_link(term, meaning, [*uses])

    def _select(self, term: Term, flag: Row, if_one: Row, if_zero: Row) -> tuple[Meaning, Fact]:
        span = self.books.range_of(flag)
        meaning, weight = self.choice(flag.polynomial, span, if_one, if_zero), span.polynomial
        factors = minus(*map(self.stated, term.args[1:])), weight, total((-1, weight), constant=1)
        return meaning, self._polynomial_link(
            term, meaning, [*zip(factors, map(self.link, term.args), strict=True)]
        )

    def _floor(self, row: Row, division: Division, divisor: int) -> Meaning:
        interval = row.interval[0] // divisor, row.interval[1] // divisor
        parts = [(1, self.books.range_of(row)), (-1, division.remainder)]
        return self._enclosed(division.quotient, interval, parts, divisor)

    def _quotient_link(self, binder: int, dividend: Value, division: Division, divisor: int) -> Fact:
        reasoning, remainder = self.reasoning, {**self.stated(dividend), binder: -divisor}
        stated = reasoning.given_range(reasoning.given(binder), remainder, 0, divisor - 1)
        difference = minus({binder: 1}, self.books.poly(division.quotient))
        parts: Parts = [(1, division.remainder), (-1, stated), (1, self.link(dividend))]
        return reasoning.zero(reasoning.enclose(difference, parts, divisor))

    def _quotient(self, term: Term, row: Row, divisor: int) -> tuple[Meaning, Fact]:
        division = self.divide(row, divisor)
        link = self._quotient_link(self._statement.binders[term], term.args[0], division, divisor)
        return self._floor(row, division, divisor), link

    def _wrapped_link(self, term: Term, meaning: Meaning, source: Poly, link: Fact, bits: int) -> Fact:
        given, value = self.given(term), self.stated(term)
        congruence = self.reasoning.given_multiple(given, minus(value, source), 1 << bits)
        span = self.reasoning.given_range(given, value, term.lowest, term.highest)
        return self.congruent_link(span, meaning, [(1, congruence), (1, link)], bits)

    def _slice(self, term: Term, row: Row, start: int, width: int) -> tuple[Meaning, Fact]:
        meaning, below = self.field(row, start, width)
        source, link = self.stated(term.args[0]), self.link(term.args[0])
        if start:
            shifted = self._statement.binders[term] - 1
            source, link = {shifted: 1}, self._quotient_link(shifted, term.args[0], below, 1 << start)
        return meaning, self._wrapped_link(term, meaning, source, link, width)

    def _signed(self, term: Term, row: Row) -> tuple[Meaning, Fact]:
        half, source = 1 << (term.detail - 1), term.args[0]
        word, (lowest, highest), span = self.field(
            self.books.add_row(*self.sum([(1, row)], half)), 0, term.detail
        )[0]
        meaning = self._enclosed(
            combine((1, word), constant=-half), (lowest - half, highest - half), [(1, span)]
        )
        return meaning, self._wrapped_link(term, meaning, self.stated(source), self.link(source), term.detail)

    def _is_zero(self, term: Term, row: Row) -> tuple[Meaning, Fact]:
        """The test and the two quotients are each a constant where x is positive, zero or negative."""
        reasoning, size = self.reasoning, 2 << max(end.bit_length() for end in row.interval)
        before = self.divide(self.books.add_row(*self.sum([(1, row)], -1)), size)
        at = self.divide(row, size)
        polynomial = combine((1, at.quotient), (-1, before.quotient))
        given, test, x, link = (
            self.given(term),
            self.stated(term),
            self.stated(term.args[0]),
            self.link(term.args[0]),
        )
        flag = reasoning.given_range(given, test, 0, 1)
        apart = reasoning.given_multiple(given, total((test, x)))
        square = reasoning.rule(Kind.NONNEG, total((x, x), (1, test), constant=-1), ".Given.nonneg", 2, given)
        difference = minus(test, self.books.poly(polynomial))

        def conclude(span: Range, sign: int) -> list[Fact]:
            """`span` is the range of x, and `sign` its sign."""
            if sign:
                margin = reasoning.times(
                    flag.low, reasoning.nonneg(total((sign, x), constant=-1), [(sign, span)])
                )
                known = Range(
                    test, 0, 0, flag.low, reasoning.nonneg(total((-1, test)), [(1, margin), (-sign, apart)])
                )
            else:
                low = reasoning.nonneg(plus(test, -1), [(1, square), (total((-1, x)), reasoning.zero(span))])
                known = Range(test, 1, 1, low, flag.high)
            first, second = (
                reasoning.enclose(
                    self.books.poly(each.quotient), [(1, span), (-1, link), (-1, each.remainder)], size
                )
                for each in (at, before)
            )
            return reasoning.both_signs(difference, [(1, known), (-1, first), (1, second)])

        def by_sign(side: int, span: Range, case: Case) -> list[Fact]:
            def if_not_positive(inner: int, shifted: Range, _case: Case) -> list[Fact]:
                return conclude(reasoning.enclose(x, [(1, shifted)]), inner - 1)

            if side:
                return conclude(span, 1)
            return reasoning.by_cases(reasoning.enclose(plus(x, 1), [(1, span)]), if_not_positive, case)

        whole = reasoning.enclose(x, [(1, self.books.range_of(row)), (1, link)])
        low, high = reasoning.by_cases(whole, by_sign, EVERY_CASE)
        zero = reasoning.zero_between(low, high, difference)
        return self._enclosed(polynomial, (0, 1), [(1, flag), (-1, zero)]), zero
