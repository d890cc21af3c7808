"""Tune a file, prove the result, and fall back on safer code wherever a proof fails."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace

from burnish.binary import Image, assemble
from burnish.contract import Contract, Interface
from burnish.errors import BurnishError, InputError, Location, OutOfTimeError, UnsupportedError
from burnish.optimize.aliasing import AliasingCost
from burnish.optimize.contest import Decision, Workshop, hold_contests
from burnish.optimize.freedom import spelt_out
from burnish.optimize.listing import entries_of
from burnish.optimize.margin import clears_margin
from burnish.optimize.passes import Draft, function_cycles, loop_results, lower, rewrite, tune
from burnish.optimize.pools import rewritten_with_pools
from burnish.optimize.project import Project, Unit
from burnish.optimize.results import AddedFrame, Cycles, FunctionResult, Optimized
from burnish.optimize.rewriting import Rule
from burnish.optimize.saving import worth_saving
from burnish.optimize.selection import Selection
from burnish.optimize.separation import has_shares, is_masked, separated, share_failure
from burnish.optimize.splitting import NAME as SPLIT_LIST
from burnish.optimize.symbolic import allocate_symbolic, has_symbolic
from burnish.optimize.tuner import Tuning
from burnish.prove import Outcome, prove_equivalent
from burnish.prove.lengths import for_lengths
from burnish.source import Source, read_source

# The share of the remaining time that the search may use. The rest is for allocation and the proof.
LEAST_SEARCH_SHARE, MOST_SEARCH_SHARE = 0.05, 0.45
# Those take about this many times as long as the first assembly and analysis.
FINISHING_FACTOR = 14


@dataclass(frozen=True)
class Job:
    source: Source
    selection: Selection
    interface_for: Callable[[str], Interface]
    reserved: frozenset[str]
    tuning: Tuning
    # The lines of the output's header, given what became of each function.
    header: Callable[[Sequence[FunctionResult]], Sequence[str]]
    rules: Sequence[Rule] = ()
    # The contracts, if candidates are to be timed on this machine.
    measuring: Mapping[str, Contract] | None = None


@dataclass
class _Progress:
    """Where one unit stands."""

    draft: Draft
    # Drafts that may still be tried, each more cautious than the last.
    cautions: list[bool] = field(default_factory=lambda: [False, True])
    may_rewrite: bool = True
    # Unlike any other failure, this says nothing about the function as it was written.
    rewriting_failure: UnsupportedError | None = None
    aliasing: list[AliasingCost] = field(default_factory=list)
    failure: BurnishError | None = None
    decision: Decision = field(default_factory=Decision)
    # If the draft saves registers for the scheduler: its frames, and the best draft that does not.
    frames: Mapping[str, AddedFrame] | None = None
    unsaved: Draft | None = None


def optimize_source(job: Job) -> Optimized:
    try:
        with job.tuning.deadline.enforced():
            return _Driver(job).run()
    except OutOfTimeError:
        if any(map(has_symbolic, entries_of(job.source))) or has_shares(job.source, job.interface_for):
            raise
        return Optimized(
            job.source.content, job.tuning.cpu.name, (), cut_short=True, notes=("the input is left as it is",)
        )


class _Driver:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._deadline = job.tuning.deadline
        started = time.monotonic()
        self._before = assemble(job.source, self._deadline)
        self._project = project = Project(job.source, job.interface_for, job.reserved, job.selection.labels)
        self._selected = job.selection.statements(job.source, project.graph)
        allocated = allocate_symbolic(project, job.tuning)
        self._base, self._frames = Draft(project, allocated.entries), allocated.frames
        if job.tuning.freedom.expands:
            self._base = Draft(project, spelt_out(self._base.entries, self._selected))
        self._finishing_time = FINISHING_FACTOR * (time.monotonic() - started)
        self._fresh = job.source.fresh_labels()
        self._cut_short = False
        self._freedom = job.tuning.freedom
        self._uncompared: list[str] = []
        self._cycles: dict[tuple[Draft, str], tuple[Cycles, bool]] = {}
        self._wanted = [unit for unit in project.units if not unit.statements.isdisjoint(self._selected)]
        self._untimed = {
            unit: error for unit in project.units if (error := project.obstacle(unit, job.tuning.cpu))
        }
        lacking = [unit for unit in self._untimed if unit.statements <= self._selected]
        self._lowered = lower(self._base, lacking, job.tuning, job.rules)
        for unit in filter(self._is_lowered, lacking):
            self._base = Draft(project, self._lowered.entries)
            del self._untimed[unit]
        self._units = {unit: _Progress(self._base) for unit in project.units}
        # For masked code, the input with its shares set apart. It takes the input's place as the last resort.
        self._masked = {
            unit: separated(self._base, unit, job.tuning.cpu)
            for unit in self._wanted
            if is_masked(project, unit)
        }
        for unit, progress in self._units.items():
            progress.may_rewrite = unit not in self._masked
            progress.failure = self._untimed.get(unit)
            if progress.failure or unit not in self._wanted:
                progress.cautions.clear()

    def run(self) -> Optimized:
        if not self._wanted:
            message = "found no function to optimize: code needs a label to start from"
            raise UnsupportedError(message, Location(self._job.source.path))
        pending = self._wanted
        if self._job.measuring is not None:
            self._measure(self._job.measuring)
            pending = []
        while True:
            self._tune(pending)
            self._separate()
            results = self._results()
            content = self._rendered(results)
            pending = self._unproved(content)
            if not pending:
                break
        failures = [
            error
            for unit in self._wanted
            if self._is_unsupported(unit) and (error := self._units[unit].failure)
        ]
        if failures and (len(failures) == len(self._wanted) or not self._job.selection.is_everything):
            raise failures[0]
        return Optimized(content, self._job.tuning.cpu.name, tuple(results), self._cut_short, self._notes())

    def _is_lowered(self, unit: Unit) -> bool:
        return bool(self._lowered.rewrites_of(unit.statements))

    def _measure(self, contracts: Mapping[str, Contract]) -> None:
        units = [unit for unit in self._wanted if unit not in self._untimed]
        tuning = replace(self._job.tuning, hurried=[])
        workshop = Workshop(self._candidate, self._proved_image)
        for unit, decision in hold_contests(units, self._base, workshop, contracts, tuning):
            progress = self._units[unit]
            progress.draft, progress.decision = decision.winner or self._base, decision
            progress.cautions.clear()
            if any(measured.candidates for measured in decision.measured.values()):
                progress.failure = None
        self._cut_short = bool(tuning.hurried)

    def _candidate(self, unit: Unit, tuning: Tuning, rewrites: bool) -> Draft:
        start = rewrite(
            self._base,
            [unit] * (rewrites and unit not in self._masked),
            self._selected,
            tuning,
            self._job.rules,
        )
        cautious = self._units[unit].failure is not None and not tuning.freedom.pipelines
        return tune(start, [unit], self._selected, tuning, self._fresh, cautious=cautious)

    def _proved_image(self, unit: Unit, draft: Draft) -> Image | None:
        """The file with this draft of one unit. Any other has only what it needs to assemble."""
        source = self._job.source
        edits = [
            edit for other in self._units for edit in (draft if other is unit else self._base).edits_of(other)
        ]
        if not edits:
            return self._before
        content = source.rewritten(
            [edit.replacement() for edit in sorted(edits, key=lambda e: e.removed)], ()
        )
        try:
            image = assemble(
                read_source(source.path, source.settings, self._deadline, content=content), self._deadline
            )
        except (InputError, UnsupportedError) as error:
            self._units[unit].failure = UnsupportedError(f"the tuned code does not assemble: {error.message}")
            return None
        failure = self._proof_failure(unit, image, changed=True)
        self._units[unit].failure = failure or self._units[unit].failure
        return None if failure else image

    def _tune(self, units: Sequence[Unit]) -> None:
        """Give each unit its next draft, if that is faster than the input."""
        retuned = [unit for unit in units if self._units[unit].unsaved is None]
        untried = [
            unit for unit in retuned if self._units[unit].failure is None and not self._is_lowered(unit)
        ]
        for progress in (self._units[unit] for unit in units):
            if progress.unsaved is self._base:
                progress.failure = None
            progress.draft, progress.frames, progress.unsaved = progress.unsaved or self._base, None, None
        for cautious in (True, False):
            group = [unit for unit in retuned if self._units[unit].cautions[:1] == [cautious]]
            self._attempt(group, cautious=cautious)
            self._attempt(list(filter(self._may_be_faster_plain, group)), cautious=cautious)
        if self._job.tuning.freedom.reorders and not self._cut_short:
            self._attempt_saving([unit for unit in untried if unit.statements <= self._selected])

    def _attempt_saving(self, units: Sequence[Unit]) -> None:
        """Tune again with more registers, where the estimate is that saving them pays."""
        tuning, held = self._search_tuning(), {unit: self._units[unit].draft for unit in units}
        wishes = {
            unit: wish
            for unit, draft in held.items()
            if (wish := worth_saving(self._base, draft, unit, self._total(draft, unit), tuning))
        }
        spare = {
            name: [*(self._frames[name].saved if name in self._frames else ()), *registers]
            for wish in wishes.values()
            for name, registers in wish.items()
        }
        try:
            allocated = allocate_symbolic(self._project, tuning, spare) if spare else None
        except UnsupportedError:
            return
        if allocated is None:
            return
        rewritten = [unit for unit in wishes if held[unit].rewrites_of(unit.statements)]
        start = Draft(self._project, allocated.entries)
        start = rewrite(start, rewritten, self._selected, tuning, self._job.rules)
        draft = tune(start, list(wishes), self._selected, tuning, self._fresh, cautious=False)
        self._cut_short = bool(tuning.hurried)
        for unit in wishes:
            if self._total(draft, unit).after < self._total(held[unit], unit).after and self._is_faster(
                draft, unit
            ):
                progress = self._units[unit]
                progress.draft, progress.frames, progress.unsaved = draft, allocated.frames, held[unit]

    def _separate(self) -> None:
        for unit, resort in self._masked.items():
            progress = self._units[unit]
            tuned, progress.draft = progress.draft, resort
            with suppress(UnsupportedError):
                draft = (
                    resort if tuned in (self._base, resort) else separated(tuned, unit, self._job.tuning.cpu)
                )
                if draft is not resort and self._total(draft, unit).after <= self._total(resort, unit).after:
                    progress.draft = draft
            if progress.draft is resort:
                progress.frames = progress.unsaved = None

    def _search_tuning(self) -> Tuning:
        spare = 1 - self._finishing_time / max(self._deadline.remaining(), 1e-9)
        share = min(max(spare, LEAST_SEARCH_SHARE), MOST_SEARCH_SHARE)
        return replace(
            self._job.tuning, deadline=self._deadline.share(share), hurried=[], freedom=self._freedom
        )

    def _attempt(self, units: Sequence[Unit], *, cautious: bool) -> None:
        if not units or self._cut_short:
            return
        tuning = self._search_tuning()
        untried = [unit for unit in units if self._units[unit].may_rewrite]
        start = rewrite(self._base, untried, self._selected, tuning, self._job.rules)
        draft = tune(start, units, self._selected, tuning, self._fresh, cautious=cautious)
        self._cut_short = bool(tuning.hurried)
        for unit in units:
            progress = self._units[unit]
            progress.may_rewrite = False
            if draft.edits_of(unit) and self._is_faster(draft, unit) and not self._loses(draft, unit):
                progress.draft = draft
            if not cautious and progress.draft in (draft, self._base):
                progress.aliasing = list(draft.aliasing.found.values())
            # Code that was rewritten falls back on the same search without rewrites.
            if not (draft.rewrites_of(unit.statements) or progress.draft.rewrites_of(unit.statements)):
                progress.cautions.pop(0)

    def _may_be_faster_plain(self, unit: Unit) -> bool:
        """Whether rewrites were tried, and did not beat the bound of the input's own instructions."""
        progress = self._units[unit]
        if progress.cautions[:1] != [False] or progress.draft is self._base:
            return progress.cautions[:1] == [False]
        # Lists are split only where a search has shown that to be faster.
        if progress.draft.rewrites_of(unit.statements).keys() == {SPLIT_LIST}:
            return False
        return self._total(progress.draft, unit).after >= self._total(self._base, unit).bound

    def _loses(self, draft: Draft, unit: Unit) -> bool:
        held = self._units[unit].draft
        return held is not self._base and self._total(held, unit).after < self._total(draft, unit).after

    def _total(self, draft: Draft, unit: Unit) -> Cycles:
        each = (astuple(self._function_cycles(draft, function.name)[0]) for function in unit.functions)
        return Cycles(*map(sum, zip(*each, strict=True)))

    def _is_faster(self, draft: Draft, unit: Unit) -> bool:
        """A nominal run may miss the code that changed, so then it need only be no slower."""
        measured = [self._function_cycles(draft, function.name) for function in unit.functions]
        if any(cycles.after > cycles.before for cycles, _ in measured):
            return False
        return any(
            (cycles.after < cycles.before or not exact)
            and clears_margin(self._base, draft, function.name, cycles, self._job.tuning.cpu)
            for function, (cycles, exact) in zip(unit.functions, measured, strict=True)
        )

    def _function_cycles(self, draft: Draft, name: str) -> tuple[Cycles, bool]:
        if (draft, name) not in self._cycles:
            self._cycles[draft, name] = function_cycles(self._base, draft, name, self._job.tuning.cpu)
        return self._cycles[draft, name]

    def _rendered(self, results: Sequence[FunctionResult]) -> bytes:
        edits = [edit for unit, progress in self._units.items() for edit in progress.draft.edits_of(unit)]
        if not edits:
            return self._job.source.content
        replacements = [edit.replacement() for edit in sorted(edits, key=lambda edit: edit.removed)]
        header = self._job.header(results)
        return rewritten_with_pools(self._job.source, self._before, replacements, header, self._deadline)

    def _unproved(self, content: bytes) -> list[Unit]:
        """Prove the very bytes that would be written. Gives the units that must fall back."""
        source = self._job.source
        self._uncompared.clear()
        if content == source.content and not self._masked:
            return []
        changed = [unit for unit, progress in self._units.items() if progress.draft.edits_of(unit)]
        try:
            output = read_source(source.path, source.settings, self._deadline, content=content)
            after = assemble(output, self._deadline)
        except (InputError, UnsupportedError) as error:
            cause = UnsupportedError(f"the tuned code does not assemble: {error.message}")
            return self._fall_back(dict.fromkeys(changed, cause))
        failures = {}
        for unit in self._units:
            if (failure := self._proof_failure(unit, after, changed=unit in changed)) is not None:
                failures.update(dict.fromkeys([unit] if unit in changed else changed, failure))
        for unit in self._masked:
            if unit not in failures and (
                failure := share_failure(source, output, after, unit, self._deadline)
            ):
                if self._units[unit].draft is self._masked[unit]:
                    raise failure
                failures[unit] = failure
        return self._fall_back(failures)

    def _proof_failure(self, unit: Unit, after: Image, *, changed: bool) -> BurnishError | None:
        """Code that was not edited is compared too, since an edit elsewhere could change how it assembles."""
        proved = []
        for function in unit.functions:
            # A function may have several names, as `f` and `_f`.
            symbols = (image.symbols.get(function.name) for image in (self._before, after))
            claim = [function.interface, *((s.address, s.exported) if s else function for s in symbols)]
            if claim in proved:
                continue
            if changed:
                self._job.tuning.progress(f"proving {function.name}")
            verdict = prove_equivalent(
                self._before, after, function.name, function.interface, self._deadline, refute=not changed
            )
            if verdict.outcome is Outcome.PROVED:
                proved.append(claim)
                continue
            if self._deadline.passed():
                return OutOfTimeError(verdict.reason, verdict.location)
            if changed or verdict.outcome is Outcome.REFUTED:
                return UnsupportedError(verdict.reason, verdict.location)
            self._uncompared.append(
                f"{function.name} was not edited, but is not proved either: {verdict.reason}"
            )
        return None

    def _fall_back(self, failures: dict[Unit, BurnishError]) -> list[Unit]:
        retried = [
            unit for unit in failures if self._units[unit].draft is not self._masked.get(unit, self._base)
        ]
        for unit, error in failures.items():
            if not retried:
                # Neither leaves an input to fall back on.
                what = (
                    "expanded instructions" if self._is_lowered(unit) else "allocation of symbolic registers"
                )
                raise type(error)(f"could not prove the {what}: {error.message}", error.location)
            progress = self._units[unit]
            if isinstance(error, UnsupportedError) and progress.draft.divides_in(unit):
                # The same search again, with the loops that are easier to prove.
                self._freedom = replace(self._freedom, divides=False)
                progress.cautions, progress.unsaved = [False, True], None
            elif isinstance(error, UnsupportedError) and progress.draft.rewrites_of(unit.statements):
                progress.rewriting_failure = error
            else:
                progress.failure = error
            self._cut_short |= isinstance(error, OutOfTimeError)
        return retried

    def _is_unsupported(self, unit: Unit) -> bool:
        progress = self._units[unit]
        return isinstance(progress.failure, UnsupportedError) and progress.draft is self._base

    def _results(self) -> list[FunctionResult]:
        results = []
        cpu = self._job.tuning.cpu
        for unit in self._wanted:
            draft, failure = self._units[unit].draft, self._units[unit].failure
            timed = unit not in self._untimed
            for function in unit.functions:
                cycles, exact = self._function_cycles(draft, function.name) if timed else (None, False)
                results.append(
                    FunctionResult(
                        name=function.name,
                        changed=bool(draft.edits_of(unit)),
                        cycles=cycles,
                        exact=exact,
                        loops=tuple(loop_results(self._base, draft, function.name, cpu)) if timed else (),
                        unsupported=str(failure) if self._is_unsupported(unit) else None,
                        notes=self._unit_notes(unit),
                        frame=(self._units[unit].frames or self._frames).get(function.name),
                        shares_apart=unit in self._masked,
                        rewrites=self._lowered.rewrites_in(function.name) | draft.rewrites_in(function.name),
                        measured=self._units[unit].decision.measured_with(draft, function.name),
                        vector_lengths=self._project.vector_lengths(unit),
                    )
                )
        return results

    def _unit_notes(self, unit: Unit) -> tuple[str, ...]:
        progress = self._units[unit]
        notes = [str(cost) for cost in progress.aliasing if cost.start.statement.index in unit.statements]
        if isinstance(progress.failure, UnsupportedError) and not self._is_unsupported(unit):
            notes.append(f"faster code was set aside, as its proof failed: {progress.failure}")
        if lengths := self._project.vector_lengths(unit):
            notes.append(f"the proof is {for_lengths(lengths)}")
        if progress.rewriting_failure:
            notes.append(f"rewritten code was set aside, as its proof failed: {progress.rewriting_failure}")
        return (*notes, *progress.decision.notes)

    def _notes(self) -> tuple[str, ...]:
        expanded = "no assembler reads the input as written, so the proof starts from its expansion"
        return (*self._uncompared, *[expanded] * self._before.from_expanded_text)
