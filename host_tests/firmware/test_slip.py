import math
import struct
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st
from memlnaut_tools.paths import FIRMWARE, LIB
from memlnaut_tools.shim import Runtime
from memlnaut_tools.virtual.chip import Chip

END = b"\xc0"
UNSET = 12345

# Bytes that need escaping are made common.
awkward_floats = st.tuples(*[st.sampled_from([0xC0, 0xDB, 0xDC, 0xDD, 0x3E, 0x3F])] * 4).map(
    lambda four: struct.unpack("<f", bytes(four))[0]
)
values = st.one_of(st.floats(width=32), st.floats(0, 1, width=32), awkward_floats)


@pytest.fixture(scope="module", params=["host", "rp2040"])
def decoder_class(request):
    """The host checks every pointer's bounds, and the RP2040 runs the real machine code."""
    return (
        Runtime(request.param, [FIRMWARE, LIB], {"machine": Chip("RPI_PICO").machine})
        .import_module("memlnaut.sensor")
        .SlipDecoder
    )


def frame(*floats):
    payload = struct.pack(f"<{len(floats)}f", *floats)
    return END + payload.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc") + END


def decode(decoder_class, *chunks, inputs=3):
    decoder, values, changed = decoder_class(), array("f", [UNSET] * inputs), 0
    for chunk in chunks:
        changed |= decoder.feed(chunk, len(chunk), values)
    return changed, list(values)


@given(st.lists(st.lists(values, min_size=1, max_size=16), max_size=5), st.integers(0, 200))
def test_frames_arrive_however_the_stream_is_cut(decoder_class, frames, cut):
    expected, changed = [UNSET] * 3, 0
    for floats in frames:
        for index, value in enumerate(floats[:3]):
            if math.isfinite(value):
                expected[index], changed = value, changed | 1 << index
    wire = b"".join(frame(*floats) for floats in frames)
    assert decode(decoder_class, wire[:cut], wire[cut:]) == (changed, expected)


@given(st.lists(st.one_of(st.binary(max_size=90), st.sampled_from([END, b"\xdb"])), max_size=12))
def test_noise_stays_finite_and_the_next_frame_gets_through(decoder_class, noise):
    _, found = decode(decoder_class, *noise, frame(0.25, 0.5))
    assert found[:2] == [0.25, 0.5]
    assert math.isfinite(found[2])


@pytest.mark.parametrize(
    "wire",
    [
        frame(0.5)[1:],
        END + b"\0\0\0\x3f\0" + END,
        END + b"\0\0\xdb\x01\x3f" + END,
        END + b"\0\0\0\x3f\xdb" + END,
        frame(*[0.5] * 17),
    ],
    ids=["joined half way", "ragged", "bad escape", "unfinished escape", "too long"],
)
def test_a_bad_frame_is_dropped(decoder_class, wire):
    assert decode(decoder_class, wire) == (0, [UNSET] * 3)
