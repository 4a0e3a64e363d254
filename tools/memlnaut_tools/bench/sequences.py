"""The models in time on real data, with the settings of `memlnaut train`: scores and cycles."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track
from rich.table import Table

from ..formats.columns import Choice
from ..formats.takes import Takes, read_takes
from ..formats.tunes import read_tunes
from ..in_time import gestures
from ..in_time.job import Job
from ..in_time.phrases import PhraseJob
from ..shim import Runtime
from .scribbles import KINDS, scribbles_and_rests
from .speed import buffer_bytes, cpu_for, metered

SEEDS = (1, 2, 3, 4, 5)
FAMILIES = ("generator", "gru", "conv")  # the slowest first
SCRIBBLES = 200
CHIPS = {"rp2350": ("fpu", 150e6), "rp2040": ("rom", 125e6)}
# The family, the figure, its title, and what is required: at least that, or if negative, at most.
REQUIRED = (
    ("conv", "accuracy", "wand, convolutional: % right", 91),
    ("conv", "recognised", '  % recognised, when it may answer "none"', 85),
    ("conv", "fooled", "  % of scribbles and rests taken for a digit", -10),
    *(("conv", kind, f"    of which {kind}", None) for kind in KINDS),
    ("gru", "accuracy", "wand, recurrent: % right", 80),
    ("gru", "recognised", '  % recognised, when it may answer "none"', 85),
    ("gru", "fooled", "  % of scribbles and rests taken for a digit", -10),
    ("generator", "bits", "tunes: bits a note", -2.55),
)
COSTS = {
    "seconds": "Training, in seconds",
    "per_term": "Cycles for each multiply-add",
    "answer_ms": "An answer (the longest take; a token), in ms",
    "bytes": "KB of buffers, while it trains",
    "data_bytes": "KB of examples, on the heap or the flash",
}


def _takes(data: Path, name: str) -> Takes:
    return read_takes([data / "wand" / f"{name}.csv"], Choice(label="digit"), "take")


def _job(data: Path, family: str, seed: int) -> Job:
    if family == "generator":
        tunes = data / "tunes"
        return PhraseJob([tunes / "train.txt"], [tunes / "test.txt"], {"seed": seed}, None)
    wand, given = data / "wand", {"model": family, "seed": seed}
    return gestures.GestureJob(
        [wand / "train.csv"], Choice(label="digit"), "take", [wand / "test.csv"], given, None
    )


def scores(data: Path, family: str, seed: int) -> dict[str, float]:
    job = _job(data, family, seed)
    model, steps = job.model, job.recipe["steps"]
    if family == "generator":
        model.fit(read_tunes([data / "tunes" / "train.txt"]).sequences, steps)
        return {"bits": model.bits(read_tunes([data / "tunes" / "test.txt"]).sequences)}
    job.complete(model)
    model.fit(steps=steps)
    test = _takes(data, "test")
    chances, is_none = gestures.answers(model, test)
    right = np.array(model.classes)[chances.argmax(axis=1)] == np.array(test.labels)
    fooled = Counter(
        kind
        for kind, frames in scribbles_and_rests(SCRIBBLES, 100 + seed)
        if model.predict(frames.tolist())[0] is not None
    )
    return {
        "accuracy": 100 * right.mean(),
        "recognised": 100 * (right & ~is_none).mean(),
        "fooled": 100 * fooled.total() / SCRIBBLES,
    } | {kind: 100 * fooled[kind] / SCRIBBLES for kind in KINDS}


def multiply_adds(stack: Any) -> int:
    """Of one example's products: forward, for the weights' gradients, and for the inputs'."""
    total = 0
    for index, layer in enumerate(stack.layers):
        shape, result = stack.shapes[index : index + 2]
        weights, frames = layer.measure(shape)[1], result[0] if result[1:] else 1
        if layer.NAME == "gru":
            frames = shape[0]
            total -= 0 if index else frames * 3 * layer.units * shape[1]
        elif layer.NAME == "tied_output":
            weights = result[-1] * shape[-1]
        total += weights * frames * (3 if index or layer.NAME == "gru" else 2)
    return total


