"""What an instruction's meaning may do. Executors and analyses each supply one of these."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from burnish.errors import UnsupportedError
from burnish.term import Value


@dataclass(frozen=True, slots=True)
class Reference:
    """The address of `symbol`, plus `addend`. With no symbol, the address `addend` of the loaded image."""

    symbol: str
    addend: int = 0

    def __str__(self) -> str:
        if not self.symbol:
            return hex(self.addend)
        return f"{self.symbol}{self.addend:+}" if self.addend else self.symbol


class Machine(ABC):
    """Registers hold unsigned values as wide as their bank, and memory is little-endian.

    A register is named in full (`x3`, `v0`, `sp`, `C`, or the symbolic `x<acc>`). A meaning that writes
    part of one reads it first, and every meaning finishes its reads before its first write.
    """

    @abstractmethod
    def read(self, register: str) -> Value: ...

    @abstractmethod
    def write(self, register: str, value: Value) -> None: ...

    def read_to_merge(self, register: str) -> Value:
        """Read a register only to keep its upper half through a write of the lower."""
        return self.read(register)

    def write_lazily(self, register: str, compute: Callable[[], Value]) -> None:
        """Write a value that is seldom read, such as a flag. `compute` must not use the machine."""
        self.write(register, compute())

    def settled(self, value: Value, likely: int, what: str) -> int:
        """The number that a value is, where the shape of a meaning depends on it, as on a count of lanes.

        A machine that does not follow values may give `likely`.
        """
        if not isinstance(value, int):
            raise UnsupportedError(f"{what} is not a known number here")
        return value

    def follows_unknown_count(self, *, likely_fixed: bool) -> bool:
        """Whether a meaning may work on as many elements as there could be, and use `touch_only`."""
        return False

    def touch_only(self, start: Value, size: Value) -> None:
        """Of this instruction's accesses, only these bytes are real. The others are stored as they were."""
        raise NotImplementedError

    def chosen(self, bits: int, *arguments: Value) -> Value:
        """A value that the core chooses, and chooses again for the same arguments. Most choose the first."""
        return self.undefined(bits)

    @abstractmethod
    def load(self, address: Value, size: int) -> Value: ...

    @abstractmethod
    def store(self, address: Value, size: int, value: Value) -> None: ...

    @abstractmethod
    def require_aligned(self, address: Value, alignment: int) -> None:
        """The instruction faults unless the address is a multiple of `alignment`."""

    @abstractmethod
    def leak(self, *values: Value) -> None:
        """The instruction's time, or the cache's state, depends on these values."""

    @abstractmethod
    def undefined(self, bits: int) -> Value:
        """A value that the architecture leaves open."""

    @abstractmethod
    def address_of(self, reference: Reference) -> Value: ...

    @abstractmethod
    def jump(self, target: Reference | Value, condition: Value = 1) -> None:
        """Continue at the target if the condition is 1."""

    @abstractmethod
    def call(self, target: Reference | Value) -> Value:
        """Continue at the target. Gives the return address, for the meaning to put where it belongs."""

    @abstractmethod
    def return_to(self, address: Value) -> None: ...

    @abstractmethod
    def trap(self) -> None:
        """Stop with an exception."""
