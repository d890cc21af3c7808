"""The bounds that a kernel's `ensures` gives to its caller."""

from __future__ import annotations

import ast
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from burnish.contract import Environment
from burnish.contract.filters import Filter, filter_of
from burnish.prove.solver.bitvectors import Answer, Query
from burnish.term import (
    Condition,
    Op,
    Term,
    Value,
    Within,
    bounds,
    evaluate,
    is_zero,
    less,
    postorder,
    substitute,
    variables,
)
from silver import acsl
from silver.acsl import Ranges
from silver.plan import Consequence, SilverError

SOLVER_SECONDS = 600
# A fact that depends on the result is stated for each of its values, which Eva can keep apart.
MOST_RESULTS = 128
OPERATORS: dict[type, Callable[[Any, Any], Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
}


def _is_unknown(value: Value) -> bool:
    return isinstance(value, Term) and value.op is Op.VARIABLE


def _narrow(known: Ranges, term: Term, lowest: int, highest: int) -> None:
    least, most = known.get(term, bounds(term))
    if lowest > least or highest < most:
        known[term] = max(least, lowest), min(most, highest)


def sorted_out(conditions: Iterable[Condition]) -> tuple[Ranges, list[Condition]]:
    """The ranges of single unknowns, and every other condition."""
    known: Ranges = {}
    others: list[Condition] = []
    for each in conditions:
        value = each.value
        if isinstance(each, Within) and isinstance(value, Term) and value.op is Op.VARIABLE:
            _narrow(known, value, each.lowest, each.highest)
        elif isinstance(each, Within) and isinstance(value, Term) and _is_shifted_unknown(value):
            _isolate(known, value, each.lowest, each.highest)
        else:
            others.append(each)
    return known, others


def _is_shifted_unknown(value: Term) -> bool:
    return value.op is Op.SUM and len(value.args) == 1 and _is_unknown(value.args[0])


def _isolate(known: Ranges, total: Term, lowest: int, highest: int) -> None:
    """What a sum within these bounds says of each unknown in it, given the intervals of the rest."""
    for weight, term in zip(total.detail[1], total.args, strict=True):
        if isinstance(term, Term) and term.op is Op.VARIABLE:
            rest = bounds(total - weight * term)
            least, most = lowest - rest[1], highest - rest[0]
            if weight < 0:
                least, most = -most, -least
            _narrow(known, term, -(-least // abs(weight)), most // abs(weight))


def _limits(condition: Condition) -> tuple[int, int] | None:
    if isinstance(condition, Within):
        return condition.lowest, condition.highest
    return None if condition.modulus else (0, 0)


def bounds_from(
    gives: Sequence[Condition], environment: Environment, consequences: Sequence[Consequence]
) -> Iterator[str]:
    result = environment.result
    outputs = {each for elements in environment.exit.values() for each in elements} | {result}
    known, others = sorted_out(gives)
    for each in others:
        value, limits = each.value, _limits(each)
        if isinstance(value, Term) and limits and value.op is Op.SUM and len(value.args) <= 32:
            _isolate(known, value, *limits)
        elif isinstance(value, Term) and (
            value in outputs or (_is_shifted_unknown(value) and value.args[0] in outputs)
        ):
            yield acsl.predicate(each)
    exact = [each for each in others if _limits(each)]
    conditional = [each for each in consequences if each.unless != "0"]
    for consequence in consequences:
        if consequence not in conditional:
            _add_unconditional(known, consequence, exact, environment)
    yield from acsl.ranges({term: limits for term, limits in known.items() if term in outputs})

    # Filters are opaque, so one that is known to hold is a condition by itself.
    filters = [found for each in exact if _limits(each) == (1, 1) and (found := filter_of(each.value))]
    filters = [each for each in filters if each.stop is result]
    if not filters and not conditional:
        return
    if (
        not isinstance(result, Term)
        or (span := known.get(result, bounds(result)))[1] - span[0] > MOST_RESULTS
    ):
        raise SilverError("its result has too many values for a bound to depend on it")
    cases = {value: [f"\\result == {value}"] for value in range(span[0], span[1] + 1)}
    for kept in filters:
        _add_filter(cases, kept)
    for consequence in conditional:
        _add_conditional(cases, consequence, exact, environment)
    yield "\n      || ".join(" && ".join(case) for case in cases.values())


def _holds(condition: Condition) -> Value:
    limits = _limits(condition)
    assert limits is not None
    return is_zero(_outside(condition.value, *limits))


def _outside(value: Value, lowest: Value, highest: Value) -> Value:
    return less(value, lowest) + less(highest, value)


def _is_impossible(truths: Sequence[Value]) -> bool:
    query = Query(set(postorder(truths)))
    query.assume(truths)
    return query.solve(SOLVER_SECONDS) is Answer.IMPOSSIBLE


def _shape(roots: Sequence[Value]) -> Hashable:
    """The same for terms that differ only in the names of their unknowns."""
    terms = postorder(roots)
    numbers = {term: str(number) for number, term in enumerate(terms)}

    def numbered(values: Iterable[Value]) -> Hashable:
        return tuple(numbers[each] if isinstance(each, Term) else each for each in values)

    nodes = ((t.op, bounds(t) if t.op is Op.VARIABLE else t.detail, numbered(t.args)) for t in terms)
    return *nodes, numbered(roots)


def _parsed(text: int | str, environment: Environment) -> Value:
    names: Mapping[str, Any] = {**environment.scalars, "result": environment.result}

    def value(tree: ast.expr) -> Value:
        match tree:
            case ast.Constant(int() as number):
                return number
            case ast.Name(name) if names.get(name) is not None:
                found: Value = names[name]
                return found
            case ast.BinOp(left, operation, right) if type(operation) in OPERATORS:
                return OPERATORS[type(operation)](value(left), value(right))
        raise SilverError(f"a consequence cannot say {ast.unparse(tree)}")

    return text if isinstance(text, int) else value(ast.parse(text, mode="eval").body)


def _elements_of(consequence: Consequence, environment: Environment) -> list[Term]:
    buffers = {**environment.entry, **environment.exit, "result": [environment.result]}
    if consequence.buffer not in buffers:
        raise SilverError(f"it has no buffer {consequence.buffer}")
    return [each for each in buffers[consequence.buffer] if isinstance(each, Term)]


def _refusal(consequence: Consequence) -> SilverError:
    claim = f"{consequence.lowest} <= {consequence.buffer} <= {consequence.highest}"
    return SilverError(f"{claim} does not follow from its `ensures`")


def _check(
    consequence: Consequence, truths: Sequence[Value], environment: Environment
) -> tuple[Value, Value]:
    """Its bounds, once the solver has shown them for each element from the truths near it."""
    lowest, highest = (_parsed(end, environment) for end in (consequence.lowest, consequence.highest))
    about: dict[Term, list[int]] = defaultdict(list)
    scalars = set(environment.scalars.values())
    unknowns = [set(variables([truth])) - scalars for truth in truths]
    for number, some in enumerate(unknowns):
        for term in some:
            about[term].append(number)
    proved = set()
    for element in _elements_of(consequence, environment):
        near = {other for number in about[element] for term in unknowns[number] for other in about[term]}
        question = [*(truths[number] for number in sorted(near)), _outside(element, lowest, highest)]
        if (shape := _shape(question)) not in proved and not _is_impossible(question):
            raise _refusal(consequence)
        proved.add(shape)
    return lowest, highest


def _add_unconditional(
    known: Ranges, consequence: Consequence, gives: Sequence[Condition], environment: Environment
) -> None:
    lowest, highest = _check(consequence, [*map(_holds, gives)], environment)
    for element in _elements_of(consequence, environment):
        _narrow(known, element, bounds(lowest)[0], bounds(highest)[1])


def _truths_given(result: int, condition: Condition, environment: Environment) -> Iterator[Value]:
    """A product of bits that must be 1 is taken apart, as it is too large for the solver."""
    (value,) = substitute([condition.value], lambda term: result if term is environment.result else term)
    limits = _limits(condition)
    assert limits is not None
    waiting = [value + 1 - limits[0] if limits[0] == limits[1] else is_zero(_outside(value, *limits))]
    while waiting:
        one = waiting.pop()
        if isinstance(one, Term) and one.op is Op.PRODUCT and all(bounds(arg) == (0, 1) for arg in one.args):
            waiting += one.args
        else:
            yield is_zero(one - 1)


def _add_conditional(
    cases: dict[int, list[str]],
    consequence: Consequence,
    gives: Sequence[Condition],
    environment: Environment,
) -> None:
    unless = _parsed(consequence.unless, environment)
    if variables([unless]) != [environment.result]:
        raise SilverError("`unless` must depend on the result alone")
    elements = _elements_of(consequence, environment)
    for value, case in cases.items():
        if evaluate([unless], dict.fromkeys(variables([unless]), value).__getitem__) == [0]:
            truths = [truth for each in gives for truth in _truths_given(value, each, environment)]
            lowest, highest = _check(consequence, truths, environment)
            case.append(acsl.span_within(elements[0].detail[0].base, 0, len(elements) - 1, lowest, highest))


def _add_filter(cases: dict[int, list[str]], kept: Filter) -> None:
    """The items that a rejection sampler counts are among the values that passed its test."""
    places = [item.detail[0] for item in kept.items if isinstance(item, Term) and item.op is Op.VARIABLE]
    if places != [places[0]._replace(position=n, is_old=False) for n in range(len(kept.items))]:
        return
    lowest, highest = min(bounds(value)[0] for value in kept.values), max(bounds(v)[1] for v in kept.values)
    tests = {_shape(pair): pair for pair in zip(kept.values, kept.kept, strict=True)}.values()
    possible = lowest
    while possible < highest:
        middle = (possible + highest) // 2
        if all(_is_impossible([is_kept, less(middle, value)]) for value, is_kept in tests):
            highest = middle
        else:
            possible = middle + 1
    for count, case in cases.items():
        if 0 < count <= len(places):
            case.append(acsl.span_within(places[0].base, 0, count - 1, lowest, highest))
