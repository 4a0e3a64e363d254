"""Calibrates the touch panel. Three taps fix its scale and its tilt, and a fourth checks them."""

from time import ticks_diff, ticks_ms

from micropython import const

from .page import AMBER, NIGHT, Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..gestures import Gestures
    from ..notices import Notices
    from ..store import Store

_PLACES = ((30, 50), (290, 50), (30, 180), (210, 135))
_TOLERANCE = const(15)  # pixels
_LEAST_AREA = const(500_000)  # in counts: a tenth of what the first three should span
_PATIENCE_MS = const(30_000)


class Targets(Page):
    """Once it is over, `problem` says why nothing was changed, or is empty."""

    def __init__(
        self, store: "Store", notices: "Notices", gestures: "Gestures", touch: "Any"
    ) -> None:
        super().__init__(2, store, notices, gestures)
        self.entered, self.problem = True, "The touch panel's calibration was called off"
        self._touch, self._since = touch, ticks_ms()
        self._taps: list[tuple[int, int]] = []
        rings = ((21, AMBER), (17, NIGHT), (5, AMBER))
        self._target = self.scene.group([self.scene.disc(0, 0, *ring) for ring in rings])
        self.jobs.append(self._refresh_target)

    def headline(self) -> bytes:
        return b"Tap the target"

    def hint(self) -> bytes:
        return b"Push the dial to leave it as it was."

    def select(self) -> None:
        self.is_over = True

    def tap(self, x: int, y: int) -> None:
        self._taps.append((self._touch.across, self._touch.down))
        self._since = ticks_ms()
        if len(self._taps) < len(_PLACES) or self.is_over:
            return
        try:
            self.store.set(touch=_solve(self._taps))
            self.problem = ""
            self.gestures.announce(b"calibrated")
        except (OSError, ValueError) as error:
            self.problem = str(error)
            raise
        finally:
            self.is_over = True

    def _refresh_target(self) -> None:
        if ticks_diff(ticks_ms(), self._since) > _PATIENCE_MS or self.store.settings.locked:
            self.is_over = True
        (x, y), wanted, at = _PLACES[min(len(self._taps), 3)], self._target.wanted, 0
        while at < len(wanted):
            wanted[at] = x - wanted[at + 2] // 2
            wanted[at + 1] = y - wanted[at + 2] // 2
            at += 5
        self.scene.arrange(self._target)


def _solve(taps: list[tuple[int, int]]) -> list[int]:
    (a0, d0), (a1, d1), (a2, d2), (a3, d3) = taps
    area = (a1 - a0) * (d2 - d0) - (a2 - a0) * (d1 - d0)
    if abs(area) < _LEAST_AREA:
        raise ValueError("The touch panel is as it was: the taps were too close together")
    factors: list[int] = []
    for p0, p1, p2, p3 in zip(*_PLACES):
        a = ((p1 - p0) * (d2 - d0) - (p2 - p0) * (d1 - d0) << 16) // area
        d = ((p2 - p0) * (a1 - a0) - (p1 - p0) * (a2 - a0) << 16) // area
        factors += [a, d, (p0 << 16) + 32768 - a * a0 - d * d0]
        if abs((a * a3 + d * d3 + factors[-1] >> 16) - p3) > _TOLERANCE or abs(a) + abs(d) > 32768:
            raise ValueError("The touch panel is as it was: a tap missed its target")
    return factors
