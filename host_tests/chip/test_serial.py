"""The `memlnaut` command, over USB serial."""

import re
from pathlib import Path

from command_line import succeed
from performance import assert_no_faults
from real_pico import LEAST_STACK_LEFT

PAD = Path(__file__).parents[2] / "examples" / "pad.csv"


def train(port, out):
    printed = succeed("train", PAD, "--inputs", 2, "--epochs", 3, "--out", out, "--port", port)
    return re.search(r"weights (\w+)", printed)[1]


def test_training_gives_the_virtual_boards_weights_and_the_model_plays(
    pico, port, tmp_path, monkeypatch
):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path))
    model = tmp_path / "real.nisps"
    with port() as device:
        digest = train(device, model)
        assert "Playing slot 'real'" in succeed("push", model, "--port", device)
        assert succeed("pull", "--port", device) == "real\n"
    print(f"weights {digest}; stack left {pico.stack_left()}")
    assert digest == train("virtual", tmp_path / "virtual.nisps")
    assert pico.stack_left() >= LEAST_STACK_LEFT
    assert_no_faults(pico)
