"""Results that are kept: most code meets the same few words again and again, such as "any secret"."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from burnish.prove.timing.words import Word
from burnish.term import Term

_MOST_KEPT = 1 << 12
_Result = TypeVar("_Result")


class Memo(NamedTuple):
    """Results about a term, by the words of the terms that they depend on."""

    term: Term
    key_in: Callable[[Mapping[Term, Word]], Hashable]
    results: dict[Hashable, Any]

    def keep(self, key: Hashable, result: _Result) -> _Result:
        if len(self.results) > _MOST_KEPT:
            self.results.clear()
        self.results[key] = result
        return result


def word_memo(term: Term) -> Memo:
    """For the term's word. All terms with the same operation, constants and bounds share the results."""
    shapes = [arg if isinstance(arg, int) else (arg.lowest, arg.highest) for arg in term.args]
    inputs = [arg for arg in term.args if not isinstance(arg, int)]
    return Memo(term, itemgetter(*inputs), _results(term.op, term.detail, term.lowest, term.highest, *shapes))


def private_memo(term: Term, inputs: Iterable[Term]) -> Memo:
    """For what depends on the words of these terms and of their arguments."""
    read = {each: None for one in inputs for each in (one, *one.args) if isinstance(each, Term)}
    return Memo(term, itemgetter(*read), {})


@lru_cache(maxsize=1 << 16)
def _results(*shape: Hashable) -> dict[Hashable, Any]:
    return {}
