"""Look for an input on which the code is unsafe or wrong. Every find is replayed before it is believed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from burnish.errors import UnsupportedError
from burnish.prove.verdict import Counterexample, Outcome, Verdict, Witness
from burnish.prove.verification.access import FaultError
from burnish.prove.verification.cases import Case
from burnish.prove.verification.facts import between, holding, truth
from burnish.prove.verification.findings import Findings, Obligation
from burnish.prove.verification.job import Job
from burnish.prove.verification.replay import Failure, Replay
from burnish.prove.verification.samples import Sample, Samples
from burnish.prove.verification.scene import Scene
from burnish.prove.verification.unknowns import Name, Numbers, Variables, named
from burnish.term import Condition, Op, Term, Value, postorder

# Instructions, beyond those of the symbolic path. Runs that hit their limit leave less for the later ones.
_PATIENCE = 200_000
_LEAST_PATIENCE = 2_000
_REPLAYS_PER_SEARCH = 3
FEWEST_SAMPLES = 64
_MOST_SAMPLES = 4096
# Counted in operands of terms: a tenth of a second, and some seconds.
_QUICK_EFFORT = 400_000
_FULL_EFFORT = 6_000_000
_SECONDS_FOR_CARRY = 3.0
_SECONDS_FOR_GOAL = 10.0


class RefutedError(Exception):
    def __init__(self, job: Job, failure: Failure, *runs: Replay | Witness) -> None:
        inputs = Counterexample(tuple(run.witness() if isinstance(run, Replay) else run for run in runs))
        self.verdict = Verdict(job.function, Outcome.REFUTED, failure.reason, failure.location, inputs)


class Refuter:
    """Each search raises RefutedError if it succeeds."""

    def __init__(self, job: Job, findings: Findings) -> None:
        self.job = job
        self.findings = findings
        self._patience = _PATIENCE
        # A run that broke an invariant or a cut, but nothing else.
        self.doubtful: Replay | None = None

    def replay(self, case: Case, chosen: Mapping[Name, int], seed: int = 0, limit: int = 0) -> Replay | None:
        """None if the contract does not cover the input."""
        try:
            replay = Replay(self.job, case, Numbers(chosen, seed))
        except UnsupportedError:
            return None
        if not replay.is_allowed():
            return None
        if failure := replay.run(limit or self.findings.longest_path + self._patience).failure:
            raise RefutedError(self.job, failure, replay)
        if not limit and replay.steps >= self._patience:
            self._patience = max(_LEAST_PATIENCE, self._patience // 16)
        if replay.false_note and self.doubtful is None:
            self.doubtful = replay
        return replay

    def inputs(self, case: Case, count: int) -> list[dict[Name, int]]:
        """Inputs that seem to meet `requires`: first a plain one, and then edges."""
        scene = Scene(self.job, case, Variables())
        values = [
            *scene.entry.scalars.values(),
            *(v for values in scene.entry.entry.values() for v in values),
        ]
        drawn = max(count, FEWEST_SAMPLES) if scene.start.facts else count
        found = Samples(scene.start.facts, values, drawn, 0, self.job.deadline).first(count)
        if not found and (example := scene.questions.example(scene.start.facts)) is not None:
            found = [example]
        return list(map(named, found))

    def confirm(self, fault: FaultError, scene: Scene) -> None:
        samples = Samples(fault.facts, (), FEWEST_SAMPLES, 0, self.job.deadline)
        for seed, sample in enumerate(samples.first(_REPLAYS_PER_SEARCH)):
            self.replay(scene.case, named(sample), seed)
        self._ask_solver(scene, fault.facts, _SECONDS_FOR_GOAL)

    def sample(self, batch: Sequence[Obligation], share: float) -> list[Sample]:
        """A quick search, with a share of the effort. Gives samples that meet the assumptions."""
        return self._sample(batch, share * _QUICK_EFFORT, 0).first(FEWEST_SAMPLES)

    def attack(self, obligation: Obligation, goal: int, suspect: Term | None) -> None:
        """A long search, once the proof of this goal has stopped at the suspect."""
        claim = obligation.claim
        samples = self._sample([obligation], _FULL_EFFORT, 1)
        for rarity in _rarities(suspect, samples):
            self._ask_solver(obligation.scene, [*claim.assumptions, holding(rarity)], _SECONDS_FOR_CARRY)
        broken = holding(1 - truth(claim.goals[goal]))
        self._ask_solver(obligation.scene, [*claim.assumptions, broken], _SECONDS_FOR_GOAL)

    def _sample(self, batch: Sequence[Obligation], effort: float, seed: int) -> Samples:
        """The batch has one set of assumptions."""
        facts = batch[0].claim.assumptions
        goals = [goal.value for obligation in batch for goal in obligation.claim.goals]
        size = sum(len(term.args) or 4 for term in postorder([*goals, *(fact.value for fact in facts)])) + 50
        count = max(FEWEST_SAMPLES, min(int(effort) // size, _MOST_SAMPLES))
        samples = Samples(facts, goals, count, seed, self.job.deadline)
        failing = ((each.scene.case, row) for each in batch for row in samples.breaking(each.claim.goals))
        for case, row in islice(failing, _REPLAYS_PER_SEARCH):
            self.replay(case, named(samples.sample(row)))
        return samples

    def _ask_solver(self, scene: Scene, facts: Sequence[Condition], seconds: float) -> None:
        example = scene.questions.example(facts, min(seconds, self.job.deadline.remaining() / 2))
        if example is not None:
            self.replay(scene.case, named(example))


def _rarities(suspect: Term | None, samples: Samples) -> Iterator[Value]:
    """Bits that are 1 where the suspect, or the carry that it drops, takes a value that no sample gave it."""
    if suspect is None or not samples.rows:
        return
    watched: list[Value] = [suspect]
    if suspect.op is Op.SLICE and suspect.detail[1] is not None:
        watched.insert(0, suspect.args[0] >> sum(suspect.detail))
    for value in watched:
        column = samples.column(value)
        seen = [column[row] for row in samples.rows]
        if isinstance(rarity := 1 - between(value, min(seen), max(seen)), Term):
            yield rarity
