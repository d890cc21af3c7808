"""Terms and conditions in ACSL, whose integers are unbounded too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from burnish.contract import IntegerType, Region
from burnish.term import Condition, Op, Term, Value, Within
from burnish.term.graph import node
from silver.plan import SilverError

Ranges = dict[Term, tuple[int, int]]

# Shorter buffers are bounded element by element, which suits WP. Eva takes whole runs.
LONGEST_SPELLED_OUT = 64
SYMBOLS = {Op.PRODUCT: "*", Op.AND: "&", Op.OR: "|", Op.XOR: "^"}


class Place(NamedTuple):
    """The name of an unknown: a scalar, or an element of a buffer that has `count` of them."""

    base: str
    position: int | None = None
    count_of_buffer: int = 0
    is_old: bool = False

    def __str__(self) -> str:
        text = self.base if self.position is None else f"{self.base}[{self.position}]"
        return f"\\old({text})" if self.is_old else text


def start(buffer: str, element: IntegerType) -> str:
    return f"(({'' if element.signed else 'u'}int{element.bits}_t *){buffer})"


def _variable(place: Place, lowest: int, highest: int) -> Value:
    return node(Op.VARIABLE, (), (place, lowest, highest), lowest, highest)


def unknown(place: str | Place, kind: IntegerType) -> Term:
    lowest = -(1 << kind.bits - 1) if kind.signed else 0
    term = _variable(Place(place) if isinstance(place, str) else place, lowest, lowest + (1 << kind.bits) - 1)
    assert isinstance(term, Term)
    return term


def elements(region: Region) -> list[Term]:
    base, count = start(region.name, region.element), region.count or 0
    return [unknown(Place(base, position, count), region.element) for position in range(count)]


def narrowed(value: Value, known: Ranges, is_old: bool) -> Value:
    assert isinstance(value, Term)
    return _variable(
        value.detail[0]._replace(is_old=is_old), *known.get(value, (value.lowest, value.highest))
    )


def may_hold(condition: Condition) -> bool:
    return isinstance(condition.value, Term) or condition.holds_for(condition.value)


def expression(value: Value) -> str:
    if isinstance(value, int):
        return str(value) if value >= 0 else f"({value})"
    args = [expression(arg) for arg in value.args]
    match value.op:
        case Op.VARIABLE:
            return str(value.detail[0])
        case Op.SUM | Op.PACK:
            constant, weights = value.detail
            factors = weights if value.op is Op.SUM else [1 << offset for offset in weights]
            parts = [a if f == 1 else f"{expression(f)} * {a}" for f, a in zip(factors, args, strict=True)]
            return f"({' + '.join([*parts, expression(constant)] if constant else parts)})"
        case Op.SLICE:
            shift, width = value.detail
            shifted = f"({args[0]} >> {shift})" if shift else args[0]
            return shifted if width is None else f"({shifted} & {(1 << width) - 1})"
        case Op.PRODUCT | Op.AND | Op.OR | Op.XOR:
            return f"({f' {SYMBOLS[value.op]} '.join(args)})"
        case Op.IS_ZERO:
            return f"({args[0]} == 0 ? 1 : 0)"
        case Op.SELECT:
            return f"({args[0]} != 0 ? {args[1]} : {args[2]})"
        # ACSL's division rounds towards zero.
        case Op.QUOTIENT if isinstance(value.args[0], Term) and value.args[0].lowest >= 0:
            return f"({args[0]} / {value.detail})"
    raise SilverError(f"ACSL cannot say {value.op.name.lower()} here")


def predicate(condition: Condition) -> str:
    text = expression(condition.value)
    if isinstance(condition, Within):
        return f"{condition.lowest} <= {text} <= {condition.highest}"
    value = condition.value
    if isinstance(value, Term) and value.op is Op.SUM and value.detail[1] == (1,):
        # Eva can use x % m == r, where it cannot use (x - r) % m == 0.
        (term,), residue = value.args, -value.detail[0]
        if condition.modulus == 0:
            return f"{expression(term)} == {residue}"
        if isinstance(term, Term) and term.lowest >= 0 and condition.modulus > 0:
            return f"{expression(term)} % {condition.modulus} == {residue % condition.modulus}"
    return f"{text} % {condition.modulus} == 0" if condition.modulus else f"{text} == 0"


def ranges(known: Mapping[Term, tuple[int, int]]) -> Iterator[str]:
    """Neighbours with the same bounds share one predicate."""
    places = sorted((term.detail[0], limits) for term, limits in known.items())
    long = [each for each in places if each[0].count_of_buffer > LONGEST_SPELLED_OUT]
    for place, (lowest, highest) in places:
        if place.count_of_buffer <= LONGEST_SPELLED_OUT:
            yield f"{lowest} <= {place} <= {highest}"
    runs = groupby(enumerate(long), lambda pair: (pair[1][0].base, pair[1][0].position - pair[0], pair[1][1]))
    for (base, _, (lowest, highest)), run in runs:
        positions = [place.position for _, (place, _) in run]
        yield span_within(base, positions[0], positions[-1], lowest, highest)


def span_within(base: str, first: int, last: int, lowest: Value, highest: Value) -> str:
    return f"\\subset({base}[{first} .. {last}], ({expression(lowest)} .. {expression(highest)}))"
