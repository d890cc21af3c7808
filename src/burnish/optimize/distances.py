"""Following pointers by their distance from where they began, to decide the loops that end at an address."""

from __future__ import annotations

from typing import NamedTuple

from burnish.optimize.constants import Constants
from burnish.optimize.listing import Entry
from burnish.term import Value, affine


class Pointer(NamedTuple):
    # The register that held it when the run began.
    origin: str
    offset: int


class _Sum(NamedTuple):
    weights: tuple[tuple[int, str], ...]
    offset: int


class _Summary(NamedTuple):
    results: tuple[_Sum | None, ...]
    # For an access of one word: its address, and the register that it stores or loads.
    address: _Sum | None
    moved: str
    is_store: bool


class Distances(Constants):
    """Also compares two pointers of one origin. Only for estimates, as it ignores aliasing."""

    def __init__(self, first: Entry) -> None:
        super().__init__({})
        architecture = first.architecture
        self._bits = architecture.address_bits
        self._stack = architecture.abi.stack_pointer
        self._pointers = {
            name: Pointer(name, 0) for name in (*architecture.abi.integer_arguments, self._stack)
        }
        # The words of the frame, by their offset.
        self._saved: dict[int, Pointer | int | None] = {}
        self._summaries: dict[Entry, _Summary] = {}

    def forget(self) -> None:
        super().forget()
        self._pointers = {name: each for name, each in self._pointers.items() if name == self._stack}

    def run(self, entry: Entry) -> bool | None:
        if entry not in self._summaries:
            self._summaries[entry] = self._summary(entry)
        summary = self._summaries[entry]
        values = dict(zip(entry.writes, map(self._value, summary.results), strict=True))
        place = self._value(summary.address)
        if isinstance(place, Pointer) and place.origin == self._stack:
            if summary.is_store:
                self._saved[place.offset] = self._held(summary.moved)
            else:
                values[summary.moved] = self._saved.get(place.offset)
        taken = self._compare(entry) if self._is_comparison(entry) else super().run(entry)
        for register, value in values.items():
            self._pointers.pop(register, None)
            if isinstance(value, Pointer):
                self._pointers[register] = value
            elif value is not None:
                self.known[register] = value
        return taken

    def _is_comparison(self, entry: Entry) -> bool:
        read = [self._pointers.get(name) for name in set(entry.reads)]
        return len(read) == 2 and None not in read and len({each.origin for each in read if each}) == 1

    def _compare(self, entry: Entry) -> bool | None:
        """Runs it with the origin far from where addresses wrap, and keeps only the flags."""
        self.known |= {name: (1 << self._bits - 2) + self._pointers[name].offset for name in entry.reads}
        taken = super().run(entry)
        for name in (*entry.reads, *entry.writes):
            if entry.architecture.bank_of(name).bits > 1:
                self.known.pop(name, None)
        return taken

    def _held(self, register: str) -> Pointer | int | None:
        return self._pointers.get(register) or self.known.get(register)

    def _value(self, total: _Sum | None) -> Pointer | int | None:
        if total is None:
            return None
        offset, origins = total.offset, dict[str, int]()
        for weight, register in total.weights:
            if (held := self._held(register)) is None:
                return None
            if isinstance(held, Pointer):
                origins[held.origin] = origins.get(held.origin, 0) + weight
            offset += weight * (held.offset if isinstance(held, Pointer) else held)
        half = 1 << self._bits - 1
        match [(origin, weight) for origin, weight in origins.items() if weight]:
            case []:
                return offset % (2 * half)
            case [(origin, 1)]:
                return Pointer(origin, (offset + half) % (2 * half) - half)
        return None

    def _summary(self, entry: Entry) -> _Summary:
        effects, bank_of = entry.effects, entry.architecture.bank_of
        registers: dict[Value, str] = {
            p.value: name for name, p in zip(entry.reads, effects.reads, strict=True)
        }

        def as_sum(value: Value) -> _Sum | None:
            form = affine(value, self._bits)
            if not all(term in registers for _, term in form.base):
                return None
            return _Sum(tuple((weight, registers[term]) for weight, term in form.base), form.offset)

        results = tuple(
            as_sum(port.value) if bank_of(name).bits == self._bits else None
            for name, port in zip(entry.writes, effects.writes, strict=True)
        )
        if [8 * transfer.size for transfer in effects.transfers] == [self._bits]:
            (transfer,) = effects.transfers
            stored = [
                name for name, port in zip(entry.reads, effects.reads, strict=True) if port.role == "stored"
            ]
            loaded = [name for name, result in zip(entry.writes, results, strict=True) if result is None]
            if len(moved := stored if transfer.is_store else loaded) == 1:
                return _Summary(results, as_sum(transfer.address), moved[0], transfer.is_store)
        return _Summary(results, None, "", False)
