"""Every function that the library's C defines, on any target, according to the compiler."""

from __future__ import annotations

import re
from pathlib import Path

from silver.frama import output_of
from silver.verdict import Function

COMPILERS = {
    "x86_64": "x86_64-linux-gnu-gcc",
    "aarch64": "aarch64-linux-gnu-gcc",
    "armv7": "arm-linux-gnueabihf-gcc",
    "riscv64": "riscv64-linux-gnu-gcc",
}
# A line of -aux-info that describes a definition. The name is the first word before a parameter list.
DEFINITION = re.compile(r"^/\* (.+):\d+:NF \*/.*?(\w+) \((?!\*)", re.MULTILINE)


def defined_functions(crypto: Path, scratch: Path) -> list[Function]:
    source, listing = crypto / "src", scratch / "functions"
    # Portable files are read for 64 and for 32 bits.
    jobs = [(COMPILERS[isa], file, True) for isa in ("aarch64", "armv7") for file in source.glob("*/*.c")]
    jobs += [
        (compiler, file, False) for isa, compiler in COMPILERS.items() for file in source.glob(f"*/{isa}/*.c")
    ]
    # Some define other functions where there is assembly.
    varying = [file for file in source.glob("*/*.c") if "\n#if" in file.read_text()]
    jobs += [(compiler, file, False) for compiler in COMPILERS.values() for file in varying]
    found = set()
    for compiler, file, is_portable in jobs:
        flags = [f"-I{crypto}/include", f"-I{source}", *(["-DBURNISH_NO_ASSEMBLY"] if is_portable else [])]
        output_of(compiler, "-std=c11", "-fsyntax-only", "-aux-info", listing, *flags, file)
        for path, name in DEFINITION.findall(listing.read_text()):
            if Path(path).is_relative_to(source):
                found.add(Function(str(Path(path).relative_to(source)), name))
    return sorted(found)
