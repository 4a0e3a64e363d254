"""`panel`, as it is found at the virtual board's prompt."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import mido
import numpy as np

from ..errors import CommandError
from ..formats.sound_files import LONGEST_SECONDS, read_sound, wav_bytes
from .audio import Audio
from .chip import Chip
from .chip.usb_host import events_of
from .panel import Panel
from .screen import Screen
from .synth import Synth


class TypedPanel(Panel):
    """The controls, and also what can be heard and seen."""

    def __init__(
        self, chip: Chip, board: Any, synth: Synth, screen: Screen | None, audio: Audio
    ) -> None:
        super().__init__(chip, board)
        self._synth = synth
        self._screen, self._audio = screen, audio
        self.usb_synth = Synth()
        self._computer = chip.usb.host
        self._computer.listener = self.usb_synth.hear

    def __repr__(self) -> str:
        position = ", ".join(["0.2", "0.8", "0.5"][: len(self.axes)])
        has_sound, hears = (
            hasattr(self.board, "AUDIO"),
            "data_in" in getattr(self.board, "AUDIO", ()),
        )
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
            'record(5, "a.wav")': has_sound
            and "let seconds pass, and save their sound on this computer",
            'line_in("voice.wav")': hears and "play a file into line in; also microphone()",
            "loop_back(True)": hears and "join line out to line in",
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

    def record(self, seconds: float, path: str | None = None) -> str:
        """Save what the sockets play from now, never over another file, and say where."""
        if not hasattr(self.board, "AUDIO"):
            raise ValueError(f"the {self.board.TITLE} has no sound")
        if not isinstance(seconds, int | float) or not 0 < seconds <= LONGEST_SECONDS:
            raise ValueError(f"seconds is above 0, and at most {LONGEST_SECONDS}")
        target = _new_file(path, "sound-{}.wav")
        with self._audio.taping() as tape:
            self.wait(round(1000 * seconds))
        with target.open("xb") as file:
            file.write(wav_bytes(tape.take(), self._audio.rate))
        return str(target.resolve())

    def line_in(self, path: str) -> None:
        self._play_into("line", path)

    def microphone(self, path: str) -> None:
        self._play_into("microphone", path)

    def loop_back(self, on: bool = True) -> None:
        self._audio.catch_up()
        self._audio.cable = np.eye(2) if on else None

    def _play_into(self, socket: str, path: str) -> None:
        if "data_in" not in getattr(self.board, "AUDIO", ()):
            raise ValueError(f"the {self.board.TITLE} has no audio input")
        try:
            self._audio.play_into(socket, read_sound(Path(path).expanduser(), self._audio.rate))
        except CommandError as error:
            raise ValueError(error.message) from None

    def screenshot(self, path: str | None = None) -> str:
        """Save the screen, never over another file, and say where."""
        if self._screen is None:
            raise ValueError(f"the {self.board.TITLE} has no screen")
        target = _new_file(path, "screen-{}.png")
        with target.open("xb") as file:
            self._screen.image().save(file, "PNG")
        return str(target.resolve())


def _new_file(path: str | None, pattern: str) -> Path:
    numbered = (Path(pattern.format(number)) for number in count(1))
    target = Path(path).expanduser() if path else next(p for p in numbered if not p.exists())
    if target.exists():
        raise FileExistsError(f"{target} exists")
    return target
