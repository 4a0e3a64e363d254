"""What belongs to the instrument's sound and not to a song: /sound.json."""

from .. import flash
from .codec import GAINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATH = flash.ROOT + "/sound.json"


def read() -> "dict[str, Any]":
    """The usual ones stand in for a file that is missing or damaged."""
    try:
        stored = flash.read_json(_PATH)
        if 0 <= stored["volume"] <= 1 and stored["microphone"] in GAINS + (None,):
            return stored
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return {"volume": 0.5, "microphone": None}


def write(store: "Any", **changes: object) -> None:
    store.visits += 1
    flash.write_json(_PATH, dict(read(), **changes))
