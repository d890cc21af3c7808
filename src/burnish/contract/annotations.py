"""Read a signature from a `def`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from burnish.contract.signature import (
    BYTE,
    INTEGER_TYPES,
    Buffer,
    Direction,
    IntegerType,
    Parameter,
    Signature,
)
from burnish.contract.syntax import CLAUSES, bindings, called, label_of, register_of
from burnish.errors import InputError, Location

DIRECTIONS = {direction.value: direction for direction in Direction}


def is_signature(definition: ast.FunctionDef) -> bool:
    """A helper returns a value. So may one nested in a contract, which does not make the contract one."""
    pending: list[ast.AST] = list(definition.body)
    returns = has_clauses = False
    while pending:
        node = pending.pop()
        returns |= isinstance(node, ast.Return)
        has_clauses |= _clause_name(node) is not None
        if not isinstance(node, ast.FunctionDef):
            pending.extend(ast.iter_child_nodes(node))
    annotated = definition.returns is not None or any(
        argument.annotation for argument in definition.args.args
    )
    return (
        has_clauses
        or bool(definition.decorator_list)
        or (not returns and (annotated or not definition.args.args))
    )


def read_signature(definition: ast.FunctionDef, path: str, declared: Callable[[str], bool]) -> Signature:
    """`declared` says whether the file may define or import a name."""
    return _Reader(path, declared).signature(definition)


def _clause_name(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name)) if name in CLAUSES:
            return name
    return None


class _Reader:
    def __init__(self, path: str, declared: Callable[[str], bool]) -> None:
        self._path = path
        self._declared = declared
        self._parameters: dict[str, Parameter] = {}

    def signature(self, definition: ast.FunctionDef) -> Signature:
        arguments = definition.args
        if (
            arguments.posonlyargs
            or arguments.kwonlyargs
            or arguments.vararg
            or arguments.kwarg
            or arguments.defaults
        ):
            raise self._error("parameters are as in C: no defaults, `*` or `/`", definition)
        for argument in arguments.args:
            if argument.arg in self._parameters:
                raise self._error(f"two parameters are named {argument.arg}", argument)
            self._parameters[argument.arg] = self._parameter(argument)
        self._check_clauses(definition)
        for statement in definition.body:
            if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
                self._read_alignment(statement.value)
        return Signature(
            name=definition.name,
            parameters=tuple(self._parameters.values()),
            result=self._result(definition.returns),
            may_alias=self._alias_groups(definition),
            labels=_labels_in(definition),
            location=Location(self._path, definition.lineno),
            result_public=definition.returns is not None and unwrap_public(definition.returns)[1],
            external=self._is_external(definition),
        )

    def _is_external(self, definition: ast.FunctionDef) -> bool:
        decorators = [node for node in definition.decorator_list if called(node) != "example"]
        for decorator in decorators:
            if not (isinstance(decorator, ast.Name) and decorator.id == "external"):
                raise self._error("the only decorators are @external and @example(...)", decorator)
        return bool(decorators)

    def _parameter(self, argument: ast.arg) -> Parameter:
        if argument.annotation is None:
            raise self._error(f"parameter {argument.arg} needs a type, such as u64 or In[u64, 4]", argument)
        annotation, public = unwrap_public(argument.annotation)
        match annotation:
            case ast.Subscript(ast.Name(name), ast.Tuple([element, count])) if name in DIRECTIONS:
                element, public_elements = unwrap_public(element)
                if (
                    isinstance(element, ast.Name)
                    and element.id not in INTEGER_TYPES
                    and self._declared(element.id)
                ):
                    buffer = Buffer(DIRECTIONS[name], BYTE, count, struct=element.id)
                else:
                    buffer = Buffer(DIRECTIONS[name], self._integer(element), count)
                return Parameter(argument.arg, buffer, public or public_elements)
            case ast.Subscript(ast.Name(name)) | ast.Name(name) if name in DIRECTIONS:
                raise self._error(
                    f"{name} takes an element type and a count, as in {name}[u64, 4]", annotation
                )
            case ast.Subscript(ast.Name(name)):
                raise self._error(f"unknown type {name}[...]; buffers are In, Out or InOut", annotation)
        return Parameter(argument.arg, self._integer(annotation), public)

    def _result(self, annotation: ast.expr | None) -> IntegerType | None:
        if annotation is None or (isinstance(annotation, ast.Constant) and annotation.value is None):
            return None
        return self._integer(unwrap_public(annotation)[0])

    def _integer(self, annotation: ast.expr) -> IntegerType:
        if isinstance(annotation, ast.Name) and annotation.id in INTEGER_TYPES:
            return INTEGER_TYPES[annotation.id]
        found = f", not {annotation.id}" if isinstance(annotation, ast.Name) else ""
        raise self._error(f"expected an integer type (u8 to u64, or i8 to i64){found}", annotation)

    def _check_clauses(self, definition: ast.FunctionDef) -> None:
        """A misspelt or mistyped `may_alias` would silently make buffers disjoint."""
        called = {node.func for node in ast.walk(definition) if isinstance(node, ast.Call)}
        nested = bindings(definition.body)
        for node in ast.walk(definition):
            match node:
                case ast.Name("may_alias") if node not in called:
                    raise self._error("may_alias names buffers, as in may_alias(z, x)", node)
                case ast.Expr(ast.Call(ast.Attribute())):
                    pass
                case ast.Expr(ast.Call(ast.Name(name))) if name in nested or self._declared(name):
                    pass
                case ast.Expr(ast.Call(ast.Name(name))) if name not in CLAUSES:
                    raise self._error(f"unknown clause {name}; the choices are: {', '.join(CLAUSES)}", node)
                case ast.Expr(value) if not (_clause_name(value) or isinstance(value, ast.Constant)):
                    raise self._error("this expression states nothing; put it in requires or ensures", node)

    def _read_alignment(self, clause: ast.Call) -> None:
        if (
            _clause_name(clause) == "requires"
            and len(clause.args) == 1
            and isinstance(clause.args[0], ast.Call)
        ):
            clause = clause.args[0]
        if _clause_name(clause) != "aligned":
            return
        if len(clause.args) != 2 or clause.keywords:
            raise self._error("aligned takes a buffer and a number of bytes, as in aligned(p, 32)", clause)
        parameter, buffer = self._buffer(clause.args[0], "aligned")
        aligned = replace(buffer, alignments=(*buffer.alignments, clause.args[1]))
        self._parameters[parameter.name] = replace(parameter, type=aligned)

    def _alias_groups(self, definition: ast.FunctionDef) -> tuple[frozenset[str], ...]:
        """One under a condition counts too: to assume that buffers may meet is always safe."""
        groups = []
        for node in ast.walk(definition):
            if isinstance(node, ast.Call) and _clause_name(node) == "may_alias":
                group = frozenset(self._buffer(argument, "may_alias")[0].name for argument in node.args)
                if len(group) < 2 or node.keywords:
                    raise self._error("may_alias names two or more buffers, as in may_alias(z, x)", node)
                groups.append(group)
        return tuple(groups)

    def _buffer(self, node: ast.expr, clause: str) -> tuple[Parameter, Buffer]:
        if not isinstance(node, ast.Name):
            raise self._error(f"{clause} takes a buffer by its name", node)
        parameter = self._parameters.get(node.id)
        if parameter is None or not isinstance(parameter.type, Buffer):
            raise self._error(f"{clause} names {node.id}, which is not a buffer of this function", node)
        return parameter, parameter.type

    def _error(self, message: str, node: ast.expr | ast.stmt | ast.arg) -> InputError:
        return InputError(message, Location(self._path, node.lineno))


def unwrap_public(annotation: ast.expr) -> tuple[ast.expr, bool]:
    match annotation:
        case ast.Subscript(ast.Name("Public"), inner):
            return inner, True
    return annotation, False


def _labels_in(definition: ast.FunctionDef) -> frozenset[str]:
    calls = (node for node in ast.walk(definition) if isinstance(node, ast.Call))
    return frozenset(filter(None, (label_of(call) for call in calls if not register_of(call))))
