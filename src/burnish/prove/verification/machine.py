"""Run instructions under a contract's rules. Proofs run it on variables, and replays on numbers."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Container
from typing import NamedTuple

from burnish.deadline import Deadline
from burnish.errors import UnsupportedError
from burnish.execute.program import Program, Step, Target, target_of
from burnish.execute.state import Lazy
from burnish.isa import Machine, Reference
from burnish.prove.verification.access import Access, is_aligned
from burnish.prove.verification.convention import return_slot_size
from burnish.prove.verification.space import LARGEST_FRAME, STACK, Place
from burnish.prove.verification.state import Activation, State
from burnish.prove.verification.unknowns import Numbers
from burnish.term import Op, Term, Value, bounds, equal, low

_DEEPEST_CALL = 64
_STEPS_BETWEEN_CHECKS = 256

# Told of each value that timing depends on, and what the value is.
Observer = Callable[[State, Value, str], None]


class Fork(NamedTuple):
    """A branch whose condition is no constant. The state has gone on as if it were not taken."""

    condition: Term
    taken: Target


class Origins:
    """Which instruction made each term. Terms are numbered as they are made, so a few marks tell."""

    def __init__(self) -> None:
        self._serials = [-1]
        self._addresses: list[int | None] = [None]

    def mark(self, value: Value, address: int | None) -> Value:
        if isinstance(value, Term) and value.serial > self._serials[-1]:
            self._serials.append(value.serial)
            self._addresses.append(address)
        return value

    def address_of(self, term: Term) -> int | None:
        index = bisect_left(self._serials, term.serial)
        return self._addresses[index] if index < len(self._serials) else None


class Runner(Machine):
    def __init__(
        self, program: Program, access: Access, observe: Observer, origins: Origins, deadline: Deadline
    ) -> None:
        self.program = program
        self.access = access
        self.observe = observe
        self._origins = origins
        self._deadline = deadline
        self._stack_pointer = program.architecture.abi.stack_pointer

    def run(self, state: State, stops: Container[int], limit: int, *, is_trial: bool = False) -> Fork | None:
        """Take one step or more: up to a fork, one of the stops, an external function, or the return.

        Nobody hears of a trial that reaches the limit, so its source line, which is slow to find, is skipped.
        """
        self._state = state
        self._fork: Fork | None = None
        earlier: State | None = None
        assert isinstance(state.pc, int)
        while True:
            step = self.program.step_at(state.pc)
            if state.steps % _STEPS_BETWEEN_CHECKS == 0:
                self._deadline.check()
                earlier = self._check_progress(earlier)
                if state.steps >= limit:
                    what = f"it has not returned after {limit:,} instructions"
                    raise UnsupportedError(what) if is_trial else self.program.unsupported(what, step.address)
            try:
                self._execute(step)
            except UnsupportedError as error:
                raise self.program.unsupported(error.message, step.address) from None
            if self._fork or not isinstance(state.pc, int) or state.pc in stops:
                return self._fork

    def leave(self, state: State, address: Value) -> None:
        """Return from the innermost call."""
        expected, site = state.calls[-1]
        if not self.access.always(state, right := equal(address, expected)):
            raise self.access.fault(state, "returns to another address than it was called from", 1 - right)
        state.pc, state.calls = site, state.calls[:-1]

    def move_stack(self, state: State, top: int) -> None:
        """What the stack pointer rises over, a signal may overwrite."""
        if top < -LARGEST_FRAME:
            raise UnsupportedError(f"the frame is larger than {LARGEST_FRAME:,} bytes")
        within = top <= return_slot_size(self.program.architecture)
        self.access.demand(state, int(within), "moves the stack pointer above its own frame")
        if self.access.checked:
            red_zone = self.access.abi.red_zone
            state.bytes_of(STACK).forget(state.top - red_zone, top - red_zone)
        state.top = top

    def _check_progress(self, earlier: State | None) -> State | None:
        """Brent's method: compare with one earlier state, which is renewed at ever longer intervals."""
        state = self._state
        if earlier and state.repeats(earlier):
            raise self.access.fault(state, "never returns: it comes back here in the same state")
        return state.copy() if state.steps >= 4096 and state.steps.bit_count() == 1 else earlier

    def _execute(self, step: Step) -> None:
        state = self._state
        state.previous, state.pc = step, step.following
        state.steps += 1
        self._address = step.address
        self._written: dict[str, Value | Lazy] = {}
        self._transfers: list[tuple[list[Place], int, Value | None]] = []
        step.instruction.execute(self)
        top = self._new_top() if self._stack_pointer in self._written else state.top
        for places, size, stored in self._transfers:
            # A push stores to the stack that it is just allocating, and a pop loads what it frees.
            self.access.check(state, places, size, min(top, state.top), stored is not None)
            if stored is not None:
                self.access.store(state, places, size, stored)
        if top != state.top:
            self.move_stack(state, top)
        state.registers.update(self._written)

    def _new_top(self) -> int:
        moved = self._written[self._stack_pointer]
        found = None if isinstance(moved, Lazy) else self.access.space.exact(moved)
        if found is None or found[0].name != STACK:
            raise UnsupportedError("the stack pointer moves by an amount that is not a constant")
        return found[1]

    def _places(self, address: Value) -> list[Place]:
        self.observe(self._state, address, "an address")
        return self.access.space.places(address)

    def read(self, register: str) -> Value:
        return self._state.read(register)

    def write(self, register: str, value: Value) -> None:
        if isinstance(value, Term) and value.op is Op.AND:
            value = self.access.space.rounded(value)
        self._written[register] = self._origins.mark(value, self._address)

    def write_lazily(self, register: str, compute: Callable[[], Value]) -> None:
        address = self._address
        self._written[register] = Lazy(lambda: self._origins.mark(compute(), address))

    def load(self, address: Value, size: int) -> Value:
        places = self._places(address)
        self._transfers.append((places, size, None))
        return self.access.load(self._state, places, size)

    def store(self, address: Value, size: int, value: Value) -> None:
        stored = self._origins.mark(low(value, 8 * size), self._address)
        self._transfers.append((self._places(address), size, stored))

    def require_aligned(self, address: Value, alignment: int) -> None:
        # A division states its own fault as a bit that must be even.
        is_bit = alignment == 2 and bounds(address)[1] <= 1
        cause = "a zero divisor or an overflow" if is_bit else f"an address not aligned to {alignment} bytes"
        self.access.demand(self._state, is_aligned(address, alignment), f"faults on {cause}")

    def leak(self, *values: Value) -> None:
        for value in values:
            self.observe(self._state, value, "the time of an instruction")

    def undefined(self, bits: int) -> Value:
        return self.access.fresh_word(self._state, "undefined", bits)

    def chosen(self, bits: int, *arguments: Value) -> Value:
        # A counterexample must be one that a core can run.
        return arguments[0] if isinstance(self.access.unknowns, Numbers) else self.undefined(bits)

    def address_of(self, reference: Reference) -> Value:
        return self.access.space.address_of(reference)

    def jump(self, target: Reference | Value, condition: Value = 1) -> None:
        state = self._state
        self.observe(state, condition, "a branch")
        if not isinstance(target, Reference):
            if condition != 1 or target != state.calls[-1].return_address:
                raise UnsupportedError("a jump through a register is not followed")
            self.leave(state, target)
        elif isinstance(condition, Term):
            self._fork = Fork(condition, target_of(target))
        elif condition:
            state.pc = target_of(target)

    def call(self, target: Reference | Value) -> Value:
        state = self._state
        if not isinstance(target, Reference):
            raise UnsupportedError("a call through a register is not followed")
        if len(state.calls) > _DEEPEST_CALL:
            raise UnsupportedError("recursion is not followed")
        assert isinstance(state.pc, int)
        highest = (1 << self.program.architecture.address_bits) - 1
        address = self.access.fresh(state, "return address", 0, highest, public=True)
        state.calls += (Activation(address, state.pc),)
        state.pc = target_of(target)
        return address

    def return_to(self, address: Value) -> None:
        self.leave(self._state, address)

    def trap(self) -> None:
        raise self.access.fault(self._state, "traps, and so does not return")
