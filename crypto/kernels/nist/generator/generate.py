"""Prints kernels of one NIST curve: those of a back end, or those that an instruction set's back ends share.

formulas.py  the group, over
moduli.py    arithmetic modulo each prime, over
machine.py   carry chains and rows of products, which x86_64.py and aarch64.py spell
"""

from __future__ import annotations

import argparse

import aarch64
import formulas
import look_ups
import x86_64
from contracts import PREAMBLE, contract_of
from machine import Machine, Place
from moduli import CURVES, Modulus

BACKENDS: dict[str, type[Machine]] = {
    "baseline": x86_64.Baseline,
    "adx": x86_64.Adx,
    "scalar": aarch64.Scalar,
    "hybrid": aarch64.Hybrid,
}
# With the number of operands of each.
OPERATIONS = {"multiply": 2, "square": 1, "add": 2, "subtract": 2, "subtract_twice": 2, "three_halves": 1}


def operation(modulus: Modulus, kind: str, name: str, modulus_name: str) -> None:
    machine = modulus.machine
    with machine.function(name, contract_of(kind, name, modulus_name, modulus.limbs)):
        operands = [machine.load(Place(1 + index), modulus.limbs) for index in range(OPERATIONS[kind])]
        machine.store(Place(0), getattr(modulus, kind)(*operands))


def backend_kernels(curve: str, backend: str) -> Machine:
    machine, (field_class, prime, _) = BACKENDS[backend](), CURVES[curve]
    field, prefix = field_class(machine, prime), f"burnish_{curve}_{backend}"
    for kind in OPERATIONS:
        operation(field, kind, f"{prefix}_{kind}", curve.upper())
    for formula in (formulas.double_point, formulas.add_affine):
        name = f"{prefix}_{formula.__name__}"
        formula(steps := formulas.Steps(field.limbs))
        contract = contract_of(formula.__name__, name, curve.upper(), field.limbs)
        machine.caller(name, contract, *steps.as_calls(prefix))
    return machine


def shared_kernels(curve: str) -> dict[str, Machine]:
    """A signature takes only a few products of scalars, so the plainest instructions will do."""
    x86, arm = x86_64.Baseline(), aarch64.Scalar()
    for machine in (x86, arm):
        scalars = Modulus(machine, CURVES[curve][2])
        operation(scalars, "multiply", f"burnish_{curve}_multiply_scalars", f"{curve.upper()}_ORDER")

    def named(unit: str) -> tuple[str, str]:
        name = f"burnish_{curve}_{unit}_look_up"
        return name, contract_of("look_up", name, curve.upper(), scalars.limbs)

    for look_up in (look_ups.sse2, look_ups.avx2):
        name, contract = named(look_up.__name__)
        x86.define(name, contract, look_up(name, 2 * scalars.limbs))
    name, contract = named("neon")
    with arm.function(name, contract):
        look_ups.neon(arm.out, name, 2 * scalars.limbs)
    return {"x86_64": x86, "aarch64": arm}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curve", choices=CURVES)
    parser.add_argument("part", choices=[*BACKENDS, "x86_64", "aarch64"])
    options = parser.parse_args()
    curve, part = options.curve, options.part
    machine = backend_kernels(curve, part) if part in BACKENDS else shared_kernels(curve)[part]
    print(PREAMBLE, machine.text(), sep="\n")


if __name__ == "__main__":
    main()
