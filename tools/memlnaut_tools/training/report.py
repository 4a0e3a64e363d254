"""What the user reads after training."""

import hashlib
import math
import shutil
from collections.abc import Callable
from typing import Any

import numpy as np
import plotext

from memlnaut_tools.audience import say, shown
from memlnaut_tools.formats.examples import Examples
from memlnaut_tools.training.predictor import Predictor
from memlnaut_tools.training.recipe import Job
from memlnaut_tools.training.scores import Trial, print_scores, shortfall
from memlnaut_tools.training.session import Epoch, Outcome
from memlnaut_tools.wording import counted

PLOT_HEIGHT = 14
PLOT_POINTS = 300
SMALLEST_LOSS = 1e-12
ENDINGS = {
    "epochs": "Ran {epochs}.",
    "fitted": "Stopped after {epochs}, as the loss is under --min-error.",
    "patience": "Stopped after {epochs}, as the loss is no longer falling.",
    "interrupted": "Stopped after {epochs}, as asked.",
}
UNSEEN_REMEDY = (
    "Check that the inputs bear on the answers. Then try more examples, of every sound or "
    "gesture, or a smaller --hidden."
)


def describe(job: Job, port: str, kernels: str) -> str:
    recipe, counts, names = job.recipe, list(map(len, job.split.parts)), job.examples.input_names
    lines = [f"Inputs: {', '.join(map(shown, names))}."]
    if job.constant_inputs:
        constant = ", ".join(shown(names[column]) for column in job.constant_inputs)
        lines.append(f"Never varied, and so will have no effect: {constant}.")
    held_out = f" ({counts[1]} more held out)" if len(counts) > 1 else ""
    training = (
        f"Training {'-'.join(map(str, job.shape))} on {counted(counts[0], 'example')}{held_out} "
        f"with {recipe.optimizer} at {recipe.rate:g}, on {port} ({kernels} kernels)."
    )
    return "\n".join([*lines, training])


def report(job: Job, outcome: Outcome, test: Examples | None) -> list[str]:
    """Returns what is wrong with the model, if anything, and what to try."""
    if len(outcome.epochs) > 1:
        say(_plot(outcome.epochs, bool(job.recipe.validation)), "terminal")
    ending = ENDINGS[outcome.ending].format(epochs=counted(outcome.last_epoch, "epoch"))
    say(f"{ending} Kept the best, epoch {outcome.best_epoch}.")
    _tell_of_skips(outcome)
    predictor = Predictor(outcome.model)
    whole = Trial.of(predictor, job.examples)
    trials = dict(zip(("training", "held-out"), map(whole.part, job.split.parts), strict=False))
    if test is not None:
        trials["test"] = Trial.of(predictor, test)
    print_scores(trials, predictor.signature)
    if job.examples.labels and len(trials) == 1:
        say("That flatters it. --validation 0.2 scores it on examples that it has not seen.")
    for name, trial in trials.items():
        if fault := shortfall(trial, trials["training"], name, predictor.signature):
            return [fault, _remedy(job, outcome) if name == "training" else UNSEEN_REMEDY]
    return []


def report_in_time(
    outcome: Outcome, validated: bool, print_its_scores: Callable[[Any], list[str]]
) -> list[str]:
    """As `report`. This outcome counts steps where the other counts epochs."""
    if len(outcome.epochs) > 1:
        say(_plot(outcome.epochs, validated), "terminal")
    ending = ENDINGS[outcome.ending].format(epochs=counted(outcome.last_epoch, "step"))
    say(ending + f" Kept the best, at step {outcome.best_epoch}." * validated)
    _tell_of_skips(outcome)
    return print_its_scores(outcome.model)


def _tell_of_skips(outcome: Outcome) -> None:
    if outcome.skipped:
        say(f"Skipped {counted(outcome.skipped, 'step')} that overflowed: try a lower --rate.")


def _remedy(job: Job, outcome: Outcome) -> str:
    ideas = ["more --epochs"] * (outcome.ending in ("epochs", "interrupted"))
    if job.recipe.activation == "relu" and job.recipe.hidden:
        ideas.insert(0, "--activation leaky_relu, whose nodes cannot die")
    ideas += ["a larger --hidden", "a lower --rate", "another --seed"]
    return f"Check that the inputs bear on the answers. Then try {'; '.join(ideas)}."


def weights_digest(model: Any) -> str:
    """Short enough to compare two runs by eye. Adding zero makes the two zeros alike."""
    weights = np.array(model.net.get_weights(), "<f4") + np.float32(0)
    return hashlib.sha256(weights.tobytes()).hexdigest()[:12]


def _plot(epochs: list[Epoch], validated: bool) -> str:
    drawn = epochs[:: math.ceil(len(epochs) / PLOT_POINTS)]
    numbers = [epoch.number for epoch in drawn]
    figure = plotext.figure
    figure.clear()
    figure.plot_size(min(shutil.get_terminal_size().columns, 80), PLOT_HEIGHT)
    curves = {"o": [epoch.loss for epoch in drawn]}
    if validated:
        curves = {".": [epoch.running_loss for epoch in drawn], **curves}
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
