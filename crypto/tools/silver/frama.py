"""Running Frama-C, and keeping what it found for as long as nothing that it read has changed."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from silver.kernels import Kernels
from silver.plan import TARGETS, Plan, Proof, SilverError

Findings = dict[str, Any]

# Only a safety net: solvers are limited in steps, so that the verdict does not depend on the machine.
MOST_SECONDS = 3600
RARE_COLLECTIONS = "s=2M,o=300"
KERNEL_OPTIONS = [
    *("-c11", "-warn-invalid-pointer", "-asm-contracts-auto-validate", "-no-unicode"),
    *("-kernel-warn-key", "parser:decimal-float=inactive"),
]
EVA_OPTIONS = ["-eva", "-eva-no-print", "-eva-no-show-progress", "-eva-msg-key=-initial-state,-summary"]
RELAY_OPTIONS = [
    *("-wp-model", "Typed+cast", "-wp-warn-key", "pedantic-assigns=inactive"),
    # WP counts words where memcpy counts bytes, so what Eva proved of such a call can be false for WP.
    "-wp-no-callee-precond",
]
Z3_FILES = [Path(__file__).with_name(name) for name in ("z3.drv", "z3.sh")]
WP_OPTIONS = ["-wp-par", "1", "-wp-timeout", "600", "-wp-steps", "2000000"]


def output_of(*command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
    except FileNotFoundError:
        raise SilverError(f"{command[0]} is missing: `make prove` installs it") from None
    if done.returncode:
        raise SilverError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@cache
def _installed(kind: str) -> Path:
    return Path(output_of("frama-c", "-no-autoload-plugins", f"-print-{kind}-path").strip())


def _digest(files: Iterable[Path], words: Iterable[str] = ()) -> str:
    parts = [*(file.read_bytes() for file in files), *(word.encode() for word in words)]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:24]


class FramaC:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan, self._folder = plan, folder
        folder.mkdir(parents=True, exist_ok=True)
        self._kernels = Kernels(plan, folder / "kernels")
        self._plugin = self._build_plugin()
        self._environment = os.environ | {
            "WHY3CONFIG": str(folder / "why3.conf"),
            "OCAMLRUNPARAM": RARE_COLLECTIONS,
        }
        self._configure_solvers()

    def log_of(self, proof: Proof) -> Path:
        return self._folder / proof.name / "log"

    def run(self, proof: Proof) -> Findings:
        """The plug-in's findings, with the `log`, the glue's `kernels` and the CPU `seconds`."""
        place = self.log_of(proof).parent
        place.mkdir(parents=True, exist_ok=True)
        kernels: list[str] = []
        files = [self._with_kernels(proof, source, kernels) for source in self._plan.sources_of(proof)]
        files += self._plan.beside(proof, proof.harness)
        return self._findings(proof, files, _analyses(proof), self.log_of(proof)) | {"kernels": kernels}

    def _with_kernels(self, proof: Proof, source: Path, done: list[str]) -> Path:
        """Glue is followed by the contracts of the kernels that it declares."""
        isa, place = TARGETS[proof.target].isa, self.log_of(proof).parent
        if source.parent.name != isa:
            return source
        name = f"{source.parent.parent.name}_{source.name}"
        text = f'#include "{source}"\n'
        for function in self._findings(proof, [source], [], place / f"{name}.log")["functions"]:
            if function["name"] not in done and (declared := self._kernels.declaration(isa, function)):
                done.append(function["name"])
                text += declared
        (place / name).write_text(text)
        return place / name

    def _findings(self, proof: Proof, files: Sequence[Path], analyses: Sequence[str], log: Path) -> Findings:
        flags = self._preprocessor_flags(proof)
        command = ["frama-c", "-load-module", str(self._plugin), "-machdep", TARGETS[proof.target].machine]
        command += [*KERNEL_OPTIONS, f"-cpp-extra-args={shlex.join(flags)}", *map(str, files), *analyses]
        settings = self._settings(proof) if analyses else {}
        key = _digest([*self._included(proof, files), *Z3_FILES], [*command, *settings.values()])
        saved, written = log.with_suffix(".json"), log.with_suffix(".new")
        if saved.exists() and (findings := json.loads(saved.read_text()))["key"] == key:
            return dict(findings, seconds=0)
        environment = self._environment | settings | {"BURNISH_FINDINGS": str(written)}
        with log.open("w") as out:
            print(shlex.join(command), file=out, flush=True)
            limited = ["timeout", "--foreground", str(MOST_SECONDS), *command]
            process = subprocess.Popen(limited, stdout=out, stderr=out, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
        if status:
            raise SilverError("Frama-C failed:\n" + "\n".join(log.read_text().splitlines()[1:][-12:]))
        findings = json.loads(written.read_text()) | {"key": key, "log": log.read_text()}
        saved.write_text(json.dumps(findings))
        written.unlink()
        return dict(findings, seconds=usage.ru_utime + usage.ru_stime)

    def _settings(self, proof: Proof) -> dict[str, str]:
        """What prepare.ml is to do."""
        if proof.is_relayed:
            return {"BURNISH_RELAY_EXCEPT": ",".join(self._plan.assumed)}
        return {} if proof.wp else {"BURNISH_KEEP_CONTRACTS": ",".join([*proof.uses, *proof.proves])}

    def _preprocessor_flags(self, proof: Proof) -> list[str]:
        crypto = self._plan.crypto
        macros = ["BURNISH_NO_ASSEMBLY", *TARGETS[proof.target].macros, *proof.macros]
        headers = [crypto / "silver/common/dialect.h", *self._plan.beside(proof, proof.headers)]
        return [
            *(f"-I{crypto / folder}" for folder in ("include", "src", "silver")),
            *(f"-D{macro}" for macro in macros),
            *(f"-include{header}" for header in headers),
        ]

    def _included(self, proof: Proof, files: Sequence[Path]) -> list[Path]:
        machine = f"-D__FC_MACHDEP_{TARGETS[proof.target].machine.upper()}"
        libc = ["-nostdinc", f"-I{_installed('share')}/libc", "-D__FRAMAC__", machine]
        rules = output_of("gcc", "-M", *libc, *self._preprocessor_flags(proof), *files)
        names = set(re.findall(r"/(?:\\ |\S)+", rules))
        return sorted(Path(name.replace("\\ ", " ")) for name in names)

    def _configure_solvers(self) -> None:
        """Those that Why3 finds, and Z3 once more as z3.drv and z3.sh run it."""
        file, driver = self._folder / "why3.conf", self._folder / "z3.drv"
        if file.exists() and _digest(Z3_FILES) in file.read_text():
            return
        file.unlink(missing_ok=True)
        output_of("why3", "config", "detect", environment=self._environment)
        stock = Path(output_of("why3", "--print-datadir").strip()) / "drivers/z3_471.drv"
        driver.write_text(f'import "{stock}"\n{Z3_FILES[0].read_text()}')
        command = f"sh '{Z3_FILES[1]}' %f"
        entry = {"name": "Trimmed", "version": _digest(Z3_FILES), "shortcut": "trimmed", "driver": driver}
        entry |= {"command": f"{command} 0", "command_steps": f"{command} %S"}
        with file.open("a") as out:
            print("\n[prover]", *(f'{key} = "{value}"' for key, value in entry.items()), sep="\n", file=out)

    def _build_plugin(self) -> Path:
        sources, library = sorted(Path(__file__).parent.glob("*.ml")), _installed("lib")
        plugin = self._folder / f"plugin_{_digest(sources)}.cmxs"
        if not plugin.exists():
            copies = [shutil.copy(source, self._folder / f"burnish_{source.name}") for source in sources]
            output_of("ocamlopt", "-shared", "-I", library, "-I", library / "plugins", "-o", plugin, *copies)
        return plugin


def _analyses(proof: Proof) -> list[str]:
    options = []
    if proof.has_lemmas:
        solvers = ",".join(proof.solvers)
        model = RELAY_OPTIONS if proof.is_relayed else []
        options += ["-wp", "-wp-prop=@lemma", "-wp-prover", solvers, *model, *WP_OPTIONS, "-then"]
    if proof.entry:
        options += ["-main", proof.entry, *EVA_OPTIONS, *proof.eva]
        if proof.uses:
            options += ["-eva-use-spec", ",".join(proof.uses)]
        if set(proof.proves) - set(proof.wp) or proof.is_relayed:
            options += ["-calldeps", "-from-verify-assigns", "-from-verbose", "0"]
    if proof.is_relayed:
        options.append("-aggressive-merging")
        wp = RELAY_OPTIONS
    elif proof.wp:
        wp = ["-wp-fct", ",".join(proof.wp)]
    else:
        return options
    # Asking the solvers at once would prepare every goal for each.
    for solver in proof.solvers:
        options += ["-then"] if options and options[-1] != "-then" else []
        options += ["-wp", "-wp-prover", solver, *wp, *WP_OPTIONS, *proof.wp_options]
    return options
