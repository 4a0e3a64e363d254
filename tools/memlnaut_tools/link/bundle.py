"""The files that a board should hold, compiled for its chip."""

import re
from dataclasses import dataclass
from pathlib import Path

from memlnaut_tools.compiler import compile_source
from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.aliases import with_aliases
from memlnaut_tools.link.survey import Survey
from memlnaut_tools.paths import BOARDS, ENGINES, FIRMWARE, LIB, SHIPPED_CHARTS

MAIN = "/main.py"
BOARD = "/board.py"
LIBRARY_FOLDER = "/lib/nisps"
FIRMWARE_FOLDER = "/lib/memlnaut"
FAST_BACKENDS = ("fpu", "rom")
_WITHOUT_LINE_NUMBERS = ("nisps/", "memlnaut/screen/", "memlnaut/in_time/", "memlnaut/sound/")
PREFERENCE = LIB / "nisps" / "kernels" / "preferred.py"


@dataclass(frozen=True)
class DeviceFile:
    data: bytes
    source: bytes


def library_files(found: Survey, backend: str | None) -> dict[str, DeviceFile]:
    """The library, less the machine code that this chip cannot run. It would not even compile."""
    unusable = set(FAST_BACKENDS) - set(found.backends)
    files = {}
    for path in sorted((LIB / "nisps").rglob("*.py")):
        if not unusable & set(re.split(r"[/_.]", path.relative_to(LIB).as_posix())):
            files.update(_compiled(path, LIB, found.arch))
    if backend:
        files.update(_compiled(PREFERENCE, LIB, found.arch, f"BACKEND = {backend!r}\n".encode()))
    return files


def firmware_files(found: Survey, board: str) -> dict[str, DeviceFile]:
    """The instrument. main.py and board.py stay source, for an owner to read and change."""
    files = {}
    for path in sorted((FIRMWARE / "memlnaut").rglob("*.py")):
        if path.relative_to(FIRMWARE).parts[1] != "sound" or _has_sound(found, path):
            files.update(_compiled(path, FIRMWARE, found.arch))
    data = [
        *SHIPPED_CHARTS.glob("*.csv"),
        *(ENGINES.glob("*.engine") if "fpu" in found.backends else ()),
    ]
    plain = {f"/lib/{path.relative_to(FIRMWARE).as_posix()}": path for path in sorted(data)}
    for target, path in (
        plain | {BOARD: BOARDS / f"{board}.py", MAIN: FIRMWARE / "main.py"}
    ).items():
        source = path.read_bytes()
        files[target] = DeviceFile(source, source)
    return files


def _has_sound(found: Survey, path: Path) -> bool:
    """An RP2350 that cannot run the render loop has the rest, so that it can say why."""
    return found.chip == "rp2350" and ("fpu" in found.backends or path.stem != "asm_sound")


def _compiled(path: Path, root: Path, arch: str, instead: bytes = b"") -> dict[str, DeviceFile]:
    name, source = path.relative_to(root).as_posix(), path.read_bytes()
    try:
        text = _without_type_imports(with_aliases(path, (instead or source).decode()))
        data = compile_source(text, name, arch, _keeps_line_numbers(name, arch))
    except SyntaxError as error:
        raise CommandError(f"{name} does not compile: {' '.join(str(error).split())}") from None
    return {f"/lib/{name.removesuffix('.py')}.mpy": DeviceFile(data, source)}


def _without_type_imports(source: str) -> str:
    """mpy-cross drops what is under `if False`, and so the names that it would put on the heap."""
    return source.replace("TYPE_CHECKING = False\nif TYPE_CHECKING:", "\nif False:")


def _keeps_line_numbers(name: str, arch: str) -> bool:
    """They take heap: a Pico has room for none, and a MEMLNaut for the firmware's core."""
    return arch != "armv6m" and not name.startswith(_WITHOUT_LINE_NUMBERS)
