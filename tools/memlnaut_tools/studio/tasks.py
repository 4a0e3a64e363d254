"""What a tab may ask that takes time, gives an answer, or needs the player's word first."""

import base64
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta

from memlnaut_tools.errors import CommandError, Taken
from memlnaut_tools.operations import pulling, pushing, songs
from memlnaut_tools.operations.instrument import Instrument, tell_of_rescue
from memlnaut_tools.studio import columns
from memlnaut_tools.studio.actions import Count, Name, Options
from memlnaut_tools.studio.lesson import Lesson, Settings
from memlnaut_tools.studio.uploads import Uploads

# What the tabs show meanwhile. Each is a method of Tasks, whose annotations check its arguments.
TITLES = {
    "save": "Saving",
    "load": "Loading",
    "rename": "Renaming",
    "delete": "Deleting",
    "order": "Saving the set list",
    "program": "Saving the set list",
    "new": "Starting a mapping",
    "forget": "Forgetting",
    "unlearn": "Forgetting",
    "route": "Saving the route",
    "source": "Saving",
    "chart": "Applying the chart",
    "engine": "Changing the engine",
    "download": "Fetching",
    "upload": "Sending",
    "train_on": "Training",
    "play_result": "Sending",
    "restart": "Restarting",
    "status": "",
}
STOP_PLAY = ("train_on", "restart")
LEAVE_THE_SET_LIST = ("route", "source", "engine", "forget", "unlearn", "download")


class Question(Exception):
    """Nothing has been done. The tab asks again, with this among those `agreed` to."""


class Tasks:
    """One is made for each request, and used in the desk's thread."""

    def __init__(
        self, board: Instrument, uploads: Uploads, lesson: Lesson, agreed: list[str]
    ) -> None:
        self._board, self._uploads, self._lesson, self._agreed = board, uploads, lesson, agreed

    def save(self, name: Name) -> None:
        self._replacing(lambda force: songs.save(self._board, name, force))

    def load(self, name: Name) -> None:
        self._leaving_the_mapping()
        songs.load(self._board, name)

    def rename(self, name: Name, new: Name) -> None:
        songs.rename(self._board, name, new)

    def delete(self, name: Name) -> None:
        self._confirm(f"Delete {name!r} for good?")
        songs.delete(self._board, name)

    def order(self, names: Annotated[list[Name], Meta(max_length=256)]) -> None:
        songs.set_order(self._board, names)

    def program(self, name: Name, program: Annotated[int, Meta(ge=0, le=127)] | None) -> None:
        self._replacing(lambda force: songs.give_program(self._board, name, program, force))

    def new(
        self,
        inputs: Annotated[int, Meta(ge=1, le=16)],
        outputs: Annotated[int, Meta(ge=1, le=128)],
    ) -> None:
        self._leaving_the_mapping()
        tell_of_rescue(self._board.start_afresh(inputs, outputs))

    def forget(self) -> None:
        self._confirm("Forget every like and dislike? Undo brings them back.")
        tell_of_rescue(self._board.change("filing.forget"))

    def unlearn(self, name: Name | None) -> None:
        what = "every gesture" if name is None else f"the gesture {name!r}"
        self._confirm(f"Delete {what} of this song?")
        tell_of_rescue(self._board.change("filing.unlearn", name))

    def route(self, output: Count, options: Options) -> None:
        songs.set_route(self._board, output, options)

    def source(self, name: Name) -> None:
        songs.set_source(self._board, name)

    def chart(self, name: Name) -> None:
        self._confirm(
            f"Replace this song's routes and names with the chart {name!r}? If it has another "
            "number of outputs, a new mapping starts, and unsaved likes go into a copy."
        )
        songs.apply_chart(self._board, name)

    def engine(self, name: Name | None) -> None:
        songs.choose_engine(self._board, name)

    def download(self, slot: Name | None, suffix: Literal[".nisps", ".csv"]) -> str:
        return base64.b64encode(pulling.fetch(self._board, slot, suffix)[0]).decode()

    def upload(self, key: Name, slot: Name | None, only: str | None) -> None:
        path, *others = self._uploads.paths(key)
        if others:
            raise CommandError("Upload one file at a time.")
        self._push(pushing.Push(path, slot, only=only))

    def train_on(
        self, key: Name, sheet: Name | None, roles: list[columns.Role], settings: Settings
    ) -> None:
        if not self._lesson.is_kept:
            self._confirm("Replace the last result? It has been neither played nor downloaded.")
        self._lesson.run(self._board, self._uploads.paths(key), sheet, roles, settings)

    def play_result(self, slot: Name | None) -> None:
        lesson, drop = self._lesson, self._uploads.begin()
        if not lesson.model:
            raise CommandError("Nothing has been trained yet.")
        try:
            drop.begin_file(f"{lesson.name}.nisps")
            drop.write(lesson.model)
            self._push(pushing.Push(drop.paths[0], slot))
        finally:
            self._uploads.discard(drop)
        lesson.is_kept = True

    def restart(self) -> None:
        self._confirm("Restart the board? Your work is saved first, but not its undo history.")
        self._board.restart()

    def status(self) -> str:
        return self._board.link.run("__import__('memlnaut.commands').commands.status()")

    def _push(self, push: pushing.Push) -> None:
        if push.is_engine:
            raise CommandError(
                f"{push.file} is a program, and the studio runs none. If you trust it, send it "
                "with `memlnaut push`."
            )
        send = pushing.prepare(push)
        self._leaving_the_mapping()
        self._replacing(
            lambda force: (pushing.prepare(replace(push, force=True)) if force else send)(
                self._board
            )
        )

    def _leaving_the_mapping(self) -> None:
        if self._board.ask("info")["unsaved"]:
            self._confirm("What is playing is not saved. Go on? Its likes will be kept in a copy.")

    def _replacing(self, operation: Callable[[bool], None]) -> None:
        try:
            operation(False)
        except Taken as taken:
            self._confirm(taken.question)
            operation(True)

    def _confirm(self, question: str) -> None:
        if question not in self._agreed:
            raise Question(question)
