"""Giving a region a frame of Burnish's own, for saved registers and spill slots.

The new frame lies between the caller's and any that the code already has. So the old frame moves down as a
whole, and only the accesses to arguments on the stack need other offsets. Where it matters where the old
frame lies, the new one goes below it instead: see rebasing.py.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from burnish.errors import UnsupportedError
from burnish.isa import Architecture, Flow, FrameStep, Instruction
from burnish.optimize import unwinding
from burnish.optimize.flow import Block
from burnish.optimize.listing import Entry
from burnish.optimize.regions import Region
from burnish.source import Role

SPILL, RELOAD = "spill", "reload"


@dataclass(frozen=True)
class Frame:
    # Register -> the bytes of it that are saved.
    saved: Mapping[str, int] = field(default_factory=dict)
    # The bytes of spill slots.
    room: int = 0
    # A register that points at the slots, where the stack pointer cannot reach them.
    anchor: str | None = None
    # The statements that use arguments on the stack.
    arguments: frozenset[int] = frozenset()
    # If it goes below the old frame: the bytes to leave for that. The anchor then points above them.
    skipped: int | None = None


def remarked(beside: Entry, instruction: Instruction, remark: str) -> Entry:
    entry = beside.new_instruction(instruction)
    # An SSE move is made only for code that has no use for the upper halves of vectors.
    return replace(entry, statement=replace(entry.statement, comment=remark), narrow=True)


def frame_obstacle(region: Region) -> str | None:
    """Why no prologue and epilogue can be added, if that is so."""
    for block in region.blocks:
        if block in region.own and block in region.called:
            return "the function is also called as a local helper"
        if block.opaque and not region.falls_out(block):
            return "it holds data or an unknown instruction"
        if block in region.own and block.flow is Flow.JUMP and block.code[-1].effects.target is None:
            return "it has a computed jump"
    if any(entry.statement.frozen for entry in region.code):
        return "part of it is in text that cannot be rewritten"
    return None


class Framer:
    """Collects the changes for any number of regions."""

    def __init__(self, entries: Sequence[Entry], fresh: Iterator[str]) -> None:
        self._entries = entries
        self._fresh = fresh
        self._architecture: Architecture = entries[0].architecture
        self._before: dict[int, list[Entry]] = {}
        self._instead: dict[int, list[Entry]] = {}
        self._after: dict[int, list[Entry]] = {}
        self._spans = unwinding.spans(entries)

    def result(self) -> list[Entry]:
        return [
            new
            for position, entry in enumerate(self._entries)
            for new in (
                *self._before.get(position, ()),
                *self._instead.get(position, [entry]),
                *self._after.get(position, ()),
            )
        ]

    def add(self, region: Region, frame: Frame) -> int:
        """Gives the frame's size."""
        stack_pointer = self._architecture.abi.stack_pointer
        aligned = any(
            stack_pointer in entry.reads and entry.statement.comment not in (SPILL, RELOAD)
            for entry in region.code
            if entry.effects.flow is not Flow.RETURN
        )
        stack = self._architecture.stack
        steps = stack.frame({}, frame.skipped or 0, aligned=True)
        steps += stack.frame(frame.saved, frame.room, aligned=aligned)
        size = sum(step.growth for step in steps)
        self._reach_arguments(region, frame.arguments, size)
        described = [span for span in self._spans if any(root.start in span for root in region.roots)]
        for position in (position for span in described for position in span):
            if moved := unwinding.deepened(self._entries[position], size):
                self._rewrite(position, -1)
                self._instead[position] = [moved]
        signs = False
        for root in region.roots:
            signs |= self._enter(region, root, steps, frame, any(root.start in span for span in described))
        for block in region.blocks:
            if block in region.own and block.code:
                self._leave(region, block, steps, signs, any(block.start in span for span in described))
        return size

    def _reach_arguments(self, region: Region, arguments: frozenset[int], size: int) -> None:
        for position in (p for block in region.blocks for p in range(block.start, block.stop)):
            entry = self._entries[position]
            if entry.statement.index not in arguments or entry.statement.comment in (SPILL, RELOAD):
                continue
            if entry.is_instruction and entry.effects.transfers:
                moved = self._architecture.stack.displaced(entry.instruction, size)
                if moved is None:
                    message = "this cannot reach its argument on the stack over the added frame"
                    raise UnsupportedError(message, entry.statement.location)
                self._instead[position] = [entry.with_instruction(instruction) for instruction in moved]

    def _enter(
        self, region: Region, root: Block, steps: list[FrameStep], frame: Frame, described: bool
    ) -> bool:
        """Gives whether the return address is signed ahead of the prologue."""
        start, position = self._opening(region, root)
        first = self._rewrite(position, +1)
        code = []
        depth = self._architecture.pushed_by_call
        for step in steps:
            depth += step.growth
            code.append(remarked(first, step.enter, "save" if step.saves else ""))
            code += unwinding.entered(first, step, depth) if described else []
        if frame.anchor:
            distance = 0 if frame.skipped is None else depth - self._architecture.pushed_by_call
            code += map(first.new_instruction, self._pointing(frame.anchor, distance))
        passed = self._entries[start:position]
        labels = {entry.statement.name for entry in passed if entry.is_label}
        self._before[position] = [*code, *self._past_prologue(region, labels, first)]
        stack = self._architecture.stack
        return any(entry.is_instruction and stack.binds_stack_pointer(entry.instruction) for entry in passed)

    def _pointing(self, register: str, distance: int) -> Iterator[Instruction]:
        """Sets the register to the stack pointer plus a distance, in steps that can be encoded."""
        source = self._architecture.abi.stack_pointer
        while distance or source != register:
            step = distance
            while (instruction := self._architecture.copy_plus(register, source, step)) is None:
                step //= 2
            yield instruction
            source, distance = register, distance - step

    def _opening(self, region: Region, root: Block) -> tuple[int, int]:
        """The function's first label, and the place after its names, landing pad and first unwind notes."""
        names = {function.name for function in region.functions}
        start = next(p for p in range(root.start, -1, -1) if self._is_label(p, root.labels[0]))
        position = start
        for at in range(start, len(self._entries)):
            entry = self._entries[at]
            is_pad = entry.is_instruction and entry.instruction.form.barrier
            if entry.is_instruction and not is_pad:
                break
            if (
                is_pad
                or entry.statement.role is Role.UNWINDS
                or (entry.is_label and entry.statement.name in names)
            ):
                position = at + 1
        # A conditional cannot be rewritten, so the prologue goes inside it.
        while self._entries[position].statement.role is Role.CONDITIONAL:
            position += 1
        return start, position

    def _is_label(self, position: int, name: str) -> bool:
        return self._entries[position].is_label and self._entries[position].statement.name == name

    def _past_prologue(self, region: Region, labels: set[str], first: Entry) -> list[Entry]:
        """A loop back to the function's start must not run the prologue again."""
        loops = [
            block
            for block in region.own
            if block.flow in (Flow.JUMP, Flow.BRANCH)
            and (target := block.code[-1].effects.target)
            and target.symbol in labels
        ]
        if not loops:
            return []
        label = next(self._fresh)
        for block in loops:
            jump = block.code[-1]
            retargeted = self._architecture.retarget(jump.instruction, label)
            self._instead[block.stop - 1] = [jump.with_instruction(retargeted)]
        return [first.new_label(label)]

    def _unless_taken(self, branch: Entry, label: str) -> list[Entry]:
        """Goes to the label where the branch is not taken. One with no opposite leaps over a jump."""
        architecture = self._architecture
        try:
            return [branch.with_instruction(architecture.retarget(branch.instruction, label, invert=True))]
        except UnsupportedError:
            taken = next(self._fresh)
            leap = branch.with_instruction(architecture.retarget(branch.instruction, taken))
            return [leap, branch.new_instruction(architecture.jump(label)), branch.new_label(taken)]

    def _leave(
        self, region: Region, block: Block, steps: list[FrameStep], signs: bool, described: bool
    ) -> None:
        architecture, position, last = self._architecture, block.stop - 1, block.code[-1]
        code = []
        for step in reversed(steps):
            code.append(remarked(last, step.leave, "restore" if step.saves else ""))
            code += unwinding.left(last, step) if described else []
        opening, closing = unwinding.bracket(last) if described else ([], [])
        after: list[Entry] = []
        if region.jumps_out(block) and block.flow is Flow.BRANCH:
            target, label = last.effects.target, next(self._fresh)
            assert target is not None
            skip = self._unless_taken(last, label)
            jump = last.new_instruction(architecture.jump(target.symbol))
            self._instead[position] = [*skip, *opening, *code, jump, *closing, last.new_label(label)]
        elif region.jumps_out(block):
            start = self._authentication(position) if signs else position
            self._rewrite(start, +1)
            self._rewrite(position, +1)
            if parts := architecture.stack.split_return(last.instruction):
                opening = [*opening, last.new_instruction(parts[0])]
                self._instead[position] = [last.with_instruction(parts[1])]
            self._before.setdefault(start, []).extend([*opening, *code])
            after += closing
        if region.falls_out(block) and block.flow is not Flow.CALL:
            self._rewrite(position, +1)
            after += [*opening, *(entry.moved() for entry in code), *closing]
        self._after[position] = after

    def _authentication(self, position: int) -> int:
        """Where the return address is authenticated ahead of this exit."""
        for at in range(position - 1, -1, -1):
            entry = self._entries[at]
            if entry.is_instruction:
                return at if self._architecture.stack.binds_stack_pointer(entry.instruction) else position
        return position

    def _rewrite(self, position: int, direction: int) -> Entry:
        """An edit must reach an instruction, to belong to a function. Gives that instruction."""
        while True:
            entry = self._entries[position]
            if entry.statement.frozen or entry.statement.role is Role.CONDITIONAL:
                raise UnsupportedError("a frame cannot be added at this line", entry.statement.location)
            self._instead.setdefault(position, [entry.moved()])
            if entry.is_instruction:
                return entry
            position += direction
