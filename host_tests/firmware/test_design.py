"""A sound designed on the synthesiser's own knobs, its echoes, and notes passing through."""

import random

import mido
import pytest
from firmware_bench import booted
from performance import sound_at


@pytest.fixture
def bench(tmp_path):
    bench = booted("pico2", tmp_path)
    bench.run_ms(500)
    return bench


def send(bench, *data, ms=30):
    bench.panel.midi_in(data)
    bench.run_ms(ms)


def echo(bench, delay_ms, only_controllers=False):
    """Has the synthesiser send back each message that it gets."""
    clock, count = bench.chip.clock, [len(bench.synth.messages)]

    def look():
        for message in list(bench.synth.messages)[count[0] :]:
            if message.is_cc() or not only_controllers:
                data = message.bytes()
                clock.call_at(
                    message.time + 1000 * delay_ms, lambda d=data: bench.panel.midi_in(d)
                )
        count[0] = len(bench.synth.messages)
        clock.call_at(clock.now_us() + 1000, look)

    look()


def passed(bench):
    return [m.bytes() for m in bench.synth.messages if not m.is_cc() or m.control in (64, 123)]


def test_a_knob_holds_its_output_and_like_keeps_the_sound_here(bench):
    bench.synth.messages.clear()
    send(bench, 0xB0, 14, 3, 14, 5, 16, 120, 0xB1, 15, 0)
    assert not bench.synth.messages, "a knob is not sent its own value"
    sound_at(bench, 0.9, 0.9)
    assert {message.control for message in bench.synth.messages} & {14, 15, 16} == {15}
    bench.panel.flick("like")
    assert not bench.instrument.mapper.designing
    bench.settle()
    away = sound_at(bench, 0.1, 0.1)
    back = sound_at(bench, 0.9, 0.9)
    assert back != away and (back[0], back[2]) == pytest.approx((5, 120), abs=1)


@pytest.mark.parametrize("gesture", ["dislike", "undo"])
def test_letting_go_brings_the_mapping_back_and_teaches_nothing(bench, gesture):
    bench.like_at(0.1, 0.1)
    bench.run_ms(500)
    sound = bench.synth.sound()
    send(bench, 0xB0, 14, sound[0] ^ 64)
    bench.synth.controls[1, 14] ^= 64
    bench.panel.flick(gesture)
    assert bench.synth.sound() == sound and len(bench.likes()) == 1


@pytest.mark.parametrize(
    ("route", "data", "level"),
    [
        ("low=100, high=20", [0xB0, 14, 40], 0.75),
        ("curve='square', high=100", [0xB0, 14, 4], 0.2),
        ("steps=4", [0xB0, 14, 127], 0.875),
        ("cc=1, bits=14", [0xB0, 1, 1, 33, 127], 255 / 16383),
        ("nrpn=300, high=100", [0xB0, 99, 2, 98, 44, 6, 0, 38, 3], 0.03),
        ("nrpn=300, bits=7", [0xB0, 99, 2, 98, 44, 6, 127, 38, 0, 101, 0, 100, 0, 6, 2], 1),
        ("bend=True", [0xE0, 0, 1], 128 / 16383),
    ],
)
def test_each_kind_of_route_is_read_backwards(bench, route, data, level):
    bench.execute(f"route(1, {route})")
    bench.run_ms(500)
    send(bench, *data)
    assert bench.instrument.mapper.output[0] == pytest.approx(level, abs=5e-4)


@pytest.mark.parametrize("command", ["teach(False)", "lock(True)", "route(1, fixed=9)"])
def test_a_knob_can_be_ignored(bench, command):
    bench.execute(command)
    send(bench, 0xB0, 14, 0)
    assert not bench.instrument.mapper.designing


def test_echoes_that_queue_for_a_full_wire_hold_no_output(bench):
    """The board saves bytes by running status, and this synthesiser does not."""
    bench.execute("new(outputs=60)")
    echo(bench, 100)
    dice = random.Random(1)
    for _ in range(50):
        bench.panel.joystick(dice.random(), dice.random())
        bench.run_ms(40)
    bench.run_ms(1500)
    assert not bench.instrument.mapper.designing


@pytest.mark.parametrize("delay_ms", [1, 40, 150])
def test_an_echo_never_holds_an_output_even_across_a_change_of_song(bench, delay_ms):
    bench.execute("new(outputs=6); route(1, nrpn=7); route(2, bend=True); route(3, cc=1, bits=14)")
    bench.execute("save('a', program=0); randomise(); save('b', program=1)")
    echo(bench, delay_ms)
    dice, mapper = random.Random(delay_ms), lambda: bench.instrument.mapper
    for turn in range(60):
        bench.panel.joystick(dice.random(), dice.random())
        bench.run_ms(dice.choice((5, 20, 100)))
        if turn % 20 == 10:
            bench.execute("next_song()")
        assert not mapper().designing
    bench.run_ms(1000)  # for the queue of echoes to end, and then to be forgotten
    assert not mapper().designing
    send(bench, 0xB0, 17, bench.synth.controls[1, 17] ^ 1)
    assert mapper().designing


def test_an_echo_that_a_change_of_song_cuts_in_two_holds_nothing(bench):
    bench.execute("route(1, cc=1, bits=14); like([0.6] * 16); save('a'); save('b')")
    bench.run_ms(50)
    coarse, fine = bench.synth.controls[1, 1], bench.synth.controls[1, 33]
    send(bench, 0xB0, 1, coarse)
    bench.execute("stop(); load('a')")
    send(bench, 0xB0, 33, fine)
    bench.execute("start()")
    bench.run_ms(30)
    assert not bench.instrument.mapper.designing


def test_notes_and_clock_pass_only_when_asked(bench):
    music = [
        [0x92, 60, 99],
        [0xF8],
        [0xB2, 64, 127],
        [0xE2, 1, 2],
        [0xD2, 9],
        [0xF2, 1, 2],
        [0xFA],
    ]
    others = [0xB2, 7, 1, 0xC2, 5, 0xF0, 1, 0xF7, 0xFE, 0xFF]
    send(bench, *sum(music, others))
    assert passed(bench) == []
    bench.execute("thru(True)")
    bench.power_cycle()
    send(bench, *sum(music, others), ms=100)
    assert passed(bench) == music and not bench.synth.malformed


@pytest.mark.parametrize("command", ["thru(False)", "stop()"])
def test_no_note_is_left_hanging(bench, command):
    bench.execute("thru(True)")
    send(bench, 0x92, 60, 99)
    bench.execute(command)
    bench.run_ms(50)
    assert passed(bench)[1:] == [[0xB2, 64, 0], [0xB2, 123, 0]]


@pytest.mark.parametrize("only_controllers", [False, True])
def test_notes_do_not_go_round_a_synthesiser_that_echoes(bench, only_controllers):
    echo(bench, 2, only_controllers)
    bench.execute("thru(True)")
    bench.run_ms(100)
    for _ in range(5):
        send(bench, 0x90, 60, 99, 60, 0, ms=90)
    bench.run_ms(300)
    assert passed(bench) == [[0x90, 60, 99], [0x90, 60, 0]] * 5


def test_a_clock_that_comes_back_is_stopped_with_a_notice(bench):
    echo(bench, 2)
    bench.execute("thru(True)")
    for _ in range(100):
        send(bench, 0xF8, ms=20)
    bench.synth.messages.clear()
    bench.run_ms(100)
    assert mido.Message("clock").bytes() not in passed(bench)
    assert "clock is coming back" in bench.say("status()")
