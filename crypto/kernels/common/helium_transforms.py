"""The NTTs of ML-KEM and ML-DSA and their inverses for Helium, in place and in the standards' order.

Eight vector registers hold two layers of four vectors. The last two layers pair the words of one vector, so
they work on blocks of four vectors that lie transposed in memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from neon_modular import ML_KEM, Ring

VECTOR = 16
BLOCK = 4 * VECTOR
POINTER, TABLE, MINUS_Q = "r0", "r1", "r12"
ROWS, SPARE = ("q0", "q1", "q2", "q3"), "q4"
# A factor, and its scaled form for Barrett's product.
Factor = tuple[str, str]
SHARED: list[Factor] = [(f"r{number}", f"r{number + 1}") for number in range(2, 12, 2)]
PER_LANE: Factor = ("q5", "q6")
# The butterflies of two layers: the twiddle's place among a node and its halves, and the two rows.
BUTTERFLIES = ((0, 0, 2), (0, 1, 3), (1, 0, 1), (2, 2, 3))
INVERSE_BUTTERFLIES = (*BUTTERFLIES[2:], *BUTTERFLIES[:2])


def _level(depth: int) -> range:
    return range(1 << depth, 2 << depth)


def _family(node: int) -> tuple[int, int, int]:
    return node, 2 * node, 2 * node + 1


class _Transform:
    """One function, with the table of its factors in the order of their use."""

    butterflies: Sequence[tuple[int, int, int]]

    def __init__(self, ring: Ring, name: str) -> None:
        self.ring, self.name = ring, name
        self.size = VECTOR * ring.vectors
        self.blocks = self.size // BLOCK
        self.code: list[str] = []
        self.table: list[str] = []

    def twiddle(self, node: int) -> int:
        raise NotImplementedError

    def butterfly(self, low: str, high: str, factor: Factor) -> None:
        raise NotImplementedError

    def emit(self, *lines: str) -> None:
        self.code += (line.replace("$", str(self.ring.bits)) for line in lines)

    def multiply(self, target: str, source: str, factor: Factor) -> None:
        """At most q / 2 + q |source| / 2^bits. The source is lost."""
        self.emit(
            f"vmul.i$ {target}, {source}, {factor[0]}",
            f"vqrdmulh.s$ {source}, {source}, {factor[1]}",
            f"vmla.s$ {target}, {source}, {MINUS_Q}",
        )

    @contextmanager
    def loop(self, title: str, trips: int) -> Iterator[None]:
        label = f".L{self.name}_{title}"
        self.emit(f"mov lr, #{trips}", f"{label}:")
        yield
        self.emit(f"le lr, {label}")

    def move(self, distance: int) -> None:
        self.emit(f"{'add' if distance > 0 else 'sub'} {POINTER}, {POINTER}, #{abs(distance)}")

    def load_shared(self, each_trip: Sequence[Sequence[int]]) -> None:
        self.table += (_data(".word", self.ring.shared(factors)) for factors in each_trip)
        length = 8 * len(each_trip[0])
        self.emit(f"ldrd {', '.join(SHARED[0])}, [{TABLE}], #{length}")
        for factor, offset in zip(SHARED[1:], range(8 - length, 0, 8), strict=False):
            self.emit(f"ldrd {', '.join(factor)}, [{TABLE}, #{offset}]")

    def load_families(self, depth: int) -> None:
        self.load_shared([[*map(self.twiddle, _family(node))] for node in _level(depth)])

    def two_layers(self) -> None:
        for place, low, high in self.butterflies:
            self.butterfly(ROWS[low], ROWS[high], SHARED[place])

    def two_layers_by_lane(self) -> None:
        places = list(dict.fromkeys(place for place, _, _ in self.butterflies))
        for first in _level(self.ring.layers - 2)[::4]:
            for place in places:
                twiddles = [self.twiddle(_family(first + word)[place]) for word in range(4)]
                self.table.append(_data(f".{self.ring.bits // 8}byte", self.ring.per_lane(twiddles)))
        for place in places:
            self.emit(f"vldrw.u32 {PER_LANE[0]}, [{TABLE}], #32", f"vldrw.u32 {PER_LANE[1]}, [{TABLE}, #-16]")
            for _, low, high in (each for each in self.butterflies if each[0] == place):
                self.butterfly(ROWS[low], ROWS[high], PER_LANE)

    def load(self, stride: int, pointer: str = POINTER, rows: Sequence[str] = ROWS) -> None:
        self.emit(*(f"vldrw.u32 {row}, [{pointer}, #{stride * at}]" for at, row in enumerate(rows)))

    def store(self, stride: int, step: int, pointer: str = POINTER, rows: Sequence[str] = ROWS) -> None:
        self.emit(f"vstrw.32 {rows[0]}, [{pointer}], #{step}")
        self.emit(
            *(f"vstrw.32 {row}, [{pointer}, #{stride * at - step}]" for at, row in enumerate(rows) if at)
        )

    def transposing(self, mnemonic: str) -> None:
        """Moves a block as a 4 by 4 matrix of words. A store steps past it."""
        self.emit(*(f"{mnemonic}{part}.32 {{{', '.join(ROWS)}}}, [{POINTER}]" for part in range(4)))
        self.code[-1] += "!" * (mnemonic == "vst4")

    def columns(self, work: Callable[[], Sequence[str] | None], far: str) -> None:
        """Layers 1 and 2. An offset reaches 508 bytes, so a longer polynomial needs the pointer `far`."""
        quarter = self.size // 4
        if self.ring is ML_KEM:
            with self.loop("layers_1_and_2", quarter // VECTOR):
                self.load(quarter)
                self.store(quarter, VECTOR, rows=work() or ROWS)
            return
        self.emit(f"add {far}, {POINTER}, #{2 * quarter}")
        with self.loop("layers_1_and_2", quarter // VECTOR):
            self.load(quarter, POINTER, ROWS[:2])
            self.load(quarter, far, ROWS[2:])
            rows = work() or ROWS
            self.store(quarter, VECTOR, POINTER, rows[:2])
            self.store(quarter, VECTOR, far, rows[2:])

    def quarters(self, after_second_row: Callable[[str], None] = lambda _: None) -> None:
        """The layers between the first two and the last four: one of ML-KEM, or two of ML-DSA."""
        if self.ring is ML_KEM:
            with self.loop("layer_3", 4):
                self.load_shared([[self.twiddle(node)] for node in _level(2)])
                for row in reversed(range(4)):
                    places = [f"[{POINTER}, #{VECTOR * row + half}]" for half in (0, BLOCK)]
                    self.emit(f"vldrw.u32 q0, {places[0]}", f"vldrw.u32 q1, {places[1]}")
                    self.butterfly("q0", "q1", SHARED[0])
                    if row == 1:
                        after_second_row("q0")
                    last = places[0] if row else f"[{POINTER}], #{2 * BLOCK}"
                    self.emit(f"vstrw.32 q1, {places[1]}", f"vstrw.32 q0, {last}")
            return
        label, count = f".L{self.name}_quarter", SHARED[3][0]
        self.emit(f"mov {count}, #4", f"{label}:")
        self.load_families(2)
        with self.loop("layers_3_and_4", 4):
            self.load(BLOCK)
            self.two_layers()
            self.store(BLOCK, VECTOR)
        self.move(3 * BLOCK)
        self.emit(f"subs {count}, {count}, #1", f"bne {label}")

    def listing(self, last_saved: str) -> str:
        name, minus_q = self.name, -self.ring.q % 2**self.ring.bits
        lines = [
            *(".syntax unified", ".thumb", ".text", ".p2align 2"),
            *(f".global {name}", f".hidden {name}", f".type {name}, %function", f"{name}:"),
            *(f"push {{r4-{last_saved}, lr}}", "vpush {d8-d15}", f"adr.w {TABLE}, .L{name}_factors"),
            f"movw {MINUS_Q}, #{minus_q & 0xFFFF}",
            *[f"movt {MINUS_Q}, #{minus_q >> 16}"] * (minus_q > 0xFFFF),
            *self.code,
            *("vpop {d8-d15}", f"pop {{r4-{last_saved}, pc}}", f".size {name}, . - {name}"),
            *(".p2align 3", f".L{name}_factors:", *self.table),
        ]
        return "".join(f"{line}\n" if line.endswith(":") else f"        {line}\n" for line in lines)


class Forward(_Transform):
    """Each layer adds less than q to the bound, and nothing needs reducing."""

    butterflies = BUTTERFLIES

    def twiddle(self, node: int) -> int:
        return self.ring.zeta(node)

    def butterfly(self, low: str, high: str, factor: Factor) -> None:
        self.multiply(SPARE, high, factor)
        self.emit(f"vsub.i$ {high}, {low}, {SPARE}", f"vadd.i$ {low}, {low}, {SPARE}")

    def written(self) -> str:
        self.load_families(0)
        self.columns(self.two_layers, far=SHARED[3][0])
        self.move(-self.size // 4)
        self.quarters()
        self.move(-self.size)
        with self.loop("blocks", self.blocks):
            self.load_families(self.ring.layers - 4)
            self.load(VECTOR)
            self.two_layers()
            self.transposing("vst4")
        self.move(-self.size)
        with self.loop("words", self.blocks):
            self.load(VECTOR)
            self.two_layers_by_lane()
            self.transposing("vst4")
        return self.listing("r8")


class _Inverse(_Transform):
    """The standard's inverse times `scale`. Sums double at each layer."""

    butterflies = INVERSE_BUTTERFLIES

    def __init__(self, ring: Ring, name: str, scale: int) -> None:
        super().__init__(ring, name)
        self.scale = scale * pow(2, -ring.layers, ring.q)

    def twiddle(self, node: int) -> int:
        return pow(self.ring.zeta(node), -1, self.ring.q)

    def butterfly(self, low: str, high: str, factor: Factor) -> None:
        self.emit(f"vsub.i$ {SPARE}, {low}, {high}", f"vadd.i$ {low}, {low}, {high}")
        self.multiply(high, SPARE, factor)

    def scaled_family(self, node: int) -> list[int]:
        whole, *halves = map(self.twiddle, _family(node))
        return [whole, *(self.scale * each for each in (*halves, whole, 1))]

    def two_scaled_layers(self) -> Sequence[str]:
        """A row takes the scale from the first twiddle that it meets. Only the first row meets none."""
        for place, low, high in self.butterflies:
            self.butterfly(ROWS[low], ROWS[high], SHARED[3 if (low, high) == (0, 2) else place])
        self.multiply(PER_LANE[0], ROWS[0], SHARED[4])
        return PER_LANE[0], *ROWS[1:]

    def words(self, after_first_row: Callable[[str], None] = lambda _: None) -> None:
        with self.loop("words", self.blocks):
            self.transposing("vld4")
            self.two_layers_by_lane()
            after_first_row(ROWS[0])
            self.store(VECTOR, BLOCK)
        self.move(-self.size)


