"""A Pico 2 with a joystick, buttons and MIDI sockets, wired as in docs/wiring.md."""

NAME = "pico2"
TITLE = "Pico 2"
BUILD = "RPI_PICO2"
CHIP = "rp2350"
GPIO_COUNT = 30

MAPPER = {"inputs": 2, "outputs": 16, "hidden": (24, 24), "capacity": 128}
TICK_CYCLES = 450_000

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
# A PCM5102A. For PWM instead: AUDIO = {"pwm": 18}
AUDIO = {"data_out": 18, "bclk": 20, "lrclk": 21}
