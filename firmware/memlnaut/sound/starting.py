"""Loads what a song needs of core 1, and has it play. It is borrowed, with all that it imports."""

from nisps.kernels.code import NEXT

from ..heap import borrow
from . import catalogue, image, room
from .player import address_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def start(instrument: "Any", engine: "Any", listens: bool) -> None:
    store, player = instrument.store, instrument.store.sound
    room.give_back(store)
    record = engine and catalogue.checked(engine)
    paths = [catalogue.find(record["name"])] if engine else []
    paths += [catalogue.shipped_path("listening")] * listens
    if not paths:
        return
    headers = [image.header_of(path) for path in paths]
    for header in headers:
        image.check_input(header)
    open_path(instrument)
    play(store, paths, headers)
    if engine:
        player.keys.begin(headers[0]["voices"], record["drone"], record["channel"])
        player.parameters = headers[0]["parameters"]
        player.outputs = outputs_of(record, len(player.parameters))


def outputs_of(record: "dict[str, Any]", count: int) -> bytes:
    """The one that moves each parameter, from 0."""
    chosen = [output - 1 for output in record["outputs"][:count]]
    return bytes(chosen + list(range(len(chosen), count)))


def play(store: "Any", paths: list[str], headers: "list[Any]") -> None:
    """Each program runs after the one before. The last engine has been given back."""
    lines, fixed, changing, last = room.take(store, headers), [], [], None
    for path in paths:
        arrays, zeroed = image.read(path, store.sound.page, lines)
        if last:
            last[NEXT] = address_of(arrays[0])
        fixed, changing, last = fixed + arrays, changing + zeroed, arrays[0]
    store.sound.play(fixed, changing, sum([header["cycles"] for header in headers]))


def open_path(instrument: "Any") -> None:
    player = instrument.store.sound
    if not player.path:
        if instrument.ticker.running:
            instrument.destinations.flush()  # as the codec takes 0.4 s to wake
        instrument.store.visits += 1
        borrow("sound.path").start(player, bool(instrument.store.settings.slot))
    if player not in instrument.destinations.all:
        instrument.destinations.all.append(player)
