"""`prove`, `check` and `equiv` on RISC-V, with the faults that are particular to it."""

import subprocess

import pytest

from burnish import InputError, Outcome, check_certificate, compare_files, prove_file

RV = "riscv64"
BOTH = "for vector lengths of 128 and 256 bits"
PRODUCT = """
    def f(z: Out[u64, 2], x: u64, y: u64):
        ensures(int(z) == x * y)
"""
DOUBLE = """
    def f(z: Out[u16, 32], x: In[u16, 32]):
        ensures(all(z[i] == 2 * x[i] % 2**16 for i in range(32)))
"""
STRIP_MINED = (
    "li a2, 32; 1: vsetvli t0, a2, e16, m1, ta, ma; vle16.v v1, (a1); vadd.vv v1, v1, v1; vse16.v v1, (a0);"
    "sub a2, a2, t0; sh1add a0, t0, a0; sh1add a1, t0, a1; bnez a2, 1b; ret"
)
WHOLE_GROUP = "vsetvli t0, zero, e16, m4, ta, ma; vle16.v v4, (a1); vsll.vi v8, v4, 1; vse16.v v8, (a0); ret"
FOUR = "def f(z: Out[u32, 4], x: In[u32, 4]):\n    ensures(list(z) == [0, 0, x[2], x[3]])"


def test_a_product_is_proved_and_its_verdict_names_no_length(prover):
    body = "mul t0, a1, a2; mulhu t1, a1, a2; sd t0, 0(a0); sd t1, 8(a0); ret"
    assert "vector" not in prover.proves(RV, PRODUCT, body).reason
    prover.refutes(RV, PRODUCT, body.replace("mulhu", "mulhsu"), saying="")


@pytest.mark.parametrize(
    ("body", "saying"),
    [
        ("li s11, 0; ret", "s11"),
        ("li tp, 0; ret", "tp"),
        ("sd a0, -8(sp); ret", "writes"),
        ("beqz a0, 1f; 1: ret", "branch"),
        ("divu a0, a0, a0; ret", "time"),
    ],
)
def test_the_convention_and_secrets(prover, body, saying):
    prover.refutes(RV, "def f(x: u64): pass", body, saying=saying)


def test_narrow_values_are_passed_widened(prover):
    half = "def f(x: u32) -> u32:\n    ensures(result == x // 2)"
    prover.proves(RV, half, "srliw a0, a0, 1; ret")
    prover.refutes(RV, half, "srli a0, a0, 1; sext.w a0, a0; ret", saying="")
    same = "def f(x: u32) -> u32:\n    ensures(result == x)"
    prover.proves(RV, same, "ret")
    prover.refutes(RV, same, "zext.w a0, a0; ret", saying="not extended")


def test_a_callee_may_rely_on_widened_arguments(prover):
    contract = "@external\ndef g(x: u32): pass\ndef f(x: u64): pass"
    prover.proves(RV, contract, "sext.w a0, a0; tail g")
    assert prover.verdicts(RV, contract, "tail g")["f"].outcome is not Outcome.PROVED


@pytest.mark.parametrize(
    "load",
    [
        "lla a0, t; ld a0, 8(a0)",
        "la a0, t; ld a0, 8(a0)",
        "ld a0, t+8",
        "lui a0, %hi(t+8); ld a0, %lo(t+8)(a0)",
    ],
)
def test_constants_are_reached_in_every_way(prover, load):
    contract, table = "def f() -> u64:\n    ensures(result == 7)", "ret; .section .rodata; t: .quad 6, 7"
    prover.proves(RV, contract, f"{load}; {table}")
    prover.refutes(RV, contract, f"{load.replace('8', '0')}; {table}", saying="")


def test_half_of_an_address_is_not_followed(prover):
    body = "1: auipc a0, %pcrel_hi(t); ld a0, 0(a0); ret; .section .rodata; t: .quad 7"
    prover.leaves_open(RV, "def f() -> u64:\n    ensures(result == 7)", body, saying="relocation")


