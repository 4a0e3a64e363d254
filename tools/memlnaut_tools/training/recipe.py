"""The settings of a training run, and the untrained model that they make from some examples."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.examples import Examples, read_examples
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.shim import library
from memlnaut_tools.training import scaling
from memlnaut_tools.training.holdout import Split, hold_out
from memlnaut_tools.wording import counted

RATES = {"sgd": 0.1, "rmsprop": 0.005, "adam": 0.01}
DEFAULT_STEPS = 6000
FEWEST_EPOCHS, MOST_EPOCHS = 10, 2000
RECORD = "training"  # the key in a model's metadata
# Version 1 took identifiers and times for columns like any other, and knew of no recordings.
VERSION = 2


@dataclass(frozen=True)
class Recipe:
    """Each field is the option of that name."""

    hidden: tuple[int, ...]
    activation: str
    optimizer: str
    rate: float
    batch_size: int
    validation: float
    seed: int
    patience: int
    min_error: float
    epochs: int


@dataclass(frozen=True)
class Job:
    examples: Examples
    recipe: Recipe
    resumed: Any = None  # the model to go on from
    version: int = VERSION

    @property
    def shape(self) -> tuple[int, ...]:
        outputs = len(self.examples.classes or self.examples.output_names)
        return (len(self.examples.input_names), *self.recipe.hidden, outputs)

    @property
    def model_bytes(self) -> int:
        """About what the network and its trainer take on a board."""
        count = sum((fan_in + 1) * nodes for fan_in, nodes in pairwise(self.shape))
        work = 3 * self.recipe.batch_size * sum(self.shape)
        moments = library().optimizer(self.recipe.optimizer, 1).MOMENTS
        return 4 * (count * (2 + moments) + work)

    @property
    def row_bytes(self) -> int:
        return 4 * (self.shape[0] + self.shape[-1])

    @cached_property
    def split(self) -> Split:
        return hold_out(self.examples, self.recipe.validation, self.recipe.seed)

    @cached_property
    def constant_inputs(self) -> dict[int, float]:
        """The value of each that never varies in the rows to learn from."""
        return _constants(self.examples.inputs[self.split.parts[0]])

    def rows(self) -> np.ndarray:
        """Inputs and targets side by side, as the board stores them."""
        examples = self.examples
        targets = examples.outputs
        if examples.labels:
            targets = np.array(examples.labels, object)[:, None] == np.array(
                examples.classes, object
            )
        return np.hstack([examples.inputs, targets]).astype("<f4")

    def model(self) -> Any:
        """A trainer or a classifier, ready to be sent."""
        try:
            return self.resumed or self.fix_constants(self._fresh_model())
        except ValueError as error:
            raise CommandError(f"Cannot build the network: {error}.") from None

    def fix_constants(self, model: Any) -> Any:
        """Training leaves these as they are, so it changes only a new model or an older one."""
        outputs = {} if self.examples.labels else _constants(self.examples.outputs)
        inputs = self.constant_inputs
        if self.examples.labels and not model.net.input_scaling:
            inputs = dict.fromkeys(inputs, 0.0)  # It will see them less their means.
        scaling.fix_constants(model.net, inputs, outputs)
        return model

    def _fresh_model(self) -> Any:
        nisps, recipe, examples = library(), self.recipe, self.examples
        rule = nisps.optimizer(recipe.optimizer, recipe.rate)
        if examples.labels:
            return nisps.Classifier(
                self.shape[0],
                examples.classes,
                recipe.hidden,
                rule,
                recipe.batch_size,
                recipe.seed,
            )
        # A linear output can reach both ends of a column's range, which a sigmoid cannot.
        activations = (recipe.activation,) * len(recipe.hidden) + ("linear",)
        scalings = (
            scaling.column_scaling(examples.inputs, self.constant_inputs),
            scaling.column_scaling(examples.outputs),
        )
        net = nisps.MLP(self.shape, activations, recipe.seed, *scalings)
        return nisps.Trainer(net, rule, recipe.batch_size, seed=recipe.seed)

    def metadata(self, epochs_run: int) -> dict[str, Any]:
        examples = self.examples
        record = {
            "version": self.version,
            "recipe": asdict(self.recipe),
            "epochs_run": epochs_run,
            "examples": _fingerprint(examples),
            "label": examples.label_name,
            "positions": list(examples.positions),
        }
        metadata: dict[str, Any] = {
            "inputs": list(examples.input_names),
            "outputs": list(examples.classes or examples.output_names),
            RECORD: record,
        }
        if not examples.labels:
            stretched = [
                scaling.stretched_columns(examples.inputs, list(self.constant_inputs)),
                scaling.stretched_columns(examples.outputs),
            ]
            if any(stretched):
                metadata["stretched"] = stretched
            if controllers := scaling.controller_columns(examples.outputs):
                metadata["controllers"] = controllers
        return metadata


def new_job(examples: Examples, given: dict[str, Any]) -> Job:
    """`given` has the options that the user typed."""
    if examples.labels and len(examples.classes) < 2:
        raise CommandError(
            f"Every example is labelled {examples.classes[0]!r}: a classifier needs two classes."
        )
    if examples.labels and given.get("activation", "leaky_relu") != "leaky_relu":
        raise CommandError("--activation is for regression: a classifier uses leaky_relu.")
    optimizer = given.get("optimizer", "sgd" if examples.labels else "adam")
    batch_size, validation = given.get("batch_size", 8), given.get("validation", 0.0)
    epochs = _default_epochs(len(examples), batch_size, validation)
    defaults = Recipe(
        hidden=(16,) if examples.labels else (16, 16),
        activation="leaky_relu",
        optimizer=optimizer,
        rate=RATES[optimizer],
        batch_size=batch_size,
        validation=validation,
        seed=1,
        patience=max(5, epochs // 4) if validation else 0,
        min_error=1e-6,
        epochs=epochs,
    )
    return Job(examples, replace(defaults, **given))


def resumed_job(
    paths: Sequence[Path], columns: dict[str, Any], given: dict[str, Any], path: Path
) -> Job:
    model = read_model(path)
    try:
        record = model.net.metadata[RECORD]
        stored = {field.name: record["recipe"][field.name] for field in fields(Recipe)}
        recipe = replace(Recipe(**stored), hidden=tuple(stored["hidden"]))
        epochs_run, fingerprint = int(record["epochs_run"]), record["examples"]
        version = record["version"]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise CommandError(
            f"Cannot resume {path}: `memlnaut train` did not write it, or it has been converted."
        ) from None
    examples = read_examples(*paths, **columns, keep_bookkeeping=version == 1)
    if version == 1:
        examples = replace(examples, recordings=())
    if fingerprint != _fingerprint(examples):
        raise CommandError(
            f"Cannot resume {path}: it was trained on other examples or columns"
            f"{', or an earlier release misread these' * (version == 1)}. "
            "Leave out --resume to train afresh."
        )
    for name in given.keys() - {"epochs", "patience", "min_error"}:
        if given[name] != (was := getattr(recipe, name)):
            shown = ",".join(map(str, was)) if name == "hidden" else was
            raise CommandError(
                f"Cannot resume {path}: it was trained with --{name.replace('_', '-')} {shown}."
            )
    if given.get("epochs", math.inf) <= epochs_run:
        raise CommandError(
            f"{path} has had {counted(epochs_run, 'epoch')} already. --epochs counts from the "
            "start of training, so give a larger number."
        )
    if epochs_run >= recipe.epochs:
        more = _default_epochs(len(examples), recipe.batch_size, recipe.validation)
        recipe = replace(recipe, epochs=epochs_run + more)
    return Job(examples, replace(recipe, **given), model, version)


def _constants(columns: np.ndarray) -> dict[int, float]:
    return {column: float(columns[0, column]) for column in scaling.constant_columns(columns)}


def _default_epochs(count: int, batch_size: int, validation: float) -> int:
    steps_an_epoch = math.ceil(count * (1 - validation) / batch_size)
    return min(max(DEFAULT_STEPS // steps_an_epoch, FEWEST_EPOCHS), MOST_EPOCHS)


def _fingerprint(examples: Examples) -> str:
    described = ascii((examples.inputs.shape, examples.outputs.shape, examples.labels)).encode()
    if examples.recordings:
        described += ascii(examples.recordings).encode()
    values = np.hstack([examples.inputs, examples.outputs]).astype("<f4").tobytes()
    return hashlib.sha256(described + values).hexdigest()[:16]
