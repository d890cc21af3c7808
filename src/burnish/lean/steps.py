"""A certificate's steps as facts. A step is taken at its word, and it is for Lean to find it wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from burnish.check import Claim, RejectedProofError
from burnish.check.enumeration import count_points, enumerate_range
from burnish.check.ledger import Row, require
from burnish.check.polynomial import Polynomial, balance, combine, multiply
from burnish.check.polynomial import meet as meet_intervals
from burnish.check.reading import (
    read_index,
    read_integer,
    read_item,
    read_list,
    read_monomial,
    read_polynomial,
)
from burnish.check.rules import number_terms
from burnish.errors import UnsupportedError
from burnish.lean.bitwise import BitwiseTerms
from burnish.lean.books import Books, Uses
from burnish.lean.facts import COMPUTED, EVERY_CASE, Case, Fact, Kind, Range
from burnish.lean.formulas import TracedAlgebra
from burnish.lean.monomials import Poly, minus, plus, total
from burnish.lean.points import Enumeration
from burnish.lean.reasoning import meet
from burnish.lean.statement import Statement, terms_under
from burnish.lean.terms import Meaning, is_wrapped
from burnish.term import Condition, Term, Value, Within, is_remainder

MOST_POINTS = 1 << 10
_DEEPEST_SPLIT = 32


class UncoveredError(UnsupportedError):
    """Lean has no rule for a step, which may well be right."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Lean does not cover {what}")


