"""The passes in their order, and what they did to each function. Nothing here is proved yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from burnish.cpu import Cpu, simulate_loop
from burnish.optimize.aliasing import AliasingCosts
from burnish.optimize.blocks import schedule_blocks
from burnish.optimize.bounds import loop_bound
from burnish.optimize.estimate import LONGEST_SIMULATED, decided_run, run_from
from burnish.optimize.flow import Block, FlowGraph
from burnish.optimize.listing import Edit, Entry, edits_in, instructions_of
from burnish.optimize.loops import loop_label, pipeline_loops
from burnish.optimize.pipelining import Plan
from burnish.optimize.project import Project, Unit, opened
from burnish.optimize.results import Cycles, LoopResult
from burnish.optimize.rewriting import Rule, lower_blocks, rewrite_blocks
from burnish.optimize.splitting import split_accesses
from burnish.optimize.tuner import Tuning


@dataclass(frozen=True, eq=False)
class Draft:
    """One version of the whole file."""

    project: Project
    entries: Sequence[Entry]
    plans: dict[str, Plan] = field(default_factory=dict)
    aliasing: AliasingCosts = field(default_factory=AliasingCosts)
    # A block's first statement -> how often each rule was used in it.
    rewrites: dict[int, Counter[str]] = field(default_factory=dict)

    @cached_property
    def graph(self) -> FlowGraph:
        return FlowGraph(self.entries, self.project.source.exported)

    @cached_property
    def _edits(self) -> list[Edit]:
        return edits_in(self.project.source, self.entries)

    def edits_of(self, unit: Unit) -> list[Edit]:
        return [edit for edit in self._edits if not unit.statements.isdisjoint(edit.removed)]

    def divides_in(self, unit: Unit) -> bool:
        """Whether it divides the count of one of the unit's loops."""
        return any(e.trips_tested > 1 and e.statement.index in unit.statements for e in self.entries)

    def rewrites_of(self, statements: Container[int]) -> Counter[str]:
        return sum((used for start, used in self.rewrites.items() if start in statements), Counter[str]())

    def rewrites_in(self, function: str) -> dict[str, int]:
        graph = self.project.graph
        blocks = graph.reachable(graph.by_label[function], through_calls=True)
        return dict(self.rewrites_of({entry.statement.index for block in blocks for entry in block.code}))


def rewrite(
    base: Draft, units: Sequence[Unit], selected: set[int], tuning: Tuning, rules: Sequence[Rule]
) -> Draft:
    """The code on which `tune` is to start."""
    if not (units and rules and tuning.freedom.reorders):
        return base
    analysis = base.project.analyse(_opened_in(base, units, selected))
    split = split_accesses(analysis, tuning)
    if split.used:
        analysis = base.project.analyse(split.entries)
    rewritten = rewrite_blocks(analysis, [unit.statements for unit in units], rules, tuning)
    starts = split.used.keys() | rewritten.used.keys()
    used = {at: split.used.get(at, Counter()) + rewritten.used.get(at, Counter()) for at in sorted(starts)}
    if not used:
        return base
    entries = [replace(entry, open=False) for entry in rewritten.entries]
    return Draft(base.project, entries, rewrites=used)


def lower(base: Draft, units: Sequence[Unit], tuning: Tuning, rules: Sequence[Rule]) -> Draft:
    """Each of the units without the instructions that the CPU lacks, if the rules replace them all."""
    for unit in units if rules else ():
        analysis = base.project.analyse(opened(base.entries, unit.statements))
        if lowered := lower_blocks(analysis, unit.statements, rules, tuning):
            entries = [replace(entry, open=False) for entry in lowered.entries]
            base = Draft(base.project, entries, rewrites=base.rewrites | lowered.used)
    return base


def _opened_in(base: Draft, units: Sequence[Unit], selected: set[int]) -> list[Entry]:
    return opened(base.entries, selected.intersection(set().union(*(unit.statements for unit in units))))


def tune(
    base: Draft,
    units: Sequence[Unit],
    selected: set[int],
    tuning: Tuning,
    fresh: Iterator[str],
    *,
    cautious: bool,
) -> Draft:
    """With `cautious`, loops are not pipelined and addresses are compared only within a block."""
    if not tuning.freedom.reorders:
        return base
    project = base.project
    entries = _opened_in(base, units, selected)
    aliasing = AliasingCosts()
    plans: dict[str, Plan] = {}
    analysis = project.analyse(entries, cautious=cautious)
    may_pipeline = tuning.freedom.pipelines and not cautious
    if may_pipeline and any(block.open and block.is_loop for block in analysis.graph.blocks):
        long_running = {index for unit in units if _runs_long(base, unit) for index in unit.statements}
        pipelined = pipeline_loops(analysis, tuning, aliasing, fresh, long_running)
        analysis, plans = project.analyse(pipelined.entries), pipelined.plans
    return Draft(project, schedule_blocks(analysis, tuning, aliasing), plans, aliasing, base.rewrites)


def _runs_long(base: Draft, unit: Unit) -> bool:
    starts = (base.graph.by_label[function.name] for function in unit.functions)
    return not all(run_from(start, follow_constants=True).complete for start in starts)


def function_cycles(before: Draft, after: Draft, name: str, cpu: Cpu) -> tuple[Cycles, bool]:
    """The cycles of a function in two drafts, and whether they are those of every call."""
    starts = [draft.graph.by_label[name] for draft in (before, after)]
    old, new = (run_from(start, follow_constants=True) for start in starts)
    if not old.exact and (first := decided_run(starts[0])) and (second := decided_run(starts[1])):
        old, new = first, second
    exact = old.exact and old.complete and new.complete
    if not (old.complete and new.complete):
        old, new = (run_from(start, follow_constants=False) for start in starts)
    whole = old.length <= LONGEST_SIMULATED
    old_cycles = old.cycles(cpu, whole=whole)
    new_cycles = old_cycles if after is before else new.cycles(cpu, whole=whole)
    return Cycles(old_cycles, new_cycles, new.bound(cpu)), exact


def loop_results(before: Draft, after: Draft, name: str, cpu: Cpu) -> Iterator[LoopResult]:
    """Each loop of one block that the function runs."""
    # An instruction that nothing may cross cuts a loop into blocks only while the rest of it is open.
    graph = FlowGraph([replace(entry, open=False) for entry in after.entries], after.project.source.exported)
    new_loops = {block.code[-1].tests_loop: block for block in graph.blocks if block.is_loop}
    for block in before.graph.reachable(before.graph.by_label[name], through_calls=True):
        if not block.is_loop:
            continue
        label, old = loop_label(block), _steady_cycles(block, cpu)
        plan = after.plans.get(label)
        if plan is None:
            same = new_loops[block.code[-1].tests_loop]
            bound = loop_bound(same.code, cpu)
            cycles = Cycles(old, old if after is before else _steady_cycles(same, cpu), bound)
        else:
            cycles = Cycles(old, plan.cycles_per_iteration, plan.bound)
        written = before.project.source.written_label(label)
        stages, factor = (plan.stages, plan.factor) if plan else (1, 1)
        yield LoopResult(written, block.code[0].statement.location, cycles, stages, factor)


def _steady_cycles(loop: Block, cpu: Cpu) -> float:
    return simulate_loop(cpu, instructions_of(loop.code)).cycles
