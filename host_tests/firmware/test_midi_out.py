from array import array
from collections import Counter

import pytest
from firmware_bench import Bench


class Wire:
    def __init__(self, folder, outputs):
        self.bench = Bench("pico2", folder)
        self.synth = self.bench.synth
        self.routes = self.bench.part("settings").Routes()
        self.uart = self.bench.part("midi").open_uart(self.bench.data.MIDI, 31250)
        self.out = self.bench.part("midi").MidiOut(self.uart, self.routes)
        self.levels = array("i", [0] * outputs)

    def tick(self, count=1):
        for _ in range(count):
            self.out.send(self.levels)
            self.bench.run_ms(5)

    def set_all(self, value):
        self.levels[:] = array("i", [value * 65535 // 127] * len(self.levels))


def test_values_are_rounded_and_sent_only_on_change(tmp_path):
    wire = Wire(tmp_path, 4)
    wire.levels[:] = array("i", [0, 257, 259, 65535])
    wire.tick(3)
    assert wire.synth.controls == {(1, 14): 0, (1, 15): 0, (1, 16): 1, (1, 17): 127}
    wire.levels[2] = 300
    wire.tick(3)
    assert len(wire.synth.messages) == 4


def test_each_output_has_its_own_channel_controller_and_range(tmp_path):
    wire = Wire(tmp_path, 3)
    wire.routes.set(0, 10, 74, 20, 40)
    wire.routes.set(1, 16, 1, 100, 0)
    wire.routes.set(2, 1, None, 0, 127)
    wire.levels[:] = array("i", [16384] * 3)
    wire.tick(2)
    assert wire.synth.controls == {(10, 74): 25, (16, 1): 75}


def test_a_new_route_is_sent_although_the_value_is_the_same(tmp_path):
    wire = Wire(tmp_path, 1)
    wire.tick()
    wire.routes.set(0, 2, 74, 0, 127)
    wire.tick()
    assert (2, 74) in wire.synth.controls


def test_too_much_for_the_wire_starves_no_output_and_builds_no_queue(tmp_path):
    wire = Wire(tmp_path, 83)
    for tick in range(400):
        wire.set_all(tick % 128)
        wire.tick()
        assert wire.bench.chip.uarts[1].sending.count <= 8
    turns = Counter(message.control for message in wire.synth.messages)
    assert len(turns) == 83
    assert max(turns.values()) - min(turns.values()) <= 1
    assert 2 * len(wire.synth.messages) > 0.9 * 2 * 3125  # the wire is kept busy

    wire.set_all(99)
    wire.tick(13)
    assert wire.synth.sound() == [99] * 83
    assert wire.synth.malformed == 0


def test_short_and_refused_writes_lose_nothing(tmp_path):
    wire = Wire(tmp_path, 8)
    write, allowed = wire.uart.write, iter([1, 0, 3, 2, 0, 0, 5, 1] * 30)

    def grudging(data, offset, size):
        size = min(size, next(allowed))
        return write(data, offset, size) if size else None

    wire.uart.write = grudging
    for value in range(50):
        wire.set_all(value)
        wire.tick()
    wire.tick(40)
    assert wire.synth.sound() == [49] * 8
    assert wire.synth.malformed == 0


def test_default_controllers_are_distinct_and_harmless(tmp_path):
    routes = Wire(tmp_path, 1).routes
    controllers = [routes.get(index)[1] for index in range(83)]
    bank_volume_and_data = {0, 32, 7, 39, 11, 43, 6, 38, *range(96, 102)}
    pedals_and_modes = {*range(64, 70), *range(120, 128)}
    own_inputs = set(range(1, 9))
    assert len(set(controllers) - {None}) == 83
    assert not set(controllers) & (bank_volume_and_data | pedals_and_modes | own_inputs)


@pytest.mark.parametrize(
    "route", [(0, 1, 0, 127), (17, 1, 0, 127), (1, 120, 0, 127), (1, 1, -1, 127), (1, 1, 0, 1.0)]
)
def test_a_bad_route_changes_nothing(tmp_path, route):
    routes = Wire(tmp_path, 1).routes
    with pytest.raises(ValueError, match="whole number from"):
        routes.set(0, *route)
    assert routes.get(0) == (1, 14, 0, 127)
