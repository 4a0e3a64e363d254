"""Makes a stored rig ready to play."""

import math
from array import array

from micropython import const

from .rigs import highest_value, route_of
from .routes import HEARD, LATELY, NONE, ROUTE, SEGMENTS, STEP, Rig, Routes, key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nisps import Mapper

    Stored = dict[str, Any]

_CONTROL_CHANGE = const(0xB0)
_PITCH_BEND = const(0xE0)
_DATA_ENTRY = const(6)
_DATA_ENTRY_FINE = const(38)
_NO_STEP = const(255)  # one that a route cannot be on, so that it starts on the nearest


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
    for side in ("inputs", "outputs", "engine"):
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


def _curved(curve: "Any", x: float) -> float:
    if curve == "exp":
        return (math.exp(x) - 1) / (math.e - 1)
    if curve == "log":
        return math.log(1 + (math.e - 1) * x)
    if curve == "s":
        return 0.5 + 0.5 * math.tanh(3 * x - 1.5) / math.tanh(1.5)
    return x ** {"square": 2, "sqrt": 0.5, "cube": 3}[curve]
