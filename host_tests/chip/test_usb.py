"""USB MIDI through the real TinyUSB, and a change of song by Program Change."""

from memlnaut_tools.virtual.chip.usb_host import events_of
from memlnaut_tools.virtual.synth import Synth
from performance import assert_no_faults
from real_pico import LEAST_STACK_LEFT

EVENTS = 10_000


def notes(synth):
    return [message.bytes() for message in synth.messages if not message.is_cc()]


def test_ten_thousand_events_each_way_beside_the_prompt(pico):
    computer, usb = Synth(), pico.usb
    usb.midi.listener = computer.hear
    pico.execute("thru(True)")
    pico.type("usb(True)")
    pico.run_until(lambda: usb.departures and usb.is_connected)
    usb.enumerate_midi(pico.run_until)
    assert usb.midi.endpoints == (0x03, 0x83)
    pico.run_ms(300)
    pico.panel.joystick(0.1, 0.9)
    pico.run_ms(400)
    assert computer.controls and computer.controls.items() <= pico.synth.controls.items()

    down = [[0x90 | n // 128 % 3, n % 128, 1 + n // 128] for n in range(EVENTS)]
    usb.midi.send(b"".join(events_of(bytes(note)) for note in down))
    began = pico.now_us()
    pico.run_until(lambda: not usb.midi.unsent.count, 60_000)
    pico.run_ms(500)
    print(f"USB to DIN: {EVENTS * 1e6 / (pico.now_us() - began):.0f} events a second")
    assert notes(pico.synth) == down

    up = [[0x88, n % 128, n // 128] for n in range(EVENTS)]
    pico.midi_in(sum(up, []))
    pico.run_ms(500)
    assert notes(computer) == up
    assert pico.evaluate("usb()") is True, "the prompt answers beside it"
    assert_no_faults(pico)
    print(f"stack left: {pico.stack_left()}")
    assert pico.stack_left() >= LEAST_STACK_LEFT


def test_a_program_change_loads_a_song_with_its_own_routes(pico):
    pico.execute("route(1, cc=74); save('a', program=5); route(1, cc=71); save('b')")
    pico.run_ms(100)
    pico.synth.controls.clear()
    began = pico.now_us()
    pico.midi_in([0xC0, 5])
    pico.run_until(lambda: (1, 74) in pico.synth.controls)
    print(f"heard after {(pico.now_us() - began) / 1000:.0f} ms, with no time for the flash")
    assert (1, 71) not in pico.synth.controls
    assert_no_faults(pico)
    assert pico.stack_left() >= LEAST_STACK_LEFT
