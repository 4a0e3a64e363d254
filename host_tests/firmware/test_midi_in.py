import mido
import pytest
from firmware_bench import Bench
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    parser_class = Bench("pico", tmp_path_factory.mktemp("flash")).part("midi_in").MidiParser

    def parse(*chunks):
        heard = []
        data = bytearray(b"\1" * 400)
        parser = parser_class(data)
        for chunk in chunks:
            data[: len(chunk)] = chunk
            changes = parser.changes[: parser.parse(len(chunk))]
            heard += zip(changes[::2], changes[1::2], strict=True)
        return heard

    return parse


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
def test_every_control_change_survives_running_status_sysex_and_clocks(parse, sent, random):
    wire, running = [], None
    for message in sent:
        status, *data = message.bytes()
        wire += data if status == running and random.random() < 0.8 else [status, *data]
        running = status if status < 0xF0 else None
    for _ in range(len(wire) // 3):
        wire.insert(random.randint(0, len(wire)), random.randint(0xF8, 0xFF))
    cut = random.randint(0, len(wire))
    assert parse(wire[:cut], wire[cut:]) == [(m.control, m.value) for m in sent if m.is_cc()]


@given(st.binary(max_size=200))
def test_noise_gives_only_legal_values_and_the_next_message_gets_through(parse, noise):
    heard = parse(noise, [0xB3, 5, 99])
    assert heard[-1] == (5, 99)
    assert all(controller < 128 and value < 128 for controller, value in heard)


def test_data_after_sysex_is_not_running_status(parse):
    assert parse([0xB0, 1, 2, 0xF0, 3, 4, 0xF7, 5, 6, 0xB0, 7, 8]) == [(1, 2), (7, 8)]
