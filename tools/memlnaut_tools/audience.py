"""Whoever an operation reports to: the terminal, unless the studio has put its page there."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Literal, Protocol

import click
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

# A note is about the input, a fault is about the result, and "terminal" is of no use elsewhere.
Tone = Literal["plain", "note", "fault", "terminal"]


class Advance(Protocol):
    """`losses` are the new points of a training's curve: a count, and then two losses."""

    def __call__(
        self, amount: int, note: str = "", losses: Sequence[Sequence[float]] = ()
    ) -> None: ...


class Audience(Protocol):
    def say(self, text: str, tone: Tone) -> None: ...

    def table(self, headings: list[str], rows: list[list[str]], of_numbers: bool) -> None: ...

    def progress(self, title: str, total: int) -> AbstractContextManager[Advance]: ...


class Terminal:
    def say(self, text: str, tone: Tone) -> None:
        click.secho(printable(text), err=tone == "note", bold=tone == "fault" or None)

    def table(self, headings: list[str], rows: list[list[str]], of_numbers: bool) -> None:
        # Text keeps a name such as "[bold]" from being read as markup.
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for index, heading in enumerate(headings):
            justify: Literal["left", "right"] = "right" if index and of_numbers else "left"
            table.add_column(Text(printable(shown(heading))), justify=justify)
        for row in rows:
            table.add_row(*(Text(printable(shown(cell))) for cell in row))
        # However many classes there are, no count may be cropped to fit the terminal.
        console = Console(width=100_000)
        with console.capture() as capture:
            console.print(table)
        click.echo("\n".join(line.rstrip() for line in capture.get().splitlines()))

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Advance]:
        """It shows only on a terminal, and leaves nothing behind."""
        console = Console(stderr=True)
        with Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        ) as bar:
            task = bar.add_task(title, total=total, note="")
            yield lambda amount, note="", losses=(): bar.update(task, advance=amount, note=note)


_current: ContextVar[Audience] = ContextVar("audience")


def _audience() -> Audience:
    return _current.get(Terminal())


@contextmanager
def addressing(audience: Audience) -> Iterator[None]:
    """In this thread alone."""
    before = _current.set(audience)
    try:
        yield
    finally:
        _current.reset(before)


def say(text: str, tone: Tone = "plain") -> None:
    _audience().say(text, tone)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(note, "note")


def print_table(headings: list[str], rows: list[list[str]], of_numbers: bool = True) -> None:
    _audience().table(headings, rows, of_numbers)


def progress_bar(title: str, total: int) -> AbstractContextManager[Advance]:
    return _audience().progress(title, total)


def printable(text: str) -> str:
    """Output that is piped on Windows has no box-drawing characters."""
    encoding = sys.stdout.encoding
    return text.encode(encoding, "replace").decode(encoding)


def shown(name: str) -> str:
    return name if name.isprintable() else repr(name)
