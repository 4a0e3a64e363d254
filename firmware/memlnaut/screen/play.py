"""The playing page: the joystick among its likes, a bar for each output, and the loss."""

from micropython import const

from ..settings import MUTED
from .page import AMBER, CORAL, GREY, NIGHT, PANEL, RULE, TEAL, VIOLET, WHITE, Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nisps import Mapper

    from ..instrument import Instrument

_TOP = const(32)
_SIDE = const(160)
_PAD_LEFT = const(8)
_MARGIN = const(8)  # keeps the cursor inside the pad
_DEPTH_LEFT = const(171)
_BARS_LEFT = const(204)
_BAR_WIDTH = const(108)
_MOST_LABELS = const(20)
_MOST_DOTS = const(128)
_AT_ONCE = const(8)  # bars or dots brought up to date in one tick


def _along(level: int) -> int:
    return _MARGIN + (level * (_SIDE - 2 * _MARGIN) >> 16)


class PlayPage(Page):
    def __init__(self, instrument: "Instrument") -> None:
        super().__init__(instrument, 0)
        self._build_pad()
        self._build_bars()
        self.scene.label(234, 200, b"likes", GREY)
        self._count = self.scene.label(270, 200, b"   /   ", AMBER)
        capacity = b"%d" % self._mapper.capacity
        self.scene.write(self._count, b" " * (6 - len(capacity)) + b"/" + capacity)
        self._count_digits = 6 - len(capacity)
        self.scene.label(234, 211, b"loss", GREY)
        self._loss = self.scene.label(270, 211, b"0.00000", WHITE)
        self.jobs += [
            self._refresh_bars,
            self._refresh_pad,
            self._refresh_bars,
            self._refresh_rest,
        ]

    @property
    def _mapper(self) -> "Mapper":
        return self.instrument.store.mapper  # never kept, as a load may need its memory

    def hint(self) -> bytes:
        mapper = self._mapper
        if mapper.holding:
            return b"Move, then let go to place this sound."
        if mapper.exploring:
            return b"Like places this sound. Dislike tries another."
        if mapper.learning:
            return b"Learning..."
        return b"" if mapper.like_count else b"Find a sound you want to keep, and flick Like."

    def _build_pad(self) -> None:
        scene = self.scene
        scene.box(_PAD_LEFT, _TOP, _SIDE, _SIDE, PANEL)
        for quarter in (1, 2, 3):
            offset = _along(quarter << 14)
            scene.box(_PAD_LEFT + offset, _TOP, 1, _SIDE, RULE)
            scene.box(_PAD_LEFT, _TOP + offset, _SIDE, 1, RULE)
        if self._mapper.inputs > 2:
            scene.box(_DEPTH_LEFT, _TOP, 5, _SIDE, PANEL)
        self._depth = scene.box(0, 0, 0, 0, WHITE)
        self._ring = scene.disc(0, 0, 0, WHITE)
        self._ring_hole = scene.disc(0, 0, 0, NIGHT)
        dots = min(self._mapper.capacity, _MOST_DOTS)
        self._dots = [scene.disc(0, 0, 0, AMBER) for _ in range(dots)]
        self._next_dot = 0

    def _build_bars(self) -> None:
        scene, count = self.scene, self._mapper.outputs
        pitch = min(_SIDE // count, 40)
        height = max(1, pitch * 7 // 10)
        labelled = count <= _MOST_LABELS
        if not labelled:
            scene.box(_BARS_LEFT, _TOP, _BAR_WIDTH, _SIDE, PANEL)
        self._bars, self._labels = [], []
        for index in range(count):
            y = _TOP + (_SIDE - pitch * count + pitch - height) // 2 + pitch * index
            if labelled:
                scene.box(_BARS_LEFT, y, _BAR_WIDTH, height, PANEL)
                self._labels.append(scene.label(_BARS_LEFT - 22, y + (height - 7) // 2, 3, GREY))
            self._bars.append(scene.box(_BARS_LEFT, y, 0, height, TEAL))
        self._next_bar = self._next_label = 0

    def _mood(self, usual: int) -> int:
        mapper = self._mapper
        if mapper.holding:
            return AMBER
        if mapper.jolting:
            return CORAL
        return VIOLET if mapper.exploring else usual

    def _refresh_bars(self) -> None:
        scene, mapper, colour = self.scene, self._mapper, self._mood(TEAL)
        first = self._next_bar
        last = min(first + _AT_ONCE, len(self._bars))
        for index in range(first, last):
            bar = self._bars[index]
            scene.stretch(bar, 1 + (mapper.output_levels[index] * _BAR_WIDTH >> 16))
            scene.recolour(bar, colour if mapper.focused[index] else GREY)
        self._next_bar = last % len(self._bars)

    def _refresh_pad(self) -> None:
        scene, mapper = self.scene, self._mapper
        position = mapper.position_levels
        x = _PAD_LEFT + _along(position[0])
        y = _TOP + _SIDE - _along(position[1] if mapper.inputs > 1 else 32768)
        scene.place(self._ring, x - 7, y - 7, 15, 15)
        scene.place(self._ring_hole, x - 5, y - 5, 11, 11)
        scene.recolour(self._ring, self._mood(WHITE))
        if mapper.inputs > 2:
            scene.place(self._depth, _DEPTH_LEFT, _TOP + _SIDE - _along(position[2]) - 3, 5, 7)

    def _refresh_rest(self) -> None:
        scene, mapper = self.scene, self._mapper
        first = self._next_dot
        last = min(first + _AT_ONCE, len(self._dots))
        for index in range(first, last):
            self._refresh_dot(index)
        self._next_dot = last % len(self._dots)

        scene.number(self._count, 0, self._count_digits, mapper.like_count)
        scene.number(self._loss, 2, 5, min(mapper.loss_level // 10, 99_999), 0x30)
        if self._labels:
            index = self._next_label = (self._next_label + 1) % len(self._labels)
            controller = self.instrument.store.settings.routes.table[4 * index + 1]
            if controller == MUTED:
                scene.write(self._labels[index], b"off")
            else:
                scene.number(self._labels[index], 0, 3, controller)

    def _refresh_dot(self, index: int) -> None:
        mapper = self._mapper
        if index >= mapper.like_count:
            self.scene.place(self._dots[index], 0, 0, 0, 0)
            return
        x = _PAD_LEFT + _along(mapper.like_level(index, 0))
        y = _TOP + _SIDE - _along(mapper.like_level(index, 1) if mapper.inputs > 1 else 32768)
        radius = 3
        if mapper.inputs > 2:  # a like looks smaller the further away it is on the third axis
            radius = 4 - (abs(mapper.like_level(index, 2) - mapper.position_levels[2]) >> 14)
        self.scene.place(self._dots[index], x - radius, y - radius, 2 * radius + 1, 2 * radius + 1)
