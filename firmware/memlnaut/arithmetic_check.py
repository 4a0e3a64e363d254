"""The part of selftest() that checks the kernels against known answers, and times them."""

import gc
import math
import time
from array import array

from micropython import const
from nisps import MLP, Adam, RMSProp
from nisps.kernels.on_demand import new_program
from nisps.kernels.views import Buffer
from nisps.stack import Passes

from .heap import Packed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_STEPS = const(5)
_TRAINER_BYTES = const(60_000)  # its code stays in the heap, which a Pico cannot spare


def run() -> bool:
    passed = True
    with Packed():
        has_room = gc.mem_free() >= _TRAINER_BYTES
        # Apart, so that a Pico never holds two sets of programs.
        answers = _network_answers()
        answers.append(_activation_answer("sigmoid", 1 / (1 + math.exp(-0.75))))
        answers.append(_activation_answer("tanh", math.tanh(0.75)))
        answers += _update_answers(has_room)
    for name, got, expected in answers:
        right = all([abs(a - b) < 1e-5 for a, b in zip(got, expected)])
        print(f"{name}: ok" if right else f"{name}: FAILED, got {got} for {expected}")
        passed &= right
    took = "no room to time it beside this mapping"
    try:
        took = f"{_step_us() / 1000:.2f} ms" if has_room else took
    except MemoryError:  # the controls can be checked all the same
        pass
    print("training step (10-16-16-32, 8 examples, RMSProp):", took)
    return passed


def _network_answers() -> "list[tuple[str, list[float], Sequence[float]]]":
    """Each is small enough to work out on paper."""
    net = MLP((2, 2, 1), ("leaky_relu", "linear"))
    net.set_weights((1, 0.5, -1, 0.25, 2, 4, 0.25, 0, -0.5))
    x = (0.5, 1.0)  # the hidden nodes give 1.25 and -0.0025
    answers: list[tuple[str, list[float], Sequence[float]]] = [
        ("forward pass", list(net.predict(x)), (1.99,))
    ]

    p, gradients = new_program(), array("f", [0] * 9)
    passes, error = (
        Passes(p, net.stack, Buffer("weights", net.parameters), p.constant(x)),
        p.vector(),
    )
    p.copy(error, 1)
    passes.backward(error, Buffer("gradients", gradients))
    p.compile().run()
    answers.append(
        ("backward pass", list(gradients), (1, 2, 0.02, 0.04, 1.25, -0.0025, 2, 0.04, 1))
    )
    return answers


def _activation_answer(name: str, expected: float) -> "tuple[str, list[float], Sequence[float]]":
    net = MLP((1, 1), (name,))
    net.set_weights((1.5, 0))
    return name, list(net.predict((0.5,))), (expected,)


def _update_answers(with_rmsprop: bool) -> "list[tuple[str, list[float], Sequence[float]]]":
    answers: list[tuple[str, list[float], Sequence[float]]] = []
    for rule, step in ((RMSProp, 0.01 / math.sqrt(0.1)), (Adam, 0.01))[not with_rmsprop :]:
        optimizer, weights = rule(0.01), array("f", (1, -1))
        optimizer.update("selftest", weights, array("f", (2, -0.5)))
        answers.append((type(optimizer).__name__, list(weights), (1 - step, step - 1)))
    return answers


def _step_us() -> int:
    from nisps import Dataset, Trainer

    gc.collect()
    net = MLP((10, 16, 16, 32), ("leaky_relu", "leaky_relu", "hard_sigmoid"))
    data = Dataset(10, 32, capacity=8)
    for row in range(8):
        values = [(row * 5 + column * 3) % 11 / 10 for column in range(42)]
        data.add(values[:10], values[10:])
    trainer = Trainer(net, RMSProp(0.001))
    trainer.step(data)
    began = time.ticks_us()
    for _ in range(_STEPS):
        trainer.step(data)
    return time.ticks_diff(time.ticks_us(), began) // _STEPS
