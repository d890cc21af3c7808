"""Running code on the registers whose values are constants, which is how trip counts are found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from burnish.optimize.facts import Fact
from burnish.optimize.listing import Entry
from burnish.term import Value, substitute

# A loop that runs for longer is treated as one whose count is not known.
MOST_TRIPS = 1024


class Constants:
    def __init__(self, known: Mapping[str, int]) -> None:
        self.known = dict(known)

    @staticmethod
    def from_facts(facts: Mapping[str, Fact], bits: int) -> Constants:
        return Constants(
            {name: f.constant % (1 << bits) for name, f in facts.items() if f.constant is not None}
        )

    def forget(self) -> None:
        self.known.clear()

    def run(self, entry: Entry) -> bool | None:
        """For a branch, whether it is taken, if that is known."""
        effects, known = entry.effects, self.known
        if effects.transfers or not all(name in known for name in entry.reads):
            results: tuple[int | None, ...] = (None,) * (len(entry.writes) + 1)
        else:
            inputs = tuple(
                (port.value, known[name]) for name, port in zip(entry.reads, effects.reads, strict=True)
            )
            results = _results((*(port.value for port in effects.writes), effects.condition), inputs)
        for name, result in zip(entry.writes, results, strict=False):
            if result is None:
                known.pop(name, None)
            else:
                known[name] = result
        return None if results[-1] is None else bool(results[-1])

    def trips(self, loop: Sequence[Entry]) -> int | None:
        """How often a loop that starts from this state runs."""
        control = _control_slice(loop)
        for trip in range(1, MOST_TRIPS + 1):
            taken = [self.run(entry) for entry in control][-1]
            if not taken:
                return None if taken is None else trip
        return None


@lru_cache(maxsize=1 << 14)
def _results(values: tuple[Value, ...], inputs: tuple[tuple[Value, int], ...]) -> tuple[int | None, ...]:
    known = dict(inputs)
    results = substitute(values, lambda term: known.get(term, term))
    return tuple(result if isinstance(result, int) else None for result in results)


def _control_slice(loop: Sequence[Entry]) -> list[Entry]:
    """The instructions that write a register on which the closing branch may depend, and that branch."""
    needed = set(loop[-1].reads)
    while True:
        control = [entry for entry in loop[:-1] if not needed.isdisjoint(entry.writes)]
        inputs = {name for entry in control if not entry.effects.transfers for name in entry.reads}
        if inputs <= needed:
            return [*control, loop[-1]]
        needed |= inputs
