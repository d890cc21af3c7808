"""Settle timing: by exact terms where every path was run, and else by the analysis that works for any size.

A refutation is two replayed inputs that differ only in secrets.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from burnish.errors import UnsupportedError
from burnish.prove.verification.facts import holding, truth
from burnish.prove.verification.findings import Findings, Suspect
from burnish.prove.verification.refute import RefutedError, Refuter
from burnish.prove.verification.replay import Failure, Replay
from burnish.prove.verification.unknowns import Variables, name_of, named
from burnish.term import Condition, Term, Value, equal, substitute

if TYPE_CHECKING:
    from burnish.prove.timing import Leak

_MOST_SUSPECTS_CLEARED = 64
_MOST_SUSPECTS_PURSUED = 6
_TWIN = "twin of "


class Leaks:
    def __init__(self, refuter: Refuter) -> None:
        self._refuter = refuter
        self._job = refuter.job

    @cached_property
    def objections(self) -> dict[int | None, UnsupportedError]:
        """Address -> what the analysis has against it. Its own failure has no address."""
        from burnish.prove.timing import check_timing

        job = self._job
        try:
            leaks = check_timing(
                job.program.image, job.function, job.contracts, job.deadline, self._run_examples
            )
        except UnsupportedError as error:
            return {None: UnsupportedError(f"timing: {error.message}", error.location)}
        unshown = "but no two inputs were found that show it"
        return {
            leak.address: UnsupportedError(f"timing: {leak.what}, {unshown}", leak.location) for leak in leaks
        }

    def _run_examples(self, leaks: Sequence[Leak]) -> None:
        """Replays do not get through a library's tables of back ends, its heap, or what it declassifies."""
        job = self._job
        if not any(c.examples or c.declassifies or c.result_bound for c in job.contracts.values()):
            return
        from burnish.prove.traces import search

        shown = search(
            job.program, job.contracts, job.function, {leak.address for leak in leaks}, job.deadline
        )
        if shown is None:
            return
        conditions = [f"{name} returns {value:#x}" for name, value in shown.answers.items()]
        conditions += ["both runs go on with the first one's declassified values"] * shown.is_forced
        when = f" when {' and '.join(conditions)}" if conditions else ""
        raise RefutedError(job, self._failure(shown.seen.address, shown.seen.what, when), *shown.inputs)

    def _failure(self, address: int, what: str, when: str) -> Failure:
        program = self._job.program
        at = f"at `{program.step_at(address).instruction.mnemonic}`"
        return Failure(
            f"not constant-time: {at}, {what} depends on a secret{when}", program.image.location_of(address)
        )

    def settle(self, findings: Findings) -> None:
        """Every path has been run. Returns only if timing depends on no secret."""
        suspects = findings.suspects
        if findings.sees_all_timing and not suspects:
            return
        if not self.objections:
            return
        if not (
            findings.sees_all_timing
            and len(suspects) <= _MOST_SUSPECTS_CLEARED
            and all(map(_is_harmless, suspects))
        ):
            raise next(iter(self.objections.values()))

    def pursue(self, suspects: Sequence[Suspect]) -> None:
        """Ask the solver for two inputs at each of the first few places."""
        firsts = {suspect.address: suspect for suspect in reversed(suspects)}
        for suspect in list(reversed(firsts.values()))[:_MOST_SUSPECTS_PURSUED]:
            example = suspect.scene.questions.example(_differing(suspect))
            if example is not None:
                chosen = named(example)
                twins = {
                    n._replace(label=n.label[len(_TWIN) :]): v
                    for n, v in chosen.items()
                    if n.label.startswith(_TWIN)
                }
                self.compare(
                    self._refuter.replay(suspect.scene.case, chosen),
                    self._refuter.replay(suspect.scene.case, {**chosen, **twins}),
                )

    def compare(self, first: Replay | None, second: Replay | None) -> None:
        if first is None or second is None:
            return
        seen = next(
            (one for one, other in zip(first.trace, second.trace, strict=False) if one != other), None
        )
        if seen is None:
            return
        # The runs know nothing of what is declassified, so the analysis must then agree.
        plain = not first.has_made_up_values and not any(c.declassifies for c in self._job.contracts.values())
        if plain or seen.address in self.objections:
            failure = self._failure(seen.address, seen.what, str(first.scene.case))
            raise RefutedError(self._job, failure, first, second)


def _is_harmless(suspect: Suspect) -> bool:
    """Whether any two runs that come this way with the same public inputs give it the same value."""
    return suspect.scene.questions.contradictory(_differing(suspect))


def _differing(suspect: Suspect) -> list[Condition]:
    """Two runs have come this way, and differ here."""

    def twin_of(variable: Term) -> Value:
        name = name_of(variable)
        if name.public:
            return variable
        return Variables().number(name._replace(label=_TWIN + name.label), variable.lowest, variable.highest)

    value, *bits = substitute([suspect.value, *map(truth, suspect.facts)], twin_of)
    return [*suspect.facts, *map(holding, bits), holding(1 - equal(value, suspect.value))]
