"""The kernels as the builds for Cortex-M assemble them: the members of each libburnish.a."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

CRYPTO = Path(__file__).resolve().parents[1]
ROOT = CRYPTO.parent
# The folders of crypto/tuned that each core's build has.
CORES = {
    "cortex-m4": ("armv7",),
    "cortex-m7": ("armv7",),
    "cortex-m55": ("armv7", "helium"),
    "cortex-m85": ("armv7", "helium"),
}
OBJECTS = "CMakeFiles/burnish_objects.dir"


def essence(path: Path) -> tuple[object, ...]:
    """All that an object gives a program: its loaded sections, their relocations, and its symbols."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        sections = list(elf.iter_sections())
        loaded = {at: each.name for at, each in enumerate(sections) if each["sh_flags"] & SH_FLAGS.SHF_ALLOC}
        (table,) = (each for each in sections if isinstance(each, SymbolTableSection))
        symbols = [
            (
                each.name,
                loaded.get(each["st_shndx"]),
                each["st_value"],
                each["st_size"],
                *each["st_info"].values(),
            )
            for each in table.iter_symbols()
        ]
        found: list[object] = [*sorted(each for each in symbols if each[1])]
        for at, section in enumerate(sections):
            if at in loaded:
                found.append((section.name, section["sh_flags"], section["sh_addralign"], section.data()))
            elif isinstance(section, RelocationSection) and section["sh_info"] in loaded:
                found += (
                    (section.name, each["r_offset"], each["r_info_type"], symbols[each["r_info_sym"]])
                    for each in section.iter_relocations()
                )
        return tuple(found)


def unproved_objects(linux: Path, run: Callable[..., str]) -> Iterator[tuple[Path, Path]]:
    """Each tuned file with its object, unless that repeats an earlier one, or one of the build in `linux`."""
    seen = {essence(each) for each in linux.glob(f"{OBJECTS}/crypto/tuned/*/armv7/*.S.o")}
    for core, isas in CORES.items():
        folder, toolchain = ROOT / "build" / core, CRYPTO / "cmake/arm-none-eabi.cmake"
        options = ["-GUnix Makefiles", f"-DCMAKE_TOOLCHAIN_FILE={toolchain}", f"-DBURNISH_CORE={core}"]
        run("cmake", "-S", ROOT, "-B", folder, *options)
        sources = [source for isa in isas for source in sorted(CRYPTO.glob(f"tuned/*/{isa}/*.S"))]
        targets = [f"{source.relative_to(ROOT)}.obj" for source in sources]
        run("cmake", "--build", folder, "--target", *targets)
        for source, target in zip(sources, targets, strict=True):
            if (found := essence(folder / OBJECTS / target)) not in seen:
                seen.add(found)
                yield source, folder / OBJECTS / target
