"""Bringing a board's code up to date, in an order that is safe to interrupt anywhere."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from itertools import count

from memlnaut_tools.audience import progress_bar
from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.boards import board_data, board_names
from memlnaut_tools.link.bundle import (
    BOARD,
    FIRMWARE_FOLDER,
    LIBRARY_FOLDER,
    MAIN,
    DeviceFile,
    firmware_files,
    library_files,
)
from memlnaut_tools.link.connection import PARTIAL_FILE, Link
from memlnaut_tools.link.survey import Survey, survey

MANIFEST = "/lib/memlnaut-files.json"
FOLDERS = (LIBRARY_FOLDER, FIRMWARE_FOLDER)
# These would be imported in place of our code: / comes before /lib, and a folder before a file.
SHADOWS = (
    "/board",
    *(
        f"/{package}{ending}"
        for package in ("nisps", "memlnaut")
        for ending in ("", ".py", ".mpy")
    ),
)
# Kernels check no bounds, so a mixture of two releases could crash the board before its prompt.
UNFINISHED_MAIN = b'print("memlnaut deploy was interrupted. Run it again.")\n'
SPARE_BLOCKS = 16  # for folders, the manifest, and littlefs's own copying


@dataclass
class Manifest:
    """What was deployed. `files` has the digests by which each path is known to be ours."""

    version: int = 1
    board: str | None = None
    backend: str | None = None
    files: dict[str, list[str]] = field(default_factory=dict)

    def encode(self) -> bytes:
        return json.dumps(asdict(self), sort_keys=True).encode()


@dataclass
class Changes:
    copy: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)  # someone else's file: its new name
    unchanged: int = 0

    def __bool__(self) -> bool:
        return bool(self.copy or self.remove or self.set_aside)

    def notes(self) -> list[str]:
        return [
            f"The board's own {path} is kept as {kept}." for path, kept in self.set_aside.items()
        ]


def install_firmware(link: Link, board: str, backend: str | None = None) -> Changes:
    """Deploys everything. The link must have been opened with a soft reset."""
    found = survey(link)
    _check_board(link, found, board)
    found.choose_backend(backend)
    wanted = library_files(found, backend) | firmware_files(found, board)
    changes = _synchronise(link, found, wanted, _read_manifest(link), Manifest(1, board, backend))
    link.has_instrument = True
    return changes


def install_library(link: Link, backend: str | None = None) -> Changes:
    """Installs the library if it is missing or stale, and checks that `backend` can run.

    Firmware that is there is renewed with it, as the two must be of one release. The back end that
    it was deployed with stays its default.
    """
    found = survey(link)
    found.choose_backend(backend)
    old = _read_manifest(link)
    if old.backend not in found.backends:  # The same flash, under another MicroPython.
        old.backend = None
    wanted = library_files(found, old.backend)
    changes = _compare(link, wanted, _inventory(link, wanted), old)
    main = link.call("files.inventory", MAIN).get(MAIN)
    link.has_instrument |= bool(main) and main[1] in old.files.get(MAIN, ())
    if not changes and not (main and main[1] == _digest(UNFINISHED_MAIN)):
        return changes
    if old.board in board_names():
        ours = firmware_files(found, old.board)
        # Training is no reason to undo an owner's changes to these two.
        held = _inventory(link, ours)
        for path in (MAIN, BOARD):
            if path not in held or not _is_ours(path, held[path][1], ours, old):
                del ours[path]
        wanted |= ours
        link.has_instrument |= MAIN in ours
    return _synchronise(link, found, wanted, old, Manifest(1, old.board, old.backend))


def _check_board(link: Link, found: Survey, board: str) -> None:
    data = board_data(board)
    if found.chip != data.CHIP:
        raise CommandError(
            f"A {data.TITLE} has an {data.CHIP.upper()}, but this is {found.machine}. "
            "Check --board."
        )
    gpios = link.call("files.count_gpios")
    if gpios != data.GPIO_COUNT:
        raise CommandError(
            f"A {data.TITLE} has {data.GPIO_COUNT} GPIOs, but this MicroPython build has {gpios}. "
            f"Check --board, or install {data.BUILD} with `memlnaut flash --board {board}`."
        )


def _synchronise(
    link: Link, found: Survey, wanted: dict[str, DeviceFile], old: Manifest, new: Manifest
) -> Changes:
    link.call("files.remove", PARTIAL_FILE)
    held = _inventory(link, wanted)
    changes = _compare(link, wanted, held, old)
    new.files = {path: [_digest(file.data)] for path, file in wanted.items()}
    if changes:
        if MAIN in wanted:  # It is out of action meanwhile, and comes back last.
            changes.unchanged -= MAIN not in changes.copy
            changes.copy = [path for path in changes.copy if path != MAIN] + [MAIN]
        _check_space(found, {path: len(wanted[path].data) for path in changes.copy}, held, changes)
        # Whichever release an interruption leaves at a path, it is still known as ours.
        both = {
            path: sorted({*old.files.get(path, ()), *new.files.get(path, ())})
            for path in old.files | new.files
        }
        link.write(MANIFEST, Manifest(1, new.board, new.backend, both).encode())
        _apply(link, wanted, changes)
    if changes or new != old:
        link.write(MANIFEST, new.encode())
    return changes


def _apply(link: Link, wanted: dict[str, DeviceFile], changes: Changes) -> None:
    if MAIN in changes.set_aside:
        link.call("files.rename", MAIN, changes.set_aside[MAIN])
    if MAIN in wanted:
        link.write(MAIN, UNFINISHED_MAIN)
    for path, kept in changes.set_aside.items():
        if path != MAIN:
            link.call("files.rename", path, kept)
    for path in changes.remove:
        link.call("files.remove", path)
        # Left empty, a folder would still hide a module of its name.
        link.call("files.remove_if_empty", path.rpartition("/")[0])
    with progress_bar("Copying", sum(len(wanted[path].data) for path in changes.copy)) as advance:
        for path in changes.copy:
            link.write(path, wanted[path].data)
            advance(len(wanted[path].data), path)


def _inventory(link: Link, wanted: dict[str, DeviceFile]) -> dict[str, tuple[int, str]]:
    """Sizes and digests, of only those places on the board that `wanted` has to do with."""
    held = {}
    for place in (*FOLDERS, MAIN, BOARD):
        if any(path == place or path.startswith(place + "/") for path in wanted):
            held.update(link.call("files.inventory", place))
    return held


def _compare(
    link: Link, wanted: dict[str, DeviceFile], held: dict[str, tuple[int, str]], old: Manifest
) -> Changes:
    changes = Changes()
    for path, file in wanted.items():
        if path in held and held[path][1] == _digest(file.data):
            changes.unchanged += 1
        else:
            changes.copy.append(path)
    foreign = [
        path
        for path in SHADOWS
        if (MAIN in wanted or path.startswith("/nisps")) and link.call("files.exists", path)
    ]
    for path, (_, digest) in held.items():
        in_the_way = path in changes.copy or _compiled_name(path) in wanted.keys() - {path}
        if in_the_way and path.endswith(".py") and not _is_ours(path, digest, wanted, old):
            foreign.append(path)
        elif path not in wanted and (in_the_way or path in old.files):
            changes.remove.append(path)
    changes.set_aside = {path: _spare_name(link, path) for path in foreign}
    return changes


def _is_ours(path: str, digest: str, wanted: dict[str, DeviceFile], old: Manifest) -> bool:
    file = wanted.get(path) or wanted[_compiled_name(path)]
    return digest in (*old.files.get(path, ()), _digest(file.source), _digest(UNFINISHED_MAIN))


def _compiled_name(path: str) -> str:
    return path[:-3] + ".mpy" if path.endswith(".py") else path


def _spare_name(link: Link, path: str) -> str:
    names = (f"{path}.bak{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not link.call("files.exists", name))


def _check_space(
    found: Survey, sizes: dict[str, int], held: dict[str, tuple[int, str]], changes: Changes
) -> None:
    def blocks(size: int) -> int:
        # littlefs keeps about two pointers in each block.
        return -(-size // (found.block_bytes - 8))

    freed = {path: blocks(size) for path, (size, _) in held.items()}
    freed.update(dict.fromkeys(changes.set_aside, 0))
    used = -sum(freed[path] for path in changes.remove)
    peak = 0
    for path, size in sizes.items():  # A new file is whole before the old one goes.
        peak = max(peak, used + blocks(size))
        used += blocks(size) - freed.get(path, 0)
    needed = (peak + SPARE_BLOCKS) * found.block_bytes
    if needed > found.free_bytes:
        raise CommandError(
            f"The board has {found.free_bytes // 1024} KB of flash free, and {needed // 1024} KB "
            "is needed. Nothing was changed."
        )


def _read_manifest(link: Link) -> Manifest:
    if not link.call("files.exists", MANIFEST):
        return Manifest()
    try:
        stored = json.loads(link.read(MANIFEST))
        files = {path: list(map(str, digests)) for path, digests in stored["files"].items()}
        return Manifest(1, stored["board"], stored["backend"], files)
    except (ValueError, KeyError, TypeError, AttributeError):
        return Manifest()  # Then nothing counts as ours, which errs on the side of keeping files.


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
