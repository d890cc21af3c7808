"""Finds Lean, compiles the support once, and runs Lean on theorems."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from burnish.deadline import Deadline
from burnish.errors import InputError, OutOfTimeError, UnsupportedError
from burnish.folders import cache_folder
from burnish.lean.support import FOLDER, MODULES, source_of
from burnish.lean.theorems import Theorem, with_imports

VERSION = "4.33"
_ADVICE = (
    f"install Lean {VERSION} with `micromamba create --prefix DIR --channel conda-forge lean4={VERSION}`, "
    "and put DIR/bin on the PATH or set BURNISH_LEAN=DIR/bin/lean"
)
# Lean's logic has these three. `sorry`, `native_decide` and `bv_decide` each show as another.
_OWN_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
# A statement is nested as deeply as the code is long.
_STACK_KILOBYTES = 1 << 20
_MOST_MEGABYTES = 12_000
# The build from conda-forge uses the C library's allocator, and these settings save a third of its time.
_ALLOCATOR = "glibc.malloc.tcache_count=60000:glibc.malloc.mxfast=0"
_LONGEST_MESSAGE = 300
# In seconds. Python cannot wait much longer.
_LONGEST_WAIT = 1e6


class RefusalError(UnsupportedError):
    """Lean has not accepted the theorem at this place."""

    def __init__(self, message: str, place: int) -> None:
        super().__init__(" ".join(message.split())[:_LONGEST_MESSAGE])
        self.place = place


class Lean:
    """Raises InputError if there is none."""

    def __init__(self, deadline: Deadline, progress: Callable[[str], None]) -> None:
        self._deadline, self._progress = deadline, progress
        wanted = os.environ.get("BURNISH_LEAN") or "lean"
        if not (found := shutil.which(wanted)):
            raise InputError(f"there is no program '{wanted}': {_ADVICE}")
        self._path = os.path.abspath(found)
        self._version = self._run(["--version"]).stdout.strip()
        if not self._version.startswith("Lean (version 4."):
            raise InputError(f"{found} is not Lean 4: {_ADVICE}")

    def check(self, theorems: Sequence[Theorem]) -> None:
        """Raises RefusalError unless Lean accepts them all, and by its own axioms alone."""
        options = ["--json", "--stdin", f"--tstack={_STACK_KILOBYTES}", f"--memory={_MOST_MEGABYTES}"]
        done = self._run(options, with_imports(theorems), self._support)
        _require_acceptance([theorem.name for theorem in theorems], done)

    @cached_property
    def _support(self) -> Path:
        """Each file appears whole or not at all, so that runs may share the folder."""
        key = hashlib.sha256(json.dumps([self._version, *map(source_of, MODULES)]).encode()).hexdigest()
        folder = (cache_folder() / "lean" / key[:32]).absolute()
        if all((folder / "Burnish" / f"{module}.olean").is_file() for module in MODULES):
            return folder
        self._progress("compiling the Lean support, which is needed only once")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                self._compile(Path(scratch))
                (folder / "Burnish").mkdir(parents=True, exist_ok=True)
                for file in Path(scratch, "Burnish").iterdir():
                    file.replace(folder / "Burnish" / file.name)
        except OSError as error:
            what = f"cannot keep Lean's files in {folder.parent}: {error.strerror}"
            raise InputError(f"{what}; BURNISH_CACHE names another place") from None
        return folder

    def _compile(self, folder: Path) -> None:
        (folder / "Burnish").mkdir(parents=True)
        for module in MODULES:
            source, output = FOLDER / "Burnish" / f"{module}.lean", folder / "Burnish" / f"{module}.olean"
            options = ["-DwarningAsError=true", f"--root={FOLDER}", "-o", str(output), str(source)]
            if self._run(options, modules=folder).returncode:
                raise InputError(f"{self._version} cannot compile {source}: {_ADVICE}")

    def _run(
        self, options: Sequence[str], text: str = "", modules: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        self._deadline.check()
        try:
            return subprocess.run(
                [self._path, *options],
                input=text,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env={"GLIBC_TUNABLES": _ALLOCATOR, **os.environ, "LEAN_PATH": str(modules or "")},
                timeout=min(self._deadline.remaining(), _LONGEST_WAIT),
            )
        except subprocess.TimeoutExpired:
            raise OutOfTimeError("out of time") from None
        except OSError as error:
            raise InputError(f"cannot run {self._path}: {error.strerror}; {_ADVICE}") from None


def _require_acceptance(names: Sequence[str], done: subprocess.CompletedProcess[str]) -> None:
    """Silence is not enough: Lean must name each theorem in turn with its axioms, and say nothing else."""
    lines = done.stdout.splitlines()
    for place, (name, line) in enumerate(zip(names, lines, strict=False)):
        if objection := _objection(name, line):
            raise RefusalError(objection, place)
    if done.returncode or len(lines) != len(names):
        what = f"Lean ends with status {done.returncode} and {len(lines)} answers for {len(names)} theorems"
        raise RefusalError(f"{what} {done.stderr}", min(len(lines), len(names) - 1))


def _objection(name: str, line: str) -> str | None:
    try:
        message = json.loads(line)
        severity, text = message["severity"], str(message["data"]).strip()
    except (ValueError, KeyError, TypeError):
        return f"Lean's answer cannot be read: {line}"
    report = rf"'{re.escape(name)}' (?:does not depend on any axioms|depends on axioms: \[([^]]*)\])"
    if severity != "information" or not (found := re.fullmatch(report, text)):
        return f"Lean says: {text}"
    added = set(re.findall(r"[^,\s]+", found[1] or "")) - _OWN_AXIOMS
    return f"in Lean the theorem rests on {', '.join(sorted(added))}" if added else None
