"""AFTER may add no access, no demand for alignment, no rise of the stack, and nothing that timing shows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from burnish.execute.memory import Region
from burnish.execute.origins import ANYWHERE, FRAME, Base
from burnish.execute.state import Access, Alignment, Branch, Leak, Segment
from burnish.prove.equivalence.path import Path, Track
from burnish.prove.equivalence.problem import Problem, UnprovedError
from burnish.prove.equivalence.public import Public
from burnish.term import Affine, Term, Value, is_zero

# How many of BEFORE's values the solver is asked about, for one of AFTER's that has no identical twin.
_CANDIDATES = 16


class HazardError(UnprovedError):
    """Something that AFTER does was not found among what BEFORE does."""


def first_hazard(problem: Problem, path: Path) -> HazardError | None:
    kinds = (_stray_accesses, _stray_stack_pointers, _new_alignments, _new_leaks)
    return next((hazard for kind in kinds for hazard in kind(problem, path)), None)


def require_landing_pad(problem: Problem, before: Segment, after: Segment) -> None:
    """The segments are the first. An indirect call that finds no landing pad may fault."""
    old, new = (
        problem.architecture.landings(segment.steps[0].instruction) if segment.steps else frozenset()
        for segment in (before, after)
    )
    if not old <= new:
        reason = f"BEFORE starts with the landing pad '{before.steps[0].instruction}', and AFTER does not"
        raise UnprovedError(reason, problem.after.program.entry_of(problem.function), ())


def _stray_accesses(problem: Problem, path: Path) -> Iterator[HazardError]:
    by_region: dict[Region, list[Access]] = defaultdict(list)
    exact = set()
    for access in path.before.accesses():
        if access.region.origins != FRAME:
            exact.add(_extent(access))
            # One that may touch nothing vouches only for its own twin.
            if access.limits is None:
                by_region[access.region].append(access)
    footprints: dict[Region, dict[int, set[Affine]]] = {}
    for access in path.after.accesses():
        if access.region.origins == FRAME or _extent(access) in exact:
            continue
        if access.region not in footprints:
            twins = _twins(problem, path, access.region, list(by_region))
            footprints[access.region] = _footprint([other for twin in twins for other in by_region[twin]])
        if not _within(access, footprints[access.region], sealed=problem.after.executor.frames.model.sealed):
            verb = "reads" if access.stored is None else "writes"
            reason = f"AFTER {verb} bytes that are not shown to be in its frame or among those BEFORE touches"
            yield HazardError(reason, access.pc, path.facts)


def _extent(access: Access) -> tuple[object, ...]:
    return access.region, access.offset, access.size, access.stack_pointer, access.limits


def _twins(problem: Problem, path: Path, region: Region, others: list[Region]) -> list[Region]:
    """Those of the others that have the same base."""
    same = [other for other in others if other.base == region.base]
    if same and not path.lone_forks:
        return same
    rest = [other for other in others if other.base != region.base][-_CANDIDATES:]
    return same + [other for other in rest if problem.oracle.equal(other.value, region.value, path.facts)]


def _footprint(accesses: list[Access]) -> dict[int, set[Affine]]:
    """Offset -> the stack pointers at the times that the byte is touched."""
    footprint = defaultdict(set)
    for offset, size, stack_pointer in {(a.offset, a.size, a.stack_pointer) for a in accesses}:
        for byte in range(offset, offset + size):
            footprint[byte].add(stack_pointer)
    return footprint


def _within(access: Access, footprint: dict[int, set[Affine]], *, sealed: bool) -> bool:
    def is_safe(stack_pointer: Affine) -> bool:
        # An unknown address may lie in the frame, so AFTER's frame must then reach as far as BEFORE's.
        own = access.stack_pointer
        reaches = own.base == stack_pointer.base and own.offset <= stack_pointer.offset
        return reaches or sealed or access.region.origins != ANYWHERE

    touched = range(access.offset, access.offset + access.size)
    return all(any(map(is_safe, footprint.get(byte, ()))) for byte in touched)


def _stray_stack_pointers(problem: Problem, path: Path) -> Iterator[HazardError]:
    """A signal handler overwrites whatever lies below the stack pointer."""
    moves = [move for segment in path.after.segments for move in segment.stack_moves]
    if not moves:
        return
    executor, segments = problem.before.executor, path.before.segments
    heights = {
        Affine(executor.space.frame.base, 0),
        executor.stack_pointer(segments[0].start or segments[0].end),
    }
    heights.update(move.to for segment in segments for move in segment.stack_moves)
    for move in moves:
        if not any(move.to.base == base and move.to.offset <= offset for base, offset in heights):
            reason = "AFTER's stack pointer is not shown to stay below its entry value, or one of BEFORE's"
            yield HazardError(reason, move.pc, path.facts)


def _new_alignments(problem: Problem, path: Path) -> Iterator[HazardError]:
    def demands(track: Track) -> dict[tuple[Base, int, int], Alignment]:
        every = (demand for segment in track.segments for demand in segment.alignments)
        return {(d.address.base, d.address.offset % d.multiple, d.multiple): d for d in every}

    frame, architecture = problem.before.executor.space.frame, problem.architecture
    met = [*demands(path.before), (frame.base, 0, architecture.stack_pointer_granule)]
    if problem.follows_abi:
        met.append((frame.base, architecture.pushed_by_call, architecture.abi.stack_alignment))
        if (model := problem.after.executor.frames.model).modulus:
            met.append((frame.base, -model.residue % model.modulus, model.modulus))
    old_data, new_data = problem.before.executor.space.data, problem.after.executor.space.data
    met += [(base, 0, data.alignment) for base, data in new_data.items()]
    # Equal data has one name in both programs, though it need not lie at equally round addresses.
    lessened = [
        data.alignment
        for base, data in new_data.items()
        if base in old_data and data.alignment < old_data[base].alignment
    ]
    for (base, residue, multiple), demand in demands(path.after).items():
        if not any(b == base and m % multiple == 0 and r % multiple == residue for b, r, m in met):
            reason = f"AFTER needs an address to be a multiple of {multiple}, and BEFORE does not"
            yield HazardError(reason, demand.pc, path.facts)
        elif base != problem.after.executor.space.frame.base and any(kept < multiple for kept in lessened):
            reason = f"this needs a multiple of {multiple}, and AFTER's data is less aligned than BEFORE's"
            yield HazardError(reason, demand.pc, path.facts)


def _new_leaks(problem: Problem, path: Path) -> Iterator[HazardError]:
    operands = [leak for segment in path.after.segments for leak in segment.leaks]
    if not operands and not path.new_conditions:
        return
    public = _observed(problem, path.before)
    counts = _counts(problem, path.before)
    for leak in path.new_conditions:
        while not public.determines(leak.value) and (count := next(counts, None)) is not None:
            public.add(count)
    for leak in operands:
        if not public.determines(leak.value) and not _follows(problem, path, leak):
            reason = "this instruction's time depends on data that BEFORE's timing is not shown to depend on"
            yield HazardError(reason, leak.pc, path.facts)
    for leak in path.new_conditions:
        if not public.determines(leak.value) and not _follows(problem, path, leak):
            reason = "this branch depends on data that BEFORE's timing is not shown to depend on"
            yield HazardError(reason, leak.pc, path.facts)


def _observed(problem: Problem, track: Track) -> Public:
    public = Public(problem.architecture.address_bits)
    public.add(problem.before.executor.space.entry_stack_pointer)
    visits = Counter((segment.pc, segment.end.calls) for segment in track.segments)
    for segment in track.segments:
        for value in {access.region.value for access in segment.accesses if access.limits is None}:
            public.add(value)
        for leak in segment.leaks:
            public.add(leak.value)
        if isinstance(branch := segment.stop, Branch):
            public.add(branch.condition)
            goes_back = isinstance(branch.taken, int) and branch.taken <= segment.pc
            if goes_back or visits[segment.pc, segment.end.calls] > 1:
                public.add_compared(branch.condition)
    return public


def _counts(problem: Problem, track: Track) -> Iterator[Value]:
    """The trips of a low-overhead loop show its counter, unless that may be 0, which runs as 1 does."""
    for segment in track.segments:
        for step in (step for step in segment.steps[-1:] if "loop-end" in step.instruction.form.traits):
            for count in map(segment.end.read, step.reads):
                if isinstance(count, Term) and problem.oracle.contradictory(
                    [*_decided(track), is_zero(count)]
                ):
                    yield count


def _decided(track: Track) -> list[Value]:
    return [segment.fact(taken) for segment, taken in zip(track.segments, track.decisions, strict=False)]


def _follows(problem: Problem, path: Path, leak: Leak) -> bool:
    """Whether the solver finds the value to be fixed by BEFORE's branches, or equal to one it leaks."""
    track = path.before
    leaked: list[Value] = [other.value for segment in track.segments for other in segment.leaks]
    leaked += [segment.stop.condition for segment in track.segments if isinstance(segment.stop, Branch)]
    return leak.value in problem.oracle.matches(leaked[-_CANDIDATES:], [leak.value], _decided(track))
