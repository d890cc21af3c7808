"""Run every path of every case symbolically. Safety is settled on the way; the rest becomes findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from burnish.contract import Clause, Contract, Environment, Invariant
from burnish.errors import UnsupportedError
from burnish.execute.program import Target
from burnish.prove.verification import cuts, filters, folds
from burnish.prove.verification.access import FaultError
from burnish.prove.verification.boundary import check_call_convention
from burnish.prove.verification.calls import Call
from burnish.prove.verification.cases import MOST_CASES, Case
from burnish.prove.verification.facts import claims_for, is_false, is_true, sharpened
from burnish.prove.verification.findings import Findings, Obligation, Outputs, Suspect
from burnish.prove.verification.job import Job, Property
from burnish.prove.verification.library import call_library
from burnish.prove.verification.loops import ChangeError, Head
from burnish.prove.verification.machine import Fork, Runner
from burnish.prove.verification.samples import Samples
from burnish.prove.verification.scene import Scene
from burnish.prove.verification.space import RoundingError
from burnish.prove.verification.state import State
from burnish.prove.verification.unknowns import Variables, is_secret
from burnish.term import Term, Value

_LONGEST_PATH = 3_000_000
_MOST_FORKS = 300
_DEEPEST_LOOP = 16
_FEW_SAMPLES = 4


class UnsafeError(Exception):
    """A fault, with the case in which it may happen."""

    def __init__(self, fault: FaultError, scene: Scene) -> None:
        self.fault = fault
        self.scene = scene


def explore(job: Job, cases: Sequence[Case], findings: Findings) -> None:
    """Raises UnsafeError or UnsupportedError unless every path returns safely."""
    pending = list(reversed(cases))
    for _ in range(4 * MOST_CASES):
        if not pending:
            return
        case = pending.pop()
        try:
            _explore_case(job, case, findings)
        except RoundingError as rounding:
            finer = [{**case.alignments, rounding.area: choice} for choice in rounding.choices]
            pending += [replace(case, alignments=alignments) for alignments in finer]
    raise UnsupportedError(
        "the alignments of the buffers make too many cases", job.contract.signature.location
    )


def _explore_case(job: Job, case: Case, findings: Findings) -> None:
    """A loop is first taken once for all its iterations. Failing that, it is taken for each in turn."""
    stepwise: set[str] = set()
    failures: list[Exception] = []
    while True:
        explorer = _Explorer(Scene(job, case, Variables()), findings, stepwise)
        if is_empty(explorer.scene):
            return
        try:
            explorer.walk([explorer.scene.start.copy()], ())
        except FaultError as fault:
            failures.insert(0, UnsafeError(fault, explorer.scene))
        except UnsupportedError as error:
            failures.append(error)
        else:
            findings.obligations += explorer.obligations
            findings.callees.update(explorer.callees)
            return
        if not explorer.open_loops:
            raise failures[0]
        stepwise.add(explorer.open_loops[-1])


def is_empty(scene: Scene) -> bool:
    """True only if no input of the case meets `requires`."""
    facts = scene.start.facts
    if any(map(is_false, facts)):
        return True
    return not Samples(facts, (), _FEW_SAMPLES, 0, scene.job.deadline).rows and scene.questions.contradictory(
        facts
    )


def _outputs(environment: Environment) -> Outputs:
    elements = [
        (f"{name}[{index}]", value)
        for name, values in environment.exit.items()
        for index, value in enumerate(values)
    ]
    return tuple(elements if environment.result is None else [*elements, ("result", environment.result)])


class _Explorer:
    def __init__(self, scene: Scene, findings: Findings, stepwise: set[str]) -> None:
        self.scene = scene
        self.obligations: list[Obligation] = []
        self.callees: dict[str, None] = {}
        # The labels of the loops that the path in hand has entered by induction.
        self.open_loops: list[str] = []
        self._job = job = scene.job
        self._findings = findings
        self._stepwise = stepwise
        self._runner = Runner(job.program, scene.access, self._observe, findings.origins, job.deadline)
        self._stops = {*job.labels, *job.callees}
        self._forks = 0
        self._mark_as_contract(scene.requires)

    def walk(self, pending: list[State], heads: tuple[Head, ...]) -> None:
        while pending:
            pending += self._arrive(pending.pop(), heads)

    def _arrive(self, state: State, heads: tuple[Head, ...]) -> list[State]:
        """The states that follow. The last is taken first."""
        if state.pc is None:
            self._finish(state)
            return []
        if self._called(state, state.pc):
            return [state]
        assert isinstance(state.pc, int)
        return self._pass_labels(state, self._job.labels.get(state.pc, []), heads)

    def _run(self, state: State, heads: tuple[Head, ...]) -> list[State]:
        try:
            fork = self._runner.run(state, self._stops, _LONGEST_PATH)
        finally:
            self._findings.longest_path = max(self._findings.longest_path, state.steps)
        successors = self._fork(state, fork) if fork else [state]
        # In a loop under induction the way round comes first, as it may call for a fresh start.
        return sorted(successors, key=lambda s: s.pc if isinstance(s.pc, int) else 0, reverse=bool(heads))

    def _fork(self, state: State, fork: Fork) -> list[State]:
        assert state.previous is not None
        if self.scene.access.always(state, 1 - fork.condition):
            return [state]
        if self.scene.access.always(state, fork.condition):
            state.pc = fork.taken
            return [state]
        self._forks += 1
        if self._forks > _MOST_FORKS:
            what = f"there are more than {_MOST_FORKS} paths; a loop of unknown length needs an invariant"
            raise self._job.program.unsupported(what, state.previous.address)
        taken = replace(state.copy(), pc=fork.taken, facts=(*state.facts, *sharpened(fork.condition, 1)))
        state.facts += sharpened(fork.condition, 0)
        return [state, taken]

    def _finish(self, state: State) -> None:
        self.scene.check_convention(state)
        for value, what in self.scene.owed_public(state):
            self._observe(state, value, what)
        if Property.CORRECTNESS in self._job.properties:
            environment = folds.for_proving(self.scene, state)
            clauses = filters.unfiltered(self.scene, state, self._job.contract.ensures(environment))
            self._owe(state, list(clauses), "", _outputs(environment))

    def _called(self, state: State, target: Target) -> bool:
        """Whether the function at the target has been stood in for. If not, its code is to be run."""
        callee = self._job.callee_at(target)
        if callee is not None:
            check_call_convention(self._runner, state, callee.signature.name)
        if isinstance(target, int) and not (callee and callee.signature.external):
            return callee is not None and self._use_if_it_fits(state, callee)
        try:
            if callee is None:
                call_library(self._runner, state, str(target))
                self.callees[str(target)] = None
            else:
                self._use(Call(self._runner, state, callee), state, callee)
        except UnsupportedError as error:
            raise self._unsupported(state, error.message) from None
        return True

    def _use_if_it_fits(self, state: State, callee: Contract) -> bool:
        """Without correctness there is no `ensures` to count on, and then the code says more."""
        if Property.CORRECTNESS not in self._job.properties:
            return False
        try:
            call = Call(self._runner, state, callee)
        except (FaultError, UnsupportedError):
            return False
        self._use(call, state, callee)
        return True

    def _use(self, call: Call, state: State, callee: Contract) -> None:
        assert state.previous is not None
        site = self._job.program.image.location_of(state.previous.address)
        self._owe(state, call.requires(), f", which {call.name} requires at {site}")
        call.observe_arguments()
        trusting = callee.signature.external or Property.CORRECTNESS in self._job.properties
        state.facts += tuple(call.finish(trusting=trusting))
        self.callees[callee.signature.name] = None

    def _pass_labels(self, state: State, labels: Sequence[str], heads: tuple[Head, ...]) -> list[State]:
        for index, label in enumerate(labels):
            note = self._job.contract.notes[label]
            if not isinstance(note, Invariant):
                if Property.CORRECTNESS in self._job.properties:
                    self._cut(state, label)
            elif not note.has_measure or label in self._stepwise:
                self._cut(state, label)
            elif head := next((head for head in reversed(heads) if head.is_reached_by(label, state)), None):
                self._owe(state, head.close(state), f" on coming back to '{label}'")
                return []
            else:
                self._induct(state, label, labels[index + 1 :], heads)
                return []
        return self._run(state, heads)

    def _cut(self, state: State, label: str) -> None:
        self._owe(state, cuts.clauses_at(self.scene, state, label), f" at '{label}'")
        cuts.generalize(self.scene, state, label)

    def _induct(self, state: State, label: str, later: Sequence[str], heads: tuple[Head, ...]) -> None:
        """Floyd and Hoare's rule, with more and more of the state unknown until it covers every iteration."""
        self.open_loops.append(label)
        if len(heads) >= _DEEPEST_LOOP:
            raise self._unsupported(state, f"'{label}' is not where its loop comes back to")
        self._findings.sees_all_timing = False
        self._owe(state, cuts.clauses_at(self.scene, state, label), f" on reaching '{label}'")
        head = Head(self.scene, label, state)
        owed, depth, forks = len(self.obligations), len(self.open_loops), self._forks
        while True:
            try:
                self.walk(self._pass_labels(head.open(), later, (*heads, head)), (*heads, head))
            except ChangeError as change:
                if change.head is not head:
                    raise
                del self.obligations[owed:], self.open_loops[depth:]
                self._forks = forks
            else:
                self.open_loops.pop()
                return

    def _owe(self, state: State, clauses: Sequence[Clause], where: str, outputs: Outputs = ()) -> None:
        self._mark_as_contract(clauses)
        goals = [clause.condition for clause in clauses]
        # A callee mostly requires just what the caller was given, or what the call before ensured.
        known = set(state.facts)
        if all(goal in known or is_true(goal) for goal in goals):
            return
        for facts, part in folds.separated(state, clauses):
            for claim in claims_for(facts, [clause.condition for clause in part]):
                self.obligations.append(Obligation(claim, tuple(part), where, self.scene, outputs))

    def _mark_as_contract(self, clauses: Sequence[Clause]) -> None:
        terms = [clause.condition.value for clause in clauses if isinstance(clause.condition.value, Term)]
        self._findings.origins.mark(max(terms, key=lambda term: term.serial, default=0), None)

    def _observe(self, state: State, value: Value, what: str) -> None:
        if isinstance(value, int) or Property.TIMING not in self._job.properties:
            return
        if not self.scene.space.exact(value) and is_secret(value):
            assert state.previous is not None
            self._findings.suspects.append(
                Suspect(value, what, state.previous.address, state.facts, self.scene)
            )

    def _unsupported(self, state: State, what: str) -> UnsupportedError:
        return self._job.program.unsupported(
            what, state.previous.address if state.previous else self._job.entry
        )
