"""Builds of libburnish, and the driver that makes calls in them (tests/crypto/driver)."""

import fcntl
import functools
import gzip
import json
import os
import platform
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[2]
# The environment in which `burnish build` runs the generators of kernels.
FOR_GENERATORS = os.environ | {"PYTHONPATH": str(ROOT / "crypto/kernels/common")}
HASHES = {"SHA-1": 160, "SHA-224": 224, "SHA-256": 256, "SHA-384": 384, "SHA-512": 512}
_SANITIZERS = "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
BOARDS = {"cortex-m4": "mps2-an386", "cortex-m7": "mps2-an500", "cortex-m55": "mps3-an547"}


def _toolchain(triple):
    return f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/crypto/cmake/{triple}.cmake"


def _on_linux(triple):
    return [_toolchain(triple)], [f"qemu-{triple.split('-')[0]}", "-L", f"/usr/{triple}"]


def _with_vectors(bits):
    options, emulator = _on_linux("riscv64-linux-gnu")
    return options, [*emulator, "-cpu", f"rv64,v=true,vlen={bits},vext_spec=v1.0,rvv_ta_all_1s=true"]


def _on_board(core):
    no_devices = [word for kind in ("-display", "-monitor", "-serial", "-nic") for word in (kind, "none")]
    emulator = ["qemu-system-arm", "-machine", BOARDS[core], *no_devices, "-semihosting", "-kernel"]
    return [_toolchain("arm-none-eabi"), f"-DBURNISH_CORE={core}"], emulator


# Each build's options for CMake, and the command that its programs run under. After + comes a core.
BUILDS = {
    "native": ([], []),
    "aarch64": _on_linux("aarch64-linux-gnu"),
    "armv7": _on_linux("arm-linux-gnueabihf"),
    "riscv64": _on_linux("riscv64-linux-gnu"),
    **{f"riscv64+vlen{bits}": _with_vectors(bits) for bits in (128, 256, 512)},
    **{core: _on_board(core) for core in BOARDS},
    # The code that firmware has, at the host's speed.
    "no-int128": (
        ["-DCMAKE_C_FLAGS=-DBURNISH_NO_INT128", "-DBURNISH_ASSEMBLY=OFF", "-DBURNISH_SMALL_TABLES=ON"],
        [],
    ),
    "sanitizers": (
        [
            "-DCMAKE_C_COMPILER=clang",
            f"-DCMAKE_C_FLAGS={_SANITIZERS}",
            "-DFUZZERS=ON",
            "-DBURNISH_SHARED=OFF",
        ],
        [],
    ),
    # ThreadSanitizer cannot cope with the address randomization of newer kernels.
    "threads": (["-DCMAKE_C_FLAGS=-fsanitize=thread"], ["setarch", platform.machine(), "-R"]),
    "valgrind": (["-DCMAKE_C_FLAGS=-DBURNISH_VALGRIND"], ["valgrind", "--quiet", "--error-exitcode=9"]),
}
BACKENDS = {
    "x86_64": ["portable", "x86-64", "adx", "avx2", "avx512"],
    "aarch64": ["portable", "cortex-a55", "neoverse-n1", "neoverse-v1"],
}
NATIVE_BACKENDS = BACKENDS.get(platform.machine(), ["portable"])
# Every way that the arithmetic can be done, as build/back end.
EVERYWHERE = [
    *(f"native/{backend}" for backend in NATIVE_BACKENDS),
    *(f"aarch64/{backend}" for backend in BACKENDS["aarch64"]),
    "no-int128/portable",
]
# One of those for each back end of the NIST curves, for the tests that are slow under emulation.
NIST_BACKENDS = [
    *(f"native/{backend}" for backend in NATIVE_BACKENDS if backend != "avx512"),
    "aarch64/neoverse-n1",
    "aarch64/neoverse-v1",
    "no-int128/portable",
]
# A test marked `known_answers` runs on these too. Emulation is slow, so they share out Wycheproof's cases.
SMALL_TARGETS = [*(f"{core}/" for core in BOARDS), "armv7/", "riscv64/"]
# A test marked `riscv_vectors` runs on these too.
RISCV_VECTORS = ["riscv64+vlen128/rvv", "riscv64+vlen256/rvv"]
# Which of how many equal parts `wycheproof` gives.
part_of_cases = 0, 1


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-4000:]
    return done.stdout


@functools.cache
def built(name):
    """The folder of an up-to-date build. It is kept between runs, and shared by pytest's workers."""
    folder = ROOT / "build" / "tests" / name
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run(
            "cmake",
            "-S",
            ROOT / "tests/crypto",
            "-B",
            folder,
            "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
            *BUILDS[name][0],
        )
        run("cmake", "--build", folder)
    return folder


class Reply(NamedTuple):
    # Without its prefix: "OK", "BAD_SIGNATURE".
    status: str
    outputs: list[bytes]

    @property
    def number(self):
        return int.from_bytes(self.outputs[-1], "little")


class Driver:
    """`ask("digest", 256, b"abc", 32)` gives a Reply, and `get(...)` the first output of a success."""

    def __init__(self, where="native/", under=None):
        build, self._backend = where.split("/")
        self._process = subprocess.Popen(
            [*(under or BUILDS[build][1]), built(build.partition("+")[0]) / "driver"],
            env=os.environ | {"BURNISH_BACKEND": self._backend},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        if self._backend and self.get("backend").decode() != self._backend:
            self.close()
            # An emulated core and the portable code have no excuse.
            assert self._backend in BACKENDS["x86_64"][2:]
            pytest.skip(f"this CPU lacks {self._backend}")
        return self

    def __exit__(self, kind, *_):
        assert self.close() == 0 or kind

    def close(self):
        self._process.communicate()
        return self._process.returncode

    def ask(self, *words):
        line = (
            f"x{w.hex()}" if isinstance(w, bytes) else w if isinstance(w, str) else f"{w:d}" for w in words
        )
        print(*line, file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline().split()
        assert reply, f"the driver died in {words[0]}"
        status = reply[0].removeprefix("BURNISH_").removeprefix("ERROR_")
        return Reply(status, [bytes.fromhex(output[1:]) for output in reply[1:]])

    def get(self, *words):
        status, outputs = self.ask(*words)
        assert status == "OK"
        return outputs[0] if outputs else None


def wycheproof(pattern):
    """The name and the test groups of each file that matches, of which there must be one."""
    if not os.environ.get("WYCHEPROOF_DIR"):
        pytest.skip("WYCHEPROOF_DIR does not name a folder of Wycheproof's vectors")
    paths = sorted(Path(os.environ["WYCHEPROOF_DIR"]).glob(f"{pattern}.json*"))
    assert paths
    return [(path.name, _part_of(_groups(path))) for path in paths]


def _part_of(groups):
    part, parts = part_of_cases
    thinned = (
        group | {"tests": [case for case in group["tests"] if case["tcId"] % parts == part]}
        for group in groups
    )
    return [group for group in thinned if group["tests"]]


@functools.cache
def _groups(path):
    content = path.read_bytes()
    return json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)["testGroups"]
