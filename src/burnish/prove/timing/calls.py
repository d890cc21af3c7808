"""What contracts say happens at calls and at labels."""

from __future__ import annotations

from collections.abc import Mapping

from burnish.binary import Image
from burnish.contract import Contract, Direction, IntegerType, Span
from burnish.errors import UnsupportedError
from burnish.execute.program import Target
from burnish.isa import Reference
from burnish.prove.timing import convention
from burnish.prove.timing.binding import Binding
from burnish.prove.timing.findings import Findings, ObstacleError
from burnish.prove.timing.libc import BUILTINS, Builtin
from burnish.prove.timing.state import State
from burnish.prove.timing.words import unknown


class Calls:
    def __init__(self, image: Image, contracts: Mapping[str, Contract], findings: Findings) -> None:
        self._contracts = contracts
        self._findings = findings
        self._internal = {
            image.symbols[name].address: c for name, c in contracts.items() if name in image.symbols
        }

    def as_assumed(self, target: Target) -> Target:
        """A function of the image that is `@external` is treated as one outside it."""
        contract = self._internal.get(target) if isinstance(target, int) else None
        return Reference(contract.signature.name) if contract and contract.signature.external else target

    def adds_to(self, target: Target) -> bool:
        """Whether its contract declassifies or bounds anything when it returns."""
        contract = self._internal.get(target) if isinstance(target, int) else None
        return contract is not None and (contract.declassifies or contract.result_bound is not None)

    def external(self, target: Reference, before: State, site: int, depth: int) -> State | None:
        """The state after a function outside the image has returned, if it does."""
        name = target.symbol
        contract = self._contracts.get(name)
        if target.addend or not (contract or name in BUILTINS):
            raise ObstacleError(f"{target} is external and has no contract", site)
        if contract and not contract.signature.external:
            raise ObstacleError(f"{name} is not in this file; @external would assume its contract", site)
        self._findings.require_public(before.stack_pointer, f"the stack pointer of {name}", site)
        after = (
            self._contracted(contract, before, site)
            if contract
            else self._builtin(name, BUILTINS[name], before, site)
        )
        if after and convention.link(before) != convention.return_address(depth, before):
            raise ObstacleError(f"cannot tell where {name} returns to", site)
        return after

    def after_internal(self, entry: int, before: State, after: State) -> State:
        """The code of a callee says what is secret. Its contract can only declassify, and bound."""
        contract = self._internal.get(entry)
        if contract is None:
            return after
        if contract.signature.result and contract.result_declassified:
            _publish_result(after, contract.signature.result)
        if not (contract.result_bound or contract.declassifies_memory):
            return after
        try:
            binding = Binding(contract, before)
        except UnsupportedError:
            return after
        binding.publish((span for region in binding.regions.values() for span in region.declassified), after)
        if contract.result_bound:
            whole, register = Span(contract.result_bound), convention.result_register(after)
            address = binding.address(whole)
            if after.registers[register] == address:
                after.registers[register] = after.array_at(address, binding.extent(whole)[1])
        return after

    def _builtin(self, name: str, builtin: Builtin, before: State, site: int) -> State | None:
        for index in builtin.public:
            self._findings.require_public(
                convention.argument(before, index), f"argument {index + 1} of {name}", site
            )
        for address, size in builtin.inspected(before):
            self._findings.require_public(before.byte_at(address, size), f"what {name} looks at", site)
        if builtin.effect is None:
            return None
        after = before.copy()
        builtin.effect(before, after)
        convention.leave(after, len(builtin.public), name)
        if builtin.result:
            after.registers[convention.result_register(after)] = builtin.result(after, before)
        return after

    def _contracted(self, contract: Contract, before: State, site: int) -> State:
        signature, binding = contract.signature, Binding(contract, before)
        self._check_inputs(contract, binding, before, site)
        after = before.copy()
        after.forget_variables()
        _write_outputs(contract, binding, before, after)
        convention.leave(after, len(signature.parameters), signature.name)
        if signature.result:
            register = convention.result_register(after)
            bits = after.architecture.bank_of(register).bits
            after.registers[register] = unknown(bits, f"the result of {signature.name}")
            if signature.result_public or contract.result_declassified:
                _publish_result(after, signature.result)
        return after

    def _check_inputs(self, contract: Contract, binding: Binding, state: State, site: int) -> None:
        """The callee's time may depend on addresses and sizes, and on whatever its contract calls public."""
        callee, require_public = contract.signature.name, self._findings.require_public
        for parameter in contract.signature.parameters:
            is_size = parameter.name in contract.size_parameters
            if parameter.public or is_size or not isinstance(parameter.type, IntegerType):
                require_public(
                    binding.arguments[parameter.name], f"argument {parameter.name} of {callee}", site
                )
        for region in binding.regions.values():
            for span in region.public if region.direction is not Direction.OUT else ():
                byte = state.byte_at(binding.address(span), binding.extent(span)[1])
                require_public(byte, f"what {callee} takes as public in {region.name}", site)


def _write_outputs(contract: Contract, binding: Binding, before: State, after: State) -> None:
    copies = contract.copies(binding.scalars)
    for name, region in binding.regions.items():
        if region.direction is Direction.IN:
            continue
        whole, public = Span(name), (*region.public, *region.declassified)
        if not any(copy.target.region == name and binding.is_whole(copy.target) for copy in copies):
            source = "" if any(map(binding.is_whole, public)) else f"{name} of {contract.signature.name}"
            after.fill(binding.address(whole), *binding.extent(whole), unknown(8, source))
    for copy in copies:
        after.transfer(
            binding.address(copy.target), binding.address(copy.source), *binding.extent(copy.target), before
        )
    for region in binding.regions.values():
        binding.publish((*region.public, *region.declassified), after)


def _publish_result(state: State, result: IntegerType) -> None:
    """Under a convention that widens, the bits above it are copies of its own."""
    bits = state.architecture.address_bits if state.architecture.abi.widens else result.bits
    convention.publish_register(state, convention.result_register(state), bits)
