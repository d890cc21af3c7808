"""The machines of AArch64."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise

from aarch64_listing import Listing, at
from machine import FRAME, WORD_BITS, WORD_BYTES, Call, Machine, Number, Place, Word
from neon_words import WordProducts

ZERO = "xzr"


class Scalar(Machine):
    """For a CPU whose 64-bit multiplier is as fast as its adders."""

    def __init__(self) -> None:
        self.out = Listing()
        self._constants: dict[int, str] = {}

    @contextmanager
    def function(self, name: str, contract: str) -> Iterator[None]:
        self._constants = {0: ZERO}
        with self.out.function(name, contract=contract):
            yield

    def caller(self, name: str, contract: str, calls: Sequence[Call], frame_words: int) -> None:
        out, kept = self.out, ("x19", "x20")
        with out.caller(name, kept, WORD_BYTES * (frame_words + frame_words % 2), contract):
            out.copy(*((register, f"x{index}") for index, register in enumerate(kept)))
            for callee, places in calls:
                for index, (argument, start) in enumerate(places):
                    out.emit(
                        "add", f"x{index}", "sp" if argument == FRAME else kept[argument], WORD_BYTES * start
                    )
                out.emit("bl", callee)

    def text(self) -> str:
        return "\n".join(self.out.lines)

    def load(self, place: Place, limbs: int) -> Number:
        return self.out.load_words(f"x{place.argument}", WORD_BYTES * place.start, limbs)

    def store(self, place: Place, x: Number) -> None:
        self.out.store_words(f"x{place.argument}", WORD_BYTES * place.start, list(map(self._register, x)))

    def add(self, x: Number, y: Number, *, plus_one: bool = False) -> list[Word]:
        if plus_one:
            self.out.emit("cmp", ZERO, ZERO)
        return self._chain("adcs" if plus_one else "adds", "adcs", x, y)

    def subtract(self, x: Number, y: Number) -> list[Word]:
        return self._chain("subs", "sbcs", x, y)

    def word_sum(self, x: Word, y: Word) -> Word:
        return self.out.compute("add", x, y)

    def borrow_mask(self) -> Word:
        return self.out.compute("csetm", "cc")

    def choose(self, if_borrowed: Number, otherwise: Number) -> list[Word]:
        return [self.out.compute("csel", *pair, "cc") for pair in zip(if_borrowed, otherwise, strict=True)]

    def mask(self, x: Word, bits: int) -> Word:
        return self.out.compute("and", x, bits if _is_one_run(bits) else self._register(bits))

    def shift(self, x: Word, places: int) -> Word:
        return self.out.compute("lsl" if places > 0 else "lsr", x, abs(places))

    def shift_down(self, x: Number, places: int) -> list[Word]:
        lower = [self.out.compute("extr", above, word, places) for word, above in pairwise(x)]
        return [*lower, self.shift(x[-1], -places)]

    def low_product(self, x: Word, factor: int) -> Word:
        return self.out.compute("mul", x, self._register(factor))

    def add_row(self, total: Number, x: Number, factor: Word) -> list[Word]:
        """A product's high word is never all ones, so a chain can end by adding its carry to one."""
        lows, highs = zip(*self.halves(x, factor), strict=True)
        row = self.add([*lows, highs[-1]], total) if total else [*lows, highs[-1]]
        return [row[0], *self.add(row[1:], highs[:-1])] if x[1:] else row

    def double_and_add_squares(self, cross: Number, x: Number) -> list[Word]:
        squares = [half for halves in self._squares(x) for half in halves]
        return [squares[0], *self.add(self.add([*cross, squares[-1]], cross), squares[1:-1])]

    def halves(self, x: Number, factor: Word) -> list[Number]:
        return [self._product(word, factor) for word in x]

    def _squares(self, x: Number) -> list[Number]:
        return [self._product(word, word) for word in x]

    def _product(self, x: Word, y: Word) -> Number:
        return [self.out.compute(mnemonic, self._register(x), y) for mnemonic in ("mul", "umulh")]

    def _register(self, word: Word) -> str:
        if isinstance(word, str):
            return word
        if word not in self._constants:
            is_one_move = _is_one_run(word) or word >> 16 == 2 ** (WORD_BITS - 16) - 1
            self._constants[word] = self.out.compute("mov", word) if is_one_move else self.out.constant(word)
        return self._constants[word]

    def _chain(self, first: str, later: str, x: Number, y: Number) -> list[Word]:
        pairs = zip(x, [*y, *[0] * (len(x) - len(y))], strict=True)
        return [
            self.out.compute(later if index else first, *map(self._register, pair))
            for index, pair in enumerate(pairs)
        ]


class Hybrid(Scalar):
    """For a CPU that takes seven cycles over a product of two words. Neon makes two in about as many.

    Each pair of products goes to the unit that will be done with it first.
    """

    _SCALAR_CYCLES, _PAIR_CYCLES, _NEON_DELAY = 7, 7, 14

    @contextmanager
    def function(self, name: str, contract: str) -> Iterator[None]:
        # Where the words of the factors are. Loading one twice is faster than moving it to a vector.
        self._origins: dict[Word, Place] = {}
        self._scalar_lead = self._NEON_DELAY
        self._neon = cache(lambda: WordProducts(self.out))
        self._vector = cache(self._load_vector)
        self._pair = cache(lambda place: self._neon().split(self._vector(place, "Q")))
        with super().function(name, contract):
            yield

    def load(self, place: Place, limbs: int) -> Number:
        words = super().load(place, limbs)
        self._origins |= {word: place._replace(start=place.start + index) for index, word in enumerate(words)}
        return words

    def halves(self, x: Number, factor: Word) -> list[Number]:
        products: list[Number] = []
        while len(products) < len(x):
            if factor in self._origins and (pair := self._for_neon(x[len(products) :])):
                word = self._vector(self._origins[factor], "D")
                products += self._lanes(*self._neon().times_word(self._pair(pair), word))
            else:
                products.append(self._product(x[len(products)], factor))
        return products

    def _squares(self, x: Number) -> list[Number]:
        squares: list[Number] = []
        while len(squares) < len(x):
            if pair := self._for_neon(x[len(squares) :]):
                squares += self._lanes(*self._neon().squares(self._pair(pair)))
            else:
                squares.append(self._product(x[len(squares)], x[len(squares)]))
        return squares

    def _for_neon(self, x: Number) -> Place | None:
        """The place of the first two words, if Neon is to take them."""
        place = self._origins.get(x[0])
        if place and x[1:] and place.start % 2 == 0 and self._scalar_lead <= self._SCALAR_CYCLES:
            self._scalar_lead += self._PAIR_CYCLES
            return place
        return None

    def _product(self, x: Word, y: Word) -> Number:
        self._scalar_lead -= self._SCALAR_CYCLES
        return super()._product(x, y)

    def _load_vector(self, place: Place, view: str) -> str:
        return self.out.load_vector(at(f"x{place.argument}", WORD_BYTES * place.start), view)

    def _lanes(self, lows: str, highs: str) -> list[Number]:
        return [[self.out.compute("umov", f"{half}.d[{lane}]") for half in (lows, highs)] for lane in (0, 1)]


def _is_one_run(bits: int) -> bool:
    """Whether its ones stand together, perhaps round the end of the word, which makes it an immediate."""
    return (bits ^ (bits >> 1 | bits % 2 << WORD_BITS - 1)).bit_count() == 2
