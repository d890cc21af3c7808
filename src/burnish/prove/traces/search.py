"""Two runs that have the same public inputs and the same declassified values, and that timing tells apart."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import NamedTuple

from burnish.contract import Contract, Direction, IntegerType, Region, Span
from burnish.contract.examples import Example, Output
from burnish.deadline import Deadline
from burnish.errors import UnsupportedError
from burnish.execute.program import Program
from burnish.prove.traces.memory import Memory
from burnish.prove.traces.run import MOST_STEPS, Buffers, Machine, Observation, Run, size_of
from burnish.prove.verdict import Witness

# What a public number is when no example gives it.
_USUAL_NUMBER = 32
_MOST_OBSERVATIONS = 2_000
_DEEPEST_EXAMPLE = 8
# How far a run goes on after it first meets a watched instruction. Most leaks show at once.
_PATIENCES = (20_000, MOST_STEPS)


class Shown(NamedTuple):
    seen: Observation
    inputs: tuple[Witness, Witness]
    # What external functions answered, in both runs.
    answers: Mapping[str, int]
    # Whether the second run would have declassified other values than those it was given.
    is_forced: bool


class _StopError(Exception):
    """A run has been followed far enough."""


def search(
    program: Program,
    contracts: Mapping[str, Contract],
    function: str,
    watched: Collection[int],
    deadline: Deadline,
) -> Shown | None:
    """Starts from the function's examples, and looks only at the instructions that are `watched`."""
    contract = contracts[function]
    if contract.has_requires:
        return None
    machine = _machine(program, tuple(contracts.items()), frozenset(watched))
    for answers in _answers(contracts):
        for example in contract.examples or [{}]:
            with suppress(UnsupportedError):
                if shown := _Trial(machine, answers, watched, deadline).compare(contract, example):
                    return shown
    return None


@lru_cache(maxsize=1)
def _machine(
    program: Program, contracts: tuple[tuple[str, Contract], ...], watched: frozenset[int]
) -> Machine:
    return Machine(program, dict(contracts), watched)


def _answers(contracts: Mapping[str, Contract]) -> Iterator[dict[str, int]]:
    """The first example of each external function, then the second of each, and so on."""
    results = {
        name: [result for example in each.examples if isinstance(result := example.get("result"), int)]
        for name, each in contracts.items()
    }
    for index in range(max(1, *map(len, results.values()))):
        yield {name: values[index % len(values)] for name, values in results.items() if values}


