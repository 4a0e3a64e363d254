"""The SGTL5000. It answers only while it has MCLK."""

from time import sleep_ms

from board import AUDIO
from machine import I2C, Pin
from micropython import const

_ADDRESS = const(0x0A)
_IDENTITY = const(0x00)
_ADC_GAIN = const(0x20)
_ANALOGUE = const(0x24)
_MICROPHONE = const(0x2A)
_MUTED = const(0x0137)
GAINS = (0, 20, 30, 40)  # of the microphone, in dB

# Each is a register and its value.
_POWER = (
    _ANALOGUE, _MUTED,  # first, as a soft reset leaves the codec as it was
    0x30, 0x4060,  # the digital supply is outside
    0x26, 0x006C,  # the others are above 3.1 V
    0x28, 0x01F2,  # a reference of 1.575 V
    0x2C, 0x0F22,  # line out's reference and bias
    0x3C, 0x4446,  # limits for a short circuit
    0x30, 0x40FF,  # the converters and the outputs
    0x02, 0x0073,  # and their digital halves
)  # fmt: skip
_SOUND = (
    0x04, 0x0008,  # MCLK is 256 frames
    0x06, 0x0000,  # it follows our clocks: I2S, 32 bits
    0x0A, 0x0010,  # from the ADC to us, and from us to the DAC
    0x10, 0x3C3C,  # the DAC at 0 dB
    0x0E, 0x0000,  # and not muted
    0x2E, 0x1414,  # line out 2.14 V from peak to peak
    0x22, 0x3939,  # headphones at -16.5 dB
)  # fmt: skip


def set_up(microphone: int | None) -> None:
    sleep_ms(10)
    try:
        identity = _bus().readfrom_mem(_ADDRESS, _IDENTITY, 2, addrsize=16)
    except OSError:
        raise OSError("the codec does not answer")
    if identity[0] != 0xA0:
        raise OSError("the codec is not an SGTL5000")
    _write(_POWER)
    sleep_ms(400)  # for the reference to rise, or the outputs would thump
    _write(_SOUND)
    choose_input(microphone)


def choose_input(microphone: int | None) -> None:
    """The microphone at one of GAINS, or with None line in, where full scale is 1.87 V. It also
    ends the muting."""
    if microphone is None:
        _write((_MICROPHONE, 0, _ADC_GAIN, 0x33, _ANALOGUE, 0x26))
    else:
        _write((_MICROPHONE, 0x170 | GAINS.index(microphone), _ADC_GAIN, 0, _ANALOGUE, 0x22))


def mute() -> None:
    _write((_ANALOGUE, _MUTED))


def _bus() -> I2C:
    return I2C(AUDIO["sda"] >> 1 & 1, sda=Pin(AUDIO["sda"]), scl=Pin(AUDIO["scl"]))


def _write(pairs: tuple[int, ...]) -> None:
    bus = _bus()
    for at in range(0, len(pairs), 2):
        bus.writeto_mem(_ADDRESS, pairs[at], pairs[at + 1].to_bytes(2, "big"), addrsize=16)
