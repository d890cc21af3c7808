"""What the modelled benchmarks share: the instructions of one call, their cycles, and a table."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from burnish.binary import load_image
from burnish.cpu import load_cpu, simulate
from burnish.execute.concrete import Input, Layout, Run
from burnish.execute.program import Program
from burnish.isa import Instruction

ROOT = Path(__file__).resolve().parents[1]
CRYPTO = ROOT / "crypto"
_LONGEST_RUN = 1_000_000

Trace = list[Instruction]


def generated(generator: Path, output: Path, *arguments: str) -> Path:
    """Writes a kernel's clean source."""
    environment = os.environ | {"PYTHONPATH": str(CRYPTO / "kernels/common")}
    output.write_bytes(subprocess.check_output([sys.executable, generator, *arguments], env=environment))
    return output


def compiled_for(cpu: str, source: Path, folder: Path, *options: str) -> Path:
    """A file of the library, as gcc builds it for a Cortex-M."""
    output = folder / f"{source.stem}_{cpu}{''.join(options)}.o"
    target = ["-mthumb", f"-mcpu={cpu}", "-mfloat-abi=soft", f"-I{CRYPTO}/src", f"-I{CRYPTO}/include"]
    subprocess.run(["arm-none-eabi-gcc", *target, *options, "-c", source, "-o", output], check=True)
    return output


@cache
def program_of(path: Path, *include_dirs: Path) -> Program:
    return Program(load_image(str(path), include_dirs=list(map(str, include_dirs)))[0])


def trace(
    program: Program, function: str, stack: Mapping[int, int] | None = None, /, **numbers: int
) -> Trace:
    """Of one call, callees included. Arguments are pointers unless given, in `stack` by offset."""
    layout = Layout(program.architecture.address_bits)
    names = program.architecture.abi.integer_arguments[:5]
    registers = {name: layout.place(index) for index, name in enumerate(names)} | numbers
    memory = {layout.stack_pointer + offset: byte for offset, byte in (stack or {}).items()}
    run = Run(program, function, Input(layout, registers, memory=memory)).advance(_LONGEST_RUN)
    if not run.is_complete:
        sys.exit(f"{function} did not return: {run.obstacle or run.ending.name}")
    return [step.instruction for step in run.steps]


def cycles(cpu: str, traces: Iterable[Trace]) -> int | None:
    """Of the fastest."""
    return min((simulate(load_cpu(cpu), each).cycles for each in traces), default=None)


def print_table(header: Sequence[str], rows: Iterable[Sequence[int | str | None]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = (f"{cell:,}" if isinstance(cell, int) else cell or "-" for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
