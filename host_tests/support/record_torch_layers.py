"""Records host_tests/vectors/torch_layers.json. It needs PyTorch, which the tests do not.

Each case is a network, a batch, and PyTorch's outputs and gradients in float64.
"""

import json
from pathlib import Path

import torch
from torch.nn import functional

PATH = Path(__file__).parents[1] / "vectors" / "torch_layers.json"
ACTIVATIONS = {
    "linear": lambda z: z,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "leaky_relu": functional.leaky_relu,
    "hard_swish": functional.hardswish,
}
# The first layer of each is there so that the second has an input's gradient to give.
CASES = {
    "conv": ((7, 2), [("Conv1D", 3, 2, 1, 0, "tanh"), ("Conv1D", 5, 3, 2, 0, "leaky_relu")]),
    "padded": ((6, 2), [("Conv1D", 4, 3, 1, 1, "hard_swish"), ("Conv1D", 2, 4, 2, 3, "linear")]),
    "pointwise": ((3, 2), [("Conv1D", 3, 1, 1, 0, "tanh"), ("Conv1D", 2, 1, 1, 0, "linear")]),
    "max": ((9, 2), [("Conv1D", 3, 2, 1, 0, "linear"), ("MaxPool1D", 3, 2)]),
    "max_of_equals": ((6, 1), [("Conv1D", 2, 1, 1, 0, "linear"), ("MaxPool1D", 2, 1)]),
    "max_of_all": ((5, 2), [("Conv1D", 3, 2, 1, 0, "relu"), ("MaxPool1D",), ("Dense", 2)]),
    "mean": ((9, 2), [("Conv1D", 3, 2, 1, 0, "tanh"), ("MeanPool1D", 3, 2)]),
    "gru_last": ((6, 2), [("Conv1D", 3, 1, 1, 0, "linear"), ("GRU", 5, False), ("Dense", 2)]),
    "gru_sequence": ((4, 2), [("GRU", 3, True), ("GRU", 4, True)]),
    "embedding": ((5,), [("Embedding", 6, 3), ("GRU", 4, True), ("Conv1D", 6, 1, 1, 0, "linear")]),
    "tied": ((5,), [("Embedding", 6, 4), ("GRU", 4, True), ("TiedOutput", 6)]),
}
ROWS = 5


def drawn(*shape):
    """Multiples of 1/128, which are short in the file and exact as float32."""
    return torch.randint(-96, 97, shape).double() / 128


def apply(layer, x, weights, biases):
    """Adds the layer's parameters to the lists, in the library's order."""

    def parameter(group, *shape):
        group.append(drawn(*shape).requires_grad_())
        return group[-1]

    match layer:
        case ("Conv1D", filters, kernel, stride, padding, activation):
            w, b = parameter(weights, filters, kernel, x.shape[2]), parameter(biases, filters)
            z = functional.conv1d(x.mT, w.mT, b, stride, padding).mT
            return ACTIVATIONS[activation](z)
        case ("MaxPool1D", *window):
            return functional.max_pool1d(x.mT, *(window or [x.shape[1]])).mT
        case ("MeanPool1D", *window):
            return functional.avg_pool1d(x.mT, *window).mT
        case ("Dense", nodes):
            x = x.flatten(1)
            return functional.linear(
                x, parameter(weights, nodes, x.shape[1]), parameter(biases, nodes)
            )
        case ("GRU", units, sequence):
            own = {
                "weight_ih_l0": parameter(weights, 3 * units, x.shape[2]),
                "weight_hh_l0": parameter(weights, 3 * units, units),
                "bias_ih_l0": parameter(biases, 3 * units),
                "bias_hh_l0": parameter(biases, 3 * units),
            }
            gru = torch.nn.GRU(x.shape[2], units, batch_first=True).double()
            states = torch.func.functional_call(gru, own, (x,))[0]
            return states if sequence else states[:, -1]
        case ("Embedding", tokens, size):
            return functional.embedding(x.long(), parameter(biases, tokens, size))
        case ("TiedOutput", tokens):
            return functional.linear(x, biases[0], parameter(biases, tokens))


def record(name, shape, layers):
    of_tokens = layers[0][0] == "Embedding"
    x = y = torch.randint(6, (ROWS, *shape)).double() if of_tokens else drawn(ROWS, *shape)
    if name == "max_of_equals":
        x = y = x.sign()
    weights, biases = [], []
    for layer in layers:
        y = apply(layer, y, weights, biases)
    if of_tokens:
        targets = functional.one_hot(torch.randint(6, y.shape[:2]), 6).double()
        loss = functional.cross_entropy(y.flatten(0, 1), targets.flatten(0, 1))
    else:
        targets = drawn(*y.shape)
        loss = functional.mse_loss(y, targets)
    loss.backward()
    parameters = weights + biases

    def rounded(values):
        return [float(f"{value:.8g}") for value in values.flatten().tolist()]

    return {
        "shape": shape,
        "layers": layers,
        "loss": "cross_entropy" if of_tokens else "mse",
        "weights": [value for part in parameters for value in rounded(part)],
        "inputs": [rounded(row) for row in x],
        "targets": [rounded(row) for row in targets],
        "outputs": [rounded(row) for row in y],
        "error": loss.item(),
        "gradients": [value for part in parameters for value in rounded(part.grad)],
    }


if __name__ == "__main__":
    torch.manual_seed(1)
    lines = [f'"{name}": {json.dumps(record(name, *case))}' for name, case in CASES.items()]
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
