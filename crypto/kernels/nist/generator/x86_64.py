"""The machines of x86-64. An operand is a symbolic register or memory."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations, count, groupby, pairwise, product

from machine import FRAME, WORD_BITS, WORD_BYTES, Call, Machine, Number, Place, Word
from x86_64_listing import Code, at, function, op, saving

_ARGUMENTS = ("rdi", "rsi", "rdx")
_LONG = 200
_SYMBOLIC = re.compile(r"r<\w+>")
_COPY = re.compile(r" +mov +(r<\w+>), (r<\w+>)")


class Baseline(Machine):
    """With the instructions that every x86-64 CPU has."""

    # A longer one does not fit in the registers, so its product is summed by columns.
    _LONGEST_ROW = 6

    def __init__(self) -> None:
        self._lines = [op(".intel_syntax", "noprefix"), op(".text")]
        self._code: list[str] = []
        self._serials = count()
        self._constants: dict[int, str] = {}

    @contextmanager
    def function(self, name: str, contract: str) -> Iterator[None]:
        self._code = []
        yield
        code = list(_without_last_copies(self._code))
        # Products need rdx, and a long one needs rdi more than its result does.
        is_moved = {"rdi": len(code) > _LONG, "rsi": False, "rdx": any("mul" in line for line in code)}
        for register in _ARGUMENTS:
            pointer = f"r<{register}>"
            if not is_moved[register]:
                code = [line.replace(pointer, register) for line in code]
            elif any(pointer in line for line in code):
                code.insert(0, op("mov", pointer, register))
        self.define(name, contract, iter(code))

    def define(self, name: str, contract: str, body: Code) -> None:
        self._lines += ["", "/*@", contract, "*/", *list(function(name, body))[1:]]

    def caller(self, name: str, contract: str, calls: Sequence[Call], frame_words: int) -> None:
        kept = ("rbx", "rbp")
        # With the return address and the saved registers, an even number of words.
        frame = WORD_BYTES * (frame_words | 1)

        def body() -> Code:
            yield op("sub", "rsp", frame)
            yield from (op("mov", *pair) for pair in zip(kept, _ARGUMENTS, strict=False))
            for callee, places in calls:
                for register, (argument, start) in zip(_ARGUMENTS, places, strict=False):
                    base = "rsp" if argument == FRAME else kept[argument]
                    yield (
                        op("lea", register, at(base, WORD_BYTES * start))
                        if start
                        else op("mov", register, base)
                    )
                yield op("call", callee)
            yield op("add", "rsp", frame)

        self.define(name, contract, saving(kept, body()))

    def text(self) -> str:
        data = [f"{label}: .quad {value:#x}" for value, label in self._constants.items()]
        return "\n".join(self._lines + ["", op(".section", ".rodata"), op(".p2align", 3)] * bool(data) + data)

    def load(self, place: Place, limbs: int) -> list[str]:
        base = f"r<{_ARGUMENTS[place.argument]}>"
        return [f"qword ptr {at(base, WORD_BYTES * (place.start + index))}" for index in range(limbs)]

    def store(self, place: Place, x: Number) -> None:
        for target, word in zip(self.load(place, len(x)), x, strict=True):
            self._emit("mov", target, word)

    def add(self, x: Number, y: Number, *, plus_one: bool = False) -> list[Word]:
        total = self._copies(x)
        if plus_one:
            self._emit("stc")
        return self._chain("adc" if plus_one else "add", "adc", total, y)

    def subtract(self, x: Number, y: Number) -> list[Word]:
        if x == [0]:
            return [self._changed("neg", y[0])]
        return self._chain("sub", "sbb", self._copies(x), y)

    def borrow_mask(self) -> Word:
        self._emit("sbb", mask := self._fresh(), mask)
        return mask

    def choose(self, if_borrowed: Number, otherwise: Number) -> list[Word]:
        chosen = self._copies(otherwise)
        for target, word in zip(chosen, if_borrowed, strict=True):
            self._emit("cmovc", target, word)
        return chosen

    def mask(self, x: Word, bits: int) -> Word:
        if bits == 2**32 - 1 and _SYMBOLIC.fullmatch(str(x)):
            self._emit("mov", f"{(low := self._fresh())}d", f"{x}d")
            return low
        return self._changed("and", x, self._operand(bits))

    def shift(self, x: Word, places: int) -> Word:
        return self._changed("shl" if places > 0 else "shr", x, abs(places))

    def shift_down(self, x: Number, places: int) -> list[Word]:
        words = self._copies(x)
        for word, above in pairwise(words):
            self._emit("shrd", word, above, places)
        self._emit("shr", words[-1], places)
        return words

    def low_product(self, x: Word, factor: int) -> Word:
        return self._changed("imul", x, self._stored(factor))

    def halves(self, x: Number, factor: Word) -> list[Number]:
        return [self.add_row([], [word], factor) for word in x]

    def add_row(self, total: Number, x: Number, factor: Word) -> list[Word]:
        row: list[Word] = []
        carry: list[Word] = []
        factor = self._copy(factor)
        for index, word in enumerate(x):
            self._multiply(word, factor)
            for addend in [*total[index : index + 1], *carry]:
                self._chain("add", "adc", ["rax", "rdx"], [addend])
            row.append(self._copy("rax"))
            carry = [self._copy("rdx")]
        return [*row, *carry]

    def double_and_add_squares(self, cross: Number, x: Number) -> list[Word]:
        """The high half of a square is never all ones, so it has room for a carry."""
        doubled = self._copies([*cross, 0])
        self._chain("add", "adc", doubled, doubled[:-1])
        self._multiply(x[0], "rax")
        wide, carry = [self._copy("rax"), *doubled], self._copy("rdx")
        for index in range(1, len(x)):
            self._multiply(x[index], "rax")
            self._chain("add", "adc", [*wide[2 * index - 1 : 2 * index + 1], "rdx"], [carry, "rax"])
            carry = self._copy("rdx")
        self._emit("add", wide[-1], carry)
        return wide

    def product(self, x: Number, y: Number) -> list[Word]:
        if len(x) <= self._LONGEST_ROW:
            return super().product(x, y)
        return self._by_columns(x, y, product(range(len(x)), range(len(y))))

    def square(self, x: Number) -> list[Word]:
        if len(x) <= self._LONGEST_ROW:
            return super().square(x)
        return self.double_and_add_squares(self._by_columns(x, x, combinations(range(len(x)), 2)), x)

    def _by_columns(self, x: Number, y: Number, pairs: Iterable[tuple[int, int]]) -> list[Word]:
        """The sum of x[i] y[j] for these pairs, from the lowest word that they reach."""
        wide: list[Word] = []
        total = self._copies([0, 0])
        for _, column in groupby(sorted(pairs, key=sum), sum):
            total.append(self._copy(0))
            for i, j in column:
                self._multiply(x[i], y[j])
                self._chain("add", "adc", total, ["rax", "rdx"])
            wide.append(total.pop(0))
        return [*wide, total[0]]

    def _multiply(self, x: Word, y: Word) -> None:
        self._emit("mov", "rax", self._operand(x))
        self._emit("mul", y)

    def _emit(self, mnemonic: str, *operands: Word) -> None:
        self._code.append(op(mnemonic, *operands))

    def _fresh(self) -> str:
        return f"r<t{next(self._serials)}>"

    def _stored(self, word: Word) -> str:
        if isinstance(word, str):
            return word
        return f"qword ptr [rip + {self._constants.setdefault(word, f'.Lconstant{len(self._constants)}')}]"

    def _operand(self, word: Word) -> Word:
        if isinstance(word, int) and (signed := word - (word >> 63 << WORD_BITS)) in range(-(2**31), 2**31):
            return signed
        return self._stored(word)

    def _copy(self, word: Word) -> str:
        self._emit("mov", register := self._fresh(), self._operand(word))
        return register

    def _copies(self, x: Number) -> list[Word]:
        return [self._copy(word) for word in x]

    def _changed(self, mnemonic: str, x: Word, *operands: Word) -> str:
        self._emit(mnemonic, result := self._copy(x), *operands)
        return result

    def _chain(self, first: str, later: str, targets: list[Word], y: Number) -> list[Word]:
        for index, target in enumerate(targets):
            self._emit(later if index else first, target, self._operand(y[index]) if index < len(y) else 0)
        return targets


class Adx(Baseline):
    """With mulx, whose low halves ride on the carry flag and whose high halves on the overflow flag."""

    has_cheap_products = True
    _LONGEST_ROW = 9

    def halves(self, x: Number, factor: Word) -> list[Number]:
        self._emit("mov", "rdx", factor)
        return [self._times(word) for word in x]

    def add_row(self, total: Number, x: Number, factor: Word) -> list[Word]:
        self._emit("mov", "rdx", factor)
        if not total:
            row = self._times(x[0])
            for index, word in enumerate(x[1:]):
                low, high = self._times(word)
                self._emit("adc" if index else "add", row[-1], low)
                row.append(high)
            return row[:-1] + self._chain("adc", "adc", row[-1:], []) if x[1:] else row
        if not x[1:]:
            return self._chain("add", "adc", self._times(x[0]), total)
        row = self._copies(total)
        self._clear_flags()
        for index, word in enumerate(x):
            low, high = self._times(word)
            self._emit("adcx", row[index], low)
            self._emit("adox", *((row[index + 1], high) if index + 1 < len(x) else (high, self._stored(0))))
        self._emit("adc", high, 0)
        return [*row, high]

    def double_and_add_squares(self, cross: Number, x: Number) -> list[Word]:
        wide: list[Word] = []
        self._clear_flags()
        for word in x:
            self._emit("mov", "rdx", word)
            for half in self._times("rdx"):
                if 0 < len(wide) <= len(cross):
                    self._emit("adcx", doubled := self._copy(cross[len(wide) - 1]), doubled)
                    self._emit("adox", half, doubled)
                wide.append(half)
        self._emit("adox", wide[-1], self._stored(0))
        self._emit("adc", wide[-1], 0)
        return wide

    def _times(self, word: Word) -> list[Word]:
        low, high = self._fresh(), self._fresh()
        self._emit("mulx", high, low, self._stored(word))
        return [low, high]

    def _clear_flags(self) -> None:
        self._emit("xor", f"{(unused := self._fresh())}d", f"{unused}d")


def _without_last_copies(code: Sequence[str]) -> Code:
    """An instruction may overwrite a register that nothing reads later, and so needs no copy of it."""
    last = {name: index for index, line in enumerate(code) for name in _SYMBOLIC.findall(line)}
    heirs: dict[str, str] = {}
    for index, line in enumerate(code):
        if (copy := _COPY.fullmatch(line)) and last[copy[2]] == index:
            heirs[copy[1]] = heirs.get(copy[2], copy[2])
        else:
            yield _SYMBOLIC.sub(lambda name: heirs.get(name[0], name[0]), line)
