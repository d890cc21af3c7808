"""A claim and its proof as a theorem, and theorems as a file for Lean."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from burnish.check import Claim
from burnish.check.rules import is_trivial
from burnish.deadline import Deadline
from burnish.lean.books import Books
from burnish.lean.encoding import encoded
from burnish.lean.facts import Fact
from burnish.lean.monomials import DIGIT_BITS
from burnish.lean.notation import comment
from burnish.lean.reasoning import Reasoning
from burnish.lean.statement import Labels, Statement
from burnish.lean.steps import Steps, UncoveredError
from burnish.lean.support import MODULES, source_of
from burnish.term import Condition

# Lean takes a minute to infer the types in the powers of even a small kernel, so it is told them.
SETTINGS = """\
open Burnish
local macro_rules | `($base ^ $exponent) => `((HPow.hPow ($base : Int) ($exponent : Nat) : Int))
set_option autoImplicit false
set_option maxRecDepth 1000000
set_option maxHeartbeats 0
set_option exponentiation.threshold 1000000
set_option linter.unusedVariables false"""


@dataclass(frozen=True)
class Theorem:
    name: str
    heading: str
    parameters: Sequence[str]
    proposition: str
    # What Burnish/Replay.lean reads.
    data: str

    def definition(self, reader: str = "") -> str:
        inputs = f" ({' '.join(self.parameters)} : Int)" if self.parameters else ""
        return f"{comment(self.heading)}\ndef {self.name}.claim{inputs} : Prop :={reader}\n{self.proposition}"

    def proof(self) -> str:
        name, inputs = self.name, " ".join(self.parameters)
        claim = f"∀ {inputs} : Int,\n    {name}.claim {inputs}" if inputs else f"{name}.claim"
        return (
            f'replay {name}.proof : {name}.claim from r#"{self.data}"#\n\n'
            f"theorem {name} : {claim} :=\n  {name}.proof\n\n#print axioms {name}"
        )


def theorem_of(name: str, claim: Claim, proof: object, labels: Labels, deadline: Deadline) -> Theorem:
    """The proof is taken at its word. Raises RejectedProofError if it cannot be read, or UncoveredError."""
    statement = Statement(claim, labels)
    reasoning = Reasoning(statement.count)
    evidence: dict[Condition, list[Fact]] = {}
    asserted = Steps(statement, claim, Books(reasoning, deadline), evidence).follow(proof)
    if plain := tuple(goal for goal in claim.goals if goal not in evidence and is_trivial(goal)):
        reasoning.origin = "a goal that needs no steps"
        Steps(statement, Claim((), plain), Books(reasoning, deadline), evidence).settle_by_intervals()
    if (statement.count + len(reasoning.fresh) + 1) >> DIGIT_BITS:
        raise UncoveredError("a claim of this size")
    data = encoded(reasoning.fresh, [evidence.get(goal, ()) for goal in claim.goals], asserted)
    text = json.dumps(data, separators=(",", ":"))
    return Theorem(name, labels.heading, statement.parameters(), statement.proposition(), text)


def with_imports(theorems: Sequence[Theorem]) -> str:
    """For a Lean that has the support compiled."""
    parts = (part for each in theorems for part in (each.definition(" by_lines"), each.proof()))
    return _joined("import Burnish.Replay\nimport Burnish.Lines", SETTINGS, *parts)


def self_contained(theorems: Sequence[Theorem]) -> str:
    """What a reader has to trust comes first, and is plain Lean."""
    sources = (source_of(module) for module in MODULES if module != "Lines")
    words, *support = (re.sub(r"^import .*\n", "", source, flags=re.M).strip() for source in sources)
    return _joined(
        "import Lean.Elab.Command",
        words,
        f"section\n{SETTINGS}",
        *(theorem.definition() for theorem in theorems),
        "end",
        "/-! Those are the claims. The rest proves them, and ends in a theorem for each. -/",
        *support,
        SETTINGS,
        *(theorem.proof() for theorem in theorems),
    )


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(paragraphs) + "\n"
