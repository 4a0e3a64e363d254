"""A studio in a process of its own, and Chromium to look at it, for the benchmark and tests."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiohttp

from memlnaut_tools.errors import CommandError
from memlnaut_tools.virtual.transport import FLASH_VARIABLE

CHROMIUM_VARIABLE = "MEMLNAUT_CHROMIUM"
MEMLNAUT = (sys.executable, "-c", "from memlnaut_tools.cli import main; main()")
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_PATIENCE = 60  # seconds
_OPTIONS = (
    "--headless --remote-debugging-port=0 --window-size=1366,900 --no-first-run --disable-gpu "
    "--mute-audio --disable-background-networking --disable-component-update --disable-sync"
).split()


def find_chromium() -> str | None:
    return os.environ.get(CHROMIUM_VARIABLE) or next(filter(None, map(shutil.which, _NAMES)), None)


@asynccontextmanager
async def bare_page(folder: Path) -> AsyncIterator[Callable[..., Awaitable[Any]]]:
    """Gives what calls a DevTools method on a page of Chromium. A test driver would be told of
    every WebSocket frame, which takes a fifth of a core."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options = [*_OPTIONS, f"--user-data-dir={folder}", *["--no-sandbox"] * is_root]
    command = [str(find_chromium()), *options, "about:blank"]
    browser = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        async with aiohttp.ClientSession() as session:
            address = await _first_page(browser, folder, session)
            async with session.ws_connect(address) as line:

                async def call(method: str, **parameters: Any) -> Any:
                    await line.send_json({"id": 1, "method": method, "params": parameters})
                    while "id" not in (reply := await line.receive_json()):
                        pass
                    if "error" in reply or "exceptionDetails" in reply["result"]:
                        raise CommandError(f"Chromium failed at {method}: {reply}")
                    return reply["result"]

                yield call
    finally:
        browser.terminate()
        browser.wait()


async def _first_page(
    browser: subprocess.Popen[bytes], folder: Path, session: aiohttp.ClientSession
) -> str:
    deadline = time.monotonic() + _PATIENCE
    while browser.poll() is None and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
        with suppress(FileNotFoundError, IndexError):  # until it is up
            port = (folder / "DevToolsActivePort").read_text().split()[0]
            async with session.get(f"http://127.0.0.1:{port}/json") as listing:
                pages = [each for each in await listing.json() if each["type"] == "page"]
            return pages[0]["webSocketDebuggerUrl"]
    raise CommandError(f"{find_chromium()} did not start.")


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
            return self.process.communicate(timeout=_PATIENCE)[0]
        finally:
            self.process.kill()