def costs(data: Path, family: str, chip: str) -> dict[str, float]:
    """A fit is its set-up, and its steps at the mean cost of a few."""
    runtime, job = Runtime(chip, cpu=cpu_for(chip, CHIPS[chip][0])), _job(data, family, 1)
    nisps, built = runtime.import_module("nisps"), []

    def cycles(work: Callable[[], object]) -> int:
        return metered(runtime, work).total()

    if family == "generator":
        setting_up = cycles(
            lambda: built.append(nisps.Generator(job.model.tokens, **job.model.options))
        )
        model = built[0]
        shelf = model.shelf(read_tunes([data / "tunes" / "train.txt"]).sequences)
        setting_up += cycles(lambda: model.fit(shelf, 0))
        answer, sampled = cycles(lambda: model.feed(model.sample())), 2
        stack = type(model.net.stack)(model.options["run"], model.net.layers)
        rows = sampled * model.trainer.batch_size
    else:
        takes = _takes(data, "train")
        setting_up = cycles(
            lambda: built.append(nisps.SequenceClassifier(2, takes.classes, family))
        )
        model = built[0]
        for frames, label in zip(takes.frames, takes.labels, strict=True):
            model.add(frames.tolist(), label)
        setting_up += cycles(lambda: model.fit(0))
        longest, shelf = max(takes.frames, key=len).tolist(), model.takes
        answer, sampled = cycles(lambda: model.predict(longest)), job.epoch_steps
        stack, rows = model.net.stack, model.trainer.epoch_size(shelf)
    spent = cycles(lambda: model.trainer.fit(shelf, steps=sampled))
    clock = CHIPS[chip][1]
    return {
        "seconds": (setting_up + spent / sampled * job.recipe["steps"]) / clock,
        "per_term": spent / (rows * multiply_adds(stack)),
        "answer_ms": 1000 * answer / clock,
        "bytes": (buffer_bytes([model, shelf]) - buffer_bytes(shelf)) / 1000,
        "data_bytes": buffer_bytes(shelf) / 1000,
    }


def report(console: Console, data: Path) -> None:
    for family in FAMILIES:  # a bad file would be told of only once the pool had done all else
        _job(data, family, SEEDS[0])
    runs, priced = list(product(FAMILIES, SEEDS)), list(product(FAMILIES[::-1], CHIPS))
    with ProcessPoolExecutor() as pool:
        futures = [pool.submit(costs, data, *each) for each in priced]
        futures += [pool.submit(scores, data, *each) for each in runs]
        results = [future.result() for future in track(futures, "Training", transient=True)]
    found = dict(zip([*priced, *runs], results, strict=True))
    table = Table("", "Median", "Range", "Required", "", title="Models in time, over five seeds")
    for family, figure, title, required in REQUIRED:
        values = [found[family, seed][figure] for seed in SEEDS]
        middle, verdict = median(values), ["", ""]
        if required:
            is_met = middle >= required if required > 0 else middle <= -required
            verdict = [
                f"{'≥' if required > 0 else '≤'} {abs(required)}",
                "met" if is_met else "MISSED",
            ]
        table.add_row(title, f"{middle:.3g}", f"{min(values):.3g} to {max(values):.3g}", *verdict)
    console.print(table)
    for chip in CHIPS:
        table = Table("", *FAMILIES[::-1], title=f"Modelled on the {chip.upper()}")
        for figure, title in COSTS.items():
            table.add_row(title, *(f"{found[name, chip][figure]:,.1f}" for name in FAMILIES[::-1]))
        console.print(table)
    console.print("On the RP2350, conv is held to 15 s, 20 ms and 80 KB, and all to 8 cycles.")
