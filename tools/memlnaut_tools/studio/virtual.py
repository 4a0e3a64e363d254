"""What only the virtual board can give the page: its sound, its screen and its panel."""

import io
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.connection import literal
from memlnaut_tools.operations.instrument import Instrument
from memlnaut_tools.studio.bulletin import Bulletin
from memlnaut_tools.virtual.audio import Speaker

Listener = Callable[[bytes], object]

_TO_BE_FELT_MS = 60  # A press and its release may come together, with no tick between.


class VirtualParts:
    """`board` is None for a physical one."""

    def __init__(self, bulletin: Bulletin) -> None:
        self._bulletin = bulletin
        self.board: Any = None
        self._listeners: tuple[Listener, ...] = ()

    def attach(self, transport: Any) -> None:
        board = self.board = getattr(transport, "board", None)
        if board:
            board.stop_metering()
            self._plug()

    def follow(self) -> None:
        if board := self.board:
            panel = board.panel
            self._bulletin.post("screen", board.screen and board.screen.pixels_written)
            parts = {
                "sound": hasattr(board.data, "AUDIO"),
                "screen": bool(board.screen),
                "dial": hasattr(board.data, "ENCODER"),
                "led": hasattr(board.data, "LED") and panel.led(),
                "switches": {name: panel.is_pressed(name) for name in panel.switches},
                "knobs": {name: panel.travel(pin) for name, pin in panel.knobs.items()},
                "axes": [panel.travel(pin) for pin in panel.axes],
            }
            self._bulletin.post("panel", parts)

    def listen(self, listener: Listener) -> None:
        """It is given packets, in the board's thread: the rate as a float32, and then frames of
        two int16s. Emulating the sound is slow, so that is done only while there is a listener."""
        self._listeners += (listener,)
        self._plug()

    def stop_listening(self, listener: Listener) -> None:
        self._listeners = tuple(other for other in self._listeners if other is not listener)
        self._plug()

    def screenshot(self) -> bytes | None:
        if not (self.board and self.board.screen):
            return None
        self.board.screen.image().save(file := io.BytesIO(), "PNG", compress_level=1)
        return file.getvalue()

    def work_panel(self, board: Instrument, method: str, *arguments: Any) -> None:
        """By way of its prompt, which is in the board's own thread."""
        if not self.board:
            raise CommandError("Only the virtual board has a panel here.")
        is_felt = method in ("press", "release", "lift") or (
            method == "touch" and not self.board.panel.glass.is_pressed
        )
        wait = f"; panel.wait({_TO_BE_FELT_MS})" * is_felt
        board.link.run(f"panel.{method}(*{literal(arguments)}){wait}")

    def _plug(self) -> None:
        if self.board and bool(self.board.audio.speaker) != bool(self._listeners):
            self.board.audio.speaker = Speaker(self._play) if self._listeners else None

    def _play(self, frames: np.ndarray, rate: float) -> None:
        packet = struct.pack("<f", rate) + (frames * 32767).astype("<i2").tobytes()
        for listener in self._listeners:
            listener(packet)