class _Trial:
    def __init__(
        self, machine: Machine, answers: Mapping[str, int], watched: Collection[int], deadline: Deadline
    ) -> None:
        self._machine = machine
        self._answers = answers
        self._watched = watched
        self._deadline = deadline
        self._memory = Memory(machine.addresses)
        self._random = Random(0)
        self._done: dict[str, Buffers] = {}
        self._depth = 0

    def compare(self, contract: Contract, example: Example) -> Shown | None:
        arguments = self._arguments(contract, example)
        for patience in _PATIENCES:
            shown, has_met = self._compare(contract, arguments, patience)
            if shown or not has_met:
                return shown
        return None

    def _compare(
        self, contract: Contract, arguments: Sequence[int], patience: int
    ) -> tuple[Shown | None, bool]:
        buffers = Buffers(contract, arguments, self._memory)
        trace: list[Observation] = []
        released: list[bytes] = []

        def record(seen: Observation) -> None:
            if seen.address in self._watched:
                trace.append(seen)
                run.most_steps = min(run.most_steps, seen.steps + patience)
            if len(trace) == _MOST_OBSERVATIONS:
                raise _StopError

        def keep(content: bytes) -> bytes:
            released.append(content)
            return content

        run = Run(self._machine, self._memory.copy(), self._answers, Random(1).randbytes, self._deadline)
        run.observe, run.release = record, keep
        with suppress(_StopError, UnsupportedError):
            run.call(contract.signature.name, arguments)
        for draw in (Random(2).randbytes, bytes, lambda size: b"\xff" * size) if trace else ():
            memory = self._memory.copy()
            others = _redrawn(contract, arguments, buffers, memory, draw)
            inputs = _witness(contract, arguments, self._memory), _witness(contract, others, memory)
            follower = _Follower(trace, released, self._watched)
            run = Run(self._machine, memory, self._answers, draw, self._deadline)
            run.observe, run.release = follower.observe, follower.release
            with suppress(_StopError, UnsupportedError):
                run.call(contract.signature.name, others)
            if follower.difference:
                return Shown(follower.difference, inputs, self._answers, follower.is_forced), True
        return None, bool(trace)

    def _arguments(self, contract: Contract, example: Example) -> list[int]:
        parameters, words = contract.signature.parameters, {}
        for parameter in parameters:
            if isinstance(parameter.type, IntegerType):
                given = example.get(parameter.name, _USUAL_NUMBER)
                number = self._memory.word(self._output(given)) if isinstance(given, Output) else given
                assert isinstance(number, int)
                words[parameter.name] = number % (1 << self._machine.program.architecture.address_bits)
        for name, region in contract.regions(dict(words)).items():
            if not region.pointer:
                given = example.get(name, ())
                if isinstance(given, Output):
                    words[name] = self._output(given)
                    # A structure is made by a function that hands back its address.
                    if self._done[given.function].place(Span(given.parameter))[1] < size_of(region):
                        words[name] = self._memory.word(words[name])
                elif not isinstance(given, int):
                    words[name] = self._buffer(region, given)
        return [words.get(parameter.name, 0) for parameter in parameters]

    def _buffer(self, region: Region, given: Sequence[int]) -> int:
        """What no example gives is random, or zero in a buffer that holds anything public."""
        address, element = self._memory.allocate(size_of(region)), region.element
        content = b"".join(
            (number % (1 << element.bits)).to_bytes(element.size, "little") for number in given
        )
        self._memory.write(
            address, content if given or region.public else self._random.randbytes(size_of(region))
        )
        return address

    def _output(self, output: Output) -> int:
        if output.function not in self._done:
            self._depth += 1
            if self._depth > _DEEPEST_EXAMPLE or output.function not in self._machine.program.image.symbols:
                raise UnsupportedError(f"the example of {output.function} cannot be run")
            contract = self._machine.contracts[output.function]
            arguments = self._arguments(contract, contract.examples[0] if contract.examples else {})
            run = Run(self._machine, self._memory, self._answers, self._random.randbytes, self._deadline)
            run.call(output.function, arguments)
            self._done[output.function] = Buffers(contract, arguments, self._memory)
        return self._done[output.function].starts[output.parameter]


class _Follower:
    """The second run. It is given the first one's declassified values, so those explain no difference."""

    def __init__(
        self, trace: Sequence[Observation], released: Sequence[bytes], watched: Collection[int]
    ) -> None:
        self.difference: Observation | None = None
        self.is_forced = False
        self._trace = list(reversed(trace))
        self._released = iter(released)
        self._watched = watched

    def observe(self, seen: Observation) -> None:
        if seen.address in self._watched:
            expected = self._trace.pop()
            if seen != expected and seen._replace(value=expected.value) == expected:
                self.difference = seen
            if seen != expected or not self._trace:
                raise _StopError

    def release(self, content: bytes) -> bytes:
        given = next(self._released, None)
        if given is None or len(given) != len(content):
            raise _StopError
        self.is_forced |= given != content
        return given


def _redrawn(
    contract: Contract,
    arguments: Sequence[int],
    buffers: Buffers,
    memory: Memory,
    draw: Callable[[int], bytes],
) -> list[int]:
    """Replaces every secret input in the memory, and gives the arguments with the same done to them."""
    regions = [region for region in buffers.regions.values() if region.direction is not Direction.OUT]
    public = [place for region in regions for place in map(buffers.place, region.public) if place[1]]
    kept = [(address, memory.read(address, size)) for address, size in public]
    for address, size in (buffers.place(Span(region.name)) for region in regions):
        if size:
            memory.write(address, draw(size))
    for address, content in kept:
        memory.write(address, content)
    return [
        int.from_bytes(draw(p.type.size), "little")
        if isinstance(p.type, IntegerType) and not p.public and p.name not in contract.size_parameters
        else word
        for p, word in zip(contract.signature.parameters, arguments, strict=True)
    ]


def _witness(contract: Contract, arguments: Sequence[int], memory: Memory) -> Witness:
    buffers = Buffers(contract, arguments, memory)
    parameters: dict[str, int | tuple[int, ...]] = dict(buffers.scalars)
    for name, region in buffers.regions.items():
        (address, size), step = buffers.place(Span(name)), region.element.size
        if size and region.direction is not Direction.OUT:
            elements = (memory.read(at, step) for at in range(address, address + size, step))
            parameters[name] = tuple(int.from_bytes(element, "little") for element in elements)
    return Witness({}, {}, parameters)
