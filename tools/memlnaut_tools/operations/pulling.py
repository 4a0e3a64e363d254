"""Fetches a mapping, or its likes, as a file's bytes. With no slot it is the one playing."""

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.likes import likes_csv
from memlnaut_tools.formats.models import from_nisps_bytes
from memlnaut_tools.operations.instrument import Instrument, column_names
from memlnaut_tools.operations.parts import with_parts
from memlnaut_tools.wording import counted

SUFFIXES = (".nisps", ".csv")


def fetch(board: Instrument, slot: str | None, suffix: str) -> tuple[bytes, str]:
    """Gives also what it is, in words."""
    data = board.live_mapping() if slot is None else board.slot(slot)
    source = "the mapping that is playing" if slot is None else f"slot {slot!r}"
    if suffix == ".nisps":
        return with_parts(board, data), source
    mapper = from_nisps_bytes(data)
    if mapper.KIND != "mapper" or not mapper.like_count:
        raise CommandError(f"There are no likes in {source}.")
    positions, outputs = zip(*mapper.likes(), strict=True)
    data = likes_csv(positions, outputs, *column_names(mapper))
    return data, f"{counted(mapper.like_count, 'like')} from {source}"
