"""Loads and trains a song's models. Each job is a generator, of which a tick runs one stretch.

It gives True after a stretch that was slow. A job ends with the little that plays, and lets go of
the code that built it: the heap has no room to keep that.
"""

import json
import sys
from time import ticks_diff, ticks_us

import nisps
from micropython import const
from nisps.kernels.on_demand import new_program
from nisps.kernels.views import Buffer
from nisps.kernels.words import breathers

from .. import flash, parts
from ..heap import Packed, let_go
from . import notation
from .records import checked, model_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

    from ..gestures import Gestures
    from ..notices import Notices
    from .pool import Pool

    Job = Generator[bool, None, Any]

# Deepest first, as an import within an import takes much of the stack. None has viper in it.
_FOR_ALL = "kernels.losses time.frames time.convolution time.model"
_FOR_FAMILY = {
    "gestures": "classes time.takes time.outline time.classifier",
    "phrases": "time.recurrence time.embedding time.generator",
}
_TO_TRAIN = "ledger training time.tutor"
_COURSES = {"gestures": "time.variations", "phrases": "time.runs"}
_RUNS = flash.PARTS + "/runs"
# A tick trains in short calls, as one that goes round a loop ends there.
_CYCLES = const(130_000)
_TICK_US = const(1_700)
_MOST_CALLS = const(24)
_ATTEMPTED = const(1)  # in a ledger
_PIECES = const(2)
_PIECE = const(2_400)  # bytes: an open file, and its header
_SURE = 0.7  # the chance from which a dense classifier's answer counts


def provide(
    family: str, player: "Any", gestures: "Gestures", loan: "Any", building: "Building"
) -> "Job":
    """Gives a watcher or an answerer its record's model from the flash. Given a `loan`, it trains
    one and only leaves it there, as loading it afresh keeps the heap in order."""
    record = player.record
    path = parts.path_of(model_of(record))
    if loan is not None:
        yield from _learn(family, record, gestures, loan, building)
        gestures.announce(b"learnt")
    elif not flash.exists(path):
        raise ValueError("their model is missing")
    else:
        try:
            model = yield from _load(family, path, building)
            player.take_model(*model)
        except nisps.DamagedFile:
            if record["model"]:
                raise ValueError("their model is damaged")
            flash.remove(path)


def learn_at_boot(notices: "Notices") -> None:
    """What there was no room to learn in play. The heap is still whole."""
    try:
        try:
            family, stored = flash.read_json(flash.TO_LEARN)
        finally:
            flash.remove(flash.TO_LEARN)  # first, so that it is tried once
        for _ in _learn(family, checked(family, stored), None, None, Packed()):
            pass
    except Exception as error:  # whatever is wrong, the instrument must start
        notices.add("Nothing was learnt: " + flash.explain(error))


class Building(Packed):
    """Within it, large buffers come from `pool`, and the mapping plays on."""

    def __init__(self, pool: "Pool", breathe: "Callable[[], None]") -> None:
        super().__init__(pool, True)
        self.pool, self._breathe = pool, breathe

    def __enter__(self) -> None:
        super().__enter__()
        breathers[0] = self._breathe

    def __exit__(self, *_: object) -> None:
        breathers[0] = None
        super().__exit__()


def _load(family: str, path: str, building: "Building") -> "Job":
    names, for_a_gru = _names(_FOR_ALL, _FOR_FAMILY[family]), _names("time.recurrence")
    held = _some_room()
    try:
        yield from _fetch(names)
        with building:
            return _baked(family, nisps.load(path))
    finally:
        held.clear()
        let_go(names + for_a_gru)


def _some_room() -> list[bytearray]:
    """A model's objects end up all over the heap. This keeps pieces whole, for the next load."""
    held: list[bytearray] = []
    try:
        while len(held) < _PIECES:
            held.append(bytearray(_PIECE))
    except MemoryError:
        pass
    return held


