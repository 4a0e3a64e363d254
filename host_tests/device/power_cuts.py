"""Runs on real MicroPython, for test_power_cuts.py, which sets `firmware` and `board_file`.

Each action runs once while the flash logs it. Replaying part of that log onto the flash as it was
gives what a power cut would have left, and the firmware then boots from that.
"""

import os
import sys

import nisps
import vfs

BLOCK = 4096
BLOCKS = 48
ERASED = b"\xff" * BLOCK
HALTS_MS = []
LOADED = {}  # by a file's bytes, as loading is the slow part


class Flash:
    """NOR flash: an erase sets a block's bits, and programming can only clear them."""

    def __init__(self, blocks=None):
        self.blocks = list(blocks or [ERASED] * BLOCKS)
        self.log = []

    def readblocks(self, block, buffer, offset=0):
        buffer[:] = self.blocks[block][offset : offset + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        assert self.blocks[block][offset : offset + len(buffer)] == ERASED[: len(buffer)]
        self.put(block, offset, bytes(buffer))

    def ioctl(self, operation, block):
        if operation == 6:
            self.put(block, 0, ERASED)
        return {4: BLOCKS, 5: BLOCK}.get(operation, 0)

    def erased_the_root(self):
        return any(block < 2 and data == ERASED for block, _, data in self.log)

    def put(self, block, offset, data):
        old = self.blocks[block]
        self.blocks[block] = old[:offset] + data + old[offset + len(data) :]
        self.log.append((block, offset, data))


def mount(flash):
    # As the rp2 port does, except that it would format a disk that fails to mount.
    disk = vfs.VfsLfs2(flash, progsize=256)
    if "flash" in [point[1:] for _, point in vfs.mount()]:
        vfs.umount("/flash")
    vfs.mount(disk, "/flash")
    os.chdir("/flash")
    Flash.mounted = flash
    return flash


def blank():
    flash = Flash()
    vfs.VfsLfs2.mkfs(flash, progsize=256)
    return mount(flash)


class Board:
    pass


with open(globals()["board_file"]) as file:
    data = {}
    exec(file.read(), data)
Board.MAPPER, Board.TICK_CYCLES, Board.CHIP = data["MAPPER"], data["TICK_CYCLES"], data["CHIP"]
sys.modules["board"] = Board
sys.path.append(globals()["firmware"])
blank()

from memlnaut import loading, mappings, renaming  # noqa: E402
from memlnaut.notices import Notices  # noqa: E402
from memlnaut.store import Store  # noqa: E402


def booted(notices):
    store = Store(notices)
    store.recover()
    return store


def identity(mapper):
    return mapper.likes(), mapper.dislike_count, bytes(mapper.mapping.weights)


def teach(mapper, place):
    mapper.add_like([place] * mapper.inputs, [1 - place] * mapper.outputs)
    for _ in range(4):
        mapper.tick()
    return mapper


def files(folder="/flash"):
    """The name and the bytes of each."""
    found = {}
    for name, kind, *_ in os.ilistdir(folder):
        if kind == 0x4000:
            found[name] = files(f"{folder}/{name}")
        else:
            with open(f"{folder}/{name}", "rb") as file:
                found[name] = file.read()
    return found


def slots():
    found = {}
    for name in os.listdir("slots") if "slots" in os.listdir() else ():
        if name.endswith(".nisps"):
            with open("slots/" + name, "rb") as file:
                data = file.read()
            if data not in LOADED:
                LOADED[data] = identity(nisps.load("slots/" + name))
            found[name] = LOADED[data]
    return found


# Each of these sets the scene, and gives the action.


def playing(store, unsaved):
    """Slots "other" and "mine", an autosave newer than "mine", and maybe work newer than that."""
    for name, place in (("other", 0.1), ("mine", 0.3)):
        teach(store.mapper, place)
        store.save(name)
    teach(store.mapper, 0.5)
    store.autosave()
    if unsaved:
        teach(store.mapper, 0.7)


def first_autosave(store):
    teach(store.mapper, 0.5)
    return store.autosave


def autosave(store):
    playing(store, True)
    return store.autosave


def autosave_that_rewrites_the_folder(store):
    """Every few saves, the root folder's log is full, and littlefs erases and compacts it."""
    playing(store, True)
    flash = Flash.mounted
    while True:
        probe = mount(Flash(flash.blocks))
        nisps.save("autosave.nisps", store.mapper)
        mount(flash)
        if probe.erased_the_root():
            return store.autosave
        with open("padding", "w") as file:
            file.write("x")


def save_to_a_new_slot(store):
    playing(store, True)
    return lambda: store.save("new")


def save_over_the_slot(store):
    playing(store, True)
    return lambda: store.save("mine")


def load_another_slot(store):
    playing(store, False)
    return lambda: loading.load(store, "other")


def push(store):
    playing(store, False)
    nisps.save("upload", teach(mappings.fit(mappings.fresh({}, 9)), 0.9))
    return lambda: loading.install(store, "upload", "pushed", False)


def start_afresh(store):
    playing(store, False)
    return lambda: loading.start_afresh(store, (None, None, None))


def delete_the_slot(store):
    playing(store, True)
    return lambda: store.delete("mine")


def rename_the_slot(store):
    """The journal adds to the slot itself."""
    playing(store, False)
    store.save("mine")
    teach(store.mapper, 0.9)
    write_journal(store)
    return lambda: renaming.rename(store, "mine", "renamed")


def library_save(store):
    playing(store, True)
    return lambda: nisps.save("autosave.nisps", store.mapper)


def write_journal(store):
    while store.journal.is_behind(store.mapper):
        logged = len(Flash.mounted.log)
        store.write_journal()
        operations = [data for _, _, data in Flash.mounted.log[logged:]]
        erases = operations.count(ERASED)
        pages = sum(len(data) // 256 for data in operations if data != ERASED)
        HALTS_MS.append(45 * erases + 0.4 * pages)


def first_gesture(store):
    teach(store.mapper, 0.5)
    return lambda: write_journal(store)


def another_gesture(store):
    playing(store, True)
    write_journal(store)
    store.mapper.dislike()
    teach(store.mapper, 0.9)
    return lambda: write_journal(store)


def new_field(store):
    playing(store, False)
    store.mapper.randomise()
    write_journal(store)
    store.mapper.randomise()
    return lambda: write_journal(store)


def autosave_over_a_journal(store):
    another_gesture(store)()
    teach(store.mapper, 0.2)
    return store.autosave


def save_that_drops_likes(store):
    playing(store, False)
    store.mapper.forget()
    teach(store.mapper, 0.9)
    return lambda: store.save("mine")


def halts_of_a_long_performance(gestures):
    """What each write would halt a board for, with 45 ms an erase and 0.4 ms a page."""
    mount(Flash(blank().blocks))
    store = booted(Notices())
    mapper = store.mapper
    for gesture in range(gestures):
        if gesture % 10 == 9:
            mapper.randomise()
        else:
            mapper.move([gesture % 11 / 10, gesture // 11 % 11 / 10, 0.5])
            mapper.like()
        write_journal(store)
    assert "autosave.nisps" not in os.listdir()
    assert identity(booted(Notices()).mapper) == identity(mapper)
    return HALTS_MS


def careless_save(store):
    playing(store, True)
    nisps.save("copy", store.mapper)

    def save():
        with open("copy", "rb") as source, open("autosave.nisps", "wb") as target:
            while part := source.read(BLOCK):
                target.write(part)
                target.flush()

    return save


def use_up_space(spare):
    """Leaves `spare` blocks free."""
    for index in range(BLOCKS):
        try:
            with open(f"filler{index}", "wb") as file:
                file.write(bytes(BLOCK))
        except OSError:
            break
    for name in range(index - spare, index):
        os.remove(f"filler{name}")


def trial(scene, spare=None):
    flash = blank()
    store = booted(Notices())
    action = scene(store)
    if spare is not None:
        use_up_space(spare)
    old, old_slots, played = identity(booted(Notices()).mapper), slots(), identity(store.mapper)
    replay, flash.log, worked = Flash(flash.blocks), [], True
    try:
        action()
    except OSError:
        worked = False
        store.recover()  # as the instrument's next tick does
    new = identity(store.mapper)
    assert flash.erased_the_root() or scene is not autosave_that_rewrites_the_folder
    assert worked or new == played, "a failed action changed what is playing"
    assert not [name for name in os.listdir() if name.endswith(".nisps.tmp")]

    last_boot = [None, None]

    def boot(blocks):
        mount(Flash(blocks))
        found = files()
        if found != last_boot[0]:  # most cuts leave the same files, and booting is the slow part
            notices = Notices()
            mapper = booted(notices).mapper
            last_boot[:] = found, (notices, mapper, identity(mapper), slots())
        notices, mapper, now, kept = last_boot[1]
        for name, was in old_slots.items():
            if scene in (save_that_drops_likes, rename_the_slot) and was in kept.values():
                continue
            if kept.get(name) != was and not (name == "mine.nisps" and scene in REPLACE_MINE):
                return f"{name} is lost"
        if new != played and played != now and played not in kept.values():
            return "unsaved work is lost"
        if spare is None:
            nisps.save("autosave.nisps", mapper)  # over whatever the cut left
        return "; ".join(notices.all) or (
            "old" if now == old else "new" if now == new else "neither"
        )

    outcomes = [boot(replay.blocks)]
    for block, offset, data in flash.log:
        for size in (len(data) // 2, len(data)):  # In the middle of the operation, and after it.
            replay.put(block, offset, data[:size])
            outcomes.append(boot(replay.blocks))
    return {"worked": worked, "outcomes": outcomes}


REPLACE_MINE = (save_over_the_slot, delete_the_slot)


def cut_everywhere(scene):
    report = trial(scene)
    assert report["worked"]
    return report["outcomes"]


def fill_up(scene):
    """Trials with no block free, then one, and so on until the action has room."""
    reports = [trial(scene, 0)]
    while not reports[-1]["worked"]:
        reports.append(trial(scene, len(reports)))
    return reports
