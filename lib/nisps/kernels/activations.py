# Activations and their slopes, as records of a program. Each is spelt out in plain arithmetic,
# which defines its bits; a back end that knows one by name does the same steps in one pass.

from .views import View
from .words import from_bits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .program import Program

ACTIVATIONS = (
    "linear",
    "relu",
    "leaky_relu",
    "sigmoid",
    "tanh",
    "hard_sigmoid",
    "hard_swish",
    "hard_tanh",
)

_LEAK = from_bits(0x3C23D70A)  # 0.01
_SIXTH = from_bits(0x3E2AAAAB)
LOG2_E = from_bits(0x3FB8AA3B)
_UNBOUNDED = from_bits(0x7F800000)
_MINUS_ZERO = from_bits(0x80000000)  # adding it changes nothing, not even a zero's sign
SATURATED = 40  # beyond it, sigmoid and tanh are at their limits to within 5e-18
# (2^f - 1) / f for |f| <= 0.5, highest power first: interpolated at Chebyshev nodes.
_EXP2 = tuple(map(from_bits, (0x3AAF6433, 0x3C1E5FB0, 0x3D6357F7, 0x3E75FD26, 0x3F317218)))
# clamp((z + shift) * gain, low, high)
_CLAMPS = {
    "relu": (0, 1, 0, _UNBOUNDED),
    "hard_sigmoid": (3, _SIXTH, 0, 1),
    "hard_tanh": (0, 1, -1, 1),
}


def activate(p: Program, name: str, y: View, z: View) -> None:
    """y = activation(z). They may be the same view, except for hard_swish."""
    if name == "leaky_relu":
        p.compound("leaky", _leaky, (y, z), (_LEAK,))
    elif name in _CLAMPS:
        p.compound("clamp", _clamp, (y, z), _CLAMPS[name])
    elif name == "hard_swish":
        p.compound("clamp", _clamp, (y, z), _CLAMPS["hard_sigmoid"])
        p.mul(y, y, z)
    elif name == "tanh":
        p.compound("smooth", _smooth, (y, z), (SATURATED, 2 * LOG2_E, 1, 0) + _EXP2)
    elif name == "sigmoid":
        p.compound("smooth", _smooth, (y, z), (SATURATED, -LOG2_E, 0, 1) + _EXP2)
    elif y is not z:
        p.copy(y, z)


def apply_slope(p: Program, name: str, error: View, y: View, z: View) -> None:
    """Multiplies `error` by the activation's slope. Only hard_swish reads z."""
    if name == "leaky_relu":
        p.compound("step slope", _step_slope, (error, y), (_UNBOUNDED, 1, _LEAK))
    elif name == "hard_tanh":
        _step_slope(p, error, y, 1, 1, 0, -1)
    elif name in _CLAMPS:
        _, gain, _, high = _CLAMPS[name]
        p.compound("step slope", _step_slope, (error, y), (high, gain, 0))
    elif name == "hard_swish":
        _hard_swish_slope(p, error, z)
    elif name != "linear":
        shift = 1 if name == "tanh" else _MINUS_ZERO
        p.compound("smooth slope", _smooth_slope, (error, y), (1, shift))


def _leaky(p: Program, y: View, z: View, leak: float) -> None:
    leaked = p.spare(0, y)
    p.mul(leaked, z, leak)
    p.maximum(y, z, leaked)


def _clamp(p: Program, y: View, z: View, shift: int, gain: float, low: int, high: float) -> None:
    p.add(y, z, shift)
    if gain != 1:
        p.mul(y, y, gain)
    p.clamp(y, y, low, high)


def _smooth(p: Program, y: View, z: View, most: int, gain: float, odd: int, *_: float) -> None:
    # With e = exp(-z) - 1, sigmoid is 1 / (e + 2); with e = exp(2z) - 1, tanh is e / (e + 2).
    p.clamp(y, z, -most, most)
    p.mul(y, y, gain)
    whole, e = exp2(p, y)
    p.sub(whole, whole, 1)
    p.add(e, e, whole)
    p.add(y, e, 2)
    p.div(y, e if odd else 1, y)


def exp2(p: Program, t: View) -> tuple[View, View]:
    """2^t as the sum of a power of two and the rest, which keeps exp - 1 exact near zero."""
    whole, rest = p.spare(0, t), p.spare(1, t)
    p.to_int(whole, t)
    p.from_int(rest, whole)
    p.sub(t, t, rest)
    p.power_of_two(whole, whole)
    polynomial(p, rest, t, _EXP2)
    p.mul(rest, rest, whole)
    return whole, rest


def polynomial(p: Program, out: View, x: View, coefficients: tuple[float, ...]) -> None:
    """Highest power first, with no constant term."""
    p.mul(out, x, coefficients[0])
    for coefficient in coefficients[1:]:
        p.add(out, out, coefficient)
        p.mul(out, out, x)


def _step_slope(
    p: Program, error: View, y: View, high: float, inside: float, outside: float, low: int = 0
) -> None:
    slope = p.spare(0, y)
    p.above(slope, y, low)
    if high != _UNBOUNDED:
        below = p.spare(1, y)
        p.above(below, high, y)
        p.minimum(slope, slope, below)
    if inside != 1:
        p.minimum(slope, slope, inside)
    if outside:
        p.maximum(slope, slope, outside)
    p.mul(error, error, slope)


def _smooth_slope(p: Program, error: View, y: View, top: int, shift: float) -> None:
    # (1 - y) * (y + shift)
    slope, rising = p.spare(0, y), y
    p.sub(slope, top, y)
    if shift:
        rising = p.spare(1, y)
        p.add(rising, y, shift)
    p.mul(slope, rising, slope)
    p.mul(error, error, slope)


def _hard_swish_slope(p: Program, error: View, z: View) -> None:
    # 0 up to -3, 1 from 3, and z / 3 + 1 / 2 between.
    edge, slope = p.spare(0, z), p.spare(1, z)
    p.clamp(slope, z, -3, 3)
    p.div(slope, slope, 3)
    p.add(slope, slope, 0.5)
    p.above(edge, z, -3)
    p.mul(slope, slope, edge)
    p.above(edge, 3, z)
    p.mul(slope, slope, edge)
    p.sub(edge, 1, edge)
    p.add(slope, slope, edge)
    p.mul(error, error, slope)
