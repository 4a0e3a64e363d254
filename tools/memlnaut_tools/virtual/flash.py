"""The board's littlefs, kept in a folder of the host: `open`, and the `os` module."""

import errno
import io
import os
import posixpath
import stat
import tempfile
from collections import namedtuple
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memlnaut_tools.paths import ENGINES, SHIPPED_CHARTS

from .chip import Chip
from .chip.clock import MS, US

BLOCK = 4096
PAGE = 256
LONGEST_NAME = 255
# littlefs keeps a file this small in its folder's own blocks, and gives a folder two.
INLINE = 512
FOLDER_BLOCKS = 2
ERASE_NS = 45 * MS
PROGRAM_NS = 400 * US
# The port uses Linux's numbers, whatever the host's are.
ERRORS = {
    "ENOENT": 2,
    "EIO": 5,
    "EBADF": 9,
    "EEXIST": 17,
    "ENOTDIR": 20,
    "EISDIR": 21,
    "EINVAL": 22,
    "ENOSPC": 28,
    "ENAMETOOLONG": 36,
    "ENOTEMPTY": 39,
}

Uname = namedtuple("Uname", "sysname nodename release version machine")


def _error(name: str) -> OSError:
    """An OSError as the board raises it: one class, and no path of the host."""
    error = OSError(name)
    error.errno, error.strerror, error.args = ERRORS[name], name, (ERRORS[name],)
    return error


@contextmanager
def _board_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        name = errno.errorcode.get(error.errno or 0, "EIO")
        raise _error(name if name in ERRORS else "EIO") from None


