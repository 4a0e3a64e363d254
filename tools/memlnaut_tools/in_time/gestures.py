"""Training, scoring and asking a classifier of takes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.audience import say, shown
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.examples import Examples
from memlnaut_tools.formats.matching import Signature
from memlnaut_tools.formats.takes import Takes, read_takes
from memlnaut_tools.in_time.job import Job, read_checkpoint, recipe_for
from memlnaut_tools.shim import library, library_module
from memlnaut_tools.training.holdout import hold_out
from memlnaut_tools.training.scores import Trial, print_scores, shortfall
from memlnaut_tools.wording import counted

KIND = "sequence_classifier"
MOST_TAKES_KEPT = 128  # in the model's file, for an instrument to add to
_RATES = {"adam": 0.001, "rmsprop": 0.001, "sgd": 0.05}
_USUAL = {
    "model": "conv",
    "hidden": None,
    "optimizer": "adam",
    "rate": None,
    "batch_size": 8,
    "weight_decay": 0.0,
    "validation": 0.0,
    "seed": 1,
}


class GestureJob(Job):
    def __init__(
        self,
        paths: Sequence[Path],
        choice: Choice,
        take: str | None,
        tests: Sequence[Path],
        given: dict[str, Any],
        checkpoint: Path | None,
    ) -> None:
        before = read_checkpoint(checkpoint, KIND, list(_USUAL))
        self.recipe = recipe = recipe_for(
            "a classifier of takes", _USUAL, given, before, checkpoint
        )
        self._takes = takes = read_takes(paths, choice, take)
        if len(takes.classes) < 2:
            raise CommandError(
                f"Every take is labelled {takes.classes[0]!r}: a classifier needs two classes."
            )
        rows = np.empty((len(takes), 0))
        examples = Examples(rows, rows, (), (), takes.labels)
        self._parts = hold_out(examples, recipe["validation"], recipe["seed"]).parts
        self.model = before or _fresh(takes, recipe)
        recipe.update(
            hidden=list(self.model.hidden), rate=recipe["rate"] or _RATES[recipe["optimizer"]]
        )
        changed = CommandError(
            f"Cannot resume {checkpoint}: it was trained on other takes or columns. "
            "Leave out --resume to train afresh."
        )
        if (self.model.classes, self.model.channels) != (takes.classes, len(takes.input_names)):
            raise changed
        self.model.takes = None  # They travel apart, as the board may keep them on its flash.
        shelf = self.shelve(self._parts, lambda part, path: self._fill(self.model, part, path))
        if not self.model.trainer.last_saw(shelf):
            raise changed
        usual = library_module("time.classifier").MODELS[recipe["model"]][2]
        self.set_limits(given, max(10, usual // self.epoch_steps) * self.epoch_steps)
        self.record = {
            "label": takes.label_name,
            "take": takes.take_name,
            "positions": list(takes.positions),
        }
        self.model.metadata.update(inputs=list(takes.input_names), outputs=list(takes.classes))
        every = np.vstack(takes.frames)
        self.model.metadata["ranges"] = np.transpose([every.min(0), every.max(0)]).tolist()
        self.complete(self.model, False)
        self._test = None
        if tests:
            as_trained = Choice(sheet=choice.sheet)
            self._test = read_takes(tests, as_trained, None, signature_of(self.model))
        self.notes = takes.notes + (self._test.notes if self._test else ())

    def describe(self) -> str:
        counts, recipe = list(map(len, self._parts)), self.recipe
        held_out = f" ({counts[1]} more held out)" if counts[1:] else ""
        return (
            f"Channels: {', '.join(map(shown, self._takes.input_names))}.\n"
            f"Training a {recipe['model']} classifier of {self.model.net.weight_count():,} "
            f"weights on {counted(counts[0], 'take')}{held_out} "
            f"with {recipe['optimizer']} at {recipe['rate']:g}"
        )

    def complete(self, model: Any, with_takes: bool = True) -> None:
        super().complete(model)
        if with_takes and len(self._parts[0]) <= MOST_TAKES_KEPT:
            model.takes = self._fill(model, self._parts[0], None)

    def report(self, model: Any) -> list[str]:
        named = dict(zip(("training", "held-out"), self._parts, strict=False))
        sets = {name: _some(self._takes, part) for name, part in named.items()}
        trials = print_gesture_scores(model, sets | ({"test": self._test} if self._test else {}))
        model.metadata["trained"]["scores"] |= {
            f"{name} accuracy": trial.right / len(trial.truth) for name, trial in trials.items()
        }
        if len(trials) == 1:
            say("That flatters it. --validation 0.2 scores it on takes that it has not seen.")
        for name, trial in trials.items():
            if fault := shortfall(trial, trials["training"], name, signature_of(model)):
                return [
                    fault,
                    "It goes by a gesture's shape, and not by its place, size or speed.",
                ]
        return []

    def _fill(self, model: Any, part: Iterable[int], path: Path | None) -> Any:
        shelf, takes = model.shelf(path), self._takes
        for index in part:
            try:
                model.add(takes.frames[index].tolist(), takes.labels[index], shelf)
            except ValueError as error:
                shelf.close()
                raise CommandError(f"{takes.places[index]}: {error}") from None
        return shelf


def _fresh(takes: Takes, recipe: dict[str, Any]) -> Any:
    nisps, rate = library(), recipe["rate"] or _RATES[recipe["optimizer"]]
    try:
        rule = nisps.optimizer(recipe["optimizer"], rate, weight_decay=recipe["weight_decay"])
        options = {name: recipe[name] for name in ("model", "hidden", "batch_size", "seed")}
        return nisps.SequenceClassifier(
            len(takes.input_names), takes.classes, optimizer=rule, **options
        )
    except ValueError as error:
        raise CommandError(f"Cannot build the network: {error}.") from None


def _some(takes: Takes, part: Sequence[int] | np.ndarray) -> Takes:
    labels, places = (tuple(each[i] for i in part) for each in (takes.labels, takes.places))
    return replace(takes, frames=[takes.frames[i] for i in part], labels=labels, places=places)


def signature_of(model: Any) -> Signature:
    return Signature.of(model.metadata, model.channels, len(model.classes), model.classes)


def answers(model: Any, takes: Takes) -> tuple[np.ndarray, np.ndarray]:
    """Each take's probabilities, and whether it is none of the classes."""
    chances, is_none = [], []
    for frames, place in zip(takes.frames, takes.places, strict=True):
        try:
            label, found = model.predict(frames.tolist())
        except ValueError as error:
            raise CommandError(f"{place}: {error}") from None
        chances.append(list(found))
        is_none.append(label is None)
    return np.array(chances), np.array(is_none)


def print_gesture_scores(model: Any, sets: dict[str, Takes]) -> dict[str, Trial]:
    trials = {}
    for name, takes in sets.items():
        chances, is_none = answers(model, takes)
        guesses = np.array(model.classes, object)[chances.argmax(axis=1)]
        trials[name] = trial = Trial(np.array(takes.labels, object), guesses)
    print_scores(trials, signature_of(model))
    count, known = len(is_none), int(((trial.truth == trial.guess) & ~is_none).sum())
    say(
        f'When it may answer "none of these", it does for {is_none.sum()} of the {count}, and '
        f"recognises {known} ({known / count:.1%})."
    )
    return trials