@pytest.mark.parametrize("flags", [["-c"], ["-shared", "-nostdlib"]])
def test_compiled_code_is_read(tmp_path, flags):
    (tmp_path / "f.c").write_text(
        "static const unsigned t[4] = {3, 5, 9, 17};\n"
        "unsigned g(unsigned i) { return t[i & 3]; }\n"
        "unsigned f(unsigned i, unsigned x) { return g(i) + x; }\n"
    )
    subprocess.run(
        ["riscv64-linux-gnu-gcc", "-O2", "-fPIC", *flags, "f.c", "-o", "f"], cwd=tmp_path, check=True
    )
    outcomes = []
    for index in ("Public[u32]", "u32"):
        claim = "ensures(result == (x + 1 + [2, 4, 8, 16][i % 4]) % 2**32)"
        (tmp_path / "f.contract").write_text(
            f"def f(i: {index}, x: u32) -> u32:\n    requires(i < 8)\n    {claim}\n"
        )
        outcomes.append(prove_file(tmp_path / "f", contract=tmp_path / "f.contract").outcome)
    assert outcomes == [Outcome.PROVED, Outcome.REFUTED]


def test_a_verdict_names_its_vector_lengths(prover):
    assert BOTH in prover.proves(RV, DOUBLE, STRIP_MINED).reason
    assert "128, 256 and 512 bits" in prover.proves("riscv64-vlen128,256,512", DOUBLE, STRIP_MINED).reason
    prover.refutes(
        RV, DOUBLE, WHOLE_GROUP, saying="length of 256 bits; it is proved for a vector length of 128"
    )
    assert "a vector length of 128 bits" in prover.proves("riscv64-vlen128", DOUBLE, WHOLE_GROUP).reason
    with pytest.raises(InputError, match="128, 256, 512, 1024"):
        prover.verdicts("riscv64-vlen100", DOUBLE, WHOLE_GROUP)


def test_a_scalar_caller_inherits_the_lengths_of_its_callee(prover):
    contract, body = DOUBLE + DOUBLE.replace("def f", "def g"), "j g; .global g; g: "
    assert BOTH in prover.proves(RV, contract, body + STRIP_MINED).reason
    prover.leaves_open(RV, contract, body + WHOLE_GROUP, saying="relies on g")


def test_a_certificate_is_checked_at_each_length(prover, tmp_path):
    path, certificate = prover.write(RV, DOUBLE, WHOLE_GROUP), tmp_path / "f.certificate"
    prove_file(path, architecture="riscv64-vlen128", certificate=certificate)
    assert check_certificate(certificate, path, architecture="riscv64-vlen128").outcome is Outcome.PROVED
    assert check_certificate(certificate, path).outcome is Outcome.REFUTED
    prove_file(prover.write(RV, DOUBLE, STRIP_MINED), certificate=certificate)
    assert BOTH in check_certificate(certificate, path).verdicts[0].reason


@pytest.mark.parametrize(
    "clear",
    [
        "vsetivli zero, 2, e32, m1, t{}, ma; vmv.v.i v1, 0; vsetivli zero, 4, e32, m1, ta, ma",
        "vmv.v.i v0, 3; vsetvli zero, zero, e32, m1, ta, m{}; vand.vi v1, v1, 0, v0.t",
    ],
)
def test_agnostic_elements_are_unknown(prover, clear):
    body = f"vsetivli zero, 4, e32, m1, ta, ma; vle32.v v1, (a1); {clear}; vse32.v v1, (a0); ret"
    prover.proves(RV, FOUR, body.format("u"))
    assert prover.verdicts(RV, FOUR, body.format("a"))["f"].outcome is not Outcome.PROVED


@pytest.mark.parametrize("only", ["safety", "timing"])
def test_a_vector_type_that_depends_on_the_path_is_not_assumed(prover, only):
    contract = "def f(z: Out[u8, 4], wide: Public[u64]): pass"
    body = (
        "vsetivli zero, 4, e{}, m1, ta, ma; beqz a1, 1f; vsetivli zero, 4, e{}, m1, ta, ma; 1: vid.v v1; ret"
    )
    prover.proves(RV, contract, body.format(8, 8), only=[only])
    for widths in ((8, 32), (32, 8)):
        prover.leaves_open(RV, contract, body.format(*widths), saying="vector type", only=[only])


