"""The program as the optimizer edits it: a list of entries, some from the source and some new."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from burnish.isa import Architecture, Effects, Flow, Instruction, effects_of
from burnish.source import Kind, Label, Line, Replacement, Role, Source, Statement


@dataclass(frozen=True, eq=False)
class Entry:
    """An instruction, a label, or a directive that matters to the code around it."""

    architecture: Architecture
    statement: Statement
    # It is no longer the source's own statement in its own place.
    edited: bool = False
    # The user asked for it to be tuned, and no pass has finished with it.
    open: bool = False
    cycle: int | None = None
    # On a loop's test and all its copies: the loop's first label, and whether the branch leaves when taken.
    tests_loop: tuple[str, bool] | None = None
    # On a label: whether instructions must stay on their side of it. None leaves that to its name and uses.
    fence: bool | None = None
    # No code near it reads or clears the upper halves of vectors, so it need not be seen to keep them.
    narrow: bool = False
    # The places of the registers that it inserts into, where nothing needs the other lanes.
    overwrites: frozenset[int | str] = frozenset()
    # On a loop's test: how many trips of the written loop it stands for.
    trips_tested: int = 1

    @property
    def is_label(self) -> bool:
        return self.statement.kind is Kind.LABEL

    @property
    def is_instruction(self) -> bool:
        """Whether this is an instruction whose meaning is known."""
        return self.statement.instruction is not None

    @property
    def instruction(self) -> Instruction:
        assert self.statement.instruction is not None
        return self.statement.instruction

    @cached_property
    def effects(self) -> Effects:
        effects = effects_of(self.architecture, self.instruction)
        if self.narrow:
            return replace(effects, reads=tuple(port for port in effects.reads if port.role != "merged"))
        return effects

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return tuple(port.register(self.instruction) for port in self.effects.reads)

    @cached_property
    def writes(self) -> tuple[str, ...]:
        return tuple(port.register(self.instruction) for port in self.effects.writes)

    @property
    def is_branch(self) -> bool:
        return self.is_instruction and self.effects.flow is Flow.BRANCH

    def counted_down(self, trips: int = 1) -> list[Entry]:
        """What is left of a loop's test that is known to branch, so many times."""
        step = self.architecture.counted_down(self.instruction, trips)
        return [self.new_instruction(step)] if step and trips else []

    def moved(self) -> Entry:
        return replace(self, edited=True)

    def with_instruction(self, instruction: Instruction) -> Entry:
        if instruction is self.statement.instruction:
            return self.moved()
        return replace(self, statement=replace(self.statement, instruction=instruction), edited=True)

    def new_instruction(self, instruction: Instruction) -> Entry:
        """Another instruction, attributed to the same line."""
        return replace(
            self.with_instruction(instruction)._uncommented(), tests_loop=None, overwrites=frozenset()
        )

    def new_label(self, name: str) -> Entry:
        statement = Statement(Kind.LABEL, "", self.statement.location, self.statement.section, name)
        return Entry(self.architecture, statement, edited=True)

    def _uncommented(self) -> Entry:
        return replace(self, statement=replace(self.statement, comment=""))

    def line(self) -> Line:
        if self.is_instruction:
            cycle = "" if self.cycle is None else f"cycle {self.cycle}"
            return Line(self.instruction, ": ".join(filter(None, (cycle, self.statement.comment))))
        return Line(self.statement if self.statement.text else Label(self.statement.name))


def instructions_of(entries: Sequence[Entry]) -> list[Instruction]:
    return [entry.instruction for entry in entries]


def _matters(statement: Statement) -> bool:
    return statement.kind is not Kind.DIRECTIVE or statement.role is not Role.NEUTRAL


def entries_of(source: Source) -> list[Entry]:
    architecture = source.settings.architecture
    narrow = _narrow_statements(source)
    return [
        Entry(architecture, each, edited=each.respelled and not each.frozen, narrow=each.index in narrow)
        for each in source.statements
        if _matters(each)
    ]


def _narrow_statements(source: Source) -> set[int]:
    """Those of each stretch, from one exported label to the next, that has SSE instructions and no AVX."""
    stretches: list[list[Statement]] = [[]]
    for statement in source.statements:
        if statement.kind is Kind.LABEL and statement.name in source.exported:
            stretches.append([])
        elif statement.kind is Kind.INSTRUCTION:
            stretches[-1].append(statement)
    return {
        statement.index
        for stretch in stretches
        if not any(each.name.startswith("v") for each in stretch)
        for statement in stretch
        if statement.instruction and "xmm" in statement.instruction.form.traits
    }


@dataclass(frozen=True)
class Edit:
    """New entries for a stretch of the source."""

    # The statements that go, in order.
    removed: tuple[int, ...]
    entries: tuple[Entry, ...]

    def replacement(self) -> Replacement:
        return Replacement(
            self.removed[0], self.removed[-1] + 1, tuple(entry.line() for entry in self.entries)
        )


def edits_in(source: Source, entries: Sequence[Entry]) -> list[Edit]:
    """What turns the source into these entries."""
    edits = []
    new: list[Entry] = []
    done = 0
    for entry in [*entries, None]:
        if entry is not None and entry.edited:
            new.append(entry)
            continue
        index = len(source.statements) if entry is None else entry.statement.index
        removed = tuple(place for place in range(done, index) if _matters(source.statements[place]))
        assert removed or not new, "new entries always take the place of old ones"
        if removed:
            edits.append(Edit(removed, tuple(new)))
        new, done = [], index + 1
    return edits
