"""Tuning Armv8.1-M code. What is written is run beside its input under qemu."""

from random import Random

import pytest
from support.helium_calls import MEMORY, memory_after

from burnish import Outcome, analyze_file, compare_files, optimize_file
from burnish.cli.commands import run
from burnish.cpu import load_cpu, simulate_loop
from burnish.isa.helium import ARMV81M

BODY = """
loop:
    vldrw.u32 q0, [r1], #16
    vmul.i32 q1, q0, r3; vqrdmulh.s32 q0, q0, r3; vmla.s32 q1, q0, r3
    vadd.i32 q0, q1, r3; vsub.i32 q0, q0, q3; {more}
    vstrw.32 q0, [r0], #16
    le lr, loop
done:
"""
LOOPS = {
    "while": "wls lr, r2, done" + BODY.format(more=""),
    # With a count of zero, this runs once.
    "do": "dls lr, r2" + BODY.format(more=""),
    "counted": "mov lr, #11" + BODY.format(more="") + "str lr, [r0]",
    "short": "mov lr, #3" + BODY.format(more="") + "str lr, [r0]",
    "reads its counter": "mov lr, #20" + BODY.format(more="vadd.i32 q0, q0, lr"),
    "keeps flags": "cmp r2, #3; dls lr, r2" + BODY.format(more="") + "cset r1, eq; str r1, [r0]",
    "narrow base": "wls lr, r2, done"
    + BODY.format(more="vldrh.s32 q2, [r1, #2]; vaddv.s32 r12, q2; vmla.s32 q0, q2, r12"),
    "predicated": "wls lr, r2, done"
    + BODY.format(more="vpte.s32 lt, q0, zr; vaddt.i32 q0, q0, r3; vnege.s32 q0, q1"),
    "interleaved": """wls lr, r2, done
        loop: vld20.16 {q0, q1}, [r1]; vld21.16 {q0, q1}, [r1]!
        vcadd.i32 q2, q0, q1, #90; vmullb.s32 q3, q0, q1; vrev64.8 q0, q3; vmulh.s16 q1, q2, q2
        vst20.8 {q0, q1}, [r0]; vst21.8 {q0, q1}, [r0]!
        le lr, loop; done:""",
}
# More values are live than there are registers.
SUMS = [*((n + 1, n) for n in range(10)), *((n, n + 1) for n in reversed(range(10)))]
CROWDED = "\n".join(
    [
        *(f"vldrw.u32 q<a{n}>, [r1, #{16 * n}]" for n in range(11)),
        *(f"vadd.i32 q<a{n}>, q<a{n}>, q<a{other}>" for n, other in SUMS),
        *(f"vstrw.32 q<a{n}>, [r0, #{16 * n}]" for n in range(11)),
    ]
)
START = Random(0).randbytes(8192)


def written(folder, body):
    path = folder / "f.S"
    heading = ".syntax unified\n.cpu cortex-m55\n.thumb\n.global f\n.type f, %function\n"
    path.write_text(f"{heading}f: push {{lr}}\nvdup.32 q3, r3\n{body}\npop {{pc}}\n")
    return path


def results(path, counts=range(6)):
    calls = [("f", MEMORY + 1024 + 512 * count, MEMORY, count, 0x12345679) for count in counts]
    return memory_after(path, calls, START, path.parent)


@pytest.mark.parametrize("name", LOOPS)
def test_a_tuned_loop_does_the_same_at_every_count(name, tmp_path):
    path, output = written(tmp_path, LOOPS[name]), tmp_path / "tuned.S"
    optimize_file(path, cpu="cortex-m85" if name == "do" else "cortex-m55", output=output, no_alias=True)
    assert name in ("keeps flags", "predicated") or output.read_text().count("vqrdmulh") != 1
    assert results(output) == results(path) != START


def test_vectors_are_spilled(tmp_path):
    output = tmp_path / "tuned.S"
    optimize_file(written(tmp_path, CROWDED), cpu="cortex-m55", output=output, no_alias=True)
    words = [int.from_bytes(START[at : at + 4], "little") for at in range(0, 176, 4)]
    vectors = [words[at : at + 4] for at in range(0, 44, 4)]
    for n, other in SUMS:
        vectors[n] = [(a + b) % 2**32 for a, b in zip(vectors[n], vectors[other], strict=True)]
    assert "spill" in output.read_text()
    assert results(output, [0])[1024:1200] == b"".join(x.to_bytes(4, "little") for v in vectors for x in v)


@pytest.mark.parametrize(
    ("body", "cycles"),
    [
        ("vadd.i32 q0, q1, q2; vadd.i32 q3, q1, q2", 4),
        ("vadd.i32 q0, q1, q2; vmul.i32 q3, q0, q2; le lr, top", 2),
        ("vldrw.u32 q0, [r0]; vstrw.32 q1, [r1]", 4),
    ],
)
def test_beats_overlap_only_between_pipes(body, cycles):
    code = [ARMV81M.parse(text) for text in body.split("; ")]
    assert simulate_loop(load_cpu("cortex-m55"), code).cycles == cycles


