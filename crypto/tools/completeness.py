"""Checks that the timing proof leaves nothing out, and that docs/secrets.md lists all that it assumes."""

from __future__ import annotations

import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from burnish.contract import Buffer, Contract, Direction, IntegerType

CRYPTO = Path(__file__).resolve().parents[1]
# They are assumed, and docs/secrets.md says why. No other contract may assume anything.
ASSUMED = {
    "burnish_declassify",
    "burnish_declassify_bytes",
    "burnish_bounded",
    "burnish_cpu_features",
    "getentropy",
}
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_PROTOTYPE = re.compile(r"^BURNISH_(?:API|CHECKED)\s([^(]*?)(\w+)\(([^)]*)\);", re.MULTILINE)
_PARAMETER = re.compile(r"\s*(.*?)(\w+)(?:\[(\w+)\])?\s*", re.DOTALL)
_DEFINITION_OR_RELEASE = re.compile(
    r"^\w[^(;=\n]*?(\w+)\((?:[^;{\n]|\n )*\{|\bburnish_declassify(?:_bytes)?\b", re.MULTILINE
)


class Prototype(NamedTuple):
    result: str
    # The type, the name and the array's length of each, which may be empty.
    parameters: list[tuple[str, str, str]]


def problems(contracts: Mapping[str, Contract], crypto: Path = CRYPTO) -> list[str]:
    header = _COMMENT.sub("", (crypto / "include/burnish.h").read_text())
    calls = {name: Prototype(result, _parameters(text)) for result, name, text in _PROTOTYPE.findall(header)}
    page = (crypto.parent / "docs/secrets.md").read_text()
    return [
        *_left_out(calls, contracts, page),
        *_unlisted_releases(crypto, page),
        *_wrong_sizes(calls, contracts, crypto),
    ]


def _parameters(text: str) -> list[tuple[str, str, str]]:
    matches = [] if text == "void" else [_PARAMETER.fullmatch(each) for each in text.split(",")]
    return [(match[1].strip(), match[2], match[3] or "") for match in matches if match]


def _rows(page: str, heading: str) -> list[list[list[str]]]:
    """What is in backquotes, in each cell of each row of a section's table."""
    section = page.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = (line.split("|")[1:] for line in section.splitlines() if line.startswith("| `"))
    return [[re.findall("`(.*?)`", cell) for cell in row] for row in rows]


def _left_out(calls: Mapping[str, Prototype], contracts: Mapping[str, Contract], page: str) -> Iterator[str]:
    patterns = [f"burnish_{pattern}" for row in _rows(page, "Calls with no secret") for pattern in row[0]]
    for name in calls:
        if name not in contracts and not any(fnmatchcase(name, pattern) for pattern in patterns):
            yield f"{name} has neither a contract nor a reason in docs/secrets.md"
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in calls if name not in contracts):
            yield f"docs/secrets.md excuses {pattern}, which needs no excuse"
    for name, contract in contracts.items():
        assumes = contract.signature.external or contract.declassifies or contract.result_bound
        if name not in ASSUMED and (assumes or contract.has_requires or name not in calls):
            yield f"the contract of {name} assumes something, or is not that of a public call"


def _unlisted_releases(crypto: Path, page: str) -> Iterator[str]:
    found = Counter[str]()
    for path in sorted((crypto / "src").rglob("*.[ch]")):
        file, function = str(path.relative_to(crypto / "src")), ""
        for match in _DEFINITION_OR_RELEASE.finditer(_COMMENT.sub("", path.read_text())):
            function = match[1] or function
            if not match[1] and not file.startswith("common/secret."):
                found[f"{file}, {function}"] += 1
    listed = Counter(", ".join(row[0]) for row in _rows(page, "What becomes public"))
    for place in sorted(found | listed):
        if found[place] != listed[place]:
            yield f"{place} declassifies {found[place]} values, and docs/secrets.md lists {listed[place]}"


def _wrong_sizes(
    calls: Mapping[str, Prototype], contracts: Mapping[str, Contract], crypto: Path
) -> list[str]:
    """The C compiler is the judge."""
    lines = ['#include "burnish.h"', '#include "rsa/key.h"']
    for name in sorted(calls.keys() & contracts.keys()):
        lines += [
            f'_Static_assert({claim}, "{name}: {what}");' for what, claim in _claims(calls, contracts[name])
        ]
    command = ["cc", "-fsyntax-only", f"-I{crypto}/include", f"-I{crypto}/src", "-xc", "-"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    wrong = dict.fromkeys(re.findall(r'"(burnish_\w+: [^"]*)"', done.stderr))
    return [f"{what} is not as in burnish.h" for what in wrong] or [done.stderr] * bool(done.returncode)


def _claims(calls: Mapping[str, Prototype], contract: Contract) -> Iterator[tuple[str, str]]:
    signature, regions = contract.signature, contract.regions({})
    prototype = calls[signature.name]
    yield "the number of parameters", f"{len(prototype.parameters)} == {len(signature.parameters)}"
    if signature.result or prototype.result.strip() != "void":
        yield (
            "the result",
            f"sizeof({prototype.result}) == {signature.result.size if signature.result else 0}",
        )
    for (kind, name, length), parameter in zip(prototype.parameters, signature.parameters, strict=False):
        is_pointer = bool(length) or kind.endswith("*")
        if isinstance(parameter.type, IntegerType):
            yield parameter.name, f"{int(not is_pointer)} && sizeof({kind}) == {parameter.type.size}"
            continue
        assert isinstance(parameter.type, Buffer)
        region, is_const = regions[parameter.name], kind.startswith("const ")
        yield parameter.name, str(int(is_pointer and is_const == (region.direction is Direction.IN)))
        if region.count is None:
            yield parameter.name, str(int(not length))
        else:
            element = kind if length else kind.removesuffix("*")
            count = length or _length_elsewhere(calls, signature.name, name)
            yield parameter.name, f"sizeof({element}) * {count} == {region.count * region.element.size}"


def _length_elsewhere(calls: Mapping[str, Prototype], function: str, parameter: str) -> str:
    """An array that may be null is declared as a pointer, but the call that takes a seed shows its length."""
    sibling = calls.get("_".join([*function.split("_")[:2], "keypair_from_seed"]), Prototype("", []))
    return next((length for _, name, length in sibling.parameters if name == parameter and length), "1")
