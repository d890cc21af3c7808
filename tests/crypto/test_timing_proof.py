"""The proof of the whole library refutes planted leaks, and the checks around it catch what is left out."""

import shutil
import sys

import pytest
from support.library import ROOT, run

from burnish import prove_file
from burnish.contract import load_contracts, parse_contracts
from burnish.prove import Outcome

sys.path.append(str(ROOT / "crypto/tools"))
import completeness
import gold

CONTRACT = ROOT / "crypto/burnish.contract"
# The call, the file, what is replaced, what takes its place, and what the verdict says.
LEAKS = {
    "division": (
        "burnish_mlkem768_encapsulate_prepared",
        "mlkem/packing.c",
        "(estimate + (margin >> 15))",
        "(estimate + margin / burnish_opaque(1 << 15))",
        "div`, its time",
    ),
    "branch": (
        "burnish_ed25519_private_key_load",
        "encoding/base64.h",
        "value = burnish_select(burnish_mask_if_equal(c, '+'), 62, value);",
        "if (c & 1) value = burnish_opaque(value), burnish_wipe(NULL, 0);",
        "a branch",
    ),
    "index": (
        "burnish_rsa_sign_pkcs1_digest",
        "rsa/portable.c",
        "table[entry * limbs + i] & masks[entry]",
        "table[index * limbs + i]",
        "an address",
    ),
}


def copy_of_the_library(folder):
    shutil.copytree(ROOT / "crypto", folder / "crypto", ignore=shutil.ignore_patterns("tuned", "kernels"))
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    (folder / "docs").mkdir()
    shutil.copy(ROOT / "docs/secrets.md", folder / "docs")
    return folder / "crypto"


def replace(path, old, new):
    """Gives the line of the first place."""
    before, found, after = path.read_text().partition(old)
    assert found
    path.write_text(before + new + after)
    return before.count("\n") + 1


def test_planted_leaks_are_refuted_with_their_lines(tmp_path):
    crypto = copy_of_the_library(tmp_path)
    lines = [replace(crypto / "src" / file, old, new) for _, file, old, new, _ in LEAKS.values()]
    run(
        "cmake",
        "-S",
        tmp_path,
        "-B",
        tmp_path / "build",
        "-DBURNISH_ASSEMBLY=OFF",
        "-DBURNISH_OPENSSL_PROVIDER=OFF",
    )
    run("cmake", "--build", tmp_path / "build", "--target", "burnish")
    functions = [*(leak[0] for leak in LEAKS.values()), "burnish_rsa_encrypt_oaep"]
    proofs = prove_file(
        tmp_path / "build/libburnish.so", contract=CONTRACT, only=["timing"], functions=functions
    )
    *leaky, clean = proofs.verdicts
    assert clean.outcome is Outcome.PROVED
    for verdict, line, (_, file, _, _, what) in zip(leaky, lines, LEAKS.values(), strict=True):
        assert verdict.outcome is Outcome.REFUTED, verdict.reason
        assert what in verdict.reason
        assert verdict.location.file.endswith(file)
        assert verdict.location.line == line
        assert len(verdict.counterexample.inputs) == 2


@pytest.fixture(scope="module")
def contracts():
    return load_contracts(str(CONTRACT), [])


def test_nothing_is_left_out(contracts):
    assert completeness.problems(contracts) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        (
            "include/burnish.h",
            "/* ---- Hashes",
            "BURNISH_API int burnish_new(void);\n/*",
            "burnish_new has neither",
        ),
        (
            "include/burnish.h",
            "x25519(uint8_t shared[32]",
            "x25519(uint8_t shared[33]",
            "burnish_x25519: shared",
        ),
        ("include/burnish.h", "opaque[969]", "opaque[970]", "burnish_mlkem768_decapsulate_prepared: key"),
        ("include/burnish.h", "*data, size_t len);", "*data, uint32_t len);", "burnish_wipe: n"),
        (
            "src/curve25519/x25519.c",
            "clamp(&k, sk);",
            "clamp(&k, sk + burnish_declassify(0));",
            "x25519.c, public_key",
        ),
        ("../docs/secrets.md", "`rsa_bits`", "`rsa_bits`, `x25519`", "excuses burnish_x25519"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, contracts, file, old, new, problem):
    crypto = copy_of_the_library(tmp_path)
    replace(crypto / file, old, new)
    assert any(problem in each for each in completeness.problems(contracts, crypto))


def test_a_public_call_may_assume_nothing(contracts):
    assumed = parse_contracts("@external\ndef burnish_wipe(p: Out[u8, n], n: Public[u64]):\n    pass\n", "f")
    assert any("burnish_wipe assumes" in each for each in completeness.problems(contracts | assumed))


@pytest.mark.parametrize(
    ("body", "is_gold"),
    [
        ("ensures(same(z, x))\n    ensures(result == 0)", True),
        ("total = int(z) + result\n    ensures(total == int(x))", True),
        ("ensures(same(z, x))", False),
        ("ensures(int(z) < 7 and result == 0)", False),
        ("ensures(result < 2 and all(word < 9 for word in z))", False),
        ("pass", False),
    ],
)
def test_gold_takes_an_equation_for_each_output(body, is_gold):
    text = "def same(a, b):\n    return a == b\n"
    text += "def f(z: Out[u64, 2], x: In[u64, 2], work: Out[u8, 8]) -> u64:\n    "
    assert gold.is_gold(parse_contracts(f"{text}{body}\n", "f.contract")["f"]) == is_gold
