"""`panel`, as it is found at the virtual board's prompt."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import mido

from .chip import Chip
from .chip.usb_host import events_of
from .panel import Panel
from .screen import Screen
from .synth import Synth


class TypedPanel(Panel):
    """The controls, and also what can be heard and seen."""

    def __init__(self, chip: Chip, board: Any, synth: Synth, screen: Screen | None) -> None:
        super().__init__(chip, board)
        self._synth = synth
        self._screen = screen
        self.usb_synth = Synth()
        self._computer = chip.usb.host
        self._computer.listener = self.usb_synth.hear

    def __repr__(self) -> str:
        position = ", ".join(["0.2", "0.8", "0.5"][: len(self.axes)])
        uses = {
            f"joystick({position})": "move the joystick; each axis is 0 to 1",
            'flick("like")': "also press() and release(): " + " ".join(self.switches),
            'knob("noise", 0.7)': self.knobs and "turn a knob: " + " ".join(self.knobs),
            "turn(1)": hasattr(self.board, "ENCODER") and "turn the encoder; -1 goes back",
            "midi_in([0xB0, 1, 64])": "send bytes to the MIDI socket",
            "sensor(0.1, 0.9)": "send floats to the sensor socket",
            "usb_in([0x90, 60, 99])": "send MIDI messages from the computer, after usb(True)",
            "tap(90, 110)": self.glass and "tap that pixel; also touch() and lift()",
            'insert_card("sd.img")': self.socket and "put a disk image in; also pull_card()",
            "wait(2000)": "let milliseconds pass",
            "sound()": "what the MIDI socket has sent, as {(channel, CC): value}",
            "usb_sound()": "the same, for what the computer has had by USB",
            "screenshot()": self._screen and "save the screen as a PNG on this computer",
        }
        return "\n".join(f"panel.{call:<25}{use}" for call, use in uses.items() if use)

    def sound(self) -> dict[tuple[int, int], int]:
        self.wait(0)
        return dict(sorted(self._synth.controls.items()))

    def usb_in(self, data: Sequence[int]) -> None:
        for message in mido.parse_all(data):
            self._computer.send(events_of(bytes(message.bytes())))

    def usb_sound(self) -> dict[tuple[int, int], int]:
        self.wait(0)
        return dict(sorted(self.usb_synth.controls.items()))

    def screenshot(self, path: str | None = None) -> str:
        """Save the screen, never over another file, and say where."""
        if self._screen is None:
            raise ValueError(f"the {self.board.TITLE} has no screen")
        numbered = (Path(f"screen-{number}.png") for number in count(1))
        target = Path(path).expanduser() if path else next(p for p in numbered if not p.exists())
        with target.open("xb") as file:
            self._screen.image().save(file, "PNG")
        return str(target.resolve())
