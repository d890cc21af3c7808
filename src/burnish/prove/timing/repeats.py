"""x86-64's `rep movs` with a constant count, by which clang copies a structure at -Os.

It has no meaning in `isa`, where an instruction makes a fixed number of accesses. The direction flag is
clear, as the ABI demands and as no known instruction sets it.
"""

from __future__ import annotations

from typing import NamedTuple

from burnish.binary import Image
from burnish.isa import Machine
from burnish.term import low

_ELEMENT_SIZES = {b"\xf3\xa4": 1, b"\xf3\xa5": 4, b"\xf3\x48\xa5": 8}
_MOST_ELEMENTS = 256


class RepeatedCopy(NamedTuple):
    following: int
    element_size: int

    def execute(self, machine: Machine) -> bool:
        """False if the count is not a small constant."""
        count = machine.read("rcx")
        if not isinstance(count, int) or count > _MOST_ELEMENTS:
            return False
        target, source, size = machine.read("rdi"), machine.read("rsi"), self.element_size
        for offset in range(0, count * size, size):
            machine.store(low(target + offset, 64), size, machine.load(low(source + offset, 64), size))
        machine.write("rdi", low(target + count * size, 64))
        machine.write("rsi", low(source + count * size, 64))
        machine.write("rcx", 0)
        return True


def repeated_copy_at(image: Image, address: int) -> RepeatedCopy | None:
    opaque = image.opaque_at(address) if image.architecture.name == "x86_64" else None
    if opaque is None or opaque.code not in _ELEMENT_SIZES:
        return None
    return RepeatedCopy(address + len(opaque.code), _ELEMENT_SIZES[opaque.code])
