"""Modelled cycles of the yardstick, through the public API and on mpy-cross's machine code."""

import array
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from ..arm import cycles
from ..arm.bytecode_meter import BytecodeMeter
from ..arm.cpu import Cpu
from ..paths import LIB
from ..shim import Runtime

ONBOARD = Path(__file__).parents[1] / "link" / "onboard"
YARDSTICK = (10, 16, 16, 32)
TEN_TIMES = (32, 64, 72, 48)
NARROW = (4, 10, 10, 14, 33)
BATCH = 8
ALWAYS_CLIPS = 1e-3


class Rig:
    """The yardstick on one chip and back end. Each measurement is cycles by kernel."""

    def __init__(
        self,
        chip: str,
        backend: str,
        shape: tuple[int, ...] = YARDSTICK,
        clip_norm: float = 5,
        examples: int = BATCH,
    ) -> None:
        self._runtime = Runtime(chip, (LIB, ONBOARD), cpu=cpu_for(chip, backend))
        self._nisps = self._runtime.import_module("nisps")
        self._nisps.kernels.use(backend)
        self._work = self._runtime.import_module("yardstick").Yardstick(shape, clip_norm, examples)
        self.weights: int = self._work.net.weight_count()
        # The first step of RMSProp starts from zero moments, which is cheaper in software.
        self._work.step()
        self._work.predict()

    def step(self) -> Counter[str]:
        return self._measure(self._work.step)

    def predict(self) -> Counter[str]:
        return self._measure(self._work.predict)

    def update_per_weight(self, name: str) -> float:
        """A whole `update` call, with its scans and call charges."""
        rule = self._nisps.optimizer(name, 0.001)
        self._work.update(rule)
        return round(self._measure(lambda: self._work.update(rule)).total() / self.weights, 1)

    def buffer_bytes(self) -> int:
        """Every array that the network, its trainer and its optimiser hold."""
        return buffer_bytes(self._work.trainer)

    def _measure(self, work: Callable[[], object]) -> Counter[str]:
        return metered(self._runtime, work)


def metered(runtime: Runtime, work: Callable[[], object]) -> Counter[str]:
    """The cycles of some work, by kernel."""
    machine = runtime.machine
    machine.profile, machine.meter = Counter(), "exact"
    bytecode = BytecodeMeter(runtime.chip)
    with bytecode.running():
        work()
    machine.meter = "off"
    # The meter sees the library alone. Its caller's `net.predict(x)` counts too.
    price = cycles.column(cycles.BYTECODE, runtime.chip)
    statement = 3 * price["local"] + price["method"] + price["call"]
    machine.profile["bytecode"] = bytecode.cycles + statement
    return machine.profile


def cpu_for(chip: str, backend: str) -> Cpu:
    if backend != "rom":
        return Cpu(chip)
    from ..arm.rp2040 import Rp2040Cpu

    return Rp2040Cpu()


def buffer_bytes(root: object) -> int:
    """The size of all the arrays that a device object can reach."""
    seen, waiting, total = set(), [root], 0
    while waiting:
        value: Any = waiting.pop()
        if id(value) in seen or callable(value) or isinstance(value, ModuleType):
            continue
        seen.add(id(value))
        if isinstance(value, array.array | bytearray):
            total += memoryview(value).nbytes
        elif isinstance(value, list | tuple):
            waiting += value
        else:
            fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
            waiting += fields.values()
    return total


def _common(rig: Rig) -> dict[str, Any]:
    step, predict = rig.step(), rig.predict()
    return {
        "step": step.total(),
        "predict": predict.total(),
        "adam_update_per_weight": rig.update_per_weight("adam"),
        "buffer_bytes": rig.buffer_bytes(),
        "step_by_kernel": dict(step.most_common()),
        "predict_by_kernel": dict(predict.most_common()),
    }


def _other_shapes(chip: str, backend: str) -> dict[str, Any]:
    figures = {}
    for shape in (TEN_TIMES, NARROW):
        rig = Rig(chip, backend, shape)
        figures["-".join(map(str, shape))] = {
            "weights": rig.weights,
            "step": rig.step().total(),
            "buffer_bytes": rig.buffer_bytes(),
        }
    return figures


def rp2350() -> dict[str, Any]:
    rig, batches = Rig("rp2350", "fpu"), 4
    shuffling = Rig("rp2350", "fpu", clip_norm=ALWAYS_CLIPS, examples=batches * BATCH)
    return _common(rig) | {
        "weights": rig.weights,
        "clipped_step": Rig("rp2350", "fpu", clip_norm=ALWAYS_CLIPS).step().total(),
        "shuffled_clipped_step": max(shuffling.step().total() for _ in range(batches)),
        "shapes": _other_shapes("rp2350", "fpu"),
    }


def rp2040() -> dict[str, Any]:
    viper = Rig("rp2040", "viper")
    return _common(Rig("rp2040", "rom")) | {
        "viper_step": viper.step().total(),
        "viper_predict": viper.predict().total(),
        "viper_update_per_weight": viper.update_per_weight("rmsprop"),
    }
