"""A rig is a song's routes and input settings. docs/file-format.md gives its stored form.

This checks one, and makes it ready to play. A stored rig is never changed, only replaced.
"""

import json
import math
from array import array

from micropython import const

from .routes import HEARD, LATELY, NONE, ROUTE, SEGMENTS, STEP, Rig, Routes, key_of
from .settings import MAX_INPUTS, MAX_OUTPUTS, SOURCES, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nisps import Mapper

    Stored = dict[str, Any]

KINDS = ("cc", "nrpn", "bend")
ADDRESS_KEYS = KINDS + ("lsb", "bits")
ROUTE_KEYS = ADDRESS_KEYS + ("channel", "low", "high", "curve", "steps", "fixed")
CURVES = ("exp", "log", "square", "sqrt", "cube", "s")
_LARGEST = 1e30

_CONTROL_CHANGE = const(0xB0)
_PITCH_BEND = const(0xE0)
_DATA_ENTRY = const(6)
_DATA_ENTRY_FINE = const(38)
_NO_STEP = const(255)  # one that a route cannot be on, so that it starts on the nearest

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


def check(stored: "Stored") -> None:
    try:
        if stored["source"] not in SOURCES:
            raise ValueError(f"the source must be one of {SOURCES}, not {stored['source']!r}")
        whole_number("channel", stored["channel"], 1, 16)
        for number in stored["routes"]:
            check_route(route_of(stored, whole_number("output", int(number), 1, MAX_OUTPUTS) - 1))
        for number, axis in stored["axes"].items():
            whole_number("input", int(number), 1, MAX_INPUTS)
            _check_axis(axis)
    except (KeyError, TypeError, AttributeError):
        raise ValueError("its routes or its input settings are malformed")


def check_route(route: "Stored") -> None:
    for key in route:
        if key not in ROUTE_KEYS:
            raise ValueError(f"a route has no {key!r}")
    if len([kind for kind in KINDS if kind in route]) != 1:
        raise ValueError("a route is one of cc, nrpn and bend")
    whole_number("channel", route["channel"], 1, 16)
    if route.get("cc") is not None:
        whole_number("cc", route["cc"], 0, 119)
    if "lsb" in route and whole_number("lsb", route["lsb"], 0, 119) == route.get("cc"):
        raise ValueError("lsb must differ from cc")
    if "lsb" in route and route.get("cc") is None or "bits" in route and "nrpn" not in route:
        raise ValueError("lsb goes with a cc, and bits with an nrpn")
    whole_number("nrpn", route.get("nrpn", 0), 0, 16383)
    if route.get("bits", 7) not in (7, 14):
        raise ValueError(f"bits must be 7 or 14, not {route['bits']!r}")
    for key in ("low", "high", "fixed"):
        whole_number(key, route.get(key, 0), 0, highest_value(route))
    if route.get("curve", "s") not in CURVES:
        raise ValueError(f"curve must be linear or one of {CURVES}, not {route['curve']!r}")
    if "steps" in route:
        whole_number("steps", route["steps"], 2, min(128, abs(route["high"] - route["low"]) + 1))


def build(stored: "Stored", mapper: "Mapper", before: Rig | None = None) -> Rig:
    """`stored` has been checked."""
    if (
        before
        and before.routes.count == mapper.outputs
        and _routing(before.stored) == _routing(stored)
    ):
        rig = Rig(stored, before.routes)
        for index in rig.routes.stepped:
            rig.routes.table[index * ROUTE + STEP] = _NO_STEP
    else:
        rig = Rig(stored, routes_of(stored, mapper.outputs))
        if before:
            _expect_echoes(rig.routes, before.routes)
    for side in ("inputs", "outputs"):
        rig.names[side] = mapper.metadata.get(side)
    scaling = mapper.mapping.net.input_scaling
    for index in range(mapper.inputs):
        axis = stored["axes"].get(str(index + 1), {})
        low, span = (scaling[0][index], scaling[1][index]) if scaling else (0, 1)
        rig.ranges.append((axis.get("low", low), axis.get("high", low + span)))
        rig.inverted.append(axis.get("invert", False))
        # One that was chosen wins over one that an input has by its place.
        if "cc" in axis or index + 1 not in rig.controllers:
            rig.controllers[axis.get("cc", index + 1)] = index
    return rig


