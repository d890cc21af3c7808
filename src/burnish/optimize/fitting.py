"""Real registers for the values within one block: by colouring if they fit, and else by spilling."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from burnish.isa import is_symbolic
from burnish.optimize.allocation import allocate, renamed
from burnish.optimize.analysis import Surroundings
from burnish.optimize.body import Body, Schedule
from burnish.optimize.bounds import Chains
from burnish.optimize.expansion import straight_code
from burnish.optimize.listing import Entry
from burnish.optimize.pressure import Lives, frugal_order
from burnish.optimize.reloading import recipes_of
from burnish.optimize.search import Search
from burnish.optimize.slots import SpillArea
from burnish.optimize.spilling import Task, spilled
from burnish.optimize.tuner import Tuning

# The search looks for an order that needs no spill only if the block is at most this far from one.
NEARLY_FITTING = 4
# Registers that spilling may leave to the scheduler. Only blocks up to this length try each.
HEADROOMS = (0, 2, 4)
LONGEST_COMPARED = 1500
HEADROOM_OF_LONG_CODE = 2


def localised(lives: Lives) -> Lives:
    """Each value that is free to take any register gets a symbolic name of its own."""
    names = {web: f"{web.bank.name}<.{n}>" for n, web in enumerate(lives.values) if not web.pinned}
    return lives.of(lives.renamed(names))


def less_crowded(lives: Lives, surroundings: Surroundings) -> Lives:
    crowded = [bank for bank, shortage in lives.shortage.items() if shortage > 0]
    if not crowded:
        return lives
    flags = frozenset(name for name, bits in lives.architecture.register_bits.items() if bits == 1)
    body = Body(lives.code, _around(lives, surroundings), cyclic=False, kept=flags)
    reordered = lives.of(straight_code(body, frugal_order(body, crowded), lives.code))
    return reordered if reordered.overflow < lives.overflow else lives


def _around(lives: Lives, surroundings: Surroundings) -> Surroundings:
    return replace(surroundings, live_after=lives.live_after, reserved=lives.reserved)


@dataclass(frozen=True)
class Fitter:
    """Its block names symbolic registers only for values of its own, and for those at home in the frame."""

    lives: Lives
    surroundings: Surroundings
    homes: Mapping[str, int]
    height: int | None
    tuning: Tuning
    may_reorder: bool

    def fit(self, area: SpillArea) -> tuple[list[Entry], SpillArea]:
        """The code, and the spill area as it leaves it."""
        shortage = max(self.lives.shortage.values())
        may_fit = not any(web.pinned and is_symbolic(web.register) for web in self.lives.values)
        may_fit &= not _bad_lists(self.lives)
        if may_fit and shortage <= 0 and (code := self._coloured(solver=False)):
            return code, area
        lives = self._with_lists_apart(area)
        task = Task(lives, recipes_of(lives, self.surroundings), self.homes, self.height)
        trial = area.fork()
        code = spilled(task, trial, 0 if len(lives.code) <= LONGEST_COMPARED else HEADROOM_OF_LONG_CODE)
        if len(code) > len(self.lives.code) and may_fit and shortage <= NEARLY_FITTING:
            exact = self._coloured(solver=True) if shortage <= 0 else None
            if exact := exact or (self._searched() if self.may_reorder else None):
                return exact, area
        if shortage <= 0 or not self.may_reorder or len(lives.code) > LONGEST_COMPARED:
            return code, trial
        roomy = min(self._with_headroom(task, area), key=lambda pair: self._cycles(pair[0]))
        # More spills are a sure cost, so they must gain what any other change must.
        pays = self._cycles(roomy[0]) < self._cycles(code) * (1 - self.tuning.cpu.margin)
        return roomy if pays else (code, trial)

    def _body(self, code: Sequence[Entry]) -> Body:
        return Body(code, _around(self.lives, self.surroundings), cyclic=False)

    def _coloured(self, *, solver: bool) -> list[Entry] | None:
        count = len(self.lives.code)
        schedule = Schedule(list(range(count)), [0] * count)
        deadline = self.tuning.deadline if solver else None
        return allocate(self._body(self.lives.code), schedule, self.tuning.seed, deadline)

    def _searched(self) -> list[Entry] | None:
        """An order in which the values fit."""
        body, tuning = self._body(self.lives.code), self.tuning
        search = Search(Chains(body, tuning.cpu), tuning.deadline)
        for spare in range(2):
            schedule = search.relieve(tuning.seed % 2**63, spare_registers=spare).schedule
            if max(self.lives.of(straight_code(body, schedule, renamed(body, {}))).shortage.values()) > 0:
                return None
            if allocated := allocate(body, schedule, tuning.seed, tuning.deadline):
                return straight_code(body, schedule, allocated)
        return None

    def _with_headroom(self, task: Task, area: SpillArea) -> Iterator[tuple[list[Entry], SpillArea]]:
        for headroom in HEADROOMS[1:]:
            trial = area.fork()
            yield spilled(task, trial, headroom), trial

    def _cycles(self, code: Sequence[Entry]) -> float:
        """After list scheduling alone."""
        search = Search(Chains(self._body(code), self.tuning.cpu), self.tuning.deadline)
        return search.run(self.tuning.seed % 2**63, 0).cycles

    def _with_lists_apart(self, area: SpillArea) -> Lives:
        """The scan cannot move a value that is bound to its register, so a list gets a copy of it."""
        lives, stack = self.lives, self.lives.architecture.stack
        code = []
        for operation, entry in enumerate(lives.code):
            slots = lives.slots(operation)
            runs = [[slots[slot] for slot in run] for run in lives.constraints[operation].consecutive]
            bound = [
                web
                for run in runs
                if not _is_consecutive(lives, [web.register for web in run])
                for web in run
                if not is_symbolic(web.register)
            ]
            names = {web: f"{web.bank.name}<.{operation}.{n}>" for n, web in enumerate(bound)}
            before, after = [], []
            for web, name in names.items():
                copy = stack.copy(web.register, web.register, area.size_of(web.bank))
                more = len(copy.registers) - 1
                if any(touch.web is web for touch in lives.webs.reads[operation]):
                    before.append(entry.new_instruction(copy.renamed([name, *[web.register] * more])))
                if any(touch.web is web for touch in lives.webs.writes[operation]):
                    after.append(entry.new_instruction(copy.renamed([web.register, *[name] * more])))
            code += [*before, lives.renamed_at(operation, names) if names else entry, *after]
        return lives if len(code) == len(lives.code) else lives.of(code)


def _bad_lists(lives: Lives) -> bool:
    """Whether some list has been given real registers that are not side by side."""
    return any(
        not any(map(is_symbolic, names)) and not _is_consecutive(lives, names)
        for entry, constraints in zip(lives.code, lives.constraints, strict=True)
        for run in constraints.consecutive
        if (names := [entry.instruction.registers[slot] for slot in run])
    )


def _is_consecutive(lives: Lives, names: Sequence[str]) -> bool:
    if any(map(is_symbolic, names)):
        return False
    bank = lives.architecture.bank_of(names[0]).registers
    return all(bank[(bank.index(first) + 1) % len(bank)] == second for first, second in pairwise(names))
