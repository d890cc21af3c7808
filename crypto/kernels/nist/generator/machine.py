"""What the arithmetic asks of an instruction set. Results are new symbolic registers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, TypeAlias

WORD_BITS, WORD_BYTES = 64, 8
ONES = 2**WORD_BITS - 1
FRAME = -1

# An operand, or a constant.
Word: TypeAlias = str | int
Number: TypeAlias = Sequence[Word]


def words_of(number: int, limbs: int) -> list[int]:
    return [number >> WORD_BITS * index & ONES for index in range(limbs)]


class Place(NamedTuple):
    """Memory, from a word behind the pointer that is a function's nth argument, or in the FRAME."""

    argument: int
    start: int = 0


class Call(NamedTuple):
    function: str
    arguments: Sequence[Place]


class Machine(ABC):
    """No operation changes its operands. Any may change the carry."""

    # Whether a product by a constant costs less than shifts and a subtraction.
    has_cheap_products = False

    @abstractmethod
    def function(self, name: str, contract: str) -> AbstractContextManager[None]: ...

    @abstractmethod
    def caller(self, name: str, contract: str, calls: Sequence[Call], frame_words: int) -> None:
        """A function of up to two arguments that only makes calls."""

    @abstractmethod
    def text(self) -> str: ...

    @abstractmethod
    def load(self, place: Place, limbs: int) -> Number:
        """The words may be read as late as they are used."""

    @abstractmethod
    def store(self, place: Place, x: Number) -> None: ...

    @abstractmethod
    def add(self, x: Number, y: Number, *, plus_one: bool = False) -> list[Word]:
        """As wide as x."""

    @abstractmethod
    def subtract(self, x: Number, y: Number) -> list[Word]:
        """As wide as x."""

    @abstractmethod
    def borrow_mask(self) -> Word:
        """Ones if the subtraction just before borrowed."""

    @abstractmethod
    def choose(self, if_borrowed: Number, otherwise: Number) -> list[Word]:
        """By the subtraction just before."""

    @abstractmethod
    def mask(self, x: Word, bits: int) -> Word: ...

    @abstractmethod
    def shift(self, x: Word, places: int) -> Word:
        """To the left, or for negative places to the right."""

    @abstractmethod
    def shift_down(self, x: Number, places: int) -> list[Word]:
        """By less than a word."""

    @abstractmethod
    def low_product(self, x: Word, factor: int) -> Word: ...

    @abstractmethod
    def halves(self, x: Number, factor: Word) -> list[Number]:
        """The low and the high word of each word's product with the factor."""

    @abstractmethod
    def add_row(self, total: Number, x: Number, factor: Word) -> list[Word]:
        """total + x factor, in one word more than x. The total is as wide as x, or empty."""

    @abstractmethod
    def double_and_add_squares(self, cross: Number, x: Number) -> list[Word]:
        """The square of x, given the sum of x[i] x[j] for i < j, less its lowest word."""

    def word_sum(self, x: Word, y: Word) -> Word:
        return self.add([x], [y])[0]

    def product(self, x: Number, y: Number) -> list[Word]:
        wide: list[Word] = []
        for index, factor in enumerate(y):
            wide[index:] = self.add_row(wide[index:], x, factor)
        return wide

    def square(self, x: Number) -> list[Word]:
        cross: list[Word] = []
        for index, factor in enumerate(x[:-1]):
            cross[2 * index :] = self.add_row(cross[2 * index :], x[index + 1 :], factor)
        return self.double_and_add_squares(cross, x)
