"""Judging what Frama-C found. It exits with 0 whatever that is, so only this module says "proved"."""

from __future__ import annotations

import fnmatch
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from silver.frama import Findings
from silver.plan import Plan, Proof

# Warnings that leave no doubt. An alarm is a property too, and is judged as one.
HARMLESS = re.compile(
    r"\[eva:alarm\]|\[eva:builtins:override\]|Missing RTE guards|\[eva:locals-escaping\]|\[eva:experimental\]"
    r"|implicit-conv-void-ptr"
    # WP then assumes less, or cannot prove the goal.
    r"|Missing assigns clause|danglingness not yet implemented"
    # WP measures memory in elements, so it would take one byte for a whole word. docs/silver.md has the rest.
    r"|Cast with incompatible pointers types (?!\(source: uint8\*\) \(target: (?!sint8\*))"
    # WP sets the library's tables apart from arguments. They are constant.
    r"|Memory model hypotheses"
    # If such a function is called, the verdict assumes a contract that nothing proves.
    r"|\[kernel:annot:missing-spec\]"
)


class Function(NamedTuple):
    # Relative to crypto/src.
    file: str
    name: str


@dataclass
class Verdict:
    """What one proof shows, if it has no problems and the contracts that it `assumes` hold."""

    proof: Proof
    problems: list[str] = field(default_factory=list)
    seconds: float = 0
    # The statements of each analysed function, as (line, place in the line), and whether each was reached.
    statements: dict[Function, dict[tuple[int, int], bool]] = field(default_factory=dict)
    # Function -> the text of its contract.
    assumes: dict[str, str] = field(default_factory=dict)
    proves: dict[Function, str] = field(default_factory=dict)
    # The kernels that its glue declares, and whether each was called.
    kernels: dict[str, bool] = field(default_factory=dict)


def judge(plan: Plan, proof: Proof, findings: Findings) -> Verdict:
    verdict = Verdict(proof, seconds=findings["seconds"])
    functions = findings["functions"]
    analysed = [
        each for each in functions if each["entered"] or (each["has_body"] and each["name"] in proof.wp)
    ]
    names = {each["name"] for each in analysed}
    wanted = [*proof.wp, *proof.proves, *([proof.entry] if proof.entry else [])]
    verdict.problems += [f"{name} was not analysed" for name in wanted if not fnmatch.filter(names, name)]
    if not proof.entry:
        verdict.problems.append("it has no entry, and WP alone would miss a read of what was never written")

    source = plan.crypto / "src"
    for each in analysed:
        function = Function(os.path.relpath(each["file"], source), each["name"])
        if Path(each["file"]).is_relative_to(source):
            _merge(verdict.statements.setdefault(function, {}), _numbered(each))
        elif each["name"] == proof.entry or proof.is_to_prove(each["name"]):
            lines = sorted({line for line, is_reached in each["statements"] if not is_reached})
            verdict.problems += [f"{each['file']}:{n}: the harness does not get here" for n in lines[:1]]
        if proof.is_to_prove(each["name"]):
            verdict.proves[function] = _contract(each)

    # WP reads the contract of every callee, where Eva reads only those that stand in for a body.
    by_contract = {name for each in analysed if each["name"] in proof.wp for name in each["callees"]}
    for each in functions:
        is_replaced = each["called"] and not each["entered"]
        is_used = is_replaced or (each["name"] in by_contract and each["name"] not in proof.wp)
        if each["name"] in findings["kernels"]:
            verdict.kernels[each["name"]] = is_used
        elif is_used and each["name"] not in plan.assumed:
            verdict.assumes[each["name"]] = _contract(each)
    owed = [each for each in findings["properties"] if not _only_narrows_input(proof, each)]
    # A function of the library owes its properties even if another proof assumes its contract.
    owing = (names - set(plan.assumed)) | {function.name for function in verdict.statements}
    verdict.problems += _open_properties(proof, owed, owing)
    verdict.problems += _warnings(findings["log"])
    return verdict


def _numbered(function: Mapping[str, Any]) -> dict[tuple[int, int], bool]:
    counts: dict[int, int] = defaultdict(int)
    numbered = {}
    for line, is_reached in function["statements"]:
        counts[line] += 1
        numbered[line, counts[line]] = is_reached
    return numbered


def _merge(into: dict[tuple[int, int], bool], more: Mapping[tuple[int, int], bool]) -> None:
    for statement, is_reached in more.items():
        into[statement] = is_reached or into.get(statement, False)


def _contract(function: Mapping[str, Any]) -> str:
    text = function["contract"]
    for position, parameter in enumerate(function["parameters"]):
        text = re.sub(rf"\b{parameter['name']}\b", f"${position}", text)
    return "".join(text.split())


def _only_narrows_input(proof: Proof, obligation: Mapping[str, Any]) -> bool:
    """A function is proved for the inputs that its `requires` allows, so a harness may offer more."""
    if obligation["kind"] == "requires":
        # Each call has its own copy, which belongs to the caller.
        return proof.is_to_prove(obligation["function"])
    is_open = obligation["status"] == "unknown"
    return is_open and obligation["function"] == proof.entry and proof.is_to_prove(obligation["callee"])


