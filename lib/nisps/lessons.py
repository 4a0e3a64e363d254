# The programs that a trainer runs. Buffers: parameters, gradients, work, examples.

from micropython import const

from .kernels import batches, losses
from .kernels.passes import Passes
from .kernels.program import BATCH, Layout, Program, View
from .network import MLP, scale_in

LOSSES = {"mse": losses.squared_error, "cross_entropy": losses.cross_entropy}

_PARAMETERS = const(0)
_GRADIENTS = const(1)
_WORK = const(2)
_EXAMPLES = const(3)


def batch_step(net: MLP, batch_size: int, loss: str, clip_norm: float, dropout: float) -> Program:
    """The clipped gradient of the picked examples, with their loss added to the epoch's."""
    p, passes, error = _measure(net, batch_size, loss, dropout, True)
    _descend(p, net, passes, error, clip_norm)
    return p


def single_step(net: MLP, loss: str, clip_norm: float, dropout: float) -> Program:
    """The same for one example, which is followed by a mask of its outputs."""
    p, passes, error = _measure(net, 0, loss, dropout, False)
    mask = View(_EXAMPLES, net.shape[0] + error.cols, error.cols)
    p.above(mask, mask, 0)
    p.mul(error, error, mask)
    _descend(p, net, passes, error, clip_norm)
    return p


def evaluation(net: MLP, batch_size: int, loss: str) -> Program:
    """Adds the picked examples' loss, without dropout, to the sum in `work`."""
    return _measure(net, batch_size, loss, 0, True)[0]


def _measure(
    net: MLP, batch_size: int, loss: str, dropout: float, summed: bool
) -> tuple[Program, Passes, View]:
    work = Layout(_WORK, batch_size or 1, batches.PICKS)
    p = Program(work=work)
    inputs, outputs = net.shape[0], net.shape[-1]
    table = View(_EXAMPLES, 0, inputs + outputs, BATCH if batch_size else 1)
    x, targets = table.columns(0, inputs), table.columns(inputs, outputs)
    rows = p.constant((1,))
    if batch_size:
        picks, rows = work.batch(1), work.vector()
        x, targets = work.batch(inputs), work.batch(outputs)
        p.gather(x, table.columns(0, inputs), picks)
        p.gather(targets, table.columns(inputs, outputs), picks)
        p.from_int(rows, p.rows)
    scale_in(p, x, x, net.input_scaling)
    scale_in(p, targets, targets, net.output_scaling)
    key = View(_WORK, batches.SEED)  # the attempted count comes next
    passes = Passes(p, net.shape, net.activations, _PARAMETERS, x, None, dropout, key)
    total, loss_sum = work.vector(), View(_WORK, batches.LOSS_SUM)
    LOSSES[loss](p, passes.outputs, targets, total, rows)
    p.div(View(_WORK, batches.LOSS), total, rows)
    if summed:
        p.add(loss_sum, loss_sum, total)
    return p, passes, targets


def _descend(p: Program, net: MLP, passes: Passes, error: View, clip_norm: float) -> None:
    passes.backward(error, _GRADIENTS)
    if clip_norm:
        gradients, norm = View(_GRADIENTS, 0, net.weight_count()), p.work.vector()
        p.sum_of_squares(norm, gradients)
        losses.clip(p, gradients, norm, clip_norm)
