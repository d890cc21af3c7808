"""The pass that schedules straight-line code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from burnish.cpu import simulate
from burnish.optimize.aliasing import AliasingCosts
from burnish.optimize.analysis import Analysis, Surroundings
from burnish.optimize.encoding import Neighbours
from burnish.optimize.expansion import straight_code
from burnish.optimize.flow import Block, FlowGraph
from burnish.optimize.listing import Entry, instructions_of
from burnish.optimize.pointers import merge_steps
from burnish.optimize.tuner import Tuner, Tuning

PATIENCE = 6
# Instructions on either side of a block whose timing it is fitted to.
NEIGHBOURS = 12
# Shorter blocks are done too soon to be worth a line of progress.
ANNOUNCED = 100


def schedule_blocks(analysis: Analysis, tuning: Tuning, aliasing: AliasingCosts) -> list[Entry]:
    graph = analysis.graph
    changes: dict[Block, list[Entry]] = {}
    for block, own in tuning.share_out([block for block in graph.blocks if block.open]):
        code = block.code
        # Even with no time left, list scheduling is worth its cost.
        if len(code) > 1:
            if len(code) >= ANNOUNCED:
                tuning.progress(f"scheduling {len(code)} instructions at {code[0].statement.location}")
            neighbours = _neighbours(graph, block, changes)
            code = improved(code, analysis.surroundings(block), own, PATIENCE, neighbours, aliasing)
        if any(entry.edited for entry in code) or len(code) != len(block.code):
            issue = simulate(tuning.cpu, instructions_of(code)).issue
            changes[block] = [
                replace(e, edited=True, cycle=cycle) for e, cycle in zip(code, issue, strict=True)
            ]
    return graph.replaced({(block.start, block.stop): code for block, code in changes.items()})


def improved(
    code: list[Entry],
    surroundings: Surroundings,
    tuning: Tuning,
    patience: int,
    neighbours: Neighbours,
    aliasing: AliasingCosts | None = None,
) -> list[Entry]:
    """A faster way to write the code, or the same list. Without `aliasing`, it is only an estimate."""

    def cycles(candidate: Sequence[Entry]) -> int:
        return simulate(
            tuning.cpu, instructions_of([*neighbours.before, *candidate, *neighbours.after])
        ).cycles

    merged = _with_final_counts(merge_steps(code, surroundings.live_after) or code)
    tuner = Tuner(tuning, merged, surroundings, neighbours=neighbours)
    wanted = cycles(code) * (1 - tuning.cpu.margin)
    if tuning.cpu.margin and tuner.chains.bound >= wanted:
        return code
    solution = tuner.solve(patience, rough=aliasing is None)
    tuned = straight_code(solution.body, solution.found.schedule, solution.allocated)
    if aliasing is not None and not tuning.deadline.passed():
        aliasing.weigh(
            tuner, solution, simulate(tuning.cpu, instructions_of(tuned)).cycles - tuner.chains.bound
        )
    return tuned if cycles(tuned) < wanted else code


def _with_final_counts(code: Sequence[Entry]) -> list[Entry]:
    """A prologue takes its trips off a count. Where that is a constant, it is set right at once."""
    result: list[Entry] = []
    unread: dict[tuple[str, ...], int] = {}
    for entry in code:
        at = unread.get(entry.writes) if entry.reads == entry.writes else None
        if at is not None and (
            one := entry.architecture.recounted(result[at].instruction, entry.instruction)
        ):
            result[at] = result[at].with_instruction(one)
            continue
        for register in (*entry.reads, *entry.writes):
            unread.pop((register,), None)
        if len(entry.writes) == 1:
            unread[entry.writes] = len(result)
        result.append(entry)
    return result


def _neighbours(graph: FlowGraph, block: Block, changes: dict[Block, list[Entry]]) -> Neighbours:
    def code_of(other: Block | None) -> list[Entry]:
        return [] if other is None else changes.get(other, other.code)

    if block.is_loop:
        return Neighbours(block.code[-NEIGHBOURS:], block.code[:NEIGHBOURS])
    previous = next((other for other in graph.predecessors[block] if other.following is block), None)
    return Neighbours(code_of(previous)[-NEIGHBOURS:], code_of(block.following)[:NEIGHBOURS])
