# The losses and their gradients, and clipping, as records of a program.


from .activations import LOG2_E, SATURATED, exp2, polynomial
from .program import Program
from .views import View
from .words import from_bits

_LN_2 = from_bits(0x3F317218)
_ODD_TERMS = tuple(2 / odd for odd in (7, 5, 3))


def squared_error(p: Program, y: View, targets: View, total: View, rows: View) -> None:
    """`total` becomes the sum of the rows' mean squared errors, and `targets` the gradient of
    their mean. `rows` holds their number as a float."""
    scale = p.vector()
    p.div(scale, 2 / y.cols, rows)
    p.compound("squared error", _squared_error, (targets, y, scale, total))
    p.div(total, total, y.cols)


def _squared_error(p: Program, targets: View, y: View, scale: View, squares: View) -> None:
    p.sub(targets, y, targets)
    p.sum_of_squares(squares, targets)
    p.mul(targets, targets, scale)


def cross_entropy(p: Program, y: View, targets: View, total: View, rows: View) -> None:
    """As squared_error, for logits y and targets that are probabilities."""
    shifted, chances = p.matrix(y.rows, y.cols), p.matrix(y.rows, y.cols)
    sums = softmax(p, chances, y, shifted)
    _log(p, sums)
    p.sub(shifted, sums, shifted)
    p.mul(shifted, shifted, targets)
    p.copy(total, 0)
    p.add(total, total, shifted)
    p.sub(targets, chances, targets)
    p.div(targets, targets, rows)


def softmax(p: Program, out: View, logits: View, shifted: View) -> View:
    """Leaves logits less their row's largest in `shifted`; returns each row's sum of exps."""
    per_row = p.matrix(logits.rows, 1)
    p.copy(per_row, logits.columns(0))
    p.maximum(per_row, per_row, logits)
    p.sub(shifted, logits, per_row)
    p.maximum(out, shifted, -SATURATED)
    p.mul(out, out, LOG2_E)
    whole, rest = exp2(p, out)
    p.add(out, rest, whole)
    p.copy(per_row, 0)
    p.add(per_row, per_row, out)
    p.div(out, out, per_row)
    return per_row


def _log(p: Program, x: View) -> None:
    # A float's bits, read as an int, give the nearest power of two; a series does the rest.
    power, u, series = p.matrix(x.rows, 1), p.matrix(x.rows, 1), p.matrix(x.rows, 1)
    p.from_int(power, x)
    p.div(power, power, 1 << 23)
    p.sub(power, power, 127)
    p.to_int(power, power)
    p.power_of_two(u, power)
    p.sub(series, x, u)
    p.add(u, x, u)
    p.div(x, series, u)
    p.mul(u, x, x)
    polynomial(p, series, u, _ODD_TERMS)
    p.add(series, series, 2)
    p.mul(x, x, series)
    p.from_int(power, power)
    p.mul(power, power, _LN_2)
    p.add(x, x, power)


def clip(p: Program, gradients: View, max_norm: float) -> None:
    """Scales `gradients` to an L2 norm of at most `max_norm`."""
    norm, factor = p.vector(), p.vector()
    p.sum_of_squares(norm, gradients)
    p.sqrt(norm, norm)
    p.above(factor, norm, max_norm)
    p.skip_unless(factor, "clipped")
    p.div(factor, max_norm, norm)
    p.mul(gradients, gradients, factor)
    p.mark("clipped")
