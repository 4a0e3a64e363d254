"""Sends a model, likes, a chart or an engine to the board, and plays it."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from click import UsageError

from memlnaut_tools.audience import print_notes, say
from memlnaut_tools.engines.source import MOST_CYCLES, compile_file
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.chart import Chart, check_size, read_chart
from memlnaut_tools.formats.likes import read_likes
from memlnaut_tools.formats.models import from_nisps_bytes, nisps_bytes, read_model
from memlnaut_tools.formats.table import listed
from memlnaut_tools.operations import parts
from memlnaut_tools.operations.instrument import Instrument, column_names, tell_of_rescue
from memlnaut_tools.training.playing import playable, print_columns, print_routes
from memlnaut_tools.wording import counted

LIKES_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Push:
    """The options of `memlnaut push`."""

    file: Path
    slot: str | None = None
    program: int | None = None
    only: str | None = None
    channel: int | None = None
    sheet: str | None = None
    force: bool = False

    @property
    def name(self) -> str:
        return self.file.stem if self.slot is None else self.slot

    @property
    def is_engine(self) -> bool:
        """If so, `prepare` runs the file."""
        return self.file.suffix.lower() == ".py"


def prepare(push: Push) -> Callable[[Instrument], None]:
    """Reads and checks the file, which needs no board. Gives what sends it."""
    if push.is_engine:
        if push.program is not None or push.only is not None:
            raise UsageError("An engine makes no song, so it takes no --program or --only.")
        return partial(_send_engine, push, compile_file(push.file))
    of_likes = push.file.suffix.lower() in LIKES_SUFFIXES
    if chart := read_chart(push.file, push.sheet) if of_likes else None:
        if push.program is not None:
            raise UsageError("A chart makes no song, so it takes no --program.")
        if push.only is None:
            print_notes(chart.notes)
        else:
            chart.play_only(next(csv.reader([push.only], skipinitialspace=True), []))
        check_size(chart)
        return partial(_send_chart, push, chart)
    if push.only is not None or push.channel is not None:
        raise UsageError(
            "--only and --channel are for a chart, which has the columns name and cc."
        )
    if of_likes:
        return partial(_send_song, push, None, {})
    model = read_model(push.file)
    if model.KIND in parts.KINDS:
        if push.program is not None and push.slot is None:
            raise UsageError("This joins the song that is playing: --program needs a --slot.")
        return partial(_attach, push, parts.attachment_of(push.file, model))
    own_parts = parts.take_parts(push.file, model)
    return partial(_send_song, push, playable(push.file, model), own_parts)


def _send_song(push: Push, model: Any, own_parts: dict[str, bytes], board: Instrument) -> None:
    """With no `model`, the file has likes."""
    board.check_slot(push.name, push.force)
    _give_program(push, board, only_check=True)
    of_likes, model = model is None, model or _with_likes(board, push.file, push.sheet)
    parts.send(board, own_parts)
    info = board.play(nisps_bytes(model), push.name, push.force)
    _give_program(push, board)
    if "at_boot" in info:
        say("The board was restarted, to make room.")
    tell_of_rescue(info)
    if info.get("replaced"):
        say(f"The likes that the slot had are now in the copy {info['replaced']!r}.")
    sizes = ", ".join(counted(info[noun + "s"], noun) for noun in ("input", "output", "like"))
    say(f"Playing slot {push.name!r}: {sizes}.")
    print_columns(model, info["inputs"], board.ask("rig"), of_likes)


def _give_program(push: Push, board: Instrument, only_check: bool = False) -> None:
    if push.program is not None:
        board.ask("give_program", push.name, push.program, push.force, only_check)


def _attach(push: Push, given: parts.Attachment, board: Instrument) -> None:
    if push.slot is not None:
        board.check_slot(push.slot, push.force)
    _give_program(push, board, only_check=True)
    board.ask("check_attachment", given.family, given.record)
    parts.send(board, given.parts)
    ranges = given.ranges if any(p != [0, 1] for p in given.ranges) else []
    tell_of_rescue({"rescued": board.ask("attach", given.family, given.record, ranges, push.slot)})
    _give_program(push, board)
    song = "The song that is playing" if push.slot is None else f"The song {push.slot!r}"
    if given.family == "phrases":
        say(f"{song} now answers from {push.file}.")
        say("To hear it, type answer() at the prompt.", "terminal")
        return
    say(f"{song} now recognises {listed(given.record['names'], 16)}.")
    ranges = board.link.call("remote.ranges")[: len(given.ranges)]
    spans = ", ".join(f"{low:g} to {high:g}" for low, high in ranges)
    say(f"The travel of its inputs stands for {spans}.")
    say("gestures() lists the note that each sends, and cue() changes that.", "terminal")


def _send_chart(push: Push, chart: Chart, board: Instrument) -> None:
    played = chart.played()
    given = chart.for_the_board(), len(played), push.name, push.channel, push.force
    info = board.apply_chart(*given)
    tell_of_rescue(info)
    print_routes([parameter.name for parameter in played], board.ask("rig"))
    say(f"Playing {counted(info['outputs'], 'output')}.")
    say(f"save() makes it a song, and synth({push.name!r}) applies it again.", "terminal")


def _send_engine(push: Push, compiled: Any, board: Instrument) -> None:
    name, count = push.name.lower(), len(compiled.parameters)
    info = board.play_engine(nisps_bytes(compiled), name, push.channel, push.force)
    tell_of_rescue(info)
    say(
        f"Playing the engine {name!r}: {counted(count, 'parameter')}, and {compiled.cycles} "
        f"cycles a frame of the {MOST_CYCLES} that it may have. engine({name!r}) gives it to "
        "another song."
    )
    if count > info["outputs"]:
        say(f"This mapping moves {info['outputs']} of them: new() makes one for all.")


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
        say(
            f"{shared} of the {len(likes)} likes share their position with an earlier one. "
            "All are kept, and their mean plays there."
        )
    return mapper
