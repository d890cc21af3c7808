"""The commands that prove code from its contract, and check such a proof."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from burnish import api, report
from burnish.cli.options import function_option, reading_options
from burnish.cli.outcomes import Status, emit_json, say

_STATUS = {
    api.Outcome.PROVED: Status.DONE,
    api.Outcome.REFUTED: Status.REFUTED,
    api.Outcome.UNDECIDED: Status.UNDECIDED,
}
_only_option = click.option(
    "--only", metavar="PROPERTIES", multiple=True, help="Some of safety,timing,correctness."
)


@click.command()
@click.argument("file")
@function_option
@_only_option
@click.option("--certificate", metavar="OUT", help="Write a certificate here, if all is proved.")
@reading_options
def prove(file: str, as_json: bool, **options: Any) -> int:
    """Prove FILE safe, constant-time and correct.

    FILE may be source, an ELF object, an archive or a shared library. Every function that has a contract
    is proved against it.
    """
    return _conclude(api.prove_file(file, progress=say, **options), file, as_json, ())


@click.command()
@click.argument("certificate")
@click.argument("file")
@_only_option
@click.option("--lean", is_flag=True, help="Lean 4 must accept the arithmetic too.")
@click.option("--theorems", metavar="OUT", help="As --lean, and write what Lean accepts to this file.")
@reading_options
def check(certificate: str, file: str, as_json: bool, **options: Any) -> int:
    """Check that CERTIFICATE proves its claim for the code in FILE.

    The claim is that of --contract, or else the one in the certificate, and is printed. A contract asks
    for all three properties, unless --only narrows it.
    """
    proofs = api.check_certificate(certificate, file, progress=say, **options)
    return _conclude(proofs, file, as_json, report.describe_claims(proofs))


def _conclude(proofs: api.Proofs, file: str, as_json: bool, preface: Sequence[str]) -> Status:
    status = _STATUS[proofs.outcome]
    if as_json:
        emit_json(report.proofs_document(proofs, status.word, file))
    else:
        click.echo("\n".join([*preface, *report.describe_proofs(proofs)]))
    return status
