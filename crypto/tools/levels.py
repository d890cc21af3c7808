"""docs/levels.md: each function's level, from its proof, and each operation's share of time in Gold code."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/levels.md"
SAMPLED_BACKENDS = ("avx512", "avx2", "adx")
SHARES = "## Time in Gold code\n"
INTRODUCTION = """# Levels

`make levels` generates this page from the proofs, and `make prove` fails if the levels are not current.

| Level | Meaning |
|---|---|
| Bronze | Tested |
| Silver | Proved safe, and constant-time if it sees secrets |
| Gold | Also proved against `ensures` that fix its output: exactly, or modulo a number with a bound |

The proofs are of the bytes in the linked libraries. The contracts are in `crypto/kernels`.
"""
ABOUT_CALLS = """## Timing of the public calls

The [timing proof](timing.md) covers a call and all that it reaches, on every back end, assuming safety.
"""
C_FUNCTIONS = "## C\n"
ABOUT_C = """
A C function is Silver if [Frama-C proves it](silver.md) free of undefined behaviour, with each kernel that it
calls within its `requires`. Its timing is proved as a part of the calls above. No C function is Gold.
"""

# For each file and C function: why it is not Silver, or None.
Reasons = Mapping[tuple[str, str], str | None]


class Level(StrEnum):
    BRONZE = "Bronze"
    SILVER = "Silver"
    GOLD = "Gold"


class Result(NamedTuple):
    isa: str
    # The tuned file, or None for a public call, of which only the timing is proved.
    source: Path | None
    function: str
    # None if the proof failed.
    level: Level | None
    problem: str = ""


def public_calls() -> list[str]:
    header = (ROOT / "crypto/include/burnish.h").read_text()
    return re.findall(r"^BURNISH_(?:API|CHECKED)\s[^(]*?(\w+)\(", header, re.MULTILINE)


def _read() -> tuple[str, str, str]:
    """What comes from the proofs of machine code, from those of the C, and from sampling."""
    rest, _, shares = PAGE.read_text().partition(SHARES)
    machine_code, _, c = rest.partition(C_FUNCTIONS)
    return machine_code, c, shares


def _write(machine_code: str, c: str, shares: str) -> None:
    PAGE.write_text(machine_code + C_FUNCTIONS + c + SHARES + shares)


def is_current(results: Sequence[Result]) -> bool:
    return _read()[0] == _levels(results)


def write(results: Sequence[Result], *, sample: bool) -> None:
    _, c, shares = _read()
    _write(_levels(results), c, _shares(results) if sample else shares)


def is_current_for_c(reasons: Reasons) -> bool:
    return _read()[1] == _c_levels(reasons)


def write_for_c(reasons: Reasons) -> None:
    machine_code, _, shares = _read()
    _write(machine_code, _c_levels(reasons), shares)


def _c_levels(reasons: Reasons) -> str:
    names = defaultdict(list)
    for (file, function), reason in sorted(reasons.items()):
        names[f"`{file}`", reason].append(f"`{function}`")
    silver = [(file, ", ".join(some), Level.SILVER) for (file, why), some in names.items() if not why]
    bronze = [(file, ", ".join(some), Level.BRONZE, why) for (file, why), some in names.items() if why]
    header = ["In `crypto/src`", "Functions", "Level"]
    return f"{ABOUT_C}\n{_table(header, silver)}\n{_table([*header, 'Why it is not Silver'], bronze)}\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |\n" for cells in (header, *rows)]
    return "".join([lines[0], "|---" * len(header) + "|\n", *lines[1:]])


def _levels(results: Sequence[Result]) -> str:
    kernels, timed = defaultdict(set), defaultdict(list)
    for result in results:
        if result.source:
            file = result.source.relative_to(ROOT / "crypto/tuned")
            kernels[f"`{file}`", str(result.level)].add(f"`{result.function}`")
        else:
            timed[result.function].append(result.isa)
    kernel_rows = sorted((file, ", ".join(sorted(names)), level) for (file, level), names in kernels.items())
    call_rows = [(f"`{name}`", ", ".join(sorted(timed[name]))) for name in public_calls()]
    assembly = _table(["In `crypto/tuned`", "Functions", "Level"], kernel_rows)
    calls = _table(["Public call", "Proved constant-time on"], call_rows)
    return f"{INTRODUCTION}\n## Assembly\n\n{assembly}\n{ABOUT_CALLS}\n{calls}\n"


def _shares(results: Sequence[Result]) -> str:
    sys.path.insert(0, str(ROOT / "bench/crypto"))
    import run as bench

    program = bench.build()
    gold = _ranges(
        program.parent / "burnish/libburnish.so", {r.function for r in results if r.level is Level.GOLD}
    )
    shares: dict[str, dict[str, str]] = defaultdict(dict)
    for backend in SAMPLED_BACKENDS:
        environment = os.environ | {"BURNISH_BACKEND": backend}
        lines = subprocess.check_output([program, ".", "0.5", "sample"], env=environment).splitlines()
        for row in map(json.loads, lines):
            inside = sum(any(offset in code for code in gold) for offset in row["samples"])
            shares[row["row"]][row["backend"]] = f"{inside / len(row['samples']):.0%}"
    backends = list(next(iter(shares.values())))
    rows = [(name, *(share[backend] for backend in backends)) for name, share in shares.items()]
    return (
        "\nThe program counter was sampled every 100 µs for half a second of each row of `make bench`, on\n"
        f"{bench.cpu_field('model name')}. There is no figure for AArch64, for lack of hardware.\n\n"
        + _table(["Operation", *(f"`{backend}`" for backend in backends)], rows)
    )


def _ranges(library: Path, functions: set[str]) -> list[range]:
    listing = subprocess.check_output(["nm", "--print-size", library], text=True)
    sized = (words for words in map(str.split, listing.splitlines()) if len(words) == 4)
    return [
        range(int(at, 16), int(at, 16) + int(size, 16)) for at, size, _, name in sized if name in functions
    ]
