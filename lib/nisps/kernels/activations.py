# Activations and their slopes, as steps of a program. Each is spelt out in plain
# arithmetic, which defines its bits; a fused back end does the same steps in one pass.

from .program import (
    CLAMP,
    SMOOTH,
    SMOOTH_SLOPE,
    STEP_SLOPE,
    Program,
    View,
)
from .words import from_bits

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
SATURATED = 40  # beyond it, sigmoid and tanh are at their limits to within 5e-18
# (2^f - 1) / f for |f| <= 0.5, highest power first: interpolated at Chebyshev nodes.
_EXP2 = tuple(map(from_bits, (0x3AAF6433, 0x3C1E5FB0, 0x3D6357F7, 0x3E75FD26, 0x3F317218)))
# clamp((z + shift) * gain, low, high)
_CLAMPS = {
    "relu": (0, 1, 0, _UNBOUNDED),
    "hard_sigmoid": (3, _SIXTH, 0, 1),
    "hard_tanh": (0, 1, -1, 1),
}


def fuse(p: Program, name: str, y: View) -> bool:
    """Straight after a product, in place of activate or apply_slope if it gives True."""
    return name == "leaky_relu" and p.fuse_leak(_LEAK, y)


def activate(p: Program, name: str, y: View, z: View) -> None:
    """y = activation(z). They must be the same view, except for hard_swish, where they differ."""
    if name == "leaky_relu":
        _leaky(p, y)
    elif name in _CLAMPS:
        _clamp(p, y, z, *_CLAMPS[name])
    elif name == "hard_swish":
        _clamp(p, y, z, *_CLAMPS["hard_sigmoid"])
        p.mul(y, y, z)
    elif name != "linear":
        _smooth(p, y, name == "tanh")


def apply_slope(p: Program, name: str, error: View, y: View, z: View) -> None:
    """Multiplies `error` by the activation's slope. It may overwrite y and z."""
    if name == "leaky_relu":
        _step_slope(p, error, y, 0, _UNBOUNDED, 1, _LEAK)
    elif name in _CLAMPS:
        _, gain, low, high = _CLAMPS[name]
        _step_slope(p, error, y, low, high, gain, 0)
    elif name == "hard_swish":
        _hard_swish_slope(p, error, y, z)
    elif name != "linear":
        _smooth_slope(p, error, y, 1 if name == "tanh" else 0)


def _leaky(p: Program, y: View) -> None:
    leaked = p.spare(0, y)
    p.mul(leaked, y, _LEAK)
    p.maximum(y, y, leaked)


def _clamp(p: Program, y: View, z: View, shift: int, gain: float, low: int, high: float) -> None:
    if p.fused:
        p.over_run(CLAMP, y, z, p.constant((shift, gain, low, high)))
        return
    p.add(y, z, shift)
    if gain != 1:
        p.mul(y, y, gain)
    p.clamp(y, y, low, high)


def _smooth(p: Program, y: View, is_tanh: bool) -> None:
    # With e = exp(-z) - 1, sigmoid is 1 / (e + 2); with e = exp(2z) - 1, tanh is e / (e + 2).
    gain = 2 * LOG2_E if is_tanh else -LOG2_E
    if p.fused:
        numerator = (1, 0) if is_tanh else (0, 1)
        p.over_run(SMOOTH, y, y, p.constant((SATURATED, gain) + _EXP2 + numerator))
        return
    p.clamp(y, y, -SATURATED, SATURATED)
    p.mul(y, y, gain)
    whole, e = exp2(p, y)
    p.sub(whole, whole, 1)
    p.add(e, e, whole)
    p.add(y, e, 2)
    p.div(y, e if is_tanh else 1, y)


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
    p: Program, error: View, y: View, low: int, high: float, inside: float, outside: float
) -> None:
    if p.fused and low == 0:
        p.over_run(STEP_SLOPE, error, y, p.constant((high, inside, outside)))
        return
    if high == _UNBOUNDED:
        p.above(y, y, low)
    else:
        below = p.spare(0, y)
        p.above(below, high, y)
        p.above(y, y, low)
        p.minimum(y, y, below)
    if inside != 1:
        p.minimum(y, y, inside)
    if outside:
        p.maximum(y, y, outside)
    p.mul(error, error, y)


def _smooth_slope(p: Program, error: View, y: View, shift: int) -> None:
    # (1 - y) * (y + shift)
    if p.fused:
        p.over_run(SMOOTH_SLOPE, error, y, p.constant((1, shift)))
        return
    falling = p.spare(0, y)
    p.sub(falling, 1, y)
    if shift:
        p.add(y, y, shift)
    p.mul(y, y, falling)
    p.mul(error, error, y)


def _hard_swish_slope(p: Program, error: View, y: View, z: View) -> None:
    # 0 up to -3, 1 from 3, and z / 3 + 1 / 2 between.
    edge = p.spare(0, y)
    p.clamp(z, z, -3, 3)
    p.div(y, z, 3)
    p.add(y, y, 0.5)
    p.above(edge, z, -3)
    p.mul(y, y, edge)
    p.above(edge, 3, z)
    p.mul(y, y, edge)
    p.sub(edge, 1, edge)
    p.add(y, y, edge)
    p.mul(error, error, y)