class InverseOf16Bits(_Inverse):
    """16 bits hold 9q, so each pass but the last takes its largest row down. The result is below 6q."""

    def reduce(self, row: str) -> None:
        self.emit(f"vqrdmulh.s$ {SPARE}, {row}, {SHARED[3][0]}", f"vmla.s$ {row}, {SPARE}, {MINUS_Q}")

    def written(self) -> str:
        load_reciprocal = f"mov {SHARED[3][0]}, #{self.ring.with_scaled(1)[1]}"
        self.emit(load_reciprocal)
        self.words(self.reduce)
        with self.loop("blocks", self.blocks):
            self.load_shared([self.scaled_family(node) for node in _level(self.ring.layers - 4)])
            self.transposing("vld4")
            self.store(VECTOR, BLOCK, rows=self.two_scaled_layers())
        self.move(-self.size)
        self.emit(load_reciprocal)
        self.quarters(self.reduce)
        self.move(-self.size)
        self.load_families(0)
        self.columns(self.two_layers, far=TABLE)
        return self.listing("r11")


class InverseOf32Bits(_Inverse):
    """32 bits hold all that the sums reach. The last pass takes every row below q."""

    def last_layers(self) -> Sequence[str]:
        rows = self.two_scaled_layers()
        # q is so near a power of two that a shift finds the quotient.
        self.emit(f"vrshr.s$ {SPARE}, {rows[1]}, #{self.ring.q.bit_length()}")
        self.emit(f"vmla.s$ {rows[1]}, {SPARE}, {MINUS_Q}")
        return rows

    def written(self) -> str:
        self.words()
        with self.loop("blocks", self.blocks):
            self.load_families(self.ring.layers - 4)
            self.transposing("vld4")
            self.two_layers()
            self.store(VECTOR, BLOCK)
        self.move(-self.size)
        self.quarters()
        self.move(-self.size)
        self.load_shared([self.scaled_family(1)])
        self.columns(self.last_layers, far=TABLE)
        return self.listing("r11")


def _data(directive: str, values: Sequence[int]) -> str:
    return f"{directive} {', '.join(map(str, values))}"
