"""Run with -s to see how many files each test tries."""

import copy
import json
import struct

import pytest
from beds import Bed
from saved_kinds import DEVICE_CODE, KINDS, join, split, write_sample

EVERY_DAMAGE = """
import micropython

with open(path, "rb") as file:
    whole = file.read()
nisps.load(path)
accepted, most_bytes = [], 0

def attempt(damage):
    global most_bytes
    before = micropython.mem_total()
    if refusal(nisps.load, path) is None:
        accepted.append(damage)
    most_bytes = max(most_bytes, micropython.mem_total() - before)

with open(path, "r+b") as file:
    for bit in range(8 * len(whole)):
        for flip in (1 << bit % 8, 0):
            file.seek(bit // 8)
            file.write(bytes((whole[bit // 8] ^ flip,)))
            if flip:
                attempt(("bit", bit))
nisps.load(path)
with open(path, "wb") as file:
    for size in range(len(whole)):
        attempt(("cut", size))
        file.write(whole[size : size + 1])
    nisps.load(path)
    file.write(b"\\0")
attempt("grown")
result = accepted, most_bytes
"""

# Whatever loads must work, or refuse with ValueError, and must save and load again.
EVERY_FILE = """
import math

loaded, faults = [], []
for index in indices:
    try:
        try:
            thing = nisps.load(f"{folder}/{index}")
        except ValueError as error:
            assert f"{folder}/{index}" in str(error), error
            continue
        loaded.append(index)
        nisps.save(f"{folder}/again", thing)
        nisps.load(f"{folder}/again")
        try:
            numbers = use(thing)[1]
        except ValueError:
            continue
        assert all(map(math.isfinite, numbers)), numbers
    except Exception as error:
        faults.append((index, repr(error)))
result = loaded, faults
"""

ABSENT = object()
ODD_VALUES = (ABSENT, None, True, 0, -1, 3, 1.5, 100_000, 2**30, 10**40, "", "x", [], [[1]], {})
ODD_WORDS = (0, 1, 5, 0x3FFFFFFF, 0x7F7FFFFF, 0x7F800000, 0x7FC00000, 0xBF800000, 0xFFFFFFFF)


@pytest.fixture(params=KINDS)
def sample(request, tmp_path):
    path = tmp_path / f"{request.param}.nisps"
    write_sample(request.param, path)
    return path


def test_every_truncation_and_flipped_bit_is_refused(sample):
    size = sample.stat().st_size
    accepted, most_bytes = Bed("micropython").run(
        EVERY_DAMAGE, "-X", "heapsize=1M", path=str(sample)
    )
    assert accepted == []
    assert most_bytes < size + 3000  # Flips make the size fields claim up to 2 GB.
    print(f"\n{sample.name}: {size} truncations and {8 * size} flipped bits refused")


def places(node, trail=()):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield (*trail, key)
        yield from places(node[key], (*trail, key))


def odd_headers(header, arrays):
    for *trail, key in places(header):
        for value in ODD_VALUES:
            node = changed = copy.deepcopy(header)
            for step in trail:
                node = node[step]
            if value is ABSENT:
                del node[key]
            else:
                node[key] = value
            yield f"{[*trail, key]} = {value!r}", join(changed, arrays)


def odd_arrays(header, arrays):
    for at in range(0, len(arrays), 4):
        for word in ODD_WORDS:
            changed = arrays[:at] + struct.pack("<I", word) + arrays[at + 4 :]
            yield f"word {at // 4} = {word:#x}", join(header, changed)


def try_all(bed, folder, cases, indices):
    # The heap is twice a Pico 2's, as objects are twice the size. An unchecked size overruns it.
    loaded, faults = Bed(bed).run(
        DEVICE_CODE + EVERY_FILE, "-X", "heapsize=1M", folder=str(folder), indices=indices
    )
    assert [(cases[index][0], fault) for index, fault in faults] == []
    return loaded


def write_all(folder, cases):
    for index, (_, data) in enumerate(cases):
        (folder / str(index)).write_bytes(data)
    return list(range(len(cases)))


def test_nonsense_under_a_right_checksum_is_refused_or_harmless(sample, tmp_path):
    parts = split(sample.read_bytes())
    cases = [("unchanged", join(*parts)), *odd_headers(*parts), *odd_arrays(*parts)]
    loaded = try_all("micropython", tmp_path, cases, write_all(tmp_path, cases))
    assert loaded[0] == 0
    # Only the shim notices a kernel that strays outside a buffer. It is slow, so it gets the
    # words that would do most harm as a count or an index.
    harmful = [index for index in loaded if cases[index][0].endswith("0x3fffffff")]
    assert try_all("shim", tmp_path, cases, harmful) == harmful
    print(
        f"\n{sample.name}: {len(cases) - len(loaded)} of {len(cases) - 1} refused, the rest work"
    )


@pytest.mark.parametrize("bed", ["micropython", "fpu"])
def test_a_header_or_arrays_of_the_wrong_form_are_refused(sample, tmp_path, bed):
    header, arrays = split(sample.read_bytes())
    deep = b"[" * 3000 + b"]" * 3000
    texts = (b"", b"{", b"null", b"[]", b"\xff\xfe", deep, json.dumps(header).encode() + b"x")
    cases = [(text[:9], join(text, arrays)) for text in texts]
    for key in (b'"kind": "', b'"shape": [', b'"rule": "'):
        text = json.dumps(header).encode()
        if key in text:
            cases.append(
                (key, join(text.replace(key, key[:-1] + deep + b', "x": ' + key[-1:]), arrays))
            )
    for changed in (b"", arrays[:-4], arrays[:-1], arrays + b"\0", arrays + bytes(4)):
        cases.append((f"{len(changed)} bytes", join(header, changed)))
    assert try_all(bed, tmp_path, cases, write_all(tmp_path, cases)) == []


def test_a_later_version_is_named(tmp_path):
    (tmp_path / "new").write_bytes(b"NISP\2\0\0\0" + bytes(20))
    message = Bed("fpu").run("result = refusal(nisps.load, path)", path=str(tmp_path / "new"))
    assert "version 2" in message


@pytest.mark.parametrize("bed", ["micropython", "fpu"])
@pytest.mark.parametrize(
    "value", ["float('nan')", "{1, 2}", "print", "net.metadata", "{1: 2}", "b'x'"]
)
def test_metadata_that_would_not_come_back_is_refused_before_writing(tmp_path, bed, value):
    (tmp_path / "net").write_text("old")
    source = f"net = nisps.MLP((1, 1))\nnet.metadata['a'] = {value}\n"
    source += "result = refusal(nisps.save, path, net)"
    assert "metadata" in Bed(bed).run(source, path=str(tmp_path / "net"))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
