"""Frama-C exits with 0 whatever it finds. Each fault that is planted here must fail the run all the same."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support.library import ROOT

sys.path.insert(0, str(ROOT / "crypto/tools"))
from silver.frama import FramaC
from silver.plan import Plan, Proof
from silver.verdict import Function, gaps, judge, open_assumptions, unchecked_calls

pytestmark = pytest.mark.skipif(not shutil.which("frama-c"), reason="`make test` installs Frama-C")

HALF = "/*@ requires x < 100; assigns \\result \\from x; ensures \\result < 50; */ unsigned half(unsigned x)"
PROVES_HALF = "unsigned half(unsigned); int main(void) { half(any_word()); return 0; }"
USES_HALF = f"{HALF}; int main(void) {{ char a[50]; a[half(99)] = 0; return 0; }}"


@pytest.fixture(scope="module")
def crypto(tmp_path_factory):
    return shutil.copytree(ROOT / "crypto", tmp_path_factory.mktemp("silver") / "crypto")


@pytest.mark.parametrize(
    ("proof", "file", "right", "wrong", "complaint"),
    [
        pytest.param(
            "mlkem/lanes/portable",
            "mlkem/lanes.c",
            "i < len / 8; i++",
            "i <= len / 8; i++",
            "valid_dest",
            id="off by one",
        ),
        pytest.param(
            "mlkem/calls/512/x86_64",
            "mlkem/pke.c",
            "        backend->reduce(s);\n",
            "",
            "burnish_mlkem_avx2_encode: unknown: requires contract",
            id="beyond a kernel's bound",
        ),
        pytest.param(
            "mldsa/backends/x86_64",
            "../kernels/mldsa/specification.contract",
            "is_below(p, 2 * Q) and 0 < bound",
            "is_below(p, 2 * Q - 1) and 0 < bound",
            "burnish_mldsa_avx2_reaches: unknown: requires contract",
            id="a kernel's contract asks for one less",
        ),
    ],
)
def test_a_planted_fault_fails_the_run(crypto, proof, file, right, wrong, complaint):
    path = crypto / "src" / file
    text = path.read_text()
    assert text.count(right) == 1
    path.write_text(text.replace(right, wrong))
    command = [sys.executable, crypto / "tools/prove_c.py", "--only", proof]
    done = subprocess.run(command, capture_output=True, text=True)
    path.write_text(text)
    assert done.returncode == 1
    assert "NOT PROVED" in done.stdout
    assert complaint in done.stdout


@pytest.fixture(scope="module")
def toy(crypto):
    """Judges one proof of a library that has only the function `half`."""
    plan = Plan(crypto, assumed={"any_word": ""})
    frama_c = FramaC(plan, crypto.parent / "build/silver")
    for folder in ("src/toy", "silver/toy"):
        (crypto / folder).mkdir()

    def verdict(harness, body=None, contract=HALF, target="portable", **fields):
        (crypto / "src/toy/half.c").write_text(f"{contract} {{\n{body}\n}}\n")
        (crypto / "silver/toy/main.c").write_text(f'#include "common/any.h"\n{harness}\n')
        fields = {"entry": "main", "sources": ["toy/half.c"] if body else [], **fields}
        proof = Proof("toy", "toy", target, harness=["main.c"], **fields)
        return judge(plan, proof, frama_c.run(proof))

    return SimpleNamespace(plan=plan, verdict=verdict, defined=[Function("toy/half.c", "half")])


def test_an_assumed_contract_needs_a_proof_of_that_very_contract_on_that_machine(toy):
    user = toy.verdict(USES_HALF)
    right = toy.verdict(PROVES_HALF, "return x / 2;", proves=["half"])
    weaker = toy.verdict(PROVES_HALF, "return x / 2;", HALF.replace("50", "51"), proves=["half"])
    elsewhere = toy.verdict(PROVES_HALF, "return x / 2;", target="portable32", proves=["half"])
    assert not any(each.problems for each in (user, right, weaker, elsewhere))
    assert not list(open_assumptions([user, right], toy.defined))
    for others in ([], [weaker], [elsewhere]):
        assert list(open_assumptions([user, *others], toy.defined))
    right.assumes = user.assumes
    assert list(open_assumptions([user, right], toy.defined))


@pytest.mark.parametrize(
    "fields", [{"proves": ["half"]}, {"entry": None, "wp": ["half"], "solvers": ["cvc4"]}]
)
def test_a_false_postcondition_is_not_proved(toy, fields):
    assert "ensures" in "".join(toy.verdict(PROVES_HALF, "return (x + 1) / 2;", **fields).problems)


def test_a_precondition_that_nothing_meets_proves_nothing(toy):
    verdict = toy.verdict(PROVES_HALF, "return x;", HALF.replace("x < 100", "x < 0"), proves=["half"])
    assert any("the harness does not get here" in problem for problem in verdict.problems)


def test_a_line_that_no_proof_reaches_is_a_gap(toy):
    verdict = toy.verdict(PROVES_HALF, "if (x == 100)\nreturn 1 / (x - 100);\nreturn 0;", proves=["half"])
    assert not verdict.problems
    assert gaps(toy.plan, [verdict], toy.defined) == {toy.defined[0]: "no proof reaches line 3"}
    assert gaps(toy.plan, [], toy.defined) == {toy.defined[0]: "no proof reaches it"}


def test_glue_and_kernels_that_no_proof_has_are_named(toy):
    verdict = toy.verdict(USES_HALF)
    verdict.kernels = {"called": True, "forgotten": False}
    problems = list(unchecked_calls(toy.plan, [verdict]))
    assert "mlkem/x86_64/avx2.c: no proof has this glue" in problems
    assert [each for each in problems if "kernel" in each] == ["no proof calls the kernel forgotten"]
