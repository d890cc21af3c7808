"""One call, run on numbers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from burnish.contract import Contract, Direction, IntegerType, Region, Span
from burnish.deadline import Deadline
from burnish.errors import UnsupportedError
from burnish.execute.program import Program
from burnish.isa import Flow, Reference
from burnish.prove.timing.blocks import block_at
from burnish.prove.traces.memory import Addresses, Memory
from burnish.prove.traces.translate import Translated, translate

_STACK = 1 << 20
_EXIT = Reference("the caller")
MOST_STEPS = 40_000_000
_STEPS_BETWEEN_CHECKS = 100_000


class Observation(NamedTuple):
    address: int
    # The instructions run so far, which tells apart two runs that have parted unseen.
    steps: int
    what: str
    value: object


class Machine:
    """What all runs share."""

    def __init__(self, program: Program, contracts: Mapping[str, Contract], watched: Collection[int]) -> None:
        symbols = program.image.symbols
        self.program = program
        self.contracts = contracts
        self.addresses = Addresses(program.image)
        # The functions of the image that are not simply run.
        self.special = {
            symbols[name].address: each
            for name, each in contracts.items()
            if name in symbols and (each.signature.external or each.declassifies)
        }
        self._watched = watched
        self.blocks: dict[int, Translated] = {}

    def translated(self, start: int) -> Translated:
        self.blocks[start] = translate(block_at(self.program, start, ()), self.addresses, self._watched)
        return self.blocks[start]


class Buffers:
    """A contract's buffers, in one call."""

    def __init__(self, contract: Contract, arguments: Sequence[int], memory: Memory) -> None:
        parameters = dict(zip(contract.signature.parameters, arguments, strict=True))
        self.scalars = {
            p.name: word % (1 << p.type.bits)
            for p, word in parameters.items()
            if isinstance(p.type, IntegerType)
        }
        self.regions = contract.regions(self.scalars)
        self.starts = {parameter.name: word for parameter, word in parameters.items()}
        for name, region in self.regions.items():
            if region.pointer:
                holder = self.starts[region.pointer.region]
                self.starts[name] = holder and memory.word(holder + region.pointer.start)

    def place(self, span: Span) -> tuple[int, int]:
        """Its address and size. A buffer that is null, or whose length is not known, has no bytes."""
        start = self.starts[span.region]
        stop = size_of(self.regions[span.region]) if span.stop is None else span.stop
        return start + span.start, max(0, stop - span.start) if start else 0


def size_of(region: Region) -> int:
    return (region.count or 0) * region.element.size


