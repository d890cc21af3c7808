"""What the symbolic runs leave to be settled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from burnish.check.claim import Claim
from burnish.contract import Clause
from burnish.prove.verification.machine import Origins
from burnish.prove.verification.scene import Scene
from burnish.term import Condition, Term, Value

# The elements of each output buffer, and the result, by name.
Outputs = tuple[tuple[str, Value], ...]


@dataclass(frozen=True)
class Obligation:
    claim: Claim
    # The source of each goal.
    clauses: tuple[Clause, ...]
    # Where it arises, as a phrase that follows a clause's text.
    where: str
    scene: Scene
    # On return. They only label what is printed.
    outputs: Outputs = ()

    def describe(self, goal: int) -> str:
        return f"`{self.clauses[goal].text}`{self.where}{self.scene.case}"


class Piece(NamedTuple):
    """A claim that one stored proof is for: some obligations, or a part or a case of them."""

    claim: Claim
    proof: object
    obligations: tuple[Obligation, ...]
    # The term that a split has fixed, and its value.
    fixed: Mapping[Term, Value]
    # Whether it also stands for the other parts that are like it.
    is_part: bool


class Suspect(NamedTuple):
    """A value that timing depends on, with a secret among its variables."""

    value: Value
    what: str
    address: int
    facts: tuple[Condition, ...]
    scene: Scene


@dataclass
class Findings:
    obligations: list[Obligation] = field(default_factory=list)
    # Those whose check has begun.
    pieces: list[Piece] = field(default_factory=list)
    suspects: list[Suspect] = field(default_factory=list)
    # The functions whose contracts stood for them.
    callees: dict[str, None] = field(default_factory=dict)
    origins: Origins = field(default_factory=Origins)
    # In instructions.
    longest_path: int = 0
    # Whether the suspects are all that timing could owe to a secret.
    sees_all_timing: bool = True
