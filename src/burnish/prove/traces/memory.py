"""The memory of one run: each thing has a window of addresses to itself."""

from __future__ import annotations

from collections.abc import Hashable

from burnish.binary import Data, Image
from burnish.errors import UnsupportedError
from burnish.isa import Reference

_WINDOW_BITS = 24
_WINDOW = 1 << _WINDOW_BITS
# Code may reckon from an address just below a thing.
_MARGIN = 1 << 12
# A structure may point to the end of its block, with a length that only the code knows.
_SLACK = 64
_GUARDS = ("%fs", "__stack_chk_guard")


class Addresses:
    """Where the image's code, its data and its imports lie. Every run has them in the same place."""

    def __init__(self, image: Image) -> None:
        self.word_size = image.architecture.address_bits // 8
        self.contents: dict[int, bytearray] = {}
        # The address of a function -> what it stands for.
        self.targets: dict[int, Reference] = {}
        self._image = image
        self._places: dict[Hashable, int] = {}
        self._windows = 0
        self._code = self.new_window()

    def new_window(self) -> int:
        self._windows += 1
        if (self._windows + 1) * _WINDOW >> 8 * self.word_size:
            raise UnsupportedError("the address space is full")
        return self._windows * _WINDOW + _MARGIN

    def named(self, thing: Hashable) -> int:
        if thing not in self._places:
            self._places[thing] = self.new_window()
        return self._places[thing]

    def of(self, reference: Reference) -> int:
        if reference.symbol in _GUARDS:
            self.contents.setdefault(self.named(_GUARDS) >> _WINDOW_BITS, bytearray(2 * _MARGIN))
            return self.named(_GUARDS) + reference.addend
        if not reference.symbol and (data := self._image.data_at(reference.addend)):
            return self._placed(data) + reference.addend - data.start
        if reference not in self._places:
            self._places[reference] = address = self._code + 16 * len(self.targets)
            self.targets[address] = reference
        return self._places[reference]

    def _placed(self, data: Data) -> int:
        is_new, start = data not in self._places, self.named(data) + data.start % _MARGIN
        if is_new:
            content = self.contents[start >> _WINDOW_BITS] = bytearray(start % _WINDOW) + data.content
            for patch in data.patches:
                if patch.target and patch.size == self.word_size:
                    at = start % _WINDOW + patch.address - data.start
                    content[at : at + patch.size] = self.of(patch.target).to_bytes(patch.size, "little")
        return start


class Memory:
    def __init__(self, addresses: Addresses) -> None:
        self.addresses = addresses
        self._contents: dict[int, bytearray] = {}
        self._blocks = 0

    def copy(self) -> Memory:
        twin = Memory(self.addresses)
        twin._contents = {window: content.copy() for window, content in self._contents.items()}
        twin._blocks = self._blocks
        return twin

    def allocate(self, size: int) -> int:
        if size > _WINDOW - _MARGIN:
            raise UnsupportedError(f"a block of {size:,} bytes is too large to run on")
        self._blocks += 1
        address = self.addresses.named(self._blocks)
        self._contents[address >> _WINDOW_BITS] = bytearray(_MARGIN + size + _SLACK)
        return address

    def read(self, address: int, size: int) -> bytearray:
        start = address % _WINDOW
        found = (self._contents.get(address >> _WINDOW_BITS) or self._fetched(address))[start : start + size]
        if len(found) != size:
            raise UnsupportedError("it reads past the end of something")
        return found

    def write(self, address: int, content: bytes | bytearray) -> None:
        window = self._contents.get(address >> _WINDOW_BITS) or self._fetched(address)
        start = address % _WINDOW
        if start + len(content) > len(window):
            raise UnsupportedError("it writes past the end of something")
        window[start : start + len(content)] = content

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, self.addresses.word_size), "little")

    def text(self, address: int) -> bytearray:
        window = self._contents.get(address >> _WINDOW_BITS) or self._fetched(address)
        return window[address % _WINDOW :].partition(b"\0")[0]

    def _fetched(self, address: int) -> bytearray:
        window = address >> _WINDOW_BITS
        if window not in self.addresses.contents:
            raise UnsupportedError("it reaches memory that is not there")
        self._contents[window] = self.addresses.contents[window].copy()
        return self._contents[window]
