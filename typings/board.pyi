# One of boards/*.py, as deployed. From JOYSTICK on, a board has only the parts that are fitted.
from typing import Any

NAME: str
TITLE: str
BUILD: str
CHIP: str
GPIO_COUNT: int
MAPPER: dict[str, Any]
TICK_CYCLES: int
JOYSTICK: tuple[int, ...]
KNOBS: dict[str, int]
SWITCHES: dict[str, int]
ENCODER: tuple[int, int]
LED: int
HELD_HIGH: tuple[int, ...]
MIDI: dict[str, int]
SENSOR: dict[str, int]
CARD: dict[str, int]
SCREEN: dict[str, int]
AUDIO: dict[str, Any]
