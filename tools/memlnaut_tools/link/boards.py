"""The board data files, as the host reads them."""

import runpy
import traceback
from types import SimpleNamespace

from memlnaut_tools.errors import CommandError
from memlnaut_tools.paths import BOARDS

_NEEDED_HERE = ("NAME", "TITLE", "BUILD", "CHIP", "GPIO_COUNT")


def board_names() -> list[str]:
    return sorted(path.stem for path in BOARDS.glob("[!_]*.py"))


def board_data(name: str) -> SimpleNamespace:
    """The firmware checks the rest of the file, when it starts."""
    path = BOARDS / f"{name}.py"
    try:
        values = runpy.run_path(str(path))
    except SyntaxError as error:
        raise CommandError(f"{path}, line {error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = [frame.lineno for frame in frames if frame.filename == str(path)][-1]
        raise CommandError(f"{path}, line {line}: {error}") from None
    for needed in _NEEDED_HERE:
        if needed not in values:
            raise CommandError(f"{path} has no {needed}.")
    return SimpleNamespace(**values)
