"""Adds takes to a song's gestures, and takes them away. It is borrowed for each use."""

import math
from array import array

from micropython import const
from nisps.kernels.words import copy
from nisps.time.recogniser import FRAMES, Resampler
from nisps.time.takes import lay_out

from .. import parts
from .records import FIRST_NOTE, MOST_TAKES, check_name, checked, cue_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

# A straight move to where the last take began is only the way back for the next.
_NEAR = const(10_000)
_STRAIGHT = 1.25


def classes_in(record: "Record") -> list[int]:
    """That of each take."""
    found = []
    if record["takes"]:
        with open(parts.path_of(record["takes"]), "rb") as file:
            while row := file.read(_row_bytes(record)):
                found.append(int.from_bytes(row[-4:], "little"))
    return found


def without(record: "Record", name: str) -> "Record":
    """The others keep their notes."""
    if not record["takes"]:
        raise ValueError("This classifier came without its takes: unlearn() drops all of it")
    number, names = record["names"].index(name), record["names"]
    with parts.open_draft() as draft, open(parts.path_of(record["takes"]), "rb") as file:
        while row := file.read(_row_bytes(record)):
            was = int.from_bytes(row[-4:], "little")
            if was != number:
                draft.write(row[:-4] + (was - (was > number)).to_bytes(4, "little"))
    cues = {
        other: dict({"note": FIRST_NOTE + index}, **record["cues"].get(other, {}))
        for index, other in enumerate(names)
        if other != name
    }
    names = names[:number] + names[number + 1 :]
    return dict(record, names=names, cues=cues, takes=parts.keep() if names else None, model=None)


class Recorder:
    """`waiting` is the count of frames of a take that is yet to be kept."""

    def __init__(self, record: "Record", name: str, takes: int) -> None:
        check_name(name)
        if record["model"] and not record["takes"]:
            raise ValueError("This song's classifier came without takes to add to: unlearn() it")
        if name not in record["names"]:
            checked("gestures", dict(record, names=record["names"] + [name]))
        room = MOST_TAKES - len(classes_in(record))
        if takes > room:
            raise ValueError(f"A song holds {MOST_TAKES} takes, and has room for {room} more")
        self.name, self.wanted, self.kept, self.waiting = name, takes, 0, 0
        self._resampler = lay_out(Resampler(record["channels"]))
        self._start: Any = None

    def with_take(self, record: "Record", levels: "array[int]", values: array) -> "Record | None":
        """None if it is no take."""
        count, channels, self.waiting = self.waiting, record["channels"], 0
        if self._is_way_back([levels[n * channels : (n + 1) * channels] for n in range(count)]):
            return None
        self._start = levels[:channels]
        if self.name not in record["names"]:
            record = _with_name(record, self.name)
        self._resampler.resample(values, count)
        take = self._resampler.take
        copy(take, FRAMES * channels, array("i", (record["names"].index(self.name),)), 0, 1)
        with parts.open_draft() as draft:
            parts.copy_into(draft, record["takes"])
            draft.write(take)
        self.kept += 1
        return dict(record, takes=parts.keep(), model=None)

    def without_take(self, record: "Record") -> "Record":
        classes, self._start = classes_in(record), None
        self.kept -= 1
        if classes.count(classes[-1]) == 1:
            return without(record, self.name)
        with parts.open_draft() as draft:
            parts.copy_into(draft, record["takes"], (len(classes) - 1) * _row_bytes(record))
        return dict(record, takes=parts.keep())

    def _is_way_back(self, frames: "list[Any]") -> bool:
        if self._start is None or _apart(frames[-1], self._start) > _NEAR:
            return False
        path = sum([_apart(frames[n - 1], frames[n]) for n in range(1, len(frames))])
        return path < _STRAIGHT * _apart(frames[0], frames[-1])


def _with_name(record: "Record", name: str) -> "Record":
    """It gets the lowest note that no other has."""
    taken = [cue_of(record, other, 1)["note"] for other in record["names"]]
    note = min([n for n in range(FIRST_NOTE, 128) if n not in taken])
    cues = dict(record["cues"])
    cues[name] = {"note": note}
    return dict(record, names=record["names"] + [name], cues=cues)


def _row_bytes(record: "Record") -> int:
    return 4 * (FRAMES * record["channels"] + 1)


def _apart(a: "Any", b: "Any") -> float:
    return math.sqrt(sum([float(x - y) ** 2 for x, y in zip(a, b)]))
