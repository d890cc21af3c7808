"""Run one block on a state."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from burnish.binary import Data
from burnish.errors import UnsupportedError
from burnish.isa import Reference
from burnish.prove.timing.blocks import Block, Event
from burnish.prove.timing.findings import Findings
from burnish.prove.timing.memos import Memo, private_memo
from burnish.prove.timing.narrowing import Facts, Narrowing, cone_of
from burnish.prove.timing.operations import Operations, unsigned, word_of
from burnish.prove.timing.state import State
from burnish.prove.timing.words import FRAME, Kind, Region, Word, at_offsets, join, pointer, unknown
from burnish.term import Op, Term, Value, bounds, postorder

_UNDEFINED = "a value that the architecture leaves undefined"
_FEW = 300
_Result = TypeVar("_Result")


class Choice(NamedTuple):
    """One value of a pointer to a table: the register `term` holds it, or `term` is loaded through it."""

    term: Term
    address: Word


class Transfer:
    """The words of a block's terms. The state that is given is left as it was."""

    def __init__(self, block: Block, state: State, operations: Operations, findings: Findings) -> None:
        self._block = block
        self._state = state.copy()
        self._operations = operations
        self._findings = findings
        self._architecture = state.world.image.architecture
        self._known = {term: state.registers[name] for name, term in block.reads.items()}
        # For the first pointer that may lead to any of a few tables, each of its values.
        self.choices: list[Choice] = []
        for term, word in self._known.items():
            self._offer(term, word)

    def run(self, return_address: Word, choice: Choice | None = None) -> None:
        block, known = self._block, self._known
        for name, term in block.reads.items():
            if choice and term is choice.term:
                known[term] = self._state.registers[name] = choice.address
        known.update((term, self._state.world.address_of(to)) for term, to in block.references.items())
        known.update((term, unknown(term.highest.bit_length(), _UNDEFINED)) for term in block.undefined)
        if block.return_address is not None:
            known[block.return_address] = return_address
        for event in block.events:
            self._evaluate(event.terms)
            is_load = event.address is not None and not event.is_store
            if choice and is_load and event.value is choice.term:
                known[choice.term] = self._state.load(choice.address, event.size)
            else:
                self._perform(event)
        self._evaluate(block.terms)

    def outcomes(self) -> Iterator[tuple[bool, State]]:
        """Each way that the block's condition may go, and the state then."""
        block = self._block
        condition = word_of(block.condition, self._known)
        self._findings.require_public(condition, "a branch", block.last)
        if (shared := self._shared_by_arguments()) is not None:
            narrowing = Narrowing(self._operations, self._known, [shared])
            for value in self._known[shared].values:
                if (facts := narrowing.assume(shared, value, value, block.results)) is not None:
                    yield True, self._final_state(facts)
            return
        if condition.exact is not None or condition.secret:
            for taken in condition.values:
                yield bool(taken), self._final_state({})
            return
        for taken, facts in enumerate(self._facts_by_outcome()):
            if facts is not None:
                yield bool(taken), self._final_state(facts)

    def target(self) -> Word:
        """Where a computed jump, call or return goes."""
        assert not isinstance(self._block.target, Reference)
        return self._address(self._block.target)

    @property
    def tests_small_range(self) -> bool:
        """Whether an open branch tests something with few values, so that a loop on it may soon end."""
        is_open = word_of(self._block.condition, self._known).exact is None
        return is_open and any(_is_small(self._known[term]) for term in self._block.tested)

    @property
    def distance(self) -> int | None:
        """How far apart the two values are, if a decided branch tests them for equality."""
        test = self._block.difference
        if test is None or (difference := word_of(test, self._known).exact) is None:
            return None
        return min(abs(difference), abs(bounds(test)[1] + 1 - difference))

    def _facts_by_outcome(self) -> list[Facts | None]:
        block = self._block
        narrowing = Narrowing(self._operations, self._known, block.cone)
        return self._recalled(
            block.branch_memo,
            lambda: [narrowing.assume(block.condition, bit, bit, block.after_cone) for bit in (0, 1)],
        )

    def _recalled(self, memo: Memo, compute: Callable[[], _Result]) -> _Result:
        key, uses = memo.key_in(self._known), self._operations.alignment_uses
        result: _Result | None = memo.results.get(key)
        if result is None:
            result = compute()
            if uses == self._operations.alignment_uses:
                memo.keep(key, result)
        return result

    def _shared_by_arguments(self) -> Term | None:
        """A term to take value by value, as `i` in `memset(p + i, 0, 64 - i)`: ranges would overshoot."""
        block = self._block
        if not (isinstance(block.target, Reference) and block.target.symbol and block.condition == 1):
            return None
        first, _, third, *_ = (block.value_of(name) for name in self._architecture.abi.integer_arguments)
        in_first = set(postorder([first]))
        shared = [term for term in postorder([third]) if term in in_first and _is_small(self._known[term])]
        return shared[0] if shared else None

    def _evaluate(self, memos: list[Memo]) -> None:
        known, references = self._known, self._block.references
        for memo in memos:
            term, key_in, results = memo
            if references and term.op is Op.SLICE and term.args[0] in references:
                # The offset of a symbol in its page is taken off in one place and added back in another.
                known[term] = pointer(Region(Kind.ADDRESS_BITS, term), 0, self._architecture.address_bits)
            else:
                known[term] = results.get(key_in(known)) or self._computed(memo)

    def _computed(self, memo: Memo) -> Word:
        term, selections = memo.term, self._block.selections
        if term.op is not Op.SELECT or not _is_small(word_of(term.args[0], self._known)):
            return self._recalled(memo, lambda: self._operations.evaluate(term, self._known))
        if term not in selections:
            cone = cone_of(term.args[0])
            selections[term] = (
                cone,
                private_memo(term, [*cone, *(a for a in term.args if isinstance(a, Term))]),
            )
        cone, own = selections[term]
        return self._recalled(own, lambda: self._selected(term, cone))

    def _selected(self, term: Term, cone: list[Term]) -> Word:
        """A public condition narrows each arm as a branch would, so that `min(i, 7)` is at most 7."""
        condition, *arms = term.args
        if not any(arm in cone for arm in arms):
            return self._operations.evaluate(term, self._known)
        narrowing = Narrowing(self._operations, self._known, cone)
        words = [
            word_of(arm, ChainMap(facts, self._known))
            for arm, bit in zip(arms, (1, 0), strict=True)
            if (facts := narrowing.assume(condition, bit, bit)) is not None
        ]
        if not words:
            return self._operations.evaluate(term, self._known)
        return join(words[0], words[-1], term.lowest, term.highest)

    def _perform(self, event: Event) -> None:
        if event.address is None:
            operand = word_of(event.value, self._known)
            if event.assumed and operand.exact != event.assumed[0]:
                where = self._state.world.image.location_of(event.place)
                raise UnsupportedError(f"{event.assumed[1]} is not a known number here", where)
            self._findings.require_public(operand, "an operand of a variable-time instruction", event.place)
            return
        address = self._address(event.address)
        subject = "the address of a store" if event.is_store else "the address of a load"
        self._findings.require_public(address, subject, event.place)
        if event.is_store:
            self._state.store(address, event.size, _word(event.value, 8 * event.size, self._known))
        else:
            assert isinstance(event.value, Term)
            self._known[event.value] = self._state.load(address, event.size)
            self._offer(event.value, address)

    def _offer(self, term: Term, address: Word) -> None:
        if not self.choices and _points_to_a_few_tables(address):
            self.choices = [Choice(term, at_offsets(address, at, at, 0)) for at in address.values]

    def _address(self, value: Value) -> Word:
        return _word(value, self._architecture.address_bits, self._known)

    def _final_state(self, facts: dict[Term, Word]) -> State:
        state = self._state.copy()
        known = ChainMap(facts, self._known) if facts else self._known
        narrowed = {name: term for name, term in self._block.reads.items() if term in facts}
        for name, value in (narrowed | self._block.writes).items():
            state.registers[name] = _word(value, self._architecture.bank_of(name).bits, known)
        if facts:
            self._narrow_frame(state, facts)
        return state

    def _narrow_frame(self, state: State, facts: Mapping[Term, Word]) -> None:
        """Unoptimised code keeps its counters in the frame, so what a branch shows must reach them too."""
        overwritten: list[tuple[int, int]] = []
        for event in reversed(self._block.events):
            if event.address is None:
                continue
            address = self._address(event.address)
            if event.value in facts and address.region == FRAME and not address.stride:
                start, stop = address.low, address.low + event.size
                if all(stop <= first or last <= start for first, last in overwritten):
                    state.store(address, event.size, _word(event.value, 8 * event.size, facts))
            if event.is_store:
                places = state.places(address)
                overwritten += [(at.low, at.high + event.size) for region, at in places if region == FRAME]


def _points_to_a_few_tables(address: Word) -> bool:
    """Whether it has one of a few values, in constant data that holds pointers."""
    data = address.region and address.region.key
    if not (isinstance(data, Data) and data.patches and not data.writable and _is_small(address)):
        return False
    if address.stride > address.wrap // 8:
        return True
    # An array of numbers may lie beside the pointers.
    pointers = sum(patch.address - data.start in address.values for patch in data.patches)
    return 2 * pointers > address.choices


def _is_small(word: Word) -> bool:
    return not word.secret and 1 < word.choices <= _FEW


def _word(value: Value, bits: int, known: Mapping[Term, Word]) -> Word:
    return unsigned(word_of(value, known), value, bits)
