"""The names and remarks that tie a statement to its contract and its source."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from burnish.contract import Clause, Direction
from burnish.lean.statement import Labels, terms_under
from burnish.prove.verification.findings import Piece
from burnish.prove.verification.machine import Origins
from burnish.prove.verification.outputs import replaced
from burnish.prove.verification.scene import Scene
from burnish.prove.verification.unknowns import Kind, name_of
from burnish.term import Condition, Multiple, Op, Term, Value, add_up


def labels_of(piece: Piece, origins: Origins) -> Labels:
    first, fixed = piece.obligations[0], dict(piece.fixed)
    scene = first.scene
    # Where obligations are joined, each has outputs of its own, which then differ by primes.
    outputs = [output for obligation in piece.obligations for output in obligation.outputs]
    values = [each.value for each in replaced([Multiple(value, 0) for _, value in outputs], fixed)]
    names = {value: name for (name, _), value in zip(outputs, values, strict=True)}
    names |= _whole_numbers(scene)
    roots = (condition.value for condition in (*piece.claim.assumptions, *piece.claim.goals))
    names |= {term: _input_name(scene, term) for term in terms_under(roots) if term.op is Op.VARIABLE}
    remarks = dict(_remarks(scene.requires, "requires {}", fixed))
    for obligation in piece.obligations:
        verb = "holds" if obligation.where else "ensures"
        for condition, text in _remarks(obligation.clauses, f"{verb} {{}}", fixed):
            remarks.setdefault(condition, f"{text}{obligation.where}{obligation.scene.case}")

    def source_of(term: Term) -> str:
        if (address := origins.address_of(term)) is None:
            return ""
        location = scene.job.program.image.location_of(address)
        return PurePath(str(location)).name

    heading = f"{scene.job.function}{first.where}{scene.case}{case_of(piece)}"
    return Labels(heading, names, remarks, values, source_of)


def case_of(piece: Piece) -> str:
    return "".join(f", where {split_name(piece)} is {value}" for value in piece.fixed.values())


def split_name(piece: Piece) -> str:
    (term,) = piece.fixed
    name = _input_name(piece.obligations[0].scene, terms_under([term])[0])
    if term.op is Op.VARIABLE:
        return name
    start, width = term.detail
    return f"{name} >> {start}" if width is None else f"({name} >> {start}) % {1 << width}"


def _remarks(
    clauses: Iterable[Clause], form: str, fixed: dict[Term, Value]
) -> Iterator[tuple[Condition, str]]:
    listed = list(clauses)
    conditions = replaced([clause.condition for clause in listed], fixed)
    return zip(conditions, (form.format(clause.text) for clause in listed), strict=True)


def _whole_numbers(scene: Scene) -> dict[Value, str]:
    """`int(buffer)` on entry."""
    names = {}
    for name, region in scene.regions.items():
        if isinstance(elements := scene.entry.entry[name], Sequence):
            value = add_up((1 << region.element.bits * place, each) for place, each in enumerate(elements))
            names[value] = f"int {name}" if region.direction is Direction.IN else f"int old {name}"
    return names


def _input_name(scene: Scene, variable: Term) -> str:
    name = name_of(variable)
    if name.kind is Kind.INPUT and name.label in scene.regions:
        return str(name) if scene.regions[name.label].direction is Direction.IN else f"old {name}"
    return str(name) if name.kind is Kind.FRESH else name.label
