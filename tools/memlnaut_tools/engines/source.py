"""Runs an engine's file, and gives what a board is to be sent."""

import runpy
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import CommandError
from ..formats.files import as_text, read_file
from ..formats.models import nisps_bytes
from ..paths import ENGINES
from .layout import Compiled
from .patch import Patch, send_out

SHIPPED = Path(__file__).with_name("shipped")
FRAME_CYCLES = 3_072
MOST_CYCLES = 1_800
"""So that listening fits beside any engine, with a quarter of the time to spare."""


def compile_patch(play: Callable[[Patch], Any], has_output: bool = True) -> Compiled:
    patch = Patch()
    sound = play(patch)
    if has_output:
        send_out(patch, sound)
    compiled = Compiled(patch)
    if compiled.cycles > MOST_CYCLES:
        raise ValueError(
            f"it takes {compiled.cycles} cycles a frame, and an engine may have {MOST_CYCLES} of "
            f"core 1's {FRAME_CYCLES}"
        )
    return compiled


def compile_file(path: Path) -> Compiled:
    """The file is a program, and is run here."""
    scope: dict[str, Any] = {"__name__": path.stem, "__file__": str(path)}
    text = as_text(path, read_file(path))
    try:
        exec(compile(text, str(path), "exec"), scope)
        if not callable(scope.get("play")):
            raise ValueError("it has no function play(p), so it is not an engine")
        return compile_patch(scope["play"])
    except SyntaxError as error:
        raise CommandError(f"{path}, line {error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        raise CommandError(f"{path}{''.join(lines[-1:])}: {kind}{error}") from None


def shipped_files() -> dict[Path, bytes]:
    """What the firmware's folder of engines should hold."""
    files = {}
    for path in sorted(SHIPPED.glob("[!_]*.py")):
        play = runpy.run_module(f"{__package__}.shipped.{path.stem}")["play"]
        compiled = compile_patch(play, path.stem != "listening")
        files[ENGINES / f"{path.stem}.engine"] = nisps_bytes(compiled)
    return files
