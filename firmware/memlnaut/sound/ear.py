"""Moves inputs by what core 1 hears. To `Inputs` it is a sensor."""

import board
from nisps.kernels.words import copy

from ..settings import FEATURES as NAMES
from .page import FEATURES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from ..routes import Rig
    from ..units import Units


class Ear:
    """`hears` has the feature of each input that it moves, and `axes` lists those inputs."""

    def __init__(self, page: "array[int]", rig: "Rig") -> None:
        self._page = page
        self.hears = hearing(rig.stored, len(rig.ranges))
        self.axes = sorted(self.hears)
        self._mask = sum([1 << axis for axis in self.axes])

    def poll(self, units: "Units") -> bool:
        turn = len(self.axes)
        while turn:
            turn -= 1
            copy(units.raw, self.axes[turn], self._page, FEATURES + self.hears[self.axes[turn]], 1)
        units.convert(self._mask)
        return True

    def close(self) -> None:
        pass


def check_room(stored: dict, inputs: int) -> None:
    if not hearing(stored, inputs):
        raise ValueError(
            f"The joystick has all {inputs} inputs. Start a mapping with more, as by "
            f'new(inputs={inputs + len(NAMES)}), or give one up: axis({inputs}, feature="energy")'
        )


def hearing(stored: dict, inputs: int) -> dict[int, int]:
    """An input has the feature that it names. The others have those left over, in order."""
    hears = {}
    for axis in range(inputs):
        if named := stored["axes"].get(str(axis + 1), {}).get("feature"):
            hears[axis] = NAMES.index(named)
    spare = [feature for feature in range(len(NAMES)) if feature not in hears.values()]
    for axis in range(
        len(getattr(board, "JOYSTICK", ())) if stored["source"] == "both" else 0, inputs
    ):
        if axis not in hears and spare:
            hears[axis] = spare.pop(0)
    return hears
