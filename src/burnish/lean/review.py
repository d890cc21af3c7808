"""Lean's say in a certificate's verdicts. It can take a "proved" away, and never give one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from burnish.check import RejectedProofError
from burnish.deadline import Deadline
from burnish.errors import BurnishError, Location, OutOfTimeError, UnsupportedError
from burnish.lean.labels import case_of, labels_of, split_name
from burnish.lean.notation import Names
from burnish.lean.program import Lean, RefusalError
from burnish.lean.steps import UncoveredError
from burnish.lean.theorems import Theorem, self_contained, theorem_of
from burnish.prove import Outcome, Proofs, Verdict
from burnish.prove.verification.bit_level import BY_SOLVER
from burnish.prove.verification.findings import Findings, Piece
from burnish.prove.verification.job import Job
from burnish.term import Op, Term


@dataclass
class _Record:
    """What Lean has made of one function."""

    accepted: list[Theorem] = field(default_factory=list)
    splits: dict[str, None] = field(default_factory=dict)
    callees: list[str] = field(default_factory=list)
    objection: BurnishError | None = None


class Review:
    def __init__(self, deadline: Deadline, progress: Callable[[str], None] | None) -> None:
        self._deadline = deadline
        self._progress = progress or (lambda _: None)
        self._lean = Lean(deadline, self._progress)
        self._names = Names()
        self._records: defaultdict[str, _Record] = defaultdict(_Record)

    def observe(self, job: Job, findings: Findings, is_established: bool) -> None:
        """If Burnish's checker has stopped, Lean gets the proof that it stopped at."""
        record = self._records[job.function]
        record.callees += findings.callees
        if is_established and findings.pieces:
            self._replay(job, findings, record)
        elif findings.pieces:
            # Such a proof may hold anything, and the verdict stands whatever becomes of it.
            with suppress(Exception):
                try:
                    self._lean.check([self._theorem(job, findings, findings.pieces[-1])])
                except RefusalError as refusal:
                    record.objection = refusal

    def applied_to(self, proofs: Proofs) -> Proofs:
        return replace(proofs, verdicts=tuple(map(self._revised, proofs.verdicts)))

    def document(self) -> str:
        return self_contained([each for record in self._records.values() for each in record.accepted])

    def _replay(self, job: Job, findings: Findings, record: _Record) -> None:
        self._progress(f"replaying {job.function} in Lean")
        theorems: list[Theorem] = []
        try:
            for piece in findings.pieces:
                theorems.append(self._theorem(job, findings, piece))
            self._lean.check(theorems)
        except OutOfTimeError:
            record.objection = BurnishError("out of time in Lean", job.contract.signature.location)
        except (UnsupportedError, RejectedProofError) as error:
            piece = findings.pieces[error.place if isinstance(error, RefusalError) else len(theorems)]
            first = piece.obligations[0]
            what = f"{error.message}, in the proof of {first.describe(0)}{case_of(piece)}"
            record.objection = BurnishError(what, first.clauses[0].location)
        else:
            record.accepted += theorems
            record.splits |= {split_name(piece): None for piece in findings.pieces if piece.fixed}

    def _theorem(self, job: Job, findings: Findings, piece: Piece) -> Theorem:
        if piece.proof == BY_SOLVER:
            raise UncoveredError("a claim that the bit-vector solver decided")
        if piece.is_part:
            raise UncoveredError("the step from one lane to those that are like it")
        if not all(map(_is_input_or_field, piece.fixed)):
            raise UncoveredError("a split on a computed value")
        name = "Theorems." + self._names.numbered(job.function)
        return theorem_of(name, piece.claim, piece.proof, labels_of(piece, findings.origins), self._deadline)

    def _revised(self, verdict: Verdict) -> Verdict:
        record = self._records[verdict.function]
        if verdict.outcome is not Outcome.PROVED:
            also = f"; {record.objection.message}" if record.objection else ""
            return replace(verdict, reason=verdict.reason + also)
        if record.objection:
            return _undecided(verdict, record.objection.message, record.objection.location)
        if callee := next(filter(self._is_open, record.callees), None):
            return _undecided(verdict, f"it relies on {callee}, which Lean has not accepted")
        if not any(each.accepted for each in self._records.values()):
            return _undecided(verdict, "the certificate has no arithmetic claim for Lean to check")
        if not (count := len(record.accepted)):
            return replace(verdict, reason=f"{verdict.reason}; it has no arithmetic claim for Lean to check")
        cases = f", by cases on {' and '.join(record.splits)}" if record.splits else ""
        remark = f"Lean accepts {count} theorem{'s' * (count > 1)}{cases}"
        return replace(verdict, reason=f"{verdict.reason}; {remark}")

    def _is_open(self, function: str) -> bool:
        """Only asked under a function that is proved, where there is no recursion."""
        record = self._records.get(function)
        return record is not None and (
            record.objection is not None or any(map(self._is_open, record.callees))
        )


def _is_input_or_field(term: Term) -> bool:
    """Fixing such a term only chooses the inputs that the code's semantics are derived for."""
    source = term.args[0] if term.op is Op.SLICE else term
    return isinstance(source, Term) and source.op is Op.VARIABLE


def _undecided(verdict: Verdict, reason: str, location: Location | None = None) -> Verdict:
    return Verdict(verdict.function, Outcome.UNDECIDED, reason, location)
