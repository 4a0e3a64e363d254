"""`memlnaut generate`: a new tune from a generator, with no board."""

from pathlib import Path
from typing import Any

import click

from memlnaut_tools.audience import printable
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import tunes
from memlnaut_tools.formats.files import check_target, write_file
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.formats.options import FILE, finite
from memlnaut_tools.formats.table import listed
from memlnaut_tools.link.options import force_option
from memlnaut_tools.shim import firmware
from memlnaut_tools.wording import counted

# At a low temperature it could change the length for ever, and never reach a note.
_MOST_TOKENS_A_NOTE = 8


@click.command()
@click.argument("model", type=FILE)
@click.option("--out", type=FILE, metavar="FILE", help="A .mid or .txt file.  [default: print it]")
@click.option(
    "--notes",
    type=click.IntRange(1, 100_000),
    default=128,
    show_default=True,
    help="How many notes, or tokens of any other kind.",
)
@click.option(
    "--temperature",
    type=click.FloatRange(0, 100),
    callback=finite,
    default=1.0,
    show_default=True,
    help="0 always takes the likeliest; over 1 is wilder.",
)
@click.option("--seed", type=click.IntRange(0, 0x3FFFFFFF), default=1, show_default=True)
@click.option("--after", metavar="TOKENS", help='Go on from these, such as "62 64 66".')
@click.option("--after-file", type=FILE, metavar="FILE", help="Go on from this file's last tune.")
@click.option(
    "--tempo",
    type=click.FloatRange(10, 1000),
    callback=finite,
    default=120,
    show_default=True,
    help="Beats a minute, for a MIDI file.",
)
@force_option
def generate(
    model: Path,
    out: Path | None,
    notes: int,
    temperature: float,
    seed: int,
    after: str | None,
    after_file: Path | None,
    tempo: float,
    force: bool,
) -> None:
    """Make a new tune with a generator. The same seed gives the same tune."""
    if after is not None and after_file is not None:
        raise click.UsageError("Give --after or --after-file, not both.")
    as_midi = out is not None and out.suffix.lower() in tunes.MIDI_SUFFIXES
    if out is not None:
        if not as_midi and out.suffix.lower() != ".txt":
            raise CommandError(f"{out} must end in .mid, or in .txt for the tokens themselves")
        check_target(out, force)
    generator, notation = read_model(model), firmware("in_time.notation")
    if generator.KIND != "generator":
        raise CommandError(f"{model} is not a generator: `train --model generator` makes one")
    if as_midi and (strangers := notation.strangers(generator.tokens)):
        raise CommandError(
            f"{model} has tokens that are not MIDI notes, such as "
            f"{listed(map(str, strangers), 3)}. Write them to a .txt file instead"
        )
    opening = tunes.read_tunes([after_file]) if after_file else tunes.typed(after or "", "--after")
    opening = tunes.Tunes(opening.sequences[-1:], opening.places[-1:])
    opening.check_known(generator.tokens)
    generator.restart(seed)
    for token in opening.sequences[0]:
        generator.feed(token)
    made = _go_on(generator, notes, temperature)
    # What it has been fed may have set the length of the notes.
    made[:0] = [token for token in opening.sequences[0] if notation.length_in(token)][-1:]
    line = " ".join(map(str, made))
    if out is None:
        return click.echo(printable(line))
    write_file(out, tunes.midi_bytes(made, tempo) if as_midi else f"{line}\n".encode(), force)
    count = counted(sum(map(_counts, made)), "note" if as_midi else "token")
    click.echo(f"Wrote {count} to {out}.")


def _counts(token: tunes.Token) -> bool:
    notation = firmware("in_time.notation")
    return token != notation.REST and not notation.length_in(token)


def _go_on(generator: Any, notes: int, temperature: float) -> list[tunes.Token]:
    made: list[tunes.Token] = []
    for _ in range(_MOST_TOKENS_A_NOTE * notes):
        made += generator.generate(1, temperature)
        if not (notes := notes - _counts(made[-1])):
            break
    return made
