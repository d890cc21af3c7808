"""Analyse a callee once for all its calls, on a state in which all that its arguments point to is secret.

That covers any caller's memory, however the buffers overlap. It suits kernels, which are long and have many
callers. A callee that must read something public is not clean on that state. It gets a second try, on which
the contract's buffers that hold something public stay as they are, and else it is analysed call by call.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from burnish.prove.timing import convention
from burnish.prove.timing.contents import Contents
from burnish.prove.timing.state import STACK_GUARDS, UNSET_STACK, State
from burnish.prove.timing.words import FRAME, Extent, Kind, Region, Word, plain, pointer, unknown

# Gives the state that a function returns with, for the entry state that each stack offset has.
EntryStates: TypeAlias = Callable[[int], State]
# The entry and exit state for each stack alignment that matters. Empty unless the function is clean.
Analyse: TypeAlias = Callable[[int, EntryStates], list[tuple[State, State]]]
_Memory: TypeAlias = Mapping[Region, Contents]
_SOURCE = "what a callee computed"
_FAR = 1 << 32


class _Summary(NamedTuple):
    # The registers that do not end as they began.
    changed: Mapping[str, Word]
    # Offsets from arguments.
    written: tuple[Extent, ...]
    # The arguments through which it writes something public, which the summary forgets.
    given_public: frozenset[str]
    # What it leaves in the result register, unless that may be an address.
    result: Word | None


Known: TypeAlias = dict[Hashable, _Summary | None]


class Summaries:
    def __init__(self, analyse: Analyse, arguments: Callable[[int], Iterable[str]], known: Known) -> None:
        """`arguments` guesses the registers that a function reads. The others are taken to be secret."""
        self._analyse = analyse
        self._arguments = arguments
        self._known = known
        self.were_used = False

    def call(self, entry: int, state: State, depth: int) -> State | None:
        """The state after the call. None if there is no summary, or if it would make public memory secret."""
        stack_pointer = state.stack_pointer
        if stack_pointer.region != FRAME or stack_pointer.secret or stack_pointer.stride:
            return None
        if convention.link(state) != convention.return_address(depth, state):
            return None
        arguments = {name: _general(name, state) for name in self._arguments(entry)}
        summary = self._summary(entry, arguments, {}, state)
        if not summary and (
            kept := {n: state.registers[n] for n in arguments if _is_to_a_structure(n, state)}
        ):
            memory = _reached(kept.values(), state)
            summary = self._summary(entry, arguments | kept, memory, state) if memory else None
            if summary and any(_may_reach(extent, memory, state) for extent in summary.written):
                return None
        if not summary or not all(_is_scratch(e, state) for e in summary.written):
            return None
        if not summary.written and not _loses_little(summary.result, arguments, state):
            return None
        if not all(_stays_secret(state.registers[name]) for name in summary.given_public):
            return None
        self.were_used = True
        return _applied(summary, state)

    def _summary(
        self, entry: int, arguments: Mapping[str, Word], kept: _Memory, like: State
    ) -> _Summary | None:
        if not any(word.region and word.region.kind is Kind.ARGUMENT for word in arguments.values()):
            return None
        memory = {guard: like.contents(guard) for guard in STACK_GUARDS} | dict(kept)
        key = (entry, _skew(like), *arguments.values(), *memory.items())
        if key not in self._known:
            self._known[key] = None  # for now, in case the callee is recursive
            self._known[key] = self._summarise(entry, arguments, memory, like)
        return self._known[key]

    def _summarise(
        self, entry: int, arguments: Mapping[str, Word], memory: _Memory, like: State
    ) -> _Summary | None:
        registers = {name: _saved(name, like) for name in like.registers} | dict(arguments)
        runs = self._analyse(
            entry, lambda offset: _entry_state(registers, memory, offset + _skew(like), like)
        )
        if not runs or not all(_keeps_to_its_frame(before, after) for before, after in runs):
            return None
        changed = {}
        for name, word in registers.items():
            ends = {after.registers[name] for _, after in runs}
            if ends != {word} or not word.region:
                end = ends.pop()
                is_number = not (ends or end.bases or end.fields or (end.hidden and end.secret & 1))
                changed[name] = end if is_number else unknown(like.architecture.bank_of(name).bits, _SOURCE)
        del changed[like.architecture.abi.stack_pointer]
        written = {e for before, _ in runs for e in before.world.written.values() if e.region != FRAME}
        public = {r for before, _ in runs for r in before.world.given_public if r != FRAME}
        register = convention.result_register(like)
        is_address = any(after.registers[register].bases for _, after in runs)
        result = None if is_address else changed.get(register)
        return _Summary(changed, tuple(written), frozenset(str(region.key) for region in public), result)


def _skew(state: State) -> int:
    """How far the stack is from the ABI's alignment, which a call of a local function need not keep."""
    return convention.popped(state).low % state.architecture.abi.stack_alignment


def _saved(name: str, state: State) -> Word:
    """A secret that can be told from every other value, if the register is as wide as an address."""
    bits = state.architecture.bank_of(name).bits
    if bits != state.architecture.address_bits:
        return unknown(bits, _SOURCE)
    return pointer(Region(Kind.SAVED, name), 0, bits)._replace(secret=(1 << bits) - 1, source=_SOURCE)


