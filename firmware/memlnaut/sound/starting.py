"""Loads what a song needs of core 1, and has it play. It is borrowed, with all that it imports."""

from . import catalogue, image, room

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def start(store: "Any", engine: "Any", listens: bool) -> None:
    player = store.sound
    try:
        record = engine and catalogue.checked(engine)
        paths = [catalogue.find(record["name"])] if engine else []
        paths += [catalogue.shipped_path("listening")] * listens
        headers = [image.header_of(path) for path in paths]
    finally:
        room.give_back(store)  # no sooner, so that the silence is short
    if not paths:
        return
    for header in headers:
        image.check_input(header)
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
    lines = room.take(store, headers)
    programs = []
    for path in paths:  # a comprehension would be one call deeper
        programs.append(image.read(path, store.sound.page, lines))
    joined: list[list[Any]] = [sum(arrays, []) for arrays in zip(*programs)]
    pieces, fixed, changing = joined
    image.join(pieces)
    store.sound.play(pieces + fixed, changing, sum([header["cycles"] for header in headers]))