@pytest.mark.parametrize(
    ("body", "saying"),
    [
        ("vid.v v1", "no `vsetvli`"),
        ("vsetivli zero, 4, e32, m2, ta, ma; vid.v v1", "cannot start at v1"),
        ("vsetivli zero, 4, e32, m1, ta, ma; vwadd.vv v2, v5, v6; vnsrl.wi v3, v2, 1", "overlap"),
        ("vsetivli zero, 4, e16, m1, ta, ma; vwadd.wv v2, v4, v4", "two widths"),
        ("vsetivli zero, 4, e16, m1, ta, ma; vmerge.vvm v2, v0, v4, v0", "two widths"),
        ("vsetivli zero, 6, e32, m1, ta, ma; vid.v v1", "number of elements"),
        ("vsetivli zero, 4, e32, m1, ta, ma; vsetvli zero, zero, e8, m1, ta, ma", "may not change"),
        ("vsetivli zero, 4, e32, m1, ta, ma; vid.v v1; vsse32.v v1, (a0), zero", "may overlap"),
        ("vsetivli zero, 4, e32, m1, ta, ma; mv t0, ra; jal g; mv ra, t0; vid.v v1", ""),
    ],
)
def test_what_the_architecture_leaves_open_is_not_proved(prover, body, saying):
    contract = "@external\ndef g(): pass\ndef f(z: Out[u32, 4]): pass"
    verdict = prover.verdicts(RV, contract, f"{body}; ret")["f"]
    assert verdict.outcome is not Outcome.PROVED
    assert saying in verdict.reason


def test_a_secret_index_of_a_gather_leaks(prover):
    body = "vsetivli zero, 4, e32, m1, ta, ma; vle32.v v1, (a1); vid.v v2; vrgather.vv v3, {}; ret"
    contract = "def f(z: Out[u32, 4], x: In[u32, 4]): pass"
    prover.proves(RV, contract, body.format("v1, v2"))
    prover.refutes(RV, contract, body.format("v2, v1"), saying="time")


def test_equivalence_is_decided_at_each_length(prover):
    def verdict(after, **options):
        paths = prover.write(RV, DOUBLE, STRIP_MINED, "old.S"), prover.write(RV, DOUBLE, after, "new.S")
        return compare_files(*paths, **options)[0]

    fixed = verdict(
        WHOLE_GROUP.replace("vsetvli t0, zero", "li t0, 32; vsetvli t0, t0").replace(
            "sll.vi v8, v4, 1", "add.vv v8, v4, v4"
        )
    )
    assert (fixed.outcome, BOTH in fixed.reason) == (Outcome.PROVED, True)
    assert verdict(WHOLE_GROUP).outcome is Outcome.REFUTED
    assert verdict(WHOLE_GROUP, architecture="riscv64-vlen128").outcome is Outcome.PROVED


ANY_LENGTH = "def f(z: Out[u16, n], x: In[u16, n], n: Public[u64]): pass"
ANY_LOOP = STRIP_MINED.removeprefix("li a2, 32; ")


@pytest.mark.parametrize(
    ("old", "new", "proved"),
    [
        ("vadd.vv v1, v1, v1; vse16.v v1", "vadd.vv v7, v1, v1; vse16.v v7", True),
        ("vadd.vv v1, v1, v1", "vadd.vi v1, v1, 1", False),
        # Each of these touches bytes that the loop may not: when n is 0, or beyond the last element.
        ("vadd.vv", "lb t1, 0(a1); vadd.vv", False),
        ("vadd.vv", "vl1r.v v8, (a1); vadd.vv", False),
        ("vadd.vv", "vle32.v v8, (a1); vadd.vv", False),
        ("vadd.vv", "addi t1, a1, 16; vle8.v v8, (t1); vadd.vv", False),
    ],
)
def test_equivalence_of_a_loop_over_any_length(prover, old, new, proved):
    before = prover.write(RV, ANY_LENGTH, ANY_LOOP, "old.S")
    after = prover.write(RV, ANY_LENGTH, ANY_LOOP.replace(old, new), "new.S")
    assert (compare_files(before, after, time_limit=60)[0].outcome is Outcome.PROVED) == proved


