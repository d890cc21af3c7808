"""Certificates to give to Lean."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from burnish import Outcome, prove_file
from burnish.prove.verification import Certificate

ROOT = Path(__file__).parents[2]
MODULAR_ADD = ROOT / "tests/cases/prove/accept_modular_add.S"
HAS_LEAN = bool(os.environ.get("BURNISH_LEAN"))

needs_lean = pytest.mark.skipif(not HAS_LEAN, reason="`make prove-lean` runs this")


def certify(source: Path, folder: Path, **options: Any) -> Path:
    path = folder / "certificate"
    assert prove_file(source, certificate=path, **options).outcome is Outcome.PROVED
    return path


def corrupt(path: Path, change: Callable[[list[Any]], None]) -> None:
    """Changes the steps of the first proof, and puts the checksum right."""
    genuine: Any = Certificate.decoded(path.read_bytes())
    change(next(iter(genuine.proofs.values()))[0][0])
    path.write_bytes(genuine.encoded())


def halve_a_bound(steps: list[Any]) -> None:
    """The last that is wide enough, so that the steps after it can still be read."""
    step = next(step for step in reversed(steps) if step[0] == "bound" and step[3] - step[2] > 1)
    step[3] = (step[2] + step[3]) // 2
