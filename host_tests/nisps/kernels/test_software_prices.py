"""What the RP2040's back ends say that an instruction costs, which decides what fits in a tick."""

from array import array

import numpy as np
import pytest
from beds import DEVICE
from memlnaut_tools.arm.rp2040 import Rp2040Cpu
from memlnaut_tools.paths import LIB
from memlnaut_tools.shim import Runtime
from programs import view

OUT, X, Y = (view(buffer, 0, 12, 4) for buffer in range(3))
RECORDS = [
    *([name, OUT, X, Y] for name in ("add", "mul", "div", "maximum")),
    ["add", OUT, X, view(2, 0, 12)],
    ["uniform", OUT, view(1, 0, 2), 0],
    ["limit", X],
    ["product", OUT, view(1, 0, 2, 4), view(2, 0, 12, 2), OUT],
    ["product", view(0, 0, 3, 2), view(1, 0, 16, 2), view(2, 0, 3, 16)],
    ["sum_of_squares", view(0), X],
    *(["activate", name, OUT, X] for name in ("leaky_relu", "hard_sigmoid", "tanh")),
    *(["apply_slope", name, OUT, X, X] for name in ("leaky_relu", "tanh")),
]


@pytest.mark.parametrize("back_end", ["rom", "viper"])
def test_a_price_is_near_the_counted_cycles(back_end):
    runtime = Runtime("rp2040", [LIB, DEVICE], meter="exact", cpu=Rp2040Cpu())
    runtime.import_module("nisps").kernels.use(back_end)
    programs, rng = runtime.import_module("programs"), np.random.default_rng(2)
    for name, *operands in RECORDS:
        buffers = [programs.Buffer("given", array("f", rng.normal(size=48))) for _ in range(3)]
        p = programs.Program()
        programs.add_record(p, buffers, name, operands)
        code = p.compile()
        runtime.machine.profile.clear()
        assert not code.run()
        counted = sum(n for kernel, n in runtime.machine.profile.items() if "." in kernel)
        assert 0.92 < code.price() / counted < 1.3, (name, *operands)
