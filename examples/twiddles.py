"""Writes the table of constants that ends each lattice example. Run it with no arguments.

A table lists its vectors in the order in which the kernel loads them. Every factor w comes with its
scaled form, round(w * 2^(bits - 1) / q), which Barrett multiplication needs. The AVX2 kernels use
Montgomery multiplication instead.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

MARKER = "twiddles:   // Generated from here on by twiddles.py.\n"
ROWS = 8  # The kernels see a polynomial as 8 rows of 32 coefficients.


@dataclass(frozen=True)
class Ring:
    """Twiddles form a binary tree: layer 1 uses node 1, and the halves of node n use 2n and 2n + 1."""

    q: int
    root: int
    layers: int
    bits: int

    @property
    def lanes(self) -> int:
        return 128 // self.bits

    def zeta(self, node: int) -> int:
        return pow(self.root, int(f"{node:0{self.layers}b}"[::-1], 2), self.q)

    def inverse_zeta(self, node: int) -> int:
        return pow(self.zeta(node), -1, self.q)

    def with_scaled(self, factor: int) -> tuple[int, int]:
        centred = (factor + self.q // 2) % self.q - self.q // 2
        return centred, ((centred << self.bits) + self.q) // (2 * self.q)

    def vectors(self, values: Sequence[int]) -> Iterator[str]:
        directive = ".short" if self.bits == 16 else ".word"
        width = len(str(-(2 ** (self.bits - 1))))
        padded = [*values, *[0] * (-len(values) % self.lanes)]
        for start in range(0, len(padded), self.lanes):
            yield f"{directive} " + ", ".join(f"{v:{width}}" for v in padded[start : start + self.lanes])

    def shared(self, factors: Iterable[int]) -> Iterator[str]:
        """Factors that all lanes share, each beside its scaled form."""
        return self.vectors([value for factor in factors for value in self.with_scaled(factor)])

    def per_lane(self, factors: Sequence[int]) -> Iterator[str]:
        """One vector of factors, spread evenly over the lanes, then one of their scaled forms."""
        pairs = [self.with_scaled(factor) for factor in factors for _ in range(self.lanes // len(factors))]
        return self.vectors([w for w, _ in pairs] + [scaled for _, scaled in pairs])


class Avx2Ring(Ring):
    @property
    def lanes(self) -> int:
        return 256 // self.bits

    def with_scaled(self, factor: int) -> tuple[int, int]:
        """The factor times R = 2^bits, and that divided by q modulo R."""
        radix = 2**self.bits
        centred = (factor * radix + self.q // 2) % self.q - self.q // 2
        return centred, (centred * pow(self.q, -1, radix) + radix // 2) % radix - radix // 2


ML_KEM_AVX2 = Avx2Ring(q=3329, root=17, layers=7, bits=16)
ML_KEM = Ring(q=3329, root=17, layers=7, bits=16)
ML_DSA = Ring(q=8380417, root=1753, layers=8, bits=32)


def level(node: int, depth: int) -> range:
    return range(node << depth, (node + 1) << depth)


def subtree(node: int, layers: int) -> list[int]:
    return [below for depth in range(layers) for below in level(node, depth)]


def transposed_groups(ring: Ring, row: int) -> Iterator[tuple[range, range, range]]:
    """For each four vectors of a row: their nodes in the last layer but one, and the halves of those."""
    nodes = level(ROWS + row, ring.layers - 5)
    for first in nodes[::4]:
        halves = range(2 * first, 2 * first + 8)
        yield range(first, first + 4), halves[::2], halves[1::2]


def forward(ring: Ring) -> Iterator[str]:
    yield "// Layers 1-3"
    yield from ring.shared(map(ring.zeta, subtree(1, 3)))
    for row in range(ROWS):
        yield f"// Row {row}"
        yield from ring.shared(map(ring.zeta, subtree(ROWS + row, ring.layers - 5)))
        for group in transposed_groups(ring, row):
            for nodes in group:
                yield from ring.per_lane([ring.zeta(node) for node in nodes])


def inverse(ring: Ring) -> Iterator[str]:
    for row in range(ROWS):
        yield f"// Row {row}"
        for parents, left, right in transposed_groups(ring, row):
            for nodes in (left, right, parents):
                yield from ring.per_lane([ring.inverse_zeta(node) for node in nodes])
        yield from ring.shared(map(ring.inverse_zeta, subtree(ROWS + row, ring.layers - 5)))
    yield f"// Layers 1-3, and 1/{2**ring.layers}"
    scale = pow(2, -ring.layers, ring.q)
    first, *others = map(ring.inverse_zeta, subtree(1, 3))
    yield from ring.shared([first * scale, *others, scale])


def pointwise(ring: Ring) -> Iterator[str]:
    radix = 2**ring.bits
    yield "// q, -1/q mod R, and R"
    yield from ring.vectors([ring.q, pow(-ring.q, -1, radix), *ring.with_scaled(radix)])
    yield "// R times the root of each pair"
    roots = [sign * ring.zeta(node) * radix for node in level(1, ring.layers - 1) for sign in (1, -1)]
    for start in range(0, len(roots), ring.lanes):
        yield from ring.per_lane(roots[start : start + ring.lanes])


def forward_avx2(ring: Ring) -> Iterator[str]:
    yield "// Layers 1-3"
    for node in subtree(1, 3):
        yield from ring.per_lane([ring.zeta(node)])
    for row in range(ROWS):
        yield f"// Row {row}"
        for depth in range(4):
            yield from ring.per_lane([ring.zeta(node) for node in level(ROWS + row, depth)])


def inverse_avx2(ring: Ring) -> Iterator[str]:
    for row in range(ROWS):
        yield f"// Row {row}: 1/{2**ring.layers}, the twiddles, and 1"
        yield from ring.per_lane([pow(2, -ring.layers, ring.q)])
        for depth in reversed(range(4)):
            yield from ring.per_lane([ring.inverse_zeta(node) for node in level(ROWS + row, depth)])
        yield from ring.per_lane([1])
    yield "// Layers 1-3"
    for node in subtree(1, 3):
        yield from ring.per_lane([ring.inverse_zeta(node)])


def pointwise_avx2(ring: Ring) -> Iterator[str]:
    radix = 2**ring.bits
    yield "// q, 1/q mod R, and R"
    yield from ring.vectors([ring.q] * ring.lanes + [pow(ring.q, -1, radix) - radix] * ring.lanes)
    yield from ring.per_lane([radix])
    yield "// For each pair, R and R times its root"
    roots = [sign * ring.zeta(node) for node in level(1, ring.layers - 1) for sign in (1, -1)]
    factors = [factor for root in roots for factor in (radix, radix * root)]
    for start in range(0, len(factors), ring.lanes):
        yield from ring.per_lane(factors[start : start + ring.lanes])


TABLES: dict[str, tuple[Callable[[Ring], Iterator[str]], Ring]] = {
    "mlkem_ntt.S": (forward, ML_KEM),
    "mlkem_intt.S": (inverse, ML_KEM),
    "mlkem_pointwise.S": (pointwise, ML_KEM),
    "mldsa_ntt.S": (forward, ML_DSA),
    "mldsa_intt.S": (inverse, ML_DSA),
    "x86_64/mlkem_ntt_avx2.S": (forward_avx2, ML_KEM_AVX2),
    "x86_64/mlkem_intt_avx2.S": (inverse_avx2, ML_KEM_AVX2),
    "x86_64/mlkem_pointwise_avx2.S": (pointwise_avx2, ML_KEM_AVX2),
}


def main() -> None:
    for name, (table, ring) in TABLES.items():
        path = Path(__file__).parent / name
        code, _ = path.read_text().split(MARKER)
        path.write_text(code + MARKER + "".join(f"    {line}\n" for line in table(ring)))


if __name__ == "__main__":
    main()
