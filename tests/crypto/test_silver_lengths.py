"""Where a length has no bound, WP takes over from Eva. A fault in reading DER must not get past the two."""

import shutil
import sys

import pytest
from support.library import ROOT

sys.path.insert(0, str(ROOT / "crypto/tools"))
from silver.frama import FramaC
from silver.plan import Proof, read_plan
from silver.verdict import judge

pytestmark = pytest.mark.skipif(not shutil.which("frama-c"), reason="`make test` installs Frama-C")

HARNESS = """#include "common/any.h"
#include "encoding/der.h"
int main(void) {
    const size_t len = any_len();
    burnish_span in = {any_input(len), len}, contents = {0};
    return in.data != NULL && burnish_der_read(&in, BURNISH_DER_SEQUENCE, &contents);
}
"""
PROOF = Proof(
    "der",
    "encoding",
    "portable",
    sources=["encoding/der.c", "common/secret.c"],
    harness=["der.c"],
    entry="main",
    eva=["-eva-alloc-builtin", "fresh"],
    is_relayed=True,
    solvers=["trimmed"],
)


def test_only_planted_faults_are_left_open(tmp_path):
    crypto = tmp_path / "crypto"
    for folder in ("include", "src", "silver"):
        shutil.copytree(ROOT / "crypto" / folder, crypto / folder)
    (crypto / "silver/encoding/der.c").write_text(HARNESS)
    plan, path = read_plan(crypto), crypto / "src/encoding/der.c"
    frama_c = FramaC(plan, tmp_path / "build")
    assert judge(plan, PROOF, frama_c.run(PROOF)).problems == []

    faulty = path.read_text().replace("in.len < 2 + count", "in.len < 1 + count")
    path.write_text(faulty.replace("in->len -= next.header_len + ", "in->len -= 2 + "))
    problems = "\n".join(judge(plan, PROOF, frama_c.run(PROOF)).problems)
    assert "element_at: unknown: status of 'requires is_span(in) && index" in problems
    assert "burnish_der_read: unknown: ensures is_rest" in problems
