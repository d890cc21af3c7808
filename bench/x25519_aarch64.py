"""Modelled cycles of X25519 on AArch64, ours and s2n-bignum's, by one model on qemu's trace."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from rsa_aarch64 import crate
from traces import ROOT, Trace, cycles, print_table, program_of

# The back end that serves each CPU.
BACKENDS = {
    "cortex-a55": "cortex-a55",
    "neoverse-n1": "neoverse-n1",
    "neoverse-v1": "neoverse-v1",
    "apple-m1-firestorm": "neoverse-v1",
}
# Our call, and s2n-bignum's two routines with the same effect.
OPERATIONS = {
    "Shared secret": ("burnish_x25519", ["curve25519_x25519_byte", "curve25519_x25519_byte_alt"]),
    "Public key": (
        "burnish_x25519_public_key",
        ["curve25519_x25519base_byte", "curve25519_x25519base_byte_alt"],
    ),
}
BUILD = ROOT / "build/aarch64"
# One line of the log for each instruction. The variable's name changed in qemu 8.1.
_TRACING = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1", "QEMU_LOG": "exec,nochain"}
_ADDRESS_AND_SYMBOL = re.compile(r"^Trace .*\[\w+/(\w+)/.*\] ?(.*)$", re.MULTILINE)


def link(executable: Path) -> None:
    toolchain = f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/crypto/cmake/aarch64-linux-gnu.cmake"
    subprocess.check_output(["cmake", "-S", ROOT, "-B", BUILD, toolchain])
    subprocess.check_output(["cmake", "--build", BUILD])
    s2n = crate() / "aws-lc/third_party/s2n-bignum/s2n-bignum-imported"
    folders = (
        ROOT / "crypto/include",
        s2n / "include",
        crate() / "aws-lc/include",
        crate() / "generated-include",
    )
    peers = [s2n / f"arm/curve25519/{name}.S" for _, names in OPERATIONS.values() for name in names]
    inputs = [Path(__file__).with_suffix(".c"), *peers, BUILD / "libburnish.a"]
    options = ["-O2", "-static", "-Wl,--wrap=memset", *(f"-I{folder}" for folder in folders)]
    subprocess.check_output(["aarch64-linux-gnu-gcc", *options, *inputs, "-o", executable])


@cache
def run(executable: Path, function: str, backend: str) -> tuple[bytes, Trace]:
    """The result of one call, and its instructions up to the return to `main`."""
    environment = os.environ | _TRACING | {"BURNISH_BACKEND": backend}
    command = ["qemu-aarch64", "-cpu", "neoverse-n1", str(executable), function, backend]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    addresses, symbols = zip(*_ADDRESS_AND_SYMBOL.findall(done.stderr.decode()), strict=True)
    start = symbols.index(function)
    call, program = addresses[start : symbols.index("main", start)], program_of(executable)
    return done.stdout, [program.step_at(int(address, 16)).instruction for address in call]


def rows(executable: Path) -> Iterator[list[int | str | None]]:
    for operation, (function, peers) in OPERATIONS.items():
        results, traces = zip(*(run(executable, peer, "portable") for peer in peers), strict=True)
        for cpu, backend in BACKENDS.items():
            result, trace = run(executable, function, backend)
            if set(results) != {result}:
                sys.exit(f"{function} on {backend} does not agree with s2n-bignum")
            own, best = cycles(cpu, [trace]), cycles(cpu, traces)
            yield [operation, f"`{cpu}`", own, best, f"{best / own:.2f}x" if best and own else None]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        link(executable := Path(folder, "x25519"))
        print_table(["Operation", "CPU", "Burnish", "s2n-bignum", "Speed-up"], rows(executable))


if __name__ == "__main__":
    main()
