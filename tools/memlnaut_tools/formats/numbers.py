"""Numbers as spreadsheets spell them: 0.5, 0,5, 1 234,5, 1,234.5 and 388 Hz."""

import re
from collections.abc import Iterable

FLOAT32_MAX = 3.4028235e38

_SIGN, _EXPONENT = r"[-+\u2212]?", r"(?:[eE][-+]?[0-9]+)?"
_GAPS = " '\u2019\u00a0\u202f"
_SPELLING = {
    point: re.compile(
        rf"{_SIGN}(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{_GAPS}][0-9]{{3}})+)"
        rf"(?:[{point}][0-9]*)?|[{point}][0-9]+){_EXPONENT}(?<!,)"
    )
    for point, group in (".,", ",.")
}
_TO_PYTHON = {
    point: str.maketrans(point + "\u2212", ".-", group + _GAPS) for point, group in (".,", ",.")
}
_WITH_UNIT = re.compile(r"(.{0,40}?[0-9])\s*((?:[^\W\d_]|[%°℃])(?:[^\W\d]|[%°/²³]|\^[23])*2?)")
_UNITS = re.compile(
    r"[kmµμu]?(hz|s|secs?|v|a|g|m|t|pa)|ns|db[a-z]{0,2}|%|°[cf]?|deg(rees)?(/s)?|°/s|rad(/s)?|dps"
    r"|m/s(\^?2|²)?|cm|px|bpm|cents?|ct|st|semitones?|oct(aves?)?|min|(milli)?seconds|lux|lufs",
    re.IGNORECASE,
)
_NO_UNIT = re.compile(
    r"[-–—]|[(\[].*[)\]]|-?[\d.,]+ ?(-|–|\.\.+|to) ?[\d.,]+|units?:?|ratio|raw|midi|cc|a\.u\.",
    re.IGNORECASE,
)


def readings(text: str) -> dict[str, float]:
    """What `text` means, for each decimal mark under which it is a number."""
    return {
        point: float(text.translate(_TO_PYTHON[point]))
        for point, spelling in _SPELLING.items()
        if spelling.fullmatch(text)
    }


def is_number(text: str) -> bool:
    return any(spelling.fullmatch(text) for spelling in _SPELLING.values())


def split_unit(text: str) -> tuple[str, str]:
    """A number and the word after it, or else `text` and nothing."""
    found = _WITH_UNIT.fullmatch(text) if len(text) < 60 else None
    return (found[1], found[2]) if found and is_number(found[1]) else (text, "")


def is_quantity(text: str) -> bool:
    """A number, bare or with a unit that we know: "388 Hz", but not "808 bass"."""
    return is_number(text) or bool(_UNITS.fullmatch(split_unit(text)[1]))


def is_unit(text: str) -> bool:
    """What a row of units has: "Hz", "(steps)", "0-127", or a dash for none."""
    return len(text) < 30 and bool(_UNITS.fullmatch(text) or _NO_UNIT.fullmatch(text))


def usual_point(separator: str) -> str:
    return "," if separator == ";" else "."


class Notation:
    """Settles 1.234 and 1,234 from how the rest of a file writes its numbers."""

    def __init__(self, cells: Iterable[str], separator: str) -> None:
        self._separator = separator
        self._points: set[str] = set()
        self._points_group_digits = False
        for cell in set(cells):
            if len(meanings := readings(cell)) == 1:
                self._points.update(meanings)
                self._points_group_digits |= "," in meanings and "." in cell

    def value(self, text: str) -> float:
        """The number in a cell. A ValueError says why there is none."""
        meanings = readings(text)
        if not meanings:
            raise ValueError(f"{text[:40]!r} is not a number" if text else "the cell is empty")
        values = sorted(set(meanings.values()))
        if len(values) == 1:
            return values[0]
        point = self._decimal_mark("," if "," in text else ".")
        if point is None:
            raise ValueError(
                f"{text!r} could be {values[0]:g} or {values[1]:g}. Save the file with one kind "
                "of decimal mark and no thousands separators, or add a final 0 to the decimals"
            )
        return meanings[point]

    def _decimal_mark(self, mark: str) -> str | None:
        if not self._points:
            return mark if mark == usual_point(self._separator) else None
        if len(self._points) > 1:
            return None
        (point,) = self._points
        # Among decimal commas, a lone 1.234 is as likely a slip of the hand as a thousand.
        if point == "," and mark == "." and not self._points_group_digits:
            return None
        return point
