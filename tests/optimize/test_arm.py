"""Tuning 32-bit Arm code. What is written is run beside its input under qemu."""

import subprocess

import pytest

from burnish import analyze_file, optimize_file
from burnish.binary import load_image
from burnish.cli.commands import run
from burnish.cpu import load_cpu, simulate, simulate_loop
from burnish.execute.concrete import trace_of
from burnish.isa.arm import ARMV7M
from burnish.optimize import load_rules
from burnish.optimize.rewriting.loader import check_rule

LISTS = """
    push {r4-r8, lr}
loop:
    ldm r1!, {r3-r5}; ldrd r6, r7, [r1, #4]
    smulbb r3, r3, r6; uadd16 r4, r4, r7; mul r5, r5, r3; lsl r6, r6, #3; eor r4, r4, r6
    stm r0!, {r3-r5}
    subs.w r2, #1
    bne.w loop
    pop {r4-r8, pc}
"""
CARRIES = """
    push {r4-r6, lr}
    movs r3, #0; vmov s1, r2
1:  ldr r4, [r1], #4; ldr r5, [r0]; ldrh r6, [r1, #2]
    umaal r5, r3, r4, r6
    cmp r5, r4; it hi; subhi r5, r5, r4
    str r5, [r0], #4
    vmov r2, s1; subs r2, #1; vmov s1, r2
    bne 1b
    mov r0, r3
    pop {r4-r6, pc}
"""
# More values are live than there are registers.
CROWDED = "\n".join(
    [
        *(f"ldr R<a{n}>, [r1, #{4 * n}]" for n in range(18)),
        *(f"mla R<a{n}>, R<a{n}>, R<a{17 - n}>, R<a{(n + 7) % 18}>" for n in [*range(18)] * 2),
        *(f"str R<a{n}>, [r0, #{4 * n}]" for n in range(18)),
        "bx lr",
    ]
)
DRIVER = """
#include <string.h>
unsigned before(unsigned *, unsigned *, unsigned), after(unsigned *, unsigned *, unsigned);
int main(void) {
    for (unsigned count = 1; count < 10; count++) {
        unsigned old[128], new[128];
        for (unsigned i = 0; i < 128; i++) old[i] = new[i] = (i + count) * 0x9e3779b1u;
        if (before(old, old + 64, count) - after(new, new + 64, count) != RESULT) return 1;
        if (memcmp(old, new, sizeof old)) return 2;
    }
}
"""


def written(folder, body, mode="thumb"):
    path = folder / "f.S"
    code = body.replace(";", "\n")
    path.write_text(f".syntax unified\n.{mode}\n.global f\n.type f, %function\nf:\n{code}\n")
    return path


def agree(folder, path, content, result):
    (folder / "after.S").write_bytes(content)
    (folder / "main.c").write_text(DRIVER.replace("RESULT", result))
    compiler = ["arm-linux-gnueabihf-gcc", "-static", "-Wl,-z,noexecstack"]
    for name, source in (("before", path), ("after", "after.S")):
        subprocess.run([*compiler, f"-Df={name}", "-c", source, "-o", f"{name}.o"], cwd=folder, check=True)
    subprocess.run([*compiler, "main.c", "before.o", "after.o"], cwd=folder, check=True)
    return subprocess.run(["qemu-arm", "a.out"], cwd=folder).returncode == 0


@pytest.mark.parametrize(
    ("cpu", "mode"), [("cortex-m7", "thumb"), ("cortex-a7", "arm"), ("cortex-a7", "thumb")]
)
def test_a_loop_of_any_length_gets_faster(tmp_path, cpu, mode):
    path = written(tmp_path, LISTS.replace(".w", "") if mode == "arm" else LISTS, mode)
    tuned = optimize_file(path, cpu, no_alias=True)
    (function,) = tuned.functions
    assert function.loops[0].cycles.after < function.loops[0].cycles.before
    assert not [note for note in function.notes if "set aside" in note]
    assert agree(tmp_path, path, tuned.content, "(old - new) * 4")


