"""A function's blocks in an order that finishes each loop before what follows it.

This is the weak topological order of Bourdoncle: strongly connected components, split again without
their heads. It needs no loop to be well nested.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from burnish.errors import UnsupportedError
from burnish.execute.program import Program
from burnish.isa import Flow
from burnish.prove.timing.repeats import repeated_copy_at

Graph: TypeAlias = Mapping[int, Sequence[int]]


class Loop(NamedTuple):
    head: int
    body: list[int | Loop]
    members: frozenset[int]
    # The blocks outside it that it may go on to.
    exits: frozenset[int]


class Outline(NamedTuple):
    starts: frozenset[int]
    order: list[int | Loop]


def outline_of(program: Program, entry: int, marks: Container[int]) -> Outline:
    """Each of the `marks` starts a block."""
    successors: dict[int, list[int]] = {}
    starts, pending = {entry}, [entry]
    while pending:
        address = pending.pop()
        if address not in successors:
            successors[address], ends_block = _successors(program, address)
            pending += successors[address]
            starts.update(successors[address] if ends_block else ())
            # Unless it starts a block, an instruction that cannot be read would hide the ones before it.
            if address in marks or not (ends_block or successors[address]):
                starts.add(address)
    graph = {}
    for start in starts:
        after = successors[start]
        while len(after) == 1 and after[0] not in starts:
            after = successors[after[0]]
        graph[start] = after
    return Outline(frozenset(starts), _ordered(graph, [entry], starts))


def _successors(program: Program, address: int) -> tuple[list[int], bool]:
    try:
        step = program.step_at(address)
    except UnsupportedError:
        # Anything else is reported if a path reaches it.
        copy = repeated_copy_at(program.image, address)
        return [copy.following] if copy else [], False
    flow, target = step.effects.flow, step.effects.target
    onward = [step.following] if flow in (Flow.NEXT, Flow.BRANCH, Flow.CALL) else []
    if flow in (Flow.BRANCH, Flow.JUMP) and target is not None and not target.symbol:
        onward.append(target.addend)
    return onward, flow is not Flow.NEXT


def _ordered(graph: Graph, roots: Iterable[int], allowed: Container[int]) -> list[int | Loop]:
    order: list[int | Loop] = []
    for head, *others in reversed(list(_components(graph, roots, allowed))):
        if others or head in graph[head]:
            members = frozenset((head, *others))
            exits = frozenset(after for member in members for after in graph[member]) - members
            order.append(Loop(head, _ordered(graph, graph[head], set(others)), members, exits))
        else:
            order.append(head)
    return order


def _components(graph: Graph, roots: Iterable[int], allowed: Container[int]) -> Iterator[list[int]]:
    """Strongly connected components by the path-based method: the last first, each from its entry on."""
    position: dict[int, int] = {}
    finished: set[int] = set()
    unassigned: list[int] = []
    boundaries: list[int] = []
    path: list[tuple[int | None, Iterator[int]]] = [(None, iter(roots))]
    while path:
        node, onward = path[-1]
        following = next((n for n in onward if n in allowed and n not in finished), None)
        if following is None:
            path.pop()
            if node is not None and boundaries[-1] == position[node]:
                component = unassigned[boundaries.pop() :]
                del unassigned[position[node] :]
                finished.update(component)
                yield component
        elif following in position:
            while boundaries[-1] > position[following]:
                boundaries.pop()
        else:
            position[following] = len(unassigned)
            boundaries.append(len(unassigned))
            unassigned.append(following)
            path.append((following, iter(graph[following])))
