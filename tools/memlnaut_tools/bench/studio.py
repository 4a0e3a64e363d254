"""The studio on the virtual MEMLNaut, played in Chromium: gaps in its sound, and its delay.

These are times on this computer, which runs the browser, the studio and the emulator at once.
"""

import asyncio
import json
import math
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from ..errors import CommandError
from .browser import CHROMIUM_VARIABLE, Studio, bare_page, find_chromium

SECONDS = 60
MOST_DELAY_MS = 50
_TO_LOAD_SECONDS = 3
NO_CHROMIUM = f"It needs Chromium, on the PATH or named by {CHROMIUM_VARIABLE}."


def measure(seconds: float = SECONDS) -> dict[str, Any]:
    """The hand never rests, and likes a new sound every 10 s, so the board learns meanwhile."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with Studio(Path(folder)) as studio:
            return asyncio.run(_play(studio.address, Path(folder, "chromium"), seconds))


async def _play(address: str, profile: Path, seconds: float) -> dict[str, Any]:
    hand = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    pace = json.dumps({"seconds": seconds, "movesASecond": 60, "secondsALike": 10})
    async with bare_page(profile) as call:
        await call("Page.navigate", url=address)
        await asyncio.sleep(_TO_LOAD_SECONDS)
        await call("Input.dispatchMouseEvent", type="mousePressed", x=200, y=200, button="left")
        options = {"awaitPromise": True, "returnByValue": True, "userGesture": True}
        found = await call("Runtime.evaluate", expression=f"{hand}play({pace})", **options)
        return found["result"]["value"]


def report(console: Console) -> None:
    if not find_chromium():
        raise CommandError(NO_CHROMIUM)
    found = measure()
    delays = np.array(found["delays"] + [math.inf] * found["unanswered"])
    late = int((delays > MOST_DELAY_MS).sum())
    median, most = np.percentile(delays, [50, 99], method="higher")
    title = f"The studio on the virtual MEMLNaut, in Chromium, on {os.cpu_count()} cores"
    table = Table("", "Found", "Required", title=title)
    table.add_row(f"Gaps in {found['played']:.0f} s of sound", str(found["gaps"]), "0")
    table.add_row("Its quietest 40 ms, RMS", f"{found['quietest']:.3f}", "")
    table.add_row("Sound that the page keeps in hand", f"{1000 * found['in_hand']:.0f} ms", "")
    table.add_row("Pad to output: median; 99%", f"{median:.0f}; {most:.0f} ms", "")
    table.add_row("The longest", f"{delays.max():.0f} ms", f"{MOST_DELAY_MS} ms")
    table.add_row("Moves that took longer than that", f"{late} of {len(delays)}", "0")
    console.print(table)
