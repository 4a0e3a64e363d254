# Buffers as plain 32-bit words: making, copying, scanning and hashing them.

import struct
from array import array

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from viper_types import ptr32

INFINITE = const(255)
NAN = const(256)
_LOW_30 = const(0x3FFFFFFF)

# While a program has put a function here, it is asked first for each large buffer. Given a count,
# it gives a memoryview of so many zeroed floats, or None. A second gives ints, for programs.
lenders: "list[Any]" = [None, None]
# One that is put here is called at each record of a program, as compiling can take a second.
breathers: "list[Any]" = [None]


def large_zeros(typecode: str, count: int) -> array:
    return lenders[0] and lenders[0](count) or zeros(typecode, count)


def zeros(typecode: str, count: int) -> array:
    # A range has a length, so the array is allocated once and no bytes object doubles the need.
    made = array(typecode, range(count))
    clear(made, count)
    return made


def count_at(words: array, index: int) -> int:
    """A count that never wraps: its low 30 bits, then the rest."""
    return words[index + 1] << 30 | words[index]


def from_bits(bits: int) -> float:
    """For constants that must not depend on how a port parses decimals."""
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def single(value: float) -> float:
    """Rounds to float32, so that unix's doubles and the board's singles agree."""
    return array("f", (value,))[0]


def float_at(words: array, index: int) -> float:
    return struct.unpack_from("<f", words, 4 * index)[0]


@micropython.viper
def clear(buffer: ptr32, count: int) -> int:
    while count:
        count -= 1
        buffer[count] = 0
    return 0


@micropython.viper
def copy(target: ptr32, to: int, source: ptr32, start: int, count: int) -> int:
    end = start + count
    while start < end:
        target[to] = source[start]
        to += 1
        start += 1
    return 0


@micropython.viper
def bound(buffer: ptr32, count: int) -> int:
    # The largest exponent field, so that every |value| < 2 ** (result - 126); or NAN.
    largest = 0
    while count:
        count -= 1
        exponent = buffer[count] >> 23 & 255
        if exponent >= largest:
            largest = exponent
            if exponent == INFINITE and buffer[count] & 0x7FFFFF:
                return NAN
    return largest


@micropython.viper
def mix(value: int, key: int) -> int:
    # A 30-bit hash. Each product is masked, so the word size does not matter.
    value = (value ^ key) & _LOW_30
    value = (value ^ value >> 15) * 0x2C1B3C6D & _LOW_30
    value = (value ^ value >> 13) * 0x297A2D39 & _LOW_30
    return (value ^ value >> 16) + 0x1E3779B9 & _LOW_30


@micropython.viper
def largest_at(buffer: ptr32, count: int) -> int:
    # Of ints, or of floats that are not negative, which order as their bits do.
    best = 0
    for at in range(count):
        if buffer[at] > buffer[best]:
            best = at
    return best
