"""What is to be proved about one function."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from burnish.binary import Image
from burnish.contract import Contract
from burnish.deadline import Deadline
from burnish.errors import InputError, UnsupportedError
from burnish.execute.program import Program, Target, target_of
from burnish.isa import Flow, Reference


class Property(StrEnum):
    SAFETY = "safety"
    TIMING = "timing"
    CORRECTNESS = "correctness"


@dataclass(frozen=True)
class Job:
    program: Program
    function: str
    contracts: Mapping[str, Contract]
    properties: frozenset[Property]
    deadline: Deadline

    @property
    def contract(self) -> Contract:
        return self.contracts[self.function]

    @cached_property
    def entry(self) -> int:
        return self.program.entry_of(self.function)

    @cached_property
    def labels(self) -> dict[int, list[str]]:
        """Address -> the labels there that have an invariant or a cut."""
        found: dict[int, list[str]] = {}
        image = self.program.image
        for label, note in self.contract.notes.items():
            if label not in image.symbols:
                raise InputError(f"there is no label '{label}' in {image.path}", note.location)
            found.setdefault(image.symbols[label].address, []).append(label)
        return found

    @cached_property
    def callees(self) -> dict[int, Contract]:
        """The entries of the image's other functions that have a contract."""
        symbols = self.program.image.symbols
        entries = {symbols[name].address: self.contracts[name] for name in self.contracts if name in symbols}
        return {address: contract for address, contract in entries.items() if address != self.entry}

    def callee_at(self, target: Target) -> Contract | None:
        if isinstance(target, int):
            return self.callees.get(target)
        return None if target.addend else self.contracts.get(target.symbol)

    def external_callees(self) -> list[str]:
        """The outside functions that the code may call. A computed call may lead to any that is assumed."""
        from burnish.prove.timing.repeats import repeated_copy_at

        pending: list[Target] = [self.entry]
        seen: dict[Target, None] = {}
        assumed = [Reference(name) for name, each in self.contracts.items() if each.signature.external]
        while pending:
            target = pending.pop()
            if isinstance(target, int) and target not in seen:
                try:
                    step = self.program.step_at(target)
                except UnsupportedError:
                    copy = repeated_copy_at(self.program.image, target)
                    pending += [copy.following] if copy else []
                else:
                    pending += (
                        [step.following] if step.effects.flow in (Flow.NEXT, Flow.BRANCH, Flow.CALL) else []
                    )
                    if step.effects.target:
                        pending.append(self._as_assumed(target_of(step.effects.target)))
                    elif step.effects.flow in (Flow.CALL, Flow.JUMP):
                        pending += assumed
            seen[target] = None
        outside = [str(target) for target in seen if not isinstance(target, int)]
        return [
            name for name in outside if name not in self.contracts or self.contracts[name].signature.external
        ]

    def _as_assumed(self, target: Target) -> Target:
        """Only a jump or a call leads to a contract. Code that runs on into the function is followed."""
        callee = self.callee_at(target)
        return Reference(callee.signature.name) if callee and callee.signature.external else target


def defines_code(image: Image, name: str) -> bool:
    symbol = image.symbols.get(name)
    return name in image.functions or (symbol is not None and image.data_at(symbol.address) is None)
