"""Choosing how to run one loop: how far to unroll it, and how many iterations to overlap."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from burnish.cpu import simulate, simulate_loop
from burnish.optimize.aliasing import AliasingCosts
from burnish.optimize.blocks import NEIGHBOURS, improved
from burnish.optimize.body import MOST_STAGES
from burnish.optimize.bounds import straight_bound
from burnish.optimize.encoding import Neighbours
from burnish.optimize.expansion import Step, UnencodableError, pipeline
from burnish.optimize.layout import DIVIDING_LENGTH, Shape
from burnish.optimize.listing import Entry, instructions_of
from burnish.optimize.liveness import live_before
from burnish.optimize.tuner import Solution, Tuner, Tuning
from burnish.optimize.unrolling import Loop, Variant, unrolled_fully, variants

# A loop whose count is not known is tuned for this many trips.
NOMINAL_TRIPS = 32
# An instruction more must save this share of a cycle, or the shorter code wins.
CYCLES_PER_INSTRUCTION = 0.04
# The model knows a loop's steady state better than its ends, so that counts as so many trips more.
TRIPS_IN_FAVOUR = 6
# Another form of the body is tried only where it could save this share of the cycles.
VARIANT_GAIN = 0.04
NEAR_BOUND = 0.01
CHEAP_ENDS = 0.03
KERNEL_PATIENCE = 4
# The ends of every candidate are scheduled roughly; those of the winner again, with the code around them.
END_PATIENCE = 1
# Searches with other seeds, at the number of stages that did best. Kernels that tie differ in their ends.
ATTEMPTS = 3
# Longer runs are estimated from their start.
SIMULATED_INSTRUCTIONS = 400


@dataclass(frozen=True)
class Plan:
    """One way to write a loop. With no `shape`, it is `straight`: unrolled until no loop is left."""

    # Of the whole loop, and the number of its instructions.
    cycles: float
    size: int
    shape: Shape | None = None
    straight: Sequence[Entry] = ()
    factor: int = 1
    stages: int = 1
    cycles_per_iteration: float = 0
    bound: float = 0
    # The cycle of each of the kernel's instructions.
    issue: Sequence[int] = ()

    @property
    def cost(self) -> float:
        return self.cycles + TRIPS_IN_FAVOUR * self.cycles_per_iteration + CYCLES_PER_INSTRUCTION * self.size

    @property
    def is_at_bound(self) -> bool:
        return self.cycles_per_iteration <= self.bound * (1 + NEAR_BOUND)


class Planner:
    def __init__(self, loop: Loop, tuning: Tuning, aliasing: AliasingCosts) -> None:
        self._loop = loop
        self._tuning = tuning
        self._aliasing = aliasing
        self._trips = loop.trips or NOMINAL_TRIPS
        # The models follow vector loops more closely than they do scalar ones.
        self._margin = tuning.cpu.margin / (2 if _is_mostly_vector(loop.code) else 1)

    def best(self) -> Plan | None:
        """None if the loop is best left as it is."""
        code = self._loop.code
        fastest = simulate_loop(self._tuning.cpu, instructions_of(code)).cycles
        cycles = self._cycles([], code, self._trips, [], fastest)
        plans = [unchanged := Plan(cycles, len(code), cycles_per_iteration=fastest)]
        futile: dict[int, float] = {}
        for number, variant in enumerate(variants(self._loop, self._tuning.freedom.unrolling)):
            tuner = Tuner(self._tuning, variant.body, variant.surroundings, cyclic=True, kept=variant.kept)
            hope = math.ceil(tuner.chains.bound) / variant.factor
            if number > 0 and (self._tuning.deadline.passed() or hope > fastest * (1 - VARIANT_GAIN)):
                continue
            if self._margin and tuner.chains.bound / variant.factor > fastest * (1 - self._margin):
                continue
            # A multiple of a factor that did not help has nothing new to offer, unless its bound is lower.
            if any(variant.factor % factor == 0 and hope >= hoped for factor, hoped in futile.items()):
                continue
            plans += self._plans(variant, tuner, fastest if variant.factor > 1 and number else math.inf)
            before, fastest = fastest, min(plan.cycles_per_iteration for plan in plans)
            if variant.factor > 1 and fastest == before:
                futile[variant.factor] = hope
        plans += filter(None, [self._straight_plan()])
        wanted = cycles * (1 - self._margin)
        best = min(
            (plan for plan in plans if plan is unchanged or plan.cycles <= wanted), key=lambda plan: plan.cost
        )
        return None if best is unchanged else best

    def _plans(self, variant: Variant, tuner: Tuner, rival: float) -> list[Plan]:
        """More stages are tried for as long as the kernel is above its bound and they still help.

        The variant is given up if two stages leave it behind the `rival` cycles of an iteration.
        """
        most_stages = MOST_STAGES if variant.factor == 1 or self._loop.counted else 2
        if self._loop.counted:
            most_stages = max(1, min(most_stages, self._trips // variant.factor - 1))
        elif not self._loop.can_leave_early:
            most_stages = 1
        plans: list[Plan] = []
        solutions: list[Solution] = []

        def attempt(number: int, last_stage: int) -> None:
            solutions.append(
                tuner.solve(KERNEL_PATIENCE if last_stage else 1, attempt=number, last_stage=last_stage)
            )
            if not self._is_outrun(solutions[-1].found.cycles / variant.factor, plans):
                with suppress(UnencodableError):
                    plans.append(self._plan(variant, solutions[-1], float(tuner.chains.bound)))

        for last_stage in range(most_stages):
            attempt(0, last_stage)
            at_bound = any(plan.is_at_bound for plan in plans)
            stalled = last_stage > 1 and solutions[-1].found.cycles >= solutions[-2].found.cycles
            if last_stage and plans and min(plan.cycles_per_iteration for plan in plans) > rival:
                return plans
            if at_bound or stalled or self._tuning.deadline.passed():
                break
        stages = min(plans, key=lambda plan: plan.cost).stages if plans else 1
        for number in range(1, ATTEMPTS):
            if not (self._tuning.deadline.passed() or any(map(self._leaves_little, plans))):
                attempt(number, min(max(1, stages - 1), most_stages - 1))
        if variant.factor == 1 and plans and not self._tuning.deadline.passed():
            room = min(plan.cycles_per_iteration - plan.bound for plan in plans)
            self._aliasing.weigh(tuner, min(solutions, key=lambda solution: solution.found.cycles), room)
        return plans

    def _is_outrun(self, kernel: float, plans: Sequence[Plan]) -> bool:
        """Whether a kernel loses even if its ends cost nothing. Only in order are its cycles exact."""
        least = (self._trips + TRIPS_IN_FAVOUR) * kernel
        return not self._tuning.cpu.window and any(
            kernel > plan.cycles_per_iteration and least > plan.cost - CYCLES_PER_INSTRUCTION * plan.size
            for plan in plans
        )

    def _leaves_little(self, plan: Plan) -> bool:
        """Whether the kernel is at its bound and its ends add little, so that no other is much better."""
        return plan.is_at_bound and plan.cycles <= self._trips * plan.bound * (1 + CHEAP_ENDS)

    def _plan(self, variant: Variant, solution: Solution, bound: float) -> Plan:
        loop, schedule = self._loop, solution.found.schedule
        written = pipeline(solution.body, schedule, solution.allocated)
        kernel = [step.entry for step in written.kernel]
        live = _live_at_top(written.kernel, loop.live_on_exit)
        shape = Shape.of(written, variant, live, counted=loop.counted)
        prologue = [step.entry for step in shape.prologue]
        # A prologue's tests cut it into blocks, and only the last of those is worth a rough schedule.
        cut = max((n + 1 for n, entry in enumerate(prologue[:-1]) if entry.is_branch), default=0)
        prologue[cut:] = self._roughly(
            prologue[cut:], live | loop.live_on_exit, Neighbours((), kernel[:NEIGHBOURS]), True
        )
        epilogue = self._roughly(shape.epilogue, loop.live_on_exit, Neighbours(kernel[-NEIGHBOURS:]), False)
        passes = max(1, self._trips // variant.factor - schedule.last_stage)
        steady = simulate_loop(self._tuning.cpu, instructions_of(kernel))
        cycles = self._cycles(prologue, kernel, passes, epilogue, steady.cycles)
        if not loop.counted:
            # Iterations that the estimate left out, or ran beyond the count.
            cycles *= self._trips / ((passes + schedule.last_stage) * variant.factor)
        return Plan(
            cycles=cycles + DIVIDING_LENGTH * bool(variant.remainder),
            size=shape.size,
            shape=shape,
            factor=variant.factor,
            stages=schedule.last_stage + 1,
            cycles_per_iteration=steady.cycles / variant.factor,
            issue=steady.issue,
            bound=bound / variant.factor,
        )

    def _straight_plan(self) -> Plan | None:
        code = unrolled_fully(self._loop)
        if not code or self._tuning.deadline.passed() or self._tuning.freedom.unrolling:
            return None
        tuned = self._roughly(code, self._loop.live_on_exit, Neighbours(), True)
        cycles = simulate(self._tuning.cpu, instructions_of(tuned)).cycles
        return Plan(
            cycles=cycles,
            size=len(tuned),
            straight=code,
            factor=self._trips,
            cycles_per_iteration=cycles / self._trips,
            bound=straight_bound(tuned, self._tuning.cpu) / self._trips,
        )

    def _roughly(
        self, code: list[Entry], live: frozenset[str], neighbours: Neighbours, first: bool
    ) -> list[Entry]:
        """Only for an estimate. `first` says that the code runs first, so that the loop's facts hold."""
        if len(code) < 2:
            return code
        known = self._loop.surroundings
        facts = (
            known.facts if first else {name: fact._replace(form=None) for name, fact in known.facts.items()}
        )
        return improved(
            code, replace(known, facts=facts, live_after=live), self._tuning, END_PATIENCE, neighbours
        )

    def _cycles(
        self,
        before: Sequence[Entry],
        kernel: Sequence[Entry],
        passes: int,
        after: Sequence[Entry],
        steady: float,
    ) -> float:
        simulated = min(passes, max(3, SIMULATED_INSTRUCTIONS // len(kernel)))
        trace = instructions_of([*before, *list(kernel) * simulated, *after])
        return simulate(self._tuning.cpu, trace).cycles + (passes - simulated) * steady


def _is_mostly_vector(code: Sequence[Entry]) -> bool:
    return 2 * sum(entry.instruction.form.kind.startswith("vector") for entry in code) > len(code)


def _live_at_top(kernel: Sequence[Step], live_on_exit: frozenset[str]) -> frozenset[str]:
    needed = live_before([step.entry for step in kernel], ())
    for position, step in enumerate(kernel):
        if step.entry.is_branch:
            needed |= live_before([*(s.entry for s in kernel[: position + 1]), *step.drain], live_on_exit)
    return needed
