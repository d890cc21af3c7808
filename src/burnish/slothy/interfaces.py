"""What SLOTHY's options and tags say about a function: its outputs, and which pointers stay apart.

Two accesses go through *different pointers* if their addresses come from different registers at the start
of the function or snippet. Registers made from one argument are one pointer, and a pointer that was loaded
from memory may be any. The optimizer and the proof are given the same interface.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from string import digits

from burnish.contract import Interface, Signature, interface_of
from burnish.errors import InputError
from burnish.execute.origins import CALLER, VARIABLES
from burnish.isa import Flow, is_symbolic
from burnish.optimize.listing import Entry
from burnish.optimize.liveness import all_registers, kept_by_calls, live_before
from burnish.optimize.memory import accesses_in
from burnish.optimize.project import Project
from burnish.optimize.tags import tags_of
from burnish.slothy.config import Config
from burnish.slothy.reading import Reading, project_of

NO_ALIASING = "Assumes, as SLOTHY does, that untagged accesses through different pointers do not alias."
# In SLOTHY's lists of registers, these stand for the flags and for the names in tags.
_PSEUDO_REGISTER = re.compile(r"flags|hint_\w+")


def real_registers(names: Sequence[str]) -> list[str]:
    return [name for name in names if not _PSEUDO_REGISTER.fullmatch(name)]


def _is_amid(index: int, selected: set[int]) -> bool:
    return index - 1 in selected and index + 1 in selected


class Interfaces:
    def __init__(
        self,
        reading: Reading,
        selected: set[int],
        config: Config,
        signatures: Mapping[str, Signature],
        reserved: frozenset[str],
        homes: Mapping[str, str],
        *,
        in_loops: bool,
    ) -> None:
        self._reading = reading
        self._signatures = signatures
        self._architecture = architecture = reading.source.settings.architecture
        self._follows_tags = not config.get("ignore_tags", False)
        entries = project_of(reading.source).entries
        self._code = [entry for entry in entries if entry.is_instruction]
        # SLOTHY reads RV32 and RV64 alike. On RV64, half a return address does not lead to the caller.
        self._is_for_32_bits = any(
            e.instruction.mnemonic == "sw" and "ra" in e.reads for e in self._code
        ) and all(e.instruction.mnemonic not in ("ld", "sd") for e in self._code)
        # A later command may name any label, so each keeps its place. Only a loop's inner ones give way.
        labels = (entry.statement for entry in entries if entry.is_label)
        self._labels = frozenset(s.name for s in labels if not (in_loops and _is_amid(s.index, selected)))
        self._chosen = [entry for entry in self._code if entry.statement.index in selected]
        inputs = {name for name in live_before(self._chosen, ()) if not is_symbolic(name)}
        self._outputs = set(self._declared_outputs(config, homes))
        if config.get("inputs_are_outputs", False):
            self._outputs |= inputs - {architecture.abi.stack_pointer}
        self._scratch = self._find_scratch("outputs" in config.values) - reserved - self._outputs - inputs
        general = architecture.bank_of(architecture.abi.integer_arguments[0]).registers
        pointers = {*general, *CALLER, *VARIABLES} - {architecture.abi.stack_pointer}
        self._apart = frozenset(map(frozenset, combinations(pointers, 2)))
        self._tied: dict[str, set[frozenset[str]]] = defaultdict(set)
        if self._follows_tags:
            self._tie_tagged_pointers()

    def of(self, name: str) -> Interface:
        """A contract in the source knows better than the assumption."""
        interface = interface_of(self._architecture, self._signatures.get(name), no_alias=False)
        if name in self._reading.resumptions or self._is_for_32_bits:
            link, bits = self._architecture.abi.link_register, self._architecture.address_bits
            results = {**interface.results, **({link: bits} if link else {})}
            interface = replace(interface, results=results, starts_midway=True)
        if name not in self._reading.resumptions and name not in self._signatures:
            interface = replace(interface, disjoint_pairs=self._apart - self._tied[name])
        outputs = {register: self._architecture.bank_of(register).bits for register in sorted(self._outputs)}
        results = {**interface.results, **outputs}
        return replace(
            interface,
            results=results,
            labels=interface.labels | self._labels,
            scratch=self._scratch,
            follows_tags=self._follows_tags,
        )

    @property
    def assumptions(self) -> list[str]:
        lines = [NO_ALIASING]
        if tied := sorted({" and ".join(sorted(pair)) for pairs in self._tied.values() for pair in pairs}):
            lines.append(f"Tags say that these may meet: {'; '.join(tied)}.")
        if self._is_for_32_bits:
            lines.append("This looks like RV32 code. It is proved as RV64 runs it, up to its return.")
        if self._scratch:
            lines.append(f"Assumes that nothing afterwards reads: {self._in_ranges(self._scratch)}.")
        return lines

    def _declared_outputs(self, config: Config, homes: Mapping[str, str]) -> Iterator[str]:
        aliases = {
            found[1]: found[2]
            for statement in self._reading.source.statements
            if (found := re.fullmatch(r"(\S+)\s+\.req\s+(\S+)", statement.text))
        }
        for name in config.get("outputs", list[str]()):
            if name == "flags":
                yield from (flag for flag, bits in self._architecture.register_bits.items() if bits == 1)
            elif real_registers([name]):
                spelling = name
                for _ in aliases:
                    spelling = aliases.get(spelling, spelling)
                register = homes.get(name) or self._architecture.register_named(spelling)
                if register is None or is_symbolic(register):
                    raise InputError(f"outputs: '{name}' is not a register")
                yield register

    def _find_scratch(self, has_outputs: bool) -> frozenset[str]:
        """Code that has no ABI may use the caller-saved registers that the file never names.

        If it declares its outputs, it may also use its temporaries.
        """
        architecture, reading = self._architecture, self._reading
        is_whole = not any(statement.unsupported for statement in reading.source.statements)
        if reading.source.exported or reading.leaves_at_gaps or not is_whole:
            return frozenset()
        named = {register for entry in self._code for register in (*entry.reads, *entry.writes)}
        scratch = all_registers(architecture) - named - kept_by_calls(architecture)
        scratch -= {architecture.abi.link_register}
        if has_outputs:
            scratch |= self._temporaries()
        if any(entry.effects.flow is Flow.RETURN for entry in self._code):
            scratch -= architecture.abi.results.keys() | kept_by_calls(architecture)
        # A low-overhead loop is pipelined only if its prologue may compare the count.
        if any(entry.is_branch and entry.counted_down() for entry in self._chosen):
            return frozenset(scratch)
        return frozenset(name for name in scratch if architecture.bank_of(name).bits > 1)

    def _temporaries(self) -> set[str]:
        """A result that nothing reads is an output, even if it was not declared."""
        chosen = set(self._chosen)
        unread: set[str] = set()
        written: set[str] = set()
        for entry in self._code:
            unread = unread.difference(entry.reads).union(entry.writes)
            written = written.union(entry.writes) if entry in chosen else written.difference(entry.writes)
        return {name for name in written - unread if not is_symbolic(name)}

    def _tie_tagged_pointers(self) -> None:
        """Pointers through which one name is written and then read or written are not different ones."""
        if not any(tags_of(entry) for entry in self._code):
            return
        project = Project(self._reading.source, self.of, frozenset())
        analysis = project.analyse(project.entries)
        for function in project.functions:
            origins: dict[tuple[str, str], set[str]] = defaultdict(set)
            for block in analysis.graph.reachable(analysis.graph.by_label[function.name], through_calls=True):
                surroundings = analysis.surroundings(block)
                # A second pass shows the pointers that a loop hands on to its next one.
                code: list[Entry] = block.code * (2 if block.is_loop else 1)
                for access in accesses_in(code, surroundings):
                    for tag, name in tags_of(code[access.operation]):
                        origins[tag, name] |= access.origins
            for (tag, name), written in list(origins.items()):
                others = origins["reads", name] | written if tag == "writes" else ()
                self._tied[function.name] |= self._apart & set(map(frozenset, product(written, others)))

    def _in_ranges(self, registers: frozenset[str]) -> str:
        runs: list[list[str]] = []
        for bank in self._architecture.banks:
            for previous, name in zip((None, *bank.registers), bank.registers, strict=False):
                if name in registers:
                    continues = previous in registers and (previous or "").rstrip(digits) == name.rstrip(
                        digits
                    )
                    runs += [] if continues else [[]]
                    runs[-1].append(name)
        return ", ".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
