"""Files that earlier releases saved. If one stops opening, mend the code and never the file."""

import json

import numpy as np
import pytest
from beds import Bed, device_module
from saved_kinds import KEPT, KINDS, split


@pytest.mark.parametrize("name", ["micropython", "fpu", "m0"])
@pytest.mark.parametrize(
    "path", sorted(KEPT.glob("*/*.nisps")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_kept_file_opens_and_carries_on(path, name):
    facts, numbers = Bed(name).call("saved_samples.load_and_use", path)
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    assert [facts, numbers] == [expected[0], pytest.approx(expected[1], rel=1e-5)]


def test_this_version_has_a_kept_file_of_each_kind():
    storage = device_module("nisps.storage")
    version, kinds = storage.VERSION, storage.KINDS
    assert {*kinds, "layers"} == set(KINDS) == {p.stem for p in KEPT.glob(f"{version}/*.nisps")}


def kept(kind):
    header, arrays = split((KEPT / "1" / f"{kind}.nisps").read_bytes())
    expected = json.loads((KEPT / "1" / "expected.json").read_text())[kind]
    return header["content"], np.frombuffer(arrays, "<f4"), expected[1]


def test_a_network_is_laid_out_as_documented():
    _, words, expected = kept("network")
    x_offset, x_span, y_offset, y_span, w1, w2, b1, b2 = np.split(words, [2, 4, 5, 6, 12, 15, 18])
    hidden = np.tanh(w1.reshape(3, 2) @ (([0.3, 0.6] - x_offset) / x_span) + b1)
    assert (y_span / (1 + np.exp(-(w2 @ hidden + b2))) + y_offset).tolist() == pytest.approx(
        expected
    )


def test_a_mapper_is_laid_out_as_documented():
    header, words, expected = kept("mapper")
    assert header["network"]["activations"] == ["tanh", "sigmoid"]
    w1, w2, b1, b2, _, settings, position, _, focus, _, likes = np.split(
        words, np.cumsum([6, 6, 3, 2, 2, 4, 2, 2, 2, 2])
    )
    z = w1.reshape(3, 2) @ (4 * (np.array([0.3, 0.6]) - 0.5)) + b1
    output = 1 / (1 + np.exp(-(w2.reshape(2, 3) @ np.tanh(z) + b2)))
    assert [*output, *likes] == pytest.approx(expected, rel=1e-5)
    assert [*settings, *position, *focus] == pytest.approx([1, 1, 0, 0, 0.9, 0.9, 1, 1])


def test_a_trainer_is_laid_out_as_documented():
    header, words, expected = kept("trainer")
    count = 9
    _, options, record, _, own, ledger, history, best = np.split(
        words, np.cumsum([9, 2, 6, 18, 2, 15, 2])
    )
    assert [*options, *own] == pytest.approx([0.01, 0, 5, 0.25])
    assert record.view("<i4")[:4].tolist() == [count, 6, 5, 0]
    assert ledger.view("<i4")[:9].tolist() == [5, 5, 0, 0, 0, 2, 0, 2, 3]
    assert history.tolist() == pytest.approx(expected[1:3]) and header["history"] == 2
    assert len(best) == count + 2 * count + 6 + 15


def test_dislikes_come_before_the_likes():
    header, arrays = split((KEPT / "2" / "mapper.nisps").read_bytes())
    assert (header["content"]["dislikes"], header["content"]["likes"]) == (1, 3)
    places = np.frombuffer(arrays, "<f4")[-16:].reshape(4, 4)[:, :2]
    assert places == pytest.approx(np.array([(0.9, 0.9), (0.1, 0.9), (0.8, 0.3), (0.5, 0.5)]))
