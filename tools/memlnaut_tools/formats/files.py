"""Reading and writing a user's file, with a size limit and without losing anything."""

import logging
import os
import secrets
import shutil
import tempfile
from pathlib import Path

from bs4 import UnicodeDammit

from memlnaut_tools.errors import CommandError

SIZE_LIMIT = 16 * 1024 * 1024

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # Our own error says it better.


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size <= SIZE_LIMIT:
            with path.open("rb") as file:
                data = file.read(SIZE_LIMIT + 1)  # A pipe has no size to check first.
            if len(data) <= SIZE_LIMIT:
                return data
    except OSError as error:
        raise CommandError(f"cannot read {path}: {error.strerror}") from error
    raise over_the_limit(path)


def over_the_limit(file: Path | str) -> CommandError:
    return CommandError(f"{file} is over the limit of 16 MB, far more than a board can hold")


def as_text(path: Path, data: bytes) -> str:
    """UTF-16 after its byte-order mark, or else UTF-8, or else what Excel writes on Windows."""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if data and decoded.contains_replacement_characters:
        raise CommandError(
            f"{path} is not text in Unicode or in a Western encoding. "
            'Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8")'
        )
    return decoded.unicode_markup or ""


def check_target(path: Path, force: bool) -> None:
    """Refuse a place that `write_file` would refuse, before the work that fills it."""
    try:
        if path.is_dir():
            raise CommandError(f"{path} is a folder: give a file name")
        if not path.parent.is_dir():
            raise CommandError(f"cannot write {path}: there is no folder {path.parent}")
        if path.exists() and not path.is_file():
            raise CommandError(f"cannot write {path}: it is not an ordinary file")
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from error
    if os.path.lexists(path) and not force:
        raise CommandError(f"{path} exists: choose another name, or replace it with --force")
    try:
        # Permissions do not tell of a read-only disk, or of a link that leads nowhere.
        tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from error


def write_file(path: Path, data: bytes, force: bool) -> None:
    """Write all of `data` or, on any failure, leave the old file as it was."""
    check_target(path, force)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".memlnaut-{secrets.token_hex(4)}")
    try:
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from error
