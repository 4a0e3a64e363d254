# The work that `memlnaut bench` times, on a board or in the emulator.

import time
from array import array

from nisps import MLP, Adam, Dataset, RMSProp, Trainer, kernels

SHAPE = (10, 16, 16, 32)


class Yardstick:
    """The weights and examples are those of bench/baseline.c, from the same generator."""

    def __init__(
        self, shape: tuple[int, ...] = SHAPE, clip_norm: float = 5, examples: int = 8
    ) -> None:
        self._state = 1
        self.net = MLP(shape, ("leaky_relu",) * (len(shape) - 2) + ("hard_sigmoid",))
        for index in range(self.net.weight_count()):
            self.net.parameters[index] = self._uniform() - 0.5
        self.data = Dataset(shape[0], shape[-1], examples)
        for _ in range(examples):
            self.x = array("f", [self._uniform() for _ in range(shape[0])])
            self.data.add(self.x, [self._uniform() for _ in range(shape[-1])])
        self.trainer = Trainer(self.net, RMSProp(0.001), 8, "mse", clip_norm)

    def step(self) -> None:
        if not self.trainer.step(self.data):
            raise ValueError("the yardstick's step was skipped")

    def predict(self) -> None:
        self.net.predict(self.x)

    def update(self, rule: Adam | RMSProp) -> None:
        rule.update("all", self.net.parameters, self.trainer.gradients)

    def _uniform(self) -> float:
        self._state = (self._state * 1664525 + 1013904223) & 0xFFFFFFFF
        return (self._state >> 8) / (1 << 24)


def microseconds(repeats: int = 50) -> dict[str, int | str]:
    yardstick = Yardstick()
    timings: dict[str, int | str] = {"backend": kernels.active()}
    for name, work in (("step_us", yardstick.step), ("predict_us", yardstick.predict)):
        work()
        start = time.ticks_us()
        for _ in range(repeats):
            work()
        timings[name] = time.ticks_diff(time.ticks_us(), start) // repeats
    return timings
