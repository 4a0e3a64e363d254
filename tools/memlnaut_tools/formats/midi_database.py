"""The columns of the open MIDI CC and NRPN database, github.com/pencilresearch/midi."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from memlnaut_tools.formats.table import fold, listed
from memlnaut_tools.formats.whole_numbers import whole_number

# Bank select, data entry, volume and the pedals: a joystick that swept them would wreck the song.
_NOT_PLAYED = {0, 32, 6, 38, 7, 39, 64, 66, 67}
_SELECTORS = {98, 99, 100, 101}  # which are a device's own only if it has no NRPNs
_LONGEST_NAME = 36
_MOST_STEPS = 16  # A range with no more values than this is a switch.
_CHOICE = re.compile(r"\s*(\d+)\s*(?:-\s*(\d+))?\s*:")

Record = dict[str, str]
Route = dict[str, Any]


def parameters(
    path: Path, records: list[Record]
) -> tuple[list[tuple[str, bool, Route]], list[str]]:
    """Each one's name, whether to play it, and its route; and what the user should know."""
    nrpn_tops = [_number(record, "nrpn max value") or 0 for record in records]
    has_nrpns = any(_number(record, "nrpn lsb") is not None for record in records)
    # The database does not say which way a small value goes: a device with large ones uses both.
    bits = 14 if max(nrpn_tops, default=0) > 127 else 7
    found, taken, unusable, left_out = [], set(), [], []
    for name, record in zip(_names(records), records, strict=True):
        route = _controller(record) or _nrpn(record, bits)
        if not route:
            unusable.append(name)
            continue
        _add_steps(route, record.get("usage", ""))
        address = route.get("cc"), route.get("nrpn")
        is_risky = address[0] in _NOT_PLAYED or has_nrpns and address[0] in _SELECTORS
        found.append((name, not is_risky and address not in taken, route))
        left_out += [name] * (not found[-1][1])
        taken.add(address)
    notes = []
    if unusable:
        notes.append(f"{path}: no route can send {listed(unusable)}")
    if left_out:
        notes.append(f"{path}: unless --only names them, leaving out {listed(left_out)}")
    if bits == 7 and any("nrpn" in route for _, _, route in found):
        notes.append(f"{path}: sending NRPNs in 7 bits. route(N, bits=14) changes one")
    return found, notes


def _number(record: Record, column: str) -> int | None:
    found = whole_number(record.get(column, ""), 16383 if "value" in column else 127)
    return None if found is None or found < 0 else found


def _controller(record: Record) -> Route:
    cc, lsb = _number(record, "cc msb"), _number(record, "cc lsb")
    if cc is None or cc > 119:
        return {}
    route, top = {"cc": cc}, _number(record, "cc max value") or 127
    if top > 127 and lsb is not None and lsb < 120 and lsb != cc:
        # Fewer than 14 bits are the top ones.
        return route | {"lsb": lsb} | _range(record, "cc", 16383, max(0, 14 - top.bit_length()))
    return route | _range(record, "cc", 127)


def _nrpn(record: Record, bits: int) -> Route:
    msb, lsb = _number(record, "nrpn msb"), _number(record, "nrpn lsb")
    if msb is None or lsb is None or max(msb, lsb) > 127:
        return {}
    return {"nrpn": msb << 7 | lsb, "bits": bits} | _range(record, "nrpn", (1 << bits) - 1)


def _range(record: Record, kind: str, most: int, shift: int = 0) -> Route:
    low, high = _number(record, f"{kind} min value"), _number(record, f"{kind} max value")
    if low is None or high is None or not low < high <= most:
        return {}
    return {"low": low << shift, "high": high << shift}


def _add_steps(route: Route, usage: str) -> None:
    """From a list of choices, if even steps land one in each."""
    if "low" not in route:
        return
    low, span = route["low"], route["high"] - route["low"]
    choices = [_CHOICE.match(entry) for entry in usage.split(";") if entry.strip()]
    if span < _MOST_STEPS:
        route["steps"] = span + 1
    elif 1 < len(choices) <= min(128, span + 1) and all(
        choice
        and int(choice[1])
        <= low + round(span * n / (len(choices) - 1))
        <= int(choice[2] or choice[1])
        for n, choice in enumerate(choices)
    ):
        route["steps"] = len(choices)


def _names(records: list[Record]) -> list[str]:
    """A name that several have gets its section's before it, and failing that, a number after."""
    plain = [" ".join(record.get("name", "").split()) or "Unnamed" for record in records]
    uses, seen, names = Counter(map(fold, plain)), set(), []
    for name, record in zip(plain, records, strict=True):
        if uses[fold(name)] > 1:
            name = " ".join([*record.get("section", "").split(), name])
        name = stem = "".join(filter(str.isprintable, name))[:_LONGEST_NAME].strip()
        number = 1
        while fold(name) in seen:
            number += 1
            name = f"{stem} {number}"
        seen.add(fold(name))
        names.append(name)
    return names
