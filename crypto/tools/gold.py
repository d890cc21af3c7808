"""Whether a contract's `ensures` are of the kind that makes a kernel Gold. Bounds alone are not."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable

from burnish.contract import Buffer, Contract, Direction

# Buffers by these names are room to work in.
SCRATCH = ("scratch", "work")
# Its bounds leave room for one result, a quotient rounded down.
FIXED_BY_BOUNDS = ("burnish_25519_transform",)


def is_gold(contract: Contract) -> bool:
    is_fixed = contract.signature.name in FIXED_BY_BOUNDS or set(untied_outputs(contract)) <= set(SCRATCH)
    return contract.has_ensures and is_fixed


def untied_outputs(contract: Contract) -> list[str]:
    """The outputs that are in no `ensures` with an equation. Whether that is the right one, people judge."""
    signature, tree = contract.signature, ast.parse(contract.text)
    definitions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    (own,) = (node for node in definitions if node.name == signature.name)
    meanings: dict[str, list[ast.AST]] = defaultdict(list)
    for node in ast.walk(own):
        if isinstance(node, ast.Assign | ast.For):
            targets, value = (
                (node.targets, node.value) if isinstance(node, ast.Assign) else ([node.target], node.iter)
            )
            for name in _names(targets):
                meanings[name].append(value)
    helpers: dict[str, list[ast.AST]] = {node.name: [node] for node in definitions if node is not own}
    tied: set[str] = set()
    for call in ast.walk(own):
        if isinstance(call, ast.Call) and _names([call.func]) == {"ensures"}:
            for claim in _conjuncts(call.args[0]):
                if any(map(_is_equation, _reached(claim, meanings | helpers))):
                    tied |= _names(_reached(claim, meanings))
    buffers = [
        p.name
        for p in signature.parameters
        if isinstance(p.type, Buffer) and p.type.direction is not Direction.IN
    ]
    return [name for name in [*buffers, *(["result"] if signature.result else [])] if name not in tied]


def _conjuncts(claim: ast.expr) -> list[ast.expr]:
    is_conjunction = isinstance(claim, ast.BoolOp) and isinstance(claim.op, ast.And)
    return claim.values if isinstance(claim, ast.BoolOp) and is_conjunction else [claim]


def _names(roots: Iterable[ast.AST]) -> set[str]:
    return {node.id for root in roots for node in ast.walk(root) if isinstance(node, ast.Name)}


def _reached(claim: ast.AST, meanings: dict[str, list[ast.AST]]) -> list[ast.AST]:
    reached, seen = [claim], set[str]()
    for root in reached:
        new = _names([root]) - seen
        seen |= new
        reached += [meaning for name in new for meaning in meanings.get(name, ())]
    return reached


def _is_equation(root: ast.AST) -> bool:
    return any(isinstance(node, ast.Eq) for node in ast.walk(root))
