"""The board data files, as the host reads them."""

import runpy
from types import SimpleNamespace

from memlnaut_tools.paths import BOARDS


def board_names() -> list[str]:
    return sorted(path.stem for path in BOARDS.glob("[!_]*.py"))


def board_data(name: str) -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(BOARDS / f"{name}.py")))
