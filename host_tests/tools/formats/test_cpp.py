import struct
import tracemalloc
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import cpp

PATH = Path(__file__).parent / "models" / "tr8s.bin"
TR8S = PATH.read_bytes()
SHAPE_AT = 24 + 66


@st.composite
def model_files(draw):
    """A file as the firmware would write it, and its weights. It shares no code with `cpp`."""
    shape = draw(st.lists(st.integers(1, 5), min_size=2, max_size=5))
    data, weights = b"", []
    if draw(st.booleans()):
        tag, extra = draw(st.text("AZaz-8 ", max_size=15)), draw(st.binary(max_size=9))
        data = b"MEML\1\0" + tag.encode().ljust(16, b"\0") + bytes([len(extra), 0]) + extra
    data += struct.pack(f"<{len(shape) + 3}I", shape[0], shape[-1], len(shape) - 2, *shape)
    enum_bytes = draw(st.sampled_from([1, 4]))
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    for inputs, nodes in pairwise(shape):
        data += struct.pack("<II", nodes, inputs)
        data += draw(st.integers(0, 6)).to_bytes(enum_bytes, "little")
        weights.append([[draw(numbers) for _ in range(inputs + 1)] for _ in range(nodes)])
        data += b"".join(struct.pack(f"<I{inputs + 1}f", inputs, *node) for node in weights[-1])
    return data, weights


@settings(max_examples=60)
@given(model_files(), st.binary(max_size=4))
def test_any_model_is_read_and_written_back_byte_for_byte(model, trailing):
    data, weights = model
    assert cpp.recognises(data)
    network = cpp.parse(PATH, data + trailing)
    read = [np.column_stack([layer.biases, layer.weights]).tolist() for layer in network.layers]
    assert read == weights
    assert cpp.to_bytes(network) == data


def test_every_truncation_is_refused():
    for size in range(4, len(TR8S)):
        with pytest.raises(CommandError, match=f"byte {size}: the file is cut short"):
            cpp.parse(PATH, TR8S[:size])


@settings(max_examples=500)
@given(
    st.lists(
        st.tuples(st.integers(22, 200) | st.integers(22, len(TR8S) - 4), st.binary(max_size=4)),
        min_size=1,
        max_size=4,
    )
)
def test_a_damaged_file_is_refused_or_read_as_it_stands(changes):
    data = bytearray(TR8S)
    for offset, patch in changes:
        data[offset : offset + len(patch)] = patch
    try:
        network = cpp.parse(PATH, bytes(data))
    except CommandError as refusal:
        assert "tr8s.bin, byte " in refusal.message
    else:
        # The format has no checksum, so a changed weight is simply another model.
        assert cpp.to_bytes(network) == data
        assert all(np.isfinite(layer.weights).all() for layer in network.layers)


@pytest.mark.parametrize(
    "offset, patch, message",
    [
        (4, b"\2", "version 2"),
        (6, b"x" * 16, "longer than 15"),
        (SHAPE_AT + 8, b"\xff" * 4, "-1 is not a possible number of hidden layers"),
        (SHAPE_AT + 12, b"\x09", "9-16-16-32 is no shape for 10 inputs"),
        (SHAPE_AT + 28, b"\x11", "layer 1 does not have the size"),
        (SHAPE_AT + 36, b"\7", "unknown activation 7"),
        (SHAPE_AT + 37, b"\x09", "does not have 10 inputs"),
        (len(TR8S) - 4, struct.pack("<f", float("nan")), "layer 3 has a weight that is NaN"),
    ],
)
def test_a_refusal_names_the_cause(offset, patch, message):
    with pytest.raises(CommandError, match=message):
        cpp.parse(PATH, TR8S[:offset] + patch + TR8S[offset + len(patch) :])


@pytest.mark.parametrize("size", [10_000, 2**31 - 1])
def test_sizes_that_agree_but_exceed_the_file_allocate_nothing(size):
    data = struct.pack("<7IB", size, size, 0, size, size, size, size, 0) + b"\1" * 64
    tracemalloc.start()
    try:
        with pytest.raises(CommandError, match="cut short"):
            cpp.parse(PATH, data)
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()
