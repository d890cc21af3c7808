"""The search for a proof: one pass over the graph in program order, and then the goals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import TypeAlias

from burnish.check import Claim, RejectedProofError
from burnish.check.bitwise import BitwiseRule, is_mostly_bitwise
from burnish.check.ledger import Row
from burnish.check.polynomial import atoms_of
from burnish.check.rules import Rules, is_trivial
from burnish.check.translation import arguments_of
from burnish.deadline import Deadline
from burnish.prove.arithmetic import assumptions, goals, words
from burnish.prove.arithmetic.division import Divider
from burnish.prove.arithmetic.formulas import settle_formula
from burnish.prove.arithmetic.newton import Newton
from burnish.prove.arithmetic.notebook import Notebook
from burnish.prove.arithmetic.plan import WORD, Plan
from burnish.prove.arithmetic.sampling import Samples, as_congruence
from burnish.term import Condition, Multiple, Op, Term, Value, Within, is_remainder

# The steps of a certificate: nested lists of integers and strings.
Proof: TypeAlias = list[list[object]]


@dataclass(frozen=True)
class Open:
    """A goal that was not proved, and the first carry that was left open on the way, if any."""

    goal: int
    reason: str
    term: Term | None = None


def find_proof(
    claim: Claim, deadline: Deadline, *, samples: Sequence[Mapping[Term, int]] = ()
) -> Proof | Open:
    """A certificate for `check.check_proof`, or the first goal that is left open."""
    remaining = {index: goal for index, goal in enumerate(claim.goals) if not is_trivial(goal)}
    settled: Proof = []
    if is_mostly_bitwise(goal.value for goal in remaining.values()):
        rule = BitwiseRule(deadline)
        for index in [index for index, goal in remaining.items() if rule.proves(goal)]:
            settled.append(["bitwise", index])
            del remaining[index]
    if not remaining:
        return settled
    try:
        result = _Search(claim, remaining, Samples(claim, samples), deadline).run()
    except RejectedProofError as error:
        return Open(min(remaining), error.message)
    return result if isinstance(result, Open) else settled + result


class _Search:
    def __init__(
        self, claim: Claim, remaining: dict[int, Condition], samples: Samples, deadline: Deadline
    ) -> None:
        self._claim = claim
        self._goals = remaining
        self._samples = samples
        self._notebook = Notebook(Rules(claim, self._advise, deadline), len(samples), deadline)
        self._translated = self._notebook.rules.translation.rows
        self._divider = Divider(self._notebook)
        self._products = assumptions.Products(self._notebook)
        self._newtons: list[Newton] = []
        self._assumed_terms = _terms_under(each.value for each in claim.assumptions)
        self._terms = _terms_under(each.value for each in (*claim.assumptions, *remaining.values()))
        self._plan = Plan(self._terms, set(self._assumed_terms))
        self._ranges: dict[Value, list[int]] = {}
        for index, assumption in enumerate(claim.assumptions):
            if isinstance(assumption, Within) or assumption.modulus == 0:
                self._ranges.setdefault(assumption.value, []).append(index)
        self._current = self._first_doubt = self._terms[0] if self._terms else None

    def run(self) -> Proof | Open:
        self._assume()
        for term in self._terms:
            self._visit(term)
        for index, goal in self._goals.items():
            if self._fails_on_a_sample(goal):
                return self._open(index, "it fails on a sample")
        for index, goal in self._goals.items():
            modulus = 0 if isinstance(goal, Within) else goal.modulus
            if self._plan.has_formulas and modulus > WORD and isinstance(goal.value, Term):
                if not settle_formula(self._notebook, index, goal.value, modulus):
                    return self._open(index, "two formulas are not shown to be congruent")
            elif isinstance(goal.value, int) or not goals.settle(self._notebook, index, goal, goal.value):
                is_range = isinstance(goal, Within) and goal.lowest != goal.highest
                return self._open(index, "a bound is left open" if is_range else "an identity is left open")
        return self._notebook.steps

    def _fails_on_a_sample(self, goal: Condition) -> bool:
        return self._samples.are_faithful and not all(map(goal.holds_for, self._values(goal.value)))

    def _open(self, index: int, reason: str) -> Open:
        if self._divider.doubts:
            return Open(index, "a dropped carry is not shown to be constant", self._first_doubt)
        value = self._goals[index].value
        return Open(index, reason, value if isinstance(value, Term) else None)

    def _values(self, value: Value) -> list[int]:
        return (
            [value] if isinstance(value, int) else self._notebook.values(self._translated[value].polynomial)
        )

    def _sampled(self, term: Term) -> list[int]:
        if not is_remainder(term):
            return self._samples.values_of(term)
        dividends, moduli = map(self._values, term.args)
        return list(map(term.detail.compute, cycle(dividends), moduli))

    def _assume(self) -> None:
        notebook = self._notebook
        # Plain ranges come first, so that the terms in the other assumptions can rest on them.
        for assumption in self._claim.assumptions:
            if isinstance(assumption.value, Term) and assumption.value.op in (Op.VARIABLE, Op.SIGNED):
                for term in _terms_under([assumption.value]):
                    self._visit(term)
        # Formulas name whole numbers, and a word cannot be solved for once a name mentions it.
        for term in () if self._plan.has_formulas else self._assumed_terms:
            self._visit(term)
        numbered = list(enumerate(self._claim.assumptions))
        if self._plan.has_formulas:
            # A callee's bound on its result would name that result before its congruence is solved.
            numbered.sort(key=lambda each: isinstance(each[1], Within))
        for index, assumption in numbered:
            if isinstance(assumption.value, Term):
                for term in _terms_under([assumption.value]) if self._plan.has_formulas else ():
                    self._visit(term)
                row = notebook.row_of(assumption.value)
                if row.interval == (0, 0) or (isinstance(assumption, Multiple) and assumption.modulus > 0):
                    self._assume_equation(index, assumption, row)
        for row in notebook.assumed:
            if row.interval != (0, 0):
                self._products.add_number(row)

    def _assume_equation(self, index: int, assumption: Condition, row: Row) -> None:
        """An odd factor may be the low word of a modulus, and that has to stay an atom."""
        notebook, congruence = self._notebook, as_congruence(assumption)
        odd = assumptions.odd_input(row) if congruence and congruence.modulus == 2 else None
        named = self._plan.named.intersection(self._assumed_terms) if odd is not None else ()
        factors = (self._translated[term] for term in named if term in self._translated)
        is_odd_factor = odd is not None and any(factor.polynomial == {(odd,): 1} for factor in factors)
        if odd is not None and is_odd_factor:
            self._newtons.append(Newton(notebook, odd))
        if congruence is assumption:
            assumptions.solve_congruence(notebook, index, row, congruence.modulus, defines=not is_odd_factor)
        elif is_odd_factor or not assumptions.solve_equation(notebook, row):
            if congruence:
                notebook.add_inverse(row)
                assumptions.exclude_zero(notebook, row)
            elif row.polynomial:
                notebook.equations.append(row)

    def _visit(self, term: Term) -> None:
        if term in self._translated:
            return
        self._prepare(term)
        self._translate(term)
        if self._notebook.inverses:
            words.drop_cleared(self._notebook, term)
        for index in self._ranges.get(term, ()):
            self._apply_range(term, index)
        if (reading := self._plan.signed_readings.get(term)) is not None:
            self._visit(reading)
        elif term in self._plan.named:
            self._name(term)
        else:
            words.name_reduced_lane(self._notebook, term)

    def _prepare(self, term: Term) -> None:
        """Put the arguments in the form that the term's translation can use."""
        notebook, arguments = self._notebook, arguments_of(term)
        if term.op is Op.SELECT:
            words.expose_flag(notebook, arguments[0])
        elif term.op in (Op.AND, Op.OR, Op.XOR):
            masks = [words.expose_flag(notebook, argument) for argument in arguments]
            if len(arguments) == 2 and not any(masks):
                words.separate_fields(notebook, arguments[0], arguments[1])
                words.separate_fields(notebook, arguments[1], arguments[0])
        elif self._plan.cuts_halved_word(term):
            self._name_low_word(arguments[0], is_dropped=self._plan.is_dropped(term, WORD))
        elif term.op is Op.IS_ZERO and not any(self._values(arguments[0])):
            zero = goals.prove_zero(notebook, notebook.row_of(arguments[0]).polynomial)
            if zero is not None:
                notebook.restate(arguments[0], zero, -1)

    def _translate(self, term: Term) -> None:
        notebook = self._notebook
        self._current = term
        if not self._divider.doubts:
            self._first_doubt = term
        row = notebook.translate(term)
        if term.op in (Op.VARIABLE, Op.APPLY):
            (atom,) = atoms_of(row.polynomial)
            notebook.samples[atom] = self._sampled(term)
            self._divider.twins.remember(row, notebook.samples[atom], 1 << term.highest.bit_length())
        elif term.op in (Op.SUM, Op.PACK):
            notebook.redundant.add(row.number)
        elif term.op is Op.PRODUCT:
            self._products.notice(row.polynomial)
        elif term.op is Op.SELECT and (term in self._plan.named or words.is_increment(row)):
            for flag in atoms_of(notebook.row_of(arguments_of(term)[0]).polynomial):
                words.simplify_choice(notebook, term, flag)
        if row.interval == (0, 1) and term.op is not Op.SUM:
            notebook.flags.append(row)
            if self._plan.is_comparison(term):
                notebook.comparisons.add(row.number)

    def _apply_range(self, term: Term, index: int) -> None:
        notebook = self._notebook
        row = notebook.apply("assume", index)
        if term not in self._plan.named or term.op is Op.VARIABLE:
            if len(atoms_of(row.polynomial)) > 1:
                notebook.assumed.append(row)
            if assumptions.tighten_atoms(notebook, row):
                for under in _terms_under([term]):
                    notebook.narrow(under, notebook.row_of(under))
                    words.pin(notebook, under)

    def _name(self, term: Term) -> None:
        equation = words.name_word(self._notebook, term)
        for newton in self._newtons if equation else ():
            newton.notice(max(self._notebook.row_of(term).polynomial)[0])
        word = self._plan.unsigned_words.get(term)
        if equation and word is not None:
            self._visit(word)
            self._notebook.restate(word, equation, -1)

    def _name_low_word(self, term: Term, *, is_dropped: bool) -> None:
        notebook = self._notebook
        word, factor = self._divider.remainder(notebook.row_of(term), WORD, is_dropped=is_dropped)
        if factor == 1 and len(atoms_of(word.polynomial)) > 1:
            notebook.restate(term, notebook.unfoldings[notebook.name(word)], -1)

    def _advise(self, row: Row, divisor: int) -> tuple[Row, int]:
        assert self._current is not None
        is_dropped = self._plan.is_dropped(self._current, divisor)
        remainder, factor = self._divider.remainder(row, divisor, is_dropped=is_dropped)
        self._notebook.steps.append(["remainder", remainder.number, factor])
        return remainder, factor


def _terms_under(roots: Iterable[Value]) -> list[Term]:
    """In the order in which they were made, which is the order of the program."""
    found = {root for root in roots if isinstance(root, Term)}
    pending = list(found)
    while pending:
        for argument in arguments_of(pending.pop()):
            if argument not in found:
                found.add(argument)
                pending.append(argument)
    return sorted(found, key=lambda term: term.serial)
