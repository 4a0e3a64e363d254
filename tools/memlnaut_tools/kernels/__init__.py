"""Generates the machine-level modules from the readable sources in `sources/`."""

from pathlib import Path

from ..paths import FIRMWARE, LIB
from .assembly import assemble
from .viper import inline

SOURCES = Path(__file__).with_name("sources")
_NOTICE = (
    "# Generated from tools/memlnaut_tools/kernels/sources/{}.\n"
    "# Do not edit: change that file, and run `make kernels`.\n"
)


def sources() -> list[Path]:
    return sorted([*SOURCES.glob("*.s"), *SOURCES.glob("viper_*.py")])


def target(source: Path) -> Path:
    is_sound = source.stem == "asm_sound"
    folder = FIRMWARE / "memlnaut" / "sound" if is_sound else LIB / "nisps" / "kernels"
    return folder / f"{source.stem}.py"


def generate(source: Path) -> str:
    """The text of target(source)."""
    return _NOTICE.format(source.name) + (assemble if source.suffix == ".s" else inline)(source)
