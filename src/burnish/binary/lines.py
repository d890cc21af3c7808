"""The source lines that an ELF file's debugging information gives for its code."""

from __future__ import annotations

import io
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from burnish.binary.layout import Layout
from burnish.errors import Location


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    stop: int
    location: Location


def dwarf_lines(layout: Layout) -> list[Span]:
    if not any(layout.file.name_of(header) == ".debug_line" for header in layout.file.sections):
        return []
    try:
        return list(_spans(layout))
    except Exception:
        # pyelftools fails in many ways on damaged tables. Lines only decorate messages, so do without.
        return []


def _spans(layout: Layout) -> Iterator[Span]:
    from elftools.elf.elffile import ELFFile

    dwarf = ELFFile(io.BytesIO(_with_placed_symbols(layout))).get_dwarf_info(follow_links=False)
    for unit in dwarf.iter_CUs():
        program = dwarf.line_program_for_CU(unit)
        if program is None:
            continue
        states = [entry.state for entry in program.get_entries() if entry.state]
        for state, following in pairwise(states):
            if not state.end_sequence and state.line:
                yield Span(state.address, following.address, Location(_file(program, state.file), state.line))


def _file(program: Any, number: int) -> str:
    first_number = 0 if program["version"] >= 5 else 1
    entry = program["file_entry"][number - first_number]
    name: bytes = entry.name
    # A library has C files of one name in several folders. Folder 0 is the one that the compiler ran in.
    if entry.dir_index and name.endswith((b".c", b".h")):
        name = posixpath.join(program["include_directory"][entry.dir_index - first_number], name)
    return name.decode(errors="backslashreplace")


def _with_placed_symbols(layout: Layout) -> bytes:
    """All sections of an object start at 0, so its line tables tell them apart only once they are placed."""
    if layout.linked:
        return layout.file.content
    return layout.file.with_symbols_moved(
        {index: section.start for index, section in layout.by_index.items()}
    )
