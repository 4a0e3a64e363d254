"""One note at a time, whose end is owed to each port until that port has taken it."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..outbox import Port

_NOTE_OFF = const(8)
_NOTE_ON = const(9)
_CONTROL_CHANGE = const(0xB)
_ALL_NOTES_OFF = const(123)


class Voice:
    """`channel` counts from 0, and `pitch` is that of its last note. One that `is_music` is also
    played by the instrument's own engine."""

    def __init__(self, ports: "list[Port]", is_music: bool = True) -> None:
        self._ports, self._event, self._is_music = ports, bytearray(4), is_music
        self.channel, self.pitch = 0, -1
        self.sounding = 0  # a bit for each port
        self._is_ending = False
        self._used = 0  # a bit for each channel
        self._deaf = 0  # a bit for each port that may have dropped what it had taken

    def play(self, channel: int, pitch: int, velocity: int) -> None:
        self.end()
        if not self.sounding:  # a port that is too full to end a note is given no new one
            self.channel, self.pitch, self._is_ending = channel, pitch, False
            self._used |= 1 << channel
            self.sounding = self._send(-1, _NOTE_ON << 4 | channel, pitch, velocity)

    def end(self) -> None:
        self._is_ending = True
        if self.sounding:
            self.sounding &= ~self._send(
                self.sounding, _NOTE_OFF << 4 | self.channel, self.pitch, 0
            )

    def tick(self) -> None:
        index = len(self._ports)
        self.sounding &= (1 << index) - 1  # the sound's port can go
        while index:
            index -= 1
            if not self._ports[index].is_heard:
                self._deaf |= 1 << index
                self.sounding &= ~(1 << index)
            elif self._deaf >> index & 1 and self._clear(1 << index):
                self._deaf ^= 1 << index
        if self._is_ending:
            self.end()

    def clear_channel(self, channel: int) -> None:
        """After a power cut or a reset, a note of ours may still be sounding there."""
        self._used |= 1 << channel
        self._send(-1, _CONTROL_CHANGE << 4 | channel, _ALL_NOTES_OFF, 0)

    def _clear(self, port: int) -> bool:
        channel = 16
        while channel:
            channel -= 1
            if self._used >> channel & 1:
                if not self._send(port, _CONTROL_CHANGE << 4 | channel, _ALL_NOTES_OFF, 0):
                    return False
        return True

    def _send(self, ports: int, status: int, first: int, second: int) -> int:
        """Gives the ports that took it."""
        self._event[0], self._event[1] = status >> 4, status
        self._event[2], self._event[3] = first, second
        return self._offer(ports)

    def _offer(self, ports: int) -> int:
        taken, index = 0, len(self._ports)
        while index:
            index -= 1
            port = self._ports[index]
            if ports >> index & 1 and port.is_heard and (port.IS_MIDI or self._is_music):
                taken |= port.outbox.add(self._event, 0) << index
        return taken
