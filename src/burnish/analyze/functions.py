"""The cycles, the bound and the bottleneck of each function and loop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from burnish.analyze.chains import Path, longest_path, recurrence
from burnish.analyze.results import Analyzed, Bottleneck, Chain, FunctionAnalysis, Link, PipeUse, Profile
from burnish.analyze.rows import register_counts, rows_of, text_of
from burnish.contract import Interface
from burnish.cpu import Cpu, resource_bound, simulate, simulate_loop
from burnish.cpu.core import steps_of
from burnish.deadline import Deadline
from burnish.errors import Location, UnsupportedError
from burnish.isa import Flow
from burnish.optimize import Selection
from burnish.optimize.bounds import loop_bound
from burnish.optimize.estimate import LONGEST_RUN, LONGEST_SIMULATED, decided_run, run_from
from burnish.optimize.flow import Block
from burnish.optimize.functions import is_code
from burnish.optimize.listing import Entry, instructions_of
from burnish.optimize.loops import loop_label
from burnish.optimize.project import Project
from burnish.source import Source

SNIPPET = "(snippet)"


def analyze_source(
    source: Source,
    cpu: Cpu,
    functions: Sequence[str],
    interface_for: Callable[[str], Interface],
    deadline: Deadline,
) -> Analyzed:
    """With no `functions`, every entry point. Raises UnsupportedError if none can be timed."""
    project = Project(source, interface_for, frozenset(), functions)
    # This refuses a name that starts no code.
    Selection(functions).statements(source, project.graph)
    names = list(dict.fromkeys(functions)) or _entry_names(project)
    analyst = _Analyst(project, cpu)
    results = []
    failures = []
    with deadline.enforced():
        for name in names:
            try:
                results.append(analyst.function(name))
            except UnsupportedError as error:
                failures.append(error)
                results.append(FunctionAnalysis(name, None, False, (), str(error)))
    if not names:
        raise UnsupportedError("found no code to analyze", Location(source.path))
    if len(failures) == len(names) or (failures and functions):
        raise failures[0]
    registers = register_counts(cpu.architecture)
    return Analyzed(source.path, cpu.name, not cpu.window, cpu.issue_width, registers, tuple(results))


def _entry_names(project: Project) -> list[str]:
    """One name for each place, and one for code at the top that has no label."""
    graph = project.graph
    starts = {graph.by_label[function.name]: function.name for function in reversed(project.functions)}
    first = next(filter(is_code, graph.blocks), None)
    if first is not None and not any(first in graph.reachable(start, through_calls=True) for start in starts):
        run_into = graph.reachable(first, through_calls=True)
        exported = project.source.exported
        starts = {start: name for start, name in starts.items() if start not in run_into or name in exported}
        starts[first] = SNIPPET
    return [starts[block] for block in sorted(starts, key=lambda block: block.start)]


def _code_of(blocks: Sequence[Block]) -> list[Entry]:
    return [entry for block in blocks for entry in block.code]


class _Analyst:
    def __init__(self, project: Project, cpu: Cpu) -> None:
        self._cpu = cpu
        self._source = project.source
        analysis = project.analyse(project.entries, cautious=True)
        self._graph, self._liveness = analysis.graph, analysis.liveness

    def function(self, name: str) -> FunctionAnalysis:
        start = self._graph.by_label.get(name) or next(filter(is_code, self._graph.blocks))
        blocks = self._graph.reachable(start, through_calls=True)
        self._check_timed(blocks)
        run = run_from(start, follow_constants=True)
        run = run if run.exact else decided_run(start) or run
        exact = run.exact and run.complete
        run = run if run.complete else run_from(start, follow_constants=False)
        trace, shown = _code_of(run.blocks), list(dict.fromkeys(run.blocks))
        once = _code_of(shown)
        cycles = run.cycles(self._cpu, whole=run.length <= LONGEST_SIMULATED)
        path = longest_path(self._cpu, once)
        whole = path if len(trace) == len(once) else longest_path(self._cpu, trace[:LONGEST_RUN])
        bottleneck = self._bottleneck(trace, whole, carried=False)
        issue = simulate(self._cpu, instructions_of(once)).issue
        call = Profile(
            name=name,
            location=once[0].statement.location,
            instructions=len(trace),
            cycles=cycles,
            bound=min(cycles, max(run.bound(self._cpu), whole.cycles if len(trace) > len(once) else 0)),
            bottleneck=bottleneck,
            pipes=self._pipes(trace),
            critical_path=_chain(once, path, carried=False),
            rows=tuple(rows_of(self._cpu, shown, self._liveness, issue, dict(path.steps))),
        )
        return FunctionAnalysis(name, call, exact, tuple(map(self._loop, self._loops(blocks))))

    def _check_timed(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            if block.opaque:
                statement = block.opaque.statement
                raise UnsupportedError(statement.unsupported or "the code runs into data", statement.location)
            for entry in block.code:
                try:
                    self._cpu.timing(entry.instruction)
                except UnsupportedError as error:
                    raise UnsupportedError(error.message, entry.statement.location) from None

    def _loops(self, blocks: Sequence[Block]) -> Iterator[list[Block]]:
        """The blocks from a label to the last jump back to it, if control can go round."""
        closers = {
            block.target: block
            for block in blocks
            if block.target and block.target.start <= block.start and block.flow is not Flow.CALL
        }
        for head, last in sorted(closers.items(), key=lambda pair: pair[0].start):
            inside = self._graph.reachable(head, through_calls=False)
            if last in inside:
                yield [block for block in inside if head.start <= block.start <= last.start]

    def _loop(self, blocks: Sequence[Block]) -> Profile:
        cpu, code = self._cpu, _code_of(blocks)
        steady = simulate_loop(cpu, instructions_of(code))
        carried = recurrence(cpu, code)
        bottleneck = self._bottleneck(code, carried, carried=True)
        has_branches = any(entry.effects.flow is not Flow.NEXT for entry in code[:-1])
        is_carried = bottleneck.kind == "chain"
        path = carried if is_carried else longest_path(cpu, code)
        return Profile(
            name=self._source.written_label(loop_label(blocks[-1])),
            location=code[0].statement.location,
            instructions=len(code),
            cycles=steady.cycles,
            bound=min(steady.cycles, loop_bound(code, cpu) if blocks[0].is_loop else bottleneck.cycles),
            bottleneck=bottleneck,
            pipes=self._pipes(code),
            critical_path=_chain(code, path, carried=is_carried),
            rows=tuple(rows_of(cpu, blocks, self._liveness, steady.issue, dict(path.steps))),
            has_branches=has_branches,
        )

    def _bottleneck(self, code: Sequence[Entry], path: Path, *, carried: bool) -> Bottleneck:
        resources = resource_bound(self._cpu, instructions_of(code), once=not carried)
        if path.cycles > resources.cycles:
            name = "loop-carried chain" if carried else "dependence chain"
            lines = (code[position].statement.location for position, _ in path.steps)
            return Bottleneck("chain", name, path.cycles, tuple(dict.fromkeys(lines)))
        word, _, names = resources.bottleneck.partition(" ")
        if not word.startswith("pipe"):
            return Bottleneck("issue", resources.bottleneck, float(resources.cycles), ())
        pipes = {self._cpu.pipes.index(name) for name in names.split(", ")}
        users = {
            entry.statement.location
            for entry in code
            if any(pipes.issuperset(use.pipes) for use in self._cpu.timing(entry.instruction).uses)
        }
        ordered = sorted(users, key=lambda location: (location.file, location.line))
        return Bottleneck("pipe", resources.bottleneck, float(resources.cycles), tuple(ordered))

    def _pipes(self, code: Sequence[Entry]) -> tuple[PipeUse, ...]:
        cpu = self._cpu
        rows = Counter(step.timing for step in steps_of(cpu, instructions_of(code)))
        work: Counter[frozenset[int]] = Counter()
        for row, count in rows.items():
            for use in row.uses:
                work[frozenset(use.pipes)] += count * use.cycles
        slots = sum(count * min(row.slots, cpu.issue_width) for row, count in rows.items())
        uses = [
            PipeUse(
                " ".join(cpu.pipes[pipe] for pipe in sorted(pipes)),
                sum(cycles for others, cycles in work.items() if others <= pipes) / len(pipes),
            )
            for pipes in sorted(work, key=sorted)
        ]
        return (PipeUse("issue", slots / cpu.issue_width), *uses)


def _chain(code: Sequence[Entry], path: Path, *, carried: bool) -> Chain:
    links = (Link(code[at].statement.location, text_of(code[at]), cycles) for at, cycles in path.steps)
    return Chain(path.cycles, tuple(links), carried)
