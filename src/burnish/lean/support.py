"""The Lean modules that every theorem rests on."""

from __future__ import annotations

from pathlib import Path

FOLDER = Path(__file__).parent
# Each imports only earlier ones.
MODULES = (
    "Words",
    "Bits",
    "Polynomial",
    "Condition",
    "Facts",
    "Conjunction",
    "Meaning",
    "Soundness",
    "Replay",
    "Lines",
)


def source_of(module: str) -> str:
    return (FOLDER / "Burnish" / f"{module}.lean").read_text(encoding="utf-8")
