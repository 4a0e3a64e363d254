"""memlnaut push"""

import csv
from pathlib import Path
from typing import Any

import click

from memlnaut_tools.engines.source import MOST_CYCLES, compile_file
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.chart import Chart, check_size, read_chart
from memlnaut_tools.formats.likes import read_likes
from memlnaut_tools.formats.models import from_nisps_bytes, nisps_bytes, read_model
from memlnaut_tools.formats.options import sheet_option
from memlnaut_tools.formats.table import listed
from memlnaut_tools.in_time import parts
from memlnaut_tools.link.instrument import Instrument, column_names, instrument
from memlnaut_tools.link.options import force_option, port_option
from memlnaut_tools.training.playing import playable, print_columns, print_routes
from memlnaut_tools.training.printing import print_notes, printable
from memlnaut_tools.wording import counted

LIKES_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--slot", metavar="NAME", help="The slot to keep it in.  [default: FILE's name]")
@click.option("--program", type=click.IntRange(0, 127), help="The Program Change that loads it.")
@click.option("--only", metavar="NAME,...", help="Of a chart, the parameters to play.")
@click.option(
    "--channel",
    type=click.IntRange(1, 16),
    help="For a chart, in place of its own. For an engine, the one that it hears.",
)
@sheet_option
@port_option
@force_option
def push(
    file: Path,
    slot: str | None,
    program: int | None,
    only: str | None,
    channel: int | None,
    sheet: str | None,
    port: str | None,
    force: bool,
) -> None:
    """Send a model, likes, a synthesiser's chart or an engine to the board, and play it.

    FILE is a .nisps file, a C++ firmware or FluCoMa model, likes as `pull` writes them, a chart,
    or an engine's .py, which is run here to compile it. The mapping that was playing is kept. The
    board restarts only if it needs the room. A classifier or a generator joins the song that is
    playing, which --slot then saves.
    """
    named, slot = slot, file.stem if slot is None else slot
    if file.suffix.lower() == ".py":
        if program is not None or only is not None:
            raise click.UsageError("An engine makes no song, so it takes no --program or --only.")
        return _push_engine(file, slot.lower(), channel, port, force)
    of_likes = file.suffix.lower() in LIKES_SUFFIXES
    if chart := read_chart(file, sheet) if of_likes else None:
        if program is not None:
            raise click.UsageError("A chart makes no song, so it takes no --program.")
        return _push_chart(chart, slot, only, channel, port, force)
    if only is not None or channel is not None:
        raise click.UsageError(
            "--only and --channel are for a chart, which has the columns name and cc."
        )
    model = None if of_likes else read_model(file)
    if model and model.KIND in parts.KINDS:
        if program is not None and named is None:
            raise click.UsageError(
                "This joins the song that is playing: --program needs a --slot."
            )
        return _attach(file, parts.attachment_of(file, model), named, program, port, force)
    own_parts = parts.take_parts(file, model) if model else {}
    model = model and playable(file, model)
    with instrument(port) as board:
        board.check_slot(slot, force)
        if program is not None:
            board.ask("give_program", slot, program, force, True)
        model = model or _with_likes(board, file, sheet)
        parts.send(board, own_parts)
        info = board.play(nisps_bytes(model), slot, force)
        if program is not None:
            board.ask("give_program", slot, program, force)
        rig = board.ask("rig")
    if "at_boot" in info:
        click.echo("The board was restarted, to make room.")
    _tell_of_rescue(info)
    if info.get("replaced"):
        click.echo(f"The likes that the slot had are now in the copy {info['replaced']!r}.")
    sizes = ", ".join(counted(info[noun + "s"], noun) for noun in ("input", "output", "like"))
    click.echo(f"Playing slot {slot!r}: {sizes}.")
    print_columns(model, info["inputs"], rig, of_likes)


def _attach(
    file: Path,
    given: parts.Attachment,
    slot: str | None,
    program: int | None,
    port: str | None,
    force: bool,
) -> None:
    with instrument(port) as board:
        if slot is not None:
            board.check_slot(slot, force)
        if program is not None:
            board.ask("give_program", slot, program, force, True)
        board.ask("check_attachment", given.family, given.record)
        parts.send(board, given.parts)
        ranges = given.ranges if any(p != [0, 1] for p in given.ranges) else []
        _tell_of_rescue({"rescued": board.ask("attach", given.family, given.record, ranges, slot)})
        if program is not None:
            board.ask("give_program", slot, program, force)
        ranges = board.link.call("remote.ranges")[: len(given.ranges)]
    song = "The song that is playing" if slot is None else f"The song {slot!r}"
    if given.family == "phrases":
        click.echo(f"{song} now answers from {file}: type answer() at the prompt.")
    else:
        click.echo(printable(f"{song} now recognises {listed(given.record['names'], 16)}."))
        spans = ", ".join(f"{low:g} to {high:g}" for low, high in ranges)
        click.echo(f"The travel of its inputs stands for {spans}.")
        click.echo("gestures() lists the note that each sends, and cue() changes that.")


def _push_chart(
    chart: Chart, name: str, only: str | None, channel: int | None, port: str | None, force: bool
) -> None:
    if only is None:
        print_notes(chart.notes)
    else:
        chart.play_only(next(csv.reader([only], skipinitialspace=True), []))
    check_size(chart)
    with instrument(port) as board:
        info = board.apply_chart(chart.for_the_board(), len(chart.played()), name, channel, force)
        rig = board.ask("rig")
    _tell_of_rescue(info)
    print_routes([parameter.name for parameter in chart.played()], rig)
    outputs = counted(info["outputs"], "output")
    click.echo(f"Playing {outputs}. save() makes it a song, and synth({name!r}) applies it again.")


def _push_engine(
    file: Path, name: str, channel: int | None, port: str | None, force: bool
) -> None:
    compiled = compile_file(file)
    with instrument(port) as board:
        info = board.play_engine(nisps_bytes(compiled), name, channel, force)
    _tell_of_rescue(info)
    count = len(compiled.parameters)
    click.echo(
        f"Playing the engine {name!r}: {counted(count, 'parameter')}, and {compiled.cycles} "
        f"cycles a frame of the {MOST_CYCLES} that it may have. engine({name!r}) gives it to "
        "another song."
    )
    if count > info["outputs"]:
        click.echo(f"This mapping moves {info['outputs']} of them: new() makes one for all.")


def _tell_of_rescue(info: dict[str, Any]) -> None:
    if info["rescued"]:
        click.echo(f"The unsaved mapping that was playing is now the copy {info['rescued']!r}.")


def _with_likes(board: Instrument, file: Path, sheet: str | None) -> Any:
    """The mapping that is playing, with the file's likes and names in place of its own."""
    mapper = from_nisps_bytes(board.live_mapping())
    input_names, output_names = column_names(mapper)
    names, rig = input_names + output_names, mapper.metadata["rig"]
    likes = read_likes(file, mapper.inputs, mapper.outputs, names, sheet, rig)
    if len(likes) > mapper.capacity:
        raise CommandError(
            f"{file} has {len(likes)} likes, and this mapping holds {mapper.capacity}. "
            "For more examples than that, use `memlnaut train` and push the model."
        )
    print_notes(likes.notes)
    if [*likes.input_names, *likes.output_names] != input_names + output_names:
        mapper.metadata.update(inputs=list(likes.input_names), outputs=list(likes.output_names))
    mapper.forget()
    for position, output in zip(likes.inputs.tolist(), likes.outputs.tolist(), strict=True):
        mapper.add_like(position, output, replace=False)
    if shared := len(likes) - len({tuple(place) for place, _ in mapper.likes()}):
        click.echo(
            f"{shared} of the {len(likes)} likes share their position with an earlier one. "
            "All are kept, and their mean plays there."
        )
    return mapper
