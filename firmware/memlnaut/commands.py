"""The commands at the prompt. Each runs between two ticks, and prints after it is done."""

import builtins
import gc
import os
import sys
import time

import board
from nisps import kernels

from . import flash, mappings, session
from .routes import whole_number
from .ticker import between_ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .instrument import Instrument

__all__ = (
    "help", "status", "selftest", "start", "stop", "move", "outputs", "likes", "like", "dislike",
    "hold", "place", "explore", "nudge", "cancel", "randomise", "jolt", "undo", "forget", "focus",
    "strength", "rate", "noise", "smoothing", "save", "load", "delete", "slots", "new", "route",
    "source", "pedal",
)  # fmt: skip

_HELP = """\
Play    move(0.2, 0.8)     go there, until the joystick is moved
        outputs() likes()  what is heard; where the likes are
Teach   like() dislike()   this sound, here; like(0.1, ...) gives the values
        hold() place()     freeze this sound, move, and drop it there
        explore() nudge()  try other mappings; then place() or cancel()
        randomise() jolt() change the whole mapping, at once or by a drift
        undo() forget()    take back a gesture; drop every like
        focus(1, 3)        only these outputs may move; focus() frees them all
Knobs   strength(0..2) rate(0..2) noise(0..1) smoothing(0..1)
Keep    save("pad") load("pad") delete("pad") slots()
        new(outputs=24)    a fresh mapping
MIDI    route()            where each output goes
        route(1, cc=74, channel=2, low=0, high=127)
        route(channel=10)  every output; route(1, False) mutes one
Input   source("midi")     or "joystick", "sensor", "typed"
        pedal(True)        CC 1-4 like, dislike, randomise and forget
Board   status() selftest() stop() start()"""


def help(*topic: object) -> None:
    if topic:
        builtins.help(*topic)
    else:
        print(_HELP)


def status() -> None:
    instrument = session.instrument()
    store, budget, mapper = instrument.store, instrument.ticker.budget, instrument.mapper
    states = [s for s in ("learning", "holding", "exploring", "jolting") if getattr(mapper, s)]
    states.insert(0, "playing" if instrument.ticker.running else "stopped")
    slot = "no slot" if store.settings.slot is None else f"slot {store.settings.slot!r}"
    shape = "-".join([str(size) for size in mapper.shape])
    pedal_note = ", pedal on" if store.settings.pedal else ""
    gc.collect()
    print(f"{board.TITLE}: " + ", ".join(states))
    print(f"mapping   {shape}, {slot}" + (", unsaved" if store.unsaved else ""))
    print(f"likes     {mapper.like_count} of {mapper.capacity}, loss {mapper.loss:.6f}")
    print(f"input     {store.settings.source} at {_point(mapper.position)}{pedal_note}")
    print(f"knobs     strength {mapper.dislike_strength:.2f}, rate {mapper.learning_rate:.2f}, "
          f"noise {mapper.noise:.2f}, smoothing {mapper.smoothing:.2f}")  # fmt: skip
    print(f"back end  {kernels.active()}")
    print(f"tick load {budget.load}%, longest tick {budget.longest_us / 1000:.1f} ms")
    print(f"memory    {gc.mem_free() // 1024} KB free")
    for notice in instrument.notices.all:
        if notice not in instrument.notices.unread:
            print("earlier:", notice)
    _print_notices(instrument)


def selftest(seconds: float = 30) -> bool:
    """Check the arithmetic, time it, and then name each control as it is moved."""
    from .selftest import run

    return run(session.instrument(), seconds)


def start() -> None:
    _do(lambda instrument: instrument.start())
    print(f"{board.TITLE} is playing. Type help() for the commands.")


def stop() -> None:
    def halt(instrument: "Instrument") -> None:
        instrument.stop()
        instrument.store.autosave()  # no tick is left to do it

    _do(halt)
    print("stopped")


def move(*position: "Any") -> None:
    _do(lambda instrument: instrument.inputs.move(_values(position)))
    if not session.instrument().ticker.running:
        print("Nothing is sent until you type start()")


def outputs() -> list[float]:
    return _do(lambda instrument: _rounded(instrument.mapper.output))


def likes() -> list[list[float]]:
    """The position of each like, oldest first."""

    def positions(instrument: "Instrument") -> list[list[float]]:
        mapper = instrument.mapper
        return [
            _rounded([mapper.like_level(index, axis) / 65535 for axis in range(mapper.inputs)])
            for index in range(mapper.like_count)
        ]

    return _do(positions)


def like(*values: "Any") -> None:
    def teach(instrument: "Instrument") -> str:
        gestures, mapper = instrument.gestures, instrument.mapper
        gestures.like(_values(values) if values else None)
        said = f"like {mapper.like_count} of {mapper.capacity} is at {_point(mapper.position)}"
        if gestures.displaced is not None:
            said += f"; the oldest, at {_point(gestures.displaced)}, gave way"
        return said

    print(_do(teach))


def place() -> None:
    like()


def dislike() -> None:
    _gesture("dislike")


def hold() -> None:
    _gesture("hold")


def explore() -> None:
    _gesture("explore")


def nudge() -> None:
    _gesture("nudge")


def cancel() -> None:
    _gesture("cancel")


def randomise() -> None:
    _gesture("randomise")


def undo() -> None:
    _gesture("undo")


def jolt(ms: int = 300) -> None:
    whole_number("ms", ms, 1, 60_000)
    try:
        _do(lambda instrument: instrument.gestures.jolt(True))
        time.sleep_ms(ms)
    finally:
        _gesture("jolt", False)


def forget() -> None:
    rescued = _do(lambda instrument: instrument.gestures.forget())
    _print_outcome(session.instrument().gestures.last.decode(), rescued)


