"""The MEMLNaut. Pins are GPIO numbers; docs/wiring.md explains each name."""

NAME = "memlnaut"
TITLE = "MEMLNaut"
BUILD = "WEACTSTUDIO_RP2350B_CORE"
CHIP = "rp2350"
GPIO_COUNT = 48

MAPPER = {"inputs": 3, "outputs": 16, "hidden": (24, 24), "capacity": 128}
TICK_CYCLES = 450_000

# These follow the C++ firmware. The circuit board's labels swap 26/27 with 28/29, and 44 with 46.
JOYSTICK = (40, 41, 42)
KNOBS = {"strength": 44, "rate": 45, "noise": 46}
# A toggle may have no centre position, so one throw of each (26 and 30) must mean nothing.
SWITCHES = {
    "like": 24,
    "dislike": 25,
    "randomise": 28,
    "jolt": 29,
    "hold": 32,
    "explore": 27,
    "undo": 31,
    "select": 23,
}
ENCODER = (11, 17)
LED = 33
HELD_HIGH = (19,)  # the select of the PSRAM, if one is fitted

MIDI = {"uart": 1, "tx": 4, "rx": 5}
SENSOR = {"uart": 0, "tx": 34, "rx": 35}
CARD = {"spi": 1, "sck": 14, "mosi": 15, "miso": 12, "cs": 13}
AUDIO = {
    "data_out": 6,
    "data_in": 7,
    "bclk": 8,
    "lrclk": 9,
    "mclk": 10,
    "sda": 0,
    "scl": 1,
    "gain": 47,
    "swapped": True,  # the left socket comes in as the right
    "engine": "fm",  # until there is a song
}
SCREEN = {
    "spi": 0,
    "sck": 2,
    "mosi": 3,
    "miso": 16,
    "dc": 18,
    "cs": 20,
    "reset": 22,
    "touch_cs": 21,
}
