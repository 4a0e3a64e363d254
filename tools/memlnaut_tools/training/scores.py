"""How a model does on some examples, and whether that beats not looking at the inputs."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from memlnaut_tools.audience import print_table, say
from memlnaut_tools.formats.examples import Examples
from memlnaut_tools.formats.matching import Signature
from memlnaut_tools.formats.table import listed
from memlnaut_tools.training.predictor import Predictor

# An output that keeps this share of the mean's squared error is as good as not learnt.
NO_BETTER = 0.95
LUCK = 0.05
# With fewer examples than this, almost any score could be luck.
ENOUGH_TO_JUDGE = 10


@dataclass(frozen=True)
class Trial:
    """Rows of outputs, or a label for each example."""

    truth: np.ndarray
    guess: np.ndarray

    @classmethod
    def of(cls, predictor: Predictor, examples: Examples) -> "Trial":
        outputs, labels = predictor.predict(examples.inputs)
        if labels:
            return cls(np.array(examples.labels, object), np.array(labels, object))
        return cls(examples.outputs.astype(float), outputs)

    def part(self, rows: np.ndarray) -> "Trial":
        return Trial(self.truth[rows], self.guess[rows])

    @property
    def right(self) -> int:
        return int((self.truth == self.guess).sum())

    @property
    def squared_errors(self) -> np.ndarray:
        return ((self.guess - self.truth) ** 2).mean(axis=0)


def print_scores(trials: dict[str, Trial], model: Signature) -> None:
    """A trial's name is an adjective, such as "training"."""
    (_print_classes if model.has_classes else _print_errors)(trials, model.outputs)


def _print_errors(trials: dict[str, Trial], names: tuple[str, ...]) -> None:
    truth = np.vstack([trial.truth for trial in trials.values()])
    errors = np.sqrt([trial.squared_errors for trial in trials.values()])
    rows = [
        [name, f"{column.min():.6g} to {column.max():.6g}", *(f"{error:.3g}" for error in own)]
        for name, column, own in zip(names, truth.T, errors.T, strict=True)
    ]
    print_table(["output", "range", *(f"RMS error, {name}" for name in trials)], rows)
    for name, trial in trials.items():
        mean = trial.squared_errors.mean()
        say(f"MSE on the {name} examples, in the file's units: {mean:.6g}")
        if name == "test":
            say(f"RMS error on the {name} examples: {math.sqrt(mean):.6g}")


def _print_classes(trials: dict[str, Trial], classes: tuple[str, ...]) -> None:
    name, last = list(trials.items())[-1]
    counts = Counter(zip(last.truth, last.guess, strict=True))
    unknown = sorted(set(last.truth) - set(classes))
    say(f"The {name} examples: a row for each label, a column for each prediction.")
    rows = [[a, *(str(counts[a, b]) for b in classes)] for a in (*classes, *unknown[:20])]
    print_table(["", *classes], rows)
    if unknown:
        say(f"The model has no class {listed(unknown)}, so those count as wrong.")
    for name, trial in trials.items():
        right, count = trial.right, len(trial.truth)
        say(f"Accuracy on the {name} examples: {right / count:.1%} ({right} of {count})")


def shortfall(trial: Trial, training: Trial, name: str, model: Signature) -> str | None:
    """Says so if a constant answer, drawn from `training`, does as well in this trial."""
    lead = "Nothing was learnt" + " that carries over" * (name != "training")
    where = f"on the {name} examples"
    if model.has_classes:
        commonest = Counter(training.truth).most_common(1)[0][0]
        count, by_rote = len(trial.truth), int((trial.truth == commonest).sum())
        rote = f"always answering {commonest!r}, which scores {by_rote / count:.1%}"
        if by_rote == count and trial.right > count / 2:
            return None  # Examples of one class cannot show it.
        if trial.right <= by_rote:
            return f"{lead}: {where}, the model is no better than {rote}."
        chance = max(by_rote / count, 1 / len(model.outputs))
        if count >= ENOUGH_TO_JUDGE and _odds(trial.right, count, chance) > LUCK:
            return f"Perhaps nothing was learnt: {where}, only luck may put it ahead of {rote}."
        return None
    by_rote_errors = ((trial.truth - training.truth.mean(axis=0)) ** 2).mean(axis=0)
    varies = (np.ptp(training.truth, axis=0) > 0) & (by_rote_errors > 0)
    failed = varies & (trial.squared_errors >= NO_BETTER * by_rote_errors)
    if not failed.any():
        return None
    if (failed == varies).all():
        return f"{lead}: {where}, the model is no better than always answering the mean."
    if name != "training" and len(trial.truth) < ENOUGH_TO_JUDGE:
        return None
    outputs = listed(output for output, bad in zip(model.outputs, failed, strict=True) if bad)
    return f"{lead} for {outputs}: {where}, the model is no better there than the mean."


def _odds(right: int, count: int, chance: float) -> float:
    """Of at least so many right answers, by chance alone."""
    if chance >= 1:
        return 1.0
    return sum(
        math.exp(
            math.lgamma(count + 1)
            - math.lgamma(k + 1)
            - math.lgamma(count - k + 1)
            + k * math.log(chance)
            + (count - k) * math.log1p(-chance)
        )
        for k in range(right, count + 1)
    )
