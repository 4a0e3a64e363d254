# Runs on unix MicroPython before its prompt, in place of a board's own start-up. See pty_board.
import builtins
import os
import random
import sys

import vfs

BLOCK = 4096
MS_PER_PRINT = 10


def blocks_used(folder):
    used = 2
    for name, kind, *_ in os.ilistdir(folder):
        path = folder + name
        used += blocks_used(path + "/") if kind == 0x4000 else -(-os.stat(path)[6] // BLOCK)
    return used


class BoardOs:
    def __init__(self, machine, blocks):
        self._blocks = blocks
        if machine:
            self.uname = lambda: type("uname", (), {"machine": machine})

    def statvfs(self, _):
        free = max(0, self._blocks - blocks_used("/"))
        return (BLOCK, BLOCK, self._blocks, free, free, 0, 0, 0, 0, 255)

    def urandom(self, size):
        return bytes([random.getrandbits(8) for _ in range(size)])

    def __getattr__(self, name):
        return getattr(os, name)


def fit_chip(tools, build):
    import micropython

    # The packages' own __init__ files are for CPython.
    for name in ("memlnaut_tools", "memlnaut_tools.virtual"):
        sys.modules[name] = type(name, (), {"__path__": tools + "/" + name.replace(".", "/")})
    from memlnaut_tools.virtual.chip import Chip

    chip = Chip(build)
    for pin in range(chip.build.first_adc, chip.build.gpio_count):
        chip.gpio.turn(pin, 2048)  # Unwired, they would wander.
    members = {name: staticmethod(getattr(micropython, name)) for name in dir(micropython)[2:]}
    members["schedule"] = staticmethod(chip.clock.schedule)
    sys.modules.update(
        machine=chip.machine, time=chip.time, micropython=type("micropython", (), members)
    )
    plain_print = print

    # Unix runs no timers while it waits at the prompt, so time passes when the board speaks.
    def print_slowly(*values, **options):
        plain_print(*values, **options)
        chip.time.sleep_ms(MS_PER_PRINT)

    builtins.print = print_slowly
    return chip.build.machine


def start(root, tools, build, blocks, run_main):
    machine = build and fit_chip(tools, build)
    random.seed(1)  # so that `new()` draws the same weights in each run of a test
    sys.modules["os"] = BoardOs(machine, blocks)
    os.chdir(root)
    flash = vfs.VfsPosix(root)
    vfs.umount("/")
    vfs.mount(flash, "/")
    os.chdir("/")
    sys.path[:] = ["", ".frozen", "/lib"]
    if run_main and "main.py" in os.listdir("/"):
        with open("/main.py") as file:
            source = file.read()
        exec(source, main)  # noqa: F821
