"""Polynomials as Lean has them: a monomial is a number whose digits are its atoms, the least one lowest."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

DIGIT_BITS = 20
# No coefficient is zero. An atom is its own monomial, and the monomial 0 is the number 1.
Poly: TypeAlias = dict[int, int]


def monomial_of(atoms: Iterable[int]) -> int:
    return sum(atom << DIGIT_BITS * place for place, atom in enumerate(sorted(atoms)))


def atoms_in(monomial: int) -> list[int]:
    places = range(0, monomial.bit_length(), DIGIT_BITS)
    return [monomial >> place & (1 << DIGIT_BITS) - 1 for place in places]


@lru_cache(maxsize=1 << 16)
def _monomial_product(left: int, right: int) -> int:
    return monomial_of(atoms_in(left) + atoms_in(right))


def total(*parts: tuple[int | Poly, Poly], constant: int = 0) -> Poly:
    """The constant, plus the sum of factor * polynomial."""
    result = {0: constant}
    for factor, polynomial in parts:
        for cofactor, weight in ((0, factor),) if isinstance(factor, int) else factor.items():
            for monomial, coefficient in polynomial.items():
                key = _monomial_product(cofactor, monomial) if cofactor else monomial
                result[key] = result.get(key, 0) + weight * coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def plus(polynomial: Poly, constant: int) -> Poly:
    return total((1, polynomial), constant=constant)


def minus(left: Poly, right: Poly) -> Poly:
    return total((1, left), (-1, right))
