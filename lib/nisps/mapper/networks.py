# Between a mapper's network and a plain one, and a new start for it. Imported on demand.

from array import array

from .. import checks
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..kernels.words import zeros
from ..network import MLP, Sequential
from .mapping import Mapping
from .pins import LIKES, Pins

_LEVELS = 65536


def copy_of(net: Sequential) -> MLP:
    if not isinstance(net, Sequential) or not net.is_plain:
        raise ValueError(f"net must be an MLP, not {type(net).__name__}")
    checks.all_finite("the weights", net.parameters)
    made = MLP(net.shape, net.activations, None, net.input_scaling, net.output_scaling)
    made.parameters[:] = net.parameters
    made.metadata.update(net.metadata)
    return made


def substitute(net: Sequential, inputs: int, gain: float, shift: float) -> None:
    """Changes the first layer, so that it does with x what it did with gain * x + shift."""
    buffer, (seen, nodes) = Buffer("parameters", net.weight_count()), net.shape[:2]
    p, biases = new_program(buffer), net.stack.views(buffer)[0][1].transposed()
    live = View(buffer, 0, checks.whole("inputs", inputs, 1, seen), nodes, seen)
    sums = p.matrix(nodes, 1)
    p.add(sums, sums, live)
    p.mul(sums, sums, shift)
    p.add(biases, biases, sums)
    p.mul(live, live, gain)
    if p.compile().run(net.parameters):
        raise ValueError("the network's weights are so large that they overflow float32")


def level_out(mapping: Mapping, weights: array, pins: Pins) -> None:
    """Changes the last layer, so that it plays the mean of the likes everywhere."""
    outputs, likes = pins.outputs, pins.page[LIKES]
    last = mapping.stack.views(Buffer("weights", weights))[-1][0]
    weights[last.offset : last.offset + last.cols] = zeros("f", last.cols)
    # Whole numbers and halvings are exact on every port, and a search suits every activation.
    totals = [0] * outputs
    for row in pins.rows()[:likes]:
        liked = pins.contents(row)[pins.inputs :]
        for index in range(outputs):
            totals[index] += int(liked[index] * _LEVELS)
    anywhere, sound = zeros("f", pins.inputs), zeros("f", outputs)
    weights[-outputs:] = sound
    for halvings in range(17):
        mapping.evaluation.run(weights, anywhere, sound)
        step = 8 / (1 << halvings)
        for index in range(outputs):
            short = totals[index] - int(sound[index] * _LEVELS) * likes
            weights[index - outputs] += step if short > 0 else -step if short else 0
