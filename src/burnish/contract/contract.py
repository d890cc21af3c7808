"""A function's contract, type-checked and ready to evaluate on numbers or on terms."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from burnish.contract import syntax
from burnish.contract.bundle import bundled, unbundled
from burnish.contract.clausecheck import check_contract, phase_of
from burnish.contract.clauses import Evaluation, compile_phase
from burnish.contract.examples import read_examples
from burnish.contract.expressions import Code, Scope
from burnish.contract.layout import Array, Struct, decode
from burnish.contract.model import Clause, Copy, Environment, MachineView, Region, Release, Span
from burnish.contract.module import read_contract_file, read_contracts, read_embedded
from burnish.contract.namespace import Linker, Namespace, find_file
from burnish.contract.phases import ENSURES, REQUIRES, Phase
from burnish.contract.regions import Regions, element_type
from burnish.contract.run import located
from burnish.contract.signature import Buffer, Direction, IntegerType
from burnish.contract.unbounded import Conditions, OpenBuffer
from burnish.contract.values import Items, Unavailable
from burnish.deadline import Deadline
from burnish.errors import InputError, Location, UnsupportedError
from burnish.term import Value

_NEVER = Deadline()


def load_contracts(
    contract_path: str | None,
    assembly_paths: Sequence[str],
    deadline: Deadline = _NEVER,
    address_bits: int = 64,
) -> dict[str, Contract]:
    """The contract file wins over the comments. The deadline also bounds every later evaluation."""
    read_contracts(contract_path, assembly_paths)
    modules = [read_embedded(path) for path in reversed(assembly_paths)]
    if contract_path is not None:
        modules.append(read_contract_file(contract_path))
    linker = Linker(find_file, deadline, address_bits // 8)
    return {name: each for module in modules for name, each in _contracts(Namespace(module, linker)).items()}


def parse_contracts(
    text: str, path: str, deadline: Deadline = _NEVER, address_bits: int = 64
) -> dict[str, Contract]:
    """The contracts in a `Contract.text`. `path` only names it in messages."""
    module, find = unbundled(text, path)
    return _contracts(Namespace(module, Linker(find, deadline, address_bits // 8)))


def _contracts(namespace: Namespace) -> dict[str, Contract]:
    return {name: Contract(name, owner) for name, owner in namespace.contracts.items()}


class Contract:
    """Clauses that are known to hold are left out, and none follows one that is known to fail."""

    def __init__(self, function: str, namespace: Namespace) -> None:
        self.signature = signature = namespace.module.signatures[function]
        self._namespace = namespace
        self._definition = definition = namespace.module.definitions[function]
        self._buffers = {p.name: p.type for p in signature.parameters if isinstance(p.type, Buffer)}
        self._code: dict[tuple[Phase, bool], Code] = {}
        with located(signature.location):
            self.notes = check_contract(
                definition, signature, namespace.checker, lambda node: namespace.integer(node, {})
            )
            self._check_places()
            self.examples = read_examples(definition, signature, namespace)

    @cached_property
    def text(self) -> str:
        with located(self.signature.location):
            return bundled(self._namespace, self.signature.name)

    @property
    def has_ensures(self) -> bool:
        return any(map(ENSURES.owns, syntax.own_nodes(self._body)))

    @property
    def has_requires(self) -> bool:
        return any(map(REQUIRES.owns, syntax.own_nodes(self._body)))

    @cached_property
    def size_parameters(self) -> tuple[str, ...]:
        """The parameters that a count depends on."""
        used = syntax.mentioned(buffer.count for buffer in self._buffers.values())
        return tuple(parameter.name for parameter in self.signature.parameters if parameter.name in used)

    @cached_property
    def declassifies_memory(self) -> bool:
        """Whether a call makes part of a buffer public."""
        return not all(map(self._is_result, self._arguments("declassify")))

    @cached_property
    def declassifies(self) -> bool:
        return any(self._calls("declassify"))

    @cached_property
    def result_declassified(self) -> bool:
        return any(map(self._is_result, self._arguments("declassify")))

    @cached_property
    def result_bound(self) -> str | None:
        """The buffer that `bounds` keeps accesses through the result in."""
        return next((syntax.source(call.args[1]) for call in self._calls("bounds")), None)

    def sizes(self, scalars: Mapping[str, Value]) -> dict[str, int]:
        """The number of elements in each region."""
        regions = Regions(self.signature, self._namespace, scalars).by_name.values()
        for region in regions:
            if region.count is None:
                raise UnsupportedError(f"the count of {region.name} is not known", self.signature.location)
        return {region.name: region.count or 0 for region in regions}

    def count(self, buffer: str, scalars: Mapping[str, Value]) -> Value:
        """The declared count of a buffer parameter, which may be a term."""
        return self._namespace.evaluate(self._buffers[buffer].count, scalars)

    def regions(self, scalars: Mapping[str, Value]) -> dict[str, Region]:
        """Each parameter's, in order, followed by those that it points to."""
        regions = Regions(self.signature, self._namespace, scalars)
        public = [regions.span(node) for node in self._arguments("public")]
        released = [regions.span(node) for node in self._arguments("declassify") if not self._is_result(node)]
        return {
            name: replace(
                region,
                public=(*region.public, *(span for span in public if span.region == name)),
                declassified=tuple(span for span in released if span.region == name),
            )
            for name, region in regions.by_name.items()
        }

    def copies(self, scalars: Mapping[str, Value]) -> list[Copy]:
        regions = Regions(self.signature, self._namespace, scalars)
        copies = []
        for call in self._calls("copies"):
            copy = Copy(*map(regions.span, call.args))
            where = Location(self.signature.location.file, call.lineno)
            if regions.by_name[copy.target.region].direction is Direction.IN:
                raise InputError("the target of copies comes first, and is not an In buffer", where)
            if regions.by_name[copy.source.region].direction is Direction.OUT:
                raise InputError("the source of copies comes second, and is not an Out buffer", where)
            if len({_length(copy.target), _length(copy.source)} - {None}) > 1:
                raise InputError("the target and the source of copies differ in length", where)
            target, source = map(regions.type_of, call.args)
            if target != source or not isinstance(target[0], IntegerType):
                raise InputError("the target and the source of copies hold integers of one type", where)
            copies.append(copy)
        return copies

    def releases(self, scalars: Mapping[str, Value]) -> dict[str, Release]:
        """Label -> what is declassified there."""
        regions = Regions(self.signature, self._namespace, scalars)
        places: dict[str, list[ast.expr]] = {}
        for call in self._calls("declassify"):
            if (label := syntax.label_of(call)) is not None:
                places.setdefault(label, []).extend(call.args[1:])
        return {
            label: Release(
                tuple(filter(None, map(syntax.register_of, nodes))),
                tuple(regions.span(node) for node in nodes if not syntax.register_of(node)),
            )
            for label, nodes in places.items()
        }

    def requires(self, env: Environment) -> list[Clause]:
        return self.conditions(REQUIRES, env).bounded()

    def scalar_requires(self, scalars: Mapping[str, Value]) -> list[Clause]:
        """What `requires` says of these scalars alone. It may say more."""
        return self._evaluate(REQUIRES, Environment(scalars, {}), partial=True).found.clauses

    def ensures(self, env: Environment) -> list[Clause]:
        return self.conditions(ENSURES, env).bounded()

    def at_label(self, label: str, env: Environment, machine: MachineView) -> list[Clause]:
        """The conditions of an invariant or a cut. `env.exit` is the current content of the buffers."""
        return self.conditions(phase_of(self.notes[label]), env, machine).bounded()

    def conditions(self, phase: Phase, env: Environment, machine: MachineView | None = None) -> Conditions:
        """All that a phase states, also about buffers whose count is unknown."""
        return self._evaluate(phase, env, machine).found

    def measure(self, label: str, env: Environment, machine: MachineView) -> Value | None:
        """What `decreases` gives."""
        return self._values_at(label, env, machine).measure

    def ghosts(self, label: str, env: Environment, machine: MachineView) -> dict[str, Value]:
        """The ghosts that are defined at this label."""
        return self._values_at(label, env, machine).ghosts

    def _values_at(self, label: str, env: Environment, machine: MachineView) -> Evaluation:
        evaluation = self._evaluate(phase_of(self.notes[label]), env, machine, conditions=False)
        for clause in evaluation.found.bounded():
            raise UnsupportedError("a ghost or a measure must have a value in every state", clause.location)
        return evaluation

    def _evaluate(
        self,
        phase: Phase,
        env: Environment,
        machine: MachineView | None = None,
        *,
        conditions: bool = True,
        partial: bool = False,
    ) -> Evaluation:
        scope = self._scope(phase, env)
        if (phase, conditions) not in self._code:
            with located(self.signature.location):
                context = self._namespace.context.binding(scope)
                self._code[phase, conditions] = compile_phase(
                    phase.needed(self._body), phase, context, conditions
                )
        evaluation = Evaluation(self._namespace.deadline, machine, env.read, partial)
        evaluation.split, evaluation.histories = env.split, env.histories
        evaluation.perform(self._code[phase, conditions], scope, self.signature.location)
        return evaluation

    @cached_property
    def _body(self) -> list[ast.stmt]:
        """The statements, with what each `copies` says about values as an `ensures`."""
        body = list(self._definition.body)
        for call in self._calls("copies"):
            target, source = map(syntax.source, call.args)
            root = next(name for name in self._buffers if source.split("[")[0].split(".")[0] == name)
            clause = ast.parse(f"ensures({target} == old({root}){source.removeprefix(root)})")
            body += ast.increment_lineno(clause, call.lineno - 1).body
        return body

    def _scope(self, phase: Phase, env: Environment) -> Scope:
        names = [*syntax.bindings(self._body), *(parameter.name for parameter in self.signature.parameters)]
        scope: Scope = {name: Unavailable(f"{name} has no value here") for name in names}
        for name in scope.keys() & env.ghosts.keys():
            scope[name] = env.ghosts[name]
        for parameter in self.signature.parameters:
            if parameter.name in env.scalars:
                scope[parameter.name] = env.scalars[parameter.name]
        for name, buffer in self._buffers.items():
            kind = element_type(buffer, self._namespace)
            scope[name] = _content(name, buffer.direction, kind, env, phase)
            scope[syntax.entry_name(name)] = _content(name, buffer.direction, kind, env, REQUIRES)
        if self.signature.result:
            scope["result"] = Unavailable("result has no value here") if env.result is None else env.result
        return scope

    def _check_places(self) -> None:
        """As far as that can be done without sizes."""
        try:
            self.regions({})
            self.copies({})
            self.releases({})
        except UnsupportedError:
            self._namespace.deadline.check()

    def _calls(self, clause: str) -> Iterator[ast.Call]:
        clauses = filter(None, map(syntax.clause_of, self._definition.body))
        return (call for name, call in clauses if name == clause)

    def _arguments(self, clause: str) -> list[ast.expr]:
        return [node for call in self._calls(clause) if syntax.label_of(call) is None for node in call.args]

    def _is_result(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id not in self._buffers


def _content(
    name: str, direction: Direction, kind: IntegerType | Struct, env: Environment, phase: Phase
) -> Any:
    on_entry = phase == REQUIRES or (phase == ENSURES and direction is Direction.IN)
    elements = env.entry.get(name) if on_entry or name not in env.exit else env.exit[name]
    if elements is None:
        return Unavailable(f"the content of {name} is not known here")
    if isinstance(elements, OpenBuffer):
        return elements
    if isinstance(kind, IntegerType):
        return Items(elements, bits=kind.bits)
    return decode(
        Array(kind, len(elements) // kind.size),
        name,
        elements,
        lambda path, pointer: _content(path, pointer.direction, pointer.element, env, phase),
    )


def _length(span: Span) -> int | None:
    return None if span.stop is None else span.stop - span.start
