"""`@example(...)`: inputs for the search for a timing leak to start from. No proof reads them."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from burnish.contract import syntax
from burnish.contract.namespace import Namespace
from burnish.contract.signature import Buffer, Signature


class Output(NamedTuple):
    """What another function leaves in one of its buffers, when it is run on its own first example."""

    function: str
    parameter: str


Example: TypeAlias = Mapping[str, int | tuple[int, ...] | Output]


def read_examples(definition: ast.FunctionDef, signature: Signature, namespace: Namespace) -> list[Example]:
    calls = [node for node in definition.decorator_list if syntax.called(node) == "example"]
    return [_example(call, signature, namespace) for call in calls if isinstance(call, ast.Call)]


def _example(call: ast.Call, signature: Signature, namespace: Namespace) -> Example:
    error = namespace.checker.error
    types = {"result": signature.result} if signature.external and signature.result else {}
    known = types | {parameter.name: parameter.type for parameter in signature.parameters}
    if call.args or not call.keywords:
        raise error("an example gives values by name, as in @example(n=32)", call)
    example: dict[str, int | tuple[int, ...] | Output] = {}
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg not in known:
            raise error(f"{signature.name} has no parameter {keyword.arg}", call)
        match keyword.value:
            case ast.Attribute(ast.Name(function), parameter):
                owner = namespace.contracts.get(function)
                parameters = owner.module.signatures[function].parameters if owner else ()
                if not any(p.name == parameter and isinstance(p.type, Buffer) for p in parameters):
                    raise error(f"no contract of {function} with a buffer {parameter} is known here", call)
                example[keyword.arg] = Output(function, parameter)
            case node:
                value = example[keyword.arg] = namespace.numbers(node)
                if isinstance(value, tuple) and not isinstance(known[keyword.arg], Buffer):
                    raise error(f"{keyword.arg} takes a number, not a list", call)
                if isinstance(value, int) and isinstance(known[keyword.arg], Buffer) and value:
                    raise error(f"{keyword.arg} takes a list, or 0 for a null pointer", call)
    return example
