"""A MIDI foot controller."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .gestures import Gestures
    from .store import Store

_GESTURES = ("like", "dislike", "randomise", "forget")
_HEEL = const(20)  # expression pedals seldom get down to 0


class Pedal:
    """`teach` and `step` take a control change, and say whether it was theirs."""

    def __init__(self, store: "Store", gestures: "Gestures") -> None:
        self._store, self._gestures = store, gestures
        self._values = bytearray(len(_GESTURES) + 2)
        self.pressed = ""  # a gesture, for whoever takes it

    def take_press(self) -> str:
        pressed, self.pressed = self.pressed, ""
        return pressed

    def teach(self, controller: int, value: int) -> bool:
        # A keyboard whose first controllers are the inputs has the next ones close at hand.
        rig = self._store.rig
        if not 1 <= controller <= 6 or rig.source == "midi" and 1 in rig.controllers:
            return False
        if controller > 4:
            value = max(0, value - _HEEL) * 65535 // (127 - _HEEL)
            self._gestures.knob("noise" if controller == 5 else "rate", value)
        elif self._is_press(controller - 1, value):
            self.pressed = _GESTURES[controller - 1]
        return True

    def step(self, controller: int, value: int) -> bool:
        pedals = self._store.settings.song_pedals
        if controller not in pedals:
            return False
        controller = pedals.index(controller)
        if self._is_press(len(_GESTURES) + controller, value):
            self._gestures.step_songs(-1 if controller else 1)
        return True

    def _is_press(self, switch: int, value: int) -> bool:
        # Some switches send only their presses. A wheel's sweep is one press, not a hundred.
        before = self._values[switch]
        self._values[switch] = value
        return value > 0 and (not before or before == value)
