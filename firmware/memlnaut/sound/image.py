"""Reads a compiled engine, whose file docs/file-format.md describes."""

import board
from nisps import load
from nisps.kernels.code import MACHINE
from nisps.kernels.words import zeros

from . import page as layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from typing import Any


def header_of(path: str) -> "dict[str, Any]":
    """Refuses an engine that this board cannot play, and takes no memory for it."""
    header = load(path, unpack=lambda header, _: header["kind"] == "engine" and header["content"])
    if not header or header["machine"] > layout.MACHINE:
        raise ValueError("its file is from a newer release, or is not an engine")
    return header


def check_input(header: "dict[str, Any]") -> None:
    if header["input"] and "data_in" not in board.AUDIO:
        raise ValueError("it takes an audio input, and this board has none")


def read(path: str, page: "array[int]", lines: "list[Any]") -> "list[list[Any]]":
    """`lines` has the words for each delay line, or None for the heap's, and is used up. Gives the
    program's pieces, the other arrays that it only reads, and those that start as zeros."""

    def unpack(header: "Any", file: "Any") -> "list[list[Any]]":
        table = zeros("i", MACHINE + 1 + len(header["content"]["slots"]))
        pieces, fixed, changing = [], [table], []
        for slot, (kind, size) in enumerate(header["content"]["slots"], MACHINE + 1):
            if kind == "page":
                contents = page
            elif kind == "filled":
                contents = file.floats(size)
                fixed.append(contents)
            else:
                contents = kind == "line" and lines.pop(0) or zeros("f", size)
                changing.append(contents)
            table[slot] = layout.address_of(contents)
        for size in header["content"]["pieces"]:
            pieces.append(zeros("i", size))
            file.fill(pieces[-1])
            pieces[-1][0] = layout.address_of(table)
        return [pieces, fixed, changing]

    return load(path, unpack=unpack)


def join(pieces: "list[Any]") -> None:
    """So that each runs after the one before."""
    for piece, following in zip(pieces, pieces[1:]):
        piece[-3] = layout.address_of(following)
