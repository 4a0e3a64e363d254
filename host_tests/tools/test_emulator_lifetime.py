"""What would crash the interpreter, so it runs in one of its own."""

import subprocess
import sys

CORES = """
import gc, struct
from memlnaut_tools.arm.cpu import CODE, RAM, Cpu
from memlnaut_tools.arm.second_core import SecondCore

def second_core(first):  # push {lr}; str r0, [r0]; yield; cpsid i; and back to the store
    return SecondCore(first, struct.pack("<5H", 0xB500, 0x6000, 0xBF10, 0xB672, 0xE7FB), RAM, int)
"""
JOBS = """
def job(run):
    try:
        yield
    finally:
        print("closing")
        run()

def board_with_jobs():
    first = Cpu("rp2350")
    first.code[4:6] = struct.pack("<H", 0x4770)  # bx lr
    runs = lambda: first.call(CODE + 4, RAM), second_core(first).run
    first.jobs = list(map(job, runs))
    for run, begun in zip(runs, first.jobs):
        run()
        next(begun)
    return first

board_with_jobs()
gc.collect()
print("collected")
left_at_exit = board_with_jobs()
"""


def printed_by(script):
    done = subprocess.run([sys.executable, "-c", CORES + script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_a_second_core_keeps_the_memory_of_the_first():
    printed_by("core = second_core(Cpu('rp2350')); gc.collect(); core.run()")


def test_a_discarded_boards_jobs_end_without_its_cores():
    assert printed_by(JOBS) == ["closing"] * 2 + ["collected"] + ["closing"] * 2
