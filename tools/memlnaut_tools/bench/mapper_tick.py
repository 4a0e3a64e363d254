"""Modelled cycles of a mapper's ticks, with everything switched on at once."""

import random
from typing import Any

from ..arm.bytecode_meter import BytecodeMeter
from ..shim import Runtime

TICK_CYCLES = 450_000


def worst_tick() -> int:
    """Of a 3-input, 33-output mapper with 128 likes, as the firmware runs it on the RP2350."""
    runtime = Runtime("rp2350")
    mapper = runtime.import_module("nisps").Mapper(3, 33, capacity=128)
    mapper.limit_tick(TICK_CYCLES)
    return max(busy_ticks(runtime, mapper, 70))


def busy_ticks(runtime: Runtime, mapper: Any, ticks: int = 8) -> list[int]:
    """The cycles of each move and tick while a full memory is learnt, and then during a jolt,
    with noise, smoothing and focus."""
    draw = random.Random(1)

    def point(size: int) -> list[float]:
        return [draw.random() for _ in range(size)]

    def metered() -> int:
        levels = [draw.randrange(65536) for _ in range(mapper.inputs)]
        runtime.machine.meter, before = "exact", runtime.cycles
        bytecode = BytecodeMeter(runtime.chip)
        with bytecode.running():
            mapper.move_levels(levels)
            mapper.tick()
        runtime.machine.meter = "off"
        return runtime.cycles - before + bytecode.cycles

    for _ in range(mapper.capacity):
        mapper.add_like(point(mapper.inputs), point(mapper.outputs), replace=False)
    mapper.noise = mapper.smoothing = 0.5
    mapper.focus([index > 0 for index in range(mapper.outputs)])
    cycles = [metered() for _ in range(ticks)]
    mapper.jolt(True)
    return cycles + [metered() for _ in range(2)]
