"""A kernel's one contract, as the ACSL contract of its C declaration."""

from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from itertools import combinations
from pathlib import Path
from typing import Any

from burnish import BurnishError
from burnish.build.manifest import read_manifest
from burnish.contract import Buffer, Contract, Direction, Environment, IntegerType, load_contracts
from burnish.term import Value
from silver import acsl, facts
from silver.plan import Consequence, Plan, SilverError

# A size is taken value by value, up to this. A caller may then give no larger one.
LARGEST_SIZE = 64


class Kernels:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan, self._folder = plan, folder
        self._contracts: dict[str, dict[str, Contract]] = {}
        # The term graph is not for several threads.
        self._lock = threading.Lock()
        folder.mkdir(exist_ok=True)

    def declaration(self, isa: str, function: Mapping[str, Any]) -> str | None:
        """The function that Frama-C describes, declared again with its contract. None if it is no kernel."""
        with self._lock:
            contract = self._contracts_of(isa).get(function["name"])
            if contract is None or function["has_body"]:
                return None
            text = self._translated(contract)
        names = [parameter.name for parameter in contract.signature.parameters]
        types = [parameter["type"] for parameter in function["parameters"]]
        check_prototype(contract, types, function["result"], isa)
        parameters = ", ".join(f"__typeof__({kind}) {name}" for kind, name in zip(types, names, strict=True))
        return f"\n{text}\n{function['result']} {function['name']}({parameters});\n"

    def _contracts_of(self, isa: str) -> dict[str, Contract]:
        if isa not in self._contracts:
            kernels = read_manifest(self._plan.crypto / "burnish.toml")
            folders = (isa, "helium") if isa == "armv7" else (isa,)
            files = {
                each.contract for each in kernels if each.output.parent.name in folders and each.contract
            }
            self._contracts[isa] = {
                name: contract
                for file in sorted(files)
                for name, contract in load_contracts(str(file), [], address_bits=_address_bits(isa)).items()
            }
        return self._contracts[isa]

    def _translated(self, contract: Contract) -> str:
        name = contract.signature.name
        consequences = [each for each in self._plan.consequences if fnmatch(name, each.kernels)]
        translator = [Path(file).read_text() for file in (__file__, acsl.__file__, facts.__file__)]
        digest = hashlib.sha256(repr((contract.text, consequences, translator)).encode()).hexdigest()
        saved = self._folder / f"{name}.{digest[:16]}"
        if not saved.exists():
            saved.write_text(translate(contract, consequences))
        return saved.read_text()


def _address_bits(isa: str) -> int:
    return 32 if isa == "armv7" else 64


def check_prototype(contract: Contract, types: Sequence[str], result: str, isa: str) -> None:
    """The rest of a register may hold anything, so a number must be as wide in C as in the contract."""
    signature = contract.signature
    wanted = [None if isinstance(each.type, Buffer) else each.type.bits for each in signature.parameters]
    declared = [None if "*" in kind else _bits_of(kind, isa) for kind in types]
    returned = signature.result.bits if signature.result else 0
    if wanted != declared or _bits_of(result, isa) != returned:
        raise SilverError(f"{signature.name} is declared in C with other types than in its contract")


def _bits_of(kind: str, isa: str) -> int:
    if exact := re.fullmatch(r"u?int(\d+)_t", kind):
        return int(exact[1])
    word = _address_bits(isa)
    sizes = {"void": 0, "char": 8, "short": 16, "int": 32, "long": word, "size_t": word, "long long": 64}
    if (name := re.sub("^(un)?signed ", "", kind)) not in sizes:
        raise SilverError(f"the width of a kernel's {kind} is not known")
    return sizes[name]


def translate(contract: Contract, consequences: Sequence[Consequence] = ()) -> str:
    """All of `requires`, or an error, and those parts of `ensures` that give bounds."""
    try:
        lines = [*_memory(contract), *_values(contract, consequences)]
    except (BurnishError, SilverError) as error:
        raise SilverError(f"{contract.signature.name} has no ACSL contract: {error}") from None
    # ACSL wants `requires` first. Each behavior is in order already.
    general = next((n for n, line in enumerate(lines) if line.startswith("behavior")), len(lines))
    lines[:general] = sorted(lines[:general], key=lambda line: not line.startswith("requires"))
    return "/*@ " + "\n    ".join(lines) + " */"


def _integers(contract: Contract) -> dict[str, IntegerType]:
    return {p.name: p.type for p in contract.signature.parameters if isinstance(p.type, IntegerType)}


