"""memlnaut render"""

import math
import tempfile
from pathlib import Path

import click
import numpy as np

from memlnaut_tools.audience import progress_bar
from memlnaut_tools.engines.patch import RATE
from memlnaut_tools.engines.source import compile_file
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.files import check_target, write_file
from memlnaut_tools.formats.models import nisps_bytes, read_model
from memlnaut_tools.formats.sound_files import LONGEST_SECONDS, read_sound, wav_bytes
from memlnaut_tools.link.options import force_option
from memlnaut_tools.training.playing import playable
from memlnaut_tools.virtual.stage import Stage
from memlnaut_tools.wording import counted

USUAL_SECONDS = 3.0
TAIL_SECONDS = 2.0
STEP_MS = 10
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _places(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[list[float]]:
    try:
        places = [[float(value) for value in text.split(",")] for text in texts]
        if all(0 <= value <= 1 for place in places for value in place):
            return places
    except ValueError:
        pass
    raise click.BadParameter("give numbers from 0 to 1 with commas between, as in 0.2,0.8.")


def _seconds(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0.01 <= value <= LONGEST_SECONDS:
        raise click.BadParameter(f"it is from 0.01 to {LONGEST_SECONDS}.")
    return value


@click.command()
@click.argument("mapping", required=False, type=_FILE)
@click.option(
    "--engine",
    metavar="NAME",
    help="paf, fm, space, or your own FILE.py.  [default: the mapping's, or else fm]",
)
@click.option(
    "--seconds",
    type=float,
    callback=_seconds,
    help=f"[default: {USUAL_SECONDS:g}, or the input's and {TAIL_SECONDS:g} more]",
)
@click.option(
    "--note",
    "notes",
    type=click.IntRange(0, 127),
    multiple=True,
    help="A MIDI note in place of the drone. Give several for a chord.",
)
@click.option(
    "--hold", type=float, callback=_seconds, help="Let the notes go after these seconds."
)
@click.option(
    "--at",
    "places",
    metavar="X,Y",
    multiple=True,
    callback=_places,
    help="The stick's place. Give several to glide through them.  [default: the middle]",
)
@click.option("--input", "sound", type=_FILE, metavar="WAV", help="What goes into line in.")
@click.option("--out", type=click.Path(path_type=Path), required=True, metavar="WAV")
@force_option
def render(
    mapping: Path | None,
    engine: str | None,
    seconds: float | None,
    notes: tuple[int, ...],
    hold: float | None,
    places: list[list[float]],
    sound: Path | None,
    out: Path,
    force: bool,
) -> None:
    """Play an engine on a virtual MEMLNaut, and write its sound to a WAV file.

    MAPPING is a song or a model, as `push` takes. Without one it is a fresh mapping, the same
    each time.
    """
    check_target(out, force)
    if hold and not notes:
        raise click.UsageError("--hold is for a --note.")
    frames = None if sound is None else read_sound(sound, RATE, seconds or LONGEST_SECONDS)
    if seconds is None:
        seconds = USUAL_SECONDS if frames is None else len(frames) / RATE + TAIL_SECONDS
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(Path(folder))
        if mapping:
            _install(stage, mapping)
        name = _choose(stage, engine, bool(notes))
        _check_inputs(stage, places)
        stage.execute(f"move({_place(stage, places, 0)})")
        stage.warm_up()
        played = _play(stage, seconds, notes, hold, places, frames)
    write_file(out, wav_bytes(played, RATE), force)
    for notice in stage.instrument.notices.unread:
        if "not a number" in notice:
            click.echo(notice, err=True)
    peak = np.abs(played).max()
    level = f"peak {20 * math.log10(peak):.1f} dB" if peak > 2**-16 else "and it is silent"
    click.echo(f"Wrote {out}: {seconds:.3g} s of {name} at {RATE:.0f} Hz, {level}.")
    if peak <= 2**-16 and sound is None:
        click.echo("An effect needs an --input, and an engine with no drone a --note.")


def _install(stage: Stage, file: Path) -> None:
    model = playable(file, read_model(file))
    for family in ("gestures", "phrases"):  # which make no sound of their own here
        model.metadata.pop(family, None)
    stage.install(nisps_bytes(model))


def _choose(stage: Stage, engine: str | None, has_notes: bool) -> str:
    options = {"drone": None} if has_notes else {}
    if engine and engine.lower().endswith(".py"):
        stage.choose("own", nisps_bytes(compile_file(Path(engine))), **options)
        return engine
    name = engine or stage.evaluate("engine()") or "fm"
    try:
        stage.choose(name, **options)
    except CommandError as error:
        raise CommandError(
            f"{error.message}. For one of your own, give --engine FILE.py"
        ) from None
    return name


def _check_inputs(stage: Stage, places: list[list[float]]) -> None:
    inputs = stage.instrument.mapper.inputs
    if any(len(place) > inputs for place in places):
        raise CommandError(f"The mapping has {counted(inputs, 'input')}, and --at gives more.")
    if places and stage.evaluate("source()") == "audio":
        raise CommandError("This mapping is moved by its --input, so it takes no --at.")


def _place(stage: Stage, places: list[list[float]], share: float) -> list[float]:
    """That share of the way through them. An input that a place leaves out is in the middle."""
    inputs = stage.instrument.mapper.inputs
    whole = np.array([(place + [0.5] * inputs)[:inputs] for place in places or [[]]])
    return [float(np.interp(share, np.linspace(0, 1, len(whole)), axis)) for axis in whole.T]


def _play(
    stage: Stage,
    seconds: float,
    notes: tuple[int, ...],
    hold: float | None,
    places: list[list[float]],
    frames: np.ndarray | None,
) -> np.ndarray:
    steps = math.ceil(1000 * seconds / STEP_MS) + 1
    with stage.audio.taping() as tape, progress_bar("Rendering", steps) as advance:
        if frames is not None:
            stage.audio.play_into("line", frames)
        stage.strike(notes)
        for step in range(steps):
            if hold and step == round(1000 * hold / STEP_MS):
                stage.strike(notes, 0)
            if len(places) > 1:
                stage.execute(f"move({_place(stage, places, step / steps)})")
            stage.run_ms(STEP_MS)
            advance(1, "")
    return tape.take()[: round(seconds * RATE)]
