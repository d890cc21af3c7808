"""Modelled cycles and code size of Keccak-f[1600] on Cortex-M: in C, clean and tuned."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

from traces import CRYPTO, compiled_for, cycles, generated, print_table, program_of, trace

CPUS = ("cortex-m4", "cortex-m7", "cortex-m55")
KERNEL = "burnish_keccak_interleaved"


def measure(source: Path, function: str, folder: Path, *options: str) -> list[int | None]:
    """Cycles on each core, for which C is compiled anew, then bytes of code and constants on the last."""
    objects = {cpu: compiled_for(cpu, source, folder, *options) for cpu in CPUS}
    figures = [cycles(cpu, [trace(program_of(each), function, r1=0)]) for cpu, each in objects.items()]
    sizes = subprocess.check_output(["arm-none-eabi-size", objects[CPUS[-1]]], text=True)
    return [*figures, int(sizes.splitlines()[1].split()[0])]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, portable = Path(name), CRYPTO / "src/keccak/portable.c"
        clean = generated(CRYPTO / "kernels/keccak/armv7/interleaved.py", folder / "clean.S", "clean")
        rows = {
            "C, `-Os`": measure(portable, "burnish_keccak_portable", folder, "-Os"),
            "C, `-O2`": measure(portable, "burnish_keccak_portable", folder, "-O2"),
            "Clean": measure(clean, f"{KERNEL}_clean", folder),
        }
        for core in ("m4", "m7"):
            tuned = CRYPTO / f"tuned/keccak/armv7/interleaved_cortex_{core}.S"
            rows[f"Tuned for Cortex-{core.upper()}"] = measure(tuned, f"{KERNEL}_cortex_{core}", folder)
    print_table(["", *CPUS, "Bytes"], ([title, *figures] for title, figures in rows.items()))


if __name__ == "__main__":
    main()
