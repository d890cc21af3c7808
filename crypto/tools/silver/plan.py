"""What is to be proved: the files crypto/silver/FAMILY/proofs.toml."""

from __future__ import annotations

import itertools
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple


class SilverError(Exception):
    """Something that keeps a proof from being tried."""


class Target(NamedTuple):
    machine: str
    macros: tuple[str, ...] = ()
    # Where its glue and its kernels are.
    isa: str | None = None


TARGETS = {
    "portable": Target("gcc_x86_64"),
    "portable32": Target("gcc_x86_32"),
    "x86_64": Target("gcc_x86_64", ("BURNISH_X86_64",), "x86_64"),
    "aarch64": Target("gcc_x86_64", ("BURNISH_AARCH64",), "aarch64"),
    "riscv64": Target("gcc_x86_64", ("BURNISH_RISCV64",), "riscv64"),
    "armv7": Target("gcc_x86_32", ("BURNISH_ARMV7",), "armv7"),
}


@dataclass(frozen=True)
class Proof:
    """One run of Frama-C: Eva from `entry`, and then WP on what Eva left of the functions in `wp`."""

    name: str
    family: str
    target: str
    # Patterns in crypto/src, where {isa} is the target's folder.
    sources: Sequence[str] = ()
    # Files beside proofs.toml: the harness, and headers that are read before every file.
    harness: Sequence[str] = ()
    headers: Sequence[str] = ()
    macros: Sequence[str] = ()
    entry: str | None = None
    eva: Sequence[str] = ()
    wp: Sequence[str] = ()
    wp_options: Sequence[str] = ()
    # WP assumes a lemma wherever it likes, but proves it only in a run of its own. After that run it cannot
    # follow a function pointer.
    has_lemmas: bool = False
    # Each tries what those before it left.
    solvers: Sequence[str] = ("z3", "cvc4")
    # Functions whose contracts stand in for their bodies.
    uses: Sequence[str] = ()
    # Functions that the harness calls in every way that their contracts allow. It may give them more, as Eva
    # then keeps to their `requires`. A name that ends in * is a prefix.
    proves: Sequence[str] = ()
    # Run by `make prove-all` alone.
    extended: bool = False
    # In place of `wp`: WP takes whatever Eva left, in every function that Eva entered.
    is_relayed: bool = False

    def is_to_prove(self, function: str) -> bool:
        return any(fnmatch(function, name) for name in self.proves)

    def holds_on(self, target: str) -> bool:
        """A proof that has no glue holds wherever the types have the same sizes."""
        if any("{isa}" in pattern for pattern in self.sources):
            return target == self.target
        return TARGETS[target].machine == TARGETS[self.target].machine


@dataclass(frozen=True)
class Consequence:
    """A bound that a kernel's `ensures` implies but does not spell out. A solver checks that it does."""

    kernels: str
    buffer: str
    lowest: int | str
    highest: int | str
    # The bound holds where this expression in `result` is zero.
    unless: str = "0"


@dataclass
class Plan:
    crypto: Path
    proofs: list[Proof] = field(default_factory=list)
    consequences: list[Consequence] = field(default_factory=list)
    # Function -> why its contract needs no proof.
    assumed: dict[str, str] = field(default_factory=dict)
    # "function: text of a line", or the name of a kernel -> why no input reaches it.
    unreachable: dict[str, str] = field(default_factory=dict)
    # Pattern for "file: function" -> why it is not Silver.
    unproved: dict[str, str] = field(default_factory=dict)

    def sources_of(self, proof: Proof) -> list[Path]:
        isa, files = TARGETS[proof.target].isa, []
        for pattern in proof.sources:
            found = sorted((self.crypto / "src").glob(pattern.format(isa=isa)))
            if not found and "{isa}" not in pattern:
                raise SilverError(f"no file matches {pattern}")
            files += found
        return list(dict.fromkeys(files))

    def beside(self, proof: Proof, names: Sequence[str]) -> list[Path]:
        return [(self.crypto / "silver" / proof.family / name).resolve() for name in names]


def read_plan(crypto: Path) -> Plan:
    plan = Plan(crypto)
    for path in sorted(crypto.glob("silver/*/proofs.toml")):
        try:
            content = tomllib.loads(path.read_text())
            defaults = content.pop("defaults", {})
            for table in content.pop("proof", []):
                plan.proofs += _expanded(path.parent.name, defaults | table)
            plan.consequences += [Consequence(**table) for table in content.pop("consequence", [])]
        except (TypeError, KeyError, tomllib.TOMLDecodeError) as error:
            raise SilverError(f"{path}: {error}") from None
        plan.assumed |= content.pop("assumed", {})
        plan.unreachable |= content.pop("unreachable", {})
        plan.unproved |= content.pop("unproved", {})
        if content:
            raise SilverError(f"{path}: unknown table {next(iter(content))}")
    return plan


def _expanded(family: str, table: Mapping[str, Any]) -> Iterator[Proof]:
    """One proof for each target, and for each value of each macro in `each`."""
    fields = dict(table)
    name, targets, each = fields.pop("name"), fields.pop("targets", ["portable"]), fields.pop("each", {})
    macros = fields.pop("macros", [])
    # The ends of the names of those that are extended, where not all are.
    ends, are_extended = tuple(fields.pop("extend", [])), fields.pop("extended", False)
    for target, *values in itertools.product(targets, *each.values()):
        if target not in TARGETS:
            raise KeyError(f"unknown target {target}")
        chosen = [f"{macro}={value}" for macro, value in zip(each, values, strict=True)]
        title = "/".join([family, name, *map(str, values), target])
        extended = are_extended or title.endswith(ends)
        yield Proof(title, family, target, macros=[*macros, *chosen], extended=extended, **fields)
