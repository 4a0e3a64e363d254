"""A computer with a USB MIDI driver, which holds a device to the rules of USB MIDI 1.0."""

from .uart import Ring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CONFIGURATION, INTERFACE, ENDPOINT, ASSOCIATION = 2, 4, 5, 11
CLASS_INTERFACE, CLASS_ENDPOINT = 0x24, 0x25
AUDIO, CONTROL, STREAMING = 1, 1, 3
HEADER, IN_JACK, OUT_JACK = 1, 2, 3
EMBEDDED, EXTERNAL, BULK = 1, 2, 2
PACKET = 64
# How many bytes of MIDI each kind of event has. The first two kinds are reserved.
SIZES = (0, 0, 2, 3, 3, 1, 2, 3, 3, 3, 3, 3, 2, 2, 3, 1)


class BadDevice(Exception):
    pass


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise BadDevice(rule)


def _word(descriptor: bytes, at: int) -> int:
    return descriptor[at] | descriptor[at + 1] << 8


def events_of(message: bytes) -> bytes:
    """One MIDI message as events of cable 0."""
    events, status = b"", message[0]
    while status == 0xF0 and len(message) > 3:
        events, message = events + b"\4" + message[:3], message[3:]
    if status == 0xF0:
        kind = 4 + len(message)
    elif 0xF0 < status < 0xF8:
        kind = (0, 5, 2, 3)[len(message)]
    else:
        kind = status >> 4
    return events + bytes((kind,)) + (message + b"\0\0")[:3]


def interfaces_of(about: bytes, configuration: bytes) -> "list[list[bytes]]":
    """The descriptors of each interface, once the device's and the whole have been checked."""
    _require(len(about) == about[0] == 18 and about[1] == 1, "a device descriptor has 18 bytes")
    _require(configuration[1] == CONFIGURATION, "a configuration opens with its own descriptor")
    _require(_word(configuration, 2) == len(configuration), "wTotalLength counts every byte")
    interfaces: list[list[bytes]] = []
    addresses, at = [], configuration[0]
    while at < len(configuration):
        descriptor = bytes(configuration[at : at + configuration[at]])
        _require(len(descriptor) == configuration[at] >= 2, "a descriptor ends within the whole")
        at += len(descriptor)
        if descriptor[1] == ASSOCIATION:
            _require(tuple(about[4:7]) == (0xEF, 2, 1), "an association needs the class EF/02/01")
            continue
        if descriptor[1] == INTERFACE:
            _require(descriptor[2] == len(interfaces), "interfaces are numbered in order")
            interfaces.append([])
        elif descriptor[1] == ENDPOINT:
            _require(descriptor[2] not in addresses, "no two endpoints share an address")
            addresses.append(descriptor[2])
        interfaces[-1].append(descriptor)
    _require(configuration[4] == len(interfaces), "bNumInterfaces counts the interfaces")
    for interface in interfaces:
        count = len([part for part in interface if part[1] == ENDPOINT])
        _require(interface[0][4] == count, "bNumEndpoints counts the endpoints")
    return interfaces


