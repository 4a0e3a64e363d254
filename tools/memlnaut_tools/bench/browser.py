"""A studio in a process of its own, and Chromium to look at it, for the benchmark and tests."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.virtual.transport import FLASH_VARIABLE

CHROMIUM_VARIABLE = "MEMLNAUT_CHROMIUM"
MEMLNAUT = (sys.executable, "-c", "from memlnaut_tools.cli import main; main()")
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_STOP_SECONDS = 60


def find_chromium() -> str | None:
    return os.environ.get(CHROMIUM_VARIABLE) or next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium() -> Iterator[Any]:
    """Playwright's Browser, with no window."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        with playwright.chromium.launch(executable_path=find_chromium()) as browser:
            yield browser


class Studio:
    """`memlnaut studio`, which keeps a virtual board's flash and its token in `folder`."""

    def __init__(
        self, folder: Path, port: str = "virtual", command: Sequence[str | Path] = MEMLNAUT
    ) -> None:
        self._command = [*command, "studio", "--no-browser", "--port", port]
        self._variables = {FLASH_VARIABLE: str(folder / "virtual"), "XDG_DATA_HOME": str(folder)}
        self._folder, self.address, self.http_port = folder, "", 0

    def __enter__(self) -> "Studio":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """After `stop`, it has the same address."""
        self.process = subprocess.Popen(
            [*self._command, "--http-port", str(self.http_port)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self._folder,
            env=os.environ | self._variables,
        )
        assert self.process.stdout
        lines = [self.process.stdout.readline().strip() for _ in range(2)]
        if "is open" not in lines[1]:
            raise CommandError("The studio did not start: " + "\n".join([*lines, self.stop()]))
        self.address = lines[0]
        self.http_port = int(self.address.split("/")[2].partition(":")[2])

    def stop(self) -> str:
        """Gives what more it has printed."""
        if self.process.stdout is None or self.process.stdout.closed:
            return ""
        self.process.terminate()
        try:
            return self.process.communicate(timeout=_STOP_SECONDS)[0]
        finally:
            self.process.kill()
