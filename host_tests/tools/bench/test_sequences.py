"""`memlnaut bench --data`, on a few made-up takes and tunes."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from command_line import refuse, succeed
from memlnaut_tools.bench import sequences
from memlnaut_tools.in_time.job import Job
from memlnaut_tools.shim import library

STEPS = 80


@pytest.fixture
def data(tmp_path, monkeypatch):
    """For a short run in this process. Digit 0 is a circle and 1 a stroke, and tunes go up."""
    set_limits = Job.set_limits
    monkeypatch.setattr(Job, "set_limits", lambda job, _, n: set_limits(job, {"steps": STEPS}, n))
    monkeypatch.setattr(sequences, "ProcessPoolExecutor", lambda: ThreadPoolExecutor(1))
    monkeypatch.setattr(sequences, "SEEDS", (1,))
    monkeypatch.setattr(sequences, "SCRIBBLES", 10)
    monkeypatch.delitem(sequences.CHIPS, "rp2040")  # which takes minutes to emulate
    rng, along = np.random.default_rng(1), np.linspace(0, 2 * np.pi, 20)
    shapes = np.transpose([(np.cos(along), np.sin(along)), (0 * along, along)], (0, 2, 1))
    for folder in ("wand", "tunes"):
        (tmp_path / folder).mkdir()
    for part in ("train", "test"):
        rows = [
            f"{take},{take % 2},{x:.3f},{y:.3f}\n"
            for take in range(4)
            for x, y in rng.normal(shapes[take % 2], 0.02)
        ]
        (tmp_path / "wand" / f"{part}.csv").write_text("take,digit,x,y\n" + "".join(rows))
        (tmp_path / "tunes" / f"{part}.txt").write_text(("60 62 64 65 " * 10 + "\n") * 2)
    return tmp_path


def cells_after(title, printed):
    (row,) = [line for line in printed.splitlines() if title in line]
    return re.split(" *│ *", row)[2:-1]


@pytest.mark.long
def test_each_family_is_scored_and_priced(data):
    printed = succeed("bench", "--data", data)
    for title in ("wand, convolutional", "wand, recurrent", "tunes: bits"):
        assert cells_after(title, printed)[-1] == "met"
    for title in sequences.COSTS.values():
        assert min(map(float, cells_after(title, printed))) > 0
    # An FPU's multiply-add is two instructions, so fewer cycles would be a miscount.
    assert [2 < float(n) < 20 for n in cells_after("Cycles for each", printed)] == [True] * 3


def test_the_test_files_are_the_ones_that_are_scored(data):
    (data / "tunes" / "test.txt").write_text("65 64 62 60 " * 10)
    assert sequences.scores(data, "generator", 1)["bits"] > 2  # which is guessing


@pytest.mark.parametrize(
    "file, text", [("wand/train.csv", None), ("wand/test.csv", None), ("tunes/test.txt", "60 99")]
)
def test_a_missing_or_unfit_file_is_refused_before_any_training(data, monkeypatch, file, text):
    monkeypatch.setattr(sequences, "ProcessPoolExecutor", lambda: pytest.fail("it has begun"))
    (data / file).unlink()
    if text:
        (data / file).write_text(text)
    assert (data / file).name in refuse("bench", "--data", data)


def test_the_first_layer_has_no_product_for_its_inputs_gradients():
    assert sequences.multiply_adds(library().MLP((3, 5, 2)).stack) == 2 * 3 * 5 + 3 * 5 * 2
