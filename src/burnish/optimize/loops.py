"""The pass that pipelines loops of one block."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from burnish.optimize.aliasing import AliasingCosts
from burnish.optimize.analysis import Analysis
from burnish.optimize.flow import Block, FlowGraph
from burnish.optimize.layout import lay_out
from burnish.optimize.listing import Entry
from burnish.optimize.pipelining import Plan, Planner
from burnish.optimize.tuner import Tuning
from burnish.optimize.unrolling import Loop, trips_of
from burnish.source import Role

# A longer loop has enough work within one iteration, and is scheduled as straight-line code.
LONGEST_PIPELINED = 400
# Of the time for searching, if that is limited. The rest is for straight-line code.
TIME_SHARE = 0.75


@dataclass(frozen=True)
class Pipelined:
    entries: list[Entry]
    # By the loop's label.
    plans: dict[str, Plan]


def pipeline_loops(
    analysis: Analysis,
    tuning: Tuning,
    aliasing: AliasingCosts,
    fresh: Iterator[str],
    long_running: Container[int],
) -> Pipelined:
    """`long_running` has the statements of functions too long for the prover to follow every trip."""
    graph = analysis.graph
    changes = {}
    plans = {}
    settled: set[Entry] = set()
    for block, own in tuning.share_out(list(filter(can_be_pipelined, graph.blocks)), TIME_SHARE):
        tuning.progress(
            f"pipelining the loop at {block.code[0].statement.location} ({len(block.code)} instructions)"
        )
        assert block.following is not None
        surroundings = analysis.surroundings(block)
        trips = trips_of(block.code, surroundings)
        counted = trips is not None and block.code[0].statement.index not in long_running
        may_be_zero = not _is_guarded(graph, block)
        live_on_exit = analysis.liveness.before[block.following]
        loop = Loop(
            block.code, surroundings, live_on_exit, trips, counted, tuning.freedom.divides, may_be_zero
        )
        plan = Planner(loop, own, aliasing).best()
        if plan is None:
            settled.update(block.code)
            continue
        plans[loop_label(block)] = plan
        if plan.shape is None:
            changes[block.start, block.stop] = [entry.moved() for entry in plan.straight]
        else:
            start, head = _head(graph, block, fresh)
            changes[start, block.stop] = lay_out(plan.shape, head, plan.issue, fresh)
    entries = [replace(entry, open=False) if entry in settled else entry for entry in graph.replaced(changes)]
    return Pipelined(entries, plans)


def can_be_pipelined(block: Block) -> bool:
    return (
        block.open
        and block.is_loop
        and block.following is not None
        and 1 < len(block.code) <= LONGEST_PIPELINED
        and not any(map(_asks_for_elements, block.code))
    )


def _is_guarded(graph: FlowGraph, loop: Block) -> bool:
    """Whether its counter was last set by a branch that skips the loop for a count of zero."""
    counters, block = set(loop.code[-1].writes), loop
    while len(earlier := [other for other in graph.predecessors[block] if other is not loop]) == 1:
        if earlier[0].following is not block:
            break
        block = earlier[0]
        for entry in reversed(block.code):
            if counters.intersection(entry.writes):
                return entry.is_branch and not entry.counted_down()
    return False


def _asks_for_elements(entry: Entry) -> bool:
    """Each trip of such a loop may get another count, which the prover does not follow across trips."""
    return entry.instruction.form.kind == "vector-setup" and entry.effects.leaks


def loop_label(block: Block) -> str:
    target = block.code[-1].effects.target
    assert target is not None
    return target.symbol


def _head(graph: FlowGraph, block: Block, fresh: Iterator[str]) -> tuple[int, list[Entry]]:
    """Where the prologue goes, and what leads the kernel.

    The kernel keeps the loop's label and alignment, unless other code enters the loop by a label too.
    """
    entries, label = graph.entries, loop_label(block)
    start = block.start
    while graph.is_transparent(entries[start - 1]):
        start -= 1
    own = entries[start - 1]
    starts_function = block.labels == [label] and graph.predecessors[block] == [block]
    shared = starts_function or graph.mentions[label] > 1
    if shared or not own.is_label or own.statement.name != label or own.statement.frozen:
        return block.start, [block.code[0].new_label(next(fresh))]
    start -= 1
    head = [own]
    while (
        start and entries[start - 1].statement.role is Role.ALIGNS and not entries[start - 1].statement.frozen
    ):
        start -= 1
        head.insert(0, entries[start])
    return start, head
