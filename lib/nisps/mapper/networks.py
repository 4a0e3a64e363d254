# Between a mapper and a plain network. Imported on demand, because code takes heap.

from .. import checks
from ..kernels.passes import layer_views
from ..kernels.program import Program
from ..network import MLP
from .field import GAIN, column
from .gestures import Mapper
from .player import MOST_INPUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def from_network(net: MLP, inputs: int | None, options: "dict[str, Any]") -> Mapper:
    if not isinstance(net, MLP):
        raise ValueError(f"net must be an MLP, not {type(net).__name__}")
    inputs = net.shape[0] if inputs is None else inputs
    checks.whole("inputs", inputs, 1, min(MOST_INPUTS, net.shape[0]))
    own = MLP(net.shape, net.activations, 1, net.input_scaling, net.output_scaling)
    own.set_weights(net.parameters)
    _substitute(own, inputs, 1 / GAIN, 0.5)
    mapper = Mapper(inputs, _net=own, **options)
    mapper.metadata.update(net.metadata)
    return mapper


def to_network(mapper: Mapper) -> MLP:
    net = mapper._field.network(mapper._memory.lasting()[0])
    _substitute(net, mapper.inputs, GAIN, -GAIN / 2)
    net.metadata.update(mapper.metadata)
    return net


def _substitute(net: MLP, inputs: int, gain: float, shift: float) -> None:
    """Changes the first layer, so that it does with x what it did with gain * x + shift."""
    p = Program()
    weights, biases = layer_views(net.shape, 0)[0]
    live, sums = weights.columns(0, inputs), p.work.matrix(weights.rows, 1)
    p.add(sums, sums, live)
    p.mul(sums, sums, shift)
    p.add(column(biases), column(biases), sums)
    p.mul(live, live, gain)
    code, run = p.finish()
    if run(code, net.parameters, 0, 0, 0):
        raise ValueError("the network's weights are so large that they overflow float32")
