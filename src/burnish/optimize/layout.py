"""Laying a pipelined loop out: prologue, kernel, epilogue, and the drains of its early exits.

remainder      only if the count is divided at run time: single trips, until it can be
prologue       each test leaves for the drain that finishes what has been begun
head: kernel   its last test goes back to head
epilogue
other drains   only if some exit needs one of its own
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from burnish.optimize.expansion import Pipeline, Step
from burnish.optimize.listing import Entry, instructions_of
from burnish.optimize.unrolling import Remainder, Variant, without_dead_tests

# The instructions that divide a count, for estimates.
DIVIDING_LENGTH = 4


@dataclass(frozen=True)
class Shape:
    """A pipelined loop before it has labels. A test that has a drain leaves the loop when it fails."""

    prologue: list[Step]
    kernel: list[Step]
    epilogue: list[Entry]
    remainder: Remainder | None = None

    @staticmethod
    def of(pipeline: Pipeline, variant: Variant, live: frozenset[str], *, counted: bool) -> Shape:
        """`live` has the registers that the kernel needs. With `counted`, no test before it can fail."""
        prologue = pipeline.prologue
        if counted:
            straight = list(variant.peeled)
            for step in prologue:
                straight += step.entry.counted_down() if step.entry.is_branch else [step.entry]
            prologue = [Step(entry) for entry in without_dead_tests(straight, live)]
        return Shape(prologue, pipeline.kernel, list(pipeline.kernel[-1].drain), variant.remainder)

    @property
    def drains(self) -> list[Sequence[Entry]]:
        """Those of the early exits, each once, but for the epilogue."""
        exits = (step.drain for step in (*self.prologue, *self.kernel) if step.entry.is_branch)
        distinct = {_text(drain): drain for drain in exits}
        return [drain for text, drain in distinct.items() if drain and text != _text(self.epilogue)]

    @property
    def size(self) -> int:
        own = len(self.prologue) + len(self.kernel) + len(self.epilogue) + sum(map(len, self.drains))
        return own + (len(self.remainder.code) + DIVIDING_LENGTH if self.remainder else 0)


def lay_out(
    shape: Shape, head: Sequence[Entry], kernel_cycles: Sequence[int], fresh: Iterator[str]
) -> list[Entry]:
    """`head` is the kernel's label, after any alignment for it."""
    test = shape.kernel[-1].entry
    architecture = test.architecture
    labels: dict[tuple[str, ...], str] = {}

    def label_of(drain: Sequence[Entry]) -> str:
        return labels.get(_text(drain)) or labels.setdefault(_text(drain), next(fresh))

    def label_if_used(drain: Sequence[Entry]) -> list[Entry]:
        return [test.new_label(labels[_text(drain)])] if _text(drain) in labels else []

    prologue = [replace(entry, open=True) for step in shape.prologue for entry in _leaving(step, label_of)]
    closing = test.with_instruction(architecture.retarget(test.instruction, head[-1].statement.name))
    kernel = [*(entry for step in shape.kernel[:-1] for entry in _leaving(step, label_of)), closing]
    kernel = [
        replace(entry, open=False, cycle=cycle) for entry, cycle in zip(kernel, kernel_cycles, strict=True)
    ]
    tail = [*label_if_used(shape.epilogue), *shape.epilogue] if shape.epilogue else []
    for drain in shape.drains:
        tail += [test.new_instruction(architecture.jump(label_of(()))), *label_if_used(drain), *drain]
    remainder = _remainder(shape.remainder, test.trips_tested, label_of(()), fresh) if shape.remainder else []
    return [entry.moved() for entry in (*remainder, *prologue, *head, *kernel, *tail, *label_if_used(()))]


def _remainder(remainder: Remainder, factor: int, end: str, fresh: Iterator[str]) -> list[Entry]:
    *work, test = remainder.code
    architecture, (top, single, whole) = test.architecture, islice(fresh, 3)
    division = architecture.dividing(test.instruction, factor, single, whole)
    assert division is not None
    *checks, leap = map(test.new_instruction, division.if_last * remainder.may_be_zero + division.if_multiple)
    return [
        test.new_label(top),
        *checks,
        # Estimates take it, as they take a test that is not the last.
        replace(leap, tests_loop=test.tests_loop, trips_tested=0),
        *[test.new_label(single)] * remainder.may_be_zero,
        *work,
        test.with_instruction(architecture.retarget(test.instruction, top)),
        test.new_instruction(architecture.jump(end)),
        test.new_label(whole),
        test.new_instruction(division.divide),
    ]


def _leaving(step: Step, label_of: Callable[[Sequence[Entry]], str]) -> list[Entry]:
    entry = step.entry
    if not entry.is_branch:
        return [entry]
    assert entry.tests_loop is not None
    test = replace(entry, tests_loop=(entry.tests_loop[0], True))
    return [
        test.with_instruction(each)
        if each.form.kind == entry.instruction.form.kind
        else entry.new_instruction(each)
        for each in entry.architecture.leaving(entry.instruction, label_of(step.drain))
    ]


def _text(code: Sequence[Entry]) -> tuple[str, ...]:
    return tuple(map(str, instructions_of(code)))
