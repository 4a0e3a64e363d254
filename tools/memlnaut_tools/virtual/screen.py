"""An ILI9341 that decodes what the SPI bus sends it into a picture."""

from typing import Any

import numpy as np
from PIL import Image

from .chip import Chip
from .chip.clock import MS
from .chip.gpio import OUT, SPI

COLUMNS, ROWS = 240, 320
SOFTWARE_RESET, SLEEP_IN, SLEEP_OUT = 0x01, 0x10, 0x11
INVERT_OFF, INVERT_ON, DISPLAY_OFF, DISPLAY_ON = 0x20, 0x21, 0x28, 0x29
SET_COLUMNS, SET_PAGES, WRITE, WRITE_MORE = 0x2A, 0x2B, 0x2C, 0x3C
MEMORY_ACCESS, PIXEL_FORMAT = 0x36, 0x3A
MIRROR_ROWS, MIRROR_COLUMNS, EXCHANGE, BGR = 0x80, 0x40, 0x20, 0x08
RGB565 = 0x55
DEAF_AFTER_RESET = 5 * MS


class Screen:
    """Wired to one SPI bus and three pins, and mounted on its side as in the MEMLNaut."""

    def __init__(self, chip: Chip, wiring: dict[str, int]) -> None:
        self._chip = chip
        self._bus = chip.spis[wiring["spi"]]
        self._sck, self._mosi, self._dc = wiring["sck"], wiring["mosi"], wiring["dc"]
        self._cs, self._reset_pin = wiring["cs"], wiring["reset"]
        self._memory = np.zeros((ROWS, COLUMNS), np.uint16)
        self.pixels_written = 0
        self._bus.listener = self._receive
        chip.gpio.watchers[self._reset_pin] = lambda level: self.reset()
        self.reset()

    def reset(self) -> None:
        # Its memory holds anything at first, which shows up whatever is never drawn.
        self._memory[:] = np.random.default_rng(0).integers(0, 1 << 16, self._memory.shape)
        self._listening_from = self._chip.clock.now + DEAF_AFTER_RESET
        self._awake = self._on = self._inverted = False
        self._command = self._access = self._format = self._written = 0
        self._held = b""
        self._window = {SET_COLUMNS: (0, COLUMNS - 1), SET_PAGES: (0, ROWS - 1)}

    def _selected(self) -> bool:
        gpio = self._chip.gpio
        return (
            gpio.function[self._sck] == gpio.function[self._mosi] == SPI
            and gpio.function[self._cs] == gpio.function[self._dc] == OUT
            and self._bus.mode in (0, 3)
            and not gpio.level(self._cs)
            and gpio.level(self._reset_pin) == 1
            and self._chip.clock.now >= self._listening_from
        )

    def _receive(self, data: Any) -> None:
        if not self._selected():
            return
        if not self._chip.gpio.level(self._dc):
            for command in bytes(data):
                self._begin(command)
            return
        self._held += bytes(data)
        if self._command in (WRITE, WRITE_MORE):
            self._paint()
        elif self._command in self._window and len(self._held) >= 4:
            first, last = np.frombuffer(self._held, ">u2", 2).tolist()
            self._window[self._command] = (first, last)
        elif self._command == MEMORY_ACCESS and self._held:
            self._access = self._held[0]
        elif self._command == PIXEL_FORMAT and self._held:
            self._format = self._held[0]

    def _begin(self, command: int) -> None:
        self._command, self._held = command, b""
        if command == SOFTWARE_RESET:
            self.reset()
        elif command in (SLEEP_IN, SLEEP_OUT):
            self._awake = command == SLEEP_OUT
        elif command in (DISPLAY_OFF, DISPLAY_ON):
            self._on = command == DISPLAY_ON
        elif command in (INVERT_OFF, INVERT_ON):
            self._inverted = command == INVERT_ON
        elif command == WRITE:
            self._written = 0

    def _paint(self) -> None:
        count = len(self._held) // 2
        colours = np.frombuffer(self._held, ">u2", count)
        self._held = self._held[2 * count :]
        (left, right), (top, bottom) = self._window[SET_COLUMNS], self._window[SET_PAGES]
        if self._format != RGB565 or right < left or bottom < top:
            return
        view = self._memory
        view = view[::-1] if self._access & MIRROR_ROWS else view
        view = view[:, ::-1] if self._access & MIRROR_COLUMNS else view
        view = view.T if self._access & EXCHANGE else view
        width, height = right - left + 1, bottom - top + 1
        down, across = np.divmod((self._written + np.arange(count)) % (width * height), width)
        inside = (top + down < view.shape[0]) & (left + across < view.shape[1])
        view[top + down[inside], left + across[inside]] = colours[inside]
        self._written += count
        self.pixels_written += count

    def image(self) -> Image.Image:
        """What a player sees. The backlight is always on, so a panel that is off is white."""
        if not (self._awake and self._on):
            return Image.new("RGB", (ROWS, COLUMNS), "white")
        words = (~self._memory if self._inverted else self._memory).T.astype(np.uint32)
        channels = [(words >> 11) * 255 // 31, (words >> 5 & 63) * 255 // 63]
        channels.append((words & 31) * 255 // 31)
        if not self._access & BGR:
            channels.reverse()
        return Image.fromarray(np.dstack(channels).astype(np.uint8))
