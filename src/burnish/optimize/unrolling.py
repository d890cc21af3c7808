"""The ways to write one loop's body before it is scheduled: as it is, decoupled, or unrolled."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from burnish.optimize.analysis import Surroundings
from burnish.optimize.constants import Constants
from burnish.optimize.decoupling import decouple_stores
from burnish.optimize.listing import Entry
from burnish.optimize.pointers import merge_steps

# Unrolled code stays within this many instructions a pass.
LONGEST_UNROLLED = 112
FACTORS = (2, 3, 4)


@dataclass(frozen=True)
class Loop:
    """A loop of one block."""

    code: list[Entry]
    # `live_after` has what the next pass needs too.
    surroundings: Surroundings
    live_on_exit: frozenset[str]
    trips: int | None
    # The count is known, and small enough for the prover to follow every trip: tests may be dropped.
    counted: bool
    may_divide: bool = True
    # Of the counter of a branch that counts.
    may_be_zero: bool = True

    @property
    def counts_itself(self) -> bool:
        """Whether its branch steps a counter, as that of a low-overhead loop does."""
        return bool(self.code[-1].counted_down())

    @property
    def uses_its_counter(self) -> bool:
        counters = set(self.code[-1].writes)
        return any(counters.intersection(entry.reads + entry.writes) for entry in self.code[:-1])

    @property
    def can_leave_early(self) -> bool:
        """A branch that counts has no opposite, and what stands in for that needs the flags."""
        names = self.surroundings.live_after.union(*(entry.writes for entry in self.code))
        bank_of = self.code[0].architecture.bank_of
        return not (self.counts_itself and any(bank_of(name).bits == 1 for name in names))


@dataclass(frozen=True)
class Remainder:
    """Where the count is divided at run time, the loop that runs until it can be."""

    code: list[Entry]
    may_be_zero: bool


@dataclass(frozen=True)
class Variant:
    factor: int
    # Iterations run before the loop, so that the rest divide by the factor.
    peeled: list[Entry]
    body: list[Entry]
    surroundings: Surroundings
    # Registers that must be in place at a test in the middle of the body.
    kept: frozenset[str] = frozenset()
    remainder: Remainder | None = None


def trips_of(code: Sequence[Entry], surroundings: Surroundings) -> int | None:
    return Constants.from_facts(surroundings.facts, code[0].architecture.address_bits).trips(code)


def variants(loop: Loop, demanded: int | None = None) -> Iterator[Variant]:
    """A `demanded` factor is the only one, unless the loop has too few trips for it."""
    live = loop.surroundings.live_after
    body = merge_steps(loop.code, live)
    if demanded and demanded > 1 and (unrolled := _unrolled(loop, body, demanded)):
        yield unrolled
        return
    yield Variant(1, [], body, loop.surroundings)
    if (decoupled := decouple_stores(body, loop.surroundings)) is not None:
        yield Variant(1, [], decoupled, loop.surroundings)
    for factor in () if demanded else FACTORS:
        if factor * len(body) > LONGEST_UNROLLED:
            return
        if (variant := _unrolled(loop, body, factor)) is not None:
            yield variant


def _unrolled(loop: Loop, body: list[Entry], factor: int) -> Variant | None:
    if loop.counts_itself and loop.uses_its_counter:
        return None
    if loop.counted:
        return _without_tests(loop, body, factor)
    if loop.counts_itself:
        return _divided(loop, body, factor) if loop.may_divide else None
    return Variant(factor, [], body * factor, loop.surroundings, loop.live_on_exit)


def _divided(loop: Loop, body: list[Entry], factor: int) -> Variant | None:
    *work, test = body
    if not (loop.can_leave_early and test.architecture.dividing(test.instruction, factor, "single", "whole")):
        return None
    repeated = [*work * factor, replace(test, trips_tested=factor)]
    merged = merge_steps(repeated, loop.surroundings.live_after)
    return Variant(factor, [], merged, loop.surroundings, remainder=Remainder(loop.code, loop.may_be_zero))


def unrolled_fully(loop: Loop) -> list[Entry] | None:
    if (
        not loop.counted
        or loop.trips is None
        or loop.trips * len(loop.code) > max(LONGEST_UNROLLED, len(loop.code))
    ):
        return None
    *body, test = loop.code
    steps = (
        test.counted_down() if loop.uses_its_counter or loop.live_on_exit.intersection(test.writes) else []
    )
    return without_dead_tests((body + steps) * (loop.trips - 1) + body, loop.live_on_exit)


def without_dead_tests(code: Sequence[Entry], live_after: frozenset[str]) -> list[Entry]:
    """Drop comparisons whose flags nothing reads: what is left of a test once its branch is gone."""
    live = set(live_after)
    kept = []
    for entry in reversed(code):
        compares = bool(entry.writes) and all(port.role == "flags" for port in entry.effects.writes)
        if not compares or entry.effects.transfers or not live.isdisjoint(entry.writes):
            kept.append(entry)
            live.difference_update(entry.writes)
            live.update(entry.reads)
    return kept[::-1]


def _without_tests(loop: Loop, body: list[Entry], factor: int) -> Variant | None:
    assert loop.trips is not None
    passes, remainder = divmod(loop.trips, factor)
    if passes < 2:
        return None
    live = loop.surroundings.live_after
    peeled = without_dead_tests(body[:-1] * remainder, live) + body[-1].counted_down(loop.trips - passes)
    surroundings = replace(loop.surroundings, facts=loop.surroundings.facts_after(peeled))
    repeated = without_dead_tests(body[:-1] * (factor - 1) + body, live)
    flags_outlive = any(body[0].architecture.bank_of(name).bits == 1 for name in live)
    merged = merge_steps(repeated, live, tests=not flags_outlive)
    if trips_of(merged, surroundings) != passes:
        merged = merge_steps(repeated, live)
    return Variant(factor, peeled, merged, surroundings)
