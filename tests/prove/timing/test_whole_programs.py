"""What the analysis has for libraries: each case is proved, and its leaky twin is not."""

import pytest

from burnish import prove_file
from burnish.contract import parse_contracts
from burnish.deadline import Deadline
from burnish.errors import InputError, UnsupportedError
from burnish.execute.program import Program
from burnish.prove import Outcome
from burnish.prove.traces import search

PRELUDE = """
#include <stdlib.h>
#include <string.h>
typedef unsigned char u8; typedef unsigned long u64;
#define APART __attribute__((noinline))
extern u64 outside(u64);
APART u64 release(u64 x) { __asm__ volatile("" : "+r"(x)); return x; }
APART void *bounded(void *p, u64 n) { __asm__ volatile("" : "+r"(p) : "r"(n)); return p; }
APART u64 sum(const u8 *p, u64 n) { u64 s = 0; while (n--) s += *p++; return s; }
APART void put(u64 *p, u64 x) { *p = x; }
APART void maybe(u64 *p, u64 x) { if (p) *p = x; }
APART u64 distance(u64 *p, u64 *a, u64 *b) { *p *= 3; return ((u64)b - (u64)a) >> 3 << 3; }
APART u64 own(u64 x) { return x * 3; }
struct view { u64 length; u8 *bytes; };
APART void add(u64 *x, const struct view *v) { *x += sum(v->bytes, v->length); }
struct pair { u64 length, secret; };
struct large { u64 words[11]; };
APART void copy(struct large *to, const struct large *from) { *to = *from; }
u64 f(const u8 *key, const u8 *text, u64 n) {
"""
CONTRACT = """
def release(x: u64) -> u64:
    declassify(result)
def bounded(p: In[u8, n], n: Public[u64]) -> u64:
    bounds(result, p)
def f(key: In[u8, 64], text: Public[In[u8, 64]], n: Public[u64]) -> Public[u64]:
    pass
"""
# `@` is replaced by the first word for the clean function, and by the second for the leaky one.
CASES = {
    "the heap": (
        "u64 *p = malloc(16); if (!p) return 0; put(p, @); n = *p; free(p); return n;",
        "n",
        "*key",
    ),
    "a new block": ("u64 *p = malloc(16); if (!p) return 0; put(p, 0); return p[@];", "0", "1"),
    "the size of a block": ("free(bounded(malloc(@), 0)); return 0;", "n", "*key"),
    "strlen": ("return strlen((const char *)@) * 3;", "text", "key"),
    "strcmp": ("return strcmp((const char *)text, (const char *)@) > 0;", "text + 1", "key"),
    "memcmp": ("return memcmp(@, text, n) > 0;", "text + 1", "key"),
    "a local's address is not null": ("u64 x = *key; maybe(@, n); return x;", "&x", "n ? &x : 0"),
    "a callee that only reads": ("return sum(@, 9);", "text", "key"),
    "a distance that a callee gives": (
        "u64 *b = malloc(8), *c = malloc(8), x = *key; if (!b || !c) return 0; put(c, n);"
        '__asm__ volatile("" : "+r"(b), "+r"(c) : : "memory");'
        "put((u64 *)((u8 *)b + distance(&x, b, @)), *key); return *c;",
        "b",
        "c",
    ),
    "a tail call": ("return @(*key);", "release", "own"),
    "a structure that points to an array": (
        "struct view *v = malloc(64); u64 x = *key; if (!v) return 0; v->bytes = bounded(v + 1, 8);"
        "put(&v->length, n); add(&x, v); put(&v->length, @); add(&x, v); return release(x);",
        "n + 1",
        "*key",
    ),
    "a short loop": (
        "struct pair p[3]; maybe(&p[0].length, n); maybe(&p[1].length, n); maybe(&p[2].length, *key);"
        "for (struct pair *q = p; q != p + @; q++) n += sum(text, q->length); return n;",
        "2",
        "3",
    ),
    "a long loop with a known end": (
        "u64 w[41]; memset(w, 0, sizeof w); maybe(w + 40, *key);"
        "for (u64 i = 0; i != @; i++) n += sum(text, w[i]); return n;",
        "40",
        "41",
    ),
    "a bounded array at a varying place": (
        "u64 w[5] = {0}; maybe(bounded(w + (n & @), 8), *key); return sum(text, w[3]);",
        "1",
        "3",
    ),
    "a copied structure": (
        "struct large a = {{0}}, b; maybe(&a.words[10], *key); copy(&b, &a); return b.words[@];",
        "9",
        "10",
    ),
}


