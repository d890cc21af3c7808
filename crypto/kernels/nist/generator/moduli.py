"""Arithmetic modulo each prime, on any machine. Every operand and every result is below the prime."""

from __future__ import annotations

from machine import ONES, WORD_BITS, Machine, Number, Word, words_of


class Modulus:
    """Any odd one, in Montgomery's form."""

    def __init__(self, machine: Machine, prime: int) -> None:
        self.machine, self.prime = machine, prime
        self.limbs = -(-prime.bit_length() // WORD_BITS)
        self._words = words_of(prime, self.limbs)

    def add(self, x: Number, y: Number) -> Number:
        total = self.machine.add([*x, 0], y)
        return self.machine.choose(total[:-1], self.machine.subtract(total, self._words)[:-1])

    def subtract(self, x: Number, y: Number) -> Number:
        difference = self.machine.subtract(x, y)
        return self.machine.add(difference, self._masked(self.machine.borrow_mask()))

    def three_halves(self, x: Number) -> Number:
        machine = self.machine
        (if_odd,) = machine.subtract([0], [machine.mask(x[0], 1)])
        return self.add(machine.half_sum(x, self._masked(if_odd)), x)

    def multiply(self, x: Number, y: Number) -> Number:
        return self.reduce(self.machine.product(x, y))

    def square(self, x: Number) -> Number:
        return self.reduce(self.machine.square(x))

    def reduce(self, wide: Number) -> Number:
        """The low half is divided by itself, and then is at most the prime. So no carry runs far."""
        low = wide[: self.limbs]
        for _ in range(self.limbs):
            low = self._divide_by_word(low)
        return self.add(low, wide[self.limbs :])

    def _divide_by_word(self, x: Number) -> Number:
        """Adds the multiple of the prime that clears the lowest word, and drops that word."""
        multiple = self.machine.low_product(x[0], -pow(self.prime, -1, ONES + 1) & ONES)
        return self.machine.add_row(x, self._words, multiple)[1:]

    def _masked(self, mask: Word) -> Number:
        plain: dict[int, Word] = {0: 0, ONES: mask}
        return [plain[word] if word in plain else self.machine.mask(mask, word) for word in self._words]


class P256(Modulus):
    def _divide_by_word(self, x: Number) -> Number:
        """The multiple is the lowest word itself, and p + 1 = 2^96 + 2^192 (2^64 - 2^32 + 1)."""
        machine = self.machine
        low, high = machine.gap_product(x[0])
        return machine.add([*x[1:], high], [machine.shift(x[0], 32), machine.shift(x[0], -32), low])


class P384(Modulus):
    def _divide_by_word(self, x: Number) -> Number:
        """The multiple is the lowest word times 2^32 + 1, and 2^384 - p = 2^128 + 2^96 - 2^32 + 1."""
        machine = self.machine
        (multiple,) = machine.add([machine.shift(x[0], 32)], [x[0]])
        excess = machine.add_row([], words_of(2**384 - self.prime, 2), multiple)[1:]
        return machine.subtract([*x[1:], multiple], machine.add([*excess, 0], [0, multiple]))


class P521(Modulus):
    """2^521 is worth 1, so numbers are plain."""

    _TOP_BITS = 521 % WORD_BITS

    def add(self, x: Number, y: Number) -> Number:
        """x + y + 1 reaches 2^521 just if x + y reaches p. If it does not, the 1 is taken back."""
        machine = self.machine
        total = machine.add(x, y, plus_one=True)
        total = machine.subtract(total, machine.subtract([1], [machine.shift(total[-1], -self._TOP_BITS)]))
        return self._cut(total)

    def reduce(self, wide: Number) -> Number:
        high = self.machine.shift_down(wide[self.limbs - 1 : -1], self._TOP_BITS)
        return self.add(high, self._cut(wide[: self.limbs]))

    def _cut(self, x: Number) -> Number:
        return [*x[:-1], self.machine.mask(x[-1], self._words[-1])]


# For each curve: the class and the prime of its field, and the order of its group.
CURVES: dict[str, tuple[type[Modulus], int, int]] = {
    "p256": (
        P256,
        2**256 - 2**224 + 2**192 + 2**96 - 1,
        2**256 - 2**224 + 2**192 - 0x4319055258E8617B0C46353D039CDAAF,
    ),
    "p384": (
        P384,
        2**384 - 2**128 - 2**96 + 2**32 - 1,
        2**384 - 0x389CB27E0BC8D220A7E5F24DB74F58851313E695333AD68D,
    ),
    "p521": (P521, 2**521 - 1, 2**521 - 0x5AE79787C40D069948033FEB708F65A2FC44A36477663B851449048E16EC79BF7),
}
