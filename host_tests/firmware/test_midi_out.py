import math
from array import array
from collections import Counter

import pytest
from firmware_bench import Bench
from memlnaut_tools.shim import firmware


class Wire:
    def __init__(self, folder, outputs):
        self.bench = Bench("pico2", folder)
        self.synth = self.bench.synth
        self.rigs, self.stored = (
            self.bench.part("rigs"),
            self.bench.part("settings").Settings().rig,
        )
        self.port = self.bench.part("midi").DinPort(self.bench.data.MIDI)
        self.uart = self.port.uart
        self.levels = array("i", [0] * outputs)
        self.route(1)

    def route(self, output, **route):
        self.stored["routes"][str(output)] = route
        self.bench.part("rig_checks").check(self.stored)
        self.routes = self.bench.part("rig_building").routes_of(self.stored, len(self.levels))
        self.port.attach(self.routes)

    def tick(self, count=1):
        for _ in range(count):
            self.routes.shape(self.levels)
            self.port.send()
            self.bench.run_ms(5)

    def play(self, *levels):
        """The value of the first output's last message, at each level in turn."""
        heard = []
        for level in levels:
            self.levels[0] = round(level * 65535)
            self.tick(2)
            heard.append(self.synth.messages[-1].value)
        return heard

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
    wire.route(1, channel=10, cc=74, low=20, high=40)
    wire.route(2, channel=16, cc=1, low=100, high=0)
    wire.route(3, cc=None)
    wire.levels[:] = array("i", [16384] * 3)
    wire.tick(2)
    assert wire.synth.controls == {(10, 74): 25, (16, 1): 75}


def test_a_new_route_is_sent_although_the_value_is_the_same(tmp_path):
    wire = Wire(tmp_path, 1)
    wire.tick()
    wire.route(1, channel=2, cc=74)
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
    wire = Wire(tmp_path, 1)
    controllers = [wire.rigs.route_of(wire.stored, index)["cc"] for index in range(83)]
    bank_volume_and_data = {0, 32, 7, 39, 11, 43, 6, 38, *range(96, 102)}
    pedals_and_modes = {*range(64, 70), *range(120, 128)}
    own_inputs = set(range(1, 9))
    assert len(set(controllers) - {None}) == 83
    assert not set(controllers) & (bank_volume_and_data | pedals_and_modes | own_inputs)


CURVES = {
    "exp": lambda x: math.expm1(x) / (math.e - 1),
    "log": lambda x: math.log1p((math.e - 1) * x),
    "square": lambda x: x**2,
    "sqrt": math.sqrt,
    "cube": lambda x: x**3,
    "s": lambda x: (1 / (1 + math.exp(3 - 6 * x)) - 0.0474259) / 0.9051482,
}


@pytest.mark.parametrize("curve", CURVES)
def test_a_curve_follows_its_formula_from_end_to_end(tmp_path, curve):
    wire, places = Wire(tmp_path, 1), [n / 23 for n in range(24)]
    wire.route(1, curve=curve)
    heard = wire.play(*places)
    assert heard == pytest.approx([127 * CURVES[curve](x) for x in places], abs=0.6)
    assert (heard[0], heard[-1]) == (0, 127)


def test_steps_are_even_and_a_switch_does_not_chatter_at_its_edge(tmp_path):
    wire = Wire(tmp_path, 1)
    wire.route(1, steps=4, low=10, high=100)
    assert wire.play(0, 0.2, 0.3, 0.45, 0.55, 0.7, 0.8, 1) == [10, 10, 40, 40, 70, 70, 100, 100]
    wire.route(1, steps=2)
    assert wire.play(0.49, 0.51, 0.47, 0.55, 0.57, 0.49, 0.45, 0.43) == [0] * 4 + [127] * 3 + [0]


def test_a_fixed_value_is_sent_once(tmp_path):
    wire = Wire(tmp_path, 1)
    wire.route(1, fixed=100, steps=4)
    assert wire.play(0, 0.5, 1) == [100] * 3 and len(wire.synth.messages) == 1


@pytest.mark.parametrize(
    ("route", "wanted"),
    [
        ({"cc": 1, "lsb": 33}, "b0 01 20 b0 21 00"),
        ({"nrpn": 300, "channel": 3}, "b2 63 02 b2 62 2c b2 06 20 b2 26 00"),
        ({"nrpn": 300, "high": 400}, "b0 63 02 b0 62 2c b0 06 00 b0 26 64"),
        ({"nrpn": 5, "bits": 7}, "b0 63 00 b0 62 05 b0 06 20"),
        ({"bend": True, "channel": 16, "high": 16000}, "ef 20 1f"),
    ],
)
def test_the_bytes_of_a_wide_route_at_a_quarter(tmp_path, route, wanted):
    wire = Wire(tmp_path, 1)
    wire.route(1, **route)
    wire.levels[0] = 16384
    wire.tick(3)
    assert " ".join(message.hex() for message in wire.synth.messages).lower() == wanted


def test_nrpns_stay_whole_on_a_crowded_wire(tmp_path):
    wire = Wire(tmp_path, 24)
    for output in range(1, 25):
        wire.route(output, nrpn=output * 100, channel=output % 3 + 1)
    for tick in range(100):
        wire.set_all(tick)
        wire.tick()
    wire.set_all(127)
    wire.tick(40)
    heard = list(wire.synth.messages)
    groups = [heard[at : at + 4] for at in range(0, len(heard), 4)]
    assert all([message.control for message in group] == [99, 98, 6, 38] for group in groups)
    last = {a.value << 7 | b.value: c.value << 7 | d.value for a, b, c, d in groups}
    assert last == {output * 100: 16383 for output in range(1, 25)}


@pytest.mark.parametrize("curve", [{}, *({"curve": name} for name in CURVES)], ids=str)
@pytest.mark.parametrize(
    "route", [{}, {"low": 100, "high": 9}, {"steps": 128}, {"bend": True}], ids=str
)
def test_the_level_for_a_value_is_sent_as_that_value(curve, route):
    stored = {"channel": 1, "routes": {"1": route | curve}}
    routes, at = firmware("rig_building").routes_of(stored, 1), firmware("routes").VALUE
    values = range(0, 16384, 61) if "bend" in route else range(9 << 7, 101 << 7, 128)
    for value in values:
        routes.shape(array("i", [routes.level_for(0, value)]))
        assert abs(routes.table[at] - value) <= ("bend" in route and bool(curve))
