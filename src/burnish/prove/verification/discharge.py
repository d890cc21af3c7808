"""Settle obligations: look for counterexamples, then for proofs, and check every proof, found or given.

Obligations come in batches that share their assumptions. The runs for different sizes share most of their
terms, so one proof for a whole batch is far cheaper than one for each member. Either will do.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, takewhile
from typing import TYPE_CHECKING

from burnish.check import Claim, RejectedProofError
from burnish.check.exhaustion import holds_at_every_point
from burnish.check.likeness import distinct_parts
from burnish.deadline import Deadline
from burnish.errors import OutOfTimeError, UnsupportedError
from burnish.prove.verification import bit_level
from burnish.prove.verification.findings import Findings, Obligation, Piece
from burnish.prove.verification.outputs import replaced
from burnish.prove.verification.refute import Refuter
from burnish.prove.verification.samples import Sample
from burnish.prove.verification.splitting import check_whole_or_split, parts_of, promising_splits
from burnish.term import Op, Term, Value, bounds, postorder

if TYPE_CHECKING:
    from burnish.prove.arithmetic import Open, Proof

Batch = list[Obligation]

# The rest of the time is kept for the search for a counterexample.
_SHARE_FOR_PROOF = 0.8
_SECONDS_BEFORE_SPLITTING = 1.0
_MOST_TERMS_BEFORE_SPLITTING = 1000
_MOST_COMPARISONS_BEFORE_SPLITTING = 8
_SECONDS_BEFORE_SOLVER = 4.0
_OUT_OF_TIME = "out of time"
_MOST_SPLITS = 2
_MOST_GENERAL_CLAIMS_TRIED = 4
_FEWEST_GOALS_FOR_PARTS = 32
_MOST_PARTS = 48


class Discharge:
    """Raises RefutedError or UnsupportedError unless every obligation has a proof that checks."""

    def __init__(self, refuter: Refuter, findings: Findings, announce: Callable[[str], None]) -> None:
        self._refuter = refuter
        self._job = refuter.job
        self._origins = findings.origins
        self._pieces = findings.pieces
        self._batches = _batches(findings.obligations)
        self._announce = announce

    def by_search(self) -> list[object]:
        """Gives what `by_certificate` takes."""
        self._announce("trying inputs")
        samples = [self._refuter.sample(batch, 1 / len(self._batches)) for batch in self._batches]
        found: list[object] = []
        for batch, its_samples in zip(self._batches, samples, strict=True):
            found.append(self._search(batch, its_samples))
            self._check(batch, found[-1])
        return found

    def by_certificate(self, given: Sequence[object]) -> None:
        if len(given) != len(self._batches):
            counts = f"{len(given)} claims, but the code and the contract make {len(self._batches)}"
            raise UnsupportedError(f"it has proofs for {counts}")
        for batch, proofs in zip(self._batches, given, strict=True):
            self._check(batch, proofs)

    def _check(self, batch: Batch, proofs: object) -> None:
        where, what = batch[0].clauses[0].location, batch[0].describe(0)
        self._announce(f"checking the proof of {what}")
        if not isinstance(proofs, list) or len(proofs) not in (1, len(batch)):
            raise UnsupportedError(f"proofs are missing for {what}", where)
        groups = [batch] if len(proofs) == 1 else [[obligation] for obligation in batch]
        for group, claim, proof, is_part in chain.from_iterable(map(_by_parts, groups, proofs)):
            note = partial(self._note, group, is_part)
            if proof == bit_level.BY_SOLVER:
                note(claim, proof, {})
                if not bit_level.solver_shows(claim, bit_level.SECONDS_TO_CHECK, self._job.deadline):
                    raise UnsupportedError(f"the solver does not confirm {what}", where)
                continue
            try:
                check_whole_or_split(claim, proof, self._job.deadline, note)
            except RejectedProofError as error:
                raise UnsupportedError(f"the proof of {what} does not check: {error}", where) from None

    def _note(
        self, group: Batch, is_part: bool, claim: Claim, proof: object, fixed: dict[Term, Value]
    ) -> None:
        self._pieces.append(Piece(claim, proof, tuple(group), fixed, is_part))

    def _search(self, batch: Batch, samples: Sequence[Sample]) -> list[object]:
        self._announce(f"proving {batch[0].describe(0)}")
        half = self._job.deadline.share(0.5)
        is_joint = len(batch) > 1 and not any(map(_splits_at_once, batch))
        if is_joint and isinstance(joint := _find(_joint(batch), samples, half), list):
            return [joint]
        return [self._proof_of(obligation, samples) for obligation in batch]

    def _proof_of(self, obligation: Obligation, samples: Sequence[Sample]) -> object:
        self._announce(f"proving {obligation.describe(0)}")
        claim, deadline = obligation.claim, self._job.deadline
        scalars = set(obligation.scene.entry.scalars.values())
        is_bit_level = bit_level.is_bit_level(claim)
        if next(promising_splits(claim, scalars), None) is not None:
            brief = Deadline.after(min(_SECONDS_BEFORE_SPLITTING, deadline.remaining() / 4))
            if not _splits_at_once(obligation) and isinstance(found := _find(claim, samples, brief), list):
                return found
            if split := _find_split(claim, scalars, samples, deadline):
                return split
        elif by_parts := _find_by_parts(claim, samples, deadline.share(0.5)):
            return by_parts
        # A proof that the checker can replay is worth more, so that search goes first.
        until = deadline.share(_SHARE_FOR_PROOF)
        if isinstance(found := _find(claim, samples, _soon(until) if is_bit_level else until), list):
            return found
        if bit_level.solver_shows(claim, bit_level.SECONDS_TO_FIND, deadline):
            return bit_level.BY_SOLVER
        if (
            is_bit_level
            and found.reason == _OUT_OF_TIME
            and isinstance(found := _find(claim, samples, until), list)
        ):
            return found
        with suppress(OutOfTimeError):
            self._refuter.attack(obligation, found.goal, found.term)
        raise self._left_open(obligation, found)

    def _left_open(self, obligation: Obligation, found: Open) -> UnsupportedError:
        clause = obligation.clauses[found.goal]
        address = None if found.term is None else self._origins.address_of(found.term)
        what = f"{obligation.describe(found.goal)} is not proved: {found.reason}"
        if address is None:
            return UnsupportedError(what, clause.location)
        return self._job.program.unsupported(f"{what} here (the clause is at {clause.location})", address)


def _splits_at_once(obligation: Obligation) -> bool:
    """A large claim that compares a scalar with its few values is a look-up, and hopeless as a whole."""
    claim, scalars = obligation.claim, set(obligation.scene.entry.scalars.values())
    terms = postorder(goal.value for goal in claim.goals)
    is_large = len(terms) > _MOST_TERMS_BEFORE_SPLITTING
    is_comparing = sum(term.op is Op.IS_ZERO for term in terms) > _MOST_COMPARISONS_BEFORE_SPLITTING
    return is_large and is_comparing and next(promising_splits(claim, scalars), None) is not None


def _soon(deadline: Deadline) -> Deadline:
    return Deadline.after(min(_SECONDS_BEFORE_SOLVER, deadline.remaining() / 2))


def _find(claim: Claim, samples: Sequence[Sample], deadline: Deadline) -> Proof | Open:
    # A certificate's check never loads the search.
    from burnish.prove.arithmetic import Open, find_proof

    try:
        return find_proof(claim, deadline, samples=samples)
    except OutOfTimeError:
        return Open(0, _OUT_OF_TIME)


def _find_by_parts(claim: Claim, samples: Sequence[Sample], deadline: Deadline) -> dict[str, object] | None:
    """{"parts": a proof for each distinct part}, if the claim repeats itself as vector code does."""
    parts = distinct_parts(claim) if len(claim.goals) >= _FEWEST_GOALS_FOR_PARTS else None
    if not parts or len(parts) > min(_MOST_PARTS, len(claim.goals) // 4):
        return None
    proofs: list[object] = []
    with suppress(OutOfTimeError):
        for part in parts:
            if isinstance(found := _find(part, samples, _soon(deadline)), list):
                proofs.append(found)
            elif all(holds_at_every_point(goal, part.assumptions, deadline) for goal in part.goals):
                proofs.append([["exhaust", index] for index in range(len(part.goals))])
            elif bit_level.solver_shows(part, bit_level.SECONDS_TO_FIND, deadline):
                proofs.append(bit_level.BY_SOLVER)
            else:
                break
    return {"parts": proofs} if len(proofs) == len(parts) else None


def _by_parts(group: Batch, proof: object) -> Iterable[tuple[Batch, Claim, object, bool]]:
    """A proof that does not fit the parts is left whole, and then fails its check."""
    claim, proofs = _joint(group), proof.get("parts") if isinstance(proof, dict) else None
    if isinstance(proofs, list) and (parts := distinct_parts(claim)) and len(parts) == len(proofs):
        return [(group, part, its_proof, True) for part, its_proof in zip(parts, proofs, strict=True)]
    return [(group, claim, proof, False)]


def uses_solver(proof: object) -> bool:
    inner = proof.get("parts") if isinstance(proof, dict) else None
    return proof == bit_level.BY_SOLVER or (isinstance(inner, list) and bit_level.BY_SOLVER in inner)


def _find_split(
    claim: Claim, scalars: Collection[Value], samples: Sequence[Sample], deadline: Deadline
) -> dict[str, object] | None:
    for place in islice(promising_splits(claim, scalars), _MOST_SPLITS):
        (parts, rest), half = parts_of(claim, place, with_rest=True), deadline.share(0.5)
        proofs = list(
            takewhile(lambda p: isinstance(p, list), (_find(part, samples, half) for part in parts.values()))
        )
        if len(proofs) == len(parts):
            others = _find_split(rest, scalars, samples, half) or _find(rest, samples, half)
            if isinstance(others, list | dict):
                return {"split": place, "proofs": proofs, "rest": others}
    return None


def _batches(obligations: Sequence[Obligation]) -> list[Batch]:
    batches: dict[Hashable, Batch] = {}
    for obligation in _essential(obligations):
        key = obligation.claim.assumptions, obligation.scene.case.layout
        batches.setdefault(key, []).append(obligation)
    return list(batches.values())


def _essential(obligations: Sequence[Obligation]) -> Iterator[Obligation]:
    """Those that no earlier one implies. Where buffers coincide, the claim is mostly a special case."""
    seen: set[Claim] = set()
    general: dict[Hashable, list[Obligation]] = {}
    for obligation in obligations:
        case = obligation.scene.case
        alike = general.setdefault((*case.scalars.values(), obligation.where), [])
        if obligation.claim in seen:
            continue
        seen.add(obligation.claim)
        if not case.layout:
            alike.append(obligation)
        elif any(_is_instance(obligation, each) for each in alike[:_MOST_GENERAL_CLAIMS_TRIED]):
            continue
        yield obligation


def _is_instance(special: Obligation, general: Obligation) -> bool:
    """Whether the general claim gives the special one, when its buffers are given the latter's contents."""
    values = {
        variable: value
        for name, elements in general.scene.entry.entry.items()
        if isinstance(elements, Sequence) and isinstance(special.scene.entry.entry[name], Sequence)
        for variable, value in zip(elements, special.scene.entry.entry[name], strict=True)
        if isinstance(variable, Term) and variable.op is Op.VARIABLE
        if variable.lowest <= bounds(value)[0] and bounds(value)[1] <= variable.highest
    }
    assumed, shown = (
        set(replaced(part, values)) for part in (general.claim.assumptions, general.claim.goals)
    )
    return assumed <= set(special.claim.assumptions) and set(special.claim.goals) <= shown


def _joint(batch: Batch) -> Claim:
    goals = (goal for obligation in batch for goal in obligation.claim.goals)
    return Claim(batch[0].claim.assumptions, tuple(goals))
