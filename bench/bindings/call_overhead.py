"""The time of a call from Python, Java and Rust, over that of the C call.

Each language's caller reads lines of "operation count", and answers with the nanoseconds that they took.
The callers take turns on one core, so each ratio is of samples a few milliseconds apart.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build/bench-calls"
OPERATIONS = [
    *(f"{name}/{verb}" for name in ("RSA-2048", "Ed25519", "ML-DSA-65") for verb in ("sign", "verify")),
    "X25519/exchange",
    *(f"P-{bits}/{verb}" for bits in (256, 384, 521) for verb in ("sign", "verify", "exchange")),
    *(f"ML-KEM-1024/{verb}" for verb in ("encapsulate", "decapsulate")),
]
SAMPLE_NANOSECONDS = 4e6
SAMPLES = 100
# Java compiles a method fully after some thousands of calls.
WARM_UP_CALLS = 10_000


def quietly(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout)


def build() -> dict[str, list[str | Path]]:
    """Each caller's command."""
    quietly("cmake", "-S", ROOT, "-B", BUILD)
    quietly("cmake", "--build", BUILD, "--target", "burnish_static")
    sources = HERE / "callers/caller.c", BUILD / "libburnish.a"
    quietly("cc", "-O2", "-Wall", "-Werror", "-I", ROOT / "crypto/include", *sources, "-o", BUILD / "caller")
    uv, environment = ROOT / "scripts/uv", BUILD / "venv"
    quietly(uv, "venv", "--allow-existing", "--python", sys.executable, environment)
    quietly(uv, "pip", "install", "--python", environment, "--reinstall", ROOT / "bindings/python")
    quietly("mvn", "--batch-mode", "--file", ROOT / "bindings/java", "-Dmaven.test.skip", "package")
    jar = ROOT / "bindings/java/target/burnish-jca-0.1.0.jar"
    cargo = ROOT / "build/cargo"
    quietly(
        "cargo",
        "build",
        "--release",
        "--locked",
        "--manifest-path",
        HERE / "callers/Cargo.toml",
        "--target-dir",
        cargo,
    )
    return {
        "C": [BUILD / "caller"],
        "Python": [environment / "bin/python", HERE / "callers/caller.py"],
        "Java": ["java", "-cp", jar, HERE / "callers/Caller.java"],
        "Rust": [cargo / "release/caller"],
    }


def timed(caller: subprocess.Popen[str], operation: str, count: int) -> float:
    assert caller.stdin is not None
    assert caller.stdout is not None
    print(operation, count, file=caller.stdin, flush=True)
    return int(caller.stdout.readline()) / count


def main() -> None:
    commands = build()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    callers = {
        name: subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for name, command in commands.items()
    }
    print("| Operation | C, µs | Python / C | Java / C | Rust / C |\n|---|--:|--:|--:|--:|")
    algorithm = ""
    for operation in OPERATIONS:
        if not operation.startswith(f"{algorithm}/"):
            algorithm = operation.partition("/")[0]
            for each in callers.values():
                timed(each, f"{algorithm}/keys", 1)
        one = min(timed(callers["C"], operation, 10) for _ in range(3))
        timed(callers["Java"], operation, min(WARM_UP_CALLS, int(5e8 / one)))
        count = int(SAMPLE_NANOSECONDS / one) + 1
        samples = [[timed(each, operation, count) for each in callers.values()] for _ in range(SAMPLES)]
        ratios = (statistics.median(sample[column] / sample[0] for sample in samples) for column in (1, 2, 3))
        microseconds = statistics.median(sample[0] for sample in samples) / 1000
        print(f"| {operation.replace('/', ' ')} | {microseconds:.1f} |", *(f"{r:.2f} |" for r in ratios))
    for each in callers.values():
        each.communicate()


if __name__ == "__main__":
    main()
