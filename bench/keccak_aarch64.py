"""Modelled cycles of the AArch64 Keccak kernels and of s2n-bignum's, by one model on the executed trace."""

from __future__ import annotations

from functools import cache

from rsa_aarch64 import crate
from traces import ROOT, Trace, cycles, print_table, program_of, trace

from burnish.cpu import load_cpu

TUNED = ROOT / "crypto/tuned/keccak/aarch64"
# What crypto/src/keccak/aarch64/dispatch.c calls for one state, and for four.
SHIPPED = {
    "cortex-a55": ("lazy_in_order", "neon_x4"),
    "cortex-a72": ("eager", "neon_x4"),
    "neoverse-n1": ("lazy", "neon_x4"),
    "neoverse-v1": ("lazy", "neon_x4"),
    "apple-m1-firestorm": ("sha3", "sha3_x2"),
}
# How many states each routine permutes.
PEERS = {"sha3_keccak_f1600": 1, "sha3_keccak_f1600_alt2": 1, "sha3_keccak4_f1600_alt": 4}
PEERS_WITH_SHA3 = {
    "sha3_keccak_f1600_alt": 1,
    "sha3_keccak2_f1600": 2,
    "sha3_keccak2_f1600_alt": 2,
    "sha3_keccak4_f1600": 4,
    "sha3_keccak4_f1600_alt2": 4,
}


@cache
def peer_trace(name: str) -> Trace:
    s2n = crate() / "aws-lc/third_party/s2n-bignum/s2n-bignum-imported"
    includes = s2n / "include", crate() / "aws-lc/include", crate() / "generated-include"
    return trace(program_of(s2n / f"arm/sha3/{name}.S", *includes), name)


def against_peers(cpu: str, kernel: str, states: int) -> list[int | str | None]:
    """The peer is the fastest routine that the core can run, called as often as it takes."""
    peers = PEERS | (PEERS_WITH_SHA3 if "sha3" in load_cpu(cpu).features else {})
    peer = cycles(cpu, (peer_trace(name) * -(-states // width) for name, width in peers.items()))
    file = kernel.removesuffix("_x2")
    own_trace = trace(program_of(TUNED / f"{file}.S"), f"burnish_keccak_{kernel}")
    own = cycles(cpu, [own_trace * (1 if file == kernel else 2)])
    return [own, peer, f"{peer / own:.2f}x" if peer and own else None]


if __name__ == "__main__":
    print_table(
        ["CPU", "One state", "s2n-bignum", "Speed-up", "Four states", "s2n-bignum", "Speed-up"],
        (
            [cpu, *against_peers(cpu, one, 1), *against_peers(cpu, four, 4)]
            for cpu, (one, four) in SHIPPED.items()
        ),
    )
