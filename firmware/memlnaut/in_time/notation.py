"""A tune as a generator's tokens. An int is a MIDI note, and "rest" a silence. A token such as
"/6" gives the length of those that follow, in MIDI clocks, of which a beat has 24."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

BEAT = const(24)
FIRST_LENGTH = const(12)  # until a token says otherwise
REST = "rest"
LENGTHS = (2, 3, 4, 6, 8, 12, 16, 18, 24, 30, 36, 48, 72, 96)
FINE = const(8)  # parts of a clock, in which times are given


def is_note(token: "Any") -> bool:
    return isinstance(token, int) and 0 <= token <= 127


def length_in(token: "Any") -> int:
    """0 for a token that gives none."""
    if isinstance(token, str) and token[:1] == "/" and token[1:] and len(token) < 5:
        if not token[1:].strip("0123456789"):
            return int(token[1:])
    return 0


def strangers(tokens: "Iterable[Any]") -> "list[Any]":
    """Those that are no part of a tune."""
    return [token for token in tokens if not (is_note(token) or token == REST or length_in(token))]


def tokens_of(notes: "list[tuple[int, int, int]]") -> "list[Any]":
    """Each note is its start, its end and its pitch, in order. Of a chord, the highest is kept."""
    melody: list[tuple[int, int, int]] = []
    for start, end, pitch in notes:
        if not melody or start - melody[-1][0] > FINE:
            melody.append((start, end, pitch))
        elif pitch > melody[-1][2]:
            melody[-1] = melody[-1][0], end, pitch
    tokens: list[Any] = []
    standing = FIRST_LENGTH
    for index, (start, end, pitch) in enumerate(melody):
        whole = (melody[index + 1][0] if index + 1 < len(melody) else end) - start
        parts: list[Any] = [(pitch, whole)]
        # A short gap is only how the note was touched.
        if whole - (end - start) >= FINE * BEAT * 3 // 4:
            held = FINE * _nearest(max(end - start, FINE * min(standing, FIRST_LENGTH)))
            parts = [(pitch, held), (REST, whole - held)]
        for token, span in parts:
            if _nearest(span) != standing:
                standing = _nearest(span)
                tokens.append(f"/{standing}")
            tokens.append(token)
    return tokens


def _nearest(span: int) -> int:
    """By ratio."""
    for index in range(len(LENGTHS) - 1):
        if span < 1 << 14 and span * span < FINE * FINE * LENGTHS[index] * LENGTHS[index + 1]:
            return LENGTHS[index]
    return LENGTHS[-1]
