"""Print ML-DSA's transforms for Helium, with the argument at the end of their names."""

from __future__ import annotations

import sys

from helium_transforms import Forward, InverseOf32Bits
from neon_modular import ML_DSA


def main(core: str) -> None:
    print(Forward(ML_DSA, f"burnish_mldsa_helium_ntt_{core}").written())
    print(InverseOf32Bits(ML_DSA, f"burnish_mldsa_helium_inverse_ntt_{core}", scale=2**32).written())


if __name__ == "__main__":
    main(sys.argv[1])
