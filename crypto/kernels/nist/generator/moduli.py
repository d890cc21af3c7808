"""Arithmetic modulo each prime, on any machine. Every operand and every result is below the prime."""

from __future__ import annotations

from machine import ONES, WORD_BITS, Machine, Number, Word, words_of


class Modulus:
    """Any odd one, in Montgomery's form."""

    def __init__(self, machine: Machine, prime: int) -> None:
        self.machine, self.prime = machine, prime
        self.limbs = -(-prime.bit_length() // WORD_BITS)
        self._words = words_of(prime, self.limbs)
        self._inverse = pow(prime, -1, ONES + 1)

    def add(self, x: Number, y: Number) -> Number:
        total = self.machine.add([*x, 0], y)
        return self.machine.choose(total[:-1], self.machine.subtract(total, self._words)[:-1])

    def subtract(self, x: Number, y: Number) -> Number:
        difference = self.machine.subtract(x, y)
        return self.machine.add(difference, self._masked(self.machine.borrow_mask(), self.prime))

    def subtract_twice(self, x: Number, y: Number) -> Number:
        return self.subtract(self.subtract(x, y), y)

    def three_halves(self, x: Number) -> Number:
        return self.add(self._half(x), x)

    def multiply(self, x: Number, y: Number) -> Number:
        return self._reduce(self.machine.product(x, y))

    def square(self, x: Number) -> Number:
        return self._reduce(self.machine.square(x))

    def _reduce(self, wide: Number) -> Number:
        """The low half is divided by itself, and then is at most the prime. So no carry runs far."""
        low = wide[: self.limbs]
        for _ in range(self.limbs):
            multiple = self.machine.low_product(low[0], -self._inverse & ONES)
            low = self.machine.add_row(low, self._words, multiple)[1:]
        return self.add(low, wide[self.limbs :])

    def _half(self, x: Number) -> Number:
        machine = self.machine
        (if_odd,) = machine.subtract([0], [machine.mask(x[0], 1)])
        return machine.add(machine.shift_down(x, 1), self._masked(if_odd, (self.prime + 1) // 2))

    def _masked(self, mask: Word, number: int) -> Number:
        plain: dict[int, Word] = {0: 0, ONES: mask}
        words = words_of(number, self.limbs)
        return [plain[word] if word in plain else self.machine.mask(mask, word) for word in words]


class P256(Modulus):
    """p is -1 modulo 2^64, so the multiple of it that clears a word is that word."""

    def _reduce(self, wide: Number) -> Number:
        """The last multiple is taken away and not added, which leaves a number between -p and p."""
        machine, low = self.machine, wide[: self.limbs]
        for _ in range(self.limbs - 1):
            *addend, top = self._times_successor(low[0])
            low = machine.add([*low[1:], top], addend)
        (negated,) = machine.subtract([0], low[:1])
        total = machine.add([low[0], *wide[self.limbs :]], [negated, *low[1:]])[1:]
        return self.subtract(total, self._times_successor(negated))

    def _times_successor(self, word: Word) -> Number:
        """word (p + 1) / 2^64, where p + 1 = 2^96 + 2^192 (2^64 - 2^32 + 1)."""
        machine = self.machine
        if machine.has_cheap_products:
            return [half for halves in machine.halves([2**32, self._words[-1]], word) for half in halves]
        shifted = [machine.shift(word, 32), machine.shift(word, -32)]
        return [*shifted, *machine.subtract([word, word], shifted)]


class P384(Modulus):
    """Multiples of p are taken away, which leaves a number between -p and p.

    p is 2^384 - c, and c has 129 bits. So a word is cleared by adding a multiple of c to just three words,
    whose carry waits for the next round. The multiples themselves are subtracted at the end.
    """

    def multiply(self, x: Number, y: Number) -> Number:
        """A round after each row, so that the two overlap and the low words need not be kept."""
        wide: list[Word] = []
        carry: Word = 0
        for index, factor in enumerate(y):
            wide[index:] = self.machine.add_row(wide[index:], x, factor)
            wide[index : index + 3], carry = self._clear(wide[index : index + 3], carry)
        return self._finish(wide, carry)

    def _reduce(self, wide: Number) -> Number:
        wide = list(wide)
        carry: Word = 0
        for index in range(self.limbs):
            wide[index : index + 3], carry = self._clear(wide[index : index + 3], carry)
        return self._finish(wide, carry)

    def _clear(self, words: Number, carry: Word) -> tuple[Number, Word]:
        """Gives the multiple in the place of the first word. A carry comes in at the third."""
        machine = self.machine
        if machine.has_cheap_products:
            multiple = machine.low_product(words[0], self._inverse)
            first, second = machine.halves(words_of(-self.prime, 2), multiple)
            low, middle, high = first[0], *machine.add([first[1], second[1]], [second[0], carry])
        else:
            (low,) = machine.subtract([0], words[:1])
            raised = machine.shift(low, 32)
            multiple = machine.word_sum(low, raised)
            shifted = [raised, machine.shift(multiple, -32)]
            low, middle, high = machine.subtract([multiple, *shifted], shifted)
            high = machine.word_sum(high, carry) if carry else high
        high, carry = machine.add([high, 0], [multiple])
        _, *upper, carry = machine.add([*words, carry], [low, middle, high])
        return [multiple, *upper], carry

    def _finish(self, wide: Number, carry: Word) -> Number:
        multiples, high = wide[: self.limbs], wide[self.limbs :]
        return self.subtract([*high[:2], *self.machine.add(high[2:], [carry])], multiples)


class P521(Modulus):
    """2^521 is worth 1, so numbers are plain."""

    _TOP_BITS = 521 % WORD_BITS

    def add(self, x: Number, y: Number) -> Number:
        """x + y + 1 reaches 2^521 just if x + y reaches p. If it does not, the 1 is taken back."""
        total = self.machine.add(x, y, plus_one=True)
        # The first word is only compared, and its borrow is that 1.
        return self._cut(self.machine.subtract([total[-1], *total], [2**self._TOP_BITS])[1:])

    def _half(self, x: Number) -> Number:
        """A rotation."""
        machine = self.machine
        lowest_bit = machine.shift(machine.mask(x[0], 1), self._TOP_BITS - 1)
        *lower, top = machine.shift_down(x, 1)
        return [*lower, machine.word_sum(top, lowest_bit)]

    def _reduce(self, wide: Number) -> Number:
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
