"""The strongest statement of a simple kind that holds at every arrival seen so far at a cut.

Each cell is rigid (a term over the entry state), or a constant away from a free word, or a constant away from
a value of the look-ahead, or a formula over BEFORE's values. The rest of memory is one free memory that both
programs share. A counter may also have fixed low bits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

from burnish.execute.origins import Base, Origins, union, unknown
from burnish.execute.state import Segment, State
from burnish.prove.equivalence.arrival import Arrival, Cell, Position, Shape, accesses_of, replayed
from burnish.prove.equivalence.counters import Residue, counters
from burnish.prove.equivalence.derivation import Source, formulas, value_of
from burnish.prove.equivalence.path import Claim, Path, Track
from burnish.prove.equivalence.problem import Problem, Version
from burnish.term import Affine, Op, Term, Value, affine, extract, join, low

# For each arrival, a base, and how far the offset is from the first arrival's.
_History = tuple[tuple[Base, int], ...]


class Rigid(NamedTuple):
    value: Value


class Free(NamedTuple):
    """`distance` more than the word in `leader`, of which only the origins are known."""

    leader: Cell
    origins: Origins
    distance: int


class Computed(NamedTuple):
    position: Position
    distance: int


class Derived(NamedTuple):
    """A formula over the snapshot's cells and the look-ahead's values."""

    formula: Value


Description = Rigid | Free | Computed | Derived


@dataclass(frozen=True)
class Invariant:
    shape: Shape
    cells: Mapping[Cell, Description]
    facts: tuple[Value, ...]
    # AFTER may yet make a load that BEFORE made before the snapshot, and nothing would then justify it.
    is_behind: bool
    residues: tuple[Residue, ...]

    def losses(self) -> int:
        """How much that AFTER may need is forgotten."""
        # Residues help only beside the outcome of the last test, which a look-ahead keeps.
        return self.unexplained() + self.is_behind + bool(self.residues and not self.shape.lag)

    def unexplained(self, *, in_after: bool = True) -> int:
        """How many of one program's live register cells have no tie to the other program."""
        free = {cell: about for cell, about in self.cells.items() if isinstance(about, Free)}
        tied = {about.leader for cell, about in free.items() if cell.in_after != in_after}
        return sum(
            cell.in_after == in_after and cell.register is not None and about.leader not in tied
            for cell, about in free.items()
        )


def describe(problem: Problem, arrivals: Sequence[Arrival]) -> Invariant:
    """The arrivals have one shape, and at each of them the memories agree."""
    frame = sorted({offset for arrival in arrivals for offset in arrival.snapshot.memory.frame_offsets()})
    patched = sorted({offset for arrival in arrivals for offset in arrival.frame_differences()})
    bits = problem.architecture.address_bits
    cells = [
        *(Cell(False, None, offset, bits) for offset in frame),
        *arrivals[0].registers,
        *(Cell(True, None, offset, bits) for offset in patched),
    ]
    described: dict[Cell, Description] = {}
    leaders: dict[_History, Free] = {}
    for cell in cells:
        values = [arrival.value(cell) for arrival in arrivals]
        if len(set(values)) == 1 and problem.provenance.is_rigid(values[0]):
            described[cell] = Rigid(values[0])
            continue
        history, offset = _history(values, bits)
        if history not in leaders:
            leaders[history] = Free(cell, union(map(problem.provenance.of_value, values)), offset)
        distance = (offset - leaders[history].distance) % (1 << bits)
        described[cell] = leaders[history]._replace(distance=distance)
    _explain_by_look_ahead(arrivals, described, {h: f for h, f in leaders.items() if f.leader.in_after})
    _prefer_twins(arrivals, described)
    loose = [
        c for c, about in described.items() if isinstance(about, Free) and about.leader.in_after == c.in_after
    ]
    residues, quotients = counters(problem, arrivals, loose)
    described |= {cell: Derived(formula) for cell, formula in quotients.items()}
    if arrivals[-1].shape.lag and arrivals[-1].has_consulted_solver:
        orphans = [c for c, about in described.items() if isinstance(about, Free) and about.leader.in_after]
        for cell, formula in (formulas(problem, arrivals, orphans) if orphans else {}).items():
            described[cell] = Derived(formula)
    common = [fact for fact in arrivals[0].path.facts if all(fact in other.path.facts for other in arrivals)]
    facts = tuple(filter(problem.provenance.is_rigid, common))
    is_behind = any(arrival.is_behind for arrival in arrivals)
    return Invariant(arrivals[0].shape, described, facts, is_behind, residues)


