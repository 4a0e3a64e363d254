"""For the bridge and the studio: does a few actions, and says how things stand, in one call."""

from . import session
from .heap import borrow
from .outbox import CAPACITY, Outbox
from .ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ("exchange", "ranges")

_GESTURES = ("dislike", "randomise", "undo", "nudge", "cancel", "forget", "jolt")


class Remote:
    """Its public methods are the actions."""

    def __init__(self) -> None:
        self.outbox, self.changes = Outbox(), -1
        self._calibration: Any = None
        self.watched, self.seen = 0, 0  # which watcher, and how many gestures it had seen

    def feed(self, values: list[float]) -> None:
        session.instrument().inputs.feed(values)
        session.instrument().inputs.lease()

    def point(self, position: list[float], leases: bool, is_jump: bool) -> None:
        """From 0 to 1. A jump is a finger that is put down, and so is no part of a gesture."""
        instrument = session.instrument()
        watcher = is_jump and instrument.store.company and instrument.store.company.watcher
        if watcher:
            watcher.end_stroke()
        instrument.inputs.move(position)
        if watcher:
            watcher.strokes.start_from(instrument.mapper.position_levels)
        if leases:
            instrument.inputs.lease()

    def release(self) -> None:
        session.instrument().inputs.end_lease()

    def end_jolt(self) -> None:
        if session.instrument().mapper.jolting:
            session.instrument().gestures.jolt(False)

    def turn(self, knob: str, value: float) -> None:
        setattr(session.instrument().mapper, knob, value)

    def set_output(self, index: int, level: int) -> None:
        session.instrument().mapper.set_output_level(index, level)

    def visit_like(self, seen: list[int], index: int) -> None:
        """Goes there, and holds its sound. `seen` is as for _mapper_as."""
        mapper = _mapper_as(seen)
        contents = list(mapper.pins.contents(mapper.pins.row_of_like(index)))
        self.point(contents[: mapper.inputs], False, True)
        self.design(contents[mapper.inputs :])

    def move_like(self, seen: list[int], index: int) -> None:
        """To the position."""
        mapper = _mapper_as(seen)
        mapper.change_like(index, mapper.position)
        session.instrument().gestures.announce(b"like moved")

    def edit_like(self, seen: list[int], index: int) -> None:
        """Gives it the sound that is heard."""
        mapper, instrument = _mapper_as(seen), session.instrument()
        mapper.playback.catch_up()
        if instrument.store.rig.routes.stepped:
            instrument.store.rig.routes.centre_steps(mapper)
        mapper.change_like(index, None, mapper.output)
        instrument.gestures.announce(b"like changed")

    def remove_like(self, seen: list[int], index: int) -> None:
        _mapper_as(seen).remove_like(index)
        session.instrument().gestures.announce(b"like removed")

    def like(self, values: list[float] | None = None) -> None:
        session.instrument().gestures.like(values)

    place = like

    def design(self, values: list[float | None]) -> None:
        mapper = session.instrument().mapper
        mapper.release()
        for index, value in enumerate(values):
            if value is not None:
                mapper.set_output_level(index, round(value * 65535))

    def let_go(self) -> None:
        session.instrument().mapper.release()

    def record(self, values: list[float | None]) -> None:
        """An output that has None is liked as the mapping plays it."""
        self.design(values)
        self.like()
        self.design(values)

    def train(self) -> None:
        session.instrument().gestures.relearn()

    def cancel_training(self, gestures: int | None) -> None:
        """Unless the player has made a gesture since, which Undo would take back instead."""
        mapper = session.instrument().mapper
        if mapper.learning and gestures in (None, mapper.likes_revision):
            mapper.undo()

    def focus(self, outputs: list[int], on: bool) -> None:
        mapper = session.instrument().mapper
        mapper.focus([on if n in outputs else live for n, live in enumerate(mapper.focused)])

    def name(self, side: str, names: list[str]) -> None:
        session.instrument().store.edit("set_names", side, names)

    def hold(self, on: bool) -> None:
        if on:
            session.instrument().gestures.hold()
        elif session.instrument().mapper.holding:
            self.like()

    def explore(self, on: bool) -> None:
        gestures = session.instrument().gestures
        return gestures.explore() if on else gestures.cancel()

    def lock(self, on: bool) -> None:
        session.instrument().lock(on)

    def calibrate(self, on: bool) -> None:
        instrument = session.instrument()
        calibration, self._calibration = self._calibration, None
        if on:
            self._calibration = borrow("calibration").Calibration(
                instrument.store, instrument.inputs, (), True
            )
        elif calibration:
            calibration.finish()

    def record_gesture(self, name: str | None, takes: int) -> None:
        company = session.instrument().company()
        return company.stop_recording() if name is None else company.start_recording(name, takes)

    def listen(self, on: bool) -> None:
        session.instrument().company().listen(on)

    def answer(self) -> None:
        session.instrument().company().answer()

    def save(self, name: str | None) -> None:
        store = session.instrument().store
        if name is None and store.settings.slot is None:
            raise ValueError("Give a name to save under: what is playing has no slot yet")
        store.save(store.settings.slot if name is None else name, True)  # type: ignore[arg-type]
        session.instrument().gestures.announce(b"saved, old kept" if store.replaced else b"saved")

    def load(self, name: str) -> None:
        rescued = borrow("loading").load(session.instrument().store, name)
        session.instrument().gestures.announce(b"loaded, old kept" if rescued else b"loaded")

    def program(self, program: int, steps: int = 0) -> None:
        store = session.instrument().store
        name = borrow("songs").choose(store, program, steps)
        if name != store.settings.slot:
            self.load(name)

    def next(self) -> None:
        self.program(-1, 1)

    def previous(self) -> None:
        self.program(-1, -1)


