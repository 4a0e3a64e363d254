"""Where each output goes: a MIDI channel, a controller number and a range."""

from micropython import const

MAX_OUTPUTS = const(128)
MUTED = const(255)

# Numbers that MIDI leaves undefined come first, then sound and effect controllers, then the fine
# halves of 9 and 12..31. None selects a bank, sets volume, holds notes or changes mode.
_DEFAULT_RUNS = (
    (14, 31),
    (102, 119),
    (85, 87),
    (89, 90),
    (9, 9),
    (12, 13),
    (70, 83),
    (91, 95),
    (41, 41),
    (44, 63),
)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return value


class Routes:
    """`table` has four bytes an output: channel 1..16, controller or MUTED, low and high."""

    def __init__(self) -> None:
        self.table = bytearray(bytes((1, MUTED, 0, 127)) * MAX_OUTPUTS)
        at = 1
        for first, last in _DEFAULT_RUNS:
            for controller in range(first, last + 1):
                self.table[at] = controller
                at += 4

    def get(self, index: int) -> tuple[int, int | None, int, int]:
        channel, controller, low, high = self.table[4 * index : 4 * index + 4]
        return channel, None if controller == MUTED else controller, low, high

    def set(self, index: int, channel: object, cc: object, low: object, high: object) -> None:
        """A `cc` of None mutes the output. `low` above `high` turns it upside down."""
        self.table[4 * index : 4 * index + 4] = bytes(
            (
                whole_number("channel", channel, 1, 16),
                MUTED if cc is None else whole_number("cc", cc, 0, 119),
                whole_number("low", low, 0, 127),
                whole_number("high", high, 0, 127),
            )
        )

    def set_channel(self, channel: object) -> None:
        channel = whole_number("channel", channel, 1, 16)
        for at in range(0, len(self.table), 4):
            self.table[at] = channel
