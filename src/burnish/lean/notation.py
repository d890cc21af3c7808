"""Numbers, sums, names and comments, written so that both Lean and a person can read them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import count

_SMALL = 1 << 15
_MOST_POWERS = 5


def number(value: int) -> str:
    """As a few powers of two, where it is that."""
    if abs(value) < _SMALL:
        return str(value)
    powers: list[tuple[int, str]] = []
    rest = value
    while abs(rest) >= _SMALL and len(powers) < _MOST_POWERS:
        exponent, sign = (abs(rest) * 4 // 3).bit_length() - 1, 1 if rest > 0 else -1
        powers.append((sign, f"2^{exponent}"))
        rest -= sign << exponent
    if abs(rest) < _SMALL and len(text := summed(powers, rest)) <= len(hex(value)) + 1:
        return text
    return hex(value) if abs(value) >> 32 else str(value)


def factor(value: int) -> str:
    text = number(value)
    return f"({text})" if " " in text or value < 0 else text


def summed(parts: Sequence[tuple[int, str]], constant: int) -> str:
    pieces = [(w < 0, text if abs(w) == 1 else f"{factor(abs(w))} * {text}") for w, text in parts]
    if constant or not pieces:
        pieces.append((constant < 0, factor(abs(constant))))
    (is_negative, first), *others = pieces
    start = first if not is_negative else f"-({first})" if " " in first else f"-{first}"
    return start + "".join(f" {'-' if is_negative else '+'} {text}" for is_negative, text in others)


def comment(text: str) -> str:
    """One line, so that nothing in it can be taken for Lean."""
    return "-- " + re.sub(r"[^!-~]+", " ", text).strip()


class Names:
    """Gives no name twice, and none that Lean reserves."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def fresh(self, wish: str) -> str:
        name = _identifier(wish)
        while name in self._taken:
            name += "'"
        self._taken.add(name)
        return name if re.fullmatch(r"\w|\w+\d|\w+'|int_\w+|result", name) else f"«{name}»"

    def numbered(self, wish: str) -> str:
        stem = _identifier(wish)
        return self.fresh(next(name for n in count(1) if (name := f"{stem}_{n}") not in self._taken))


def _identifier(wish: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", wish).strip("_")
    return name if name[:1].isalpha() else f"v{name}"
