"""Generates the library's machine-level modules from the readable sources in `sources/`."""

from pathlib import Path

from ..paths import LIB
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
    return LIB / "nisps" / "kernels" / f"{source.stem}.py"


def generate(source: Path) -> str:
    """The text of target(source)."""
    return _NOTICE.format(source.name) + (assemble if source.suffix == ".s" else inline)(source)
