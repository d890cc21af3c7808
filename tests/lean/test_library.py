"""Lean accepts the certificates of the library's field kernels, and rejects a corrupted one."""

import re
from functools import cache

import pytest
from support.lean import HAS_LEAN, ROOT, certify, corrupt, halve_a_bound, needs_lean

from burnish import Outcome, check_certificate
from burnish.build.manifest import read_manifest
from burnish.contract import load_contracts

pytestmark = needs_lean

ISAS = ("x86_64", "aarch64")
FAMILIES = {
    "25519": r"burnish_25519_(\w+_multiply|\w+_square_both|transform\w*|adx_ladder_step)",
    "p256": r"burnish_p256_(\w+_(multiply|square|add|subtract|three_halves)|multiply_scalars)",
}


@cache
def kernels(family, isa):
    """Each function of the family, with the recipe of the file that has it."""
    found = {}
    for recipe in read_manifest(ROOT / "crypto/burnish.toml"):
        if recipe.output.parent.name == isa and family in recipe.output.as_posix().rpartition("tuned")[2]:
            contracts = load_contracts(recipe.contract and str(recipe.contract), [str(recipe.output)])
            words = set(re.findall(r"\w+", recipe.output.read_text()))
            found |= {
                name: recipe for name in contracts if name in words and re.fullmatch(FAMILIES[family], name)
            }
    assert any("multiply" in name for name in found)
    return found


def pytest_generate_tests(metafunc):
    if "function" in metafunc.fixturenames:
        found = [(f, i, name) for f in FAMILIES for i in ISAS for name in kernels(f, i)] if HAS_LEAN else []
        metafunc.parametrize(("family", "isa", "function"), found)


def verdict_on(function, recipe, folder, change=None):
    options = {"contract": recipe.contract, "include_dirs": recipe.include_dirs}
    certificate = certify(recipe.output, folder, functions=[function], **options)
    if change:
        corrupt(certificate, change)
    (verdict,) = check_certificate(certificate, recipe.output, lean=True, **options).verdicts
    return verdict


def test_accepted(family, isa, function, tmp_path):
    verdict = verdict_on(function, kernels(family, isa)[function], tmp_path)
    assert verdict.outcome is Outcome.PROVED, verdict.reason
    assert "Lean accepts" in verdict.reason


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("family", FAMILIES)
def test_rejected_when_corrupted(family, isa, tmp_path):
    function, recipe = next(each for each in kernels(family, isa).items() if each[0].endswith("_multiply"))
    verdict = verdict_on(function, recipe, tmp_path, halve_a_bound)
    assert verdict.outcome is Outcome.REFUTED
    assert "Lean says: the kernel rejects step" in verdict.reason
