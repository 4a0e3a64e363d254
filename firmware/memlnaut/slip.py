"""Decodes a sensor's stream: SLIP frames of little-endian float32s, one for each input."""

import micropython
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from viper_types import ptr8, ptr32

_END = const(0xC0)
_ESC = const(0xDB)
_ESCAPED_END = const(0xDC)
_ESCAPED_ESC = const(0xDD)

_FRAME_BYTES = const(64)

# The two bytes after the frame hold the decoder's state.
_LENGTH = const(64)
_MODE = const(65)
_DISCARDING = const(0)
_PLAIN = const(1)
_ESCAPING = const(2)


@micropython.viper
def _decode(data: ptr8, count: int, frame: ptr8, levels: ptr32, inputs: int) -> int:
    length = frame[_LENGTH]
    mode = frame[_MODE]
    frames = 0
    for at in range(count):
        byte = data[at]
        if byte == _END:
            if mode == _PLAIN and length > 0 and (length & 3) == 0:
                frames += 1
                index = 0
                while index < inputs and (index << 2) < length:
                    low = index << 2
                    exponent = ((frame[low + 3] & 127) << 1) | (frame[low + 2] >> 7)
                    if exponent == 255:
                        pass  # NaN or infinity keeps the last value
                    elif frame[low + 3] > 127 or exponent < 111:
                        levels[index] = 0
                    elif exponent > 126:
                        levels[index] = 65535
                    else:
                        top = ((frame[low + 2] | 128) << 8) | frame[low + 1]
                        levels[index] = top >> (126 - exponent)
                    index += 1
            length = 0
            mode = _PLAIN
        elif mode == _PLAIN and byte == _ESC:
            mode = _ESCAPING
        elif mode != _DISCARDING:
            if mode == _ESCAPING:
                mode = _PLAIN
                if byte == _ESCAPED_END:
                    byte = _END
                elif byte == _ESCAPED_ESC:
                    byte = _ESC
                else:
                    mode = _DISCARDING
            if length == _FRAME_BYTES:
                mode = _DISCARDING
            else:
                frame[length] = byte
                length += 1
    frame[_LENGTH] = length
    frame[_MODE] = mode
    return frames


class SlipDecoder:
    """Drops a frame that was joined half way, is badly escaped, or is not 1 to 16 whole floats."""

    def __init__(self) -> None:
        self._frame = bytearray(_FRAME_BYTES + 2)

    def feed(self, data: bytes | bytearray, count: int, levels: "array[int]") -> int:
        """Put each whole frame into `levels`, with 0..1 as 0..65535. Returns the frame count."""
        return _decode(data, min(count, len(data)), self._frame, levels, len(levels))
