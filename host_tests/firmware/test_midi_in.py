import mido
import pytest
from firmware_bench import Bench
from hypothesis import given
from hypothesis import strategies as st
from memlnaut_tools.virtual.chip.usb_host import events_of


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    bench = Bench("pico", tmp_path_factory.mktemp("flash"))

    def parse(*chunks):
        port, heard = bench.part("midi").DinPort(bench.data.MIDI), []
        for chunk in chunks:
            bench.panel.midi_in(chunk)
            for _ in range(len(chunk) // 15 + 1):
                bench.run_ms(5)
                heard += [bytes(port.events[at : at + 4]) for at in range(0, port.receive(), 4)]
        return heard

    return parse


def events(*messages):
    return [events_of(bytes(message)) for message in messages]


seven_bits = st.integers(0, 127)
channels = st.integers(0, 15)


def kind(name, **fields):
    return st.builds(mido.Message, st.just(name), **fields)


messages = st.one_of(
    kind("control_change", channel=st.integers(0, 1), control=seven_bits, value=seven_bits),
    kind("control_change", channel=channels, control=seven_bits, value=seven_bits),
    kind("note_on", channel=channels, note=seven_bits, velocity=seven_bits),
    kind("program_change", channel=channels, program=seven_bits),
    kind("pitchwheel", pitch=st.integers(-8192, 8191)),
    kind("sysex", data=st.lists(seven_bits, max_size=9)),
    kind("songpos", pos=st.integers(0, 16383)),
    kind("tune_request"),
)


@given(st.lists(messages, max_size=25), st.randoms(use_true_random=False))
def test_every_message_survives_running_status_sysex_and_clocks(parse, sent, random):
    wire, running = [], None
    for message in sent:
        status, *data = message.bytes()
        wire += data if status == running and random.random() < 0.8 else [status, *data]
        running = status if status < 0xF0 else None
    for _ in range(len(wire) // 3):
        wire.insert(random.randint(0, len(wire)), random.randint(0xF8, 0xFF))
    cut = random.randint(0, len(wire))
    heard = parse(wire[:cut], wire[cut:])
    wanted = [m.bytes() for m in sent if m.type not in ("sysex", "tune_request")]
    assert [event for event in heard if event[1] < 0xF8] == events(*wanted)
    assert [event[1] for event in heard if event[1] >= 0xF8] == [
        b for b in wire if 0xF8 <= b < 0xFE
    ]


@given(st.binary(max_size=200))
def test_noise_gives_only_legal_values_and_the_next_message_gets_through(parse, noise):
    heard = parse(noise, [0xB3, 5, 99])
    assert heard[-1] == events_of(b"\xb3\5\x63")
    assert all(status > 127 and first < 128 and second < 128 for _, status, first, second in heard)


def test_data_after_sysex_is_not_running_status(parse):
    assert parse([0xB0, 1, 2, 0xF0, 3, 4, 0xF7, 5, 6, 0xB0, 7, 8]) == events(
        [0xB0, 1, 2], [0xB0, 7, 8]
    )
