"""`memlnaut predict`: a model's outputs for one input, with no board."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.formats.numbers import FLOAT32_MAX, Notation
from memlnaut_tools.shim import library
from memlnaut_tools.wording import counted


# Without this setting, click takes -0.5 for an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("inputs", nargs=-1, metavar="X1 X2 ...")
def predict(model: Path, inputs: tuple[str, ...]) -> None:
    """Print a model's outputs for one set of inputs.

    MODEL is a .nisps file, a C++ firmware .bin or FluCoMa's MLP JSON. A classifier prints its
    label, then each class's probability.
    """
    values = _numbers(inputs)
    nisps, thing = library(), read_model(model)
    if isinstance(thing, nisps.Trainer):
        thing = thing.net
    try:
        if isinstance(thing, nisps.MLP):
            values = _padded(values, thing)
            _check_count(model, values, thing.shape[0], thing.metadata)
            click.echo(_line(thing.predict(values)))
        elif isinstance(thing, nisps.Classifier):
            _check_count(model, values, thing.net.shape[0], thing.metadata)
            label, probabilities = thing.predict(values)
            click.echo(f"{_one_word(str(label))} {_line(probabilities)}")
        elif isinstance(thing, nisps.Mapper):
            _check_count(model, values, thing.inputs, {})
            if not all(0 <= value <= 1 for value in values):
                raise CommandError(f"{model} is a mapper, whose inputs run from 0 to 1")
            click.echo(_line(thing.predict(values)))
        else:
            raise CommandError(f"{model} is an optimiser's state, with no network to predict")
    except ValueError as error:
        raise CommandError(f"{model}: {error}") from error


def _numbers(texts: tuple[str, ...]) -> list[float]:
    texts = tuple(text.removesuffix(",") for text in texts)  # as in 0.2, 0.8
    notation, values = Notation(texts, " "), []
    for position, text in enumerate(texts, 1):
        try:
            values.append(notation.value(text))
        except ValueError as error:
            raise CommandError(f"input {position}: {error}") from error
        if abs(values[-1]) > FLOAT32_MAX:
            raise CommandError(f"input {position}: {text} is too large for a 32-bit float")
    return values


def _padded(values: list[float], net: Any) -> list[float]:
    """The C++ firmware shares a constant among the inputs that the player does not use."""
    padding, unused = net.metadata.get("padding"), net.shape[0] - len(values)
    if values and unused > 0 and isinstance(padding, float):
        return values + [padding / unused] * unused
    return values


def _check_count(model: Path, values: list[float], count: int, metadata: dict[str, Any]) -> None:
    if len(values) != count:
        names = metadata.get("inputs")
        listed = f" ({', '.join(map(repr, names))})" if isinstance(names, list) else ""
        raise CommandError(f"{model} takes {counted(count, 'input')}{listed}, not {len(values)}")


def _line(values: Iterable[float]) -> str:
    if not all(map(math.isfinite, values)):
        raise ValueError("these inputs are so large that the network overflows")
    return " ".join(f"{value + 0.0:.7g}" for value in values)


def _one_word(label: str) -> str:
    plain = label.isprintable() and label.split() == [label] and '"' not in label
    return label if plain else json.dumps(label, ensure_ascii=False)