def test_analyze_and_slothy_take_helium(tmp_path, capsys):
    path = written(tmp_path, LOOPS["while"])
    assert analyze_file(path, cpu="cortex-m55")
    options = ["-l", "loop", "-c", "sw_pipelining.enabled", "-o", str(tmp_path / "tuned.S")]
    assert run(["slothy", "Arm_v81M", "Arm_Cortex_M55", str(path), *options]) == 0
    assert "2 stages" in "".join(capsys.readouterr())


SQUARES = """{start}
loop:
    vld20.32 {{q0, q1}}, [r1]; vld21.32 {{q0, q1}}, [r1]!
    vmulh.s32 q2, q0, q0; vmulh.s32 q0, q1, q1; vhadd.s32 q0, q0, q2
    vstrw.32 q0, [r0], #16
    le lr, loop
done: str lr, [r0]
"""
SIGNATURE = "def f(z: Out[u32, 64], x: In[u32, 128], n: u32, k: u32): pass"


@pytest.mark.parametrize("start", ["dls lr, r2", "lsr lr, r2, #1; wls lr, lr, done"])
def test_a_loop_of_unknown_count_is_unrolled(start, tmp_path):
    path, output = written(tmp_path, SQUARES.format(start=start)), tmp_path / "tuned.S"
    (tmp_path / "f.contract").write_text(SIGNATURE)
    (function,) = optimize_file(
        path, cpu="cortex-m55", output=output, contract=tmp_path / "f.contract"
    ).functions
    assert [(loop.unrolled, loop.cycles.after) for loop in function.loops] == [(2, 6)]
    assert results(output, range(12)) == results(path, range(12))


TRIP = "ldr r3, [r1], #4; str r3, [r0], #4; "
BY_FOURS = f"""dls lr, r2
top: cmp lr, #1; bls single; tst lr, #3; bne single; lsr lr, lr, #2; b whole
single: {TRIP} le lr, top; b done
whole: {TRIP * 4} le lr, whole
done:"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("", ""),
        ("tst lr, #3", "tst lr, #1"),
        ("lr, lr, #2", "lr, lr, #3"),
        ("cmp lr, #1; bls single", "nop"),
        # The counts 0 and 1 take the same time before, and not after.
        ("cmp lr, #1; bls single", "cmp lr, #0; beq single"),
        ("le lr, whole", "sub lr, lr, #1; le lr, whole"),
        ("le lr, whole", "tst r3, #1; beq 1f; nop; 1: le lr, whole"),
    ],
)
def test_a_count_that_is_divided_wrongly_is_refuted(right, wrong, tmp_path):
    before = written(tmp_path, f"dls lr, r2; loop: {TRIP} le lr, loop").rename(tmp_path / "before.S")
    (verdict,) = compare_files(before, written(tmp_path, BY_FOURS.replace(right, wrong)))
    assert verdict.outcome is (Outcome.REFUTED if wrong else Outcome.PROVED), verdict.reason


def test_a_snippet_that_needs_a_frame_may_skip_its_loop(tmp_path, capsys):
    path, output = tmp_path / "snippet.S", tmp_path / "tuned.S"
    path.write_text(f".syntax unified\nwls lr, r2, done\nloop:\n{CROWDED}\nle lr, loop\ndone:\n")
    assert run(["slothy", "Arm_v81M", "Arm_Cortex_M55", str(path), "-l", "loop", "-o", str(output)]) == 0
    assert "proved equivalent" in "".join(capsys.readouterr())
    assert "vpop" in output.read_text()


def test_the_loop_of_a_snippet_is_pipelined(tmp_path, capsys):
    path, options = tmp_path / "snippet.S", ["-l", "loop", "-c", "sw_pipelining.enabled"]
    path.write_text(".syntax unified\n" + LOOPS["while"].replace("q0", "q<a>").replace("q1", "q<b>"))
    assert run(["slothy", "Arm_v81M", "Arm_Cortex_M55", str(path), *options]) == 0
    report = "".join(capsys.readouterr())
    assert "2 stages" in report
    assert "N, Z, C, V" in report


def test_slothy_unrolls_a_loop_of_unknown_count_as_it_is_told(tmp_path):
    path, output = written(tmp_path, SQUARES.format(start="wls lr, r2, done")), tmp_path / "tuned.S"
    options = ["-l", "loop", "-c", "sw_pipelining.enabled", "-c", "sw_pipelining.unroll=4", "-o", str(output)]
    assert run(["slothy", "Arm_v81M", "Arm_Cortex_M55", str(path), *options]) == 0
    assert "lr, lr, #2" in output.read_text()
    assert results(output, range(12)) == results(path, range(12))
