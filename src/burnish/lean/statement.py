"""A claim as a proposition of Lean. Of all that is generated, only this has to be right."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from burnish.check import Claim
from burnish.check.translation import arguments_of
from burnish.lean.notation import Names, comment, factor, number, summed
from burnish.term import Condition, Op, Term, Value, Within, is_remainder

_FUNCTIONS = {
    Op.AND: "bitAnd",
    Op.OR: "bitOr",
    Op.XOR: "bitXor",
    Op.IS_ZERO: "isZero",
    Op.SELECT: "select",
    Op.APPLY: "remainder",
}
_POLYNOMIAL = (Op.SUM, Op.PACK, Op.PRODUCT)
_RESERVED = (*_FUNCTIONS.values(), "signed", "Int", "True")
_DEEPEST_INLINE = 3


@dataclass(frozen=True)
class Labels:
    """Names and remarks for the reader. They have no effect on what a statement means."""

    heading: str = ""
    names: Mapping[Value, str] = field(default_factory=dict)
    remarks: Mapping[Condition, str] = field(default_factory=dict)
    outputs: Sequence[Value] = ()
    source_of: Callable[[Term], str] = lambda _: ""


def is_input(term: Term) -> bool:
    """An opaque function's value is one too, which only makes a statement stronger."""
    return term.op is Op.VARIABLE or (term.op is Op.APPLY and not is_remainder(term))


def terms_under(roots: Iterable[Value], is_leaf: Callable[[Term], bool] = is_input) -> list[Term]:
    found, pending = set[Term](), [root for root in roots if isinstance(root, Term)]
    while pending:
        if (term := pending.pop()) not in found:
            found.add(term)
            pending += [] if is_leaf(term) else arguments_of(term)
    return sorted(found, key=lambda term: term.serial)


def weights_of(total: Term) -> list[tuple[int, Value]]:
    weights = total.detail[1] if total.op is Op.SUM else [1 << offset for offset in total.detail[1]]
    return list(zip(weights, total.args, strict=True))


def _dissolved_outputs(claim: Claim, outputs: Sequence[Value]) -> dict[Term, list[tuple[int, Term]]]:
    sums = [each for each in dict.fromkeys(outputs) if isinstance(each, Term) and each.op is Op.SUM]
    earlier = set(terms_under([*outputs, *(assumption.value for assumption in claim.assumptions)]))
    found: dict[Term, list[tuple[int, Term]]] = {}
    for total in dict.fromkeys(goal.value for goal in claim.goals):
        if not isinstance(total, Term) or total.op is not Op.SUM or total in earlier:
            continue
        weights = {value: weight for weight, value in weights_of(total)}
        for output in sums:
            times = weights.get(output.args[0], 0) // output.detail[1][0]
            if times and all(weights.get(value) == times * weight for weight, value in weights_of(output)):
                found.setdefault(total, []).append((times, output))
                weights = {value: weight for value, weight in weights.items() if value not in output.args}
    return found


