"""Numbers as spreadsheets spell them: 0.5, 0,5, 1 234,5 and 1,234.5."""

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


def readings(text: str) -> dict[str, float]:
    """What `text` means, for each decimal mark under which it is a number."""
    return {
        point: float(text.translate(_TO_PYTHON[point]))
        for point, spelling in _SPELLING.items()
        if spelling.fullmatch(text)
    }


def is_number(text: str) -> bool:
    return any(spelling.fullmatch(text) for spelling in _SPELLING.values())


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
