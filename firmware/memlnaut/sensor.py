"""The sensor port: SLIP frames of little-endian float32s, one for each input."""

import micropython
from micropython import const

from .midi import open_uart, read_waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from viper_types import ptr8

    from .units import Units

_BAUD = const(115_200)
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
def _decode(data: ptr8, count: int, frame: ptr8, values: ptr8, inputs: int) -> int:
    # Gives a bit for each value that it set.
    length = frame[_LENGTH]
    mode = frame[_MODE]
    changed = 0
    for at in range(count):
        byte = data[at]
        if byte == _END:
            if mode == _PLAIN and length > 0 and (length & 3) == 0:
                index = 0
                while index < inputs and (index << 2) < length:
                    low = index << 2
                    # NaN or infinity keeps the last value.
                    if frame[low + 3] & 127 != 127 or frame[low + 2] < 128:
                        for place in range(low, low + 4):
                            values[place] = frame[place]
                        changed |= 1 << index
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
    return changed


class SlipDecoder:
    """Drops a frame that was joined half way, is badly escaped, or is not 1 to 16 whole floats."""

    def __init__(self) -> None:
        self._frame = bytearray(_FRAME_BYTES + 2)

    def feed(self, data: bytes | bytearray, count: int, values: "array[float]") -> int:
        """Put each whole frame into `values`. Gives a bit for each that was set."""
        return _decode(data, min(count, len(data)), self._frame, values, len(values))


class Sensor:
    def __init__(self, wiring: dict[str, int]) -> None:
        self._uart, self._decoder = open_uart(wiring, _BAUD), SlipDecoder()
        self._received = bytearray(256)

    def poll(self, units: "Units") -> int:
        axes = read_waiting(self._uart, self._received)
        if axes:
            axes = self._decoder.feed(self._received, axes, units.raw)
        if axes:
            units.convert(axes)
        return axes

    def close(self) -> None:
        self._uart.deinit()
