"""Modelled cycles of RSA's kernels on 32-bit Arm, beside the portable C as gcc -O2 compiles it."""

from __future__ import annotations

import tempfile
from pathlib import Path

from traces import CRYPTO, compiled_for, cycles, print_table, program_of, trace

CPUS = ("cortex-m4", "cortex-m7", "cortex-a7")
BITS = 1024
WORDS, LIMBS = BITS // 32, BITS // 64


def main() -> None:
    kernels = program_of(CRYPTO / "tuned/rsa/armv7/umaal.S")
    with tempfile.TemporaryDirectory() as folder:
        portable = program_of(compiled_for("cortex-m4", CRYPTO / "src/bignum/product.c", Path(folder), "-O2"))
    pairs = {
        "multiply": (
            trace(kernels, "burnish_rsa_umaal_multiply", r3=WORDS),
            trace(portable, "burnish_natural_multiply", r3=LIMBS),
        ),
        "square": (
            trace(kernels, "burnish_rsa_umaal_square", r2=WORDS),
            trace(portable, "burnish_natural_square", r2=LIMBS),
        ),
        "reduce": (
            trace(kernels, "burnish_rsa_umaal_reduce", r3=WORDS),
            trace(portable, "burnish_montgomery_reduce", {8: LIMBS}),
        ),
    }
    print_table(
        [f"{BITS} bits: kernel, C", *CPUS],
        (
            [name, *(", ".join(f"{cycles(cpu, [each]):,}" for each in pair) for cpu in CPUS)]
            for name, pair in pairs.items()
        ),
    )


if __name__ == "__main__":
    main()
