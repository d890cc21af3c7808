"""Give meaning to the top level of a file: its imports, constants, structures and helpers."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Mapping
from typing import Any

from burnish.contract import syntax
from burnish.contract.expressions import Context, compile_expression
from burnish.contract.layout import StructReader
from burnish.contract.library import PREDEFINED
from burnish.contract.module import Module, imported_file, read_contract_file
from burnish.contract.run import Run, located
from burnish.contract.sequences import known
from burnish.contract.statements import compile_block, compile_helper
from burnish.contract.typecheck import RESERVED, Checker, Fact, fact_of, fact_of_helper
from burnish.contract.values import frozen, number
from burnish.deadline import Deadline
from burnish.errors import InputError, Location
from burnish.term import Value

_MAX_IMPORT_DEPTH = 50

# From the importing module and the name after `from`, to a key that identifies the file, and its reader.
Finder = Callable[[Module, str], tuple[str, Callable[[], Module]]]


def find_file(importer: Module, name: str) -> tuple[str, Callable[[], Module]]:
    path = os.path.join(os.path.dirname(importer.path), imported_file(name))
    if not os.path.isfile(path):
        raise InputError(f"cannot import {name}: there is no file {path}")
    return os.path.realpath(path), lambda: read_contract_file(path)


class Linker:
    """Reads each imported file once."""

    def __init__(self, find: Finder, deadline: Deadline, pointer_size: int) -> None:
        self.deadline = deadline
        self.pointer_size = pointer_size
        self._find = find
        self._linked: dict[str, Namespace] = {}
        self._open: list[str] = []

    def imported(self, importer: Module, name: str) -> Namespace:
        key, read = self._find(importer, name)
        if key in self._open or len(self._open) > _MAX_IMPORT_DEPTH:
            raise InputError(f"the imports of {name} form a cycle, or go deeper than {_MAX_IMPORT_DEPTH}")
        if key not in self._linked:
            self._open.append(key)
            self._linked[key] = Namespace(read(), self)
            self._open.pop()
        return self._linked[key]


class Namespace:
    def __init__(self, module: Module, linker: Linker) -> None:
        self.module = module
        self.deadline = linker.deadline
        self._pointer_size = linker.pointer_size
        self.values: dict[str, Any] = dict(PREDEFINED)
        self.imports: dict[ast.ImportFrom, Namespace] = {}
        # For its own contracts and the imported ones, the file that defines each.
        self.contracts: dict[str, Namespace] = dict.fromkeys(module.signatures, self)
        self.context = Context(module.path, self.values)
        self._facts = {name: fact_of(value) for name, value in PREDEFINED.items()}
        self.checker = Checker(module.path, self._facts)
        self._own: list[str] = []
        self._run = Run(self.deadline)
        self._link(linker)

    def evaluate(self, node: ast.expr, scope: Mapping[str, Value]) -> Value:
        """The value of an expression that has been checked."""
        with located(Location(self.module.path, node.lineno)):
            run = Run(self.deadline)
            value = number(compile_expression(node, self.context.binding(scope))(run, dict(scope)))
            return known(value, "an expression that is not always defined") if run.hazards else value

    def integer(self, node: ast.expr, scope: Mapping[str, Value]) -> int:
        with located(Location(self.module.path, node.lineno)):
            return known(self.evaluate(node, scope), "a count")

    def numbers(self, node: ast.expr) -> int | tuple[int, ...]:
        """Checks and evaluates a constant, or a list of them."""
        with located(Location(self.module.path, node.lineno)):
            self.checker.expression(node)
            value = compile_expression(node, self.context)(Run(self.deadline), {})
            if isinstance(value, list):
                return tuple(known(number(item), "an item") for item in value)
            return known(number(value), "a constant")

    def _link(self, linker: Linker) -> None:
        """Helpers may use names that come later. Constants and structures are read in order."""
        statements = [s for s in self.module.statements if s not in self.module.definitions.values()]
        helpers = [statement for statement in statements if isinstance(statement, ast.FunctionDef)]
        steps: list[tuple[Callable[[Any], None], ast.stmt]] = [
            *((lambda node: self._import(node, linker), s) for s in statements if type(s) is ast.ImportFrom),
            *((self._declare, statement) for statement in statements),
            *((self.checker.helper, helper) for helper in helpers),
            *((self._define, statement) for statement in statements),
        ]
        for step, statement in steps:
            with located(Location(self.module.path, statement.lineno)):
                step(statement)

    def _import(self, node: ast.ImportFrom, linker: Linker) -> None:
        if node.module is None:
            raise InputError("an import names a contract file")
        dots = "." * node.level if node.level > 1 else ""
        other = self.imports[node] = linker.imported(self.module, dots + node.module)
        everything = [ast.alias(name) for name in (*other._own, *other.contracts)]
        for alias in everything if node.names[0].name == "*" else node.names:
            name = alias.asname or alias.name
            if alias.name in other._own:
                if name not in self._own or self.values[name] is not other.values[alias.name]:
                    self._claim(name, other._facts[alias.name])
                    self.values[name] = other.values[alias.name]
            elif name != alias.name or name not in other.contracts:
                raise InputError(f"{node.module} has no constant, helper or structure named {alias.name}")
            elif self.contracts.setdefault(name, other.contracts[name]) is not other.contracts[name]:
                raise InputError(f"{name} already has a contract")

    def _declare(self, node: ast.stmt) -> None:
        for name in [node.name] if isinstance(node, ast.ClassDef) else syntax.bindings([node]):
            self._claim(name, fact_of_helper(node) if isinstance(node, ast.FunctionDef) else Fact())

    def _claim(self, name: str, fact: Fact) -> None:
        if name in self._own or name in RESERVED:
            raise InputError(f"{name} is already defined")
        self._own.append(name)
        self._facts[name] = fact
        self.values.pop(name, None)

    def _define(self, node: ast.stmt) -> None:
        if isinstance(node, ast.FunctionDef):
            self.values[node.name] = compile_helper(node, self.context, nested=False)(self._run, {})
        elif isinstance(node, ast.ClassDef):
            self.values[node.name] = StructReader(
                self.checker, self.values, self.integer, self._pointer_size
            ).read(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            self.checker.statement(node)
            constants: dict[str, Any] = {}
            compile_block([node], self.context)(self._run, constants)
            for name, value in constants.items():
                self.values[name], self._facts[name] = frozen(value), fact_of(value)
