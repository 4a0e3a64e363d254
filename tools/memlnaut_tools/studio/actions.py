"""What a tab may have the firmware's `remote` do, and the virtual panel, with what arguments."""

from typing import Annotated, Any, Literal

from msgspec import Meta

Unit = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=0x3FFFFFFF)]
Name = Annotated[str, Meta(max_length=100)]
Position = Annotated[list[Unit], Meta(min_length=1, max_length=16)]
Seen = Annotated[list[Count], Meta(min_length=2, max_length=2)]
Knob = Literal["dislike_strength", "learning_rate", "noise", "smoothing"]
Options = Annotated[dict[Name, Count | Name | bool], Meta(max_length=12)]
Byte = Annotated[int, Meta(ge=0, le=255)]

_NOTHING = tuple[()]

REMOTE: dict[str, Any] = {
    "point": tuple[Position, bool, bool],
    "release": _NOTHING,
    "like": _NOTHING,
    "dislike": _NOTHING,
    "randomise": _NOTHING,
    "jolt": tuple[bool],
    "end_jolt": _NOTHING,
    "hold": tuple[bool],
    "explore": tuple[bool],
    "nudge": _NOTHING,
    "cancel": _NOTHING,
    "undo": _NOTHING,
    "train": _NOTHING,
    "turn": tuple[Knob, Annotated[float, Meta(ge=0, le=2)]],
    "set_output": tuple[Annotated[int, Meta(ge=0, le=127)], Annotated[int, Meta(ge=0, le=65535)]],
    "let_go": _NOTHING,
    "visit_like": tuple[Seen, Count],
    "move_like": tuple[Seen, Count],
    "edit_like": tuple[Seen, Count],
    "remove_like": tuple[Seen, Count],
    "lock": tuple[bool],
    "answer": _NOTHING,
    "record_gesture": tuple[Name | None, Annotated[int, Meta(ge=1, le=128)]],
}

PANEL: dict[str, Any] = {
    "press": tuple[Name],
    "release": tuple[Name],
    "knob": tuple[Name, Unit],
    "joystick": Annotated[tuple[Unit, ...], Meta(min_length=1, max_length=16)],
    "turn": tuple[Literal[-1, 1]],
    "touch": tuple[Annotated[int, Meta(ge=0, le=319)], Annotated[int, Meta(ge=0, le=239)]],
    "lift": _NOTHING,
    "midi_in": tuple[Annotated[list[Byte], Meta(max_length=3)]],
}
