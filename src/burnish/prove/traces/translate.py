"""Turn a straight run of instructions into a Python function, by way of its terms."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

from burnish.isa import Flow, Reference
from burnish.prove.timing.blocks import Block
from burnish.prove.timing.memos import Memo
from burnish.prove.traces.memory import Addresses
from burnish.term import Op, Term, Value


class Translated(NamedTuple):
    block: Block
    # Takes the registers, `read`, `write` and `observe`. Gives the condition, and a computed target.
    run: Callable[..., tuple[int, int]]


def translate(block: Block, addresses: Addresses, watched: Container[int]) -> Translated:
    """Only the instructions at the `watched` addresses tell `observe` of what timing sees."""
    scope: dict[str, Any] = {"number": int.from_bytes}
    given = {term: addresses.of(reference) for term, reference in block.references.items()}
    given |= dict.fromkeys(block.undefined, 0)
    if block.return_address is not None:
        given[block.return_address] = addresses.of(Reference("", block.following))
    lines = [f"{_name(term)} = {value}" for term, value in given.items()]
    lines += [f"{_name(term)} = registers[{register!r}]" for register, term in block.reads.items()]
    for event in block.events:
        lines += _assignments(event.terms, scope)
        value, address = _name(event.value), _name(event.value if event.address is None else event.address)
        if event.place in watched:
            what = "its time" if event.address is None else "an address"
            lines.append(f"observe({event.place}, {what!r}, {address})")
        if event.is_store:
            lines.append(
                f"write({address}, ({value} % {1 << 8 * event.size}).to_bytes({event.size}, 'little'))"
            )
        elif event.address is not None:
            lines.append(f"{value} = number(read({address}, {event.size}), 'little')")
    lines += _assignments(block.terms, scope)
    lines += [f"registers[{register!r}] = {_name(value)}" for register, value in block.writes.items()]
    target = "0" if isinstance(block.target, Reference) else _name(block.target)
    if block.flow is not Flow.NEXT and block.last in watched:
        lines.append(f"observe({block.last}, 'a branch', ({_name(block.condition)}, {target}))")
    lines.append(f"return {_name(block.condition)}, {target}")
    # The text is made of numbers and registers' names alone.
    exec("def run(registers, read, write, observe):\n " + "\n ".join(lines), scope)
    return Translated(block, scope["run"])


def _name(value: Value) -> str:
    return f"({value:#x})" if isinstance(value, int) else f"t{value.serial}"


def _assignments(memos: Iterable[Memo], scope: dict[str, Any]) -> list[str]:
    return [f"{_name(memo.term)} = {_expression(memo.term, scope)}" for memo in memos]


def _expression(term: Term, scope: dict[str, Any]) -> str:
    args, detail = list(map(_name, term.args)), term.detail
    match term.op:
        case Op.SUM:
            parts = (
                arg if weight == 1 else f"{weight} * {arg}"
                for weight, arg in zip(detail[1], args, strict=True)
            )
            return " + ".join([*parts, *([_name(detail[0])] if detail[0] else [])])
        case Op.PACK:
            parts = (f"{arg} << {offset}" for offset, arg in zip(detail[1], args, strict=True))
            return " | ".join([*parts, *([_name(detail[0])] if detail[0] else [])])
        case Op.SLICE:
            shifted = f"{args[0]} >> {detail[0]}" if detail[0] else args[0]
            return shifted if detail[1] is None else f"{shifted} & {(1 << detail[1]) - 1:#x}"
        case Op.SIGNED:
            half = 1 << detail - 1
            return f"({args[0]} + {half} & {2 * half - 1}) - {half}"
        case Op.IS_ZERO:
            return f"0 if {args[0]} else 1"
        case Op.SELECT:
            return f"{args[1]} if {args[0]} else {args[2]}"
        case Op.QUOTIENT:
            return f"{args[0]} // {detail}"
        case Op.APPLY:
            scope[f"f{term.serial}"] = detail.compute
            return f"f{term.serial}({', '.join(args)})"
    return {Op.PRODUCT: " * ", Op.AND: " & ", Op.OR: " | ", Op.XOR: " ^ "}[term.op].join(args)
