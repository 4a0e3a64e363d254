"""What the user reads after training."""

import hashlib
import math
import shutil
import sys
from typing import Any

import click
import numpy as np
import plotext
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from memlnaut_tools.training.recipe import Job
from memlnaut_tools.training.session import Epoch, Outcome
from memlnaut_tools.wording import counted

PLOT_HEIGHT = 14
PLOT_POINTS = 300
SMALLEST_LOSS = 1e-12
ENDINGS = {
    "epochs": "Ran {epochs}.",
    "fitted": "Stopped after {epochs}, as the loss is under --min-error.",
    "patience": "Stopped after {epochs}, as the loss is no longer falling.",
    "interrupted": "Stopped by Ctrl-C after {epochs}; --resume goes on.",
}


def describe(job: Job, port: str, kernels: str) -> str:
    recipe, counts = job.recipe, [len(part) for part in job.split()]
    held_out = f" ({counts[1]} more held out)" if len(counts) > 1 else ""
    return (
        f"Inputs: {', '.join(map(_name, job.examples.input_names))}.\n"
        f"Training {'-'.join(map(str, job.shape))} on {counted(counts[0], 'example')}{held_out} "
        f"with {recipe.optimizer} at {recipe.rate:g}, on {port} ({kernels} kernels)."
    )


def report(job: Job, outcome: Outcome) -> None:
    if len(outcome.epochs) > 1:
        click.echo(_printable(_plot(outcome.epochs, bool(job.recipe.validation))))
    ending = ENDINGS[outcome.ending].format(epochs=counted(outcome.last_epoch, "epoch"))
    click.echo(f"{ending} Kept the best, epoch {outcome.best_epoch}.")
    if outcome.skipped:
        click.echo(
            f"Skipped {counted(outcome.skipped, 'step')} that overflowed: try a lower --rate."
        )
    parts = dict(zip(("training", "held-out"), job.split(), strict=False))
    (_classes if job.examples.labels else _errors)(job, outcome.model, parts)


def weights_digest(model: Any) -> str:
    """Short enough to compare two runs by eye. Adding zero makes the two zeros alike."""
    weights = np.array(model.net.get_weights(), "<f4") + np.float32(0)
    return hashlib.sha256(weights.tobytes()).hexdigest()[:12]


def _errors(job: Job, model: Any, parts: dict[str, np.ndarray]) -> None:
    examples = job.examples
    predicted = np.array([list(model.predict(x)) for x in examples.inputs.tolist()])
    squares = (predicted - examples.outputs) ** 2
    rows = [
        [name, f"{column.min():.6g} to {column.max():.6g}"]
        + [f"{math.sqrt(squares[part, index].mean()):.3g}" for part in parts.values()]
        for index, (name, column) in enumerate(
            zip(examples.output_names, examples.outputs.T, strict=True)
        )
    ]
    _table(["output", "range", *(f"RMS error, {name}" for name in parts)], rows)
    for name, part in parts.items():
        click.echo(f"MSE on the {name} examples, in the file's units: {squares[part].mean():.6g}")


def _classes(job: Job, model: Any, parts: dict[str, np.ndarray]) -> None:
    examples, classes = job.examples, job.examples.classes
    number = {name: index for index, name in enumerate(classes)}
    truth = np.array([number[label] for label in examples.labels])
    guess = np.array([number[model.predict(x)[0]] for x in examples.inputs.tolist()])
    name, part = list(parts.items())[-1]
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (truth[part], guess[part]), 1)
    click.echo(f"The {name} examples: a row for each label, a column for each prediction.")
    _table(["", *classes], [[label, *map(str, counts[number[label]])] for label in classes])
    for name, part in parts.items():
        right = int((truth[part] == guess[part]).sum())
        click.echo(
            f"Accuracy on the {name} examples: {right / len(part):.1%} ({right} of {len(part)})"
        )
    if len(parts) == 1:
        click.echo(
            "That flatters it. --validation 0.2 scores it on examples that it has not seen."
        )


def _table(headings: list[str], rows: list[list[str]]) -> None:
    # Text keeps a name such as "[bold]" from being read as markup.
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(Text(_name(heading)), justify="right" if index else "left")
    for row in rows:
        table.add_row(*(Text(_name(cell)) for cell in row))
    # However many classes there are, no count may be cropped to fit the terminal.
    Console(width=100_000).print(table)


def _name(text: str) -> str:
    return _printable(text if text.isprintable() else repr(text))


def _printable(text: str) -> str:
    """Output that is piped on Windows has no box-drawing characters."""
    encoding = sys.stdout.encoding
    return text.encode(encoding, "replace").decode(encoding)


def _plot(epochs: list[Epoch], validated: bool) -> str:
    shown = epochs[:: math.ceil(len(epochs) / PLOT_POINTS)]
    numbers = [epoch.number for epoch in shown]
    figure = plotext.figure
    figure.clear()
    figure.plot_size(min(shutil.get_terminal_size().columns, 80), PLOT_HEIGHT)
    curves = {"o": [epoch.loss for epoch in shown]}
    if validated:
        curves = {".": [epoch.running_loss for epoch in shown], **curves}
    for marker, losses in curves.items():
        heights = [math.log10(max(loss, SMALLEST_LOSS)) for loss in losses]
        figure.draw(figure.signal(numbers, heights, marker=marker if validated else "hd"))
    figure.title("loss by epoch" + (" (. training, o held out)" if validated else ""))
    every = [max(loss, SMALLEST_LOSS) for losses in curves.values() for loss in losses]
    marks = np.linspace(math.log10(min(every)), math.log10(max(every)), 4).tolist()
    figure.ruler("y").ticks(marks, [f"{10**mark:.1e}" for mark in marks])
    whole = sorted({round(mark) for mark in np.linspace(numbers[0], numbers[-1], 5)})
    figure.ruler("x").ticks(whole, [str(mark) for mark in whole])
    lines = plotext.uncolorize(str(figure.build())).splitlines()
    return "\n".join(line.rstrip() for line in lines)
