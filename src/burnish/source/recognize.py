"""Tell from its text which architecture a source file is written for."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from burnish.deadline import Deadline
from burnish.errors import InputError, Location, UnsupportedError
from burnish.isa import Architecture, architecture_named
from burnish.source.dialect import DIALECTS, STRING, dialect_of
from burnish.source.expand import expand
from burnish.source.model import Kind, Settings, Statement
from burnish.source.preprocess import preprocess
from burnish.source.text import Text, decode, read_text

# For text that nothing gives away, such as a lone `ret`.
_DEFAULT = "aarch64"
# Comments and strings. `#` followed by a space is a comment, or else a directive that names no register.
_PROSE = re.compile(rf"/\*.*?(?:\*/|\Z)|//[^\n]*|#[ \t][^\n]*|{STRING}", re.DOTALL)


_BY_TELLTALE = [name for name, dialect in DIALECTS.items() if not dialect.hallmark]
_CONDITIONAL_ON_ARCHITECTURE = r"__(?:aarch64__|x86_64__|riscv)"
_HELIUM = (
    r"\.cpu\s+cortex-m(?:52|55|85)|\.arch\s+armv8\.1-m"
    r"|\bv(?:ld|st)(?:r[bhw]|[24]\d)\.|\b(?:[dw]ls|le)\s+lr\b"
)
# The first that matches decides.
_ARM_PROFILES = (
    ("armv8.1m", _HELIUM),
    ("armv7m", r"\.cpu\s+cortex-m|\.arch\s+armv\S*m\b"),
    ("armv7a", r"\.cpu\s|\.arch\s|\.arm\b|\.code\s+32"),
    ("armv7m", r"\.thumb|\.code\s+16|\w\.w\s|\bcbn?z\s"),
    ("armv7a", ""),
)


def recognize(
    path: str, content: bytes, include_dirs: Sequence[str], defines: Sequence[str], deadline: Deadline
) -> Architecture:
    """Raises InputError if conditionals give the file code for more than one."""
    code = _PROSE.sub(" ", decode(content))
    if profile := _arm_profile(code):
        if re.search(_CONDITIONAL_ON_ARCHITECTURE, code):
            raise InputError(
                "the file may hold code for several architectures; choose one with --arch", Location(path)
            )
        return architecture_named(profile)
    # Its symbolic registers look like those of AArch64.
    if re.search(r"\bvseti?vli\s", code) and not re.search(_CONDITIONAL_ON_ARCHITECTURE, code):
        return architecture_named("riscv64")
    written = _signs([code])
    # Names such as `t0` may be aliases from another file.
    if len(written) == 1 and "riscv64" not in written:
        return architecture_named(_commonest(written))
    fitting = []
    for name in _BY_TELLTALE:
        # If it can be read for none, reading it again will say why.
        with contextlib.suppress(InputError, UnsupportedError):
            settings = Settings(architecture_named(name), tuple(include_dirs), tuple(defines))
            signs = _signs(_instructions(path, content, settings, deadline))
            if signs and _commonest(signs) == name:
                fitting.append(name)
    if len(fitting) > 1:
        message = f"the file holds code for both {' and '.join(fitting)}; choose one with --arch"
        raise InputError(message, Location(path))
    return architecture_named(fitting[0] if fitting else _commonest(written))


def check_written_for(architecture: Architecture, text: Text, statements: Sequence[Statement]) -> None:
    """Raises InputError for code of another architecture, also if a conditional hides it all."""
    code = [statement for statement in statements if statement.kind is Kind.INSTRUCTION]
    if code and not any(statement.unsupported for statement in code):
        return
    profile = _arm_profile("\n".join(line.code for line in text.lines)) if code else None
    if profile and not dialect_of(architecture).hallmark:
        raise InputError(f"this file holds code for {profile}, not {architecture.name}", Location(text.path))
    if profile:
        return
    if code:
        aliases = (statement for statement in statements if ".req " in statement.text)
        signs = _signs((str(each.instruction or each.text) for each in (*code, *aliases)), architecture.name)
    else:
        signs = _signs((line.code for line in text.lines), architecture.name)
    found = _commonest(signs)
    if signs[found] > signs[architecture.name] and (code or not signs[architecture.name]):
        raise InputError(f"this file holds code for {found}, not {architecture.name}", Location(text.path))


def _instructions(path: str, content: bytes, settings: Settings, deadline: Deadline) -> list[str]:
    dialect = dialect_of(settings.architecture)
    pieces = preprocess(read_text(path, dialect, content), settings, dialect, deadline).pieces
    drafts = (draft for unit in expand(pieces, path, settings, deadline) for draft in unit.drafts)
    return [draft.text for draft in drafts if draft.kind is Kind.INSTRUCTION or draft.name == ".req"]


def _arm_profile(code: str) -> str | None:
    if not (re.search(DIALECTS["armv7m"].hallmark, code) or re.search(_HELIUM, code)):
        return None
    return next(name for name, pattern in _ARM_PROFILES if re.search(pattern, code, re.IGNORECASE))


def _signs(code: Iterable[str], *more: str) -> Counter[str]:
    """How many words belong to each architecture, if any do."""
    text = "\n".join(code)
    return +Counter({name: DIALECTS[name].signs_in(text) for name in (*_BY_TELLTALE, *more)})


def _commonest(signs: Counter[str]) -> str:
    return max(signs, key=signs.__getitem__, default=_DEFAULT)
