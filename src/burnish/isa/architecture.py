"""Everything that the layers above may know about an instruction set."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

from burnish.isa.instruction import Instruction
from burnish.isa.machine import Reference
from burnish.isa.modes import Modes
from burnish.isa.stack import Stack


@dataclass(frozen=True, slots=True)
class Bank:
    """Registers of one width. A symbolic register of this bank is named `name<...>`."""

    name: str
    bits: int
    registers: tuple[str, ...]


@dataclass(frozen=True)
class Abi:
    """The calling convention. A mapping gives the number of low bits that count in each register."""

    integer_arguments: tuple[str, ...]
    # Every register that a function of unknown signature may read.
    arguments: tuple[str, ...]
    # What a function of unknown signature may return. The first holds an integer result.
    results: Mapping[str, int]
    preserved: Mapping[str, int]
    # Never to be taken as scratch, even when the code has saved them.
    reserved: frozenset[str]
    stack_pointer: str
    frame_pointer: str
    link_register: str | None
    stack_alignment: int
    red_zone: int
    # A narrow argument or result is extended to 32 bits as its type says, and from there with its sign.
    widens: bool = False
    # What the linker's stubs change on the way to a function.
    stub_scratch: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Constraints:
    """What an instruction's encoding demands of the registers in its slots."""

    # Slot -> the only registers that fit, where that is not the whole bank.
    allowed: Mapping[int, tuple[str, ...]]
    # Runs of slots that take consecutive registers, wrapping at the end of the bank.
    consecutive: tuple[tuple[int, ...], ...]
    # Pairs of slots that must not name the same register.
    distinct: tuple[tuple[int, int], ...]
    # Slot -> the registers that make the encoding a byte longer there. One may be listed twice.
    longer: Mapping[int, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Addressing:
    """An instruction that uses a register as a base plus constants, and in no other way.

    It accesses memory at `register + offset` (or nowhere, if `offset` is None), and then leaves
    `register + step` in the register. So `ldr q0, [x1], #16` is (x1, 0, 16), `ldr q0, [x1, #16]!` is
    (x1, 16, 16), and `subs x1, x1, #4` is (x1, None, -4). Where an address has an index,
    that is the register, and the offset is in units of its scale.
    """

    register: str
    offset: int | None
    step: int
    # The step wraps at this many bits.
    bits: int


class Names(Protocol):
    """What the names in an operand stand for, at one place in a source file."""

    def register_alias(self, name: str) -> str | None:
        """The register's own spelling, such as `w5`, if the name is an alias."""

    def value(self, expression: str) -> int | Reference:
        """The value of an expression. Raises InputError or UnsupportedError if it has none."""


class Division(NamedTuple):
    # Goes to `single` if the count is 0 or 1, which both mean one trip.
    if_last: list[Instruction]
    # Goes to `whole` if the factor divides the count.
    if_multiple: list[Instruction]
    divide: Instruction


class Architecture(ABC):
    name: str
    # For the assembler: the LLVM triple, and flags that enable every extension in the table.
    triple: str
    assembler_flags: tuple[str, ...]
    address_bits: int
    banks: tuple[Bank, ...]
    abi: Abi
    stack: Stack
    # The vocabulary of CPU models.
    kinds: frozenset[str]
    traits: frozenset[str]
    features: frozenset[str]
    # The most alignment that a plain load or store can demand of data.
    strictest_alignment = 1
    # The core itself keeps the stack pointer a multiple of this, whatever the calling convention.
    stack_pointer_granule = 1
    modes: Modes | None = None
    # Where cores differ in the bits of a vector register: those that a verdict on vector code is to cover.
    vector_lengths: tuple[int, ...] = ()

    @cached_property
    def _banks_by_name(self) -> dict[str, Bank]:
        return {name: bank for bank in self.banks for name in (*bank.registers, f"{bank.name}<")}

    @cached_property
    def register_bits(self) -> Mapping[str, int]:
        """Every register and flag, and its width."""
        return {register: bank.bits for bank in self.banks for register in bank.registers}

    @property
    def pushed_by_call(self) -> int:
        """The bytes of return address that lie between a callee's stack pointer and its caller's."""
        return 0 if self.abi.link_register else self.address_bits // 8

    def bank_of(self, register: str) -> Bank:
        return self._banks_by_name[register[: register.find("<") + 1] or register]

    @abstractmethod
    def register_named(self, spelling: str) -> str | None:
        """The register that a spelling such as `W5`, `q3` or `lr` is a view of."""

    @abstractmethod
    def parse(self, text: str, names: Names | None = None) -> Instruction:
        """Read one instruction, as a person or the decoder wrote it.

        Without `names`, an expression is a number or `symbol+number`. Raises UnsupportedError if the
        table has no such form: only the assembler can tell a misspelling from an instruction we lack.
        """

    @abstractmethod
    def constraints(self, instruction: Instruction) -> Constraints: ...

    @abstractmethod
    def addressing(self, instruction: Instruction) -> Addressing | None: ...

    @abstractmethod
    def readdress(self, instruction: Instruction, offset: int | None, step: int) -> Instruction | None:
        """An instruction that has `addressing`, with other constants. None if nothing encodes them."""

    @abstractmethod
    def retarget(self, branch: Instruction, label: str, *, invert: bool = False) -> Instruction:
        """A direct branch to another label, and with `invert`, on the opposite condition."""

    @abstractmethod
    def jump(self, label: str) -> Instruction: ...

    def counted_down(self, branch: Instruction, trips: int) -> Instruction | None:
        """For a branch that steps a counter of its own: what taking it so many times does to that."""
        return None

    def recounted(self, setter: Instruction, step: Instruction) -> Instruction | None:
        """One instruction for two, if the first sets a constant count and the second is `counted_down`."""
        return None

    def dividing(self, branch: Instruction, factor: int, single: str, whole: str) -> Division | None:
        """For a branch that counts, how to run its loop by `factor` trips a pass. It may set the flags."""
        return None

    def leaving(self, branch: Instruction, label: str) -> list[Instruction]:
        """Goes to the label where a loop's test would not branch. If that counts, flags may change."""
        return [self.retarget(branch, label, invert=True)]

    def spelt_out(self, registers: str) -> list[str] | None:
        """The registers of a name or a range such as `x5-x9`, if ranges do not follow the order of banks."""
        return None

    def at_vector_length(self, bits: int) -> Architecture:
        return self

    def split(self, instruction: Instruction) -> list[Instruction] | None:
        """Single accesses that do what one of several registers does, where rules cannot spell that."""
        return None

    def in_syntax(self, instruction: Instruction, syntax: str) -> Instruction:
        """The same instruction, printed as "att" or "intel" where the architecture has both."""
        return instruction

    def spelt_in_bytes(self, code: bytes) -> Instruction | None:
        """A landing pad or a return that sources give as data, for the sake of old assemblers."""
        return None

    def landings(self, instruction: Instruction) -> frozenset[str]:
        """Which of an indirect "call" and "jump" may come to this instruction, where the core checks that."""
        return frozenset()

    def copy_plus(self, destination: str, source: str, amount: int) -> Instruction | None:
        """Sets an address register to another plus a constant, and leaves the flags alone."""
        return None