class Statement:
    """Inputs, hypotheses and `let`s are its *binders*, which are numbered from 1 as they are written."""

    def __init__(self, claim: Claim, labels: Labels) -> None:
        roots = [condition.value for condition in (*claim.assumptions, *claim.goals)]
        # A goal's sum -> the outputs that simplification has dissolved in it, with their weights.
        self.regrouped = _dissolved_outputs(claim, labels.outputs)
        terms = terms_under([*roots, *(output for found in self.regrouped.values() for _, output in found)])
        self.inputs = list(filter(is_input, terms))
        self.count = 0
        # A term that has no binder is written out where it is used.
        self.binders: dict[Term, int] = {}
        # An input's range, or an assumption.
        self.hypotheses: dict[Term | Condition, int] = {}
        self._labels = labels
        self._namer = Names(_RESERVED)
        self._names = {term: self._namer.fresh(labels.names[term]) for term in terms if term in labels.names}
        self._inline = self._written_out(terms, roots)
        self._lines: list[str] = []
        self._source = ""
        self._write(claim, terms)

    def parameters(self) -> list[str]:
        return [self._names[term] for term in self.inputs]

    def summands(self, total: Term) -> tuple[list[tuple[int, Value]], int]:
        """Weighted values and a constant. What is put in as an output is taken out again part by part."""
        weights, constant = {value: weight for weight, value in weights_of(total)}, total.detail[0]
        if total not in self.regrouped:
            return weights_of(total), constant
        for times, output in self.regrouped[total]:
            weights[output] = weights.get(output, 0) + times
            constant -= times * output.detail[0]
            for weight, value in weights_of(output):
                weights[value] = weights.get(value, 0) - times * weight
        return [(weight, value) for value, weight in weights.items() if weight], constant

    def proposition(self) -> str:
        return "\n".join(f"  {line}" for line in self._lines)

    def _written_out(self, terms: Sequence[Term], roots: Sequence[Value]) -> dict[Term, int]:
        """The sums and products that are used once, but for factors, each with how deeply it nests."""
        uses = Counter([*roots, *(arg for term in terms for arg in arguments_of(term))])
        factors = {arg for term in terms if term.op is Op.PRODUCT for arg in term.args}
        depths: dict[Term, int] = {}
        for term in terms:
            depth = 1 + max((depths.get(arg, 0) for arg in arguments_of(term)), default=0)
            is_plain = term.op in _POLYNOMIAL and term not in self._names and term not in factors
            if is_plain and uses[term] == 1 and depth <= _DEEPEST_INLINE:
                depths[term] = depth
        return depths

    def _write(self, claim: Claim, terms: Sequence[Term]) -> None:
        for term in self.inputs:
            self.binders[term] = self._next()
            if term not in self._names:
                self._names[term] = self._namer.fresh(f"any_{self.count}")
        for term in self.inputs:
            self._lines.append(f"{self._condition(Within(term, term.lowest, term.highest))} →")
            self.hypotheses[term] = self._next()
        for assumption in dict.fromkeys(claim.assumptions):
            self._define(terms_under([assumption.value]))
            self._remark(self._labels.remarks.get(assumption, "known on this path"))
            written = self._condition(assumption)
            # Lean would read a leading minus as going on with the line before.
            self._lines.append(f"({written}) →" if written.startswith("-") else f"{written} →")
            self.hypotheses[assumption] = self._next()
        of_code = set(terms_under(self._labels.outputs))
        self._define([term for term in terms if term in of_code], "The code.")
        self._define(terms, "The rest of the claim." if of_code else "")
        for goal in claim.goals:
            self._remark(self._labels.remarks.get(goal, ""))
            self._lines.append(f"({self._condition(goal)}) ∧")
        self._lines[-1:] = (
            [self._lines[-1].removesuffix(" ∧")] if claim.goals else [*self._lines[-1:], "True"]
        )

    def _next(self) -> int:
        self.count += 1
        return self.count

    def _remark(self, text: str) -> None:
        if text:
            self._lines.append(comment(text))

    def _define(self, terms: Sequence[Term], heading: str = "") -> None:
        new = [term for term in terms if term not in self.binders and term not in self._inline]
        self._remark(heading if new else "")
        for term in new:
            value = self._operation(term)
            if term.op is Op.SLICE and term.detail[0] and term.detail[1] is not None:
                shifted = self._let(self._namer.fresh(f"t{self.count + 1}"), value, term)
                value = f"{shifted} % {factor(1 << term.detail[1])}"
            if term not in self._names:
                self._names[term] = self._namer.fresh(f"t{self.count + 1}")
            self._let(self._names[term], value, term)
            self.binders[term] = self.count

    def _let(self, name: str, value: str, term: Term) -> str:
        source = self._labels.source_of(term)
        remark = f"  {comment(source)}" if source and source != self._source else ""
        self._lines.append(f"let {name} : Int := {value}{remark}")
        self._source = source
        self._next()
        return name

    def _operation(self, term: Term) -> str:
        """For a field that neither starts at bit 0 nor takes all the rest, only the shift."""
        match term.op:
            case Op.SUM | Op.PACK:
                return self._sum(*self.summands(term))
            case Op.PRODUCT:
                return " * ".join(map(self._operand, term.args))
            case Op.QUOTIENT:
                return f"{self._operand(term.args[0])} / {factor(term.detail)}"
            case Op.SLICE if term.detail[0] or term.detail[1] is None:
                return f"{self._operand(term.args[0])} / {factor(1 << term.detail[0])}"
            case Op.SLICE:
                return f"{self._operand(term.args[0])} % {factor(1 << term.detail[1])}"
            case Op.SIGNED:
                return f"signed {self._operand(term.args[0])} {term.detail}"
        return " ".join([_FUNCTIONS[term.op], *map(self._operand, term.args)])

    def _sum(self, parts: Sequence[tuple[int, Value]], constant: int) -> str:
        def written(weight: int, value: Value) -> str:
            is_product = weight == 1 and isinstance(value, Term) and value.op is Op.PRODUCT
            return self._value(value) if is_product else self._operand(value)

        ordered = sorted(parts, key=lambda part: abs(part[0]))
        return summed([(weight, written(weight, value)) for weight, value in ordered], constant)

    def _value(self, value: Value) -> str:
        if isinstance(value, int):
            return f"({number(value)} : Int)"
        return self._operation(value) if value in self._inline else self._names[value]

    def _operand(self, value: Value) -> str:
        return _enclosed(number(value) if isinstance(value, int) else self._value(value))

    def _condition(self, condition: Condition) -> str:
        value = condition.value
        if isinstance(condition, Within):
            written = self._value(value)
            return f"{number(condition.lowest)} ≤ {written} ∧ {written} < {number(condition.highest + 1)}"
        left, right = self._sides(value)
        if not condition.modulus:
            return f"{left} = {right}"
        modulus = factor(abs(condition.modulus))
        return f"{_enclosed(left)} % {modulus} = " + (
            "0" if right == "0" else f"{_enclosed(right)} % {modulus}"
        )

    def _sides(self, value: Value) -> tuple[str, str]:
        """Two sides whose difference is the value: the outputs and the rest, or else by their signs."""
        if isinstance(value, Term) and value.op is Op.SUM and value in self._inline:
            (parts, constant), outputs = self.summands(value), set(self._labels.outputs)
            left = [part for part in parts if part[1] in outputs] or [part for part in parts if part[0] > 0]
            if left:
                right = [(-weight, part) for weight, part in parts if (weight, part) not in left]
                return self._sum(left, 0), self._sum(right, -constant)
        return self._value(value), "0"


def _enclosed(text: str) -> str:
    return text if re.fullmatch(r"[\w'«»]+", text) else f"({text})"
