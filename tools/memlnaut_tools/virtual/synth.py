"""What a synthesiser on the MIDI socket hears."""

from collections import deque

import mido

STATUS_BIT = 0x80
SYSTEM = 0xF0
REAL_TIME = 0xF8
LONGEST_LOG = 100_000


class Synth:
    """Decodes the wire with mido, which leaves running status to its caller."""

    def __init__(self) -> None:
        self.controls: dict[tuple[int, int], int] = {}
        self.messages: deque[mido.Message] = deque(maxlen=LONGEST_LOG)
        self.malformed = 0
        self._parser = mido.Parser()
        self._status = 0
        self._unfinished = False

    def hear(self, byte: int, time_us: int = 0) -> None:
        """Take one byte. A message's `time` is when its last byte ended."""
        if byte >= REAL_TIME:  # which may come anywhere, and leaves the status running
            self.messages.append(mido.Message.from_bytes([byte], time_us))
            return
        if byte & STATUS_BIT:
            self.malformed += self._unfinished
            self._status = byte if byte < SYSTEM else 0
        elif not self._unfinished:
            if not self._status:
                self.malformed += 1
                return
            self._parser.feed_byte(self._status)
        self._parser.feed_byte(byte)
        message = self._parser.get_message()
        self._unfinished = message is None
        if message is not None:
            message.time = time_us
            self.messages.append(message)
            if message.is_cc():
                self.controls[message.channel + 1, message.control] = message.value

    def unplug(self) -> None:
        """Forget a message that the power cut short."""
        self._unfinished, self._status = False, 0

    def sound(self) -> list[int]:
        """The latest value of every controller heard, by channel and number."""
        return [value for _, value in sorted(self.controls.items())]
