"""Modelled cycles of the Neon NTTs and of AWS-LC's, by one model on the executed trace."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from rsa_aarch64 import crate
from traces import ROOT, Trace, cycles, generated, print_table, program_of, trace

# The form that the library runs on each CPU.
FORMS = {"cortex-a55": "cortex_a55", "cortex-a72": "neoverse_n1", "neoverse-n1": "neoverse_n1"}
SCHEMES = {"mlkem": "ML-KEM", "mldsa": "ML-DSA"}
TRANSFORMS = {"ntt": "NTT", "inverse_ntt": "inverse NTT"}
COMPILER = ("aarch64-linux-gnu-gcc", "-O2", "-c", f"-I{ROOT}/crypto/src", f"-I{ROOT}/crypto/include")


def tuned(scheme: str, transform: str, cpu: str) -> Trace:
    path = ROOT / f"crypto/tuned/{scheme}/aarch64/transforms_{FORMS[cpu]}.S"
    return trace(program_of(path), f"burnish_{scheme}_neon_{transform}_{FORMS[cpu]}")


def peer(scheme: str, transform: str) -> Trace:
    name, aws_lc = f"{scheme}_{transform.replace('inverse_', 'i')}_aarch64_asm", crate() / "aws-lc"
    (path,) = aws_lc.glob(f"crypto/fipsmodule/*/{scheme}/native/aarch64/src/{name}.S")
    s2n = aws_lc / "third_party/s2n-bignum/s2n-bignum-imported"
    return trace(program_of(path, s2n / "include", aws_lc / "include", crate() / "generated-include"), name)


def against_peer(scheme: str, transform: str) -> Iterator[int | str | None]:
    theirs = peer(scheme, transform)
    for cpu in FORMS:
        own, other = cycles(cpu, [tuned(scheme, transform, cpu)]), cycles(cpu, [theirs])
        yield from (own, other, own and other and f"{other / own:.2f}x")


def compiled(source: Path, function: str, folder: Path) -> dict[str, Trace]:
    output = folder / f"{function}.o"
    subprocess.run([*COMPILER, source, "-o", output], check=True)
    return dict.fromkeys(FORMS, trace(program_of(output), function))


def clean(cpu: str, folder: Path) -> Trace:
    generator = ROOT / "crypto/kernels/mlkem/aarch64/generate.py"
    path = generated(generator, folder / f"{cpu}.S", f"transforms_{FORMS[cpu]}")
    return trace(program_of(path), f"burnish_mlkem_neon_ntt_{FORMS[cpu]}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, portable = Path(name), ROOT / "crypto/src/mlkem/arithmetic.c"
        steps = {
            "Plain C": compiled(ROOT / "bench/plain_ntt.c", "plain_ntt", folder),
            "Optimized C": compiled(portable, "burnish_mlkem_portable_ntt", folder),
            "Clean assembly": {cpu: clean(cpu, folder) for cpu in FORMS},
            "Tuned assembly": {cpu: tuned("mlkem", "ntt", cpu) for cpu in FORMS},
        }
    print("The NTT of ML-KEM, in modelled cycles:\n")
    print_table(
        ["Form", *FORMS],
        ([step, *(cycles(cpu, [traces[cpu]]) for cpu in FORMS)] for step, traces in steps.items()),
    )
    print("\nAgainst AWS-LC, in modelled cycles:\n")
    print_table(
        ["Kernel", *(title for cpu in FORMS for title in (cpu, "AWS-LC", "Speed-up"))],
        (
            [f"{SCHEMES[scheme]} {TRANSFORMS[transform]}", *against_peer(scheme, transform)]
            for scheme, transform in product(SCHEMES, TRANSFORMS)
        ),
    )


if __name__ == "__main__":
    main()
