"""Where the outputs go. Each destination has `attach(routes)`, `send()` and its own pace."""

from time import sleep_us

import board
from micropython import const

from .blame import Blame
from .midi import DinPort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .outbox import Port
    from .store import Store
    from .usb_midi import UsbPort

_FLUSH_TURNS = const(10)
_TURN_US = const(5_000)


class Destinations:
    def __init__(self, store: "Store") -> None:
        self._store = store
        with Blame("MIDI"):
            self.din = DinPort(board.MIDI) if hasattr(board, "MIDI") else None
        self.usb: UsbPort | None = None
        self.all: list[Port] = [self.din] if self.din else []

    def attach(self) -> None:
        """Comes after any change of the rig or the settings. Every value is sent again."""
        settings = self._store.settings
        if settings.usb and self.usb is None:
            from . import usb_midi

            self.usb = usb_midi.port()
            self.all.append(self.usb)
        for destination in self.all:
            destination.attach(self._store.rig.routes)
        if self.usb is not None:
            self.usb.wire = self.din.outbox if self.din and settings.thru else None
            self.usb.switch(settings.usb, board.TITLE)

    def flush(self) -> None:
        """Sends what waits, for when no tick will. It takes 50 ms at most."""
        for _ in range(_FLUSH_TURNS):
            if not self._store.mapper or not self.send():
                return
            sleep_us(_TURN_US)

    def send(self) -> bool:
        """True if any is busy."""
        self._store.rig.routes.shape(self._store.mapper.output_levels)
        busy, index = False, len(self.all)
        while index:
            index -= 1
            busy |= self.all[index].send()
        return busy