def test_an_agnostic_tail_of_unknown_length_is_unknown(prover):
    body = "vsetvli zero, a2, e8, m1, t{}, ma; vmv.v.i v1, 0; vmv.x.s a0, v1; {} ret"
    for policy, proved in (("u", True), ("a", False)):
        paths = (prover.write(RV, "", body.format(policy, rest), f"{len(rest)}.S") for rest in ("", "nop;"))
        assert (compare_files(*paths)[0].outcome is Outcome.PROVED) == proved


def test_the_timing_of_a_loop_over_any_length(prover):
    prover.proves(RV, ANY_LENGTH, ANY_LOOP, only=["timing"])
    leaky = ANY_LOOP.replace("vse16", "vmv.x.s t1, v1; beqz t1, 2f; 2: vse16")
    assert prover.verdicts(RV, ANY_LENGTH, leaky, only=["timing"])["f"].outcome is not Outcome.PROVED


def test_a_caller_in_an_archive_inherits_the_lengths_of_its_callee(tmp_path):
    for version, register in (("old", "v1"), ("new", "v2")):
        callee = f"vsetivli zero, 4, e8, m1, ta, ma; vid.v {register}; vse8.v {register}, (a0); ret"
        for name, code in (("f", "tail g"), ("g", callee)):
            command = ["riscv64-linux-gnu-as", "-march=rv64gcv", "-o", f"{name}.o"]
            subprocess.run(
                command, input=f".global {name}; {name}: {code}\n".encode(), cwd=tmp_path, check=True
            )
        subprocess.run(["riscv64-linux-gnu-ar", "rc", f"{version}.a", "f.o", "g.o"], cwd=tmp_path, check=True)
    (verdict,) = compare_files(tmp_path / "old.a", tmp_path / "new.a", functions=["f"])
    assert (verdict.outcome, BOTH in verdict.reason) == (Outcome.PROVED, True)


def test_a_store_counts_though_its_length_was_guessed_to_be_zero(prover):
    start = "mv t2, ra; li t0, 0; jal g; mv ra, t2; vsetvli zero, t0, e8, m1, tu, mu;"
    store, wipe, end = "vse8.v v1, (a0);", "sd zero, 0(a0); sd zero, 8(a0);", "ret; g: li t0, 16; ret"
    contract = "def f(z: Out[u64, 2]): pass"
    before = prover.write(RV, contract, start + store + wipe + end, "old.S")
    after = prover.write(RV, contract, start + wipe + store + end, "new.S")
    assert compare_files(before, after)[0].outcome is Outcome.REFUTED


@pytest.mark.parametrize("register", ["gp", "tp"])
def test_a_callee_gets_the_registers_of_the_platform(prover, register):
    contract = "@external\ndef g(): pass\ndef f(): pass"
    body = (
        "addi sp, sp, -16; sd ra, 0(sp); sd {0}, 8(sp); li {0}, 0; call g;"
        "ld {0}, 8(sp); ld ra, 0(sp); addi sp, sp, 16; ret"
    )
    prover.proves(RV, contract, body.format("s0"))
    prover.refutes(RV, contract, body.format(register), saying=f"with {register} changed")


def test_a_counterexample_has_a_count_that_a_core_grants(prover):
    """Asked for 12 elements where 8 fit, a core grants 6 to 8."""
    ask, options = "vsetivli a0, 12, e16, m1, ta, ma; ", {"architecture": "riscv64-vlen128"}

    def outcome(before, after):
        paths = prover.write(RV, "", before, "old.S"), prover.write(RV, "", after, "new.S")
        return compare_files(*paths, **options)[0].outcome

    assert outcome(ask + "ret", ask + "andi a0, a0, 15; ret") is not Outcome.REFUTED
    assert outcome(ask + "ret", ask + "andi a0, a0, 7; ret") is Outcome.REFUTED
    contract = "def f() -> u64:\n    ensures(result <= {})"
    assert (
        prover.verdicts("riscv64-vlen128", contract.format(8), ask + "ret")["f"].outcome
        is not Outcome.REFUTED
    )
    prover.refutes("riscv64-vlen128", contract.format(7), ask + "ret", saying="")
