"""What `check --lean` makes of each thing that Lean may answer. A script stands in for Lean."""

import json
import sys

import pytest
from support.lean import MODULAR_ADD, ROOT, certify, corrupt, halve_a_bound

from burnish import Outcome, check_certificate
from burnish.cli.commands import run
from burnish.lean.support import FOLDER, MODULES

STAND_IN = """#!/bin/sh
case $1 in
--version) echo 'Lean (version 4.33.0)' ;;
--json) cat > "$0.input"; {answer} ;;
*) touch "$4" ;;
esac
"""
CALLER = """/*@
def caller(z: Out[u64, 2], x: In[u64, 2], y: In[u64, 2]):
    requires(int(x) < 2**127 - 1 and int(y) < 2**127 - 1)
    ensures(int(z) == (int(x) + int(y)) % (2**127 - 1))
*/
.global caller
.type caller, %function
caller: stp x29, x30, [sp, #-16]!; bl f; ldp x29, x30, [sp], #16; ret
"""


def saying(text, severity="information"):
    return f"cat <<'END'\n{json.dumps({'severity': severity, 'data': text})}\nEND\n"


def accepting(axioms="propext, Classical.choice,\n Quot.sound", name="f_1"):
    return saying(f"'Theorems.{name}' depends on axioms: [{axioms}]")


@pytest.fixture
def lean(tmp_path, monkeypatch):
    path = tmp_path / "lean"
    monkeypatch.setenv("BURNISH_LEAN", str(path))
    monkeypatch.setenv("BURNISH_CACHE", str(tmp_path / "cache"))

    def answering(answer):
        path.write_text(STAND_IN.format(answer=answer))
        path.chmod(0o755)
        return tmp_path / "lean.input"

    return answering


@pytest.fixture
def certificate(tmp_path):
    return certify(MODULAR_ADD, tmp_path)


@pytest.mark.parametrize("program", ["nowhere", sys.executable])
def test_a_missing_lean_comes_with_advice(program, certificate, monkeypatch, capsys):
    monkeypatch.setenv("BURNISH_LEAN", program)
    assert run(["check", "--lean", str(certificate), str(MODULAR_ADD)]) == 2
    assert "micromamba create" in capsys.readouterr().err
    assert run(["check", str(certificate), str(MODULAR_ADD)]) == 0


def test_the_theorem_reads_like_the_contract(lean, tmp_path, capsys):
    source, theorems = ROOT / "examples/x86_64/p25519_multiply_adx.S", tmp_path / "theorems.lean"
    given = lean(accepting(name="p25519_multiply_adx_1"))
    assert run(["check", "--theorems", str(theorems), str(certify(source, tmp_path)), str(source)]) == 0
    assert "Lean accepts 1 theorem" in capsys.readouterr().out
    for text in (given.read_text(), theorems.read_text()):
        assert "let int_x : Int := x_0 + 2^64 * x_1 + 2^128 * x_2 + 2^192 * x_3" in text
        assert "(z_0 + 2^64 * z_1 + 2^128 * z_2 + 2^192 * z_3) % (2^255 - 19) = (int_x * int_y) %" in text
        assert "-- p25519_multiply_adx.S:" in text


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (accepting("propext, sorryAx"), "rests on sorryAx"),
        (accepting("Lean.ofReduceBool"), "rests on Lean.ofReduceBool"),
        (accepting(name="another"), "Lean says"),
        (saying("the kernel rejects step 3", "error") + accepting(), "rejects step 3"),
        (accepting() + saying("declaration uses 'sorry'", "warning"), "2 answers"),
        (accepting() + "exit 1", "status 1"),
        ("true", "0 answers"),
        ("echo fine", "cannot be read"),
    ],
    ids=range(8),
)
def test_anything_but_acceptance_is_undecided(answer, reason, lean, certificate, tmp_path):
    lean(answer)
    (verdict,) = check_certificate(certificate, MODULAR_ADD, theorems=tmp_path / "out").verdicts
    assert verdict.outcome is Outcome.UNDECIDED
    assert reason in verdict.reason
    assert not (tmp_path / "out").exists()


def test_the_time_limit_stops_lean(lean, certificate):
    lean("exec sleep 600")
    (verdict,) = check_certificate(certificate, MODULAR_ADD, lean=True, time_limit=3).verdicts
    assert verdict.outcome is Outcome.UNDECIDED
    assert "out of time" in verdict.reason


def test_lean_cannot_overrule_the_checker(lean, certificate):
    lean(accepting())
    assert check_certificate(certificate, MODULAR_ADD, lean=True).outcome is Outcome.PROVED
    corrupt(certificate, halve_a_bound)
    assert check_certificate(certificate, MODULAR_ADD, lean=True).outcome is Outcome.REFUTED


def test_a_caller_needs_leans_word_on_its_callee(lean, tmp_path):
    source = tmp_path / "both.S"
    source.write_text(MODULAR_ADD.read_text() + CALLER)
    lean(f'if grep -q caller_1 "$0.input"; then {accepting(name="caller_1")} fi')
    verdicts = check_certificate(certify(source, tmp_path), source, lean=True).verdicts
    (caller,) = (verdict for verdict in verdicts if verdict.function == "caller")
    assert (caller.outcome, caller.reason) == (
        Outcome.UNDECIDED,
        "it relies on f, which Lean has not accepted",
    )


@pytest.mark.parametrize(
    ("contract", "body", "reason"),
    [
        (
            "def f(a: u64, b: u64) -> u64: ensures(result == (a ^ b) & a)",
            "bic x0, x0, x1; ret",
            "does not cover the step `bitwise`",
        ),
        (
            "def f(p: InOut[u16, 32]): ensures(all(p[i] == old(p)[i] * 3 % 2**16 for i in range(32)))",
            "ldr q0, [x0]; shl v1.8h, v0.8h, #2; sub v0.8h, v1.8h, v0.8h; str q0, [x0], #16;" * 4 + "ret",
            "from one lane to those that are like it",
        ),
        ("def f(a: u64) -> u64: ensures(result == a)", "ret", "no arithmetic claim"),
    ],
    ids=["bitwise", "lanes", "nothing"],
)
def test_what_lean_has_no_rule_for_is_undecided(contract, body, reason, lean, tmp_path):
    source = tmp_path / "f.S"
    source.write_text(f"/*@\n{contract}\n*/\n.global f\n.type f, %function\nf: {body}\n")
    lean(accepting())
    (verdict,) = check_certificate(certify(source, tmp_path), source, lean=True).verdicts
    assert verdict.outcome is Outcome.UNDECIDED
    assert reason in verdict.reason


def test_the_theorems_never_replace_an_input(lean, certificate):
    lean(accepting())
    assert run(["check", "--theorems", str(certificate), str(certificate), str(MODULAR_ADD)]) == 2
    assert run(["check", str(certificate), str(MODULAR_ADD)]) == 0


def test_every_module_is_compiled():
    assert {path.stem for path in FOLDER.glob("Burnish/*.lean")} == set(MODULES)
