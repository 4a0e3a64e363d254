"""Reads a compiled engine, whose file docs/file-format.md describes."""

import board
from nisps import load
from nisps.kernels.code import ADDRESSES, MACHINE
from nisps.kernels.words import zeros

from . import page as layout
from .player import address_of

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


def read(path: str, page: "array[int]", lines: "list[Any]") -> "tuple[list[Any], list[Any]]":
    """`lines` has the words for each delay line, or None for the heap's, and is used up. Gives the
    program's words followed by the arrays that it only reads, and those that start as zeros."""

    def unpack(header: "Any", file: "Any") -> "tuple[list[Any], list[Any]]":
        words = zeros("i", header["content"]["words"])
        file.fill(words)
        words[ADDRESSES] = address_of(words)
        fixed, changing = [words], []
        for slot, (kind, size) in enumerate(header["content"]["slots"], MACHINE + 1):
            if kind == "page":
                contents = page
            elif kind == "filled":
                contents = file.floats(size)
                fixed.append(contents)
            else:
                contents = kind == "line" and lines.pop(0) or zeros("f", size)
                changing.append(contents)
            words[ADDRESSES + slot] = address_of(contents)
        return fixed, changing

    return load(path, unpack=unpack)
