"""Prove a file's functions from their contracts, and check the certificate of such a proof."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from burnish.api.arguments import Path, check_contract_applies, deadline_for, strings
from burnish.api.output import check_writable, write_whole
from burnish.binary import Image, load_image, read_binary
from burnish.contract import Contract, load_contracts
from burnish.deadline import Deadline
from burnish.errors import InputError, Location
from burnish.isa import architecture_named
from burnish.prove import Outcome, Proofs
from burnish.prove.verification import Certificate, CertificateError, Judge, Property, defines_code

if TYPE_CHECKING:
    from burnish.lean import Review


def prove_file(
    path: Path,
    *,
    functions: Iterable[str] = (),
    contract: Path | None = None,
    only: Iterable[str] = (),
    certificate: Path | None = None,
    time_limit: float | None = None,
    include_dirs: Iterable[Path] = (),
    defines: Iterable[str] = (),
    architecture: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Proofs:
    """A verdict for each function that has a contract, or for those named and the ones they rely on.

    `only` narrows the properties: safety, timing, correctness. The certificate is written only if all
    is proved. Raises InputError for bad input, and OutOfTimeError if time runs out while reading.
    """
    deadline = deadline_for(time_limit)
    path, properties = os.fspath(path), _properties(only)
    contract = None if contract is None else os.fspath(contract)
    if certificate is not None:
        _check_output(os.fspath(certificate), "certificate", [path, contract or path])
    known = None if architecture is None else architecture_named(architecture)
    images = load_image(path, known, strings(include_dirs), strings(defines), deadline)
    contracts = load_contracts(contract, [path], deadline, images[0].architecture.address_bits)
    signatures = {name: each.signature for name, each in contracts.items()}
    check_contract_applies(contract, signatures, {name for image in images for name in image.symbols})
    named = strings(functions)
    judge = Judge(images, contracts, properties, deadline, progress=progress)
    proofs = judge.report(_chosen(named, images, contracts, path, embedded=contract is None))
    if certificate is not None and proofs.outcome is Outcome.PROVED:
        write_whole(os.fspath(certificate), judge.certificate().encoded())
    return proofs if named else replace(proofs, notes=_left_out(images, contracts))


def check_certificate(
    certificate: Path,
    path: Path,
    *,
    contract: Path | None = None,
    only: Iterable[str] = (),
    time_limit: float | None = None,
    include_dirs: Iterable[Path] = (),
    defines: Iterable[str] = (),
    architecture: str | None = None,
    progress: Callable[[str], None] | None = None,
    lean: bool = False,
    theorems: Path | None = None,
) -> Proofs:
    """Whether the certificate proves the claim for the code at `path`. If it does not, that is "refuted".

    The claim is that of `contract`, with all three properties, or else the certificate's own. `only` names
    other properties. With `lean`, Lean 4 must accept the arithmetic too. `theorems` implies that, and is a
    file to write them to if all is proved. Raises InputError if a file is unreadable, or Lean is missing.
    """
    deadline = deadline_for(time_limit)
    certificate, path = os.fspath(certificate), os.fspath(path)
    if theorems is not None:
        _check_output(os.fspath(theorems), "theorems", [certificate, path, os.fspath(contract or path)])
    review = _lean_review(deadline, progress) if lean or theorems is not None else None
    content, named = read_binary(certificate), strings(only)
    asked = _properties(named) if named or contract is not None else None
    known = None if architecture is None else architecture_named(architecture)
    images = load_image(path, known, strings(include_dirs), strings(defines), deadline)
    bits = images[0].architecture.address_bits
    wanted = None if contract is None else load_contracts(os.fspath(contract), [], deadline, bits)
    try:
        given = Certificate.decoded(content)
        contracts = given.claimed_contracts(certificate, deadline, bits)
        if wanted is not None:
            if wanted.keys().isdisjoint(given.proofs):
                raise CertificateError(
                    f"it is for {', '.join(given.proofs)}, of which the contract says nothing"
                )
            contracts = given.restated(contracts, load_contracts(None, [path], deadline, bits) | wanted)
        for name in given.proofs:
            if not any(defines_code(image, name) for image in images):
                raise CertificateError(f"it is for '{name}', which is not in {path}")
    except CertificateError as error:
        return Proofs((), (), {}, rejected=f"{certificate}: {error}")
    properties = asked or given.properties
    observer = review.observe if review else None
    judge = Judge(
        images, contracts, properties, deadline, given=given.proofs, progress=progress, observer=observer
    )
    proofs = judge.report(given.proofs)
    if review:
        proofs = review.applied_to(proofs)
        if theorems is not None and proofs.outcome is Outcome.PROVED:
            write_whole(os.fspath(theorems), review.document().encode())
    uncovered = [name for name in _provable(images, wanted or {}) if name not in given.proofs]
    notes = [f"the certificate does not cover {', '.join(uncovered)}"] if uncovered else []
    return replace(proofs, notes=tuple(notes))


def _lean_review(deadline: Deadline, progress: Callable[[str], None] | None) -> Review:
    from burnish.lean import Review

    return Review(deadline, progress)


def _properties(only: Iterable[str]) -> frozenset[Property]:
    words = [word.strip() for listed in strings(only) for word in listed.split(",")]
    for word in words:
        if word not in tuple(Property):
            raise InputError(f"'{word}' is not a property; the choices are: {', '.join(Property)}")
    return frozenset(map(Property, words or Property))


def _check_output(output: str, what: str, inputs: Sequence[str]) -> None:
    check_writable(output)
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise InputError(f"the {what} would replace an input", Location(output))


def _provable(images: Sequence[Image], contracts: Mapping[str, Contract]) -> list[str]:
    return [
        name
        for name, contract in contracts.items()
        if not contract.signature.external and any(defines_code(image, name) for image in images)
    ]


def _chosen(
    named: Sequence[str],
    images: Sequence[Image],
    contracts: Mapping[str, Contract],
    path: str,
    embedded: bool,
) -> Sequence[str]:
    provable = _provable(images, contracts)
    for name in named:
        if not any(defines_code(image, name) for image in images):
            raise InputError(f"there is no function '{name}'", Location(path))
        if name not in provable:
            lack = (
                "is marked @external, so its contract is assumed" if name in contracts else "has no contract"
            )
            raise InputError(f"'{name}' {lack}", Location(path))
    if not named and not provable:
        has = f"the contracts are for {', '.join(contracts)}" if contracts and embedded else "give --contract"
        raise InputError(f"no function here has a contract to prove; {has}", Location(path))
    return named or provable


def _left_out(images: Sequence[Image], contracts: Mapping[str, Contract]) -> tuple[str, ...]:
    exported = [s.name for image in images for s in image.functions.values() if s.exported]
    absent = [
        name
        for name, contract in contracts.items()
        if not contract.signature.external and name not in _provable(images, {name: contract})
    ]
    remarks = {
        "not proved, for lack of a contract": [name for name in exported if name not in contracts],
        "not proved, as they are not in this file": absent,
    }
    return tuple(f"{remark}: {', '.join(names)}" for remark, names in remarks.items() if names)
