"""The meaning of each kind of term, as a row: a polynomial that equals the term, and an interval."""

from __future__ import annotations

from collections.abc import Callable
from itertools import permutations
from math import gcd
from typing import NamedTuple, TypeAlias

from burnish.check.ledger import Conjunction, Ledger, Row, require
from burnish.check.polynomial import (
    Interval,
    Polynomial,
    balance,
    combine,
    inside,
    interval_product,
    meet,
    multiply,
)
from burnish.term import Op, Term, Value, is_remainder

# Given a row and a divisor, names another row and a factor: factor * that row is the remainder,
# give or take a constant. This is the only choice in a translation, and `Translation.divide` checks it.
Adviser: TypeAlias = Callable[[Row, int], tuple[Row, int]]
Meaning: TypeAlias = tuple[Polynomial, Interval]

# A constant mask costs two divisions for each run of ones.
MOST_MASK_EDGES = 8
# With n = x & y, each bitwise operation is a * (x + y) + b * n.
_BITWISE_WEIGHTS = {Op.AND: (0, 1), Op.OR: (1, -1), Op.XOR: (1, -2)}


class Division(NamedTuple):
    quotient: Polynomial
    remainder: Interval


def arguments_of(term: Term) -> list[Term]:
    """The terms that must be translated before this one. An opaque function's value is a fresh atom."""
    is_opaque = term.op is Op.APPLY and not is_remainder(term)
    return [] if is_opaque else [arg for arg in term.args if isinstance(arg, Term)]


