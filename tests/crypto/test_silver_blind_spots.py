"""Faults that Frama-C does not report, and that the driver must refuse by itself."""

import shutil
import sys

import pytest
from support.library import ROOT

from burnish.contract import load_contracts

sys.path.insert(0, str(ROOT / "crypto/tools"))
import prove_c
from silver.frama import FramaC
from silver.inventory import COMPILERS, defined_functions
from silver.kernels import check_prototype
from silver.plan import Plan, Proof, SilverError, read_plan
from silver.verdict import Function, Verdict, judge

HARNESS = """#include "common/any.h"
int last(const uint8_t *, size_t);
int main(void) {
    const size_t len = any_len();
    const uint8_t *const in = any_input(len);
    return in != NULL && last(in, len);
}
"""
LAST = """#include "common/secret.h"
/*@ requires readable(in, len); assigns \\nothing; */
int last(const uint8_t *in, size_t len) {{ {} }}
"""
RELAYED = {"entry": "main", "is_relayed": True, "eva": ["-eva-alloc-builtin", "fresh"]}


@pytest.mark.skipif(not shutil.which("frama-c"), reason="`make test` installs Frama-C")
def test_what_wp_cannot_see_is_not_proved(tmp_path):
    crypto = tmp_path / "crypto"
    for folder in ("include", "src/common", "silver/common"):
        shutil.copytree(ROOT / "crypto" / folder, crypto / folder)
    (crypto / "silver/common/last.c").write_text(HARNESS)
    plan = read_plan(crypto)
    frama_c = FramaC(plan, tmp_path / "build")

    def problems(body, **fields):
        (crypto / "src/last.c").write_text(LAST.format(body))
        proof = Proof("last", "common", "portable", ["last.c"], ["last.c"], solvers=["trimmed"], **fields)
        return "\n".join(judge(plan, proof, frama_c.run(proof)).problems)

    assert not problems("return len > 8 && in[len - 1];", **RELAYED)
    assert "target: uint64*" in problems("return len > 8 && *(const uint64_t *)(in + len - 1);", **RELAYED)
    assert "it has no entry" in problems("int x; if (len) x = 1; return x;", wp=["last"])


@pytest.mark.parametrize(
    ("count", "result"),
    [("unsigned int", "uint32_t"), ("unsigned long", "uint64_t"), ("unsigned long", "void")],
)
def test_a_kernel_is_declared_with_the_widths_of_its_contract(tmp_path, count, result):
    path = tmp_path / "sum.contract"
    path.write_text("def total(x: In[u8, 4], count: u64) -> u32:\n    pass\n")
    contract = load_contracts(str(path), [])["total"]
    check_prototype(contract, ["unsigned char const *", "unsigned long"], "uint32_t", "x86_64")
    with pytest.raises(SilverError, match="other types"):
        check_prototype(contract, ["unsigned char const *", count], result, "x86_64")


@pytest.mark.skipif(not all(map(shutil.which, COMPILERS.values())), reason="`make test` installs them")
def test_a_function_that_is_defined_only_beside_assembly_is_counted(tmp_path):
    (tmp_path / "src/toy").mkdir(parents=True)
    text = "int always;\n#if defined(__x86_64__) && !defined(BURNISH_NO_ASSEMBLY)\nvoid f(void) {}\n#endif\n"
    (tmp_path / "src/toy/toy.c").write_text(text)
    assert defined_functions(tmp_path, tmp_path) == [Function("toy/toy.c", "f")]


def test_a_function_whose_other_callers_have_no_proof_is_not_silver(tmp_path, monkeypatch):
    shared, listed = Function("shared.c", "invert"), {}
    (tmp_path / "src").mkdir()
    (tmp_path / "src/shared.c").write_text("void invert(void) {}\n")
    monkeypatch.setattr(prove_c, "defined_functions", lambda *_: [shared])
    monkeypatch.setattr(prove_c.levels, "is_current_for_c", listed.update)
    reached = Verdict(Proof("one", "toy", "portable"), statements={shared: {(1, 1): True}})
    prove_c.check_whole(Plan(tmp_path, unproved={"shared.c: *": "other callers"}), [reached], write=False)
    assert listed == {shared: "other callers"}
