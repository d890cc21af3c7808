"""Polynomial identities: put every definition in its atom's place, latest first."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush

from burnish.check.ledger import Ledger, require
from burnish.check.polynomial import Monomial, Polynomial, balance, combine, merge, without
from burnish.check.reading import MOST_BITS, MOST_DEGREE
from burnish.deadline import Deadline

MOST_WORK = 2_000_000


def expand(
    ledger: Ledger,
    polynomial: Polynomial,
    modulus: int,
    deadline: Deadline,
    work: int = MOST_WORK,
    on_opening: Callable[[int, Monomial, int], None] | None = None,
) -> tuple[Polynomial, Polynomial]:
    """(whole, rest) with polynomial = modulus * whole + rest, and no defined atom in the rest.

    Multiples of the modulus are set aside before they are opened, which keeps the expansion small.
    `on_opening` is told the coefficient, the cofactor and the atom each time that a definition is used.
    """
    definitions = ledger.definitions
    whole: Polynomial = {}
    rest: Polynomial = {}
    pending: list[tuple[int, int, Monomial]] = []

    def add(factor: int, cofactor: Monomial, addend: Polynomial) -> None:
        for monomial, coefficient in addend.items():
            product = merge(monomial, cofactor, ledger.booleans) if cofactor else monomial
            if product in rest:
                rest[product] += factor * coefficient
                continue
            rest[product] = factor * coefficient
            if defined := [(-definitions[atom].rank, atom) for atom in product if atom in definitions]:
                heappush(pending, (*min(defined), product))

    add(1, (), polynomial)
    while pending:
        _, atom, monomial = heappop(pending)
        coefficient = rest.pop(monomial)
        if modulus and (times := (coefficient + modulus // 2) // modulus):
            whole[monomial] = whole.get(monomial, 0) + times
            coefficient -= times * modulus
        if coefficient:
            deadline.check()
            work -= len(definitions[atom].polynomial)
            is_small = len(monomial) <= MOST_DEGREE and coefficient.bit_length() <= MOST_BITS
            require(work >= 0 and is_small, "an identity grows too large")
            cofactor = without(monomial, atom)
            if on_opening:
                on_opening(coefficient, cofactor, atom)
            add(coefficient, cofactor, definitions[atom].polynomial)
    if not modulus:
        return {}, combine((1, rest))
    last, remainder = balance(rest, modulus)
    return combine((1, whole), (1, last)), remainder
