"""Prints the RSA kernels of one design, at some sizes. docs/rsa.md describes them."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import karatsuba
import schoolbook
from chains import add_to, carry_of, subtract, widened
from contracts import contract_of
from listing import Buffer, Listing

# "karatsuba" is "neon" without the vector unit. Only the benchmark uses it.
DESIGNS = ("schoolbook", "karatsuba", "neon")
_KEPT = ("x19", "x20", "x21", "x22")
_TABLE_ENTRIES = 32


@dataclass(frozen=True)
class Kernels:
    out: Listing
    design: str

    def whole(self, n: int) -> None:
        out, neon = self.out, self.design == "neon"
        z, x, y = Buffer("x0", 2 * n), Buffer("x1", n), Buffer("x2", n)
        with self._function("multiply", n):
            if self.design == "schoolbook":
                schoolbook.multiply(out, z, x, y)
            else:
                multiply = partial(karatsuba.multiply, half=schoolbook.multiply)
                karatsuba.multiply(out, z, x, y, half=multiply, on_neon=neon)
        with self._function("square", n):
            if self.design == "schoolbook":
                schoolbook.square(out, z, x)
            else:
                karatsuba.square(
                    out, z, x, half=partial(karatsuba.square, half=schoolbook.square), on_neon=neon
                )
        with self._function("clear", n):
            out.emit("mov", "x0", schoolbook.clear(out, z, x, "x2", neon=neon))
        self._reduce(n)

    def doubled(self, n: int) -> None:
        """From the kernels of half the size."""
        out = self.out
        z, x, y = Buffer("x19", 2 * n), Buffer("x20", n), Buffer("x21", n)
        with self._function("multiply", n, kept=3):
            karatsuba.multiply(out, z, x, y, half=partial(self._call, "multiply", n // 2), sign="x22")
        with self._function("square", n, kept=2):
            karatsuba.square(out, z, x, half=partial(self._call, "square", n // 2))
        with self._function("clear", n, kept=3):
            self._clear_by_halves(z, x, "x21", "x22")
        self._reduce(n)

    def _clear_by_halves(self, t: Buffer, m: Buffer, inverse: str, carry: str) -> None:
        """The low half of m decides each half of the multiplier, and the high half takes a plain product."""
        out, half = self.out, len(m) // 2
        product = out.scratch(2 * half)
        for start in (0, half):
            self._call("clear", half, out, t.part(start, 2 * half), m, inverse)
            out.emit("add", carry, "x0", carry if start else "#0")
            self._call("multiply", half, out, product, t.part(start, half), m.halves()[1])
            add_to(out, t.part(start + 2 * half, half), widened(carry))
            first = carry_of(out)
            add_to(out, t.part(start + half, 2 * half), out.load(product))
            out.emit("adc", "x0" if start else carry, first, "xzr")

    def _reduce(self, n: int) -> None:
        """Subtract m just if the cleared number has a carry."""
        out = self.out
        z, t, m = Buffer("x19", n), Buffer("x20", 2 * n), Buffer("x21", n)
        with self._function("reduce", n, kept=3):
            self._call("clear", n, out, t, m, "x3")
            mask = out.compute("neg", "x0")
            masked = (out.compute("and", limb, mask) for limb in out.load(m))
            out.store(z, subtract(out, out.load(t.halves()[1]), masked))

    def lookup(self, n: int) -> None:
        """Read every entry, and keep the one whose number is the index."""
        out = self.out
        z, entry = Buffer("x0", n), Buffer("x1", n)
        with self._function("lookup", n):
            index, one = (
                out.compute_lanes("dup", "2d", "x2"),
                out.compute_lanes("dup", "2d", out.compute("mov", "#1")),
            )
            number = out.compute_lanes("movi", "2d", "#0")
            chosen = [out.compute_lanes("movi", "2d", "#0") for _ in range(n // 2)]
            with out.loop(_TABLE_ENTRIES):
                mask = out.compute_lanes("cmeq", "2d", f"{number}.2d", f"{index}.2d")
                out.emit("add", f"{number}.2d", f"{number}.2d", f"{one}.2d")
                for pair, vector in enumerate(chosen):
                    out.emit(
                        "bit", f"{vector}.16b", f"{out.load_vector(entry.at(2 * pair))}.16b", f"{mask}.16b"
                    )
                out.emit("add", "x1", "x1", f"#{8 * n}")
            for pair, vector in enumerate(chosen):
                out.store_vector(vector, z.at(2 * pair))

    def _name(self, kind: str, n: int) -> str:
        return f"burnish_rsa_{self.design}_{kind}_{n}"

    def _call(self, kind: str, n: int, out: Listing, *arguments: Buffer | str) -> None:
        out.call(self._name(kind, n), *arguments)

    @contextmanager
    def _function(self, kind: str, n: int, kept: int = 0) -> Iterator[None]:
        """A function that makes calls keeps its first arguments from x19 on."""
        name = self._name(kind, n)
        with self.out.kernel(name, contract_of(kind, name, n), _KEPT[: kept + kept % 2]):
            for index in range(kept):
                self.out.emit("mov", _KEPT[index], f"x{index}")
            yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("design", choices=(*DESIGNS, "lookup"))
    parser.add_argument("limbs", type=int, nargs="+", choices=(16, 24, 32), help="sizes to write out in full")
    parser.add_argument(
        "--doubled", type=int, nargs="+", default=[], help="sizes to compose from their halves"
    )
    arguments = parser.parse_args()
    kernels = Kernels(Listing(), "neon" if arguments.design == "lookup" else arguments.design)
    for limbs in arguments.limbs:
        (kernels.lookup if arguments.design == "lookup" else kernels.whole)(limbs)
    for limbs in arguments.doubled:
        kernels.doubled(limbs)
    print("\n".join(kernels.out.lines))


if __name__ == "__main__":
    main()
