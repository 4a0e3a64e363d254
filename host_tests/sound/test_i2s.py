"""The PIO programs, tick by tick in rp2040-pio-emulator, against the I2S bus specification."""

from collections import deque

import numpy as np
import pytest
from memlnaut_tools.virtual.stage import Stage
from pioemu import State, clock_cycles_reached, emulate

WORDS = [0x80000001, 0x7FFFFFFE, 0x12345678, 0xFEDCBA98, 0, 0xFFFFFFFF, 0xA5A5A5A5, 0x00000100]


class Converter:
    """The other end. A word starts one clock after WS changes, highest bit first, and is the left
    one if WS is low. Bits are read as SCK rises, and written as it falls."""

    def __init__(self, to_send):
        self.heard, self.data = {0: [], 1: []}, 0
        self._to_send, self._sending = {side: deque(to_send[side::2]) for side in (0, 1)}, deque()
        self._clock, self._select, self._bits = 1, None, None

    def sees(self, clock, select, data):
        if clock > self._clock:
            if self._bits is not None:
                self._bits.append(data)
            if self._select not in (None, select):
                if self._bits is not None:
                    self.heard[self._select].append("".join(map(str, self._bits)))
                word = self._to_send[select].popleft() if self._to_send[select] else 0
                self._bits, self._sending = [], deque(map(int, f"{word:032b}"))
            self._select = select
        elif clock < self._clock:
            self.data = self._sending.popleft() if self._sending else 0
        self._clock = clock


def run(machine, words, ticks, source=lambda: 0):
    """The pins at each tick, as the firmware set the machine up, and then what it received."""
    options, pins, received = machine.program.options, machine.pins, []

    def read_pins(_: State):
        return source()

    start = State(transmit_fifo=deque(words), pin_directions=~1 & 0xFFFFFFFF)
    for before, after in emulate(
        machine.program.words,
        stop_when=clock_cycles_reached(ticks),
        initial_state=start,
        input_source=read_pins,
        auto_pull=options.get("autopull", False),
        auto_push=options.get("autopush", False),
        shift_isr_right=False,
        shift_osr_right=False,
        out_base=pins.get("out_base", 0),
        out_count=1,
        set_base=pins.get("set_base", 0),
        set_count=1,
        side_set_base=pins.get("sideset_base", 0),
        side_set_count=len(options.get("sideset_init", ())),
    ):
        for _ in range(after.clock - before.clock):
            yield after.pin_values, received
        while after.receive_fifo:
            received.append(after.receive_fifo.popleft())


def rising(levels):
    return np.flatnonzero(np.diff(levels) > 0)


def test_the_samples_go_both_ways_with_a_master_clock_of_256_frames(stage):
    frames, master = (
        stage.audio.pio.driving("out_base", 6),
        stage.audio.pio.driving("set_base", 10),
    )
    assert frames.pins == {"out_base": 6, "in_base": 7, "sideset_base": 8}
    coming = WORDS[::-1]
    converter, trace = Converter(coming), []
    # The emulator reads IN from pin 0, as it has no in_base.
    for pins, received in run(frames, [0, 0, *WORDS, 0, 0, 0], 1400, lambda: converter.data):  # noqa: B007
        trace.append([pins >> 8 & 1, pins >> 9 & 1, pins >> 6 & 1])
        converter.sees(*trace[-1])
    assert converter.heard[0][:4] == [f"{word:032b}" for word in WORDS[::2]]
    assert converter.heard[1][1:5] == [f"{word:032b}" for word in WORDS[1::2]]
    assert (received[2:10:2], received[1:9:2]) == (coming[::2], coming[1::2])

    clock, select, data = np.array(trace)[8:].T
    assert set(np.diff(rising(clock))) == {4} and clock[:1024].mean() == 0.5
    assert set(np.diff(rising(select))) == {256} and select[:1024].mean() == 0.5
    for line in (select, data):
        assert (np.diff(clock)[np.diff(line) != 0] == -1).all()

    toggles = [pins >> 10 & 1 for pins, _ in run(master, [], 100)]
    (period,) = set(np.diff(rising(toggles)))
    assert master.divider % 1 == frames.divider % 1 == 0  # and so neither jitters
    assert 256 * frames.divider == 256 * period * master.divider == 3072


def test_with_no_input_it_never_stalls_for_want_of_a_reader(tmp_path):
    stage = Stage(tmp_path, "pico2")
    stage.choose("fm")
    frames, converter = stage.audio.pio.driving("out_base", 18), Converter([])
    for pins, received in run(frames, [0, 0, *WORDS, 0, 0, 0], 1400):
        converter.sees(pins >> 20 & 1, pins >> 21 & 1, pins >> 18 & 1)
        assert not received
    assert [int(word, 2) for word in converter.heard[0][:4]] == WORDS[::2]
    assert len(stage.audio.pio.machines) == 1


@pytest.mark.parametrize("mhz", [125, 200, 250])
def test_another_system_clock_gives_the_same_rate(tmp_path, mhz):
    (tmp_path / "boot.py").write_text(f"import machine; machine.freq({mhz}_000_000)")
    stage = Stage(tmp_path)
    assert stage.audio.rate == 48_828.125 and stage.record(0.3).any()