def _learn(family: str, record: "Any", gestures: "Any", loan: "Any", building: "Any") -> "Job":
    """The model is saved beside its examples."""
    part = record[parts.EXAMPLES[family]]
    if not flash.exists(parts.path_of(part)) or parts.name_for(parts.path_of(part)) != part:
        raise ValueError("their examples are missing or damaged")
    names = _names(_FOR_ALL, _FOR_FAMILY[family], _TO_TRAIN, _COURSES[family])
    shelf = None
    try:
        if loan is not None:
            gestures.announce(b"training", 0)
            building.pool.stretches.append((yield from loan.take()))
        yield from _fetch(names)
        with building:
            model, shelf, steps = (_classifier if family == "gestures" else _generator)(record)
        yield True
        with building:
            trainer = model.trainer
        yield True
        if family == "gestures":
            with building:
                model.check_takes()
                model.measure_takes()
            yield True
        ledger, shown = trainer.state.ledger, 0
        while ledger[_ATTEMPTED] < steps:
            began, calls = ticks_us(), _MOST_CALLS
            while (
                calls and ticks_diff(ticks_us(), began) < _TICK_US and ledger[_ATTEMPTED] < steps
            ):
                trainer.advance(shelf, _CYCLES)
                calls -= 1
            done = 100 * ledger[_ATTEMPTED] // steps
            # After any other news, it comes back at the next tenth.
            if gestures and done != shown and (gestures.last == b"training" or not done % 10):
                gestures.announce(b"training", done)
            shown = done
            yield False
        model.note_training()
        model.drop_trainer()
        trainer = None
        nisps.save(parts.path_of(part + parts.LEARNT), model)
    finally:
        if shelf is not None:
            shelf.close()
        flash.remove(_RUNS)
        let_go(names)


def _names(*groups: str) -> list[str]:
    """Of the modules that are not in memory: a program at the prompt may be using any."""
    names = ["nisps." + name for name in " ".join(groups).split()]
    return [name for name in names if name not in sys.modules]


def _fetch(names: list[str]) -> "Job":
    for name in names:
        with Packed(hurry=True):
            __import__(name)
        yield True


def _classifier(record: "dict[str, Any]") -> "tuple[Any, Any, int]":
    from nisps.time.classifier import SequenceClassifier

    count = len(record["names"])
    classes = [str(number) for number in range(count)]  # the record has their names
    same_units = not record["own_units"]
    model = SequenceClassifier(
        record["channels"], classes, hidden=(10, 12), batch_size=4, same_units=same_units
    )
    model.takes = model.shelf(parts.path_of(record["takes"]))
    return model, model.takes, min(400 + 300 * count, 3000)


def _generator(record: "dict[str, Any]") -> "tuple[Any, Any, int]":
    from nisps.time.generator import Generator

    found: set[Any] = {notation.REST}  # so that a phrase on one note has two tokens
    count = 0
    for phrase in _phrases(record):
        found.update(phrase)
        count += len(phrase)
    steps = min(150 + 2 * count, 2000)
    options: dict[str, Any] = {"weight_decay": 0.1, "warmup_steps": 20, "decay_steps": steps}
    model = Generator(
        sorted(found, key=str), 0.02, size=8, units=16, run=12, batch_size=2, **options
    )
    flash.remove(_RUNS)
    shelf = model.shelf(_phrases(record), _RUNS)
    shelf.close()
    return model, model.shelf((), _RUNS), steps


def _phrases(record: "dict[str, Any]") -> "Any":
    with open(parts.path_of(record["heard"])) as file:
        while line := file.readline():
            yield json.loads(line)


def _baked(family: str, model: "Any") -> "tuple[Any, ...]":
    """The arguments of `take_model`."""
    if family == "phrases" and model.KIND == "generator" and not notation.strangers(model.tokens):
        return model.sampler, model.tokens
    if family == "gestures" and model.KIND == "sequence_classifier":
        return model.recogniser, (model.channels, len(model.classes)), None
    if family != "gestures" or model.KIND != "network" or not model.is_plain:
        raise ValueError("their model is of the wrong kind")
    from nisps.kernels.losses import softmax

    logits = Buffer("logits", model.shape[-1]).whole()
    p = new_program(logits.buffer)
    softmax(p, logits, logits, logits)
    p.above(logits, logits, _SURE)
    return model, (model.shape[0], model.shape[-1]), p.compile()
