"""A virtual MEMLNaut that is set up to be listened to, for `render` and the benchmark."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CommandError
from .board import VirtualBoard

_UPLOAD = "/upload.part"
_WARM_UP_MS = 700  # for the first fade in, and the volume's


class Stage(VirtualBoard):
    """It is quicker with no screen. It draws the same fresh mappings each time."""

    def __init__(
        self,
        folder: Path,
        name: str = "memlnaut",
        has_screen: bool = False,
        is_counted: bool = False,
        **options: Any,
    ) -> None:
        usual: dict[str, Any] = (
            {"meter": "off"} if has_screen else {"meter": "off", "SCREEN": None}
        )
        super().__init__(name, folder, **usual | options)
        self.audio.is_counted = is_counted
        vars(self.flash)["urandom"] = random.Random(1).randbytes
        self.boot()
        self.execute("volume(1)")

    @property
    def instrument(self) -> Any:
        return self.runtime.import_module("memlnaut.session").current

    def install(self, model: bytes) -> None:
        self._ask("host", "install", self._uploaded(model), "song", True)

    def choose(self, name: str, compiled: bytes | None = None, **options: Any) -> None:
        """As engine(), or with a `compiled` one as `memlnaut push`."""
        upload = self._uploaded(compiled) if compiled else ""
        self._ask("sound.remote", "choose", {"name": name} | options, upload)

    def warm_up(self) -> None:
        self.record(_WARM_UP_MS / 1000)

    def record(self, seconds: float) -> np.ndarray:
        with self.audio.taping() as tape:
            self.run_ms(round(1000 * seconds))
        return tape.take()

    def strike(self, notes: Sequence[int], velocity: int = 100) -> None:
        """A velocity of 0 ends them."""
        self.panel.midi_in([byte for note in notes for byte in (0x90, note, velocity)])

    def _uploaded(self, data: bytes) -> str:
        (self.flash.folder / _UPLOAD[1:]).write_bytes(data)
        return _UPLOAD

    def _ask(self, module: str, function: str, *arguments: Any) -> Any:
        try:
            return getattr(self.runtime.import_module("memlnaut." + module), function)(*arguments)
        except ValueError as error:
            raise CommandError(str(error)) from None
