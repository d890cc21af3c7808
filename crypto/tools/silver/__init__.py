"""Frama-C's proofs of the library's C. docs/silver.md describes them."""
