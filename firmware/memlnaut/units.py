"""Turns a sensor's or a computer's values, in their own units, into the inputs' levels."""

from array import array

from nisps.kernels.on_demand import new_program
from nisps.kernels.views import Buffer
from nisps.mapper.points import Point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nisps.kernels.program import Program

    from .notices import Notices
    from .routes import Rig

_HUGE = 1e30
_SLACK = 0.52  # from the middle of the range: a sensor's jitter at its ends is no news


class Units:
    """`least` and `most` are the extremes of `raw` since `forget_extremes`."""

    def __init__(self, rig: "Rig", levels: "array[int]", notices: "Notices") -> None:
        self._ranges, self._levels, self._notices = rig.ranges, levels, notices
        size = len(levels)
        self.raw = array("f", [low for low, _ in rig.ranges])
        self.least, self.most = array("f", self.raw), array("f", self.raw)
        self.forget_extremes()
        self._scaled, self._excess = array("f", self.raw), array("f", self.raw)
        self._position, self._beyond = Point(size), Point(size)
        self._has_warned = False
        self._code = self._lay_out(rig).compile()

    def forget_extremes(self) -> None:
        for axis in range(len(self.raw)):
            self.least[axis], self.most[axis] = _HUGE, -_HUGE

    def take(self, values: "Sequence[float]") -> None:
        if len(values) != len(self.raw):
            raise ValueError(f"the input must have {len(self.raw)} values, not {len(values)}")
        if not all([type(value) in (int, float) and abs(value) < _HUGE for value in values]):
            raise ValueError("the input must be finite numbers")
        self.raw[:] = array("f", values)
        self.convert(-1)

    def convert(self, axes: int) -> None:
        """Sets the level of each input that has a bit in `axes`."""
        if self._code.run():  # a range too wide for float32
            return
        self._position.take(self._scaled)
        self._beyond.take(self._excess)
        axis = len(self._levels)
        while axis:
            axis -= 1
            if axes >> axis & 1:
                self._levels[axis] = self._position.levels[axis]
                if self._beyond.levels[axis] and not self._has_warned:
                    self._warn(axis)

    def _warn(self, axis: int) -> None:
        try:
            self._notices.add(self._warning(axis))
            self._has_warned = True
        except MemoryError:  # the heap is locked
            pass

    def _warning(self, axis: int) -> str:
        return "Input %d is clamped: %g is outside %g to %g. calibrate() learns its range" % (
            (axis + 1, self.raw[axis]) + self._ranges[axis]
        )

    def _lay_out(self, rig: "Rig") -> Program:
        p = new_program()
        raw, least, most, scaled, excess = [
            Buffer(name, values).whole()
            for name, values in (
                ("raw", self.raw),
                ("least", self.least),
                ("most", self.most),
                ("scaled", self._scaled),
                ("excess", self._excess),
            )
        ]
        ends = [
            pair[::-1] if flip else pair for pair, flip in zip(map(list, rig.ranges), rig.inverted)
        ]
        p.minimum(least, least, raw)
        p.maximum(most, most, raw)
        # Kept within a range's width of either end, so that nothing overflows.
        p.maximum(scaled, raw, p.constant([min(2 * a - b, 2 * b - a) for a, b in ends]))
        p.minimum(scaled, scaled, p.constant([max(2 * a - b, 2 * b - a) for a, b in ends]))
        p.sub(scaled, scaled, p.constant([start for start, _ in ends]))
        p.div(scaled, scaled, p.constant([end - start for start, end in ends]))
        p.sub(excess, 1, scaled)
        p.maximum(excess, excess, scaled)
        p.sub(excess, excess, 0.5 + _SLACK)
        return p