def _blocks(size: int) -> int:
    return 0 if size <= INLINE else -(-size // BLOCK)


class FlashFile(io.BytesIO):
    """An open file. What is written reaches the flash, whole, at `flush` or `close`."""

    def __init__(self, flash: "Flash", path: Path, mode: str) -> None:
        super().__init__(path.read_bytes())
        self._flash, self._path = flash, path
        self._readable = "r" in mode or "+" in mode
        self._writable = "r" not in mode or "+" in mode
        self._changed = "w" in mode
        self._free = flash.free_blocks() if self._writable else 0
        if "w" in mode:
            self.truncate(0)
        self.seek(0, io.SEEK_END if "a" in mode else io.SEEK_SET)

    def read(self, size: int | None = -1) -> bytes:
        if not self._readable:
            raise _error("EBADF")
        return super().read(size)

    def write(self, data: Any) -> int:
        if not self._writable:
            raise _error("EBADF")
        data = data.encode() if isinstance(data, str) else bytes(memoryview(data))
        if _blocks(self.tell() + len(data)) > self._free:
            # After a failed write littlefs commits nothing of this file.
            self._writable = self._changed = False
            raise _error("ENOSPC")
        self._changed = True
        return super().write(data)

    def flush(self) -> None:
        if self._changed:
            self._changed = False
            self._flash.commit(self._path, self.getvalue())

    def close(self) -> None:
        if not self.closed:
            try:
                self.flush()
            finally:
                super().close()

    def __del__(self) -> None:
        """A file that was never closed is lost, as it is when the power goes."""


class TextFile(io.TextIOWrapper):
    def __del__(self) -> None:
        """As for FlashFile."""


class Flash:
    """Its methods are those of the board's `os`. No path leads out of `folder`."""

    sep = "/"

    def __init__(self, folder: Path, chip: Chip) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.blocks = chip.build.flash_blocks
        self.erases = 0
        self._chip = chip
        self._current = "/"

    def _absolute(self, path: str) -> str:
        if not isinstance(path, str):
            raise TypeError(f"can't convert '{type(path).__name__}' object to str implicitly")
        # The port hands littlefs a C string.
        joined = posixpath.join(self._current, path.partition("\0")[0])
        return "/" + posixpath.normpath(joined).lstrip("/")

    def _host(self, path: str) -> Path:
        parts = self._absolute(path).split("/")
        if any(len(part.encode()) > LONGEST_NAME for part in parts):
            raise _error("ENAMETOOLONG")
        found = self.folder.joinpath(*parts)
        if not found.resolve().is_relative_to(self.folder):
            raise _error("ENOENT")
        return found

    def _readable(self, path: str) -> Path:
        """The firmware runs from the installed source, and finds its charts and engines there."""
        is_ours = isinstance(path, str) and {SHIPPED_CHARTS, ENGINES} & {
            Path(path),
            Path(path).parent,
        }
        return Path(path) if is_ours and Path(path).name != ".." else self._host(path)

    def _below_root(self, path: str) -> Path:
        found = self._host(path)
        if found == self.folder:
            raise _error("EINVAL")
        return found

    def free_blocks(self) -> int:
        used = FOLDER_BLOCKS + sum(
            FOLDER_BLOCKS if entry.is_dir() else _blocks(entry.lstat().st_size)
            for entry in self.folder.rglob("*")
        )
        return max(0, self.blocks - used)

    def commit(self, path: Path, data: bytes) -> None:
        with _board_errors():
            with tempfile.NamedTemporaryFile(dir=self.folder, prefix=".", delete=False) as file:
                file.write(data)
            try:
                os.replace(file.name, path)
            finally:
                Path(file.name).unlink(missing_ok=True)
        for _ in range(_blocks(len(data))):
            self.erases += 1
            self._chip.clock.stall(ERASE_NS)
        self._program(len(data))

    def _program(self, size: int = 0) -> None:
        for _ in range(size // PAGE + 1):
            self._chip.clock.stall(PROGRAM_NS)

    def open(self, path: str, mode: str = "r", encoding: str = "utf-8") -> Any:
        found = self._readable(path) if mode in ("r", "rb") else self._host(path)
        with _board_errors():
            if found.is_dir():
                raise _error("EISDIR")
            if "r" not in mode and ("x" in mode or not found.exists()):
                found.touch(exist_ok=False)
                self._program()
            file = FlashFile(self, found, mode)
        if "b" in mode:
            return file
        return TextFile(file, encoding="utf-8", newline="\n", write_through=True)

    def stat(self, path: str) -> tuple[int, ...]:
        with _board_errors():
            found = self._readable(path).stat()
        if stat.S_ISDIR(found.st_mode):
            return (stat.S_IFDIR, *[0] * 9)
        return (stat.S_IFREG, 0, 0, 0, 0, 0, found.st_size, *[int(found.st_mtime)] * 3)

    def statvfs(self, path: str) -> tuple[int, ...]:
        free = self.free_blocks()
        return (BLOCK, BLOCK, self.blocks, free, free, 0, 0, 0, 0, LONGEST_NAME)

    def listdir(self, path: str = "") -> list[str]:
        with _board_errors():
            return sorted(os.listdir(self._readable(path)))

    def ilistdir(self, path: str = "") -> Iterator[tuple[str, int, int, int]]:
        found = [(name, self.stat(posixpath.join(path, name))) for name in self.listdir(path)]
        return iter([(name, details[0], 0, details[6]) for name, details in found])

    def mkdir(self, path: str) -> None:
        with _board_errors():
            if not self._host(path).exists() and self.free_blocks() < FOLDER_BLOCKS:
                raise _error("ENOSPC")
            self._host(path).mkdir()
        self.erases += 1
        self._chip.clock.stall(ERASE_NS)

    def remove(self, path: str) -> None:
        """littlefs removes a file or an empty folder alike."""
        found = self._below_root(path)
        with _board_errors():
            if found.is_dir():
                found.rmdir()
            else:
                found.unlink()
        self._program()

    rmdir = unlink = remove

    def rename(self, old: str, new: str) -> None:
        with _board_errors():
            self._below_root(old).replace(self._below_root(new))
        self._program()

    def chdir(self, path: str) -> None:
        if not self._host(path).is_dir():
            raise _error("ENOENT")
        self._current = self._absolute(path)

    def getcwd(self) -> str:
        return self._current

    def sync(self) -> None:
        """The port's `sync` does nothing for littlefs either."""

    def urandom(self, size: int) -> bytes:
        return os.urandom(size)

    def uname(self) -> Uname:
        return Uname("rp2", "rp2", "1.29.0", "v1.29.0 (virtual)", self._chip.build.machine)
