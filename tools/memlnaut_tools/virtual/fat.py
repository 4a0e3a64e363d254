"""The board's `vfs.VfsFat`, by the same FatFs, which works through the firmware's driver."""

import io
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

SECTOR = 512
FOLDER, FILE = 0x4000, 0x8000
BLOCK_COUNT = 4
# The port's error numbers, by FatFs's results. It has no word for a full card but "denied".
ERRORS = {4: 2, 5: 2, 6: 22, 7: 13, 8: 17, 13: 19}
EIO, ENOSPC = 5, 28
READ, WRITE, CREATE = 1, 2, 8


class _Disk:
    """FatFs's wrapper cannot pass an exception on, so one is kept until the call has ended."""

    def __init__(self, device: Any) -> None:
        self.device = device
        self.error: BaseException | None = None

    def read(self, sector: int, size: int) -> bytes:
        data = bytearray(size)
        self._attempt(self.device.readblocks, sector, data)
        return bytes(data)

    def write(self, sector: int, size: int, data: bytes) -> None:
        self._attempt(self.device.writeblocks, sector, data)

    def ioctl_get_sector_count(self) -> int:
        return self.device.ioctl(BLOCK_COUNT, 0)

    def ioctl_get_sector_size(self) -> int:
        return SECTOR

    def ioctl_get_block_size(self) -> int:
        return 1

    def ioctl_sync(self) -> None:
        pass

    def _attempt(self, transfer: Callable[[int, Any], None], sector: int, data: Any) -> None:
        if self.error is None:
            try:
                transfer(sector, data)
            except BaseException as error:
                self.error = error


@cache
def _drive(wrapper: Any) -> tuple[_Disk, Any]:
    """The wrapper has few to give, and takes none back."""
    disk = _Disk(None)
    return disk, wrapper.Partition(disk)


class VfsFat:
    """There is one at a time, and its names are ASCII."""

    def __init__(self, device: Any) -> None:
        try:
            from fatfs import wrapper
        except ImportError:
            raise OSError(
                "The virtual board needs fatfs-ng for a card: pip install fatfs-ng"
            ) from None
        self._fat, (self._disk, self._partition) = wrapper, _drive(wrapper)
        self._disk.device, self._disk.error = device, None
        wrapper.pyf_mount(self._partition.fs, self._partition.pname, 0)

    def call(self, function: str, *arguments: Any) -> Any:
        path = self._partition.pname
        given = [path + a.encode() if isinstance(a, str) else a for a in arguments]
        result = getattr(self._fat, f"pyf_{function}")(*given)
        if self._disk.error:
            raise self._disk.error
        status, value = result if isinstance(result, tuple) else (result, None)
        if status:
            raise OSError(ERRORS.get(status, EIO))
        return value

    def ilistdir(self, path: str) -> Iterator[tuple[str, int, int, int]]:
        folder, entry, found = self._fat.DIR_Handle(), self._fat.FILINFO_Handle(), []
        self.call("opendir", folder, path)
        while not self.call("readdir", folder, entry) and (name := entry.get_name()):
            found.append((name, FOLDER if entry.is_directory() else FILE, 0, entry.get_size()))
        self.call("closedir", folder)
        return iter(found)

    def mkdir(self, path: str) -> None:
        self.call("mkdir", path)

    def remove(self, path: str) -> None:
        self.call("unlink", path)

    def rename(self, old: str, new: str) -> None:
        self.call("rename", old, new)

    def open(self, path: str, mode: str) -> Any:
        handle = self._fat.FIL_Handle()
        self.call("open", handle, path, READ if mode == "rb" else WRITE | CREATE)
        file = _File(self, handle)
        return io.BufferedReader(file, SECTOR) if mode == "rb" else file


class _File(io.RawIOBase):
    def __init__(self, disk: VfsFat, handle: Any) -> None:
        self._disk, self._handle = disk, handle

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._disk.call("read", self._handle, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        if self._disk.call("write", self._handle, bytes(data)) != len(data):
            raise OSError(ENOSPC)
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._disk.call("close", self._handle)

    def __del__(self) -> None:
        """A file that was never closed is lost."""
