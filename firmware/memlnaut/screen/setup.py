"""The page of settings, and of jobs for the card."""

import board
import machine

from .. import names
from ..heap import IS_ROOMY, borrow
from .menus import Menu
from .page import shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from ..gestures import Gestures
    from ..inputs import Inputs
    from ..notices import Notices
    from ..store import Store


def _ranged_right(texts: "Any") -> list[bytes]:
    return [f"{str(text)[:8]:>8}".encode() for text in texts]


_OFF_ON, _NO_YES = _ranged_right(("off", "on")), _ranged_right(("no", "yes"))
_CHOOSE = _ranged_right(("choose",))
_TAKES = 5
_CHANNELS = _ranged_right(range(1, 17))


class SetupPage(Menu):
    """A row has a name, its choices, the one that is in force, and what takes another."""

    def __init__(
        self,
        store: "Store",
        notices: "Notices",
        gestures: "Gestures",
        inputs: "Inputs",
        calibrate_touch: "Any",
    ) -> None:
        super().__init__(2, store, notices, gestures)
        self._inputs, self._calibrate_touch = inputs, calibrate_touch
        self._models: list[str] = []
        self.list_rows()

    def list_rows(self) -> None:
        settings, rig = self.store.settings, self.store.rig
        self._sources = sources = self._inputs.sources()
        source = sources.index(rig.source) if rig.source in sources else 0
        channel = rig.stored["routes"].get("1", {}).get("channel", rig.stored["channel"])
        rows: list[tuple[bytes, list[bytes], int, Callable[[int], object]]] = [
            (b"Input", _ranged_right(sources), source, self._set_source),
            (b"Foot controller", _OFF_ON, settings.pedal, lambda on: self._set(pedal=on > 0)),
            (b"MIDI channel", _CHANNELS, channel - 1, self._set_channel),
            (b"Forget all likes", _NO_YES, 0, lambda _: self.gestures.switch("forget", True)),
            (b"Synthesiser", _CHOOSE, 0, self._apply_chart),
            (b"Pass notes on", _OFF_ON, settings.thru, lambda on: self._set(thru=on > 0)),
            (b"Calibrate inputs", _NO_YES, 0, self._calibrate_inputs),
        ]
        if self._calibrate_touch:
            rows.append((b"Calibrate touch", _NO_YES, 0, lambda _: self._calibrate_touch()))
        if hasattr(machine, "USBDevice"):
            rows.append((b"USB MIDI", _OFF_ON, settings.usb, lambda on: self._set(usb=on > 0)))
        if IS_ROOMY:
            company = self.store.company
            listening = bool(company and company.answerer and company.answerer.is_listening)
            rows += [
                (b"Record gesture", _CHOOSE, 0, self._record),
                (b"Unlearn gesture", _CHOOSE, 0, self._unlearn),
                (b"Listen to notes", _OFF_ON, listening, self._listen),
                (b"Answer", _NO_YES, 0, lambda _: self.gestures.owner.company().answer()),
            ]
        if hasattr(board, "AUDIO"):
            playing = names.engine(rig.names).get("name", "off")
            rows.append((b"Sound", _ranged_right((playing,)), 0, self._choose_engine))
        if hasattr(board, "CARD"):
            rows.append((b"Back up to card", _NO_YES, 0, lambda _: self._begin("back_up")))
            rows.append((b"Restore songs", _NO_YES, 0, lambda _: self._begin("restore")))
            rows.append((b"List C++ models", _NO_YES, 0, lambda _: self._begin("list_models")))
        self._first_model, choices = 1 + len(rows), _ranged_right(("", "load"))
        rows += [(shortened(model), choices, 0, self._load_model) for model in self._models]
        self._rows, self.rows = rows, 1 + len(rows)
        self.row = min(self.row, len(rows))

    def name(self, row: int) -> bytes:
        return self._rows[row - 1][0]

    def value(self, row: int) -> bytes:
        return self._rows[row - 1][1][self._rows[row - 1][2]]

    def open_row(self) -> None:
        name, self.choices, self.choice, _ = self._rows[self.row - 1]
        if name == b"Synthesiser":
            self._charts = borrow("chart_files").available()
            self.choices = _ranged_right(["cancel"] + self._charts)
        elif name == b"Sound":
            self._engines = borrow("sound.catalogue").available()
            self.choices = _ranged_right(["cancel", "off"] + self._engines)
        elif self.choices is _CHOOSE:
            company = self.store.company
            self._names_known = company.record("gestures")["names"] if company else []
            more = ["new", "stop"] * (name == b"Record gesture")
            self.choices = _ranged_right(["cancel"] + more + self._names_known)

    def take(self, choice: int) -> None:
        if choice != self._rows[self.row - 1][2]:
            self._rows[self.row - 1][3](choice)

    def _set(self, **settings: bool) -> None:
        self.store.set(**settings)

    def _set_source(self, choice: int) -> None:
        self.store.edit("set_source", self._sources[choice], self._inputs.sources())

    def _set_channel(self, choice: int) -> None:
        self.store.edit("set_channel", choice + 1)

    def _apply_chart(self, choice: int) -> None:
        path = borrow("chart_files").find(self._charts[choice - 1])
        rescued = borrow("synths").apply(self.store, path)
        self.gestures.announce(b"applied, old kept" if rescued else b"chart applied")

    def _choose_engine(self, choice: int) -> None:
        name = self._engines[choice - 2] if choice > 1 else None
        self.gestures.begin(borrow("sound.choosing").from_the_screen(self.gestures.owner, name))

    def _record(self, choice: int) -> None:
        company, known = self.gestures.owner.company(), self._names_known
        if choice == 2:
            return company.stop_recording()
        fresh = [f"shape {n}" for n in range(1, len(known) + 2) if f"shape {n}" not in known]
        company.start_recording(fresh[0] if choice == 1 else known[choice - 3], _TAKES)

    def _unlearn(self, choice: int) -> None:
        self.gestures.owner.company().unlearn("gestures", self._names_known[choice - 1])

    def _listen(self, choice: int) -> None:
        self.gestures.owner.company().listen(choice > 0)

    def _calibrate_inputs(self, _: int) -> None:
        calibration = borrow("calibration")
        self.gestures.begin(calibration.from_the_screen(self.store, self._inputs, self.gestures))

    def _load_model(self, _: int) -> None:
        self._begin("load_model", self._models[self.row - self._first_model])

    def _begin(self, name: str, *arguments: str) -> None:
        from ..card import jobs

        given = () if name == "list_models" else (self.store,) + arguments
        self.gestures.begin(self._telling(getattr(jobs, name)(*given)))

    def _telling(self, job: "Any") -> "Iterator[None]":
        self.gestures.announce(b"using the card")
        try:
            outcome = yield from job
        finally:
            self.gestures.announce(b"card is free")
        if isinstance(outcome, list):
            self._models = outcome
            self.list_rows()
            outcome = f"The card has {len(outcome)} C++ models, listed below this row"
        self.store.notices.add(outcome)
