"""Prints text that has a user's names in it."""

import sys
from collections.abc import Iterable

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def printable(text: str) -> str:
    """Output that is piped on Windows has no box-drawing characters."""
    encoding = sys.stdout.encoding
    return text.encode(encoding, "replace").decode(encoding)


def shown(name: str) -> str:
    return printable(name if name.isprintable() else repr(name))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(note, err=True)


def print_table(headings: list[str], rows: list[list[str]], of_numbers: bool = True) -> None:
    # Text keeps a name such as "[bold]" from being read as markup.
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(Text(shown(heading)), justify="right" if index and of_numbers else "left")
    for row in rows:
        table.add_row(*(Text(shown(cell)) for cell in row))
    # However many classes there are, no count may be cropped to fit the terminal.
    console = Console(width=100_000)
    with console.capture() as capture:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in capture.get().splitlines()))
