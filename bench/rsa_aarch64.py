"""Modelled cycles of the AArch64 RSA kernels and of s2n-bignum's, by one model on the executed trace."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from traces import ROOT, Trace, cycles, generated, print_table, program_of, trace

from burnish.execute.program import Program

GENERATOR = ROOT / "crypto/kernels/rsa/aarch64/generate.py"
TUNED = ROOT / "crypto/tuned/rsa/aarch64"
KINDS = ("multiply", "square", "clear")
SIZES = (16, 24, 32)
# What the generator is given for each step towards the Neon back end.
STEPS = {
    "Schoolbook": ["schoolbook", "16", "24", "32"],
    "+ Karatsuba": ["karatsuba", "16", "24", "--doubled", "32"],
    "+ Neon": ["neon", "16", "24", "--doubled", "32"],
}


@cache
def crate() -> Path:
    manifest = ROOT / "bench/crypto/aws_lc/Cargo.toml"
    command = ["cargo", "metadata", "--format-version=1", "--locked", f"--manifest-path={manifest}"]
    packages = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["packages"]
    return next(Path(each["manifest_path"]).parent for each in packages if each["name"] == "aws-lc-sys")


def s2n_routines(folder: str, names: Iterable[str]) -> Iterator[tuple[str, Program]]:
    """Those of them that the crate has."""
    s2n = crate() / "aws-lc/third_party/s2n-bignum/s2n-bignum-imported"
    includes = s2n / "include", crate() / "aws-lc/include", crate() / "generated-include"
    for name in names:
        if (path := s2n / "arm" / folder / f"{name}.S").exists():
            yield name, program_of(path, *includes)


def peers(kind: str, limbs: int) -> Iterator[Trace]:
    """s2n-bignum's routines with the same effect. It has no product of 24 limbs."""
    names = {
        "multiply": [f"bignum_kmul_{limbs}_{2 * limbs}"],
        "square": [f"bignum_ksqr_{limbs}_{2 * limbs}"],
        "clear": ["bignum_emontredc_8n", "bignum_emontredc_8n_cdiff"],
    }
    for name, program in s2n_routines("fastmul", names[kind]):
        yield trace(program, name, **({"x0": limbs} if kind == "clear" else {}))


def ours(paths: Iterable[Path], design: str, kind: str, limbs: int) -> Iterator[Trace]:
    name = f"burnish_rsa_{design}_{kind}_{limbs}"
    return (trace(program, name) for program in map(program_of, paths) if name in program.image.symbols)


def shipped(cpu: str, design: str, kind: str, limbs: int) -> int | None:
    return cycles(cpu, ours(TUNED.glob(f"{design}_*.S"), design, kind, limbs))


def against_peers(cpu: str, design: str, kind: str, limbs: int) -> list[int | str | None]:
    own, peer = shipped(cpu, design, kind, limbs), cycles(cpu, peers(kind, limbs))
    return [own, peer, f"{peer / own:.2f}x" if peer and own else None]


def main() -> None:
    kernels = [(kind, limbs) for kind in KINDS for limbs in SIZES]
    with tempfile.TemporaryDirectory() as folder:
        sources = {
            each[0]: generated(GENERATOR, Path(folder, f"{each[0]}.S"), *each) for each in STEPS.values()
        }

        def steps(kind: str, limbs: int) -> Iterator[int | None]:
            return (
                cycles("neoverse-n1", ours([path], design, kind, limbs)) for design, path in sources.items()
            )

        print("The Neon back end on neoverse-n1, in modelled cycles:\n")
        print_table(
            ["Kernel", "Limbs", *STEPS, "+ Scheduling", "s2n-bignum", "Speed-up"],
            ([*each, *steps(*each), *against_peers("neoverse-n1", "neon", *each)] for each in kernels),
        )
    print("\nThe schoolbook back end, in modelled cycles:\n")
    cpus = ("neoverse-v1", "apple-m1-firestorm")
    print_table(
        ["Kernel", "Limbs", *(title for cpu in cpus for title in (cpu, "s2n-bignum", "Speed-up"))],
        (
            [*each, *(cell for cpu in cpus for cell in against_peers(cpu, "schoolbook", *each))]
            for each in kernels
        ),
    )


if __name__ == "__main__":
    main()
