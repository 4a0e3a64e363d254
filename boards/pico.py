"""A Pico with a joystick, buttons and MIDI sockets, wired as in docs/wiring.md."""

NAME = "pico"
TITLE = "Pico"
BUILD = "RPI_PICO"
CHIP = "rp2040"
GPIO_COUNT = 30

MAPPER = {
    "inputs": 2,
    "outputs": 8,
    "hidden": (12, 12),
    "capacity": 32,
    "batch_size": 8,
    "undo_depth": 4,
}
TICK_CYCLES = 2_000_000

JOYSTICK = (26, 27)
SWITCHES = {
    "like": 10,
    "dislike": 11,
    "randomise": 12,
    "jolt": 13,
    "explore": 14,
    "undo": 15,
    "forget": 16,
    "hold": 22,
}
LED = 25

MIDI = {"uart": 1, "tx": 4, "rx": 5}
SENSOR = {"uart": 0, "tx": 0, "rx": 1}
