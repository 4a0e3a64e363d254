"""The picture of the mapping, which the board is asked for a few points at a time."""

from collections.abc import Sequence

from memlnaut_tools.link.connection import Link
from memlnaut_tools.operations.peeking import sound_at
from memlnaut_tools.studio.bulletin import Bulletin

SIDE = 16  # points, from edge to edge of the pad
TILE = 4  # points that are fetched together
_TILES = SIDE * SIDE // TILE
_STEPS = 32  # to which the further inputs are rounded, so that jitter does not start it again


class Picture:
    """It goes round the tiles, so a mapping that never stops changing is still drawn whole."""

    def __init__(self, bulletin: Bulletin) -> None:
        self._bulletin = bulletin
        self._of: object = None
        self._inputs, self._further = 0, [0.0]
        self._next = self._left = 0

    @property
    def is_stale(self) -> bool:
        return self._left > 0

    def follow(self, version: object, position: Sequence[float]) -> None:
        """It is the slice through the position's further inputs."""
        further = [round(value * _STEPS) / _STEPS for value in position[2:]]
        if (version, further) != (self._of, self._further):
            self._of, self._further, self._inputs = version, further, len(position)
            self._left = _TILES
            self._bulletin.post("picture", {"side": SIDE, "tile": TILE, "whole": False})

    def fetch_some(self, link: Link) -> None:
        tile = self._next
        self._next, self._left = (tile + 1) % _TILES, self._left - 1
        places = (divmod(point, SIDE) for point in range(tile * TILE, (tile + 1) * TILE))
        positions = [
            [round(across / (SIDE - 1), 3), round(up / (SIDE - 1), 3), *self._further][
                : self._inputs
            ]
            for up, across in places
        ]
        sounds = [sound_at(link, position) for position in positions]
        if all(sounds):
            levels = bytes(level >> 8 for sound in sounds for level in sound)
            self._bulletin.post(f"tile {tile}", levels.hex())
        if not self._left:
            self._bulletin.post("picture", {"side": SIDE, "tile": TILE, "whole": True})
