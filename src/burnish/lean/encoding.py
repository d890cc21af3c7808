"""Facts as the data that Burnish/Replay.lean reads: those that the goals or the steps rest on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from burnish.lean.facts import COMPUTED, EVERY_CASE, Case, Fact, InCase, Kind
from burnish.lean.monomials import Poly, total

# The kernel's recursion goes as deep as sums are nested.
_DEEPEST_INLINE = 12
_LONGEST_FACTOR = 4
_ROOT = -2


def encoded(
    fresh: Sequence[tuple[Any, ...]], evidence: Sequence[Sequence[Fact]], asserted: Sequence[Fact]
) -> list[Any]:
    """For each goal the evidence is two bounds, a multiple, or nothing.

    What the steps assert is checked even where no goal needs it, so that no wrong step gets by.
    """
    encoder = _Encoder([fact for facts in evidence for fact in facts], asserted)
    goals = [
        [
            f".Evidence.{('none', 'multiple', 'range')[len(facts)]}",
            *(encoder.use(f, EVERY_CASE) for f in facts),
        ]
        for facts in evidence
    ]
    # The reader joins them, as JSON that is nested this deeply is hard on both sides.
    return [[[encoder.argument(each, EVERY_CASE) for each in atom] for atom in fresh], encoder.steps, goals]


class _Encoder:
    """A fact that is used once is written where it is used, which saves the kernel a comparison."""

    def __init__(self, roots: Sequence[Fact], asserted: Sequence[Fact]) -> None:
        self.steps: list[Any] = []
        self._references: dict[Fact | Case, int] = {EVERY_CASE: _ROOT}
        ordered = _premises_first([*asserted, *roots])
        uses = Counter([*roots, *(premise for fact in ordered for premise in fact.premises())])
        named = {p for fact in ordered if fact.case.depth for p in fact.premises() if p.case is not fact.case}
        named |= {each.fact for fact in ordered for each in fact.rule if isinstance(each, InCase)}
        named |= {fact for fact in asserted if not uses[fact]}
        depths: dict[Fact, int] = {}
        for fact in ordered:
            depth = 1 + max((depths.get(premise, 0) for premise in fact.premises()), default=0)
            is_shared = uses[fact] > 1 and fact.kind is not Kind.GIVEN
            if is_shared or fact in named or depth > _DEEPEST_INLINE or not (fact.rule or fact.is_exact):
                self._declare(fact, fact.origin, fact.case, f".{fact.kind}", self._checked(fact))
            else:
                depths[fact] = depth

    def use(self, fact: Fact, case: Case) -> Any:
        if fact.case is not case and case.outer is not None:
            inner = self.use(fact, case.outer)
            return [f"{fact.kind}.weaken", self._case(case.outer), _polynomial(case.polynomial), inner]
        return self._references.get(fact) or self._derivation(fact)

    def argument(self, argument: Any, case: Case) -> Any:
        match argument:
            case Fact():
                return self.use(argument, case)
            case InCase():
                return self.use(argument.fact, argument.case)
            case Case():
                return self._case(argument)
            case dict():
                return _polynomial(argument)
        return argument

    def _case(self, case: Case) -> int:
        if case not in self._references and case.outer is not None:
            value = ["Context.assuming", self._case(case.outer), _polynomial(case.polynomial)]
            self._declare(case, "a case", EVERY_CASE, "Context", value)
        return self._references[case]

    def _declare(self, what: Fact | Case, origin: str, case: Case, kind: str, value: Any) -> None:
        self.steps.append([origin, self._case(case), [kind], value])
        self._references[what] = _ROOT - len(self.steps)

    def _checked(self, fact: Fact) -> Any:
        """With its polynomial spelt out, so that those who use it do not compute it again."""
        derivation, polynomial = self._derivation(fact), _polynomial(fact.polynomial)
        if fact.kind is Kind.MULTIPLE:
            return [".Multiple.check", fact.modulus, polynomial, derivation, COMPUTED]
        if fact.kind is not Kind.NONNEG:
            return derivation
        if fact.scale == 1:
            return [".Nonneg.restate", polynomial, derivation, COMPUTED]
        return [".Nonneg.check", polynomial, fact.scale, derivation, COMPUTED]

    def _derivation(self, fact: Fact) -> Any:
        if fact.rule:
            return [self.argument(argument, fact.case) for argument in fact.rule]
        return self._sum(fact, 1)

    def _sum(self, fact: Fact, factor: int) -> Any:
        summands: list[Any] = []
        for weight, part in fact.parts:
            scaled = factor * weight if isinstance(weight, int) else total((factor, weight))
            products = self._multiples(scaled, part, fact.case)
            summands += (
                products if part.kind is fact.kind else [[".Nonneg.ofZero", each] for each in products]
            )
        while len(summands) > 1:
            pairs = zip(summands[::2], summands[1::2], strict=False)
            summands = [[f".{fact.kind}.add", *pair] for pair in pairs] + summands[len(summands) & ~1 :]
        return summands[0] if summands else [f".{fact.kind}.zero"]

    def _multiples(self, factor: int | Poly, fact: Fact, case: Case) -> list[Any]:
        if isinstance(factor, dict) and factor.keys() != {0}:
            terms = sorted(factor.items())
            # A fact that is written out is not to be written more than once.
            size = _LONGEST_FACTOR if fact in self._references else len(terms) or 1
            pieces = (dict(terms[start : start + size]) for start in range(0, len(terms), size))
            return [[".Multiple.times", _polynomial(piece), self.use(fact, case)] for piece in pieces]
        weight = factor if isinstance(factor, int) else factor[0]
        if fact not in self._references and not fact.rule:
            return [self._sum(fact, weight)]
        if weight == 1:
            return [self.use(fact, case)]
        return [
            [f".{fact.kind}.{'scale' if weight >= 0 else 'scaleNegated'}", abs(weight), self.use(fact, case)]
        ]


def _premises_first(roots: Sequence[Fact]) -> list[Fact]:
    done: dict[Fact, None] = {}
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        fact, is_ready = pending.pop()
        if is_ready:
            done[fact] = None
        elif fact not in done:
            pending += [(fact, True), *((premise, False) for premise in fact.premises())]
    return list(done)


def _polynomial(polynomial: Poly) -> list[Any]:
    triples = ((monomial, max(c, 0), max(-c, 0)) for monomial, c in sorted(polynomial.items()) if c)
    return ["", *(number for triple in triples for number in triple)]
