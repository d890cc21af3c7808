"""Follow every path of a function and of what it calls, until nothing more can become secret."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from burnish.deadline import Deadline
from burnish.errors import OutOfTimeError, UnsupportedError
from burnish.execute.program import Program, Target, target_of
from burnish.isa import Flow, Reference
from burnish.prove.timing.blocks import Block, block_at
from burnish.prove.timing.calls import Calls
from burnish.prove.timing.convention import return_address
from burnish.prove.timing.findings import Findings, Leak, ObstacleError, OverwriteError
from burnish.prove.timing.loops import Loop, Outline, outline_of
from burnish.prove.timing.operations import Operations
from burnish.prove.timing.state import State
from burnish.prove.timing.subject import Subject
from burnish.prove.timing.summaries import Summaries
from burnish.prove.timing.transfer import Choice, Transfer
from burnish.prove.timing.trips import FEW_ROUNDS, ends_soon
from burnish.prove.timing.words import Kind, Region, Word, constant

_DEEPEST_CALL = 40
# Unrolling ends after this many rounds that may be the last, and that test nothing with a small range.
_MOST_OPEN_ROUNDS = 2
# A loop that moves the stack pointer, as one that probes each page of a large frame does, is always unrolled.
_PROBE_STEPS = 1_000
# Leaks are gathered for this many instructions after the first, and then pursued. The wait grows each time.
_GATHERING = 2_000


class Code:
    """Outlines and blocks, which every analysis of one function shares."""

    def __init__(self, program: Program, marks: frozenset[int]) -> None:
        self.program = program
        self.entries = frozenset(symbol.address for symbol in program.image.functions.values())
        self._marks = marks
        self._outlines: dict[int, Outline] = {}
        self._arguments: dict[int, list[str]] = {}
        self._blocks: dict[tuple[int, int], Block] = {}

    def outline(self, entry: int) -> Outline:
        if entry not in self._outlines:
            self._outlines[entry] = outline_of(self.program, entry, self._marks)
        return self._outlines[entry]

    def block(self, entry: int, start: int) -> Block:
        if (entry, start) not in self._blocks:
            self._blocks[entry, start] = block_at(self.program, start, self.outline(entry).starts)
        return self._blocks[entry, start]

    def arguments(self, entry: int) -> list[str]:
        """The argument registers that a function seems to read."""
        if entry not in self._arguments:
            names = self.program.architecture.abi.integer_arguments
            self._arguments[entry] = [name for name in names if self._may_read(entry, name)]
        return self._arguments[entry]

    def _may_read(self, entry: int, register: str) -> bool:
        pending, seen = [entry], {entry}
        while pending:
            try:
                block = self.block(entry, pending.pop())
            except UnsupportedError:
                continue
            if register in block.reads:
                return True
            if register in block.writes or block.flow in (Flow.RETURN, Flow.TRAP):
                continue
            onward = [block.following] if block.flow is Flow.NEXT or block.condition != 1 else []
            if block.flow is not Flow.NEXT:
                target = target_of(block.target) if isinstance(block.target, Reference) else None
                if block.flow is Flow.CALL or not isinstance(target, int):
                    return True
                onward.append(target)
            pending += set(onward) - seen
            seen.update(onward)
        return False


@dataclass
class _Activation:
    entry: int
    # The calls and computed jumps that led here, and how many of them are calls.
    context: tuple[int, ...]
    depth: int
    # Addresses that it and its callers were entered with or have chosen, which their frames may hold.
    # A loop's last answer is reused only with the same.
    pointers: tuple[Word, ...]
    # The states that wait at the starts of blocks, and at the return.
    pending: dict[int, State]
    returned: State | None = None
    # The blocks at which one entry of a table was chosen.
    splits: tuple[int, ...] = ()
    # For a branch on the equality of two known values: where it did not go, and their distance.
    distances: dict[int, int] = field(default_factory=dict)

    def take_distances(self, loop: Loop) -> list[int]:
        """How far the loop was from each exit that it did not take."""
        return [self.distances.pop(start) for start in list(self.distances) if start in loop.exits]

    def outside(self, loop: Loop) -> list[State | None]:
        """The states that are not in the loop."""
        return [self.returned, *(state for start, state in self.pending.items() if start not in loop.members)]

    def send(self, start: int, state: State) -> None:
        waiting = self.pending.get(start)
        self.pending[start] = waiting.merged(state) if waiting else state

    def finish(self, state: State | None) -> None:
        self.returned = self.returned.merged(state) if self.returned and state else self.returned or state


class Analysis:
    """A loop is unrolled for `budget` instructions, and then summarised by widening."""

    def __init__(
        self,
        code: Code,
        subject: Subject,
        calls: Calls,
        findings: Findings,
        budget: int,
        deadline: Deadline,
        summaries: Summaries | None,
    ) -> None:
        self.stops_at_first_finding = False
        self.most_steps = math.inf
        self.pursue: Callable[[list[Leak]], None] | None = None
        self._pursued, self._next_report, self._wait = 0, math.inf, _GATHERING
        self._summaries = summaries
        self.operations = Operations()
        # Whether a larger budget would have unrolled more.
        self.ran_out = False
        self.has_callee_loops = False
        self._code = code
        self._subject = subject
        self._calls = calls
        self._findings = findings
        self._budget = budget
        self._deadline = deadline
        self.steps = 0
        self._small_tests = 0
        self._returns: dict[Hashable, State | None] = {}
        self._invariants: dict[Hashable, State] = {}

    def function(
        self,
        entry: int,
        state: State,
        context: tuple[int, ...] = (),
        depth: int = 0,
        pointers: tuple[Word, ...] = (),
    ) -> State | None:
        """The state after it has returned, if it can."""
        if len(context) > _DEEPEST_CALL or len(set(context)) < len(context):
            raise ObstacleError("this call is recursive, or nested too deeply", context[-1])
        key = (entry, depth, state.key())
        if key not in self._returns:
            activation = _Activation(
                entry, context, depth, (*pointers, *_fixed_pointers(state)), {entry: state}
            )
            self._complete(activation)
            self._returns[key] = activation.returned
        returned = self._returns[key]
        return returned.copy() if returned else None

    def report_leaks(self) -> None:
        leaks = list(self._findings.leaks.values())
        if self.pursue and len(leaks) > self._pursued:
            self.pursue(leaks)
        self._pursued, self._next_report, self._wait = len(leaks), math.inf, 8 * self._wait

    def _complete(self, activation: _Activation) -> None:
        self._run(activation, self._code.outline(activation.entry).order)
        assert not activation.pending, "a block was reached out of order"

    def _run(self, activation: _Activation, order: list[int | Loop]) -> None:
        for item in order:
            if isinstance(item, Loop):
                self._loop(activation, item)
            elif item in activation.pending:
                self._visit(activation, item, activation.pending.pop(item))

    def _loop(self, activation: _Activation, loop: Loop) -> None:
        pending = activation.pending
        stack_pointer = pending[loop.head].stack_pointer if loop.head in pending else None
        key = (activation.context, activation.entry, activation.pointers, loop.head, stack_pointer)
        limit, open_rounds = self.steps + self._budget, 0
        previous, is_probe, rounds, has_widened = None, False, 0, False
        pointers = activation.pointers
        self.has_callee_loops |= activation.depth > 0
        while not loop.members.isdisjoint(pending):
            state = pending.pop(loop.head, None)
            if state and previous and state.stack_pointer != previous.stack_pointer and not is_probe:
                is_probe, limit = True, limit + _PROBE_STEPS
            distances = activation.take_distances(loop)
            if state and previous and (self.steps > limit or open_rounds > _MOST_OPEN_ROUNDS):
                if not has_widened and rounds <= FEW_ROUNDS and ends_soon(distances, previous, state):
                    # The loops inside must not start from their answers in other rounds.
                    activation.pointers = (*pointers, constant(rounds))
                else:
                    leap = 0 if has_widened else min(distances, default=0)
                    has_widened = self._findings.has_widened = True
                    self.ran_out |= open_rounds <= _MOST_OPEN_ROUNDS
                    state = previous.merged(state, widen=True, leap=leap)
            elif state and key in self._invariants:
                # Starting from the last answer keeps the cost of nested loops from multiplying.
                has_widened = self._findings.has_widened = self.ran_out = True
                state = self._invariants[key].merged(state)
            rounds += 1
            outside, small_tests = activation.outside(loop), self._small_tests
            if state and state != previous:
                previous = state
                self._visit(activation, loop.head, state)
            self._run(activation, loop.body)
            has_left = list(map(id, outside)) != list(map(id, activation.outside(loop)))
            open_rounds += has_left and small_tests == self._small_tests
        activation.pointers = pointers
        if previous and has_widened and not (self._budget or is_probe):
            self._invariants[key] = previous

    def _visit(self, activation: _Activation, start: int, state: State) -> None:
        self._deadline.check()
        if self.steps > self.most_steps:
            raise OutOfTimeError("out of steps")
        if self.stops_at_first_finding and not self._findings.is_clean:
            return
        if len(self._findings.leaks) > self._pursued:
            self._next_report = min(self._next_report, self.steps + self._wait)
            if self.steps >= self._next_report:
                self.report_leaks()
        try:
            block = self._code.block(activation.entry, start)
            self.steps += block.length
            state = self._subject.at_label(start, state)
            transfer = self._transfer(activation, block, state)
            if not transfer.choices or start in activation.splits:
                self._continue(activation, block, transfer)
                return
            # Pointers do not survive a join, so each entry of a table is followed to the function's return.
            for choice in transfer.choices:
                pointers, splits = (*activation.pointers, choice.address), (*activation.splits, start)
                case = replace(activation, pointers=pointers, pending={}, returned=None, splits=splits)
                self._continue(case, block, self._transfer(case, block, state, choice))
                self._complete(case)
                activation.finish(case.returned)
        except UnsupportedError as obstacle:
            self._findings.give_up(obstacle)

    def _transfer(
        self, activation: _Activation, block: Block, state: State, choice: Choice | None = None
    ) -> Transfer:
        transfer = Transfer(block, state, self.operations, self._findings)
        transfer.run(return_address(activation.depth + 1, state), choice)
        return transfer

    def _continue(self, activation: _Activation, block: Block, transfer: Transfer) -> None:
        self._small_tests += transfer.tests_small_range
        for taken, after in transfer.outcomes():
            if isinstance(block.target, Reference) and (distance := transfer.distance) is not None:
                activation.distances[block.following if taken else block.target.addend] = distance
            if block.flow is Flow.NEXT or not taken:
                activation.send(block.following, after)
            else:
                self._leave(activation, block, transfer, after)

    def _leave(self, activation: _Activation, block: Block, transfer: Transfer, state: State) -> None:
        if block.flow is Flow.TRAP:
            return
        if isinstance(block.target, Reference):
            target = self._calls.as_assumed(target_of(block.target))
            # A tail call that passes a table is kept apart from those that pass others.
            is_tail_call = target != activation.entry and target in self._code.entries
            is_apart = is_tail_call and (len(_fixed_pointers(state)) > 1 or self._calls.adds_to(target))
            if block.flow is Flow.JUMP and isinstance(target, int) and not is_apart:
                activation.send(target, state)
                return
        else:
            word = transfer.target()
            if block.flow is not Flow.CALL and word == return_address(activation.depth, state):
                activation.finish(state)
                return
            target = self._calls.as_assumed(self._resolve(word, block))
        if block.flow is not Flow.CALL:
            activation.finish(self._enter(target, state, activation, block.last, activation.depth))
            return
        depth = activation.depth + 1
        after = self._enter(target, state, activation, block.last, depth)
        if after:
            after.release_stack()
            after.forget_address({Region(Kind.RETURN, depth), Region(Kind.SIGNED_RETURN, depth)})
            activation.send(block.following, after)

    def _enter(
        self, target: Target, state: State, caller: _Activation, site: int, depth: int
    ) -> State | None:
        if isinstance(target, Reference):
            return self._calls.external(target, state, site, depth)
        after = self._summaries.call(target, state, depth) if self._summaries else None
        after = after or self.function(target, state, (*caller.context, site), depth, caller.pointers)
        return after and self._calls.after_internal(target, state, after)

    def _resolve(self, word: Word, block: Block) -> Target:
        region = word.region
        if region and block.flow is not Flow.RETURN and word.low == word.high == 0:
            if region.kind is Kind.CODE and isinstance(region.key, int):
                return region.key
            if region.kind is Kind.EXTERNAL:
                return Reference(str(region.key))
        if block.flow is Flow.RETURN:
            raise OverwriteError("cannot tell that this returns to its caller", block.last)
        self._findings.require_public(word, "the target of a jump", block.last)
        raise ObstacleError("cannot tell where this jump or call goes", block.last)


def _fixed_pointers(state: State) -> tuple[Word, ...]:
    """The stack pointer, and the arguments that point into the image."""
    arguments = (state.registers[name] for name in state.architecture.abi.integer_arguments)
    fixed = (w for w in arguments if w.region and w.region.kind in (Kind.DATA, Kind.CODE) and not w.stride)
    return state.stack_pointer, *fixed