def _open_properties(proof: Proof, properties: Iterable[Mapping[str, Any]], analysed: set[str]) -> list[str]:
    problems = []
    for each in properties:
        owner, kind, status = each["function"], each["kind"], each["status"]
        if status in ("valid", "dead"):
            continue
        if proof.is_relayed and each["text"].startswith("call point"):
            # That a function pointer has the targets which prepare.ml took from Eva.
            is_owed = False
        elif not owner:
            # Only WP reads axioms and lemmas. Those of Frama-C's C library are a part of its specification.
            is_owed = (bool(proof.wp) or proof.is_relayed) and "/frama-c/" not in each["file"]
        elif kind == "requires":
            # Each call has its own copy, which belongs to the caller.
            is_owed = status != "untried"
        elif kind in ("assigns", "frame") and not proof.is_relayed:
            is_owed = owner in proof.wp or (
                kind == "assigns" and owner in analysed and proof.is_to_prove(owner)
            )
        else:
            is_owed = owner in analysed
        if is_owed:
            words = " ".join(each["text"].split())[:300]
            problems.append(f"{each['file']}:{each['line']}: {owner}: {status}: {words}")
    return sorted(set(problems))


def _warnings(log: str) -> list[str]:
    messages = (" ".join(message.split()) for message in re.split(r"\n(?=\[)", log)[1:])
    return [
        each[:300] for each in messages if re.search("Warning:|Error:", each) and not HARMLESS.search(each)
    ]


def open_assumptions(verdicts: Sequence[Verdict], defined: Iterable[Function]) -> Iterator[str]:
    """A contract must be proved for the target that assumes it, and for every definition of its function."""
    definitions = defaultdict(list)
    for function in defined:
        definitions[function.name].append(function)
    sound = [verdict for verdict in verdicts if not verdict.problems]
    anywhere = {pair for verdict in sound for pair in verdict.proves.items()}
    for target in dict.fromkeys(verdict.proof.target for verdict in sound):
        for verdict, names in _unfounded([each for each in sound if each.proof.holds_on(target)]):
            if verdict.proof.target == target:
                yield f"{verdict.proof.name} assumes contracts that are not proved for it: {', '.join(names)}"
    for verdict in sound:
        for name, contract in verdict.assumes.items():
            for each in definitions[name]:
                if (each, contract) not in anywhere:
                    yield f"{verdict.proof.name} assumes a contract that is not proved: {each.file}: {name}"


def _unfounded(verdicts: Sequence[Verdict]) -> list[tuple[Verdict, list[str]]]:
    """Those that rest on a contract which none proves, or on a circle, with the functions' names."""
    proved: set[tuple[str, str]] = set()

    def missing(verdict: Verdict) -> list[str]:
        return [name for name, contract in verdict.assumes.items() if (name, contract) not in proved]

    waiting = list(verdicts)
    while ready := [verdict for verdict in waiting if not missing(verdict)]:
        waiting = [verdict for verdict in waiting if missing(verdict)]
        proved.update((function.name, text) for verdict in ready for function, text in verdict.proves.items())
    return [(verdict, missing(verdict)) for verdict in waiting]


def unchecked_calls(plan: Plan, verdicts: Sequence[Verdict]) -> Iterator[str]:
    """Glue may be no more than a table of kernels, so the coverage of functions does not show these."""
    source = plan.crypto / "src"
    read = {path for proof in plan.proofs for path in plan.sources_of(proof)}
    for path in sorted(set(source.glob("*/*/*.c")) - read):
        if not excuse(plan, Function(file := str(path.relative_to(source)), "")):
            yield f"{file}: no proof has this glue"
    called = {name for verdict in verdicts for name, is_called in verdict.kernels.items() if is_called}
    # An extended proof that did not run may call the rest of its family's.
    ran = [verdict.proof for verdict in verdicts]
    partial = {(proof.family, proof.target) for proof in plan.proofs if proof not in ran}
    whole = [verdict for verdict in verdicts if (verdict.proof.family, verdict.proof.target) not in partial]
    for name in sorted({name for verdict in whole for name in verdict.kernels} - called):
        if name not in plan.unreachable:
            yield f"no proof calls the kernel {name}"


def gaps(plan: Plan, verdicts: Sequence[Verdict], defined: Iterable[Function]) -> dict[Function, str]:
    """The functions that the proofs do not wholly reach, and how they fall short."""
    statements: dict[Function, dict[tuple[int, int], bool]] = defaultdict(dict)
    for verdict in verdicts:
        for function, some in verdict.statements.items():
            _merge(statements[function], some)
    found = {}
    for function in defined:
        if function not in statements:
            found[function] = "no proof reaches it"
            continue
        text = (plan.crypto / "src" / function.file).read_text().splitlines()
        lines = sorted({line for (line, _), is_reached in statements[function].items() if not is_reached})
        lines = [n for n in lines if f"{function.name}: {text[n - 1].strip()}" not in plan.unreachable]
        if lines:
            found[function] = f"no proof reaches line {', '.join(map(str, lines))}"
    return found


def excuse(plan: Plan, function: Function) -> str | None:
    title = f"{function.file}: {function.name}"
    return next(
        (reason for pattern, reason in plan.unproved.items() if fnmatch.fnmatch(title, pattern)), None
    )
