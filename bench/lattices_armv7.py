"""Modelled cycles of the transforms of ML-KEM and ML-DSA on Cortex-M: C by gcc -O2, clean and tuned."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from traces import CRYPTO, compiled_for, cycles, generated, print_table, program_of, trace

CPUS = ("cortex-m4", "cortex-m7")
PORTABLE = {"mlkem": "arithmetic.c", "mldsa": "portable_ntt.c"}


def rows(folder: Path) -> Iterator[list[int | str | None]]:
    for family, cpu in product(PORTABLE, CPUS):
        core = cpu.replace("-", "_")
        portable = compiled_for(cpu, CRYPTO / "src" / family / PORTABLE[family], folder, "-O2")
        clean = generated(CRYPTO / f"kernels/{family}/armv7/generate.py", folder / f"{family}_{core}.S", core)
        tuned = CRYPTO / f"tuned/{family}/armv7/transforms_{core}.S"
        for name in ("ntt", "inverse_ntt"):
            kernel = f"burnish_{family}_armv7_{name}_{core}"
            calls = (portable, f"burnish_{family}_portable_{name}"), (clean, kernel), (tuned, kernel)
            figures = (cycles(cpu, [trace(program_of(file), function)]) for file, function in calls)
            yield [f"{family} {name}", cpu, *figures]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Transform", "Core", "C", "Clean", "Tuned"], rows(Path(folder)))


if __name__ == "__main__":
    main()
