"""memlnaut train"""

from pathlib import Path
from typing import Any

import click

from memlnaut_tools.audience import say
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.files import check_target, write_file
from memlnaut_tools.formats.models import nisps_bytes
from memlnaut_tools.formats.options import FILE, finite, sheet_option, take_option
from memlnaut_tools.link.connection import BoardError, LinkLost, connect
from memlnaut_tools.link.options import backend_option, force_option, port_option
from memlnaut_tools.link.terminal import deferred_interrupt
from memlnaut_tools.operations.training import LARGEST_COUNT, Training, set_aside
from memlnaut_tools.training.recipe import RATES
from memlnaut_tools.training.report import weights_digest
from memlnaut_tools.training.session import Outcome

ACTIVATIONS = "leaky_relu relu sigmoid tanh hard_sigmoid hard_swish hard_tanh linear".split()
INTERRUPTED = 130
OTHER_FORMATS = ".bin .json .csv .tsv .txt .xlsx .ods .arff .data .ts .mid .midi".split()


def _sizes(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    sizes = text.replace(",", " ").split()
    if sizes == ["0"]:
        return ()
    if not sizes or not all(size.isdecimal() and len(size) < 7 and int(size) for size in sizes):
        raise click.BadParameter(f"{text!r} is not a list of layer sizes such as 16,16, or 0.")
    return tuple(map(int, sizes))


@click.command()
@click.argument("data", type=FILE, nargs=-1, required=True)
@click.option("--inputs", metavar="N|NAMES", help="How many columns are inputs, or which: x,y.")
@click.option("--outputs", metavar="N|NAMES", help="The columns to predict.  [default: the rest]")
@click.option(
    "--label",
    metavar="COLUMN",
    help="Train a classifier on this column's classes, or with `file`, on the files' names.",
)
@take_option
@click.option(
    "--model",
    type=click.Choice(["dense", "conv", "gru", "generator"], case_sensitive=False),
    help="conv and gru name takes of gestures, and a generator learns tunes.  "
    "[default: conv for takes, generator for MIDI files, otherwise dense]",
)
@sheet_option
@click.option("--out", type=FILE, metavar="MODEL", required=True, help="The .nisps file to write.")
@click.option(
    "--hidden",
    metavar="SIZES",
    callback=_sizes,
    help="Hidden layers, or 0 for none.  [default: 16,16; a classifier 16; conv 12,16; "
    "gru or generator 24]",
)
@click.option(
    "--activation",
    type=click.Choice(ACTIVATIONS, case_sensitive=False),
    metavar="NAME",
    help="Of the hidden layers, such as relu, sigmoid or tanh.  [default: leaky_relu]",
)
@click.option(
    "--optimizer",
    type=click.Choice(list(RATES), case_sensitive=False),
    help="[default: adam; a dense classifier sgd]",
)
@click.option(
    "--rate",
    type=click.FloatRange(0, min_open=True),
    callback=finite,
    help=f"Learning rate.  [default: {', '.join(f'{k} {v}' for k, v in RATES.items())}; "
    "for takes, adam 0.001]",
)
@click.option(
    "--batch-size",
    type=click.IntRange(1, 4096),
    help="Examples a step.  [default: 8; a generator 4 runs of 16 tokens]",
)
@click.option(
    "--epochs",
    type=click.IntRange(1, LARGEST_COUNT),
    help="In all, when resuming too.  [default: enough for about 6,000 steps]",
)
@click.option(
    "--steps",
    type=click.IntRange(1, LARGEST_COUNT),
    help="For takes and tunes, in place of --epochs.  [default: conv 1,900; gru 3,000; "
    "a generator 400 to 4,000]",
)
@click.option(
    "--weight-decay",
    type=click.FloatRange(0),
    callback=finite,
    help="For takes and tunes.  [default: 0; a generator 0.1]",
)
@click.option(
    "--warmup-steps",
    type=click.IntRange(0, 1 << 24),
    help="Over which a generator's rate rises.  [default: 50]",
)
@click.option(
    "--decay-steps",
    type=click.IntRange(0, 1 << 24),
    help="Over which a generator's rate falls; 0 keeps it.  [default: the default steps]",
)
@click.option(
    "--validation",
    type=click.FloatRange(0, 1, max_open=True),
    callback=finite,
    metavar="SHARE",
    help="Hold out this share of the examples, such as 0.2, to judge each epoch.",
)
@click.option(
    "--test",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Score the finished model on this file, which has no part in training. May be repeated.",
)
@click.option(
    "--patience",
    type=click.IntRange(0, LARGEST_COUNT),
    help="Stop after so many epochs with no improvement; 0 never does.  "
    "[default: with --validation, a quarter of the default epochs]",
)
@click.option(
    "--min-error",
    type=click.FloatRange(0),
    callback=finite,
    help="Stop once the loss, on columns scaled to 0..1, is under this.  [default: 1e-6]",
)
@click.option("--seed", type=click.IntRange(0, LARGEST_COUNT), help="[default: 1]")
@click.option(
    "--resume",
    is_flag=False,
    flag_value="",
    metavar="[MODEL]",
    help="Go on training this model. With no name, the one at --out, in place.",
)
@port_option
@backend_option
@force_option
def train(
    data: tuple[Path, ...],
    inputs: str | None,
    outputs: str | None,
    label: str | None,
    take: str | None,
    sheet: str | None,
    test: tuple[Path, ...],
    out: Path,
    resume: str | None,
    port: str | None,
    backend: str | None,
    force: bool,
    **settings: Any,
) -> None:
    """Train a network on the board, from a file of examples.

    DATA is a CSV file or workbook, or what Wekinator, Max, Pd, ml-lib or ml5 saves. Several
    files are joined, or are a class each. FluCoMa's are two: the inputs, then the outputs.
    Takes of gestures are a table with --take, a file each, ml-lib's time series or .ts files.
    Tunes are MIDI files, or text with one on each line.

    Ctrl-C stops, and keeps the best model so far. It saves any unsaved likes, soft-resets the
    board for its memory, and leaves it playing.
    """
    checkpoint = None if resume is None else Path(resume or out)
    force = force or _same_file(checkpoint, out)
    if any(_same_file(path, out) for path in data + test):
        raise CommandError(f"--out {out} is the file of examples: give the model its own name.")
    if out.suffix.lower() in OTHER_FORMATS:
        raise CommandError(
            f"--out {out} would be a .nisps file under a wrong name: end it in .nisps. "
            "`memlnaut convert` makes a .bin or .json from that."
        )
    check_target(out, force)
    given = {name: value for name, value in settings.items() if value is not None}
    for path in test:
        if any(_same_file(path, trained) for trained in data):
            raise CommandError(f"--test {path} is also to be trained on: give another recording.")
    training = Training(data, Choice(inputs, outputs, label, sheet), take, given, test, checkpoint)

    with connect(port, soft_reset=True) as link:
        outcome = _complete(training, training.send(link, backend), out, force)
        faults = training.report(outcome)
        _keep(outcome.model, out, True)  # again, with any scores
        say(f"Wrote {out} (weights {weights_digest(outcome.model)}).")
        if faults:
            say("\n".join(faults), "fault")
    if outcome.ending == "interrupted":
        say("Add --resume to go on.")
        raise click.exceptions.Exit(INTERRUPTED)


def _complete(training: Training, what: str, out: Path, force: bool) -> Outcome:
    with deferred_interrupt() as stop:
        say(what)
        try:
            outcome = training.complete(stop.is_set)
        except (LinkLost, BoardError, KeyboardInterrupt):
            if training.last_checkpoint is not None:
                _keep(training.last_checkpoint, out, force)
                say(f"Wrote {out} from the last checkpoint. Add --resume to go on.")
            raise
        _keep(outcome.model, out, force)
    return outcome


def _keep(model: Any, out: Path, force: bool) -> None:
    """`out` was checked before training, but a disk can fill or a name be taken meanwhile."""
    data = nisps_bytes(model)
    try:
        write_file(out, data, force)
    except CommandError as error:
        raise CommandError(
            f"{error.message}. The model is in {set_aside(data)} instead."
        ) from None


def _same_file(one: Path | None, other: Path) -> bool:
    try:
        return one is not None and one.samefile(other)
    except OSError:
        return False
