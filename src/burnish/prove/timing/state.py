"""The registers and the memory at one point, and which regions an address may reach."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field

from burnish.binary import Data, Image
from burnish.errors import UnsupportedError
from burnish.isa import Architecture, Reference
from burnish.prove.timing.contents import EVERYWHERE, Contents, any_byte, either, repeated
from burnish.prove.timing.words import (
    ANYWHERE,
    FRAME,
    Extent,
    Kind,
    Region,
    Word,
    at_offsets,
    constant,
    merge,
    pointer,
    unknown,
)

UNSET_STACK = unknown(8, "uninitialised stack")
# The source of secrets that are there only because a store could not be placed.
STRAY = "a store whose address could not be bounded"
# Where C libraries keep the stack protector's word, which counts as public: a region, and an offset there.
STACK_GUARDS = {Region(Kind.EXTERNAL, "__stack_chk_guard"): 0, Region(Kind.EXTERNAL, "%fs"): 0x28}

VARIABLES = Contents.of(unknown(8, "a global variable"))
_ANY_OFFSET = Word(-EVERYWHERE // 2, EVERYWHERE // 2, 1)
# An offset with a wider range might be the distance to another region, or span the whole frame.
_NARROW = 1 << 20
_MOST_BLOCKS = 8


@dataclass(frozen=True)
class World:
    """What stays the same throughout an analysis."""

    image: Image
    # The other buffers that a buffer may be identical to.
    aliases: Mapping[Region, frozenset[Region]]
    # For a summary: all that any store so far may have touched, in each region.
    written: dict[Region, Extent] = field(default_factory=dict)
    # And the regions that were given something public.
    given_public: set[Region] = field(default_factory=set)

    def record(self, store: Extent, value: Word) -> None:
        if not value.secret:
            self.given_public.add(store.region)
        old = self.written.get(store.region, store)
        self.written[store.region] = old._replace(
            start=min(old.start, store.start), stop=max(old.stop, store.stop)
        )

    def address_of(self, reference: Reference) -> Word:
        bits = self.image.architecture.address_bits
        if reference.symbol:
            return pointer(Region(Kind.EXTERNAL, reference.symbol), reference.addend, bits)
        data = self.image.data_at(reference.addend)
        if data is None:
            return pointer(Region(Kind.CODE, reference.addend), 0, bits)
        return pointer(Region(Kind.DATA, data), reference.addend - data.start, bits)


@dataclass
class State:
    world: World
    registers: dict[str, Word]
    # The frame, every buffer, and those of the image's variables that have been written.
    memory: dict[Region, Contents]

    @property
    def architecture(self) -> Architecture:
        return self.world.image.architecture

    @property
    def stack_pointer(self) -> Word:
        return self.registers[self.architecture.abi.stack_pointer]

    def copy(self) -> State:
        return State(self.world, dict(self.registers), dict(self.memory))

    def key(self) -> Hashable:
        return tuple(self.registers.values()), tuple(self.memory.items())

    def merged(self, other: State, *, widen: bool = False, leap: int = 0) -> State:
        bank_of = self.architecture.bank_of
        registers = {
            name: old if old == new else merge(old, new, bank_of(name).bits, widen=widen, leap=leap)
            for (name, old), new in zip(self.registers.items(), other.registers.values(), strict=True)
        }
        memory = {
            region: contents.merged(other.memory[region], widen=widen, leap=leap)
            for region, contents in self.memory.items()
            if region in other.memory
        }
        # A block that one path alone has allocated is not reached after the other.
        for state in (self, other):
            memory |= {r: held for r, held in state.memory.items() if _is_allocated(r) and r not in memory}
        return State(self.world, registers, memory)

    def allocate(self) -> Word:
        """The address of a new block of the heap, which is one more buffer."""
        count = sum(map(_is_allocated, self.memory))
        block = next(r for n in range(count + 1) if (r := Region(Kind.BUFFER, n)) not in self.memory)
        if count >= _MOST_BLOCKS:
            raise UnsupportedError(f"it may allocate in a loop, or more than {_MOST_BLOCKS} times")
        self.memory[block] = Contents.of(unknown(8, "uninitialised heap"))
        return pointer(block, 0, self.architecture.address_bits)

    def contents(self, region: Region) -> Contents:
        if region in self.memory:
            return self.memory[region]
        return Contents.of(unknown(8)) if _is_read_only(region) else VARIABLES

    def places(self, address: Word) -> list[tuple[Region, Word]]:
        """Each region that the address may lie in, with its offset there."""
        region = address.region
        if region is not None and region.kind is not Kind.ADDRESS_BITS:
            others = address.hidden - {region, ANYWHERE} if address.high - address.low > _NARROW else ()
            return [(region, address), *((other, _ANY_OFFSET) for other in others)]
        named = [region for region in address.regions - {ANYWHERE} if region.kind is not Kind.ADDRESS_BITS]
        if not named or ANYWHERE in address.hidden:
            named += [region for region in self.memory if region not in named]
        return [(region, _ANY_OFFSET) for region in named]

    def load(self, address: Word, size: int) -> Word:
        if address.secret:
            return unknown(8 * size, address.source)
        return either([self._load_at(*place, size) for place in self.places(address)], 8 * size)

    def byte_at(self, address: Word, size: int) -> Word:
        """What holds for each of the `size` bytes from an address."""
        return either([self._byte_in(extent) for extent in self.reachable(address, size)], 8)

    def store(self, address: Word, size: int, word: Word) -> None:
        for region, offset, surely in self._targets(address, size, word):
            if region.kind is Kind.ARRAY or _is_stray(region, offset, size):
                self._blur(region, offset, size, any_byte(word, size))
            else:
                self.memory[region] = self.contents(region).store(offset, size, word, surely=surely)

    def fill(self, address: Word, least: int, most: int, byte: Word) -> None:
        """Overwrite between `least` and `most` bytes."""
        for region, offset, surely in self._targets(address, most, byte):
            self._blur(region, offset, most, byte)
            if surely and not offset.stride and region.kind is not Kind.ARRAY:
                self.memory[region] = self.memory[region].filled(offset.low, offset.low + least, byte)

    def transfer(self, target: Word, source: Word, least: int, most: int, before: State) -> None:
        """Copy between `least` and `most` bytes, as they were `before`."""
        self.fill(target, least, most, before.byte_at(source, most))
        origin, destination = before.exact_place(source), self.exact_place(target)
        if origin and destination and _is_tracked(destination[0]):
            moved = before.contents(origin[0]).moved(origin[1], origin[1] + least, destination[1])
            self.memory[destination[0]] = self.contents(destination[0]).replaced(moved)

    def exact_place(self, address: Word) -> tuple[Region, int] | None:
        (region, offset), *others = self.places(address)
        if others or offset.stride or region.kind is Kind.ARRAY:
            return None
        return region, offset.low

    def array_at(self, address: Word, size: int) -> Word:
        """The same address, as one through which only the next `size` bytes are reached."""
        (region, offset), *others = self.places(address)
        if others or region.kind is Kind.ARRAY or address.secret or address.region is None:
            return address
        if offset.high - offset.low > _NARROW:
            return address
        array = Region(Kind.ARRAY, Extent(region, offset.low, offset.high + size))
        return at_offsets(pointer(array, 0, address.wrap), 0, offset.high - offset.low, offset.stride)

    def reachable(self, address: Word, size: int) -> list[Extent]:
        """The bytes that an access may touch."""
        return [_reach(*place, size) for place in self.places(address)]

    def change(self, region: Region, start: int, stop: int, change: Callable[[Word], Word]) -> None:
        if _is_tracked(region):
            self.memory[region] = self.contents(region).changed(start, stop, change)

    def forget_address(self, regions: set[Region]) -> None:
        """Keep nothing that claims to be the address of one of these regions."""

        def is_stale(word: Word) -> bool:
            return bool(word.bases or word.fields) and not regions.isdisjoint(word.regions)

        bank_of = self.architecture.bank_of
        for name, word in self.registers.items():
            if is_stale(word):
                self.registers[name] = unknown(bank_of(name).bits, word.source)
        for region, contents in self.memory.items():
            for start, stop, word, _ in contents.segments:
                if is_stale(word):
                    self.memory[region] = self.memory[region].filled(start, stop, unknown(8, word.source))

    def forget_variables(self) -> None:
        """Code outside the image may have changed them."""
        self.memory = {region: held for region, held in self.memory.items() if region.kind is not Kind.DATA}

    def release_stack(self) -> None:
        """What lies below the stack pointer may be overwritten by anything."""
        if self.stack_pointer.region == FRAME:
            self.memory[FRAME] = self.memory[FRAME].filled(-EVERYWHERE, self.stack_pointer.high, UNSET_STACK)

    def _byte_in(self, extent: Extent) -> Word:
        return self.contents(extent.region).byte_between(extent.start, extent.stop)

    def _load_at(self, region: Region, offset: Word, size: int) -> Word:
        if isinstance(region.key, Extent):
            return repeated(self._byte_in(region.key), size)
        if isinstance(region.key, Data) and not offset.stride:
            fixed = region.key.read(region.key.start + offset.low, size)
            if fixed is not None:
                return constant(fixed) if isinstance(fixed, int) else self.world.address_of(fixed)
        return self.contents(region).load(offset, size)

    def _targets(self, address: Word, size: int, value: Word) -> Iterator[tuple[Region, Word, bool]]:
        """The places that a store may change, and whether it is sure to."""
        places = self.places(address)
        for region, offset in places:
            self.world.record(extent := _reach(region, offset, size), value)
            if _is_tracked(whole := extent.region):
                yield region, offset, len(places) == 1
                for alias in self.world.aliases.get(whole, ()):
                    if isinstance(region.key, Extent):
                        alias = Region(Kind.ARRAY, region.key._replace(region=alias))
                    yield alias, offset, False

    def _blur(self, region: Region, offset: Word, size: int, byte: Word) -> None:
        if byte.secret and _is_stray(region, offset, size):
            byte = byte._replace(source=STRAY)
        whole, start, stop = _reach(region, offset, size)
        self.memory[whole] = self.contents(whole).blurred(start, stop, byte)


def _reach(region: Region, offset: Word, size: int) -> Extent:
    """An access to an array is taken to touch any of its bytes."""
    return region.key if isinstance(region.key, Extent) else Extent(region, offset.low, offset.high + size)


def _is_stray(region: Region, offset: Word, size: int) -> bool:
    if region.kind is Kind.ARRAY:
        return False
    return offset is _ANY_OFFSET or (region == FRAME and offset.high + size - offset.low > _NARROW)


def _is_allocated(region: Region) -> bool:
    return region.kind is Kind.BUFFER and isinstance(region.key, int)


def _is_read_only(region: Region) -> bool:
    is_constant = isinstance(region.key, Data) and not region.key.writable
    return is_constant or region.kind is Kind.CODE


def _is_tracked(region: Region) -> bool:
    """External variables may be one another under other names, so they are always secret."""
    is_ours = region.kind in (Kind.FRAME, Kind.BUFFER, Kind.DATA)
    return (is_ours and not _is_read_only(region)) or region in STACK_GUARDS
