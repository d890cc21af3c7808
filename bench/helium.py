"""Modelled cycles of the Helium kernels, clean and tuned, by llvm-mca and by Burnish on a call's trace."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from traces import CRYPTO, ROOT, Trace, generated, print_table, program_of, trace

from burnish import optimize_file
from burnish.cpu import load_cpu, simulate
from burnish.isa import Flow

EXAMPLES = ROOT / "examples/helium"
CPUS = ("cortex-m55", "cortex-m85")
TRANSFORMS = {
    "ML-KEM NTT": ("mlkem", "ntt"),
    "ML-KEM inverse": ("mlkem", "inverse_ntt"),
    "ML-DSA NTT": ("mldsa", "ntt"),
    "ML-DSA inverse": ("mldsa", "inverse_ntt"),
}
BUTTERFLIES = {"Q31 butterfly": "fft_q31", "FP32 butterfly": "fft_f32"}
POINTS_A_TRIP, TRIPS = 8, 16


def by_burnish(cpu: str, code: Trace) -> int:
    return simulate(load_cpu(cpu), code).cycles


def by_llvm(cpu: str, code: Trace) -> int:
    """llvm-mca cannot time loops on Cortex-M55. `le` is free there, and `wls` is a branch and a move."""
    text = "\n".join(str(each) for each in code if "loop-end" not in each.form.traits)
    text = re.sub(r"(?m)^wls\.test .*", "beq .", text).replace("dls lr", "mov lr")
    text = re.sub(r"(?m)^(b\w*(?:\.w)?) 0x\w+", r"\1 .", re.sub(r"#:\w+:\S+", "#0", text))
    command = ["llvm-mca-22", "-mtriple=thumbv8.1m.main", f"-mcpu={cpu}", "-iterations=1", "-all-views=false"]
    done = subprocess.run([*command, "-summary-view"], input=text, capture_output=True, text=True, check=True)
    found = re.search(r"Total Cycles:\s+(\d+)", done.stdout)
    assert found is not None
    return int(found[1])


def cycles_of_a_call(path: Path, function: str, cpu: str) -> list[int]:
    """By llvm-mca, and then by Burnish."""
    return [count(cpu, trace(program_of(path), function)) for count in (by_llvm, by_burnish)]


def cycles_of_a_trip(path: Path, function: str, cpu: str) -> list[int]:
    """The same of an FFT's pass, rounded up."""
    program = program_of(path, EXAMPLES)
    short, long = (trace(program, function, r3=POINTS_A_TRIP * trips) for trips in (TRIPS, 2 * TRIPS))
    return [-((count(cpu, short) - count(cpu, long)) // TRIPS) for count in (by_llvm, by_burnish)]


def code_bytes(path: Path, function: str) -> int:
    """Without its table, which follows its last instruction."""
    program = program_of(path, EXAMPLES)
    start = address = program.entry_of(function)
    while (step := program.step_at(address)).effects.flow is not Flow.RETURN:
        address = step.following
    return step.following - start


def shipped(title: str, cpu: str) -> tuple[Path, str]:
    """A transform's file in the library, and its function."""
    (family, name), core = TRANSFORMS[title], cpu.replace("-", "_")
    return CRYPTO / f"tuned/{family}/helium/transforms_{core}.S", f"burnish_{family}_helium_{name}_{core}"


def rows(folder: Path) -> Iterator[list[int | str | None]]:
    for (title, (family, _)), cpu in product(TRANSFORMS.items(), CPUS):
        generator, (tuned, function) = CRYPTO / f"kernels/{family}/helium/generate.py", shipped(title, cpu)
        clean = generated(generator, folder / f"{family}_{cpu}.S", cpu.replace("-", "_"))
        figures = (count for path in (clean, tuned) for count in cycles_of_a_call(path, function, cpu))
        yield [title, cpu, *figures, code_bytes(tuned, function)]
    for (title, name), cpu in product(BUTTERFLIES.items(), CPUS):
        clean, tuned, function = EXAMPLES / f"{name}.S", folder / f"{name}_{cpu}.S", f"{name}_pass"
        optimize_file(clean, cpu=cpu, output=tuned, functions=[function])
        figures = (count for path in (clean, tuned) for count in cycles_of_a_trip(path, function, cpu))
        yield [title, cpu, *figures, code_bytes(tuned, function)]


def main() -> None:
    header = ["Kernel", "CPU", "Clean: llvm-mca", "Burnish", "Tuned: llvm-mca", "Burnish", "Bytes of code"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder)))


if __name__ == "__main__":
    main()