def test_lists_are_split_only_where_that_pays(tmp_path):
    path = written(tmp_path, LISTS)
    assert b"ldm" not in optimize_file(path, "cortex-m7", no_alias=True).content
    assert b"ldm" in optimize_file(path, "cortex-m7", no_alias=True, rewrite=False).content


def test_blocks_of_it_and_values_in_floating_point_registers_survive(tmp_path):
    path = written(tmp_path, CARRIES)
    tuned = optimize_file(path, "cortex-m7", no_alias=True)
    assert tuned.functions[0].changed
    assert agree(tmp_path, path, tuned.content, "0")
    assert not agree(tmp_path, path, tuned.content.replace(b"umaal", b"umlal"), "0")


def test_symbolic_registers_are_saved_and_spilled(tmp_path):
    tuned = optimize_file(written(tmp_path, CROWDED), "cortex-m7", no_alias=True)
    assert b"push" in tuned.content
    assert b"[sp" in tuned.content


def test_slothy_takes_cortex_m7(tmp_path):
    path, output = written(tmp_path, LISTS), tmp_path / "out.S"
    options = ["-l", "loop", "-c", "sw_pipelining.enabled", "-c", "reserved_regs=[r13,s0--s31]", "--fusion"]
    assert run(["slothy", "Arm_v7M", "Arm_Cortex_M7", str(path), *options, "-o", str(output)]) == 0
    assert b"ldm" not in output.read_bytes().replace(b"//", b"")
    assert agree(tmp_path, path, output.read_bytes(), "(old - new) * 4")


def test_analysis_finds_the_loop(tmp_path):
    (function,) = analyze_file(written(tmp_path, LISTS), "cortex-m4").functions
    assert len(function.loops) == 1


def test_every_rule_is_proved():
    rules = load_rules(ARMV7M)
    assert rules
    for rule in rules:
        check_rule(rule)


@pytest.mark.parametrize(
    ("cpu", "body", "cycles"),
    [
        ("cortex-m7", "ldr r0, [r2]; ldr r1, [r2, #4]", 1),
        ("cortex-m7", "ldr r0, [r2]; ldr r1, [r2, #8]", 2),
        ("cortex-m7", "mla r0, r1, r2, r0", 1),
        ("cortex-m7", "mul r0, r0, r2", 2),
        ("cortex-m7", "mul r0, r1, r2; str r3, [r4]", 2),
        ("cortex-m7", "eor r0, r1, r0, ror #3", 2),
        ("cortex-m7", "uadd16 r0, r1, r2; smulbb r3, r1, r2", 1),
        ("cortex-m7", "ldm r0, {r1-r5}", 3),
        ("cortex-m4", "ldr r0, [r2]; add r3, r4", 3),
        ("cortex-m4", "ldr r0, [r2]; ldr r1, [r2, #4]; add r3, r4", 4),
        ("cortex-m4", "umaal r0, r1, r2, r3", 1),
        ("cortex-m4", "ldm r0, {r1-r5}", 6),
        ("cortex-a7", "add r0, r1, r2; add r3, r4, #1", 1),
        ("cortex-a7", "add r0, r1, r2; add r3, r4, r5", 2),
    ],
)
def test_published_figures(cpu, body, cycles):
    model = load_cpu(cpu)
    assert simulate_loop(model, list(map(model.architecture.parse, body.split(";")))).cycles == cycles


def test_the_cycles_of_a_loop_that_ends_at_an_address_are_those_of_a_call(tmp_path):
    body = """
        sub sp, #8; add r1, r0, #{}; str r1, [sp]
    1:  ldr r2, [r0]; mul r2, r2, r2; str r2, [r0], #4; ldr r1, [sp]; cmp r0, r1; bne 1b
        add sp, #8; bx lr
    """
    for trips in (5, 70):
        path = written(tmp_path, body.format(4 * trips))
        (function,) = optimize_file(path, cpu="cortex-m7").functions
        call = trace_of(load_image(str(path))[0], "f")
        assert function.cycles.before == simulate(load_cpu("cortex-m7"), call).cycles
