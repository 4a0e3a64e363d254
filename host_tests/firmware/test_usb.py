"""USB MIDI, against a computer that holds it to the rules."""

import pytest
from firmware_bench import booted
from memlnaut_tools.virtual.chip import usb_host
from memlnaut_tools.virtual.chip.usb_host import BadDevice
from performance import assert_no_faults, sound_at

# The MIDI interfaces that micropython-lib's driver makes, which real computers accept.
KNOWN_GOOD = bytes.fromhex(
    "090402000001010000 092401000109000103 090403000201030000 07240100014100 062402010100"
    "062402020200 092403010301020100 092403020401010100 090583024000000000 0525010103"
    "090503024000000000 0525010101"
)
EVENTS = 10_000


@pytest.fixture
def bench(tmp_path):
    bench = booted("pico2", tmp_path)
    bench.execute("usb(True)")
    bench.run_ms(300)
    return bench


def notes(synth):
    return [message.bytes() for message in synth.messages if not message.is_cc()]


def test_it_is_off_until_asked_and_then_remembered(tmp_path):
    bench = booted("pico2", tmp_path)
    usb = bench.chip.usb
    assert usb.departures == 0 and "memlnaut.usb_midi" not in bench.runtime.modules
    bench.execute("usb(True); usb(True); save('a'); load('a')")
    bench.part("host").pause(free=True)
    bench.execute("start()")
    assert usb.departures == 1, "the serial port goes once"
    bench.power_cycle()
    assert sound_at(bench, 0.2, 0.7) == bench.panel.usb_synth.sound()
    bench.execute("usb(False)")
    bench.run_ms(300)
    assert usb.is_enumerated and not usb.host.endpoints, "the serial port alone is back"
    assert_no_faults(bench)


def test_the_descriptors(bench):
    device = bench.chip.machine.USBDevice()
    assert bytes(device.configuration[75:]) == KNOWN_GOOD and len(device.configuration) == 167
    assert bench.chip.usb.host.endpoints == (0x03, 0x83)


@pytest.mark.parametrize("at", [2, 4, 77, 89, 92, 97, 107, 113, 125, 127, 141, 142, 152, 166])
def test_the_computer_refuses_a_wrong_byte(bench, at):
    device = bench.chip.machine.USBDevice()
    wrong = bytearray(device.configuration)
    wrong[at] ^= 1
    with pytest.raises(BadDevice):
        usb_host.UsbHost().enumerate(device.about, wrong)


@pytest.mark.parametrize("a_packet", [1, 16])
def test_ten_thousand_events_each_way_and_none_is_lost_or_reordered(bench, a_packet):
    bench.execute("thru(True)")
    bench.run_ms(100)
    down = [[0x90 | n // 128 % 3, n % 128, 1 + n // 128] for n in range(EVENTS)]
    up = [[0x88, n % 128, n // 128] for n in range(EVENTS)]
    bench.chip.usb.host.events_a_packet = a_packet
    bench.panel.usb_in(sum(down, []))
    bench.run_ms(9000)
    assert notes(bench.synth) == down and notes(bench.panel.usb_synth) == []
    bench.panel.midi_in(sum(up, []))
    bench.run_ms(9800)
    assert notes(bench.panel.usb_synth) == up
    assert_no_faults(bench)


def test_a_computer_that_does_not_read_never_stalls_a_tick_or_gets_stale_notes(bench):
    host, clock = bench.chip.usb.host, bench.chip.clock
    bench.execute("thru(True)")
    bench.panel.midi_in([0x90, 59, 99])
    bench.run_ms(100)
    host.is_reading, clock.log = False, []
    for step in range(100):
        bench.panel.joystick(step / 100, step % 2)
        bench.panel.midi_in([0x90, 60, 99, 59, 0])
        bench.run_ms(20)
    assert max(end - began for began, end in clock.log) < 1000
    assert len(notes(bench.synth)) == 201
    bench.panel.usb_synth.messages.clear()
    host.is_reading = True
    bench.run_ms(500)
    heard = bench.panel.usb_sound()
    assert (
        len(notes(bench.panel.usb_synth)) <= 2 and heard.pop((1, 123)) == heard.pop((1, 64)) == 0
    )
    assert heard == bench.synth.controls


def test_after_a_bus_reset_every_value_is_sent_again_and_input_works(bench):
    bench.execute("save('a', program=5); save('b')")
    bench.run_ms(100)
    bench.panel.usb_synth.controls.clear()
    bench.chip.usb.replug()
    bench.run_ms(700)
    assert bench.panel.usb_sound() == bench.synth.controls
    bench.panel.usb_in([0xB0, 14, 1])
    bench.run_ms(30)
    assert bench.synth.controls[1, 14] == 1, "a knob on the computer reaches the synthesiser"
    bench.panel.usb_in([0xC0, 5])
    bench.run_ms(300)
    assert bench.instrument.store.settings.slot == "a"


def test_nonsense_from_the_computer_goes_nowhere(bench):
    bench.execute("thru(True); source('midi')")
    events = (
        "00000000 0bb001ff 0b900101 09100101 0ff00000 0fff0000 04f00102 06f7f700 03f10101 0cc08000"
    )
    bench.chip.usb.host.send(bytes.fromhex(events + "19903c40"))
    bench.run_ms(100)
    assert notes(bench.synth) == [[0x90, 0x3C, 0x40]]
    assert_no_faults(bench)


def test_selftest_tells_whether_a_computer_has_taken_it_up(bench):
    assert "USB MIDI: ok" in bench.say("selftest(0)")
    bench.chip.usb.host.is_plugged_in = False
    bench.power_cycle()
    bench.run_ms(300)
    assert "USB MIDI: FAILED" in bench.say("selftest(0)")
