"""From code to scheduled and allocated code: the search, with retries where registers run out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from burnish.cpu import Cpu
from burnish.deadline import Deadline
from burnish.optimize.allocation import allocate
from burnish.optimize.analysis import Surroundings
from burnish.optimize.body import Body
from burnish.optimize.bounds import Chains
from burnish.optimize.encoding import Neighbours
from burnish.optimize.flow import Block
from burnish.optimize.freedom import Freedom
from burnish.optimize.listing import Entry
from burnish.optimize.liveness import all_registers
from burnish.optimize.search import Found, Search

# Registers left out of the plan. Pressure alone does not show every way to run out of them.
HEADROOM = 2
RESTARTS, SEED_STEP = 12, 7
# Searches that agree so often, so far above the bound, have met a limit that it does not show.
AGREEMENTS, FAR_FROM_BOUND = 2, 1.08


@dataclass(frozen=True)
class Tuning:
    """What stays the same for every block."""

    cpu: Cpu
    seed: int
    deadline: Deadline
    # Told what is being worked on.
    progress: Callable[[str], None]
    # The code whose search the deadline ended.
    hurried: list[Entry] = field(default_factory=list)
    freedom: Freedom = field(default_factory=Freedom)

    def share_out(self, blocks: Sequence[Block], share: float = 1) -> Iterator[tuple[Block, Tuning]]:
        """Each block with a deadline of its own, so that the first ones leave time for the rest."""
        deadline = self.deadline.share(share)
        remaining = sum(len(block.code) for block in blocks)
        for block in blocks:
            # Most finish early, so each may take twice its part.
            own = deadline.share(min(1, 2 * len(block.code) / remaining))
            yield block, replace(self, deadline=own)
            remaining -= len(block.code)
            if own.passed():
                self.hurried.append(block.code[0])


@dataclass(frozen=True)
class Solution:
    body: Body
    found: Found
    # The body's operations in their written order, on their new registers.
    allocated: list[Entry]


class Tuner:
    def __init__(
        self,
        tuning: Tuning,
        code: Sequence[Entry],
        surroundings: Surroundings,
        *,
        cyclic: bool = False,
        kept: frozenset[str] = frozenset(),
        neighbours: Neighbours | None = None,
    ) -> None:
        self._tuning = tuning
        self.surroundings = surroundings
        self._neighbours = neighbours
        self._kept = kept
        self.chains = Chains(Body(code, surroundings, cyclic=cyclic, kept=kept), tuning.cpu)
        self._search = Search(self.chains, tuning.deadline, neighbours)

    def within(self, surroundings: Surroundings) -> Tuner:
        """The same problem under other assumptions."""
        body = self.chains.body
        return Tuner(
            self._tuning,
            body.code,
            surroundings,
            cyclic=body.cyclic,
            kept=self._kept,
            neighbours=self._neighbours,
        )

    def solve(self, patience: int, *, attempt: int = 0, last_stage: int = 0, rough: bool = False) -> Solution:
        """With `rough`, the result is only for an estimate, and not worth a solver's time."""
        seed = (self._tuning.seed * 1_000_003 + attempt * 101) % 2**63
        if self.chains.body.is_cramped and (
            solution := self._with_every_register(seed, patience, last_stage)
        ):
            return solution
        roomy = None
        for body, search, headroom in self._tries():
            found = search.run(seed, patience, last_stage=last_stage, headroom=headroom)
            allocated = allocate(body, found.schedule, seed, None)
            if allocated is None and body.cyclic and body is self.chains.body and not rough:
                roomy = self._with_a_spare_register(seed, patience, last_stage)
            if roomy and roomy.found.cycles <= found.cycles:
                return roomy
            if allocated is None and headroom and not rough:
                allocated = allocate(body, found.schedule, seed, self._tuning.deadline)
            if allocated is not None:
                return Solution(body, found, allocated)
        raise AssertionError("code that keeps its registers always has an allocation")

    def _with_a_spare_register(self, seed: int, patience: int, last_stage: int) -> Solution | None:
        """Quicker than asking a solver to fit lives that wrap around a loop into every register."""
        found = self._search.run(seed, patience, last_stage=last_stage, headroom=HEADROOM, spare_registers=1)
        allocated = allocate(self.chains.body, found.schedule, seed, None)
        return None if allocated is None else Solution(self.chains.body, found, allocated)

    def _with_every_register(self, seed: int, patience: int, last_stage: int) -> Solution | None:
        """A small bank can spare none. Searching again is quicker than asking a solver for the allocation."""
        body, best, results = self.chains.body, None, []
        for own in range(seed, seed + RESTARTS * SEED_STEP, SEED_STEP):
            found = self._search.run(own, patience, last_stage=last_stage)
            is_better = best is None or found.cycles < best.found.cycles
            if is_better and (allocated := allocate(body, found.schedule, own, None)):
                best = Solution(body, found, allocated)
            is_good = best and (not last_stage or best.found.cycles <= math.ceil(self.chains.bound))
            results.append(found.cycles)
            is_stuck = (
                best is not None
                and best.found.cycles > FAR_FROM_BOUND * self.chains.bound
                and results.count(best.found.cycles) >= AGREEMENTS
                and best.found.cycles == min(results)
            )
            if is_good or is_stuck or self._tuning.deadline.passed():
                break
        return best

    def _tries(self) -> Iterator[tuple[Body, Search, int]]:
        """Pinned registers are what makes allocation hard, so later tries leave them as they are."""
        body = self.chains.body
        if not body.cyclic:
            yield body, self._search, 0
        yield body, self._search, HEADROOM
        pinned = {web.register for web in body.webs.all if web.pinned}
        pinned.update(web.register for run in body.runs for web in run)
        for kept in (self._kept.union(pinned), all_registers(body.architecture)):
            limited = Body(body.code, self.surroundings, cyclic=body.cyclic, kept=kept)
            search = Search(Chains(limited, self._tuning.cpu), self._tuning.deadline, self._neighbours)
            yield limited, search, HEADROOM
