"""Show a leak in a whole library: run a call twice on numbers, and compare what timing sees.

The runs follow calls through tables, the heap and declassification, at a million instructions a second.
They can only refute.
"""

from burnish.prove.traces.search import Shown, search

__all__ = ["Shown", "search"]
