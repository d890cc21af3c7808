"""The group: each formula is one of specification.contract, with the same letters.

Products that do not depend on one another stand together, so that a CPU can overlap them.
"""

from __future__ import annotations

from itertools import count

from machine import FRAME, Call, Place


class Steps:
    """Records a formula as calls of the field's kernels."""

    def __init__(self, limbs: int) -> None:
        self._limbs = limbs
        self._calls: list[Call] = []

    def places(self, argument: int, number: int) -> list[Place]:
        return [Place(argument, self._limbs * index) for index in range(number)]

    def __call__(self, operation: str, *operands: Place, into: Place | None = None) -> Place:
        result = into or Place(FRAME, len(self._calls))
        self._calls.append(Call(operation, [result, *operands]))
        return result

    def as_calls(self, prefix: str) -> tuple[list[Call], int]:
        """With the words of frame that they need. A result takes the first slot that nothing later reads."""
        last_use = {place: index for index, call in enumerate(self._calls) for place in call.arguments}
        slots: dict[Place, Place] = {}
        for index, (_, (result, *_)) in enumerate(self._calls):
            if result.argument == FRAME:
                taken = {slot for place, slot in slots.items() if last_use[place] > index}
                candidates = (Place(FRAME, start) for start in count(0, self._limbs))
                slots[result] = next(slot for slot in candidates if slot not in taken)
        calls = [
            Call(f"{prefix}_{operation}", [slots.get(place, place) for place in places])
            for operation, places in self._calls
        ]
        return calls, max(slots.values()).start + self._limbs


def double_point(field: Steps) -> None:
    x, y, z = field.places(0, 3)
    zz, yy = field("square", z), field("square", y)
    below, above = field("subtract", x, zz), field("add", x, zz)
    field("multiply", y, z, into=z)
    difference_of_squares = field("multiply", below, above)
    s = field("multiply", x, yy)
    rise = field("three_halves", difference_of_squares)
    twice_s = field("add", s, s)
    rise_squared, yyyy = field("square", rise), field("square", yy)
    new_x = field("subtract", rise_squared, twice_s, into=x)
    field("subtract", field("multiply", rise, field("subtract", s, new_x)), yyyy, into=y)


def add_affine(field: Steps) -> None:
    (x, y, z), (its_x, its_y) = field.places(0, 3), field.places(1, 2)
    zz = field("square", z)
    scaled_x, zzz = field("multiply", its_x, zz), field("multiply", z, zz)
    h = field("subtract", scaled_x, x)
    scaled_y, hh = field("multiply", its_y, zzz), field("square", h)
    rise = field("subtract", scaled_y, y)
    field("multiply", z, h, into=z)
    hhh, v = field("multiply", h, hh), field("multiply", x, hh)
    rest = field("subtract", field("square", rise), hhh)
    twice_v = field("add", v, v)
    scaled_hhh = field("multiply", y, hhh)
    new_x = field("subtract", rest, twice_v, into=x)
    field("subtract", field("multiply", rise, field("subtract", v, new_x)), scaled_hhh, into=y)
