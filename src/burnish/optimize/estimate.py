"""The modelled cycles of a whole function, along one run through it.

The run follows constants and pointers where they decide a branch. Elsewhere a loop of one block makes
NOMINAL_TRIPS trips, any other backward branch is taken once, and a forward one every second time.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

from burnish.cpu import Cpu, resource_bound, simulate, simulate_loop
from burnish.isa import Flow
from burnish.optimize.bounds import straight_bound
from burnish.optimize.constants import Constants
from burnish.optimize.distances import Distances
from burnish.optimize.flow import Block
from burnish.optimize.listing import instructions_of
from burnish.optimize.pipelining import NOMINAL_TRIPS

# A run this long is cut short. A shorter one is simulated whole, up to the second limit.
LONGEST_RUN = 40_000
LONGEST_SIMULATED = 12_000
DEEPEST_CALLS = 64


@dataclass(frozen=True)
class Run:
    blocks: list[Block]
    # Constants decided every branch, so every call takes this path.
    exact: bool
    complete: bool

    @property
    def length(self) -> int:
        return sum(len(block.code) for block in self.blocks)

    def cycles(self, cpu: Cpu, *, whole: bool) -> float:
        """With `whole`, one simulation. Without, the sum of the blocks' own cycles, which is quicker."""
        if whole:
            return simulate(cpu, (entry.instruction for block in self.blocks for entry in block.code)).cycles
        return sum(
            count * (simulate_loop if block.is_loop else simulate)(cpu, instructions_of(block.code)).cycles
            for block, count in Counter(self.blocks).items()
        )

    def bound(self, cpu: Cpu) -> int:
        code = [entry for block in self.blocks for entry in block.code]
        if (
            code
            and len(code) <= LONGEST_SIMULATED
            and all(block.flow is not Flow.BRANCH for block in self.blocks)
        ):
            return math.ceil(straight_bound(code, cpu))
        return math.ceil(resource_bound(cpu, instructions_of(code), once=True).cycles)


def run_from(start: Block, *, follow_constants: bool) -> Run:
    """Without constants, every loop counts as one of unknown length."""
    return _run(start, _Walker(Constants({}) if follow_constants else None), may_guess=True)


def decided_run(start: Block) -> Run | None:
    """The path of every call, if constants and the distances between pointers decide it."""
    run = _run(start, _Walker(Distances(start.code[0])), may_guess=False) if start.code else None
    return run if run and run.exact and run.complete else None


def _run(start: Block, walker: _Walker, *, may_guess: bool) -> Run:
    blocks: list[Block] = []
    block: Block | None = start
    length = 0
    limit = LONGEST_RUN if walker.follows_constants else 10 * LONGEST_RUN
    while block is not None and length < limit and (may_guess or walker.exact):
        blocks.append(block)
        length += len(block.code) or 1
        block = walker.after(block)
    return Run(blocks, walker.exact, complete=block is None)


class _Walker:
    def __init__(self, constants: Constants | None) -> None:
        self.exact = True
        self.follows_constants = constants is not None
        self._constants = constants
        self._returns: list[Block | None] = []
        self._visits: Counter[Block | str] = Counter()

    def after(self, block: Block) -> Block | None:
        taken = None
        if self._constants is not None:
            for entry in block.code:
                taken = self._constants.run(entry)
            if block.opaque or (block.flow is Flow.CALL and block.target is None):
                self._constants.forget()
        if block.flow is Flow.BRANCH and not (self._guess(block) if taken is None else taken):
            return block.following
        if block.flow is Flow.CALL and block.target and len(self._returns) < DEEPEST_CALLS:
            self._returns.append(block.following)
            return block.target
        if block.flow in (Flow.NEXT, Flow.CALL):
            return block.following
        return block.target or (self._returns.pop() if self._returns else None)

    def _guess(self, block: Block) -> bool:
        self.exact = False
        tests_loop = block.code[-1].tests_loop
        if tests_loop is not None:
            label, leaves_if_taken = tests_loop
            self._visits[label] += (trips := block.code[-1].trips_tested)
            return (self._visits[label] % NOMINAL_TRIPS < trips) == leaves_if_taken
        self._visits[block] += 1
        backward = block.target is not None and block.target.start <= block.start
        return self._visits[block] % 2 == backward
