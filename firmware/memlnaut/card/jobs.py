"""What is done with the card. Each job is a generator that yields often, so that play can go on,
and ends with its result. docs/file-format.md gives a backup's layout."""

import json
import os

from micropython import const
from nisps import DamagedFile, load, save

from .. import flash, listing, loading, parts, rig_checks, slots
from ..settings import Settings, whole_number
from ..songs import Songs
from ..ticker import between_ticks
from . import cpp_model, explained, names_in, open_card

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    from ..store import Store

    Job = Generator[None, None, Any]

_BACKUPS = "/memlnaut-backups"
_CONTENTS = "/contents.txt"
_ENOENT = const(2)
_EINVAL = const(22)
_CHUNK = const(512)
_LONGEST_LINE = const(32_768)
_MOST_MODELS = const(200)


def list_models() -> "Job":
    disk = yield from open_card()
    found: list[str] = []
    try:
        for folder in [""] + names_in(disk, "/", True):
            for name in names_in(disk, "/" + folder, False):
                if name.lower().endswith(".bin") and len(found) < _MOST_MODELS:
                    found.append(f"{folder}/{name[:-4]}".lstrip("/"))
            yield
    except OSError as error:
        raise explained(error)
    return found


def load_model(
    store: "Store", model: str, slot: str | None = None, replace: bool = False
) -> "Job":
    if not isinstance(model, str):
        raise ValueError(f'A model goes by its name in card(), such as "tr8s/1", not {model!r}')
    model = (model[:-4] if model.lower().endswith(".bin") else model).lstrip("/")
    if slot is None:
        slot = model.replace("/", " ")[-28:].strip()
        if not replace and flash.exists(slots.path_of(slot)):
            slot = _beside(slot)
    slots.path_of(slot)
    disk = yield from open_card()
    try:
        with disk.open(f"/{model}.bin", "rb") as file:
            net = cpp_model.read(file)
    except ValueError as error:
        raise ValueError(f"Cannot play {model!r}: {error}")
    except OSError as error:
        if error.args[0] in (_ENOENT, _EINVAL):
            raise ValueError(f"The card has no model {model!r}: card() lists them")
        raise explained(error)
    yield
    try:
        _on_flash(save, flash.UPLOAD, net)
        net = None  # type: ignore[assignment]
        rescued = between_ticks(loading.install, store, flash.UPLOAD, slot, replace)
    finally:
        flash.remove(flash.UPLOAD)
    return f"loaded {slot!r}" + (
        f"; your unsaved work is in the copy {rescued!r}" if rescued else ""
    )


def back_up(store: "Store") -> "Job":
    disk = yield from open_card()
    between_ticks(store.rescue)
    try:
        if _BACKUPS[1:] not in [name.lower() for name in names_in(disk, "/", True)]:
            disk.mkdir(_BACKUPS)
        number = max([0] + _numbers(disk)) + 1
        folder, count = f"{_BACKUPS}/{number}", 0
        disk.mkdir(folder)
        with disk.open(folder + "/contents.tmp", "wb") as contents:
            _add_line(contents, dict(Songs().stored(), rig=store.settings.rig))
            for name in listing.names(listing.ALL):
                count += 1
                path = slots.path_of(name)
                # The number keeps "Pad" from "pad", which FAT takes for one name.
                file = (
                    f"{count}-{path[len(flash.SLOTS) + 1 : -len(slots.SUFFIX)][:40]}{slots.SUFFIX}"
                )
                yield from _copy(path, disk, f"{folder}/{file}")
                _add_line(contents, [name, file])
            for name in parts.names():  # after the songs, as one that no song names may be swept
                yield from _copy(parts.path_of(name), disk, f"{folder}/{name}")
                _add_line(contents, [None, name])
            for name in os.listdir(flash.ENGINES) if flash.exists(flash.ENGINES) else ():
                yield from _copy(f"{flash.ENGINES}/{name}", disk, f"{folder}/{name}")
                _add_line(contents, [False, name])
        disk.rename(folder + "/contents.tmp", folder + _CONTENTS)  # only now is it a backup
    except OSError as error:
        raise OSError(f"No backup was made. {explained(error)}")
    return f"Backup {number} has {count} songs and copies, all read back"


