"""route() and synth() at the prompt."""

import pytest
from firmware_bench import booted
from memlnaut_tools.formats.chart import read_chart
from memlnaut_tools.paths import SHIPPED_CHARTS


@pytest.fixture
def bench(tmp_path):
    return booted("pico2", tmp_path)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["cc=1, bits=14"], "CC 1 and 33, 0 to 16383"),
        (["cc=70, lsb=71, high=9000", "bits=7"], "CC 70, 0 to 127"),
        (["low=20", "nrpn=(2, 44)"], "NRPN 300 (2:44), 0 to 16383"),
        (["nrpn=5, bits=7, low=3", "nrpn=6, bits=7"], "NRPN 6 (0:6) in 7 bits, 3 to 127"),
        (["bend=True, curve='s'", "curve='linear'"], "pitch bend, 0 to 16383"),
        (["bend=True", "False"], "muted"),
        (["nrpn=1", "cc=0"], "CC 0, 0 to 127"),
        (["steps=4, fixed=0"], "CC 14, always 0"),
        (["steps=4, fixed=9", "fixed=False"], "CC 14, 0 to 127, in 4 steps"),
    ],
)
def test_what_is_given_changes_and_the_rest_stays(bench, options, told):
    said = [bench.say(f"route(1, {given})") for given in options][-1]
    assert said == f"output 1: channel 1, {told}\n"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("route(1, cc=1, nrpn=2)", "one of cc, nrpn and bend"),
        ("route(1, cc=74, bits=14)", "Without lsb"),
        ("route(1, cc=1, lsb=1)", "lsb must differ"),
        ("route(1, bits=8)", "7 or 14"),
        ("route(1, nrpn=16384)", "nrpn must"),
        ("route(1, nrpn=(1, 128))", "nrpn must"),
        ("route(1, bend=3)", "True or False"),
        ("route(1, high=128)", "high must"),
        ("route(1, low=1.0)", "low must"),
        ("route(1, steps=1)", "steps must"),
        ("route(1, high=2, steps=4)", "from 2 to 3"),
        ("route(1, curve='wavy')", "curve must"),
        ("route(1, step=3)", "no option step"),
        ("route(1, name='fine', cc=120)", "cc must"),
        ("route(1, name=3)", "text in quotes"),
        ("route(1, name='a\\nb')", "control characters"),
        ("route(1, name='x' * 41)", "at most 40"),
        ("route(1, name='Taken')", "Number 2 is called"),
        ("route('nothing', cc=1)", "No output is called"),
        ("route(steps=2)", "which output"),
        ("axis(3, invert=True)", "from 1 to 2"),
        ("axis(1, low=5)", "less than high"),
        ("axis(1, low=1e-9, high=1.00000001e-9)", "less than high"),
        ("axis(1, high=float('nan'))", "finite"),
        ("axis(1, invert='yes')", "True or False"),
        ("axis(1, cc=20)", "Input 2 has CC 20"),
        ("synth('moog')", "has gm, microq, steampipe, tr8s"),
        ("synth('../settings')", "no chart"),
        ("synth('gm', 'Pan', 'Wah')", "no parameter 'Wah'"),
        ("synth('gm', channel=17)", "channel must"),
    ],
)
def test_a_slip_is_named_and_changes_nothing(bench, tmp_path, command, reason):
    bench.execute("route(2, name='taken'); axis(2, cc=20); save('one')")

    def state():
        files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        return files, bench.say("route(); axis()"), bench.instrument.store.unsaved

    before = state()
    with pytest.raises(ValueError, match=reason):
        bench.execute(command)
    assert state() == before


def test_a_like_at_the_edge_of_a_step_comes_back_as_it_was_heard(bench):
    bench.execute("new(outputs=1); route(1, steps=2); rate(0)")
    bench.execute("move(0, 0); like([0.1]); move(1, 0); like([0.9])")
    for x in range(101):
        bench.execute(f"move({x / 100}, 0)")
        bench.run_ms(10)
        if bench.evaluate("outputs()")[0] > 0.5:
            break
    assert bench.synth.sound()[0] == 0
    bench.execute("like(); move(1, 0)")
    bench.run_ms(20)
    assert bench.synth.sound()[0] == 127
    bench.execute(f"move({x / 100}, 0)")
    bench.run_ms(20)
    assert bench.synth.sound()[0] == 0


@pytest.mark.parametrize(
    ("name", "count"), [("gm", 12), ("microq", 16), ("steampipe", 16), ("tr8s", 32)]
)
def test_a_shipped_chart_plays_what_the_command_reads_in_it(bench, name, count):
    chart = read_chart(SHIPPED_CHARTS / f"{name}.csv")
    bench.execute(f"synth({name.upper()!r})")
    bench.synth.controls.clear()
    bench.run_ms(100)
    wanted = {(p.route.get("channel", 1), p.route["cc"]) for p in chart.played()}
    assert set(bench.synth.controls) == wanted and len(wanted) == count
    assert bench.evaluate(f"synth({name!r}, '?')") == [p.name for p in chart.parameters]
    assert not chart.notes


def test_a_chart_keeps_the_likes_if_it_can_and_a_copy_if_it_cannot(bench):
    bench.like_at(0.2, 0.2)
    bench.execute("synth('steampipe')")
    assert len(bench.likes()) == 1
    assert "'unsaved-1'" in bench.say("synth('TR-8S', 'accent', 'BD tune', channel=2)")
    assert bench.say("route()").splitlines() == [
        "output 1 'Accent': channel 2, CC 71, 0 to 127",
        "output 2 'BD tune': channel 2, CC 20, 0 to 127",
    ]
    assert bench.likes() == []
