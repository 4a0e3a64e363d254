"""Turns GNU assembly into a module of `@micropython.asm_thumb` functions.

sources/micropython.inc says how such a source is written.
"""

import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from ..constants import SourceError, constants

ASSEMBLER = "arm-none-eabi-as"
MISSING = f"no {ASSEMBLER} on the PATH; Debian's package is binutils-arm-none-eabi"
_ROUTINE = ".routine."
_PROLOGUE = 2  # bytes, which MicroPython puts back
_PER_LINE = 10


def assemble(source: Path) -> str:
    if not shutil.which(ASSEMBLER):
        raise SourceError(MISSING)
    with tempfile.TemporaryDirectory() as name:
        folder, made = Path(name), Path(name, "made.o")
        _write_includes(source, folder)
        options = "--fatal-warnings", "-I", folder, "-I", source.parent, "-o", made
        done = subprocess.run([ASSEMBLER, *options, source], capture_output=True, text=True)
        if done.returncode:
            raise SourceError(done.stderr.strip())
        with made.open("rb") as stream:
            return "\nimport micropython\n" + "".join(_functions(ELFFile(stream), source))


def _write_includes(source: Path, folder: Path) -> None:
    """Stands a list of `.equ`s in for each Python module that the source includes."""
    for name in re.findall(r'^\s*\.include "(.*?)"', source.read_text("utf-8"), re.MULTILINE):
        file = folder / name
        if file.suffix == ".py":
            lines = [f".equ {file.stem}.{key}, {n}\n" for key, n in constants(name).items()]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(lines), encoding="utf-8")
        elif (source.parent / name).is_file():
            _write_includes(source.parent / name, folder)


def _functions(elf: Any, source: Path) -> list[str]:
    symbols = list(elf.get_section_by_name(".symtab").iter_symbols())
    functions = []
    for index, section in enumerate(elf.iter_sections()):
        if section["sh_type"] == "SHT_REL":
            names = {symbols[entry["r_info_sym"]].name for entry in section.iter_relocations()}
            raise SourceError(
                f"{source.name}: {section.name.removeprefix('.rel')} needs a linker for"
                f" {', '.join(sorted(names))}; a routine can reach only its own labels"
            )
        if section.name.startswith(_ROUTINE):
            labels = {
                symbol["st_value"] & ~1: symbol.name
                for symbol in symbols
                if symbol["st_shndx"] == index and symbol.name.isidentifier()
            }
            functions.append(_function(section.name, section.data(), labels))
        elif section.name == ".text" and section.data():
            raise SourceError(f"{source.name} has code before its first routine")
    return functions


def _function(section: str, code: bytes, labels: dict[int, str]) -> str:
    name, count = section.removeprefix(_ROUTINE).split(".")
    arguments = ", ".join(f"r{number}" for number in range(int(count)))
    lines = ["", "", "@micropython.asm_thumb", f"def {name}({arguments}) -> int:"]
    starts = sorted({_PROLOGUE, *labels})
    for start, end in zip(starts, [*starts[1:], len(code)], strict=True):
        if start in labels:
            lines.append(f"    # {labels[start]}")
        halves = [f"0x{half:04X}" for (half,) in struct.iter_unpack("<H", code[start:end])]
        for at in range(0, len(halves), _PER_LINE):
            lines.append(f"    data(2, {', '.join(halves[at : at + _PER_LINE])})")
    return "\n".join(lines) + "\n"
