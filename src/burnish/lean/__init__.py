"""A second check of a certificate's arithmetic, by the kernel of Lean 4."""

from burnish.lean.review import Review

__all__ = ["Review"]
