"""What each OSC message means: Wekinator's controls, and our own. docs/osc.md lists them."""

import math
from collections.abc import Callable, Sequence
from pathlib import PureWindowsPath
from typing import Any

from memlnaut_tools.operations.instrument import FULL_LEVEL, Instrument
from memlnaut_tools.wording import counted

CONTROL = "/wekinator/control/"
DONE_TRAINING = "/wekinator/status/done-training"
# Between the likes of one recording. Any nearer, and each would replace the last.
SPACING = 0.06
MOST_UNKNOWN = 100

_BUTTONS = "dislike randomise undo place nudge cancel next previous answer".split()
_SWITCHES = ("hold", "explore", "lock", "calibrate", "listen")
_ONE_NETWORK = "one network plays every output, from likes that have them all"
_NO_GESTURES = "pauses end its takes, so send /memlnaut/record and a name"
_NOT_HONOURED = {
    "deleteExamplesForOutput": _ONE_NETWORK,
    "selectInputsForOutput": _ONE_NETWORK,
    "startDtwRecording": _NO_GESTURES,
    "stopDtwRecording": _NO_GESTURES,
}

Values = Sequence[Any]


class BadMessage(Exception):
    pass


class Wekinator:
    """Turns messages into actions for the firmware's `remote`, which `exchange` delivers."""

    def __init__(self, board: Instrument, warn: Callable[[str], None]) -> None:
        self.is_sending = True
        self._warn = warn
        self._actions: list[list[Any]] = []
        self._unknown: set[str] = set()
        self._is_running = self._is_holding = self._has_inputs = False
        self._take: list[list[float]] | None = None  # where the recording has put likes
        self._training: str | int | None = None  # "asked", and then the board's count of gestures
        self._changes = -1
        self.outputs: list[float] = []
        self.recognised: list[tuple[int, str]] = []  # for the bridge to send, and clear
        self._position: list[float] = []
        self._handlers: dict[str, Callable[[Values], None]] = {
            "/wek/inputs": self._inputs,
            "/wek/inputs/bundle": self._bundle,
            "/memlnaut/like": self._like,
            "/memlnaut/load": lambda values: self._do("load", _name(values)),
            "/memlnaut/save": lambda values: self._do("save", _name(values) if values else None),
            "/memlnaut/record": self._record_gesture,
            "/memlnaut/program": self._program,
            CONTROL + "outputs": self._set_targets,
            CONTROL + "startRecording": self._start_recording,
            CONTROL + "stopRecording": self._stop_recording,
            CONTROL + "train": self._train,
            CONTROL + "cancelTrain": self._cancel_training,
            CONTROL + "startRunning": self._start_running,
            CONTROL + "stopRunning": self._stop_running,
            CONTROL + "deleteAllExamples": self._delete_examples,
            CONTROL + "enableModelRecording": lambda values: self._record_only(values, True),
            CONTROL + "disableModelRecording": lambda values: self._record_only(values, False),
            CONTROL + "enableModelRunning": lambda v: self._do("focus", self._chosen(v), True),
            CONTROL + "disableModelRunning": lambda v: self._do("focus", self._chosen(v), False),
            CONTROL + "setInputNames": lambda values: self._names("inputs", values),
            CONTROL + "setOutputNames": lambda values: self._names("outputs", values),
            CONTROL + "saveModelToFile": lambda values: self._do("save", _stem(values[1:])),
            CONTROL + "loadModelFromFile": lambda values: self._do("load", _stem(values[1:])),
            CONTROL + "runNewProject": lambda values: self._do("load", _stem(values)),
        }
        self.exchange(board, None)
        self.recognised.clear()

    def hear(self, address: str, values: Values) -> None:
        name = address.rpartition("/")[2]
        try:
            if address in self._handlers:
                self._handlers[address](values)
            elif address == f"/memlnaut/{name}" and name in _BUTTONS:
                if _is_on(values):  # A button sends 0 as it is let go.
                    self._do(name)
            elif address == f"/memlnaut/{name}" and name in _SWITCHES:
                self._do(name, _is_on(values))
            elif address == CONTROL + name and name in _NOT_HONOURED:
                raise BadMessage(_NOT_HONOURED[name])
            elif len(self._unknown) < MOST_UNKNOWN:
                self._unknown.add(address)
                self._warn(f"Ignoring {address[:80]!r}, which is no address of the bridge's.")
        except BadMessage as problem:
            self._warn(f"Ignoring {address}: {problem}.")

    def exchange(self, board: Instrument, send_midi: Callable[[bytes], None] | None) -> bool:
        """True once training has ended."""
        if self._take is not None and not self._has_inputs:  # so the board's own source moves
            self._record(self._position)
        actions, self._actions = self._actions, []
        for state in board.exchange(actions, send_midi is not None):
            for news in state["news"]:
                self._warn(news)
            self.recognised += state["recognised"]
            if send_midi:
                send_midi(bytes.fromhex(state["midi"]))
        self._position = [level / FULL_LEVEL for level in state["position"]]
        size, self.outputs = len(self.outputs), [level / FULL_LEVEL for level in state["outputs"]]
        if state["changes"] != self._changes:  # The player may have loaded another song.
            self._changes, self._ranges = state["changes"], board.link.call("remote.ranges")
        if size != len(self.outputs):
            self._targets: list[float] | None = None
            self._recorded, self._take = [True] * len(self.outputs), None
        return self._follow_training(state)

    def leave(self, board: Instrument) -> None:
        self._take = None
        self._let_go()
        self.exchange(board, None)
        board.ask("release")

    def _do(self, *action: Any) -> None:
        # Of a run of positions, or of sounds, only the last matters.
        if action[0] in ("feed", "design") and self._actions and self._actions[-1][0] == action[0]:
            self._actions.pop()
        self._actions.append(list(action))

    def _inputs(self, values: Values) -> None:
        given = _numbers(values, len(self._ranges), "inputs")
        self._has_inputs = True
        if self._is_running:
            self._let_go()
        self._do("feed", given)
        if self._take is not None:
            ranges = zip(given, self._ranges, strict=True)
            self._record([min(max((x - low) / (high - low), 0), 1) for x, (low, high) in ranges])

    def _bundle(self, values: Values) -> None:
        """A count, and then so many sets of inputs."""
        size = len(self._ranges)
        if values and isinstance(values[0], str):
            raise BadMessage("the bridge opens no files. Send a count, and then the inputs")
        if len(values) < 2 or not isinstance(values[0], int | float):
            raise BadMessage("send a count, and then the inputs")
        if len(values) != 1 + values[0] * size:
            raise BadMessage(f"{values[0]:g} sets of {size} inputs should follow the count")
        given = _numbers(values[1:], len(values) - 1, "inputs")
        for at in range(0, len(given), size):
            self._inputs(given[at : at + size])

    def _like(self, values: Values) -> None:
        is_sound = len(self.outputs) == 1 and len(values) == 1 and values[0] not in (0, 1)
        if len(values) > 1 or is_sound:
            self._do("like", self._sound(values))
        elif _is_on(values):
            self._do("like", None)

    def _program(self, values: Values) -> None:
        if len(values) != 1 or values[0] not in range(128):
            raise BadMessage("give one whole number from 0 to 127")
        self._do("program", int(values[0]))

    def _record_gesture(self, values: Values) -> None:
        """A name and perhaps a count of takes, or nothing to stop."""
        name, takes = (values[0], values[1] if values[1:] else 5) if values else (None, 0)
        if values and (not isinstance(name, str) or takes not in range(1, 129) or values[2:]):
            raise BadMessage("give a gesture's name and perhaps a count of takes, or nothing")
        self._do("record_gesture", name and name[:100], int(takes))

    def _sound(self, values: Values) -> list[float]:
        sound = _numbers(values, len(self.outputs), "outputs")
        if not 0 <= min(sound) <= max(sound) <= 1:
            raise BadMessage("outputs run from 0 to 1")
        return sound

    def _set_targets(self, values: Values) -> None:
        self._targets = self._sound(values)
        self._hold(self._targets)

    def _hold(self, sound: Sequence[float | None]) -> None:
        self._is_holding = True
        self._do("design", list(sound))

    def _let_go(self) -> None:
        if self._is_holding:
            self._is_holding = False
            self._do("let_go")

    def _start_recording(self, _: Values) -> None:
        self._take, self._is_running = [], False
        self._targets = self._targets or self.outputs
        self._hold(self._targets)

    def _record(self, position: list[float]) -> None:
        assert self._take is not None and self._targets is not None
        if all(math.dist(position, other) >= SPACING for other in self._take):
            self._take.append(position)
            wanted = zip(self._targets, self._recorded, strict=True)
            self._do("record", [target if on else None for target, on in wanted])

    def _stop_recording(self, _: Values) -> None:
        self._take = None

    def _train(self, _: Values) -> None:
        self._take, self._training = None, "asked"
        self._do("train")

    def _follow_training(self, state: dict[str, Any]) -> bool:
        if self._training == "asked":
            self._training = state["gestures"] if state["likes"] else None
        if self._training is None or state["learning"]:
            return False
        self._training = None
        return True

    def _cancel_training(self, _: Values) -> None:
        if self._training is not None:
            self._do("cancel_training", None if self._training == "asked" else self._training)
        self._training = None

    def _start_running(self, _: Values) -> None:
        self._take = self._targets = None
        self._is_running = self.is_sending = True
        self._let_go()

    def _stop_running(self, _: Values) -> None:
        self._is_running = self.is_sending = False
        self._hold(self._targets or self.outputs)

    def _delete_examples(self, _: Values) -> None:
        self._take, self._training = self._take and [], None
        self._do("forget")

    def _chosen(self, values: Values) -> list[int]:
        if not values or not all(value in range(1, len(self.outputs) + 1) for value in values):
            raise BadMessage(f"give the numbers of outputs, from 1 to {len(self.outputs)}")
        return [int(value) - 1 for value in values]

    def _record_only(self, values: Values, on: bool) -> None:
        for index in self._chosen(values):
            self._recorded[index] = on

    def _names(self, side: str, values: Values) -> None:
        count = len(self.outputs if side == "outputs" else self._ranges)
        if len(values) != count or not all(isinstance(value, str) for value in values):
            raise BadMessage(f"give {counted(count, 'name')}, or start the bridge with --{side}")
        self._do("name", side, [value[:100] for value in values])


def _numbers(values: Values, count: int, side: str) -> list[float]:
    if len(values) != count:
        raise BadMessage(
            f"it has {counted(len(values), 'value')}, and the mapping takes {count}. "
            f"To change that, start the bridge with --{side}"
        )
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in values):
        raise BadMessage("its values must be finite numbers")
    return list(map(float, values))


def _is_on(values: Values) -> bool:
    return not values or bool(values[0])


def _name(values: Values) -> str:
    if not values or not isinstance(values[0], str):
        raise BadMessage("give a slot's name")
    return values[0][:100]


def _stem(values: Values) -> str:
    """A patch gives a path, of which only the file's bare name is taken. Nothing opens it."""
    if not values or not isinstance(values[0], str):
        raise BadMessage("give a slot's name")
    return PureWindowsPath(values[0]).stem[:100]
