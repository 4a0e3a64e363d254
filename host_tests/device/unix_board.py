"""Runs on real MicroPython: puts the fake chip in place, then answers unix_board.py."""

import json
import os
import random
import sys

import micropython
import vfs


class Module:
    def __init__(self, members):
        for name, value in members.items():
            if not name.startswith("__"):
                setattr(self, name, value)


class Wire:
    """Writes what the MIDI socket sends to a file, without allocating."""

    def __init__(self, path):
        self.file = open(path, "ab")
        self.buffer = bytearray(256)
        self.count = 0

    def hear(self, byte, time_us):
        self.buffer[self.count] = byte
        self.count += 1
        if self.count == len(self.buffer):
            self.flush()

    def flush(self):
        self.file.write(self.buffer, self.count)
        self.count = 0


def assemble(settings):
    sys.path[:] = [settings["virtual"]]
    from chip import Chip
    from panel import Panel

    data = {}
    with open(settings["board"]) as file:
        exec(file.read(), data)
    board = Module(data)
    chip = Chip(board.BUILD, settings["start_ms"])
    chip.clock.host.report = sys.print_exception
    panel, wire = Panel(chip, board), Wire(settings["wire"])
    panel.listen_to_midi(wire.hear)

    scheduling = Module({name: getattr(micropython, name) for name in dir(micropython)})
    scheduling.schedule = chip.clock.schedule
    sys.modules.update(board=board, machine=chip.machine, time=chip.time, micropython=scheduling)

    folders = [vfs.VfsPosix(path) for path in settings["code"]]
    flash = vfs.VfsPosix(settings["flash"])
    vfs.umount("/")
    vfs.mount(flash, "/")
    sys.path[:] = [f"/code{index}" for index in range(len(folders))]
    for index, folder in enumerate(folders):
        vfs.mount(folder, sys.path[index], readonly=True)
    os.chdir("/")
    random.seed(1)  # so that `new()` draws the same weights in each run of a test
    seeded = sys.modules["os"] = Module({name: getattr(os, name) for name in dir(os)})
    seeded.urandom = lambda size: bytes([random.getrandbits(8) for _ in range(size)])
    return {"__name__": "__main__", "chip": chip, "panel": panel}, wire


def serve(namespace, wire):
    while line := sys.stdin.readline():
        verb, source = json.loads(line)
        try:
            reply = "done", (exec if verb == "exec" else eval)(source, namespace)
        except SystemExit:
            reply = "reset", None
        except Exception as error:
            micropython.heap_lock()
            while micropython.heap_unlock():
                pass
            sys.print_exception(error)
            reply = "failed", None
        wire.flush()
        print("\x1e" + json.dumps(reply))


serve(*assemble(json.loads(sys.stdin.readline())))