def restore(store: "Store", number: int | None = None) -> "Job":
    """Nothing is lost: a slot that differs from the backup's becomes a copy."""
    disk = yield from open_card()
    restored, kept, damaged = 0, 0, []
    try:
        whole = [
            n for n in _numbers(disk) if _CONTENTS[1:] in names_in(disk, f"{_BACKUPS}/{n}", False)
        ]
        if not whole:
            raise ValueError("The card has no backup")
        number = max(whole) if number is None else whole_number("A backup", number, 1, max(whole))
        if number not in whole:
            raise ValueError(f"The card has the backups {whole}, and no {number}")
        folder, saved = f"{_BACKUPS}/{number}", Songs()
        with disk.open(folder + _CONTENTS, "rb") as contents:
            opening = json.loads(contents.readline(_LONGEST_LINE))
            saved.take(opening)
            rig_checks.check(opening.get("rig"))
            while line := contents.readline(_LONGEST_LINE).strip():
                name, file = json.loads(line)
                if name is None:
                    if not (yield from _restore_part(disk, folder, file)):
                        damaged.append(file)
                elif not (yield from _fetch(disk, f"{folder}/{file}")) or not _is_whole():
                    damaged.append(name or file)
                elif name is False:
                    _on_flash(_restore_engine, file)
                elif not _same(flash.UPLOAD, slots.path_of(name)):
                    kept += bool(_on_flash(store.adopt, flash.UPLOAD, name))
                    restored += 1
        between_ticks(_restore_set_list, store, saved, opening["rig"])
    except OSError as error:
        raise OSError(f"Only {restored} songs were restored. {explained(error)}")
    except (ValueError, TypeError) as error:
        raise ValueError(f"Cannot restore: {error}")
    finally:
        flash.remove(flash.UPLOAD)
    told = f"{restored} songs and copies are back from backup {number}"
    told += f"; {kept} that they replaced are among the copies" if kept else ""
    return told + (f"; these are damaged or missing on the card: {damaged}" if damaged else "")


def _restore_set_list(store: "Store", saved: Songs, rig: "dict[str, Any]") -> None:
    """What the board has of its own stays."""
    songs = Songs()
    for name, program in saved.programs.items():
        if name not in songs.programs and songs.owner(program) is None:
            songs.give_program(name, program)
    songs.order = songs.order or saved.order
    songs.write(store)
    if store.settings.rig == Settings().rig:
        if "rig" in store.mapper.metadata:
            store.set(rig=rig)
        else:
            store.take_rig(rig)


def _fetch(disk: "Any", path: str) -> "Job":
    """Whether it is on the card."""
    try:
        source = disk.open(path, "rb")
    except OSError as error:
        if error.args[0] == _ENOENT:
            return False
        raise
    with source, _on_flash(open, flash.UPLOAD, "wb") as target:
        while chunk := source.read(_CHUNK):
            _on_flash(target.write, chunk)
            yield
    return True


def _restore_part(disk: "Any", folder: str, name: str) -> "Job":
    if flash.exists(parts.path_of(name)) and name.endswith(parts.LEARNT):
        return True
    if not (yield from _fetch(disk, f"{folder}/{name}")):
        return False
    try:
        _on_flash(parts.take_in, flash.UPLOAD, name)
    except ValueError:
        return False
    return True


def _restore_engine(file: str) -> None:
    """One that the board has of that name stays."""
    path = f"{flash.ENGINES}/{file.rpartition('/')[2]}"
    if not flash.exists(path):
        flash.make_folder(flash.ENGINES)
        os.rename(flash.UPLOAD, path)


def _is_whole() -> bool:
    try:
        load(flash.UPLOAD, unpack=lambda header, _: None)
    except DamagedFile:
        return False
    return True


def _on_flash(action: "Any", *arguments: object) -> "Any":
    try:
        return between_ticks(action, *arguments)
    except OSError as error:
        raise OSError("Cannot save to the board: " + flash.explain(error))


def _same(path: str, other: str) -> bool:
    if not flash.exists(other):
        return False
    with open(path, "rb") as first, open(other, "rb") as second:
        while (chunk := first.read(_CHUNK)) == second.read(_CHUNK):
            if not chunk:
                return True
    return False


def _copy(path: str, disk: "Any", to: str) -> "Job":
    with open(path, "rb") as source, disk.open(to, "wb") as target:
        while chunk := source.read(_CHUNK):
            target.write(chunk)
            yield


def _numbers(disk: "Any") -> list[int]:
    if _BACKUPS[1:] not in [name.lower() for name in names_in(disk, "/", True)]:
        return []
    return sorted([int(name) for name in names_in(disk, _BACKUPS, True) if name.isdigit()])


def _add_line(file: "Any", value: object) -> None:
    file.write(json.dumps(value).encode() + b"\n")


def _beside(name: str) -> str:
    number = 2
    while flash.exists(slots.path_of(f"{name}-{number}")):
        number += 1
    return f"{name}-{number}"
