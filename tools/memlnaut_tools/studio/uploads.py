"""Files that the page has sent, kept under their own names for the commands' readers."""

import os
import re
import shutil
import tempfile
from itertools import count
from pathlib import Path, PureWindowsPath

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.files import SIZE_LIMIT, over_the_limit

MOST_FILES, MOST_BYTES = 500, 4 * SIZE_LIMIT  # in one drop
_DROPS_KEPT = 8
_LONGEST_STEM = 48
_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]')


class Drop:
    """The files that were sent together. Each has a folder, as two may have one name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths: list[Path] = []
        self._bytes = 0

    def begin_file(self, name: str) -> None:
        if len(self.paths) == MOST_FILES:
            raise CommandError(f"That is over the limit of {MOST_FILES} files at once.")
        given = Path(_NOT_IN_A_NAME.sub("_", name.replace("\\", "/").rpartition("/")[2]))
        safe = (given.stem[:_LONGEST_STEM] + given.suffix[:10]).strip(". ") or "file"
        safe = "_" * PureWindowsPath(safe).is_reserved() + safe
        self.paths.append(path := self.folder / str(len(self.paths)) / safe)
        path.parent.mkdir(parents=True)
        path.touch()

    def write(self, data: bytes) -> None:
        self._bytes += len(data)
        if self.paths[-1].stat().st_size + len(data) > SIZE_LIMIT:
            raise over_the_limit(self.paths[-1].name)
        if self._bytes > MOST_BYTES:
            raise too_much()
        with self.paths[-1].open("ab") as file:
            file.write(data)


def too_much() -> CommandError:
    return CommandError(
        f"That is over the limit: {SIZE_LIMIT >> 20} MB a file, and {MOST_BYTES >> 20} MB at once."
    )


class Uploads:
    def __init__(self) -> None:
        self._root = tempfile.TemporaryDirectory(prefix="memlnaut-studio-")
        self._drops: dict[str, Drop] = {}
        self._numbers = count()
        self._place = re.compile(re.escape(self._root.name + os.sep) + r"\d+[/\\]\d+[/\\]")

    def begin(self) -> Drop:
        return Drop(Path(self._root.name, str(next(self._numbers))))

    def keep(self, drop: Drop) -> str:
        """Gives its key, which means nothing to another run of the studio."""
        self._drops[key := f"{Path(self._root.name).name}-{drop.folder.name}"] = drop
        while len(self._drops) > _DROPS_KEPT:
            self.discard(self._drops.pop(next(iter(self._drops))))
        return key

    def discard(self, drop: Drop) -> None:
        shutil.rmtree(drop.folder, ignore_errors=True)

    def paths(self, key: str) -> tuple[Path, ...]:
        if key not in self._drops:
            raise CommandError("The studio no longer has that file: drop it again.")
        return tuple(self._drops[key].paths)

    def without_folders(self, text: str) -> str:
        return self._place.sub("", text)

    def close(self) -> None:
        self._root.cleanup()
