"""`memlnaut predict`: a model's outputs for some inputs, with no board."""

import json
import sys
from pathlib import Path
from typing import Any

import click
import numpy as np

from memlnaut_tools.audience import print_notes, printable
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import tunes
from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.matching import Signature, read_inputs
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.formats.numbers import FLOAT32_MAX, Notation
from memlnaut_tools.formats.options import FILE, inputs_option, sheet_option, take_option
from memlnaut_tools.formats.table import fold
from memlnaut_tools.formats.takes import read_takes
from memlnaut_tools.in_time import gestures, phrases
from memlnaut_tools.in_time.families import refuse_columns
from memlnaut_tools.training.predictor import Predictor

NONE = "-"

Answers = tuple[list[str], np.ndarray, list[str]]  # the headings, the numbers and any labels


# Without this setting, click takes -0.5 for an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("model", type=FILE)
@click.argument("typed", nargs=-1, metavar="[X1 X2 ...]")
@click.option(
    "--file", type=FILE, metavar="FILE", help="Predict for each row, take or tune of it."
)
@inputs_option
@take_option
@click.option("--always", is_flag=True, help='For takes: never answer "none of these".')
@sheet_option
@click.option(
    "--names/--no-names",
    default=None,
    help="Start with a line of the outputs' names.  [default: at a terminal]",
)
def predict(
    model: Path,
    typed: tuple[str, ...],
    file: Path | None,
    inputs: str | None,
    take: str | None,
    always: bool,
    sheet: str | None,
    names: bool | None,
) -> None:
    """Print a model's outputs for one set of inputs, or for each row of a file.

    MODEL is a .nisps file, a C++ firmware .bin or FluCoMa's MLP JSON. Inputs go in order, or by
    name, as in x=0.2 y=0.8. A classifier prints its label, then each class's probability;
    for a take that is none of the classes, the label is -. A generator takes tokens, and prints
    the likeliest to come next, then each one's probability.
    """
    if file is not None and typed:
        raise click.UsageError("Give the inputs or --file, not both.")
    if file is None and (inputs is not None or sheet is not None):
        raise click.UsageError("--inputs and --sheet choose from a --file.")
    loaded, choice = read_model(model), Choice(inputs, sheet=sheet)
    if loaded.KIND == gestures.KIND:
        if file is None:
            raise CommandError(f"{model} names whole takes, so give them with --file")
        headings, outputs, labels = _for_takes(loaded, file, choice, take, always)
    elif take is not None or always:
        raise CommandError(f"--take and --always are for a classifier of takes, unlike {model}")
    elif loaded.KIND == phrases.KIND:
        refuse_columns(choice, take)
        given = tunes.read_tunes([file]) if file else tunes.typed(" ".join(typed), str(model))
        headings, outputs, labels = _for_tunes(loaded, given)
    else:
        headings, outputs, labels = _for_rows(
            Predictor(loaded, str(model)), model, typed, file, choice
        )
    lines = [" ".join(f"{value + 0.0:.7g}" for value in row) for row in outputs.tolist()]
    if labels:
        lines = [f"{label} {line}" for label, line in zip(labels, lines, strict=True)]
    if sys.stdout.isatty() if names is None else names:
        lines.insert(0, " ".join(map(_one_word, headings)))
    click.echo(printable("\n".join(lines)))


def _for_rows(
    predictor: Predictor, model: Path, typed: tuple[str, ...], file: Path | None, choice: Choice
) -> Answers:
    signature = predictor.signature
    if file is None:
        rows = np.array([_typed_inputs(model, signature, typed)])
    else:
        examples = read_inputs(file, signature, choice)
        print_notes(examples.notes)
        rows = examples.inputs
    outputs, labels = predictor.predict(rows)
    first = [signature.label_name or "label"] * signature.has_classes
    return [*first, *signature.outputs], outputs, list(map(_one_word, labels))


def _for_takes(model: Any, file: Path, choice: Choice, take: str | None, always: bool) -> Answers:
    signature = gestures.signature_of(model)
    takes = read_takes([file], choice, take, signature, with_labels=False)
    print_notes(takes.notes)
    chances, is_none = gestures.answers(model, takes)
    words = [json.dumps(name) if name == NONE else _one_word(name) for name in model.classes]
    labels = [
        NONE if none and not always else words[best]
        for best, none in zip(chances.argmax(axis=1), is_none, strict=True)
    ]
    return [signature.label_name or "label", *model.classes], chances, labels


def _for_tunes(model: Any, given: tunes.Tunes) -> Answers:
    given.check_known(model.tokens)
    print_notes(given.notes)
    rows, names = [], list(map(str, model.tokens))
    for sequence in given.sequences:
        chances = model.restart()
        for token in sequence:
            chances = model.feed(token)
        rows.append(list(chances))
    return ["next", *names], np.array(rows), [_one_word(names[n]) for n in np.argmax(rows, axis=1)]


def _typed_inputs(model: Path, signature: Signature, typed: tuple[str, ...]) -> list[float]:
    texts = [text.removesuffix(",") for text in typed]  # as in 0.2, 0.8
    takes = f"{model} takes {signature.describe_inputs()}"
    if any("=" in text for text in texts):
        given = {fold(name): value for name, _, value in (t.rpartition("=") for t in texts)}
        if sorted(given) != sorted(map(fold, signature.inputs)) or len(given) != len(texts):
            raise CommandError(f"{takes}: name each once, as in {signature.inputs[0]!r}=0.5")
        texts = [given[fold(name)] for name in signature.inputs]
    notation, values = Notation(texts, " "), []
    for position, text in enumerate(texts, 1):
        try:
            values.append(notation.value(text))
        except ValueError as error:
            raise CommandError(f"input {position}: {error}") from error
        if abs(values[-1]) > FLOAT32_MAX:
            raise CommandError(f"input {position}: {text} is too large for a 32-bit float")
    if not signature.takes(len(values)):
        raise CommandError(f"{takes}, not {len(values)}")
    if signature.is_bounded and not all(0 <= value <= 1 for value in values):
        raise CommandError(f"{model} is a mapper, whose inputs run from 0 to 1")
    return values


def _one_word(label: str) -> str:
    plain = label.isprintable() and label.split() == [label] and '"' not in label
    return label if plain else json.dumps(label, ensure_ascii=False)
