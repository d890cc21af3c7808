"""Hand-written code. Each case is clean as `{this|...}` and has a planted leak as `{...|that}`."""

from __future__ import annotations

import re

import pytest

from burnish.errors import UnsupportedError

# x0 or rdi: z. x1 or rsi: s. x2 or rdx: p. x3 or rcx: n. x4 or r8: k.
PLAIN = "def f(z: Out[u64, 8], s: In[u64, 8], p: Public[In[u64, 8]], n: Public[u64], k: u64):\n    pass\n"
A_TEST, X_TEST = "; cbz x9, 9f; 9: ret", "; test rax, rax; jz 9f; 9: ret"

AARCH64 = {
    "argument": "mov x9, {x3|x4}",
    "garbage": "mov x9, {x3|x7}",
    "buffer": "ldr x9, [{x2|x1}, #8]",
    "output buffer": "str x3, [x0]; ldr x9, [x0, #{0|8}]",
    "address of a load": "and x5, {x3|x4}, #7; ldr x5, [x1, x5, lsl #3]; mov x9, #0",
    "address of a store": "and x5, {x3|x4}, #7; str xzr, [x0, x5, lsl #3]; mov x9, #0",
    "prefetch": "prfm pldl1keep, [x1, {x3|x4}]; mov x9, #0",
    "division": "udiv x5, x3, {x3|x4}; mov x9, #0",
    "cancelling xor": "mov x5, x4; eor x9, x5, {x4|x3}",
    "carry flag": "cmp {x3|x4}, #1; b 1f; 1: adc x9, x3, x3",
    "flags kept": "cmp x4, #1; {adds|add} x5, x3, #1; b 1f; 1: cset x9, eq",
    "selection": "cmp {x3|x4}, #0; csel x9, x0, x1, eq",
    "mask": "mov x5, x3; bfi x5, x4, #8, #8; b 1f; 1: and x9, x5, #{0xffff0000|0xffff8000}",
    "carry between bits": "lsl x5, x4, #8; b 1f; 1: add x5, x5, x3; b 2f; 2: ubfx x9, x5, #{0|56}, #8",
    "sign": "lsl x5, x4, #{1|0}; and x5, x5, #1; lsl x5, x5, #31; b 1f; 1: sxtw x5, w5; lsr x9, x5, #40",
    "lane": "dup v0.4s, w3; mov v0.s[2], w4; b 1f; 1: add v0.4s, v0.4s, v0.4s; umov w9, v0.s[{3|2}]",
    "shuffle": "ldr q0, [x1]; ldr q1, [x2]; zip1 v2.8h, v0.8h, v1.8h; b 1f; 1: umov w9, v2.h[{5|4}]",
    "table": "ldr q0, [x2]; ldr q1, [{x2|x1}]; tbl v2.16b, {v0.16b}, v1.16b; umov w9, v2.b[0]",
    "spill": "stp x3, x4, [sp, #-16]!; b 1f; 1: ldr x9, [sp, #{0|8}]; add sp, sp, #16",
    "overlapping spill": "stp x3, x4, [sp, #-16]!; ldur w9, [sp, #{4|5}]; add sp, sp, #16",
    "uninitialised stack": "sub sp, sp, #16; str x3, [sp]; ldr x9, [sp, #{0|8}]; add sp, sp, #16",
    "indexed frame": "stp x3, x3, [sp, #-32]!; str x3, [sp, #16]; and x5, x3, #{1|3};"
    "str x4, [sp, x5, lsl #3]; ldr x9, [sp, #16]; add sp, sp, #32",
    "pointers in a vector": "fmov d0, x1; mov v0.d[1], x2; str q0, [x0]; b 1f; 1: ldr x5, [x0, #{8|0}];"
    "ldr x9, [x5]",
    "difference of pointers": "sub x5, {x2|x1}, x0; b 1f; 1: ldr x9, [x0, x5]",
    "either pointer": "cmp x3, #0; add x6, x2, #8; csel x5, x2, {x6|x1}, eq; ldr x9, [x5]",
    "late iteration": "mov x5, x3; mov x6, x3; mov x7, x3; mov x8, x3; 1: mov x9, x5; mov x5, x6;"
    "mov x6, x7; mov x7, {x3|x4}; subs x8, x8, #1; b.ne 1b",
    "bit by bit": "lsl x5, x4, #63; 1: {lsl|lsr} x5, x5, #1; subs x3, x3, #1; b.ne 1b; and x9, x5, #1",
    "loop over the frame": "sub sp, sp, #80; str x3, [sp, #64]; mov x5, sp; mov x6, #{8|9};"
    "1: str x4, [x5], #8; subs x6, x6, #1; b.ne 1b; ldr x9, [sp, #64]; add sp, sp, #80",
    "loop with two entries": "mov x9, x3; cbz x3, 2f; 1: mov x9, x5; 2: mov x5, {x3|x4}; subs x3, x3, #1;"
    "b.eq 3f; b 1b; 3: cmp x3, #0; csel x9, x9, x3, ne; mov x9, x5",
    "call in two contexts": "mov x10, x30; mov x5, x4; bl 1f; mov x8, x6; mov x5, x3; bl 1f; mov x30, x10;"
    "mov x9, {x6|x8}; b 2f; 1: add x6, x5, #1; ret; 2:",
    "signed return address": "paciasp; stp x29, x30, [sp, #-16]!; b 1f; 1: ldp x29, x30, [sp], #16;"
    "autiasp; mov x9, {x3|x4}",
    "constants": ".section .rodata; t: .quad 1, 2; .data; v: .quad 1; .text; adrp x5, {t|v}; b 1f;"
    "1: ldr x9, [x5, :lo12:{t|v}]",
    "memcpy": "stp x0, x30, [sp, #-16]!; mov x1, {x2|x1}; mov x2, #16; bl memcpy; ldr x9, [x0, #8];"
    "ldp x0, x30, [sp], #16",
    "length of memset": "str x30, [sp, #-16]!; and x2, {x3|x4}, #63; bl memset; ldr x30, [sp], #16;"
    "mov x9, #0",
    "stack pointer of a callee": "and x5, {x3|x4}, #16; sub sp, sp, x5; mov x2, #0; b memset",
    "clobbered by a call": "stp x19, x30, [sp, #-16]!; mov x19, x3; mov x2, #8; bl memset; mov x9, {x19|x3};"
    "ldp x19, x30, [sp], #16",
}
X86_64 = {
    "argument": "mov rax, {rcx|r8}",
    "cancelling xor": "xor eax, {eax|ecx}",
    "partial write": "mov rax, r8; mov al, cl; jmp 1f; 1: movzx eax, {al|ah}",
    "carry kept by inc": "cmp {rcx|r8}, 1; inc rcx; jmp 1f; 1: sbb rax, rax",
    "conditional move": "mov rax, rcx; test {rcx|r8}, 1; cmovz rax, rdx",
    "division": "mov rax, {rcx|r8}; xor edx, edx; div rcx; xor eax, eax",
    "shift count": "mov rax, rdx; mov rcx, {rcx|r8}; shl rax, cl",
    "red zone": "mov [rsp-8], rcx; mov [rsp-16], r8; jmp 1f; 1: mov rax, [rsp-{8|16}]",
    "push": "push rcx; push r8; call 1f; pop rcx; pop rcx; jmp 2f; 1: mov rax, [rsp+{16|8}]; ret; 2:",
    "realigned stack": "push rbp; mov rbp, rsp; push rcx; sub rsp, {32|16}; and rsp, -32; mov [rsp+24], r8;"
    "mov rax, [rbp-8]; leave",
    "lane": "vmovdqu xmm0, [rsi]; vinserti128 ymm0, ymm0, [rdx], 1; jmp 1f; 1: vpaddq ymm0, ymm0, ymm0;"
    "vpermq ymm0, ymm0, {2|1}; vmovq rax, xmm0",
    "stack guard": "mov rax, fs:[{0x28|0x30}]",
}


