"""Questions about terms, answered by the cheapest method that can: identity, normal forms, the solver."""

from __future__ import annotations

import time
from collections.abc import Sequence

from burnish.deadline import Deadline
from burnish.prove.solver.bitvectors import Answer, Query
from burnish.prove.solver.cones import Cone
from burnish.prove.solver.representatives import Representatives
from burnish.prove.solver.sweep import Sweep, same_linear_form
from burnish.term import Op, Term, Value

# Seconds that one oracle may lose on questions that the solver does not answer.
_PATIENCE = 20.0
_NEWEST_FACTS = 24
_TERMS_PER_FACT = 60
_ENOUGH_SAMPLES = 6
_TERMS_IN_MODEL = 20_000


class Oracle:
    """A *fact* is a value that is known not to be zero."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._patience = _PATIENCE
        self.representatives = Representatives(deadline)
        self._constants: dict[tuple[Value, tuple[Value, ...]], int | None] = {}
        self.questions = 0
        # Whether some question went unanswered for lack of time.
        self.gave_up = False

    def contradictory(self, facts: Sequence[Value]) -> bool:
        if any(fact == 0 or 1 - fact in facts for fact in facts[-1:]):
            return True
        facts, cone = _usable(facts)
        return bool(facts) and self._solve(_query(facts, cone), 1.0) is Answer.IMPOSSIBLE

    def first_difference(self, pairs: Sequence[tuple[Value, Value]], facts: Sequence[Value]) -> int | None:
        """The index of a pair that is not proved equal, or None if all are."""
        unsettled = {n: (a, b) for n, (a, b) in enumerate(pairs) if a != b and not same_linear_form(a, b)}
        plain = self.representatives.of([value for pair in unsettled.values() for value in pair])
        unsettled = {n: (a, b) for n, a, b in zip(unsettled, plain[::2], plain[1::2], strict=True) if a != b}
        if not unsettled:
            return None
        firsts, seconds = zip(*unsettled.values(), strict=True)
        sweep = self._sweep(firsts, seconds, self.representatives.of(facts))
        if sweep is None:
            return None
        for index, (first, second) in unsettled.items():
            if sweep.signature(first) != sweep.signature(second):
                return index
        sweep.merge((*firsts, *seconds))
        return next((index for index, pair in unsettled.items() if not sweep.prove_equal(*pair)), None)

    def equal(self, first: Value, second: Value, facts: Sequence[Value]) -> bool:
        return self.first_difference([(first, second)], facts) is None

    def constant(self, value: Value, facts: Sequence[Value]) -> int | None:
        """The number that the value is proved to be."""
        key = value, tuple(facts)
        if key not in self._constants:
            found = self.matches([], [value], facts).get(value)
            self._constants[key] = found if isinstance(found, int) else None
        return self._constants[key]

    def may_be_equal(self, first: Value, second: Value, facts: Sequence[Value]) -> bool:
        """A quick guess, from random values. It proves nothing."""
        if first != second:
            first, second, *facts = self.representatives.of([first, second, *facts])
        sweep = None if first == second else self._sweep([first], [second], facts)
        return sweep is None or sweep.signature(first) == sweep.signature(second)

    def matches(
        self, firsts: Sequence[Value], seconds: Sequence[Value], facts: Sequence[Value]
    ) -> dict[Value, Value]:
        """For each of the seconds that is proved equal to one of the firsts or to a constant, which one."""
        self.representatives.of([*firsts, *seconds])
        originals = dict(zip(self.representatives.of(firsts)[::-1], firsts[::-1], strict=True))
        plain = self.representatives.of(seconds)
        found = {value: value for value in plain if value in originals or isinstance(value, int)}
        if rest := [value for value in plain if value not in found]:
            found |= self._solved_matches(list(originals)[::-1], rest, self.representatives.of(facts))
        return {
            second: originals.get(found[value], found[value])
            for second, value in zip(seconds, plain, strict=True)
            if value in found
        }

    def _solved_matches(
        self, firsts: Sequence[Value], seconds: Sequence[Value], facts: Sequence[Value]
    ) -> dict[Value, Value]:
        sweep = self._sweep(firsts, seconds, facts)
        if sweep is None:
            return {}
        signatures = {sweep.signature(first) for first in firsts}
        hopeful = [v for v in seconds if (row := sweep.signature(v)) in signatures or len(set(row)) == 1]
        signatures = {sweep.signature(value) for value in hopeful}
        sweep.merge([*hopeful, *(first for first in firsts if sweep.signature(first) in signatures)])
        by_leader = {sweep.leader(first): first for first in reversed(firsts)}
        found: dict[Value, Value] = {}
        for second in seconds:
            leader = sweep.leader(second)
            if leader in by_leader or isinstance(leader, int):
                found[second] = by_leader.get(leader, leader)
        return found

    def example(self, facts: Sequence[Value], first: Value = 0, second: Value = 1) -> dict[Term, int] | None:
        """Values of variables and loads that meet the facts and make the two values differ."""
        cone = Cone([first, second, *facts], arguments=_transparent).open_unshared(_TERMS_IN_MODEL)
        query = _query(facts, cone)
        query.assume_different(first, second)
        return query.model() if self._solve(query, 5.0) is Answer.POSSIBLE else None

    def _sweep(
        self, firsts: Sequence[Value], seconds: Sequence[Value], facts: Sequence[Value]
    ) -> Sweep | None:
        """None if the facts contradict one another."""
        facts, cone = _usable(facts)
        sweep = Sweep(firsts, seconds, facts, cone, self._solve, self._deadline)
        if sweep.sample({}) >= _ENOUGH_SAMPLES:
            return sweep
        query = _query(facts, cone)
        answer = self._solve(query, 1.0)
        if answer is Answer.IMPOSSIBLE:
            return None
        if answer is Answer.UNKNOWN or sweep.sample(query.model()) == 0:
            return self._sweep(firsts, seconds, ())
        return sweep

    def _solve(self, query: Query, seconds: float) -> Answer:
        self._deadline.check()
        self.questions += 1
        start = time.monotonic()
        limit = min(seconds, self._deadline.remaining(), max(self._patience, 0.01))
        answer = query.solve(limit)
        if answer is Answer.UNKNOWN:
            self._deadline.check()
            self._patience -= time.monotonic() - start
            self.gave_up = True
        return answer


def _usable(facts: Sequence[Value]) -> tuple[list[Value], Cone]:
    """The newest facts, and as much of their meaning as keeps questions small."""
    kept = [fact for fact in dict.fromkeys(facts) if fact != 1][-_NEWEST_FACTS:]
    cone = Cone(kept)
    for fact in kept:
        own = Cone([fact], arguments=_transparent).open_unshared(_TERMS_PER_FACT)
        cone.opened |= {term for term in own.opened if _transparent(term)}
        cone.sides |= own.sides
    return kept, cone


def _transparent(term: Term) -> Sequence[Value]:
    return () if term.op is Op.APPLY else term.args


def _query(facts: Sequence[Value], cone: Cone) -> Query:
    query = Query(cone.opened)
    query.assume(facts)
    return query
