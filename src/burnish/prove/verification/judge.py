"""The one place that says "proved": when an inquiry has run to its end, and so has each callee's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from burnish.binary import Image
from burnish.contract import Contract
from burnish.deadline import Deadline
from burnish.errors import BurnishError, InputError, Location, OutOfTimeError, UnsupportedError
from burnish.execute.program import Program
from burnish.prove.lengths import at_each_length
from burnish.prove.verdict import Counterexample, Outcome, Proofs, Verdict
from burnish.prove.verification.certificate import Certificate
from burnish.prove.verification.discharge import uses_solver
from burnish.prove.verification.findings import Findings
from burnish.prove.verification.inquiry import Inquiry
from burnish.prove.verification.job import Job, Property, defines_code
from burnish.prove.verification.refute import RefutedError

_ADJECTIVES = {Property.SAFETY: "safe", Property.TIMING: "constant-time", Property.CORRECTNESS: "correct"}
_BY_LENGTH = "vector lengths"


class Judge:
    """With `given`, the proofs of a certificate, whatever they do not prove is refuted.

    `observer` is shown what each inquiry found, and whether it ran to its end. It has no say in a verdict.
    """

    def __init__(
        self,
        images: Sequence[Image],
        contracts: Mapping[str, Contract],
        properties: frozenset[Property],
        deadline: Deadline,
        *,
        given: Mapping[str, Sequence[object]] | None = None,
        progress: Callable[[str], None] | None = None,
        observer: Callable[[Job, Findings, bool], None] | None = None,
    ) -> None:
        self._programs = list(map(Program, images))
        self._contracts = contracts
        self._properties = properties
        self._deadline = deadline
        self._given = given
        self._progress = progress
        self._observer = observer or (lambda *_: None)
        self._verdicts: dict[str, Verdict] = {}
        self._proofs: dict[str, Sequence[object]] = {}
        # Function -> the external functions whose contracts its proof assumes, even through its callees.
        self._assumed: dict[str, list[str]] = {}
        self._open: set[str] = set()
        # The functions whose proofs hold only at some vector lengths.
        self._scalable: set[str] = set()

    def report(self, functions: Iterable[str]) -> Proofs:
        for function in functions:
            self._verdict_on(function)
        properties = tuple(each.value for each in Property if each in self._properties)
        names = [*self._verdicts, *(name for names in self._assumed.values() for name in names)]
        if self._given is not None:
            # The timing analysis takes these on trust, so they are part of a certificate's claim.
            names += [
                name
                for name, contract in self._contracts.items()
                if contract.signature.external or contract.declassifies or contract.result_bound
            ]
        texts = {name: self._contracts[name].text for name in names if name in self._contracts}
        return Proofs(tuple(self._verdicts.values()), properties, texts)

    def certificate(self) -> Certificate:
        texts = {name: contract.text for name, contract in self._contracts.items()}
        return Certificate(self._properties, texts, self._proofs)

    def _verdict_on(self, function: str) -> Verdict:
        if function not in self._verdicts:
            if self._progress:
                self._progress(f"{'proving' if self._given is None else 'checking'} {function}")
            self._open.add(function)
            self._verdicts[function] = self._decide(function)
            self._open.remove(function)
        return self._verdicts[function]

    def _decide(self, function: str) -> Verdict:
        program = self._program_of(function)
        given = None if self._given is None else self._given[function]
        if not program.architecture.vector_lengths:
            return self._inquire(function, program, program, given)
        proofs: dict[str, Sequence[object]] = {}
        assumed: list[str] = []

        def decide(images: Sequence[Image]) -> Verdict:
            length = str(images[0].architecture.vector_lengths[0])
            verdict = self._inquire(function, program, Program(images[0]), _given_at(given, length))
            proofs[length] = self._proofs.pop(function, ())
            assumed.extend(self._assumed.pop(function, ()))
            return verdict

        verdict, is_scalable = at_each_length([program.image], decide)
        if verdict.outcome is Outcome.PROVED:
            self._proofs[function] = [{_BY_LENGTH: proofs}] if is_scalable else next(iter(proofs.values()))
            self._assumed[function] = list(dict.fromkeys(assumed))
            self._scalable.update([function] * is_scalable)
        return verdict

    def _inquire(
        self, function: str, home: Program, program: Program, given: Sequence[object] | None
    ) -> Verdict:
        """`program` is `home`, or the same code at one vector length."""
        job = Job(program, function, self._contracts, self._properties, self._deadline)
        inquiry = Inquiry(job, given)
        try:
            try:
                self._establish(inquiry)
                assumed = self._require(inquiry.findings.callees, job, home)
            except UnsupportedError as obstacle:
                return self._unproved(inquiry, obstacle)
            except InputError as error:
                # A certificate's contract may name labels, say, that other code lacks.
                if self._given is None:
                    raise
                return self._unproved(inquiry, error)
        except RefutedError as refuted:
            return refuted.verdict
        except OutOfTimeError:
            where = job.contract.signature.location
            return Verdict(function, Outcome.UNDECIDED, f"out of time while {inquiry.task}", where)
        self._proofs[function], self._assumed[function] = inquiry.proofs, assumed
        return Verdict(
            function, Outcome.PROVED, self._summary(job, assumed, inquiry.proofs), example=inquiry.example
        )

    def _establish(self, inquiry: Inquiry) -> None:
        try:
            inquiry.establish()
        except UnsupportedError:
            self._observer(inquiry.job, inquiry.findings, False)
            raise
        self._observer(inquiry.job, inquiry.findings, True)

    def _require(self, callees: Iterable[str], job: Job, home: Program) -> list[str]:
        """Every callee whose contract was used must be proved. Gives those that are assumed instead."""
        assumed, where = [], job.contract.signature.location
        for callee in callees:
            if callee not in self._contracts or self._contracts[callee].signature.external:
                assumed.append(callee)
                continue
            if callee in self._open:
                raise UnsupportedError(f"it is recursive, through {callee}", where)
            if not any(_is_visible(callee, program, home) for program in self._programs):
                raise UnsupportedError(f"it relies on {callee}, which is not here and not @external", where)
            if self._given is not None and callee not in self._given:
                raise UnsupportedError(f"it relies on {callee}, which the certificate does not cover", where)
            if self._verdict_on(callee).outcome is not Outcome.PROVED:
                self._deadline.check()
                raise UnsupportedError(f"it relies on {callee}, which is not proved", where)
            assumed += self._assumed[callee]
            job.program.image.has_met_vectors |= callee in self._scalable
        return list(dict.fromkeys(assumed))

    def _unproved(self, inquiry: Inquiry, obstacle: BurnishError) -> Verdict:
        job = inquiry.job
        where = obstacle.location or job.contract.signature.location
        if self._given is not None:
            reason = f"the certificate does not prove this code: {obstacle.message}"
            return Verdict(job.function, Outcome.REFUTED, reason, where)
        inquiry.search_widely()
        verdict = Verdict(job.function, Outcome.UNDECIDED, obstacle.message, where)
        if (replay := inquiry.refuter.doubtful) and replay.false_note:
            reason, where = replay.false_note
            return replace(
                verdict, reason=reason, location=where, counterexample=Counterexample((replay.witness(),))
            )
        return verdict

    def _summary(self, job: Job, assumed: Sequence[str], proofs: Sequence[object]) -> str:
        idle = Property.CORRECTNESS in self._properties and not job.contract.has_ensures
        shown = self._properties - {Property.CORRECTNESS} if idle else self._properties
        *others, last = [_ADJECTIVES[each] for each in Property if each in shown] or ["nothing to show"]
        parts = [f"{', '.join(others)} and {last}" if others else last]
        if Property.SAFETY not in self._properties:
            parts.append("assuming safety")
        if assumed:
            parts.append(f"assuming the contract{'s' * (len(assumed) > 1)} of {', '.join(assumed)}")
        if any(isinstance(batch, list) and any(map(uses_solver, batch)) for batch in proofs):
            parts.append("with a bit-level claim decided by the solver")
        return ", ".join(parts) + ("; the contract has no `ensures`" if idle else "")

    def _program_of(self, function: str) -> Program:
        found = [program for program in self._programs if defines_code(program.image, function)]
        if len(found) > 1:
            first, second = (program.image.path for program in found[:2])
            raise InputError(f"'{function}' is in both {first} and {second}", Location(first))
        return found[0]


def _given_at(given: Sequence[object] | None, length: str) -> Sequence[object] | None:
    """The proofs for one vector length. Any may be tried, since each is checked."""
    by_length = given[0].get(_BY_LENGTH) if given and isinstance(given[0], dict) else None
    if not isinstance(by_length, dict):
        return given
    proofs = by_length.get(length)
    return proofs if isinstance(proofs, list) else []


def _is_visible(callee: str, program: Program, home: Program) -> bool:
    """Whether a call from the code of `home` can lead to this program's function."""
    return defines_code(program.image, callee) and (program is home or program.image.symbols[callee].exported)
