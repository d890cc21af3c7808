"""Straight runs of instructions, each turned once into terms over the registers that it starts with.

Working on a whole run lets the term graph cancel `xor r, r`, see through shuffles, tie a branch to the
comparison before it, and skip flags that nothing reads.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from burnish.errors import UnsupportedError
from burnish.execute.memory import CHOSEN
from burnish.execute.program import Program
from burnish.isa import Flow, Machine, Reference
from burnish.prove.timing.memos import Memo, private_memo, word_memo
from burnish.prove.timing.narrowing import cone_of
from burnish.prove.timing.repeats import repeated_copy_at
from burnish.term import Op, Term, Value, apply, low, postorder, variable


class Event(NamedTuple):
    """A load into the variable `value`, a store of it, or with no address, an operand that timing shows."""

    place: int
    # The terms to evaluate first.
    terms: list[Memo]
    address: Value | None
    size: int
    value: Value
    is_store: bool = False
    # With no address: the number that the value was taken to be, and what it is.
    assumed: tuple[int, str] | None = None


@dataclass(eq=False)
class Block:
    # The variables: registers on entry, addresses of symbols, and the address that a call returns to.
    reads: dict[str, Term] = field(default_factory=dict)
    references: dict[Term, Reference] = field(default_factory=dict)
    undefined: list[Term] = field(default_factory=list)
    return_address: Term | None = None
    events: list[Event] = field(default_factory=list)
    # The terms to evaluate after the events.
    terms: list[Memo] = field(default_factory=list)
    writes: dict[str, Value] = field(default_factory=dict)
    length: int = 0
    # How it ends: the last instruction's address, the next one's, and where else control may go.
    last: int = 0
    following: int = 0
    flow: Flow = Flow.NEXT
    target: Reference | Value = 0
    condition: Value = 1
    # For each selection: the cone of its condition, and the words that narrowing has given it.
    selections: dict[Term, tuple[list[Term], Memo]] = field(default_factory=dict)

    def value_of(self, register: str) -> Value:
        """What it holds at the end, or 0 if the block leaves it alone."""
        return self.writes.get(register, self.reads.get(register, 0))

    @cached_property
    def results(self) -> list[Term]:
        """The terms that registers and memory are given, and those under them."""
        return postorder([*self.writes.values(), *(event.value for event in self.events)])

    @cached_property
    def cone(self) -> list[Term]:
        return cone_of(self.condition)

    @cached_property
    def difference(self) -> Value | None:
        """The value, or the bit of a register, that the branch only tests for zero."""
        test = self.condition
        while isinstance(test, Term):
            terms = [arg for arg in test.args if isinstance(arg, Term)]
            if test.op is Op.IS_ZERO:
                return test.args[0]
            if test.op is Op.SLICE and terms[0].op is Op.VARIABLE:
                return test
            test = terms[0] if len(terms) == 1 and terms[0].highest == 1 else 0
        return None

    @cached_property
    def branch_memo(self) -> Memo:
        """For what each outcome of the condition shows."""
        assert isinstance(self.condition, Term)
        return private_memo(self.condition, [*self.cone, *self.after_cone])

    @cached_property
    def tested(self) -> list[Term]:
        """The variables near the condition, other than flags."""
        return [term for term in self.cone if term.op is Op.VARIABLE and term.highest > 1]

    @cached_property
    def after_cone(self) -> list[Term]:
        """The terms that new values are made of, and that narrowing may improve."""
        touched, terms = set(self.cone), []
        for term in self.results:
            if any(arg in touched for arg in term.args):
                touched.add(term)
                terms.append(term)
        return terms


def block_at(program: Program, start: int, stops: Container[int]) -> Block:
    """The instructions from `start`, up to one that leaves or to one of the `stops`."""
    recorder = _Recorder(program)
    block = recorder.block
    block.following = start
    while block.flow is Flow.NEXT and (block.following == start or block.following not in stops):
        block.last = block.following
        block.length += 1
        try:
            step = program.step_at(block.last)
        except UnsupportedError:
            copy = repeated_copy_at(program.image, block.last)
            if copy is None or not copy.execute(recorder):
                raise
            block.following = copy.following
        else:
            block.following = step.following
            step.instruction.execute(recorder)
    return recorder.finish()


class _Recorder(Machine):
    def __init__(self, program: Program) -> None:
        self.block = Block()
        self._architecture = program.architecture
        self._written: dict[str, Value | Callable[[], Value]] = {}
        self._planned: set[Term] = set()
        self._variables = 0

    def finish(self) -> Block:
        block = self.block
        block.writes = {register: self.read(register) for register in list(self._written)}
        target = [] if isinstance(block.target, Reference) else [block.target]
        block.terms = self._plan([*block.writes.values(), block.condition, *target])
        return block

    def read(self, register: str) -> Value:
        if register not in self._written:
            bits = self._architecture.bank_of(register).bits
            return self.block.reads.setdefault(register, variable(("timing", register), bits))
        value = self._written[register]
        if callable(value):
            value = self._written[register] = value()
        return value

    def write(self, register: str, value: Value) -> None:
        self._written[register] = value

    def write_lazily(self, register: str, compute: Callable[[], Value]) -> None:
        self._written[register] = compute

    def settled(self, value: Value, likely: int, what: str) -> int:
        if isinstance(value, int):
            return value
        self.block.events.append(
            Event(self.block.last, self._plan([value]), None, 0, value, assumed=(likely, what))
        )
        return likely

    def follows_unknown_count(self, *, likely_fixed: bool) -> bool:
        return not likely_fixed

    def touch_only(self, start: Value, size: Value) -> None:
        self.leak(size)

    def chosen(self, bits: int, *arguments: Value) -> Value:
        if all(isinstance(argument, int) for argument in arguments):
            return self.undefined(bits)
        return low(apply(CHOSEN, *arguments), bits)

    def load(self, address: Value, size: int) -> Value:
        value = self._fresh(8 * size)
        self.block.events.append(Event(self.block.last, self._plan([address]), address, size, value))
        return value

    def store(self, address: Value, size: int, value: Value) -> None:
        terms = self._plan([address, value])
        self.block.events.append(Event(self.block.last, terms, address, size, value, is_store=True))

    def require_aligned(self, address: Value, alignment: int) -> None:
        pass

    def leak(self, *values: Value) -> None:
        self.block.events += [Event(self.block.last, self._plan([v]), None, 0, v) for v in values]

    def undefined(self, bits: int) -> Value:
        self.block.undefined.append(self._fresh(bits))
        return self.block.undefined[-1]

    def address_of(self, reference: Reference) -> Value:
        address = variable(("timing", reference), self._architecture.address_bits)
        self.block.references[address] = reference
        return address

    def jump(self, target: Reference | Value, condition: Value = 1) -> None:
        self.block.flow, self.block.target, self.block.condition = Flow.JUMP, target, condition

    def call(self, target: Reference | Value) -> Value:
        self.block.flow, self.block.target = Flow.CALL, target
        self.block.return_address = self._fresh(self._architecture.address_bits)
        return self.block.return_address

    def return_to(self, address: Value) -> None:
        self.block.flow, self.block.target = Flow.RETURN, address

    def trap(self) -> None:
        self.block.flow = Flow.TRAP

    def _fresh(self, bits: int) -> Term:
        self._variables += 1
        return variable(("timing", self._variables), bits)

    def _plan(self, values: Iterable[Value]) -> list[Memo]:
        terms = postorder(values, self._planned)
        self._planned.update(terms)
        return [word_memo(term) for term in terms if term.op is not Op.VARIABLE]
