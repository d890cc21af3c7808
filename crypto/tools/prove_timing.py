"""Prove the timing of the public calls as other compilers and options build them."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import prove
from prove import ROOT, output_of

# prove.py has gcc at -O2, here and for AArch64.
BUILDS = ("gcc-Os", "clang-O2", "clang-Os")


def build(name: str) -> Path:
    compiler, level = name.rsplit("-", 1)
    folder = ROOT / "build" / name
    options = [f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_C_FLAGS_RELWITHDEBINFO=-{level} -g -DNDEBUG"]
    output_of("cmake", "-S", ROOT, "-B", folder, *options)
    output_of("cmake", "--build", folder, "--target", "burnish")
    return folder / "libburnish.so"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "builds", nargs="*", default=BUILDS, metavar="COMPILER-LEVEL", help="such as clang-O2"
    )
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="proofs at a time")
    options = parser.parse_args()
    results = prove.prove([prove.timing_job(name, build(name)) for name in options.builds], options.jobs)
    if any(result.level is None for result in results):
        sys.exit("not everything is proved")


if __name__ == "__main__":
    main()
