"""One open page: checks each thing that it asks, and sees that it is done and answered."""

import asyncio
import base64
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_type_hints

import msgspec
from click import ClickException

from memlnaut_tools.audience import addressing
from memlnaut_tools.errors import CommandError
from memlnaut_tools.operations.instrument import Instrument
from memlnaut_tools.studio import actions, columns
from memlnaut_tools.studio.bulletin import Reader
from memlnaut_tools.studio.desk import Desk, Job
from memlnaut_tools.studio.lesson import Lesson
from memlnaut_tools.studio.tasks import LEAVE_THE_SET_LIST, STOP_PLAY, TITLES, Question, Tasks
from memlnaut_tools.studio.transcript import Transcript
from memlnaut_tools.studio.uploads import Uploads

_PANEL = "panel."
_NOTE_ON, _NOTE_OFF = 0x90, 0x80


class Request(msgspec.Struct, forbid_unknown_fields=True):
    """One that has an `id` gets a reply."""

    do: str
    arguments: list[Any] = []
    id: int | None = None
    agreed: list[str] = []


class Tab:
    def __init__(self, reader: Reader, desk: Desk, uploads: Uploads, lesson: Lesson) -> None:
        self._reader, self._desk, self._uploads, self._lesson = reader, desk, uploads, lesson
        self._to_end: dict[object, Request] = {}  # for what it holds down, should it close
        self._answering: set[asyncio.Task[None]] = set()

    def hear(self, text: str) -> None:
        """Requests reach the desk in the order that they came."""
        try:
            request = msgspec.json.decode(text, type=Request)
        except (msgspec.DecodeError, RecursionError) as error:
            return self._reader.tell({"warning": f"That is no request: {error}"})
        self._answering.add(task := asyncio.create_task(self._answer(request)))
        task.add_done_callback(self._answering.discard)

    async def close(self) -> None:
        await asyncio.sleep(0)  # for the last requests to be noted
        for request in list(self._to_end.values()):
            with suppress(CommandError):
                self._begin(request, Transcript(self._uploads))

    async def _answer(self, request: Request) -> None:
        transcript, reply = Transcript(self._uploads), {}
        try:
            value = self._begin(request, transcript)
            if isinstance(value, Job):
                value = await asyncio.shield(asyncio.wrap_future(value.outcome))
            elif isinstance(value, asyncio.Future):
                value = await value
            reply = {"value": value, "lines": transcript.lines}
        except Question as question:
            reply = {"question": str(question)}
        except msgspec.ValidationError as error:
            reply = {"error": f"{request.do} cannot take that: {error}"}
        except ClickException as error:
            reply = {"error": transcript.reworded(error.message)}
        except Exception as error:
            logging.getLogger(__name__).exception("A fault in %s", request.do)
            reply = {"error": f"The studio has a fault: {type(error).__name__}: {error}"}
        if request.id is not None:
            self._reader.tell(reply | {"reply": request.id})
        elif "error" in reply:
            self._reader.tell({"warning": reply["error"]})

    def _begin(self, request: Request, transcript: Transcript) -> Any:
        """Gives its result, or a job or a future that will."""
        name, desk = request.do, self._desk
        if name in actions.REMOTE:
            desk.add([name, *msgspec.convert(request.arguments, actions.REMOTE[name])])
            return self._note_holding(request)
        if name.startswith(_PANEL) and (method := name.removeprefix(_PANEL)) in actions.PANEL:
            given = msgspec.convert(request.arguments, actions.PANEL[method])
            desk.add(job := Job(lambda board: desk.virtual.work_panel(board, method, *given)))
            self._note_holding(request)
            return job
        if name in TITLES:
            return self._begin_task(request, transcript)
        if name in ("columns", "midi", "stop_training", "download_result"):
            own = getattr(self, name)
            return own(*_checked(request.arguments, own))
        raise CommandError(f"The studio has no request {name[:40]!r}.")

    def _begin_task(self, request: Request, transcript: Transcript) -> Job:
        name, task = request.do, getattr(Tasks, request.do)
        given = _checked(request.arguments, task)

        def work(board: Instrument) -> Any:
            with addressing(transcript):
                return task(Tasks(board, self._uploads, self._lesson, request.agreed), *given)

        job = Job(work, TITLES[name], name in STOP_PLAY, name not in LEAVE_THE_SET_LIST)
        self._desk.add(job)
        if name == "train_on":
            self._lesson.stop.clear()
        return job

    def columns(self, key: actions.Name, sheet: actions.Name | None) -> asyncio.Future[Any]:
        paths = self._uploads.paths(key)
        return asyncio.get_running_loop().run_in_executor(None, columns.describe, paths, sheet)

    def midi(self, on: bool) -> None:
        self._desk.wants_every_value |= on
        self._reader.wants_midi = on

    def stop_training(self) -> None:
        self._lesson.stop.set()

    def download_result(self) -> str:
        if not self._lesson.model:
            raise CommandError("Nothing has been trained yet.")
        self._lesson.is_kept = True
        return base64.b64encode(self._lesson.model).decode()

    def _note_holding(self, request: Request) -> None:
        match request.do, request.arguments:
            case "jolt", [True]:
                self._to_end["jolt"] = Request("end_jolt")
            case "end_jolt", _:
                self._to_end.pop("jolt", None)
            case "visit_like", _:
                self._to_end["like"] = Request("let_go")
            case "let_go" | "move_like" | "edit_like" | "remove_like", _:
                self._to_end.pop("like", None)
            case "point", [_, True, _]:
                self._to_end["lease"] = Request("release")
            case "panel.touch", _:
                self._to_end["touch"] = Request("panel.lift")
            case "panel.press", [switch] if switch not in ("explore", "undo"):  # which are toggles
                self._to_end["switch", switch] = Request("panel.release", [switch])
            case "panel.release", [switch]:
                self._to_end.pop(("switch", switch), None)
            case "panel.midi_in", [[status, note, _]] if status == _NOTE_ON:
                self._to_end[note] = Request("panel.midi_in", [[_NOTE_OFF, note, 0]])
            case "panel.midi_in", [[status, note, _]] if status == _NOTE_OFF:
                self._to_end.pop(note, None)


def _checked(arguments: list[Any], function: Callable[..., Any]) -> tuple[Any, ...]:
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    return msgspec.convert(arguments, tuple[tuple(hints.values())])  # type: ignore[misc]