class Translation:
    def __init__(self, ledger: Ledger, adviser: Adviser) -> None:
        self.rows: dict[Term, Row] = {}
        self._ledger = ledger
        self._adviser = adviser
        self._conjunctions: dict[tuple[Value, ...], Polynomial] = {}

    def row_of(self, value: Value) -> Row:
        if isinstance(value, int):
            return self._ledger.add_row(combine(constant=value), (value, value))
        require(value in self.rows, "a term is used before it is translated")
        return self.rows[value]

    def translate(self, term: Term) -> Row:
        polynomial, interval = self._meaning(term)
        return self.record(term, polynomial, meet(interval, (term.lowest, term.highest)))

    def record(self, term: Term, polynomial: Polynomial, interval: Interval) -> Row:
        self.rows[term] = self._ledger.add_row(polynomial, meet(interval, self._ledger.box(polynomial)))
        return self.rows[term]

    def divide(self, row: Row, divisor: int) -> Division:
        if divisor == 1:
            return Division(row.polynomial, (0, 0))
        known, factor = self._adviser(row, divisor)
        multiple = combine((1, row.polynomial), (-factor, known.polynomial))
        constant = multiple.pop((), 0)
        quotient, rest = balance(multiple, divisor)
        require(not rest, "a division is not exact")
        lowest, highest = (end + constant for end in interval_product((factor, factor), known.interval))
        block = lowest // divisor
        require(highest // divisor <= block, "a remainder may wrap")
        remainder = (lowest - block * divisor, highest - block * divisor)
        return Division(combine((1, quotient), constant=block), remainder)

    def _meaning(self, term: Term) -> Meaning:
        if term.op in (Op.VARIABLE, Op.APPLY):
            interval = (term.lowest, term.highest)
            return {(self._ledger.add_atom(interval),): 1}, interval
        rows = [self.row_of(arg) for arg in term.args]
        match term.op:
            case Op.SUM:
                return _sum(list(zip(term.detail[1], rows, strict=True)), term.detail[0])
            case Op.PACK:
                weights = [1 << offset for offset in term.detail[1]]
                return _sum(list(zip(weights, rows, strict=True)), term.detail[0])
            case Op.PRODUCT:
                product = self._times(rows[0].polynomial, rows[1].polynomial)
                return product, interval_product(rows[0].interval, rows[1].interval)
            case Op.QUOTIENT:
                return self._floor(rows[0], term.detail)
            case Op.SLICE:
                start, width = term.detail
                return (
                    self._floor(rows[0], 1 << start) if width is None else self._field(rows[0], start, width)
                )
            case Op.SIGNED:
                half = 1 << (term.detail - 1)
                word, (lowest, highest) = self._field(self._shifted(rows[0], half), 0, term.detail)
                return combine((1, word), constant=-half), (lowest - half, highest - half)
            case Op.IS_ZERO:
                return self._is_zero(rows[0]), (0, 1)
            case Op.SELECT:
                return self._choice(rows[0].polynomial, rows[1], rows[2])
        require(term.op in _BITWISE_WEIGHTS, "an operation has no rule")
        return self._bitwise(term, *rows)

    def _times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return multiply(left, right, self._ledger.booleans)

    def _choose(self, condition: Polynomial, if_one: Polynomial, if_zero: Polynomial) -> Polynomial:
        return combine((1, if_zero), (1, self._times(condition, combine((1, if_one), (-1, if_zero)))))

    def _choice(self, condition: Polynomial, if_one: Row, if_zero: Row) -> Meaning:
        ends = (*if_one.interval, *if_zero.interval)
        return self._choose(condition, if_one.polynomial, if_zero.polynomial), (min(ends), max(ends))

    def _has_flag(self, row: Row) -> bool:
        return any(len(key) > 1 and not self._ledger.booleans.isdisjoint(key) for key in row.polynomial)

    def _shifted(self, row: Row, constant: int) -> Row:
        return self._ledger.add_row(*_sum([(1, row)], constant))

    def _floor(self, row: Row, divisor: int) -> Meaning:
        return self.divide(row, divisor).quotient, (row.interval[0] // divisor, row.interval[1] // divisor)

    def _field(self, row: Row, start: int, width: int) -> Meaning:
        from_start, ends = self._floor(row, 1 << start)
        if start and ends[1] - ends[0] == 1:
            # A sign that is spread into a mask stays one unknown.
            return self._field(self._ledger.add_row(from_start, ends), 0, width)
        above, (lowest, highest) = self.divide(row, 1 << (start + width))
        return combine((1, from_start), (-(1 << width), above)), (lowest >> start, highest >> start)

    def _is_zero(self, row: Row) -> Polynomial:
        """x // size and (x - 1) // size differ just when x is a multiple of the size, and only 0 is."""
        size = 2 << max(end.bit_length() for end in row.interval)
        before = self.divide(self._shifted(row, -1), size).quotient
        return combine((1, self.divide(row, size).quotient), (-1, before))

    def _bitwise(self, term: Term, left: Row, right: Row) -> Meaning:
        (least_left, most_left), (least_right, most_right) = left.interval, right.interval
        interval = (term.lowest, term.highest)
        if least_left >= 0 and least_right >= 0:
            width = max(most_left, most_right).bit_length()
            interval = (0, min(most_left, most_right) if term.op is Op.AND else (1 << width) - 1)
            if term.op is Op.XOR and width > 1 and alignment(left, right) >> (width - 1):
                # Flipping the top bit is adding it.
                return self._field(self._ledger.add_row(*_sum([(1, left), (1, right)], 0)), 0, width)
        if term.op is Op.XOR and (choice := self._exchange(term)) is not None:
            return choice
        if term.args not in self._conjunctions:
            self._conjunctions[term.args] = self._conjunction(left, right)
        each, both = _BITWISE_WEIGHTS[term.op]
        parts = (each, left.polynomial), (each, right.polynomial), (both, self._conjunctions[term.args])
        return combine(*parts), interval

    def _exchange(self, term: Term) -> Meaning | None:
        """x ^ (mask & (x ^ y)) is x or y, if the masked part is a flag times x ^ y."""
        for kept, masked in permutations(term.args):
            for mask, change in permutations(operands(masked, Op.AND), 2):
                for same, other in permutations(operands(change, Op.XOR), 2):
                    if same is not kept:
                        continue
                    polynomial, (lowest, ones), _ = self.row_of(mask)
                    if lowest < 0 or ones <= 0 or any(weight % ones for weight in polynomial.values()):
                        continue
                    flag = {monomial: weight // ones for monomial, weight in polynomial.items()}
                    if self._times(flag, self.row_of(change).polynomial) == self.row_of(masked).polynomial:
                        return self._choice(flag, self.row_of(other), self.row_of(kept))
        return None

    def _conjunction(self, left: Row, right: Row) -> Polynomial:
        # Two words under opposite masks: one of them is zero.
        if (
            self._has_flag(left)
            and self._has_flag(right)
            and not self._times(left.polynomial, right.polynomial)
        ):
            return {}
        for first, second in ((left, right), (right, left)):
            if inside(second.interval, (0, alignment(first) - 1)):
                return {}
        for mask, word in sorted(((left, right), (right, left)), key=lambda pair: any(pair[0].polynomial)):
            if (masked := self._masked(word, mask.polynomial)) is not None:
                return masked
        width = max(end.bit_length() for end in (*left.interval, *right.interval))
        recipe = Conjunction(left.polynomial, right.polynomial)
        if left.interval[0] < 0 or right.interval[0] < 0:
            return {(self._ledger.add_atom((-(1 << width), (1 << width) - 1), recipe),): 1}
        both: Polynomial = {
            (self._ledger.add_atom((0, min(left.interval[1], right.interval[1])), recipe),): 1
        }
        # These are x & ~y, y & ~x and x | y.
        for parts in ([left], [right], [left, right]):
            others = combine(*((1, part.polynomial) for part in parts), (-1, both))
            self._ledger.add_row(others, (0, (1 << width) - 1))
        return both

    def _masked(self, word: Row, mask: Polynomial) -> Polynomial | None:
        """word & mask, if the mask is a simple constant, or one of two as a boolean chooses."""
        flags = [monomial for monomial in mask if monomial]
        if len(flags) > 1 or (flags and not self._ledger.booleans.issuperset(flags[0])):
            return None
        if_zero = mask.get((), 0)
        if_one = if_zero + sum(mask[flag] for flag in flags)
        if word.interval[0] == word.interval[1]:
            number = word.interval[0]
            choices = combine(constant=number & if_one), combine(constant=number & if_zero)
        elif max(_edges(if_one).bit_count(), _edges(if_zero).bit_count()) > MOST_MASK_EDGES:
            return None
        else:
            choices = self._runs(word, if_one), self._runs(word, if_zero) if flags else {}
        return self._choose({flags[0]: 1}, *choices) if flags else choices[0]

    def _runs(self, word: Row, mask: int) -> Polynomial:
        """word & mask: take in all the bits from where a run of ones starts, and out from where it ends."""
        edges = _edges(mask)
        places = [place for place in range(edges.bit_length()) if edges >> place & 1]
        signs = [1 if mask >> place & 1 else -1 for place in places]
        parts = zip(signs, places, strict=True)
        return combine(*((sign << place, self.divide(word, 1 << place).quotient) for sign, place in parts))


def _sum(parts: list[tuple[int, Row]], constant: int) -> Meaning:
    lowest = constant + sum(weight * row.interval[weight < 0] for weight, row in parts)
    highest = constant + sum(weight * row.interval[weight > 0] for weight, row in parts)
    return combine(*((weight, row.polynomial) for weight, row in parts), constant=constant), (lowest, highest)


def operands(value: Value, op: Op) -> tuple[Value, ...]:
    return value.args if isinstance(value, Term) and value.op is op else ()


def _edges(mask: int) -> int:
    return mask ^ (mask << 1)


def alignment(*rows: Row) -> int:
    """The highest power of two that plainly divides one of the rows, or 0 if all are zero."""
    return max(content & -content for content in (gcd(*row.polynomial.values()) for row in rows))
