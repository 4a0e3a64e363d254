"""A song's gestures and phrases on their way to and from a board, which keeps them as parts."""

import base64
import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import from_nisps_bytes, nisps_bytes
from memlnaut_tools.formats.table import listed
from memlnaut_tools.link.connection import MODEL_IN_TRANSIT
from memlnaut_tools.operations.instrument import Instrument
from memlnaut_tools.shim import firmware

KINDS = ("classifier", "sequence_classifier", "generator")
FAMILIES = ("gestures", "phrases")
EMBEDDED = "parts"  # the key in the metadata of a song that has been pulled
MOST_WEIGHTS = 6000
_NAME = 12
_DEVIATIONS = 3  # either side of a dense classifier's mean, for an input's range


@dataclass
class Attachment:
    """What `push` gives the playing song."""

    family: str
    record: dict[str, Any]
    parts: dict[str, bytes] = field(default_factory=dict)
    ranges: list[list[float]] = field(default_factory=list)

    def add(self, key: str, data: bytes) -> None:
        self.record[key] = name = hashlib.sha256(data).hexdigest()[:_NAME]
        self.parts[name] = data


def attachment_of(path: Path, model: Any) -> Attachment:
    if (weights := model.net.weight_count()) > MOST_WEIGHTS:
        raise CommandError(
            f"{path} has {weights:,} weights, and the instrument has room for {MOST_WEIGHTS:,} "
            "beside its mapping. Train a smaller one, with --hidden."
        )
    if model.KIND == "generator":
        if strangers := firmware("in_time.notation").strangers(model.tokens):
            raise CommandError(
                f"{path} has tokens that are not MIDI notes, such as "
                f"{listed(map(str, strangers), 3)}."
            )
        made = Attachment("phrases", {"heard": None})
    else:
        made = Attachment(
            "gestures", {"names": list(model.classes), "takes": None, "own_units": True}
        )
        made.ranges = _ranges(path, model)
        made.record["channels"] = len(made.ranges)
    if model.KIND == "sequence_classifier":
        if 0 < len(model.takes) <= 128:
            made.add("takes", b"".join(model.takes.parts()))
        model.takes = None
    if model.KIND == "classifier":  # Its trainer would only take up the board's memory.
        model = model.net
    else:
        model.drop_trainer()
    model.metadata.clear()
    made.add("model", nisps_bytes(model))
    return made


def _ranges(path: Path, model: Any) -> list[list[float]]:
    """Of each input's values in training. One that lies within 0..1 is taken to be that."""
    if model.KIND == "classifier":
        if not model.net.input_scaling:
            raise CommandError(f"{path} has not been trained.")
        pairs = zip(*model.net.input_scaling, strict=True)
        found = [
            [0, 1]
            if 0 <= mean <= 1 and (spread <= 0.5 or spread == 1)
            else [mean - _DEVIATIONS * spread, mean + _DEVIATIONS * spread]
            for mean, spread in pairs
        ]
    elif not any(gains := model.recogniser.gains):
        raise CommandError(f"{path} has not been trained.")
    else:
        found = model.metadata.get("ranges") or [[0, 6 / (gain or 6)] for gain in gains]
    return [
        [0, 1] if 0 <= low <= high <= 1 and high - low > 0.1 or low == high else [low, high]
        for low, high in found
    ]


def send(board: Instrument, parts: dict[str, bytes]) -> None:
    for name, data in parts.items():
        board.link.write(MODEL_IN_TRANSIT, data)
        board.ask("take_part", MODEL_IN_TRANSIT, name)


def with_parts(board: Instrument, song: bytes) -> bytes:
    """The song's file, with the parts that it names inside it."""
    if not any(f'"{family}"'.encode() in song for family in FAMILIES):
        return song
    mapper = from_nisps_bytes(song)
    named = repr([mapper.metadata.get(family) for family in FAMILIES])
    found = {name: path for name, path in board.ask("parts").items() if name[:_NAME] in named}
    if not found:
        return song
    mapper.metadata[EMBEDDED] = {
        name: base64.b64encode(board.link.read(path)).decode() for name, path in found.items()
    }
    return nisps_bytes(mapper)


def take_parts(path: Path, model: Any) -> dict[str, bytes]:
    """Takes them out of a song that has been pulled."""
    if model.KIND != "mapper":
        return {}
    try:
        embedded = model.metadata.pop(EMBEDDED, {})
        return {name: base64.b64decode(text, validate=True) for name, text in embedded.items()}
    except (AttributeError, TypeError, ValueError):
        raise CommandError(f"{path} has gestures or phrases that are damaged.") from None
