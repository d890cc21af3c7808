"""A claim taken apart on a term with few values, such as the flag of a swap or the index of a look-up.

A split proof is {"split": the term's place in the claim, "proofs": one for each value}. If it also has a
"rest", that is a proof, whole or split, of the goals that do not depend on the term. The cases omit those.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from burnish.check import Claim, RejectedProofError, check_proof
from burnish.deadline import Deadline
from burnish.prove.verification.facts import is_false
from burnish.prove.verification.outputs import replaced
from burnish.term import Op, Term, Value, Within, postorder

_MOST_VALUES = 256
# Values times terms.
_MOST_WORK = 2_000_000


def promising_splits(claim: Claim, scalars: Collection[Value]) -> Iterator[int]:
    """The places of the goals' scalar parameters, and the fields of them, that have few values."""
    terms, under_goals = _terms(claim), set(postorder(goal.value for goal in claim.goals))
    for place, term in enumerate(terms):
        source = term.args[0] if term.op is Op.SLICE else term
        values = _values(claim, term) if source in scalars and term in under_goals else None
        if values and len(values) * len(terms) <= _MOST_WORK:
            yield place


def parts_of(claim: Claim, place: object, *, with_rest: bool) -> tuple[dict[int, Claim], Claim]:
    """A claim for each possible value, and one for the rest. Together they imply this one."""
    terms = _terms(claim)
    values = _values(claim, terms[place]) if isinstance(place, int) and 0 <= place < len(terms) else None
    if values is None or not isinstance(place, int):
        raise RejectedProofError("it splits on no term that has few values")
    affected: set[Value] = {terms[place]}
    for term in terms[place:]:
        if not affected.isdisjoint(term.args):
            affected.add(term)
    goals = [goal for goal in claim.goals if goal.value in affected or not with_rest]
    if with_rest and not goals:
        raise RejectedProofError("it splits on a term that no goal depends on")
    rest = [goal for goal in claim.goals if goal.value not in affected and with_rest]
    parts = {
        value: Claim(*(tuple(replaced(side, {terms[place]: value})) for side in (claim.assumptions, goals)))
        for value in values
    }
    possible = {value: part for value, part in parts.items() if not any(map(is_false, part.assumptions))}
    return possible, Claim(claim.assumptions, tuple(rest))


def check_whole_or_split(
    claim: Claim,
    proof: object,
    deadline: Deadline,
    on_case: Callable[[Claim, object, dict[Term, Value]], None] = lambda *_: None,
) -> None:
    """`on_case` is told of each claim and proof before its check, and of what the split has fixed in it."""
    if not isinstance(proof, dict):
        on_case(claim, proof, {})
        check_proof(claim, proof, deadline)
        return
    parts, rest = parts_of(claim, proof.get("split"), with_rest="rest" in proof)
    proofs = proof.get("proofs")
    if not isinstance(proofs, list) or len(proofs) != len(parts):
        raise RejectedProofError("it leaves out a case of its split")
    term = _terms(claim)[proof["split"]]
    for (value, part), its_proof in zip(parts.items(), proofs, strict=True):
        on_case(part, its_proof, {term: value})
        check_proof(part, its_proof, deadline)
    if rest.goals:
        check_whole_or_split(rest, proof["rest"], deadline, on_case)


def _terms(claim: Claim) -> list[Term]:
    return postorder(condition.value for condition in (*claim.assumptions, *claim.goals))


def _values(claim: Claim, term: Term) -> range | None:
    """All that the term can be under the assumptions, unless they are too many."""
    lowest, highest = term.lowest, term.highest
    for assumption in claim.assumptions:
        if isinstance(assumption, Within) and assumption.value is term:
            lowest, highest = max(lowest, assumption.lowest), min(highest, assumption.highest)
    return range(lowest, highest + 1) if highest - lowest < _MOST_VALUES else None