def routes_of(stored: "Stored", count: int) -> Routes:
    routes, curves = Routes(count), {None: 0}
    for index in range(count):
        route = route_of(stored, index)
        curve = route.get("curve")
        if curve not in curves:
            curves[curve] = len(routes.table)
            for point in range(SEGMENTS + 1):
                routes.table.append(round(65535 * _curved(curve, point / SEGMENTS)))
        _fill_in(routes, index, route, curves[curve])
    return routes


def _routing(stored: "Stored") -> tuple:
    return stored["channel"], stored["routes"]


def _fill_in(routes: Routes, index: int, route: "Stored", curve: int) -> None:
    status = (_PITCH_BEND if "bend" in route else _CONTROL_CHANGE) + route["channel"] - 1
    nrpn, coarse, fine = route.get("nrpn", NONE), route.get("cc", 0), route.get("lsb", NONE)
    shift = 7 if highest_value(route) == 127 else 0
    keys = [key_of(status, number) for number in (coarse, fine) if number not in (None, NONE)]
    if nrpn != NONE:
        coarse, fine = _DATA_ENTRY, NONE if shift else _DATA_ENTRY_FINE
        keys = [key_of(status, nrpn, True)]
    low, high, steps = route["low"], route["high"], route.get("steps", 0)
    if "fixed" in route:
        low = high = route["fixed"]
    elif steps:
        routes.stepped.append(index)
    head = 0 if coarse is None else status << 8 | status >> 4
    row = head, nrpn, coarse or 0, fine, 0, shift, low, high, curve, steps, _NO_STEP, NONE
    routes.table[index * ROUTE : (index + 1) * ROUTE] = array("H", row)
    for key in keys:
        routes.outputs[key] = index


def _expect_echoes(routes: Routes, before: Routes) -> None:
    """What the last song sent may yet come back."""
    for key, index in routes.outputs.items():
        if key in before.outputs:
            # Half of a value may have come back already.
            routes.table[index * ROUTE + HEARD] = before.table[before.outputs[key] * ROUTE + HEARD]
            for age in (0, 1):
                to = (age * routes.count + index) * LATELY
                start = (age * before.count + before.outputs[key]) * LATELY
                routes.sent[to : to + LATELY] = before.sent[start : start + LATELY]


def _check_axis(axis: "Stored") -> None:
    whole_number("cc", axis.get("cc", 0), 0, 119)
    if not isinstance(axis.get("invert", False), bool):
        raise ValueError(f"invert is True or False, not {axis['invert']!r}")
    if "low" in axis or "high" in axis:
        for end in (axis["low"], axis["high"]):
            if type(end) not in (int, float) or not -_LARGEST < end < _LARGEST:
                raise ValueError(f"low and high must be finite numbers, not {end!r}")
        low, high = array("f", (axis["low"], axis["high"]))
        if not high - low > 1 / _LARGEST:
            raise ValueError("low must be less than high: invert=True turns an input round")


def _default_controller(index: int) -> int | None:
    for first, last in _DEFAULT_RUNS:
        if index <= last - first:
            return first + index
        index -= last - first + 1
    return None


def _curved(curve: "Any", x: float) -> float:
    if curve == "exp":
        return (math.exp(x) - 1) / (math.e - 1)
    if curve == "log":
        return math.log(1 + (math.e - 1) * x)
    if curve == "s":
        return 0.5 + 0.5 * math.tanh(3 * x - 1.5) / math.tanh(1.5)
    return x ** {"square": 2, "sqrt": 0.5, "cube": 3}[curve]
