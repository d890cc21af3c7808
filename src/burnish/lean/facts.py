"""Applications of the rules in Burnish/*.lean. Nothing here checks them: Lean's kernel does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeAlias

from burnish.lean.monomials import Poly

# The argument of a rule that the kernel has to confirm by computing.
COMPUTED = None


class Kind(StrEnum):
    NONNEG = "Nonneg"
    MULTIPLE = "Multiple"
    CONJUNCTION = "Conjunction"
    REMAINDER = "Remainder"
    GIVEN = "Given"


@dataclass(frozen=True, eq=False, slots=True)
class Case:
    """What is assumed in the case around it, and that a polynomial is not negative."""

    outer: Case | None
    polynomial: Poly
    depth: int


EVERY_CASE = Case(None, {}, 0)


@dataclass(eq=False, slots=True)
class Fact:
    """It comes from a rule, or else `scale` times its polynomial is the sum of its parts."""

    kind: Kind
    case: Case
    # The step of the certificate that it is for.
    origin: str
    polynomial: Poly
    # A rule's name and its arguments: numbers, polynomials, facts, and facts as they hold in a case.
    rule: tuple[Any, ...] = ()
    parts: Sequence[tuple[int | Poly, Fact]] = ()
    scale: int = 1
    modulus: int = 0
    # Whether the sum has just this polynomial and modulus, so that it can stand in the fact's place.
    is_exact: bool = False

    def premises(self) -> Iterator[Fact]:
        yield from (fact for _, fact in self.parts)
        for argument in self.rule:
            if isinstance(argument, Fact | InCase):
                yield argument if isinstance(argument, Fact) else argument.fact


@dataclass(frozen=True, slots=True)
class InCase:
    fact: Fact
    case: Case


@dataclass(eq=False, slots=True)
class Range:
    """`low` says that the polynomial is at least `lowest`, and `high` that it is at most `highest`."""

    polynomial: Poly
    lowest: int
    highest: int
    low: Fact
    high: Fact
    # That the polynomial is `lowest`, once that has been asked for.
    pinned: Fact | None = None


# Only an equation or a congruence may have a polynomial for its factor.
Parts: TypeAlias = Sequence[tuple[int | Poly, Fact | Range]]


def deepest(facts: Iterator[Fact]) -> Case:
    return max((fact.case for fact in facts), key=lambda case: case.depth, default=EVERY_CASE)