def _general(name: str, state: State) -> Word:
    """A word that covers the argument, and those of many other calls."""
    word, bits = state.registers[name], state.architecture.address_bits
    if word.secret:
        return _saved(name, state)
    if word.region and word.region.kind in (Kind.FRAME, Kind.BUFFER, Kind.ARRAY, Kind.ARGUMENT):
        return pointer(Region(Kind.ARGUMENT, name), 0, bits)
    if word.region and word.region.kind in (Kind.DATA, Kind.CODE) and not word.hidden:
        return word
    return _saved(name, state) if word.regions else unknown(bits)


def _is_to_a_structure(name: str, state: State) -> bool:
    """Whether the argument points to a known place in a buffer that holds something public."""
    word = state.registers[name]
    if not word.region or word.region.kind is not Kind.BUFFER or word.secret or word.stride or word.hidden:
        return False
    return any(not segment.word.secret for segment in state.contents(word.region).segments)


def _reached(pointers: Iterable[Word], state: State) -> _Memory:
    """The buffers that these lead to, or none if they hold other addresses.

    They stay as they are: a summary that writes to them is refused, and so is a call whose other arguments
    lead it to.
    """
    reached: dict[Region, Contents] = {}
    pending = [region for word in pointers for region in word.regions]
    while pending:
        region = pending.pop()
        region = region.key.region if isinstance(region.key, Extent) else region
        if region.kind is not Kind.BUFFER:
            return {}
        if region not in reached:
            reached[region] = state.contents(region)
            pending += [each for segment in reached[region].segments for each in segment.word.regions]
    return reached


def _may_reach(extent: Extent, kept: _Memory, state: State) -> bool:
    """Whether a store through an argument may change one of these buffers, unseen by the summary."""
    regions = {reached.region for reached in state.reachable(*_in_caller(extent, state))}
    aliases = (state.world.aliases.get(region, ()) for region in regions)
    return not regions.union(*aliases).isdisjoint(kept)


def _entry_state(registers: Mapping[str, Word], given: _Memory, stack_offset: int, like: State) -> State:
    architecture = like.architecture
    memory = {FRAME: Contents.of(UNSET_STACK)} | dict(given)
    state = State(replace(like.world, aliases={}, written={}, given_public=set()), dict(registers), memory)
    state.registers[architecture.abi.stack_pointer] = pointer(FRAME, stack_offset, architecture.address_bits)
    convention.set_link(state, convention.return_address(0, state))
    state.world.written.clear()
    return state


def _keeps_to_its_frame(before: State, after: State) -> bool:
    """Whether it writes only below the stack pointer and through its arguments, and restores the former."""
    top = before.stack_pointer.low
    return after.stack_pointer == convention.popped(before) and all(
        extent.stop <= top if extent.region == FRAME else extent.region.kind is Kind.ARGUMENT
        for extent in before.world.written.values()
    )


def _in_caller(extent: Extent, state: State) -> tuple[Word, int]:
    """Its address and size. Offsets that might wrap around stand for the whole of the argument's region."""
    argument = state.registers[str(extent.region.key)]
    if max(map(abs, (extent.start, extent.stop, argument.low, argument.high))) >> (argument.wrap - 3):
        return plain(argument, 0, (1 << argument.wrap) - 1), 1
    return convention.plus(argument, extent.start), extent.stop - extent.start


def _stays_secret(address: Word) -> bool:
    """Whether the caller would forget a public value that is stored there, too."""
    return address.region is not None and address.region.kind in (Kind.ARRAY, Kind.ARGUMENT)


def _is_scratch(extent: Extent, state: State) -> bool:
    """Whether the caller's bytes there are secret already, and clear of the callee's frame."""
    lowest = convention.popped(state).high
    return all(
        (reached.region != FRAME or reached.start >= lowest) and _is_all_secret(reached, state)
        for reached in state.reachable(*_in_caller(extent, state))
    )


def _loses_little(result: Word | None, arguments: Mapping[str, Word], state: State) -> bool:
    """For a callee that only reads: whether its result would be secret in this call too."""
    pointers = [name for name, word in arguments.items() if word.region and word.region.kind is Kind.ARGUMENT]
    is_secret = result is not None and bool(result.secret)
    extents = (extent for name in pointers for extent in state.reachable(state.registers[name], _FAR))
    return is_secret and all(_is_all_secret(extent, state) for extent in extents)


def _is_all_secret(extent: Extent, state: State) -> bool:
    segments = state.contents(extent.region).between(extent.start, extent.stop)
    return all(segment.byte().secret == 0xFF for segment in segments)


def _origins(region: Region, before: State) -> frozenset[Region]:
    """The caller's names for a region whose address has gone into one of the callee's results."""
    if isinstance(region.key, Extent):
        return _origins(region.key.region, before)
    if region.kind in (Kind.ARGUMENT, Kind.SAVED):
        return before.registers[str(region.key)].regions
    return frozenset({region})


def _applied(summary: _Summary, before: State) -> State:
    after = before.copy()
    for extent in summary.written:
        address, size = _in_caller(extent, before)
        after.fill(address, 0, size, unknown(8, _SOURCE))
    for name in summary.given_public:
        after.world.given_public.update(each.region for each in before.reachable(before.registers[name], 1))
    for name, word in summary.changed.items():
        origins = (origin for region in word.hidden for origin in _origins(region, before))
        after.registers[name] = word._replace(hidden=frozenset(origins)) if word.hidden else word
    after.registers[after.architecture.abi.stack_pointer] = convention.popped(before)
    after.release_stack()
    after.forget_variables()
    return after
