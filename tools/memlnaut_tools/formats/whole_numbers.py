"""A whole number, as a spreadsheet of any country may show it."""

import re

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’\s])\d{3}")
_PLAIN = re.compile(r"[+-]?\d{1,9}(?:[.,]\d{1,20})?(?:e[+-]?\d{1,2})?", re.IGNORECASE)


def whole_number(cell: str, most: int) -> int | None:
    """None if it is not one. Raises ValueError if it could be either of two up to `most`."""
    if grouped := _GROUPED.fullmatch(cell):
        number = int(cell.replace(grouped[1], ""))
        if grouped[1] not in ".," or number % 1000:
            return number
        if number <= most:
            raise ValueError(
                f"{cell} could be {number // 1000} or {number}: write it as one of those"
            )
    value = float(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else 0.5
    return int(value) if value.is_integer() else None