def focus(*numbers: "Any") -> None:
    """Let only these outputs move. They count from 1."""

    def choose(instrument: "Instrument") -> None:
        count = instrument.mapper.outputs
        chosen = [whole_number("An output", number, 1, count) for number in _values(numbers)]
        instrument.mapper.focus([n + 1 in chosen for n in range(count)] if chosen else None)

    _do(choose)


def strength(value: float | None = None) -> float | None:
    return _knob("dislike_strength", value)


def rate(value: float | None = None) -> float | None:
    return _knob("learning_rate", value)


def noise(value: float | None = None) -> float | None:
    return _knob("noise", value)


def smoothing(value: float | None = None) -> float | None:
    return _knob("smoothing", value)


def save(name: str | None = None, replace: bool = False) -> None:
    """With no name, save to the slot that is playing, or to a new one."""
    instrument = session.instrument()
    if name is None:
        name = instrument.store.settings.slot or flash.free_slot_name("mapping-")
    _do(lambda instrument: instrument.store.save(name, replace))
    instrument.gestures.announce(b"saved")
    note = ", as it was before you began exploring" if instrument.mapper.exploring else ""
    print(f"saved {name!r}{note}")


def load(name: str) -> None:
    rescued = _do(lambda instrument: instrument.store.load(name))
    session.instrument().gestures.announce(b"loaded")
    _print_outcome(f"loaded {name!r}", rescued)


def delete(name: str) -> None:
    _do(lambda instrument: instrument.store.delete(name))
    print(f"deleted {name!r}")


def slots() -> list[str]:
    return _do(lambda _: flash.slot_names())


def new(inputs: int | None = None, outputs: int | None = None) -> None:
    """Start again with no likes. The sizes default to the board's own."""
    mapper = mappings.fresh(inputs, outputs, seed=1 + int.from_bytes(os.urandom(3), "big"))
    rescued = _do(lambda instrument: instrument.store.start_afresh(mapper))
    session.instrument().gestures.announce(b"new mapping")
    _print_outcome(f"new mapping of {mapper.inputs} inputs to {mapper.outputs} outputs", rescued)


def route(
    output: int | None = None,
    cc: int | None = None,
    channel: int | None = None,
    low: int | None = None,
    high: int | None = None,
) -> None:
    """Change what is given, and show the result. Outputs count from 1."""
    count = session.instrument().mapper.outputs
    routes = session.instrument().store.settings.routes
    given = (channel, cc, low, high)
    if output is not None:
        whole_number("output", output, 1, count)
    elif given[1:] != (None, None, None):
        raise ValueError("Say which output, as in route(1, cc=74)")

    def change(instrument: "Instrument") -> None:
        if output is None:
            routes.set_channel(channel)
        else:
            old = routes.get(output - 1)
            fields = [kept if value is None else value for value, kept in zip(given, old)]
            if cc is False:
                fields[1] = None
            routes.set(output - 1, *fields)
        instrument.store.write_settings()

    if given != (None, None, None, None):
        _do(change)
    for index in range(count):
        this = routes.get(index)
        # Outputs that share a controller fight over it, so they are shown together.
        shared = output and this[1] is not None and this[:2] == routes.get(output - 1)[:2]
        if output in (None, index + 1) or shared:
            target = "muted" if this[1] is None else f"CC {this[1]}, {this[2]} to {this[3]}"
            print(f"output {index + 1}: channel {this[0]}, {target}")


def source(name: str | None = None) -> str | None:
    def choose(instrument: "Instrument") -> None:
        instrument.inputs.choose(name)
        instrument.store.write_settings()

    return session.instrument().store.settings.source if name is None else _do(choose)


def pedal(on: bool | None = None) -> bool | None:
    def choose(instrument: "Instrument") -> None:
        if on not in (True, False):
            raise ValueError(f"The pedal is True or False, not {on!r}")
        instrument.store.settings.pedal = bool(on)
        instrument.store.write_settings()

    return session.instrument().store.settings.pedal if on is None else _do(choose)


def _do(action: "Callable[[Instrument], Any]") -> "Any":
    instrument = session.instrument()

    def whole() -> "Any":
        instrument.follow_mapper()
        result = action(instrument)
        instrument.follow_mapper()
        return result

    try:
        return between_ticks(whole)
    finally:
        _print_notices(instrument)


def _gesture(name: str, *arguments: object) -> None:
    def make(instrument: "Instrument") -> bytes:
        getattr(instrument.gestures, name)(*arguments)
        instrument.mapper.tick(False)  # so that the next command sees the new sound
        return instrument.gestures.last

    print(_do(make).decode())


def _knob(name: str, value: float | None) -> float | None:
    if value is None:
        return getattr(session.instrument().mapper, name)
    return _do(lambda instrument: setattr(instrument.mapper, name, value))


def _print_notices(instrument: "Instrument") -> None:
    error = instrument.notices.error
    for notice in instrument.notices.take():
        print(notice)
    if error:
        sys.print_exception(error)


def _print_outcome(what: str, rescued: str | None) -> None:
    print(f"{what}; your unsaved work is in the slot {rescued!r}" if rescued else what)


def _values(given: "Sequence[Any]") -> "Sequence[Any]":
    """Lets move(0.2, 0.8) and move([0.2, 0.8]) mean the same."""
    if len(given) == 1 and not isinstance(given[0], (int, float, str)):
        return given[0]
    return given


def _rounded(values: "Sequence[float]") -> list[float]:
    return [round(value, 3) for value in values]


def _point(position: "Sequence[float]") -> str:
    return "(" + ", ".join([f"{value:.2f}" for value in position]) + ")"