class Run:
    """`draw` makes up secret bytes, and `release` sees, and may replace, whatever becomes public."""

    def __init__(
        self,
        machine: Machine,
        memory: Memory,
        answers: Mapping[str, int],
        draw: Callable[[int], bytes],
        deadline: Deadline,
    ) -> None:
        self.release: Callable[[bytes], bytes] = lambda content: content
        self.observe: Callable[[Observation], None] = lambda _: None
        self.most_steps = MOST_STEPS
        self._machine = machine
        self._memory = memory
        self._answers = answers
        self._draw = draw
        self._deadline = deadline
        self._architecture = architecture = machine.program.architecture
        self._abi = architecture.abi
        self._word_size = machine.addresses.word_size
        self._registers = dict.fromkeys(architecture.register_bits, 0)
        self._steps = 0
        self._site = 0

    def call(self, function: str, arguments: Sequence[int]) -> None:
        """Raises UnsupportedError if it cannot go on."""
        abi, registers, size = self._abi, self._registers, self._word_size
        registers.update(zip(abi.integer_arguments, arguments, strict=False))
        stacked, exit_address = (
            list(arguments[len(abi.integer_arguments) :]),
            self._machine.addresses.of(_EXIT),
        )
        top = self._memory.allocate(_STACK) + _STACK // 2
        if abi.link_register:
            registers[abi.link_register] = exit_address
        else:
            top, stacked = top - size, [exit_address, *stacked]
        registers[abi.stack_pointer] = top
        self._memory.write(top, b"".join(word.to_bytes(size, "little") for word in stacked))
        self._run(Reference("", self._machine.program.entry_of(function)), _EXIT)

    def _run(self, target: Reference, end: Reference) -> None:
        while target != end:
            contract = self._machine.contracts.get(target.symbol) or self._machine.special.get(target.addend)
            if target.symbol or contract:
                target = self._call_out(target, contract)
            else:
                target = self._follow(target.addend)

    def _follow(self, start: int) -> Reference:
        """Up to a return, a computed jump, or a function that is not simply run."""
        machine, arguments = (
            self._machine,
            (self._registers, self._memory.read, self._memory.write, self._see),
        )
        while True:
            block, run = machine.blocks.get(start) or machine.translated(start)
            condition, computed = run(*arguments)
            self._steps += block.length
            if self._steps % _STEPS_BETWEEN_CHECKS < block.length:
                self._deadline.check()
                if self._steps > self.most_steps:
                    raise UnsupportedError("it runs too long")
            if not condition:
                start = block.following
                continue
            self._site, target = block.last, block.target
            if block.flow is Flow.TRAP:
                raise UnsupportedError("it traps")
            if not isinstance(target, Reference):
                return self._target(computed)
            if target.symbol or target.addend in machine.special:
                return target
            start = target.addend

    def _see(self, address: int, what: str, value: object) -> None:
        self.observe(Observation(address, self._steps, what, value))

    def _target(self, address: int) -> Reference:
        if address not in self._machine.addresses.targets:
            raise UnsupportedError("it jumps to no known place")
        return self._machine.addresses.targets[address]

    def _call_out(self, target: Reference, contract: Contract | None) -> Reference:
        abi, registers = self._abi, self._registers
        top, result = registers[abi.stack_pointer], next(iter(abi.results))
        back = self._target(registers[abi.link_register] if abi.link_register else self._memory.word(top))
        if contract is None:
            registers[result] = self._library(target.symbol) % (1 << 8 * self._word_size)
        else:
            signature = contract.signature
            buffers = Buffers(contract, self._arguments(len(signature.parameters)), self._memory)
            if signature.external:
                self._make_up(buffers)
                registers[result] = self._answers.get(signature.name, 0)
            else:
                self._run(self._follow(target.addend), back)
            self._release(buffers, (s for region in buffers.regions.values() for s in region.declassified))
            if signature.result and contract.result_declassified:
                bits = registers[result] % (1 << signature.result.bits)
                released = int.from_bytes(
                    self.release(bits.to_bytes(signature.result.size, "little")), "little"
                )
                registers[result] += released - bits
        registers[abi.stack_pointer] = top + (0 if abi.link_register else self._word_size)
        return back

    def _arguments(self, count: int) -> list[int]:
        abi, size = self._abi, self._word_size
        words = [self._registers[name] for name in abi.integer_arguments[:count]]
        first = self._registers[abi.stack_pointer] + (0 if abi.link_register else size)
        return words + [self._memory.word(first + size * slot) for slot in range(count - len(words))]

    def _make_up(self, buffers: Buffers) -> None:
        for name, region in buffers.regions.items():
            address, size = buffers.place(Span(name))
            if size and region.direction is not Direction.IN:
                self._memory.write(address, self._draw(size))
                self._release(buffers, region.public)

    def _release(self, buffers: Buffers, spans: Iterable[Span]) -> None:
        for address, size in map(buffers.place, spans):
            if size:
                self._memory.write(address, self.release(bytes(self._memory.read(address, size))))

    def _library(self, name: str) -> int:
        memory, (first, second, third) = self._memory, self._arguments(3)
        match name.strip("_").removesuffix("_chk"):
            case "memcpy" | "memmove":
                self._see(self._site, f"an address or a length for {name}", (first, second, third))
                if third:
                    memory.write(first, memory.read(second, third))
            case "memset":
                self._fill(name, first, second % 256, third)
            case "explicit_bzero":
                self._fill(name, first, 0, second)
            case "memcmp" | "bcmp":
                return self._compare(name, memory.read(first, third), memory.read(second, third))
            case "strcmp":
                return self._compare(name, memory.text(first), memory.text(second))
            case "strlen":
                self._see(self._site, "the length of a string", len(memory.text(first)))
                return len(memory.text(first))
            case "malloc" | "aligned_alloc":
                self._see(self._site, "the size of a block", size := first if name == "malloc" else second)
                return memory.allocate(size)
            case "free":
                pass
            case _:
                raise UnsupportedError(f"what {name} does is not known")
        return first

    def _fill(self, name: str, address: int, byte: int, size: int) -> None:
        self._see(self._site, f"an address or a length for {name}", (address, size))
        if size:
            self._memory.write(address, bytes([byte]) * len(self._memory.read(address, size)))

    def _compare(self, name: str, first: bytearray, second: bytearray) -> int:
        same = next((i for i, (x, y) in enumerate(zip(first, second, strict=False)) if x != y), None)
        self._see(self._site, f"where {name} stops", same)
        return (first > second) - (first < second)