def versions(text):
    choice = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
    return choice.sub(r"\1", text), choice.sub(r"\2", text)


def check_pair(bench, architecture, text, contract=PLAIN):
    texts, contracts = versions(text), versions(contract)
    assert bench.leaks(bench.assembled(architecture, texts[0]), contracts[0]) == []
    assert bench.leaks(bench.assembled(architecture, texts[1]), contracts[1])


@pytest.mark.parametrize("name", AARCH64)
def test_aarch64(bench, name):
    check_pair(bench, "aarch64", AARCH64[name] + A_TEST)


@pytest.mark.parametrize("name", X86_64)
def test_x86_64(bench, name):
    check_pair(bench, "x86_64", X86_64[name] + X_TEST)


def test_stack_arguments(bench):
    contract = "def f(a: u64, b: u64, c: u64, d: u64, e: u64, g: u64, h: Public[u64], i: u64):\n    pass\n"
    check_pair(bench, "x86_64", "mov rax, [rsp+{8|16}]" + X_TEST, contract)


CONTRACTS = {
    "upper bits": ("def f(n: Public[u32]):\n    pass", "mov {w9, w0|x9, x0}"),
    "aliasing": (
        "def f(z: Out[u64, 2], p: Public[In[u64, 2]], k: u64):\n    {pass|may_alias(z, p)}",
        "str x2, [x0, #8]; ldr x9, [x1, #8]",
    ),
    "aliasing in a callee": (
        "def f(z: Out[u64, 1], p: Public[In[u64, 1]], k: u64):\n    {pass|may_alias(z, p)}",
        "mov x10, x30; bl g; mov x30, x10; b 1f; g: str x2, [x0]; ldr x9, [x1]; udiv x9, x9, x9; ret; 1:",
    ),
    "a callee's two ways into one buffer": (
        "def f(z: Out[u64, 2], p: InOut[u64, 3], k: u64, n: Public[u64]):\n    pass",
        "and x9, x2, #255; stp x9, x9, [x1]; str xzr, [x1, #16]; and x3, x3, #8; add x0, {x0|x1}, x3;"
        "mov x10, x30; bl g; mov x30, x10; b 1f; g: str x2, [x0]; ldrb w9, [x1, #1]; udiv x9, x9, x9;"
        "ret; 1:",
    ),
    "a pointer on one path, and null or any number on another": (
        "def f(p: Public[In[u64, 1]], n: Public[u64], s: In[u64, 1]):\n    pass",
        "mov x3, {xzr|x1}; tbz x1, #63, 1f; mov x3, x0; 1: ldr x9, [x3]",
    ),
    "partly public": ("def f(p: In[u8, 32]):\n    public(p[8:16])", "ldur x9, [x0, #{8|9}]"),
    "structure": (
        "class Key(Struct):\n    n: Public[u64]\n    e: Public[In[u64, 2]]\n    d: In[u64, 2]\n"
        "def f(key: In[Key, 1]):\n    pass",
        "ldr x5, [x0, #{8|16}]; ldr x9, [x5]",
    ),
    "public result": (
        "def f(n: Public[u64], k: u64) -> Public[u64]:\n    pass",
        "mov x0, {x0|x1}; mov x9, #0",
    ),
    "public output": (
        "def f(z: Public[Out[u64, 4]], n: Public[u64]):\n    pass",
        "mov x9, #{4|3}; 1: str x1, [x0], #8; subs x9, x9, #1; b.ne 1b",
    ),
    "required range": (
        "def f(n: Public[u64], k: u64):\n    requires(1 <= n <= {4|5})",
        "sub sp, sp, #48; str x0, [sp, #32]; mov x5, sp; 1: str x1, [x5], #8; subs x0, x0, #1; b.ne 1b;"
        "ldr x9, [sp, #32]; add sp, sp, #48",
    ),
    "released register": (
        'def f(k: u64):\n    declassify("known", reg("{x0|w0}"))',
        "add x0, x0, #1; known: mov x9, x0",
    ),
    "released bytes": (
        'def f(s: In[u64, 2]):\n    declassify("known", s[{0|1}])',
        "nop; known: ldr x9, [x0]",
    ),
    "declassified by a callee": (
        "def g(k: u64) -> u64:\n    {declassify(result)|pass}\ndef f(k: u64):\n    pass",
        "mov x10, x30; bl g; mov x30, x10; mov x9, x0; b 1f; g: and x0, x0, #1; ret; 1:",
    ),
}
CALL_G = "stp x0, x30, [sp, #-16]!; bl g; mov x9, x0; ldp x0, x30, [sp], #16;"
CALLER = (
    "\ndef f(z: Out[u8, 16], s: In[u8, 16], n: Public[u64]):\n    public(s[0:8])\n    requires(8 <= n <= 16)"
)
EXTERNALS = {
    "result": ("def g() -> {Public[u64]|u64}:\n    pass", ""),
    "output": ("def g(z: Out[u8, 16]):\n    declassify(z[{0:8|8:16}])", "ldr x9, [x0]"),
    "public input": ("def g(z: Out[u8, 1], s: Public[In[u8, {8|9}]]):\n    pass", "mov x9, #0"),
    "copy": (
        "def g(z: Out[u8, n], s: In[u8, n], n: Public[u64]):\n    copies(z, s)",
        "ldr x9, [x0, #{0|8}]",
    ),
}
CONTRACTS |= {name: (f"@external\n{g}{CALLER}", CALL_G + text) for name, (g, text) in EXTERNALS.items()}


