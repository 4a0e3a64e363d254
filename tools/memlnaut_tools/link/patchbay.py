"""The computer's side of the bridge: OSC as Wekinator speaks it, and MIDI."""

import math
import select
import socketserver
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mido
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from pythonosc.udp_client import SimpleUDPClient

from memlnaut_tools.errors import CommandError
from memlnaut_tools.wording import counted

FULL_LEVEL = 65535
GESTURES = ("like", "dislike", "randomise", "undo")
MOST_PACKETS_AT_ONCE = 500  # A flood must not keep the board waiting.


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class _Server(BlockingOSCUDPServer):
    def handle_error(self, request: Any, client_address: Any) -> None:
        """A packet that cannot be decoded is dropped."""


class OscIn:
    """Gathers `/wek/inputs` and gestures, in the order in which they came."""

    def __init__(self, address: Address, inputs: int, warn: Callable[[str], None]) -> None:
        self.inputs, self._warn = inputs, warn
        self._events: list[list[float] | str] = []
        # Otherwise a bundle stamped with a later time would put the bridge to sleep until then.
        dispatcher = Dispatcher(strict_timing=False)
        dispatcher.map("/wek/inputs", self._on_inputs)
        for name in GESTURES:
            dispatcher.map(f"/memlnaut/{name}", self._on_gesture, name)
        try:
            self.server: socketserver.UDPServer = _Server(address, dispatcher)
        except OSError as error:
            raise CommandError(
                f"Cannot listen on {address}: {error.strerror}. If Wekinator or another bridge "
                "is running, close it or use --listen."
            ) from None

    def take(self) -> list[list[float] | str]:
        """The positions and gestures since the last call. Of a run of positions, only the last."""
        for _ in range(MOST_PACKETS_AT_ONCE):
            if not select.select([self.server], [], [], 0)[0]:
                break
            self.server.handle_request()
        events, self._events = self._events, []
        return events

    def close(self) -> None:
        self.server.server_close()

    def _on_inputs(self, _: str, *values: Any) -> None:
        if len(values) != self.inputs:
            self._warn(
                f"Ignoring /wek/inputs with {counted(len(values), 'value')}: "
                f"the mapping takes {self.inputs}."
            )
        elif not all(isinstance(value, int | float) and math.isfinite(value) for value in values):
            self._warn("Ignoring /wek/inputs with values that are not finite numbers.")
        else:
            position = [min(max(float(value), 0.0), 1.0) for value in values]
            if position != list(values):
                self._warn("/wek/inputs has values outside 0..1, which are clamped.")
            if self._events and isinstance(self._events[-1], list):
                self._events.pop()
            self._events.append(position)

    def _on_gesture(self, _: str, names: list[str], *values: Any) -> None:
        if not values or values[0]:  # A button sends 0 as it is let go.
            self._events.append(names[0])


class OscOut:
    def __init__(self, address: Address, warn: Callable[[str], None]) -> None:
        self._address, self._warn = address, warn
        try:
            self._client = SimpleUDPClient(*address)
        except OSError as error:
            raise CommandError(f"Cannot send to {address}: {error.strerror}.") from None

    def send(self, levels: Sequence[int]) -> None:
        try:
            self._client.send_message("/wek/outputs", [level / FULL_LEVEL for level in levels])
        except OSError as error:
            self._warn(f"Cannot send to {self._address}: {error.strerror}.")

    def close(self) -> None:
        self._client.close()


class MidiOut:
    """Sends each output on change, with the channel, CC and range that the board has for it."""

    def __init__(self, name: str) -> None:
        try:
            existing = mido.get_output_names()
            matches = [port for port in existing if port == name] or [
                port for port in existing if name.casefold() in port.casefold()
            ]
            if len(matches) > 1:
                raise CommandError(
                    f"--midi {name!r} could mean {' or '.join(map(repr, matches))}."
                )
            self.name = matches[0] if matches else name
            self._port = mido.open_output(self.name, virtual=not matches)
        except ImportError:
            raise CommandError("--midi needs python-rtmidi: pip install python-rtmidi") from None
        except (OSError, NotImplementedError, RuntimeError) as error:
            raise CommandError(f"Cannot open the MIDI port {name!r}: {error}") from None
        self._sent: dict[int, int] = {}

    def send(self, levels: Sequence[int], routes: Sequence[Sequence[Any]]) -> None:
        for output, (level, (channel, cc, low, high)) in enumerate(
            zip(levels, routes, strict=False)
        ):
            value = low + round((high - low) * level / FULL_LEVEL)
            if cc is not None and self._sent.get(output) != value:
                self._sent[output] = value
                self._port.send(
                    mido.Message("control_change", channel=channel - 1, control=cc, value=value)
                )

    def close(self) -> None:
        self._port.close()
