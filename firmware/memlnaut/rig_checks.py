"""Refuses a stored rig that cannot be played, and says why."""

from array import array

from .rigs import KINDS, ROUTE_KEYS, highest_value, route_of
from .settings import FEATURES, MAX_INPUTS, MAX_OUTPUTS, SOURCES, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Stored = dict[str, Any]

CURVES = ("exp", "log", "square", "sqrt", "cube", "s")
_LARGEST = 1e30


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


def _check_axis(axis: "Stored") -> None:
    whole_number("cc", axis.get("cc", 0), 0, 119)
    if not isinstance(axis.get("invert", False), bool):
        raise ValueError(f"invert is True or False, not {axis['invert']!r}")
    if axis.get("feature", "pitch") not in FEATURES:
        raise ValueError(f"feature must be one of {FEATURES}, not {axis['feature']!r}")
    if "low" in axis or "high" in axis:
        for end in (axis["low"], axis["high"]):
            if type(end) not in (int, float) or not -_LARGEST < end < _LARGEST:
                raise ValueError(f"low and high must be finite numbers, not {end!r}")
        low, high = array("f", (axis["low"], axis["high"]))
        if not high - low > 1 / _LARGEST:
            raise ValueError("low must be less than high: invert=True turns an input round")
