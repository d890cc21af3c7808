"""Print ML-KEM's transforms for Helium, with the argument at the end of their names."""

from __future__ import annotations

import sys

from helium_transforms import Forward, InverseOf16Bits
from neon_modular import ML_KEM


def main(core: str) -> None:
    print(Forward(ML_KEM, f"burnish_mlkem_helium_ntt_{core}").written())
    print(InverseOf16Bits(ML_KEM, f"burnish_mlkem_helium_inverse_ntt_{core}", scale=1).written())


if __name__ == "__main__":
    main(sys.argv[1])
