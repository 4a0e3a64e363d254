"""What a song's metadata says of its gestures and its phrases. docs/file-format.md lists the keys.

A record is never changed, only replaced.
"""

from micropython import const

from .. import parts, slots
from ..settings import MAX_INPUTS, MAX_OUTPUTS, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_GESTURES = const(16)
MOST_TAKES = const(128)
FIRST_NOTE = const(60)
_LONGEST_NAME = const(40)

USUAL: "dict[str, dict[str, Any]]" = {
    "gestures": {
        "names": [],
        "channels": 1,
        "takes": None,
        "model": None,
        "own_units": False,
        "pause_ms": 250,
        "cues": {},
    },
    "phrases": {
        "heard": None,
        "model": None,
        "channel": 1,
        "temperature": 80,  # percent
        "output": 0,
        "beat_ms": 500,
    },
}


def checked(family: str, stored: "Any") -> "dict[str, Any]":
    """With every key. Anyone may have written it."""
    try:
        record = dict(USUAL[family], **stored)
        for key in (parts.EXAMPLES[family], "model"):
            if record[key] is not None:
                parts.path_of(record[key])
        if family == "phrases":
            whole_number("channel", record["channel"], 1, 16)
            whole_number("the temperature in percent", record["temperature"], 0, 200)
            whole_number("output", record["output"], 0, MAX_OUTPUTS)
            whole_number("beat_ms", record["beat_ms"], 100, 3000)
            return record
        whole_number("channels", record["channels"], 1, MAX_INPUTS)
        whole_number("the pause in ms", record["pause_ms"], 50, 2000)
        if not isinstance(record["names"], list) or len(record["names"]) > MOST_GESTURES:
            raise ValueError(f"A song has at most {MOST_GESTURES} gestures")
        for name in record["names"]:
            check_name(name)
            _check_cue(record["cues"].get(name, {}))
        return record
    except (TypeError, AttributeError):
        raise ValueError("an entry is of the wrong kind")


def check_name(name: "Any") -> None:
    if not isinstance(name, str):
        raise ValueError(f'A gesture\'s name is text in quotes, such as "circle", not {name!r}')
    if not name.strip() or min(name) < " " or len(name) > _LONGEST_NAME:
        raise ValueError(
            f"A gesture's name has 1 to {_LONGEST_NAME} characters, and no control characters"
        )


def cue_of(record: "dict[str, Any]", name: str, channel: int) -> "dict[str, Any]":
    """With what was not given. `channel` is the song's."""
    usual = {"note": FIRST_NOTE + record["names"].index(name), "channel": channel}
    return dict(dict(usual, song=None, answer=False), **record["cues"].get(name, {}))


def model_of(record: "dict[str, Any]") -> str | None:
    """The part that it is in, or will be once it has been learnt."""
    examples = record.get("heard") or len(record.get("names", ())) > 1 and record["takes"]
    return record["model"] or (examples + parts.LEARNT if examples else None)


def _check_cue(cue: "Any") -> None:
    if cue.get("note") is not None:
        whole_number("note", cue["note"], 0, 127)
    whole_number("channel", cue.get("channel", 1), 1, 16)
    if not isinstance(cue.get("answer", False), bool):
        raise ValueError("answer is True or False")
    if cue.get("song") is not None:
        slots.path_of(cue["song"])
