"""Modelled cycles of the AArch64 field products of the NIST curves and of s2n-bignum's, by one model."""

from __future__ import annotations

from collections.abc import Iterator

from rsa_aarch64 import s2n_routines
from traces import ROOT, Trace, cycles, print_table, program_of, trace

TUNED = ROOT / "crypto/tuned/nist/aarch64"
CURVES = ("p256", "p384", "p521")
# With s2n-bignum's name for each.
PRODUCTS = {"multiply": "mul", "square": "sqr"}
BACKENDS = {"neoverse-n1": "hybrid", "cortex-a55": "hybrid", "neoverse-v1": "scalar"}


def peers(curve: str, product: str) -> Iterator[Trace]:
    """It has a routine for slow multipliers and one for fast ones. Both reduce fully, as ours do."""
    stem = f"bignum_{'' if curve == 'p521' else 'mont'}{PRODUCTS[product]}_{curve}"
    return (trace(program, name) for name, program in s2n_routines(curve, [stem, f"{stem}_alt"]))


def row(cpu: str, curve: str, product: str) -> list[int | str | None]:
    name = f"{curve}_{BACKENDS[cpu]}"
    own = cycles(cpu, [trace(program_of(TUNED / f"{name}.S"), f"burnish_{name}_{product}")])
    peer = cycles(cpu, peers(curve, product))
    return [f"`{cpu}`", f"P-{curve[1:]} {product}", own, peer, f"{peer / own:.2f}x" if peer and own else None]


def main() -> None:
    print_table(
        ["CPU", "Kernel", "Burnish", "s2n-bignum", "Speed-up"],
        (row(cpu, curve, product) for cpu in BACKENDS for curve in CURVES for product in PRODUCTS),
    )


if __name__ == "__main__":
    main()
