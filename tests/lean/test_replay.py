"""Lean itself, on small claims. Where it must reject a proof, Burnish's checker does not get to see it."""

import os
import subprocess
from dataclasses import replace
from itertools import product

import pytest
from support import claims
from support.lean import MODULAR_ADD, ROOT, certify, halve_a_bound, needs_lean

from burnish import Outcome, check_certificate, term
from burnish.check import Claim
from burnish.deadline import Deadline
from burnish.lean.program import Lean, RefusalError
from burnish.lean.statement import Labels, Statement
from burnish.lean.steps import UncoveredError
from burnish.lean.support import source_of
from burnish.lean.theorems import SETTINGS, Theorem, theorem_of
from burnish.prove.arithmetic import Open
from burnish.term import Multiple, Op, Within, postorder

pytestmark = needs_lean

KERNELS = {
    "karatsuba": claims.karatsuba,
    "montgomery": lambda faulty: claims.montgomery(2**128 - 159, faulty=faulty),
    "masked subtraction": lambda faulty: claims.masked_subtraction(2**128 - 159, faulty=faulty),
    "all ones": lambda faulty: claims.all_ones_addition(189, faulty=faulty),
    "butterfly": lambda faulty: claims.butterfly(17, by_montgomery=True, faulty=faulty),
}


def theorem(claim, proof, name="claim"):
    return theorem_of(f"Theorems.{name}", claim, proof, Labels(), Deadline())


def replay(*theorems):
    Lean(Deadline(), print).check(theorems)


def run_lean(text):
    done = subprocess.run([os.environ["BURNISH_LEAN"], "--stdin"], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_kernels_are_accepted():
    made = [kernel(faulty=False) for kernel in KERNELS.values()]
    replay(*(theorem(claim, claims.prove(claim), f"kernel_{n}") for n, claim in enumerate(made)))


def test_every_operation_is_accepted():
    theorems = []
    for seed in range(120):
        claim, holds = claims.random_claim(seed)
        if holds and not isinstance(proof := claims.prove(claim), Open):
            try:
                theorems.append(theorem(claim, proof, f"seed_{seed}"))
            except UncoveredError:
                continue
    assert len(theorems) > 30
    replay(*theorems)


def other_goal(claim, change):
    return replace(claim, goals=tuple(map(change, claim.goals)))


FAULTS = {
    "a weaker assumption": lambda claim, proof: (KERNELS["masked subtraction"](True), proof),
    "another modulus": lambda claim, proof: (
        other_goal(claim, lambda g: replace(g, modulus=g.modulus + 2) if isinstance(g, Multiple) else g),
        proof,
    ),
    "a tighter range": lambda claim, proof: (
        other_goal(claim, lambda g: replace(g, highest=g.highest - 1) if isinstance(g, Within) else g),
        proof,
    ),
    "a wrong bound": lambda claim, proof: halve_a_bound(proof) or (claim, proof),
    "a goal left out": lambda claim, proof: (claim, [step for step in proof if step != ["goal", 1]]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_kernel_rejects(fault):
    claim = KERNELS["masked subtraction"](False)
    with pytest.raises(RefusalError, match="the kernel rejects"):
        replay(theorem(*FAULTS[fault](claim, claims.prove(claim))))


def test_the_data_of_one_theorem_proves_no_other():
    claim = claims.schoolbook(1)
    true = theorem(claim, claims.prove(claim))
    false = replace(true, proposition=true.proposition.replace("% 2^64", "% 2^63"))
    assert false != true
    with pytest.raises(RefusalError, match="the kernel rejects"):
        replay(false)


def test_a_statement_means_what_its_claim_does():
    """Lean evaluates it at every input, and must come to the truth table of the terms."""
    lines, tables = [source_of("Words"), SETTINGS], []
    for seed in range(60):
        claim = claims.random_claim(seed)[0]
        if any(
            each.op is Op.APPLY for each in postorder(c.value for c in (*claim.assumptions, *claim.goals))
        ):
            continue
        # Without the assumption, far more points are false.
        for number, each in enumerate([claim, Claim((), claim.assumptions + claim.goals)]):
            statement = Statement(each, Labels())
            names, name = statement.parameters(), f"claim_{seed}_{number}"
            definition = Theorem(name, "", names, statement.proposition(), "").definition()
            loops = "".join(
                f"(List.range {variable.highest + 1}).flatMap fun ({parameter} : Nat) => "
                for parameter, variable in zip(names, statement.inputs, strict=True)
            )
            lines.append(definition.replace("\ndef ", "\nabbrev "))
            lines.append(f"#eval IO.println ({loops}[decide ({name}.claim {' '.join(names)})])")
            points = product(*(range(variable.highest + 1) for variable in statement.inputs))
            tables.append([holds_at(each, dict(zip(statement.inputs, p, strict=True))) for p in points])
    assert sum(len(set(table)) == 2 for table in tables) > 20
    assert run_lean("\n".join(lines)).splitlines() == [str(table).lower() for table in tables]


def holds_at(claim, point):
    def all_hold(conditions):
        values = term.evaluate([each.value for each in conditions], point.__getitem__)
        return all(each.holds_for(value) for each, value in zip(conditions, values, strict=True))

    return not all_hold(claim.assumptions) or all_hold(claim.goals)


def test_the_written_theorems_need_only_lean(tmp_path):
    path = tmp_path / "theorems.lean"
    proofs = check_certificate(certify(MODULAR_ADD, tmp_path), MODULAR_ADD, theorems=path)
    assert proofs.outcome is Outcome.PROVED
    expected = "'Theorems.f_1' depends on axioms: [propext, Classical.choice, Quot.sound]\n"
    assert run_lean(path.read_text()) == expected


@pytest.mark.parametrize("example", ["montgomery_256.S", "add_any_length.S"])
def test_examples_are_accepted(example, tmp_path):
    source = ROOT / "examples" / example
    assert check_certificate(certify(source, tmp_path), source, lean=True).outcome is Outcome.PROVED


@pytest.mark.parametrize(
    ("old", "new"),
    [("x4, x6, x4, cs", "x4, x6, x4, cc"), ("P = 2**127 - 1", "P = 2**127 - 3")],
    ids=["other bytes", "another contract"],
)
def test_a_certificate_is_for_one_statement(old, new, tmp_path):
    source, contract = tmp_path / "f.S", tmp_path / "f.contract"
    source.write_text(text := MODULAR_ADD.read_text().replace(old, new))
    contract.write_text(text.partition("/*@")[2].partition("*/")[0])
    proofs = check_certificate(certify(MODULAR_ADD, tmp_path), source, contract=contract, lean=True)
    assert proofs.outcome is Outcome.REFUTED


def test_a_certificate_of_the_first_release_is_accepted():
    certificate, source = ROOT / "tests/cases/version_1.certificate", ROOT / "examples/tutorial/proved.S"
    assert check_certificate(certificate, source, lean=True).outcome is Outcome.PROVED