_remote = Remote()
midi_events = bytearray(4 * CAPACITY)


def _mapper_as(seen: list[int]) -> "Any":
    """`seen` is the generation and the count of gestures at which a like had its index."""
    store = session.instrument().store
    if seen != [store.generation, store.mapper.likes_revision]:
        raise ValueError("the likes have changed meanwhile")
    return store.mapper


def exchange(
    actions: "list[list[Any]]", with_midi: bool, with_glance: bool = False
) -> "dict[str, Any]":
    """An action is a name and its arguments. One that is refused is told under "news"."""
    instrument, news = session.instrument(), []
    for action in actions:
        doer = instrument.gestures if action[0] in _GESTURES else _remote
        try:
            between_ticks(getattr(doer, action[0]), *action[1:])
        except (OSError, ValueError) as error:
            news.append(f"The board refused {action[0]}: {error}")
        between_ticks(instrument.wake)
    instrument.inputs.lease(renew_only=True)
    return between_ticks(_state, news, with_midi, with_glance)


def ranges() -> list[tuple[float, float]]:
    return session.instrument().store.rig.ranges


def collect_midi(is_wanted: bool) -> int:
    """Puts what has changed in `midi_events`, and gives how many events that is."""
    store = session.current.store  # type: ignore[union-attr]
    if not is_wanted:
        _remote.changes = -1  # so that whoever next wants them gets every value
        return 0
    if _remote.changes != store.changes:
        _remote.outbox.attach(store.rig.routes)
        _remote.changes = store.changes
    store.rig.routes.shape(store.mapper.output_levels)
    count = _remote.outbox.collect(CAPACITY - 3)
    _remote.outbox.take(midi_events, count)
    return count


def _state(news: list[str], with_midi: bool, with_glance: bool) -> "dict[str, Any]":
    store = session.instrument().store
    mapper = store.mapper
    mapper.playback.catch_up()
    state = {
        "recognised": _recognised(store.company and store.company.watcher),
        "outputs": list(mapper.output_levels),
        "position": list(mapper.position_levels),
        "learning": mapper.learning,
        "likes": mapper.like_count,
        "gestures": mapper.likes_revision,
        "changes": store.changes,
        "news": news + store.notices.take() if store.notices.unread else news,
        "midi": midi_events[: 4 * collect_midi(with_midi)].hex(),
    }
    if with_glance:
        from .viewing import glance

        state["glance"] = glance()
    return state


def _recognised(watcher: "Any") -> list[tuple[int, str]]:
    """Each gesture since the last exchange: its number from 1, and its name."""
    if not watcher:
        return []
    names = watcher.names(_remote.seen if _remote.watched == id(watcher) else watcher.count)
    _remote.watched, _remote.seen = id(watcher), watcher.count
    return [(watcher.record["names"].index(name) + 1, name) for name in names]
