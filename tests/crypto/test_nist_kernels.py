"""The contracts of the NIST curves' kernels, against planted faults."""

import re
import shutil

import pytest
from support.library import ROOT

from burnish import Outcome, prove_file

SPECIFICATION = "kernels/nist/specification.contract"
FAULTS = {
    "a carry lost in a row": ("x86_64/p256_adx", "p256_adx_multiply", r"adc( +\w+, 0\b)", r"add\1"),
    "a carry lost between rounds": ("x86_64/p384_adx", "p384_adx_square", r"adc( +\w+, 0\b)", r"add\1"),
    "a carry lost with mul": ("x86_64/p521_baseline", "p521_baseline_square", r"adc( +rdx, 0)", r"add\1"),
    "a carry lost in Neon": ("aarch64/p256_hybrid", "p256_hybrid_multiply", r"usra .*", "nop"),
    "a borrow lost": ("aarch64/p384_scalar", "p384_scalar_multiply", r"sbcs", "subs"),
    "a scalar's carry lost": ("aarch64/p256_shared", "p256_multiply_scalars", r"adcs", "adds"),
    # The result is still congruent, and is right unless the sum lies between p and 2^256.
    "a sum left unreduced": ("x86_64/p256_adx", "p256_adx_add", r"sbb( +\w+), 0(?=\s+cmovc)", r"cmp\1, 1"),
    "a wrong step of a doubling": ("x86_64/p256_adx", "p256_adx_double_point", r"subtract_twice", "subtract"),
    "a wrong operand of an addition": (
        "aarch64/p256_scalar",
        "p256_scalar_add_affine",
        r"(x1, x20), #32",
        r"\1, #0",
    ),
    "entries skipped": ("x86_64/p256_shared", "p256_avx2_look_up", r"(sub +rdx), 4", r"\1, 8"),
    "a look-up that stops early": (
        "aarch64/p256_shared",
        "p256_neon_look_up",
        r"cbnz +x2, (\S+)",
        r"cmp x2, x3\n b.hi \1",
    ),
}


def verdicts(folder, file, function, change=lambda body: body):
    source, name = folder / f"tuned/nist/{file}.S", f"burnish_{function}"
    for path in (source, folder / SPECIFICATION):
        path.parent.mkdir(parents=True)
    shutil.copy(ROOT / "crypto" / SPECIFICATION, folder / SPECIFICATION)
    before, label, rest = (ROOT / f"crypto/tuned/nist/{file}.S").read_text().partition(f"\n{name}:")
    body, end, after = rest.partition(".size")
    source.write_text(before + label + change(body) + end + after)
    return {each.function: each for each in prove_file(source, functions=[name], time_limit=600).verdicts}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_refuted(fault, tmp_path):
    file, function, right, wrong = FAULTS[fault]

    def planted(body):
        matches = list(re.finditer(right, body))
        chosen = matches[len(matches) // 2]
        return body[: chosen.start()] + chosen.expand(wrong) + body[chosen.end() :]

    verdict = verdicts(tmp_path, file, function, planted)[f"burnish_{function}"]
    assert verdict.outcome is Outcome.REFUTED, verdict.reason
    assert verdict.counterexample is not None


def test_a_formula_is_proved_from_the_contracts_of_its_callees(tmp_path):
    found = verdicts(tmp_path, "x86_64/p256_adx", "p256_adx_double_point")
    assert {"burnish_p256_adx_double_point", "burnish_p256_adx_multiply"} <= found.keys()
    assert all(each.outcome is Outcome.PROVED for each in found.values())
