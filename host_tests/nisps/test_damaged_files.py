"""Run with -s to see how many files each test tries."""

import copy
import json
import struct

import pytest
from beds import Bed
from saved_kinds import KINDS, join, split, write_sample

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
    accepted, most_bytes = Bed("micropython", heap="1M").call("damaged_files.every_damage", sample)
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
    loaded, faults = Bed(bed, heap="1M").call("damaged_files.every_file", folder, indices)
    assert [(cases[index][0], fault) for index, fault in faults] == []
    return loaded


def write_all(folder, cases):
    for index, (_, data) in enumerate(cases):
        (folder / str(index)).write_bytes(data)
    return list(range(len(cases)))


@pytest.mark.long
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
    (tmp_path / "new").write_bytes(b"NISP\3\0\0\0" + bytes(20))
    message = Bed("fpu").call("damaged_files.refusal_to_load", tmp_path / "new")
    assert "version 3" in message


@pytest.mark.parametrize("bed", ["micropython", "fpu"])
def test_metadata_that_would_not_come_back_is_refused_before_writing(tmp_path, bed):
    (tmp_path / "net").write_text("old")
    messages = Bed(bed).call("damaged_files.refusals_of_odd_metadata", tmp_path / "net")
    assert ["metadata" in message for message in messages] == [True] * 6
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