def _memory(contract: Contract) -> Iterator[str]:
    signature, integers = contract.signature, _integers(contract)
    scalars = {name: acsl.unknown(name, kind) for name, kind in integers.items()}
    regions = contract.regions({})
    if any(isinstance(p.type, Buffer) and p.type.struct for p in signature.parameters):
        raise SilverError("structures are not translated")
    starts = {name: acsl.start(name, region.element) for name, region in regions.items()}
    spans = {name: f"(0 .. {acsl.expression(contract.count(name, scalars) - 1)})" for name in regions}
    ranges = {name: f"{starts[name]} + {spans[name]}" for name in regions}
    for name, unknown in scalars.items():
        yield f"requires {name}_fits: {unknown.lowest} <= {name} <= {unknown.highest};"
    for name, region in regions.items():
        valid = "\\valid_read" if region.direction is Direction.IN else "\\valid"
        yield f"requires {name}_size: {valid}({ranges[name]});"
        if region.direction is not Direction.OUT:
            yield f"requires {name}_initialized: \\initialized({ranges[name]});"
        if region.alignment > 1:
            yield f"requires {name}_aligned: \\offset((char *){name}) % {region.alignment} == 0;"
    for first, second in combinations(regions, 2):
        may_alias = any({first, second} <= group for group in signature.may_alias)
        same = f"(char *){first} == (char *){second} || " if may_alias else ""
        yield f"requires {first}_{second}_apart: {same}\\separated({ranges[first]}, {ranges[second]});"

    read = [f"*({ranges[name]})" for name, region in regions.items() if region.direction is not Direction.OUT]
    written = [name for name, region in regions.items() if region.direction is not Direction.IN]
    targets = [*(f"*({ranges[name]})" for name in written), *(["\\result"] if signature.result else [])]
    # Indirect, as no kernel stores an address that C then follows.
    sources = ", ".join(f"indirect: {each}" for each in (*read, *scalars)) or "\\nothing"
    yield f"assigns {', '.join(targets)} \\from {sources};" if targets else "assigns \\nothing;"
    for name in written:
        yield f"ensures \\initialized({ranges[name]});"


def _values(contract: Contract, consequences: Sequence[Consequence]) -> Iterator[str]:
    if not contract.size_parameters:
        yield from _case(contract, {}, consequences)
        return
    if len(contract.size_parameters) > 1:
        raise SilverError("it has more than one size")
    (size,) = contract.size_parameters
    allowed = [
        value
        for value in range(LARGEST_SIZE + 1)
        if all(acsl.may_hold(clause.condition) for clause in contract.scalar_requires({size: value}))
    ]
    for value in allowed:
        yield f"behavior {size}_{value}: assumes {size} == {value};"
        yield from _case(contract, {size: value}, consequences)
    yield f"behavior other_{size}: assumes " + " && ".join(f"{size} != {value}" for value in allowed) + ";"
    yield f"requires {size}_allowed: \\false;"
    yield "complete behaviors; disjoint behaviors;"


def _case(contract: Contract, sizes: Mapping[str, int], consequences: Sequence[Consequence]) -> Iterator[str]:
    regions, signature = contract.regions(sizes), contract.signature
    integers = {name: kind for name, kind in _integers(contract).items() if name not in sizes}
    scalars: dict[str, Value] = {name: acsl.unknown(name, kind) for name, kind in integers.items()}
    entry = {name: acsl.elements(region) for name, region in regions.items()}
    given = {name: entry[name] for name, region in regions.items() if region.direction is not Direction.OUT}
    needs = [clause.condition for clause in contract.requires(Environment(scalars | dict(sizes), given))]
    ranges, others = facts.sorted_out(needs)
    for predicate in (*acsl.ranges(ranges), *map(acsl.predicate, others)):
        yield f"requires contract: {predicate};"

    result = acsl.unknown("\\result", signature.result) if signature.result else None
    written = {name: entry[name] for name, region in regions.items() if region.direction is not Direction.IN}
    before = {
        name: [acsl.narrowed(each, ranges, is_old=name in written) for each in elements]
        for name, elements in given.items()
    }
    scalars = {name: acsl.narrowed(each, ranges, is_old=False) for name, each in scalars.items()}
    environment = Environment(scalars | dict(sizes), before, written, result)
    gives = [clause.condition for clause in contract.ensures(environment)]
    for predicate in facts.bounds_from(gives, environment, consequences):
        yield f"ensures {predicate};"