@pytest.mark.parametrize("name", CONTRACTS)
def test_contracts(bench, name):
    contract, text = CONTRACTS[name]
    check_pair(bench, "aarch64", text + A_TEST, contract)


def test_a_leak_names_its_line_and_its_source(bench):
    (leak,) = bench.leaks(bench.assembled("aarch64", "ldr x5, [x1]; ldrb w5, [x2, x5]; ret"), PLAIN)
    assert leak.what == "the address of a load depends on a secret, from s"
    assert leak.location.line == 5


@pytest.mark.parametrize(
    ("architecture", "text", "reason"),
    [
        ("aarch64", "b puts", "puts is external and has no contract"),
        ("aarch64", "br x3", "cannot tell where"),
        ("aarch64", "ret x3", "returns to its caller"),
        ("aarch64", "mrs x5, cntvct_el0; ret", "mrs"),
        ("aarch64", "str x30, [sp, #-16]!; bl f; ldr x30, [sp], #16; ret", "recursive"),
        ("aarch64", "str x4, [x3]; ldr x9, [x2]" + A_TEST, "could not be bounded"),
        ("aarch64", "cmp x3, #0; csel x5, x0, x2, eq; str x4, [x5]; ldr x9, [x2]" + A_TEST, "bounded"),
        ("aarch64", "bl 1f; mov x5, x30; bl 2f; brk #0; 1: ret; 2: ret x5", "returns to its caller"),
        ("x86_64", "mov [rsp+rcx], r8; ret", "returns to its caller"),
    ],
)
def test_what_cannot_be_followed_is_never_passed(bench, architecture, text, reason):
    with pytest.raises(UnsupportedError, match=reason):
        bench.leaks(bench.assembled(architecture, text), PLAIN)


def test_cost_follows_the_size_of_the_code(bench):
    """The run has more than 2**30 calls, each with a loop of 2**40 rounds."""
    calls = "".join(
        f"g{n}: str x30, [sp, #-16]!; bl g{n + 1}; bl g{n + 1}; ldr x30, [sp], #16; ret;" for n in range(30)
    )
    leaf = "g30: mov x5, #1 << 40; 1: mul x4, x4, x4; subs x5, x5, #1; b.ne 1b; ret"
    assert bench.leaks(bench.assembled("aarch64", calls + leaf), PLAIN) == []
