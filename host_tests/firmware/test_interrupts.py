"""Ctrl-C, injected at each line of the firmware and the library that a tick or a save runs."""

import itertools
import shutil
import sys
from functools import partial
from linecache import getline

import pytest
from firmware_bench import Bench, booted
from memlnaut_tools.paths import FIRMWARE, LIB


class Saboteur:
    """Raises KeyboardInterrupt on first reaching a line that it has not yet raised at."""

    def __init__(self, *folders):
        self.lines = set()
        self._folders = tuple(map(str, folders))

    def run(self, action):
        """Returns whether it struck."""
        before, previous = len(self.lines), sys.gettrace()
        sys.settrace(self._on_call)
        try:
            # A generator has its own exception state, which a strike in a handler leaves stale.
            list(action() for _ in range(1))
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(previous)
        return len(self.lines) > before

    def files(self):
        return {file.rpartition("/")[2] for file, _ in self.lines}

    def _on_call(self, frame, event, argument):
        return self._on_line if frame.f_code.co_filename.startswith(self._folders) else None

    def _on_line(self, frame, event, argument):
        line = frame.f_code.co_filename, frame.f_lineno
        # `try:` is no code of its own, and MicroPython takes Ctrl-C only at a branch.
        if event == "line" and line not in self.lines and getline(*line).strip() != "try:":
            self.lines.add(line)
            raise KeyboardInterrupt  # this also ends the tracing
        return self._on_line


@pytest.mark.long
def test_ctrl_c_at_each_line_of_a_tick(tmp_path):
    bench, saboteur = booted("memlnaut", tmp_path), Saboteur(FIRMWARE, LIB)
    panel, mapper, steps = bench.panel, bench.instrument.mapper, itertools.count()
    bench.execute("pedal(True); smoothing(0.3)")

    def play():
        """One tick, with everything moving."""
        step = next(steps) // 2
        panel.joystick(step % 7 / 7, step % 5 / 5, step % 3 / 3)
        panel.knob("noise", step % 2 / 4)
        panel.midi_in([0xB0, 6, 73])
        struck = saboteur.run(lambda: bench.run_ms(5))
        assert all(0 <= value <= 1 for value in mapper.output)
        return struck

    for switch in ("like", "dislike", "hold", "jolt", "randomise", "explore", "undo"):
        strikes = 1
        while strikes:
            strikes = 0
            for throw in (panel.press, panel.release):
                throw(switch)
                strikes += sum(play() for _ in range(11))
    assert saboteur.files() >= {"controls.py", "midi.py", "midi_in.py", "scene.py"}
    print(len(saboteur.lines), "interruptions")

    assert bench.chip.clock.errors == 0  # none got out of the tick, to be printed
    assert bench.instrument.notices.faults == bench.synth.malformed == 0
    bench.run_ms(300)
    bench.execute("cancel(); noise(0); forget(); move(0.3, 0.3, 0.3); like([0.2, 0.8] * 8)")
    bench.settle()
    assert bench.synth.sound() == pytest.approx([25, 102] * 8, abs=2)


@pytest.mark.long
def test_ctrl_c_at_each_line_of_saving(tmp_path):
    """The slot has one like, the autosave file two, and the mapping that is playing three."""
    start, folder = tmp_path / "start", tmp_path / "flash"
    bench = Bench("pico2", folder)
    bench.runtime.modules["board"].MAPPER.update(outputs=1, hidden=(2,), capacity=4)
    host = bench.part("host")
    bench.execute("from memlnaut.commands import *; from memlnaut.host import save_work")
    bench.execute("move(0, 0); like(); save('one'); move(0, 1); like(); stop()")
    shutil.copytree(folder, start)

    def like_counts():
        load = bench.runtime.import_module("nisps").load
        found = folder.rglob("*.nisps")
        return {path.stem: load(str(path.relative_to(folder))).like_count for path in found}

    saboteur = Saboteur(FIRMWARE, LIB / "nisps/storage.py", LIB / "nisps/mapper/saved.py")
    strikes = 0
    for action in ("save_work()", "save('one')", "save('two')", "load('one')", "forget()"):
        # The order of the store's steps differs, so its lines are tried again for each action.
        saboteur.lines = {line for line in saboteur.lines if not line[0].endswith("store.py")}
        struck = True
        while struck:
            host.pause(free=True)
            shutil.rmtree(folder)
            shutil.copytree(start, folder)
            bench.like_at(1, 1)
            bench.instrument.ticker.stop()  # ticks have their own test
            struck = saboteur.run(partial(bench.execute, action))
            strikes += struck

            saved, playing = like_counts(), bench.likes()
            assert saved["one"] in ((1, 3) if action == "save('one')" else (1,))
            assert max(saved.values()) >= 2
            assert len(playing) == 3 or 3 in saved.values()
            host.resume()
            bench.run_ms(10)
            assert bench.instrument.notices.all == []

            # The next boot plays what is playing now, once there has been an autosave.
            host.pause(free=True)
            assert bench.likes() == playing
            assert bench.instrument.notices.all == []
    assert saboteur.files() >= {"store.py", "settings.py", "storage.py", "saved.py"}
    print(strikes, "interruptions")
