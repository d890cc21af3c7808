"""The Helium FFTs, once tuned: their results under qemu, and their cycles by llvm-mca."""

import cmath
import struct
from functools import cache
from importlib import import_module
from random import Random

import pytest
from support.examples import DIRECTORY
from support.helium_calls import MEMORY, memory_after

from burnish import optimize_file

HELIUM = DIRECTORY / "helium"


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    @cache
    def tune(name):
        output = tmp_path_factory.mktemp(name) / "tuned.S"
        optimize_file(HELIUM / f"{name}.S", cpu="cortex-m55", output=output)
        return output

    return tune


@pytest.mark.parametrize(("name", "most"), [("fft_q31", 25), ("fft_f32", 28)])
def test_modelled_cycles(name, most, tuned, monkeypatch):
    monkeypatch.syspath_prepend(DIRECTORY.parent / "bench")
    assert max(import_module("helium").cycles_of_a_trip(tuned(name), f"{name}_pass", "cortex-m55")) <= most


def test_a_complex_product_may_be_finished_in_the_next_trip(tmp_path):
    optimize_file(
        HELIUM / "fft_f32.S", cpu="cortex-m85", output=tmp_path / "tuned.S", functions=["fft_f32_pass"]
    )
    assert (tmp_path / "tuned.S").read_text().count("vcmla") > 3


def reversed_digits(number, base, count):
    return sum(number // base**at % base * base ** (count - 1 - at) for at in range(count))


def packed(kind, numbers):
    parts = [part for number in numbers for part in (number.real, number.imag)]
    if kind == "f32":
        return struct.pack(f"<{len(parts)}f", *parts)
    return struct.pack(f"<{len(parts)}i", *(min(round(part * 2**31), 2**31 - 1) for part in parts))


@pytest.mark.parametrize("digits", [2, 4])
@pytest.mark.parametrize(("kind", "tolerance"), [("q31", 2**-28), ("f32", 2**-22)])
def test_the_tuned_fft_matches_the_discrete_transform(kind, tolerance, digits, tuned, tmp_path):
    n, random = 4**digits, Random(digits)
    given = [cmath.rect(random.uniform(0.5, 0.99), random.uniform(0, 7)) for _ in range(n)]
    memory, calls, buffers = packed(kind, given) + bytes(8 * n), [], [MEMORY + 8 * n, MEMORY]
    for p in range(digits - 1):
        calls.append((f"fft_{kind}_pass", *buffers, MEMORY + len(memory), n))
        turns = (
            m * (2 * (j >> 2 * p) + lane) * 4**p for j in range(n // 8) for m in (1, 2, 3) for lane in (0, 1)
        )
        memory += packed(kind, [cmath.exp(-2j * cmath.pi * turn / n) for turn in turns])
        buffers.reverse()
    calls.append((f"fft_{kind}_last_pass", *buffers, MEMORY + len(memory), n))
    order = [16 * reversed_digits(t, 4, digits - 1) + 4 * part for t in range(n // 4) for part in (0, 1)]
    memory = memory_after(
        tuned(f"fft_{kind}"), calls, memory + struct.pack(f"<{n // 2}I", *order), tmp_path, HELIUM
    )
    parts = struct.unpack_from(f"<{2 * n}{'f' if kind == 'f32' else 'i'}", memory, buffers[0] - MEMORY)
    for k in range(n):
        mean = sum(x * cmath.exp(-2j * cmath.pi * j * k / n) for j, x in enumerate(given)) / n
        assert abs(complex(*parts[2 * k : 2 * k + 2]) / (n if kind == "f32" else 2**31) - mean) < tolerance
