"""The group: each formula is one of specification.contract, with the same letters.

Where it can be, a step is followed by a product that does not need it, so that a CPU overlaps the two.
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
    zz = field("square", z)
    above, below = field("add", x, zz), field("subtract", x, zz)
    yy = field("square", y)
    difference_of_squares, s = field("multiply", below, above), field("multiply", x, yy)
    rise = field("three_halves", difference_of_squares)
    yyyy = field("square", yy)
    new_x = field("subtract_twice", field("square", rise), s, into=x)
    run = field("subtract", s, new_x)
    field("multiply", y, z, into=z)
    field("subtract", field("multiply", rise, run), yyyy, into=y)


def add_affine(field: Steps) -> None:
    (x, y, z), (its_x, its_y) = field.places(0, 3), field.places(1, 2)
    zz = field("square", z)
    zzz, scaled_x = field("multiply", z, zz), field("multiply", its_x, zz)
    h = field("subtract", scaled_x, x)
    scaled_y, hh = field("multiply", its_y, zzz), field("square", h)
    rise = field("subtract", scaled_y, y)
    hhh, rise_squared, v = field("multiply", h, hh), field("square", rise), field("multiply", x, hh)
    field("multiply", z, h, into=z)
    new_x = field("subtract_twice", field("subtract", rise_squared, hhh), v, into=x)
    run = field("subtract", v, new_x)
    scaled_hhh = field("multiply", y, hhh)
    field("subtract", field("multiply", rise, run), scaled_hhh, into=y)
