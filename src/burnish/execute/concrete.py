"""Run a function on numbers: to replay a counterexample, or to get a trace for a CPU model."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from burnish.binary import Data, Image
from burnish.deadline import Deadline
from burnish.errors import UnsupportedError
from burnish.execute.addresses import data_around
from burnish.execute.program import Program, Step, Target, target_of
from burnish.isa import Instruction, Machine, Reference
from burnish.term import Value

_STEPS_BETWEEN_CHECKS = 256
_NO_DEADLINE = Deadline()
_NO_ARGUMENTS: Mapping[str, int] = {}


class Layout:
    """Where things are. The address space is cut into equal windows, and each thing has its own."""

    def __init__(self, address_bits: int) -> None:
        self.word_size = address_bits // 8
        self.window = 1 << (address_bits // 2 + 4)
        self._count = (1 << address_bits) // self.window
        self.stack_pointer = self._middle(1)
        self.code = self._middle(2)
        self._windows: dict[Hashable, int] = {}

    def place(self, thing: Hashable) -> int:
        if thing not in self._windows:
            # Cubes keep the sum of two addresses away from any other such sum, while there is room for them.
            taken, cube = {0, 1, 2, *self._windows.values()}, (2 + len(self._windows)) ** 3
            candidates = (number % self._count for number in range(cube, cube + self._count))
            free = next((number for number in candidates if number not in taken), None)
            if free is None:
                raise UnsupportedError("the code names more data than its address space can keep apart")
            self._windows[thing] = free
        return self._middle(self._windows[thing])

    def thing_at(self, address: int) -> Hashable | None:
        return next((thing for thing, n in self._windows.items() if n == address // self.window), None)

    def _middle(self, window: int) -> int:
        return window * self.window + self.window // 2


@dataclass(frozen=True)
class Input:
    """What is not given here follows from the seed."""

    layout: Layout
    registers: Mapping[str, int]
    seed: int = 0
    # Aligned address -> word.
    memory: Mapping[int, int] = field(default_factory=dict)
    # Draw words from these, where there are any, more often than at random.
    favourites: tuple[int, ...] = ()

    def with_edges(self, numbers: tuple[int, ...] = ()) -> Input:
        top, half = 1 << 8 * self.layout.word_size, 1 << 4 * self.layout.word_size
        edges = (0, 0, 1, 2, top // 2, top // 2 - 1, top - 1, top - 1, top - 2, half, half - 1)
        return replace(self, favourites=numbers or edges)

    def word(self, address: int) -> int:
        if address in self.memory:
            return self.memory[address]
        drawn, mask = self._draw(address, 128), (1 << 8 * self.layout.word_size) - 1
        if self.favourites and (drawn >> 64) % 4:
            return self.favourites[(drawn >> 66) % len(self.favourites)] & mask
        return drawn & mask

    def register(self, name: str, bits: int) -> int:
        return self.registers[name] if name in self.registers else self._draw(name, bits)

    def _draw(self, key: int | str, bits: int) -> int:
        digest = hashlib.shake_128(f"{self.seed} {key}".encode()).digest((bits + 7) // 8)
        return int.from_bytes(digest, "little") & ((1 << bits) - 1)


class Ending(Enum):
    RETURNED = auto()
    RAN_OFF = auto()
    TRAPPED = auto()
    MISALIGNED = auto()
    # It returned to the wrong place, or came back to a state that it had been in.
    LOST = auto()
    UNFINISHED = auto()
    CALLED_OUT = auto()
    UNSUPPORTED = auto()


class Touch(NamedTuple):
    # An index into the run's steps.
    time: int
    address: int
    size: int
    is_store: bool
    in_frame: bool


class Run(Machine):
    """One run and its record. External functions are taken to do nothing, if `skip_external` allows them."""

    def __init__(self, program: Program, function: str, given: Input, *, skip_external: bool = False) -> None:
        self.program = program
        self.given = given
        self.steps: list[Step] = []
        # For each step, what it wrote to registers.
        self.results: list[dict[str, int]] = []
        self.touches: list[Touch] = []
        # (time, value): the branch conditions and operands that timing depends on.
        self.observed: list[tuple[int, int]] = []
        # Address -> byte.
        self.stored: dict[int, int] = {}
        self.ending = Ending.UNFINISHED
        self.obstacle: UnsupportedError | None = None
        self._abi = program.architecture.abi
        self._word_size = given.layout.word_size
        self._skip_external = skip_external
        self.entry_stack_pointer = given.layout.stack_pointer - program.architecture.pushed_by_call
        self._registers = {self._abi.stack_pointer: self.entry_stack_pointer}
        self._words: dict[int, int] = {}
        self._data: dict[int, Data] = {}
        self.entry = program.entry_of(function)
        self._next: Target = self.entry
        # (return address, the place that it stands for) for each call in progress.
        self._calls: list[tuple[int, int | None]] = [(given.layout.code, None)]
        if self._abi.link_register:
            self._registers[self._abi.link_register] = given.layout.code
        else:
            self._words[self.entry_stack_pointer] = given.layout.code
        self._checkpoint: tuple[object, ...] = ()

    def advance(self, limit: int, deadline: Deadline = _NO_DEADLINE) -> Run:
        """Go on until the run ends, or has this many steps."""
        try:
            while self.ending is Ending.UNFINISHED and len(self.steps) < limit:
                if len(self.steps) % _STEPS_BETWEEN_CHECKS == 0:
                    deadline.check()
                if isinstance(self._next, int):
                    self._go_to(self._next)
                elif self._skip_external:
                    self._registers[self._abi.stack_pointer] += self.program.architecture.pushed_by_call
                    self.return_to(self._calls[-1][0])
                else:
                    self.ending = Ending.CALLED_OUT
        except UnsupportedError as error:
            self.ending, self.obstacle = Ending.UNSUPPORTED, error
        return self

    @property
    def is_complete(self) -> bool:
        return self.ending in (Ending.RETURNED, Ending.RAN_OFF)

    def byte(self, address: int) -> int:
        return self.stored[address] if address in self.stored else self.initial_byte(address)

    def initial_byte(self, address: int) -> int:
        start = address - address % self._word_size
        if start not in self._words:
            self._words[start] = self._initial_word(start)
        return self._words[start] >> (8 * (address - start)) & 0xFF

    def is_constant(self, address: int, size: int) -> bool:
        """Whether these bytes lie in the image's read-only data."""
        start, data = self._data_near(address)
        return data is not None and not data.writable and 0 <= address - start <= len(data.content) - size

    def constants_from(self, address: int) -> bytes:
        """The read-only data from this address to the end of its run, if it lies in one."""
        start, data = self._data_near(address)
        return data.content[address - start :] if data and self.is_constant(address, 1) else b""

    def leaves_its_data(self, touch: Touch) -> bool:
        """Whether an address that was taken from a run of data has strayed from it."""
        start, data = self._data_near(touch.address)
        return data is not None and not 0 <= touch.address - start <= len(data.content) - touch.size

    def _data_near(self, address: int) -> tuple[int, Data | None]:
        window = self.given.layout.window
        start = address - address % window + window // 2
        return start, self._data.get(start)

    def _initial_word(self, address: int) -> int:
        start, data = self._data_near(address)
        offset = address - start
        if data is None or not 0 <= offset < len(data.content):
            return self.given.word(address)
        for patch in data.patches:
            if -patch.size < patch.address - data.start - offset < self._word_size:
                if patch.target is None or (patch.address, patch.size) != (
                    data.start + offset,
                    self._word_size,
                ):
                    raise UnsupportedError("a value that the linker fills in is read")
                return self.address_of(patch.target)
        return int.from_bytes(data.content[offset : offset + self._word_size], "little")

    def _go_to(self, address: int) -> None:
        if self.program.ends_snippet(address, in_call=len(self._calls) > 1) is None:
            self._execute(self.program.step_at(address))
        else:
            self.ending = Ending.RAN_OFF

    def _execute(self, step: Step) -> None:
        self._written: dict[str, int] = {}
        self._next = step.following
        touched = len(self.touches)
        self.steps.append(step)
        step.instruction.execute(self)
        if self._abi.stack_pointer in self._written:
            # A push stores to the stack that it is just allocating.
            top = min(self._written[self._abi.stack_pointer], self.read(self._abi.stack_pointer))
            self.touches[touched:] = [
                touch._replace(in_frame=self._in_frame(touch.address, touch.size, top))
                for touch in self.touches[touched:]
            ]
        self._registers.update(self._written)
        self.results.append(self._written)
        if isinstance(self._next, int) and self._next <= step.address:
            self._notice_repetition()

    def _notice_repetition(self) -> None:
        """Brent's method: compare with one earlier state, which is renewed at ever longer intervals."""
        state = (self._next, self._registers, self._calls, self.stored)
        if state == self._checkpoint[1:]:
            self.ending = Ending.LOST
        elif not self._checkpoint or len(self.steps).bit_length() != self._checkpoint[0]:
            copies = (dict(self._registers), list(self._calls), dict(self.stored))
            self._checkpoint = (len(self.steps).bit_length(), self._next, *copies)

    def _in_frame(self, address: int, size: int, top: int) -> bool:
        return top - self._abi.red_zone <= address and address + size <= self.given.layout.stack_pointer

    def _touch(self, address: Value, size: int, is_store: bool) -> int:
        address = _number(address)
        in_frame = self._in_frame(address, size, self.read(self._abi.stack_pointer))
        self.touches.append(Touch(len(self.steps) - 1, address, size, is_store, in_frame))
        return address

    def read(self, register: str) -> int:
        if register not in self._registers:
            bits = self.program.architecture.bank_of(register).bits
            self._registers[register] = self.given.register(register, bits)
        return self._registers[register]

    def write(self, register: str, value: Value) -> None:
        self._written[register] = _number(value)

    def load(self, address: Value, size: int) -> int:
        start = self._touch(address, size, is_store=False)
        return int.from_bytes(bytes(map(self.byte, range(start, start + size))), "little")

    def store(self, address: Value, size: int, value: Value) -> None:
        start = self._touch(address, size, is_store=True)
        content = (_number(value) & ((1 << 8 * size) - 1)).to_bytes(size, "little")
        self.stored.update(enumerate(content, start))

    def require_aligned(self, address: Value, alignment: int) -> None:
        if _number(address) % alignment:
            self.ending = Ending.MISALIGNED

    def leak(self, *values: Value) -> None:
        self.observed += [(len(self.steps) - 1, _number(value)) for value in values]

    def undefined(self, bits: int) -> int:
        # One choice for the whole run, so that an instruction does the same wherever it stands.
        return self.given.register("undefined", bits)

    def chosen(self, bits: int, *arguments: Value) -> Value:
        # A counterexample must be one that a core can run.
        return arguments[0]

    def address_of(self, reference: Reference) -> int:
        if reference.symbol:
            return self.given.layout.place(("symbol", reference.symbol)) + reference.addend
        data = data_around(self.program.image, reference.addend)
        start = self.given.layout.place(("data", data.identity))
        self._data[start] = data
        return start + reference.addend - data.start

    def jump(self, target: Reference | Value, condition: Value = 1) -> None:
        if self.steps[-1].effects.reads:
            self.leak(condition)
        if condition == 0:
            return
        if isinstance(target, Reference):
            self._next = target_of(target)
        elif target == self._calls[-1][0]:
            self.return_to(target)
        else:
            raise self.program.unsupported(
                "a jump through a register is not followed", self.steps[-1].address
            )

    def call(self, target: Reference | Value) -> int:
        step = self.steps[-1]
        if not isinstance(target, Reference):
            raise self.program.unsupported("a call through a register is not followed", step.address)
        address = self.given.layout.code + self._word_size * len(self._calls)
        self._calls.append((address, step.following))
        self._next = target_of(target)
        return address

    def return_to(self, address: Value) -> None:
        expected, site = self._calls.pop()
        if address != expected:
            self.ending = Ending.LOST
        elif site is None:
            self.ending = Ending.RETURNED
        else:
            self._next = site

    def trap(self) -> None:
        self.ending = Ending.TRAPPED


def _number(value: Value) -> int:
    assert isinstance(value, int)
    return value


def trace_of(
    image: Image, function: str, arguments: Mapping[str, int] = _NO_ARGUMENTS, limit: int = 1_000_000
) -> list[Instruction]:
    """The instructions of one run, in order. An argument that is not given points to a buffer of its own."""
    program = Program(image)
    layout = Layout(image.architecture.address_bits)
    buffers = {register: layout.place(register) for register in image.architecture.abi.integer_arguments}
    run = Run(program, function, Input(layout, {**buffers, **arguments}), skip_external=True).advance(limit)
    if not run.is_complete:
        what = f"'{function}' does not return within {limit:,} instructions on these arguments"
        raise run.obstacle or program.unsupported(what, program.entry_of(function))
    return [step.instruction for step in run.steps]
