"""A rig is a song's routes and input settings. docs/file-format.md gives its stored form.

A stored rig is never changed, only replaced.
"""

import json

from .settings import whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Stored = dict[str, Any]

KINDS = ("cc", "nrpn", "bend")
ADDRESS_KEYS = KINDS + ("lsb", "bits")
ROUTE_KEYS = ADDRESS_KEYS + ("channel", "low", "high", "curve", "steps", "fixed")

# Numbers that MIDI leaves undefined come first, then sound and effect controllers, then the fine
# halves of 9 and 12..31. None selects a bank, sets volume, holds notes or changes mode.
_DEFAULT_RUNS = (
    (14, 31), (102, 119), (85, 87), (89, 90), (9, 9), (12, 13), (70, 83), (91, 95), (41, 41),
    (44, 63),
)  # fmt: skip


def copy_of(stored: "Stored") -> "Stored":
    return json.loads(json.dumps(stored))


def drop_ranges(stored: "Stored") -> None:
    for axis in stored["axes"].values():
        axis.pop("low", None)
        axis.pop("high", None)


def route_of(stored: "Stored", index: int) -> "Stored":
    """With its channel, what it is sent as, and its range, whether or not they were given."""
    route = dict(stored["routes"].get(str(index + 1), {}))
    if "nrpn" not in route and "bend" not in route:
        route.setdefault("cc", _default_controller(index))
    route.setdefault("channel", stored["channel"])
    route.setdefault("low", 0)
    route.setdefault("high", highest_value(route))
    return route


def address_of(address: "Stored") -> "Stored":
    """The stored form of what a player typed to say what an output is sent as."""
    for kind in KINDS:
        if address.get(kind) is False:
            address = {"cc": None}
    nrpn, bits = address.get("nrpn"), address.get("bits")
    if isinstance(nrpn, (tuple, list)) and len(nrpn) == 2:
        address["nrpn"] = whole_number("nrpn", nrpn[0], 0, 127) << 7
        address["nrpn"] |= whole_number("nrpn", nrpn[1], 0, 127)
    if address.get("bend", True) is not True:
        raise ValueError(f"bend is True or False, not {address['bend']!r}")
    if nrpn is None and bits is not None:
        if address.pop("bits") not in (7, 14) or bits == 7 and "bend" in address:
            raise ValueError(f"bits must be 7 or 14, and 14 for bend, not {bits!r}")
        if bits == 14 and "cc" in address and "lsb" not in address:
            address["lsb"] = whole_number("Without lsb, a 14-bit cc", address["cc"], 0, 31) + 32
    return address


def highest_value(route: "Stored") -> int:
    is_wide = "lsb" in route or "bend" in route or "nrpn" in route and route.get("bits") != 7
    return 16383 if is_wide else 127


def _default_controller(index: int) -> int | None:
    for first, last in _DEFAULT_RUNS:
        if index <= last - first:
            return first + index
        index -= last - first + 1
    return None