def _explain_by_look_ahead(
    arrivals: Sequence[Arrival], described: dict[Cell, Description], orphans: dict[_History, Free]
) -> None:
    """Tie words that only AFTER holds to values of the look-ahead that have the same history."""
    first_bases = {history[0][0] for history in orphans}
    found: dict[Cell, Computed] = {}
    for position in arrivals[0].positions(flags=any(free.leader.bits == 1 for free in orphans.values())):
        if not orphans:
            break
        if _form(position.value(arrivals[0].look_ahead), position.bits).base in first_bases:
            history, offset = _history(
                (position.value(arrival.look_ahead) for arrival in arrivals), position.bits
            )
            if free := orphans.pop(history, None):
                found[free.leader] = Computed(position, free.distance - offset)
    for cell, about in described.items():
        if isinstance(about, Free) and about.leader in found:
            position, distance = found[about.leader]
            described[cell] = Computed(position, (distance + about.distance) % (1 << position.bits))


def _prefer_twins(arrivals: Sequence[Arrival], described: dict[Cell, Description]) -> None:
    """A value in flight can be rigid by chance, as a load of what was just stored is.

    The look-ahead will not know that, so the two programs would go on from different terms.
    """
    for cell, positions in arrivals[0].twins().items():
        for position in positions:
            if all(position.value(arrival.look_ahead) == arrival.value(cell) for arrival in arrivals):
                described[cell] = Computed(position, 0)
                break


def _history(values: Iterable[Value], bits: int) -> tuple[_History, int]:
    """The history, and the first offset. Cells with one history are equally far apart at every arrival."""
    forms = [_form(value, bits) for value in values]
    return tuple((base, (offset - forms[0].offset) % (1 << bits)) for base, offset in forms), forms[0].offset


def _form(value: Value, bits: int) -> Affine:
    # Opening a vector's lanes would cost much and find nothing.
    if isinstance(value, Term) and value.op is Op.PACK and len(value.args) > 1:
        return Affine(((1, value),), 0)
    return affine(value, bits)


def generic_path(problem: Problem, invariant: Invariant, model: Path) -> Path:
    """A path that stands for every state that meets the invariant. `model` is any path at the same place."""
    shape = invariant.shape
    memory = problem.before.executor.new_memory(unknown("memory at a cut", 64))
    snapshot = State(shape.pc, shape.calls, {}, _forgotten(problem.before), memory)
    _fill(problem.before, snapshot, invariant, [], in_after=False)
    if shape.lag:
        before = Track(problem.before, [problem.before.executor.run(snapshot)])
        for taken in shape.decisions:
            before.follow(taken)
    else:
        before = Track(problem.before, [_stopped(snapshot, model.before.last)])

    made = tuple(compress(accesses_of(before.segments), shape.made))
    stopped = model.after.last.end
    state = replace(
        replayed(problem.after, snapshot, made),
        pc=stopped.pc,
        calls=stopped.calls,
        registers={},
        initial=_forgotten(problem.after),
        calls_made=before.last.end.calls_made,
    )
    _fill(problem.after, state, invariant, before.segments, in_after=True)
    after = Track(problem.after, [_stopped(state, model.after.last)], earlier_accesses=made)

    path = Path(before, after, Claim(), invariant.facts, trail=model.trail, cut=model.place)
    for residue in invariant.residues:
        for fact in residue.facts(_value(residue.cell, invariant, [])):
            path.learn(fact)
    for segment, taken in zip(before.segments, shape.decisions, strict=False):
        path.learn(segment.fact(taken))
    return path


def _stopped(state: State, model: Segment) -> Segment:
    """The state at the model's branch, which may go either way."""
    return Segment(None, state, model.branch._replace(condition=unknown(("condition", model.pc), 1)))


def _forgotten(version: Version) -> Callable[[str], Value]:
    bank_of = version.program.architecture.bank_of
    return lambda register: unknown(("forgotten", version.name, register), bank_of(register).bits)


def _fill(
    version: Version, state: State, invariant: Invariant, look_ahead: Sequence[Segment], *, in_after: bool
) -> None:
    values = {
        cell: _value(cell, invariant, look_ahead) for cell in invariant.cells if cell.in_after == in_after
    }
    word = version.program.architecture.address_bits
    fields: dict[str, dict[int, Value]] = {}
    for cell, value in values.items():
        if cell.register is not None:
            fields.setdefault(cell.register, {})[cell.offset] = value
    for register, parts in fields.items():
        # The words that seem dead may hold anything.
        for offset in range(0, version.program.architecture.register_bits.get(register, 0), word):
            if offset not in parts:
                parts[offset] = extract(state.initial(register), offset, word)
        state.registers[register] = join(sorted(parts.items()))
    for cell, value in values.items():
        if cell.register is None:
            version.executor.put(state, state.memory.frame, cell.offset, word // 8, value)


def _value(source: Source, invariant: Invariant, look_ahead: Sequence[Segment]) -> Value:
    if isinstance(source, Position):
        return source.value(look_ahead)
    about = invariant.cells[source]
    if isinstance(about, Rigid):
        return low(about.value, source.bits)
    if isinstance(about, Derived):
        return low(value_of(about.formula, lambda other: _value(other, invariant, look_ahead)), source.bits)
    if isinstance(about, Computed):
        word = about.position.value(look_ahead)
    else:
        word = unknown(about.leader, about.leader.bits, about.origins)
    return low(word + about.distance, source.bits)