def is_clean(bench, command, body):
    try:
        return not bench.leaks(bench.compiled(command, f"{PRELUDE}{body}}}"), CONTRACT)
    except UnsupportedError:
        return False


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("command", ["gcc -O1 -mstringop-strategy=libcall", "clang -Os -fno-unroll-loops"])
def test_each_case_with_and_without_its_leak(bench, command, case):
    body, clean, leaky = CASES[case]
    assert is_clean(bench, command, body.replace("@", clean))
    assert not is_clean(bench, command, body.replace("@", leaky))


@pytest.mark.parametrize(("count", "is_secret"), [(1, False), (2, True)])
def test_a_repeated_copy_goes_as_far_as_its_count(bench, count, is_secret):
    code = f"mov qword ptr [rsp-8], 0; lea rdi, [rsp-16]; mov ecx, {count}; rep movsq; mov rax, [rsp-8]; ret"
    contract = "def f(n: u64, key: In[u64, 2]) -> Public[u64]:\n    pass\n"
    assert bool(bench.leaks(bench.assembled("x86_64", code), contract)) == is_secret


def test_a_repeated_copy_of_unknown_length_is_undecided(bench):
    with pytest.raises(UnsupportedError, match="rep movsq"):
        bench.leaks(bench.assembled("x86_64", "rep movsq; ret"), "def f():\n    pass\n")


def test_the_verdict_names_what_is_assumed_after_a_repeated_copy(bench):
    bench.assembled("x86_64", "mov ecx, 2; rep movsq; jmp g")
    contract = bench.folder / "f.contract"
    contract.write_text("@external\ndef g():\n    pass\ndef f(z: Out[u64, 2], x: In[u64, 2]):\n    pass\n")
    (verdict,) = prove_file(bench.folder / "f.s", contract=contract, only=["timing"]).verdicts
    assert verdict.outcome is Outcome.PROVED
    assert "assuming the contract of g" in verdict.reason


def verdict_on(bench, body, example, compiler="gcc"):
    bench.compiled(f"{compiler} -O1 -g", f"{PRELUDE}{body}}}")
    answers = (
        "@external\n@example(result=1)\n@example(result=7)\ndef outside(x: u64) -> Public[u64]:\n    pass\n"
    )
    (bench.folder / "f.contract").write_text(
        answers + CONTRACT.replace("def f(", f"@example({example})\ndef f(")
    )
    proofs = prove_file(
        bench.folder / "f.o", contract=bench.folder / "f.contract", only=["timing"], functions=["f"]
    )
    return proofs.verdicts[0]


@pytest.mark.parametrize("compiler", ["gcc", "aarch64-linux-gnu-gcc"])
def test_examples_lead_to_a_leak_behind_public_tests(bench, compiler):
    body = "if (n != 123457 || outside(0) != 7 || release(sum(key, 2)) != 3) return 0;"
    verdict = verdict_on(
        bench, f"{body} return outside(sum(text, key[9] & 7)) & 0;", "n=123457, key=[1, 2]", compiler
    )
    assert verdict.outcome is Outcome.REFUTED
    assert "outside returns 0x7 and both runs go on with the first one's declassified" in verdict.reason


@pytest.mark.parametrize(("count", "is_shown"), [("release(*key)", False), ("*key", True)])
def test_a_declassified_value_shows_no_leak(bench, count, is_shown):
    """Every instruction is watched, though the analysis would not object."""
    image = bench.compiled("gcc -O1", f"{PRELUDE}return sum(text, {count} & 63);}}")
    start = image.functions["sum"].address
    contracts = parse_contracts(CONTRACT, "f.contract")
    assert bool(search(Program(image), contracts, "f", range(start, start + 64), Deadline())) == is_shown


def test_an_example_names_parameters(bench):
    with pytest.raises(InputError, match="has no parameter m"):
        verdict_on(bench, "return 0;", "m=1")
