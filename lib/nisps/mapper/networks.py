# Between a mapper and a plain network. Imported on demand, because code takes heap.

from array import array

from .. import checks
from ..kernels.passes import layer_views
from ..kernels.program import Program
from ..kernels.views import Buffer
from ..kernels.words import copy
from ..network import MLP
from .field import GAIN, Field
from .gestures import Mapper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def from_network(net: MLP, inputs: int | None, options: "dict[str, Any]") -> Mapper:
    if not isinstance(net, MLP):
        raise ValueError(f"net must be an MLP, not {type(net).__name__}")
    if "outputs" in options or "hidden" in options:
        raise ValueError("outputs and hidden cannot be given: the network's shape fixes them")
    inputs = net.shape[0] if inputs is None else inputs
    checks.all_finite("the weights", net.parameters)
    field = Field(net.shape, net.activations, inputs, options.pop("seed", 1))
    field.scalings = [net.input_scaling, net.output_scaling]
    copy(field.weights, 0, net.parameters, 0, net.weight_count())
    _substitute(field, field.weights, 1 / GAIN, 0.5)
    mapper = Mapper(_field=field, **options)
    mapper.metadata.update(net.metadata)
    return mapper


def to_network(mapper: Mapper) -> MLP:
    field = mapper._field
    net = MLP(field.shape, field.activations, 1, *field.scalings)
    net.set_weights(mapper._memory.lasting()[0])
    _substitute(field, net.parameters, GAIN, -GAIN / 2)
    net.metadata.update(mapper.metadata)
    return net


def _substitute(field: Field, parameters: array, gain: float, shift: float) -> None:
    """Changes the first layer, so that it does with x what it did with gain * x + shift."""
    buffer = Buffer("parameters", field.size)
    p = Program(buffer)
    weights, biases = layer_views(field.shape, buffer)[0]
    live, sums = weights.columns(0, field.inputs), p.matrix(weights.rows, 1)
    p.add(sums, sums, live)
    p.mul(sums, sums, shift)
    p.add(biases.transposed(), biases.transposed(), sums)
    p.mul(live, live, gain)
    if p.compile().run(parameters):
        raise ValueError("the network's weights are so large that they overflow float32")
