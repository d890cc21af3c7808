"""How far the optimizer may go, where the user has limited it."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass

from burnish.optimize.listing import Entry


@dataclass(frozen=True)
class Freedom:
    # Without it, symbolic registers get real ones and nothing else changes.
    reorders: bool = True
    pipelines: bool = True
    # The one factor by which a pipelined loop is unrolled. None leaves the choice to the search.
    unrolling: int | None = None
    # Write the selected code without its macros, although it is no faster.
    expands: bool = False
    # Even without `reorders`, instructions may move so that symbolic registers fit with no spill.
    reorders_to_fit: bool = False
    # A loop whose branch counts may be unrolled by dividing its count at run time.
    divides: bool = True


def spelt_out(entries: Iterable[Entry], selected: Container[int]) -> list[Entry]:
    return [
        entry.moved()
        if entry.is_instruction and entry.statement.index in selected and not entry.statement.frozen
        else entry
        for entry in entries
    ]
