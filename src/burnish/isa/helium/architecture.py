"""Armv8.1-M as the layers above see it: registers, calling convention, and rules of encoding."""

from __future__ import annotations

import re
from dataclasses import replace

from burnish.isa.architecture import Addressing, Bank, Constraints, Division
from burnish.isa.arm.architecture import ArmV7M
from burnish.isa.arm.immediates import T32
from burnish.isa.arm.operands import BITS, CORE, Memory
from burnish.isa.helium.floating import PLACES
from burnish.isa.helium.memory import VECTOR_BYTES
from burnish.isa.helium.operands import (
    PREDICATE,
    PREDICATE_BITS,
    THEN_MASK,
    VECTOR_BITS,
    VECTOR_CARRY,
    VECTORS,
    Block,
    Restricted,
    VectorList,
)
from burnish.isa.helium.parser import PARSER, apart_slots
from burnish.isa.helium.patterns import vector_named
from burnish.isa.helium.stack import HeliumStack
from burnish.isa.helium.timing_kinds import FEATURES, KINDS, TRAITS
from burnish.isa.instruction import Instruction

_OLDER = {bank.name: bank for bank in ArmV7M.banks}


class ArmV81M(ArmV7M):
    name = "armv8.1m"
    triple = "thumbv8.1m.main-none-eabihf"
    assembler_flags = ("-mcpu=cortex-m55", "-mfloat-abi=hard")
    banks = (
        _OLDER["r"],
        Bank("q", VECTOR_BITS, VECTORS),
        _OLDER["sp"],
        replace(_OLDER["flags"], registers=(*_OLDER["flags"].registers, VECTOR_CARRY)),
        Bank("predicate", PREDICATE_BITS, (PREDICATE,)),
        Bank(THEN_MASK, PREDICATE_BITS, (THEN_MASK,)),
    )
    abi = replace(
        ArmV7M.abi,
        arguments=CORE[:4] + VECTORS[:4],
        results=dict.fromkeys(CORE[:2], BITS) | dict.fromkeys(VECTORS[:2], VECTOR_BITS),
        preserved=dict.fromkeys((*CORE[4:12], "sp"), BITS) | dict.fromkeys(VECTORS[4:], VECTOR_BITS),
    )
    stack_pointer_granule = 4
    kinds = frozenset(KINDS)
    traits = frozenset(TRAITS)
    features = FEATURES
    parsers = {T32: PARSER}  # noqa: RUF012
    stack = HeliumStack()

    def register_named(self, spelling: str) -> str | None:
        name = vector_named(spelling) or super().register_named(spelling)
        if name in PLACES:
            return PLACES[name][0]
        return None if name and name.startswith("s<") else name

    def constraints(self, instruction: Instruction) -> Constraints:
        allowed: dict[int, tuple[str, ...]] = {}
        consecutive = []
        slot = 0
        for operand in instruction.operands:
            register = operand.base if isinstance(operand, Memory) else operand
            if isinstance(register, Restricted):
                allowed[slot] = register.allowed
            elif isinstance(operand, VectorList):
                count = len(operand.members)
                consecutive.append(tuple(range(slot, slot + count)))
                allowed |= {slot + at: VECTORS[at : len(VECTORS) - count + at + 1] for at in range(count)}
            slot += len(operand.registers)
        distinct = apart_slots(instruction)
        if instruction.form.kind == "shift-long" and slot == 3:
            distinct += [(0, 2), (1, 2)]
        elif not instruction.form.kind.startswith("vector"):
            distinct += super().constraints(instruction).distinct
        return Constraints(allowed, tuple(consecutive), tuple(distinct))

    def counted_down(self, branch: Instruction, trips: int) -> Instruction | None:
        if branch.mnemonic != "le" or len(branch.operands) < 2:
            return None
        return self.parse(f"{'sub' if trips < 256 else 'subw'} lr, lr, #{trips}")

    def recounted(self, setter: Instruction, step: Instruction) -> Instruction | None:
        found = re.fullmatch(r"mov(?:w|\.w)? lr, #(\w+); subw? lr, lr, #(\w+)", f"{setter}; {step}")
        count = int(found[1], 0) - int(found[2], 0) if found else -1
        return (
            self.parse(f"{'mov' if count < 256 else 'movw'} lr, #{count}") if 0 <= count < 1 << 16 else None
        )

    def dividing(self, branch: Instruction, factor: int, single: str, whole: str) -> Division | None:
        if not self.counted_down(branch, 1) or factor.bit_count() > 1:
            return None
        return Division(
            self.leaving(branch, single)[:-1],
            [self.parse(f"tst lr, #{factor - 1}"), self.retarget(self.parse("beq label"), whole)],
            self.parse(f"lsr lr, lr, #{factor.bit_length() - 1}"),
        )

    def leaving(self, branch: Instruction, label: str) -> list[Instruction]:
        if step := self.counted_down(branch, 1):
            return [self.parse("cmp lr, #1"), self.retarget(self.parse("bls label"), label), step]
        return super().leaving(branch, label)

    def addressing(self, instruction: Instruction) -> Addressing | None:
        match instruction.operands:
            case VectorList(members), Block(base, steps):
                return Addressing(base.name, 0, steps * len(members) * VECTOR_BYTES, BITS)
        return super().addressing(instruction)

    def readdress(self, instruction: Instruction, offset: int | None, step: int) -> Instruction | None:
        match instruction.operands:
            case VectorList(members) as data, Block(base):
                if (
                    offset != 0
                    or step not in (0, len(members) * VECTOR_BYTES)
                    or (step and base.name == "sp")
                ):
                    return None
                return self.parse(f"{instruction.mnemonic} {data}, {Block(base, bool(step))}")
        return super().readdress(instruction, offset, step)
