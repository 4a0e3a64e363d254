"""Routes and inputs, in words."""

from . import names, rigs
from .settings import FEATURES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .routes import Rig
    from .store import Store


def outputs(store: "Store", which: object) -> "Iterator[str]":
    """All, or that one. Outputs that share a controller fight over it, so they come together."""
    stored, count = store.rig.stored, store.mapper.outputs
    number = 0 if which is None else names.number_of(store, "outputs", which)
    asked = rigs.route_of(stored, number - 1) if number else {}
    for index, name in enumerate(names.given(store.mapper.metadata, "outputs", count)):
        this = rigs.route_of(stored, index)
        shares = asked.get("channel") == this["channel"] and address(asked) == address(this)
        if number in (0, index + 1) or shares and address(this) != "muted":
            yield output(index, name, this)


def axes(store: "Store", which: object) -> "Iterator[str]":
    number = 0 if which is None else names.number_of(store, "inputs", which)
    for index, name in enumerate(
        names.given(store.mapper.metadata, "inputs", store.mapper.inputs)
    ):
        if number in (0, index + 1):
            yield axis(index, name, store.rig) + _heard(store, index)


def _heard(store: "Store", index: int) -> str:
    if store.sound is None or store.rig.source not in ("audio", "both"):
        return ""
    from .sound.ear import hearing

    feature = hearing(store.rig.stored, store.mapper.inputs).get(index)
    return "" if feature is None else ", hears " + FEATURES[feature]


def address(route: "dict[str, Any]") -> str:
    if "bend" in route:
        return "pitch bend"
    if "nrpn" in route:
        number = route["nrpn"]
        return f"NRPN {number} ({number >> 7}:{number & 127})" + " in 7 bits" * (
            rigs.highest_value(route) == 127
        )
    if route["cc"] is None:
        return "muted"
    return f"CC {route['cc']}" + (f" and {route['lsb']}" if "lsb" in route else "")


def values(route: "dict[str, Any]") -> str:
    if "fixed" in route:
        return f"always {route['fixed']}"
    text = f"{route['low']} to {route['high']}"
    if "curve" in route:
        text += f", {route['curve']} curve"
    return text + (f", in {route['steps']} steps" if "steps" in route else "")


def output(index: int, name: str, route: "dict[str, Any]") -> str:
    text = f"{_title('output', index, name)}: channel {route['channel']}, {address(route)}"
    return text if address(route) == "muted" else f"{text}, {values(route)}"


def axis(index: int, name: str, rig: "Rig") -> str:
    controllers = [f"CC {cc}" for cc, moved in rig.controllers.items() if moved == index]
    text = "%s: %s, %g to %g" % (
        (_title("input", index, name), controllers[0] if controllers else "no CC")
        + rig.ranges[index]
    )
    return text + ", inverted" * rig.inverted[index]


def _title(side: str, index: int, name: str) -> str:
    return f"{side} {index + 1}" + (f" {name!r}" if name else "")
