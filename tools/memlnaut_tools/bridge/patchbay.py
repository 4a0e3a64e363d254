"""The computer's side of the bridge: its OSC sockets and its MIDI port."""

import select
import socketserver
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mido
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from pythonosc.udp_client import SimpleUDPClient

from memlnaut_tools.errors import CommandError

MOST_PACKETS_AT_ONCE = 500  # A flood must not keep the board waiting.


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class _Server(BlockingOSCUDPServer):
    max_packet_size = 65_535

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A packet that cannot be decoded is dropped."""


class OscIn:
    """Gathers messages in the order in which they came, those of a bundle too."""

    def __init__(self, address: Address) -> None:
        self._messages: list[tuple[str, tuple[Any, ...]]] = []
        # Otherwise a bundle stamped with a later time would put the bridge to sleep until then.
        dispatcher = Dispatcher(strict_timing=False)
        dispatcher.set_default_handler(lambda to, *values: self._messages.append((to, values)))
        try:
            self.server: socketserver.UDPServer = _Server(address, dispatcher)
        except OSError as error:
            raise CommandError(
                f"Cannot listen on {address}: {error.strerror}. If Wekinator or another bridge "
                "is running, close it or use --listen."
            ) from None

    def take(self) -> list[tuple[str, tuple[Any, ...]]]:
        """Each address and its values, since the last call."""
        for _ in range(MOST_PACKETS_AT_ONCE):
            if not select.select([self.server], [], [], 0)[0]:
                break
            self.server.handle_request()
        messages, self._messages = self._messages, []
        return messages

    def close(self) -> None:
        self.server.server_close()


class OscOut:
    def __init__(self, address: Address, warn: Callable[[str], None]) -> None:
        self._address, self._warn = address, warn
        try:
            self._client = SimpleUDPClient(*address)
        except OSError as error:
            raise CommandError(f"Cannot send to {address}: {error.strerror}.") from None

    def send(self, address: str, values: Sequence[float | str] = ()) -> None:
        try:
            self._client.send_message(address, list(values))
        except OSError as error:
            self._warn(f"Cannot send to {self._address}: {error.strerror}.")

    def close(self) -> None:
        self._client.close()


class MidiOut:
    """Passes on the events that the board has made by its own routes."""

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

    def send(self, events: bytes) -> None:
        for at in range(0, len(events), 4):
            self._port.send(mido.Message.from_bytes(events[at + 1 : at + 4]))

    def close(self) -> None:
        self._port.close()
