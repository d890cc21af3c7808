"""AArch64 assembly text with symbolic registers, which `burnish build` allocates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count

WORD, VECTOR = 8, 16


def at(base: str, offset: int = 0) -> str:
    return f"[{base}, #{offset}]"


def low_half(register: str) -> str:
    """The 32-bit name of a general register."""
    return ("W" if register[0] == "X" else "w") + register[1:]


def whole(vector: str) -> str:
    """The name by which a vector register is loaded and stored."""
    return ("Q" if vector[0] == "V" else "q") + vector[1:]


class Listing:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._serials = count()

    def emit(self, mnemonic: str, *operands: str | int) -> None:
        spelt = (f"#{operand}" if isinstance(operand, int) else operand for operand in operands)
        self.lines.append(f"    {mnemonic:7} {', '.join(spelt)}".rstrip())

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")

    def word(self) -> str:
        return f"X<word{next(self._serials)}>"

    def vector(self) -> str:
        return f"V<lanes{next(self._serials)}>"

    def compute(self, mnemonic: str, *operands: str | int) -> str:
        """The result, in a new general register."""
        self.emit(mnemonic, result := self.word(), *operands)
        return result

    def constant(self, value: int) -> str:
        """A number of up to 64 bits, in a new general register."""
        result = self.compute("mov", value & 0xFFFF)
        for place in range(16, value.bit_length(), 16):
            self.emit("movk", result, value >> place & 0xFFFF, f"lsl #{place}")
        return result

    def compute_half(self, mnemonic: str, *operands: str | int) -> str:
        """As `compute`, on 32 bits."""
        halves = (low_half(str(each)) if str(each)[0] in "Xx" else each for each in operands)
        self.emit(mnemonic, low_half(result := self.word()), *halves)
        return result

    def compute_lanes(self, mnemonic: str, shape: str, *operands: str | int, into: str = "") -> str:
        """The result, in a new vector register. Vector operands that have no shape get the result's."""
        result = into or self.vector()
        shaped = (
            f"{each}.{shape}" if str(each)[0] in "Vv" and "." not in str(each) else each
            for each in (result, *operands)
        )
        self.emit(mnemonic, *shaped)
        return result

    def load_vector(self, address: str, view: str = "Q") -> str:
        result = self.vector()
        self.emit("ldr", view + result[1:], address)
        return result

    def store_vector(self, vector: str, address: str) -> None:
        self.emit("str", whole(vector), address)

    def load_words(self, base: str, offset: int, number: int) -> list[str]:
        words = [self.word() for _ in range(number)]
        for index in range(0, number - 1, 2):
            self.emit("ldp", *words[index : index + 2], at(base, offset + WORD * index))
        if number % 2:
            self.emit("ldr", words[-1], at(base, offset + WORD * (number - 1)))
        return words

    def store_words(self, base: str, offset: int, words: Sequence[str]) -> None:
        for index in range(0, len(words), 2):
            pair = words[index : index + 2]
            self.emit("stp" if pair[1:] else "str", *pair, at(base, offset + WORD * index))

    @contextmanager
    def loop(self, trips: int) -> Iterator[None]:
        """It leaves the flags alone."""
        label, counter = f".Lloop{next(self._serials)}", self.compute("mov", trips)
        self.label(label)
        yield
        self.emit("sub", counter, counter, 1)
        self.emit("cbnz", counter, label)

    @contextmanager
    def function(self, name: str, frame: int = 0, contract: str = "") -> Iterator[None]:
        """Burnish saves whatever callee-saved registers it gives to symbolic ones."""
        self.lines += ["", "/*@", contract, "*/"] if contract else [""]
        directives = [".text", ".p2align 4", f".globl {name}", f".hidden {name}", f".type {name}, %function"]
        self.lines += [f"    {directive}" for directive in directives]
        self.label(name)
        self.emit("hint", "#34 // bti c")
        if frame:
            self.emit("sub", "sp", "sp", frame)
        yield
        if frame:
            self.emit("add", "sp", "sp", frame)
        self.emit("ret")
        self.lines.append(f"    .size {name}, . - {name}")

    @contextmanager
    def caller(self, name: str, saved: Sequence[str], scratch: int, contract: str = "") -> Iterator[None]:
        """A function that makes calls. It has `scratch` bytes at the stack pointer."""
        saved = ["x29", "x30", *saved]
        with self.function(name, scratch + WORD * len(saved), contract):
            self.store_words("sp", scratch, saved)
            self.emit("add", "x29", "sp", scratch)
            yield
            for index in range(0, len(saved), 2):
                self.emit("ldp", *saved[index : index + 2], at("sp", scratch + WORD * index))

    def copy(self, *targets_and_sources: tuple[str, str]) -> None:
        for pair in targets_and_sources:
            self.emit("mov", *pair)
