"""Analyse a function, with more precision each time, until it is clean or more would not help."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from burnish.binary import Image
from burnish.contract import Contract
from burnish.deadline import Deadline
from burnish.errors import InputError, Location, OutOfTimeError, UnsupportedError
from burnish.execute.program import Program
from burnish.isa import Reference
from burnish.prove.timing.analysis import Analysis, Code
from burnish.prove.timing.calls import Calls
from burnish.prove.timing.findings import Findings, Leak, ObstacleError, OverwriteError
from burnish.prove.timing.state import State
from burnish.prove.timing.subject import Subject
from burnish.prove.timing.summaries import EntryStates, Known, Summaries

# How many instructions each loop is unrolled for. Every one of these analyses is sound by itself.
_BUDGETS = (0, 4_000, 100_000)
_SUMMARY_BUDGET = 8_000
_LARGE_CALLER = 1_500
# Unrolling every loop of a whole library would take hours. If the first analysis runs more instructions
# than the first figure, each later one may run only the second.
_LARGE_PROGRAM, _MOST_STEPS = 20_000, 400_000


def check_timing(
    image: Image,
    function: str,
    contracts: Mapping[str, Contract],
    deadline: Deadline,
    pursue: Callable[[list[Leak]], None] | None = None,
) -> list[Leak]:
    """No leaks means constant time, given memory safety. Raises UnsupportedError if it cannot tell.

    `pursue` hears of the first leaks before time is spent on clearing them. It may raise an exception.
    """
    if function not in contracts:
        raise InputError(f"there is no contract for '{function}'", Location(image.path))
    findings = _Checker(image, contracts, function, deadline).findings(pursue)
    if findings.obstacle and not findings.leaks:
        if isinstance(findings.obstacle, ObstacleError):
            raise UnsupportedError(findings.obstacle.message, image.location_of(findings.obstacle.address))
        raise findings.obstacle
    return list(findings.leaks.values())


@lru_cache(maxsize=1)
def _shared(
    image: Image, contracts: tuple[Contract, ...], marks: frozenset[int], releasing: Contract | None
) -> tuple[Code, Known]:
    """Functions share their callees' summaries, which depend on all of these arguments."""
    return Code(Program(image), marks), {}


class _Checker:
    def __init__(
        self, image: Image, contracts: Mapping[str, Contract], function: str, deadline: Deadline
    ) -> None:
        self._image = image
        self._contracts = contracts
        self._deadline = deadline
        self._most_steps = math.inf
        self._subject = Subject(image, contracts[function])
        releasing = contracts[function] if self._subject.releases else None
        self._code, known = _shared(
            image, tuple(contracts.values()), frozenset(self._subject.releases), releasing
        )
        self._entry = self._code.program.entry_of(function)
        # Otherwise a loop back to the entry would count as a call, and its later rounds would go unseen.
        if isinstance(alias := Calls(image, contracts, Findings(image)).as_assumed(self._entry), Reference):
            what = f"it starts where {alias.symbol} does, which is @external"
            raise UnsupportedError(what, contracts[function].signature.location)
        self._summaries = Summaries(self._runs_if_clean, self._code.arguments, known)

    def findings(self, pursue: Callable[[list[Leak]], None] | None) -> Findings:
        findings, ran_out = self._attempt(0, self._summaries, self._deadline, pursue)
        budgets = _BUDGETS if self._summaries.were_used else _BUDGETS[1:]
        # An objection with its line is worth more than a time-out, so some time is kept back.
        deadline = self._deadline.share(0.5)
        with suppress(OutOfTimeError):
            for budget in budgets:
                if findings.is_clean or (budget and (findings.is_final or not ran_out)):
                    break
                findings, ran_out = self._attempt(budget, None, deadline)
        return findings

    def _attempt(
        self,
        budget: int,
        summaries: Summaries | None,
        deadline: Deadline,
        pursue: Callable[[list[Leak]], None] | None = None,
    ) -> tuple[Findings, bool]:
        findings = Findings(self._image)
        analysis = self._analysis(findings, budget, summaries, deadline)
        analysis.most_steps = self._most_steps
        analysis.pursue = pursue
        for _, returned in self._runs(analysis, self._entry, self._subject.entry_state):
            if returned:
                self._subject.check_exit(returned, findings, self._entry)
        analysis.report_leaks()
        if summaries and analysis.steps > _LARGE_PROGRAM:
            self._most_steps = _MOST_STEPS
        return findings, analysis.ran_out

    def _runs_if_clean(self, entry: int, states: EntryStates) -> list[tuple[State, State]]:
        """A kernel whose loops write to its own frame is clean only once they are unrolled."""
        for budget in (0, _SUMMARY_BUDGET):
            findings = Findings(self._image)
            analysis = self._analysis(findings, budget, self._summaries, self._deadline)
            analysis.stops_at_first_finding = True
            runs = [(before, after) for before, after in self._runs(analysis, entry, states) if after]
            if findings.is_clean:
                return runs
            # Unrolling a large caller takes long, and most of them only need something public.
            is_large = analysis.has_callee_loops and analysis.steps > _LARGE_CALLER
            is_promising = not is_large or isinstance(findings.obstacle, OverwriteError)
            if findings.is_final or not analysis.ran_out or not is_promising:
                break
        return []

    def _analysis(
        self, findings: Findings, budget: int, summaries: Summaries | None, deadline: Deadline
    ) -> Analysis:
        calls = Calls(self._image, self._contracts, findings)
        return Analysis(self._code, self._subject, calls, findings, budget, deadline, summaries)

    def _runs(
        self, analysis: Analysis, entry: int, states: EntryStates
    ) -> Iterator[tuple[State, State | None]]:
        """Code that realigns the stack is analysed for each stack pointer that it can tell apart."""
        architecture = self._image.architecture
        pushed = 0 if architecture.abi.link_register else architecture.address_bits // 8
        offset = 0
        while offset < analysis.operations.frame_alignment_used:
            before = states(offset - pushed)
            yield before, analysis.function(entry, before)
            offset += architecture.abi.stack_alignment