class Steps:
    """Raises RejectedProofError only where a step cannot even be read."""

    def __init__(
        self, statement: Statement, claim: Claim, books: Books, evidence: dict[Condition, list[Fact]]
    ) -> None:
        self._statement, self._claim, self._evidence = statement, claim, evidence
        self._books, self._ledger, self._reasoning = books, books.ledger, books.reasoning
        self._terms = BitwiseTerms(statement, books, self._advise)
        self._asserted: list[Fact] = []
        self._numbered = number_terms(claim)
        self._steps: Iterator[tuple[int, object]] | None = None
        self._rules: dict[object, tuple[Callable[..., None], int]] = {
            "term": (self._term, 1),
            "assume": (self._assume, 1),
            "multiplier": (self._multiplier, 2),
            "bound": (self._bound, 5),
            "enumerate": (self._enumerate, 2),
            "zero": (self._zero, 2),
            "quotient": (self._quotient, 2),
            "solve": (self._solve, 2),
            "tighten": (self._tighten, 2),
            "narrow": (self._narrow, 2),
            "restate": (self._restate, 3),
            "congruent": (self._congruent, 4),
            "goal": (self._goal, 1),
            "algebra": (self._algebra, 2),
        }

    def follow(self, proof: object) -> list[Fact]:
        """Gives the facts that the steps assert."""
        self._steps = enumerate(read_list(proof))
        for index, step in self._steps:
            self._apply(index, read_list(step))
        return self._asserted

    def settle_by_intervals(self) -> None:
        """For goals that need no certificate. Every division gets an atom of its own."""
        for term in terms_under((goal.value for goal in self._claim.goals), is_wrapped):
            self._terms.translate_as_atom(term)
        for index in range(len(self._claim.goals)):
            self._goal(index)

    def _apply(self, index: int, step: list[object]) -> None:
        self._books.deadline.check()
        if step[:1] in (["bitwise"], ["exhaust"]):
            raise UncoveredError(f"the step `{step[0]}`")
        require(bool(step) and type(step[0]) is str and step[0] in self._rules, "a step is unknown")
        rule, count = self._rules[step[0]]
        outer, self._reasoning.origin = self._reasoning.origin, f"step {index} (`{step[0]}`)"
        rule(*read_list(step[1:], count))
        self._reasoning.origin = outer

    def _advise(self, row: Row, divisor: int) -> tuple[Row, int]:
        if self._steps is None:
            self._books.add_quotient(row, divisor)
            return self._ledger.rows[-1], 1
        for index, given in self._steps:
            if (step := read_list(given))[:1] == ["remainder"]:
                _, number, factor = read_list(step, 3)
                return self._row(number), read_integer(factor)
            require(step[:1] != ["term"], "a division has no remainder")
            self._apply(index, step)
        raise RejectedProofError("the proof ends inside a division")

    def _row(self, number: object) -> Row:
        return read_item(number, self._ledger.rows)

    def _span(self, value: Value) -> Range:
        return self._books.range_of(self._terms.row_of(value))

    def _zero_row(self, row: Row) -> Fact:
        return self._reasoning.zero(self._books.range_of(row))

    def _term(self, index: object) -> None:
        term = read_item(index, self._numbered)
        require(term not in self._terms.rows, "a term is translated twice")
        self._terms.translate(term)
        self._asserted.append(self._terms.link(term))

    def _narrowed(self, term: Term, interval: tuple[int, int], span: Range) -> None:
        old = self._terms.row_of(term)
        meaning = Meaning(
            old.polynomial, meet_intervals(old.interval, interval), meet(self._span(term), span)
        )
        self._terms.record(term, meaning, self._terms.link(term))

    def _hypothesis(self, assumption: Condition) -> Fact | Range:
        given, value = (
            self._reasoning.given(self._statement.hypotheses[assumption]),
            self._terms.stated(assumption.value),
        )
        if isinstance(assumption, Within):
            return self._reasoning.given_range(given, value, assumption.lowest, assumption.highest)
        return self._reasoning.given_multiple(given, value, abs(assumption.modulus))

    def _assume(self, index: object) -> None:
        assumption = read_item(index, self._claim.assumptions)
        if isinstance(term := assumption.value, Term):
            polynomial = self._span(term).polynomial
            span = self._reasoning.enclose(
                polynomial, [(1, self._hypothesis(assumption)), (-1, self._terms.link(term))]
            )
            self._narrowed(term, (span.lowest, span.highest), span)

    def _multiplier(self, index: object, given_factor: object) -> None:
        reasoning, assumption, factor = (
            self._reasoning,
            read_item(index, self._claim.assumptions),
            read_integer(given_factor),
        )
        if isinstance(assumption, Within) or assumption.modulus <= 0:
            raise RejectedProofError("an assumption is no congruence")
        modulus, row, known = (
            assumption.modulus,
            self._terms.row_of(assumption.value),
            self._hypothesis(assumption),
        )
        multiple, interval, span = row.polynomial, row.interval, self._books.range_of(row)
        if factor != 1:
            multiple = balance(combine((factor, multiple)), modulus)[1]
            interval, span = self._ledger.box(multiple), reasoning.enclose(self._books.poly(multiple))
        number, remainder = self._books.divided(span.polynomial, modulus)
        assert isinstance(known, Fact)
        uses = [(factor, known), (-factor, self._terms.link(assumption.value))]
        zero = reasoning.squeezed(
            reasoning.multiple(remainder.polynomial, uses, modulus), remainder.low, remainder.high
        )
        times = reasoning.enclose({number: 1}, [(1, span), (-1, zero)], modulus)
        atom = self._books.add_atom((-(-interval[0] // modulus), interval[1] // modulus), times)
        self._add_zero({**multiple, (atom,): -modulus}, zero)

    def _add_zero(self, polynomial: Polynomial, zero: Fact) -> None:
        self._asserted.append(zero)
        self._books.add_row(polynomial, (0, 0), self._reasoning.range_of_zero(zero))

    def _bound(self, given: object, least: object, most: object, below: object, above: object) -> None:
        polynomial, lowest, highest = (
            read_polynomial(given, self._ledger),
            read_integer(least),
            read_integer(most),
        )
        bounded = self._books.poly(polynomial)
        low = self._derived(plus(bounded, -lowest), below, (), EVERY_CASE)
        high = self._derived(total((-1, bounded), constant=highest), above, (), EVERY_CASE)
        self._asserted += low, high
        self._books.add_row(polynomial, (lowest, highest), Range(bounded, lowest, highest, low, high))

    def _derived(self, margin: Poly, derivation: object, cases: tuple[Range, ...], case: Case) -> Fact:
        """That the margin, which is a limit less a polynomial, is not negative."""
        reasoning, parts = self._reasoning, read_list(derivation)
        if len(parts) == 3:
            require(len(cases) < _DEEPEST_SPLIT, "cases are nested too deeply")

            def derive(side: int, span: Range, inner: Case) -> list[Fact]:
                row = reasoning.enclose(plus(span.polynomial, -side), [(1, span)])
                return [self._derived(margin, parts[1 + side], (*cases, row), inner)]

            split = reasoning.enclose(self._books.poly(read_polynomial(parts[0], self._ledger)))
            return reasoning.by_cases(split, derive, case)[0]
        given_scale, uses = read_list(parts, 2)
        require((scale := read_integer(given_scale)) >= 0, "a scale is negative")
        return reasoning.nonneg(margin, [self._use(read_list(use), cases) for use in read_list(uses)], scale)

    def _use(self, use: list[object], cases: tuple[Range, ...]) -> tuple[int | Poly, Fact | Range]:
        require(len(use) >= 2, "the use of a row is malformed")
        number, factor = read_integer(use[0]), -read_integer(use[1])
        span = read_item(number, self._books.ranges) if number >= 0 else read_item(-1 - number, cases)
        if not (cofactor := self._books.monomial(read_monomial(use[2:], self._ledger))):
            return factor, span
        if span.lowest >= 0 >= span.highest:
            return {cofactor: factor}, self._reasoning.zero(span)
        return factor, self._reasoning.product(self._reasoning.span(cofactor), span)

    def _enumerate(self, given: object, atoms: object) -> None:
        polynomial = read_polynomial(given, self._ledger)
        free = {read_index(atom, len(self._ledger.intervals)) for atom in read_list(atoms)}
        interval = enumerate_range(self._ledger, polynomial, free)
        if count_points(self._ledger, free) > MOST_POINTS:
            raise UncoveredError(f"the step `enumerate` over more than {MOST_POINTS:,} values")
        self._books.add_row(
            polynomial, interval, Enumeration(self._terms, polynomial, free, interval).range()
        )

    def _zero(self, number: object, modulus: object) -> None:
        row, size = self._row(number), abs(read_integer(modulus))
        span = self._books.range_of(row)
        multiple = self._reasoning.multiple(
            span.polynomial, self._books.opened(row.polynomial, size)[1], size
        )
        self._add_zero(
            row.polynomial, self._reasoning.squeezed(multiple, span.low, span.high) if size else multiple
        )

    def _quotient(self, number: object, divisor: object) -> None:
        row, size = self._row(number), read_integer(divisor)
        require(size > 0, "a divisor is not positive")
        self._books.add_quotient(row, size)

    def _solve(self, number: object, given_atom: object) -> None:
        reasoning, row, atom = (
            self._reasoning,
            self._row(number),
            read_index(given_atom, len(self._ledger.intervals)),
        )
        others, span = dict(row.polynomial), self._books.range_of(row)
        size = abs(coefficient := others.pop((atom,), 0))
        require(size > 0, "a row lacks the atom to solve for")
        whole, uses = self._books.opened(others, size)
        sign = coefficient // size
        self._ledger.define(atom, combine((-sign, whole)))
        multiple = total((coefficient, {self._books.atoms[atom]: 1}), (size, self._books.poly(whole)))
        opened = reasoning.multiple(minus(span.polynomial, multiple), uses)
        difference = {monomial: weight // coefficient for monomial, weight in multiple.items()}
        zero = reasoning.zero(reasoning.enclose(difference, [(sign, span), (-sign, opened)], size))
        self._books.definitions[atom] = zero
        self._add_zero(
            row.polynomial, reasoning.multiple(span.polynomial, [(1, opened), (coefficient, zero)])
        )

    def _about(self, polynomial: Poly, row: Row) -> Range:
        """The row's range, claimed for a polynomial that ought to be its own."""
        span = self._books.range_of(row)
        if span.polynomial == polynomial:
            return span
        low = self._reasoning.nonneg(plus(polynomial, -span.lowest), [(1, span)])
        high = self._reasoning.nonneg(total((-1, polynomial), constant=span.highest), [(-1, span)])
        self._asserted += low, high
        return Range(polynomial, span.lowest, span.highest, low, high)

    def _tighten(self, given_atom: object, number: object) -> None:
        atom, row = read_index(given_atom, len(self._ledger.intervals)), self._row(number)
        self._ledger.tighten(atom, row.interval)
        self._reasoning.bound_atom(self._books.atoms[atom], self._about({self._books.atoms[atom]: 1}, row))

    def _narrow(self, index: object, number: object) -> None:
        term, row = read_item(index, self._numbered), self._row(number)
        self._narrowed(term, row.interval, self._about(self._span(term).polynomial, row))

    def _restate(self, index: object, number: object, given_factor: object) -> None:
        term, row, factor = read_item(index, self._numbered), self._row(number), read_integer(given_factor)
        old, zero = self._terms.row_of(term), self._zero_row(row)
        polynomial = combine((1, old.polynomial), (factor, row.polynomial))
        span = self._reasoning.enclose(self._books.poly(polynomial), [(1, self._span(term)), (factor, zero)])
        uses = [(1, self._terms.link(term)), (-factor, zero)]
        link = self._reasoning.multiple(minus(self._terms.stated(term), span.polynomial), uses)
        self._asserted += zero, link
        self._terms.record(term, Meaning(polynomial, old.interval, span), link)

    def _remainder(self, index: object) -> Term:
        term = read_item(index, self._numbered)
        require(is_remainder(term) and term in self._terms.rows, "a term is no remainder")
        return term

    def _congruent(self, index: object, multiplier: object, remainders: object, zeros: object) -> None:
        reasoning, terms, term = self._reasoning, self._terms, self._remainder(index)
        dividend, modulus = term.args
        rest, uses = terms.row_of(dividend).polynomial, Uses([(1, terms.link(dividend))])

        def take(row: Row, given: object, zero: Fact, sign: int) -> Poly:
            nonlocal rest
            factor = read_polynomial(given, self._ledger)
            rest = combine((1, rest), (-1, multiply(row.polynomial, factor, self._ledger.booleans)))
            uses.append((total((sign, self._books.poly(factor))), zero))
            return self._books.poly(factor)

        times = take(terms.row_of(modulus), multiplier, terms.link(modulus), -1)
        known = reasoning.rule(Kind.REMAINDER, {}, ".Remainder.ofMultiple", terms.stated(modulus), times)
        multiples = [(times, terms.stated(modulus))]
        for number, given in (read_list(use, 2) for use in read_list(remainders)):
            other = self._remainder(number)
            times = take(terms.row_of(other.args[0]), given, terms.link(other.args[0]), -1)
            zero = reasoning.multiple(
                terms.stated(other), [(1, terms.link(other)), (1, reasoning.zero(self._span(other)))]
            )
            rule = ".Remainder.add", times, known, terms.remainder_fact(other), zero, COMPUTED
            known = reasoning.rule(Kind.REMAINDER, {}, *rule)
            multiples.append((times, terms.stated(other.args[0])))
        for number, given in (read_list(use, 2) for use in read_list(zeros)):
            take(self._row(number), given, self._zero_row(self._row(number)), 1)
        uses += self._books.opened(rest, 0)[1]
        same = reasoning.multiple(minus(terms.stated(dividend), total(*multiples)), uses)
        unique = ".Remainder.unique", terms.remainder_fact(term), known, same, COMPUTED
        zero = reasoning.rule(Kind.MULTIPLE, terms.stated(term), *unique)
        self._asserted.append(zero)
        span = reasoning.enclose(self._span(term).polynomial, [(1, zero), (-1, terms.link(term))])
        terms.record(term, Meaning(terms.row_of(term).polynomial, (0, 0), span), terms.link(term))

    def _conclude(self, goal: Condition, uses: Uses) -> None:
        require(not isinstance(goal, Within), "a goal is no congruence")
        assert not isinstance(goal, Within)
        uses = [(1, self._terms.link(goal.value)), *uses]
        self._evidence[goal] = [
            self._reasoning.multiple(self._terms.stated(goal.value), uses, abs(goal.modulus))
        ]

    def _goal(self, index: object) -> None:
        reasoning, goal = self._reasoning, read_item(index, self._claim.goals)
        row = self._terms.row_of(goal.value)
        span, (lowest, highest) = self._books.range_of(row), row.interval
        if isinstance(goal, Within):
            value, link = self._terms.stated(goal.value), self._terms.link(goal.value)
            low = reasoning.nonneg(plus(value, -goal.lowest), [(1, span), (1, link)])
            high = reasoning.nonneg(total((-1, value), constant=goal.highest), [(-1, span), (-1, link)])
            self._evidence[goal] = [low, high]
        elif lowest == highest and goal.holds_for(lowest):
            self._conclude(goal, [(1, reasoning.zero(span, lowest))])
        else:
            self._conclude(goal, self._books.opened(row.polynomial, abs(goal.modulus))[1])

    def _algebra(self, index: object, zeros: object) -> None:
        goal = read_item(index, self._claim.goals)
        algebra = TracedAlgebra(self._books, 0 if isinstance(goal, Within) else abs(goal.modulus))
        for row in map(self._row, read_list(zeros)):
            algebra.solve_by(row.polynomial, self._zero_row(row))
        self._conclude(goal, algebra.uses_for(self._terms.row_of(goal.value).polynomial))