def midi_endpoints(interfaces: "list[list[bytes]]") -> "tuple[int, ...]":
    """OUT and IN, or none if there is no MIDI."""
    audio = {parts[0][6]: parts for parts in interfaces if parts[0][5] == AUDIO}
    if not audio:
        return ()
    _require(sorted(audio) == [CONTROL, STREAMING], "MIDI has a control and a streaming interface")
    header = audio[CONTROL][1]
    _require(header[1:5] == bytes((CLASS_INTERFACE, HEADER, 0, 1)), "audio control is version 1")
    _require(_word(header, 5) == len(header) == 8 + header[7], "its header counts itself")
    _require(audio[STREAMING][0][2] in list(header[8:]), "it lists the streaming interface")
    header, parts = audio[STREAMING][1], audio[STREAMING][2:]
    _require(header[:5] == bytes((7, CLASS_INTERFACE, HEADER, 0, 1)), "streaming is version 1")
    _require(_word(header, 5) == 7 + sum(map(len, parts)), "its header counts all that follows")
    jacks = _jacks([part for part in parts if part[1] == CLASS_INTERFACE])
    found = {}
    for place, part in enumerate(parts):
        if part[1] == ENDPOINT:
            _require(len(part) == 9 and part[3] == BULK, "an endpoint is bulk, in nine bytes")
            _require(_word(part, 4) in (8, 16, 32, PACKET), "a packet has at most 64 bytes")
            about = parts[place + 1] if place + 1 < len(parts) else b"\0\0"
            _require(about[1] == CLASS_ENDPOINT and len(about) == 4 + about[3], "it lists jacks")
            wanted = (OUT_JACK if part[2] & 0x80 else IN_JACK, EMBEDDED)
            _require([jacks.get(jack) for jack in about[4:]] == [wanted], "it has the right jack")
            found[part[2] >> 7] = part[2]
    _require(len(found) == 2, "there is an endpoint each way")
    return found[0], found[1]


def _jacks(parts: "list[bytes]") -> "dict[int, tuple[int, int]]":
    jacks = {part[4]: (part[2], part[3]) for part in parts}
    _require(len(jacks) == len(parts) and 0 not in jacks, "each jack has a number of its own")
    for part in parts:
        _require(part[3] in (EMBEDDED, EXTERNAL), "a jack is embedded or external")
        _require(len(part) == (6 if part[2] == IN_JACK else 7 + 2 * part[5]), "a jack's length")
        for at in range(6, len(part) - 1, 2):
            _require(jacks.get(part[at], (0,))[0] == IN_JACK, "an out jack is fed by an in jack")
    return jacks


class UsbHost:
    """`listener(byte, time_us)` hears the MIDI. With no program listening, a computer may stop
    reading; and many programs send one event in a packet."""

    def __init__(self) -> None:
        self.listener: Callable[[int, int], object] | None = None
        self.is_plugged_in = self.is_reading = True
        self.events_a_packet = PACKET // 4
        self.received = 0
        self.unsent = Ring(0)
        self.forget()

    def forget(self) -> None:
        self.endpoints: tuple[int, ...] = ()

    def enumerate(self, about: bytes, configuration: bytes) -> "list[bytes]":
        interfaces = interfaces_of(bytes(about), bytes(configuration))
        self.endpoints = midi_endpoints(interfaces)
        return [b"".join(parts) for parts in interfaces]

    def send(self, events: bytes) -> None:
        if not self.endpoints:
            raise ValueError("the computer sees no MIDI device: type usb(True), and wait a moment")
        if self.unsent.room() < len(events):
            self.unsent = self.unsent.grown(len(events))
        for byte in events:
            self.unsent.put(byte)

    def write(self, buffer: "Any") -> int:
        """This and `read` give the size of the packet, or -1 if none has moved."""
        size = (
            min(self.unsent.count, len(buffer), 4 * self.events_a_packet) if self.endpoints else 0
        )
        for at in range(size):
            buffer[at] = self.unsent.get()
        return size or -1

    def read(self, buffer: "Any", time_us: int) -> int:
        if not self.is_reading or not self.endpoints:
            return -1
        _require(len(buffer) <= PACKET and not len(buffer) % 4, "a packet has whole events")
        for at in range(0, len(buffer), 4):
            kind, status = buffer[at], buffer[at + 1]
            _require(1 < kind < 16, "an event is of cable 0, and of a kind that is not reserved")
            _require(
                kind == status >> 4 or kind < 8 and status >= 0xF0, "its kind is its status's"
            )
            for place in range(3):
                byte = buffer[at + 1 + place]
                _require(place < SIZES[kind] or not byte, "it is padded with zeros")
                if place < SIZES[kind] and self.listener is not None:
                    self.listener(byte, time_us)
            self.received += 1
        return len(buffer)
