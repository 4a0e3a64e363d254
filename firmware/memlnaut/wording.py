"""Routes and inputs, in words."""

from . import rigs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .routes import Rig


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
