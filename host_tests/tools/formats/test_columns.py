"""Which columns are used, and which rows are held out together."""

import numpy as np
import pytest
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.examples import read_examples
from memlnaut_tools.training.holdout import hold_out

ROWS = 60
N = np.arange(ROWS)
NOISE = np.random.default_rng(1).random((3, ROWS)).round(4)
GESTURES = np.repeat(["tap", "wave"], ROWS // 2)


@pytest.fixture
def write(tmp_path):
    def write(name, columns):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        rows = [columns, *zip(*columns.values(), strict=True)]
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return path

    return write


BOOKKEEPING = {
    "timestamp": NOISE[2],
    "Time (s)": N / 50,
    "t_ms": N % 10 * 20,
    "millis": N * 17,
    "ID": N[::-1],
    "sampleId": N * 3,
    "take": N // 10,
    "Session no": N % 2,
    "frame": N % 15,
    "index": N,
    "when": 1767180000 + N[::-1] ** 2,
}


@pytest.mark.parametrize("name", BOOKKEEPING)
def test_identifiers_and_times_are_left_out_unless_asked_for(write, name):
    path = write("a.csv", {name: BOOKKEEPING[name], "a": NOISE[0], "b": NOISE[1]})
    examples = read_examples(path, inputs="1")
    assert (examples.input_names, examples.output_names) == (("a",), ("b",))
    assert f"leaving out column 1 ({name!r})" in examples.notes[0]
    for asked in (name, "1,"):
        assert read_examples(path, inputs=asked).input_names == (name,)
    last = write("b.csv", {"a": NOISE[0], "b": NOISE[1], name: BOOKKEEPING[name]})
    assert read_examples(last, inputs="1").output_names == ("b",)


def test_a_time_or_a_row_is_an_input_where_nothing_else_can_be_meant(write):
    envelope = write("a.csv", {"t": N / 10, "level": NOISE[0]})
    assert read_examples(envelope, inputs="1").input_names == ("t",)
    pads = write("b.csv", {"row": N // 8, "col": N % 8, "a": NOISE[0], "b": NOISE[1]})
    assert read_examples(pads, inputs="2").input_names == ("row", "col")


def test_a_counter_of_any_name_is_no_input_to_a_classifier(write):
    path = write("a.csv", {"Zeile": 5 * N, "a": NOISE[0], "label": GESTURES})
    assert read_examples(path, label="label").input_names == ("a",)


@pytest.mark.parametrize("name", ["time", "index", "attack_time", "sample", "ms"])
def test_a_parameter_with_such_a_name_is_kept(write, name):
    path = write("a.csv", {name: (NOISE[0] * 99).round(), "b": NOISE[1], "c": NOISE[2]})
    assert read_examples(path, inputs="2").input_names == (name, "b")
    sweep = write("b.csv", {"knob": N / ROWS, name: N, "feedback": NOISE[0]})
    assert read_examples(sweep, inputs="1").output_names == (name, "feedback")


@pytest.mark.parametrize(
    "name, values",
    [
        ("take", N // 6),
        ("take", N // 6 % 5),
        ("file", [f"r{n // 6}.wav" for n in N]),
        ("timestamp", N % 6 * 10),
    ],
)
@pytest.mark.parametrize("seed", [1, 2])
def test_whole_recordings_are_held_out_from_every_class(write, name, values, seed):
    path = write("a.csv", {name: values, "a": NOISE[0], "label": GESTURES})
    (learnt, held), notes = hold_out(read_examples(path, label="label"), 0.2, seed)
    assert not set(learnt // 6) & set(held // 6)
    assert sorted(GESTURES[held]) == ["tap"] * 6 + ["wave"] * 6
    assert "recordings whole" in notes[0] and repr(name) in notes[0]


def test_an_id_that_counts_within_recordings_does_not_group_across_them(write):
    for columns in ({}, {"take": N // 6}):
        path = write("a.csv", {"id": N % 6, **columns, "a": NOISE[0], "label": GESTURES})
        (learnt, held), _ = hold_out(read_examples(path, label="label"), 0.2, 1)
        assert not set(learnt // 6) & set(held // 6)


def test_a_class_with_one_recording_gives_rows_and_that_is_said(write):
    takes = np.maximum(N // 6, 4)
    path = write("a.csv", {"take": takes, "a": NOISE[0], "label": GESTURES})
    (_, held), notes = hold_out(read_examples(path, label="label"), 0.2, 1)
    assert sorted(GESTURES[held]) == ["tap"] * 6 + ["wave"] * 6
    assert "Only one recording has 'tap'" in notes[1]


@pytest.mark.parametrize(
    "names",
    [
        "wave.3k1f.csv wave.9ab0.csv tap.77c2.csv tap.1d4e.csv",
        "wave1.csv wave_2.csv tap1.csv tap-2.csv",
        "wave/1.csv wave/2.csv tap/1.csv tap/2.csv",
    ],
)
def test_files_are_classes_and_recordings(write, names):
    paths = [write(name, {"timestamp": N, "a": NOISE[0]}) for name in names.split()]
    examples = read_examples(*paths)
    assert examples.labels == ("wave",) * 120 + ("tap",) * 120
    assert examples.input_names == ("a",)
    (learnt, held), _ = hold_out(examples, 0.2, 1)
    assert len(held) == 120 and not set(learnt // ROWS) & set(held // ROWS)


def test_numbered_files_with_one_name_are_classes(write):
    paths = [write(f"pose{n}.csv", {"a": NOISE[0], "b": NOISE[1]}) for n in (1, 2)]
    examples = read_examples(*paths, inputs="b", label="file")
    assert (examples.classes, examples.input_names) == (("pose1", "pose2"), ("b",))


def test_tables_are_joined_by_their_names(write, tmp_path):
    first = write("a.csv", {"x": [1, 2], "hz": [10, 20]})
    (tmp_path / "b.csv").write_text("note;HZ;X\nnice;30,5;3\n")
    examples = read_examples(first, tmp_path / "b.csv", inputs="1")
    assert np.hstack([examples.inputs, examples.outputs]).tolist() == [[1, 10], [2, 20], [3, 30.5]]


@pytest.mark.parametrize(
    "second, options, message",
    [
        ({"x": [1], "db": [2], "label": ["a"]}, {"label": "label"}, "need the same columns"),
        ({"x": [1], "hz": ["?"], "label": ["a"]}, {"label": "label"}, "b.csv, line 2, column 2"),
        ({"x": [1], "hz": [2], "label": ["Tap"]}, {"label": "label"}, "'Tap' and 'tap' one class"),
        ({"x": [1], "hz": [2], "label": ["a"]}, {}, "--label 3 or --label file"),
    ],
)
def test_tables_that_cannot_be_joined_say_why(write, second, options, message):
    first = write("a.csv", {"x": [1, 2], "hz": [10, 20], "label": ["tap", "wave"]})
    with pytest.raises(CommandError, match=message):
        read_examples(first, write("b.csv", second), **options)
    with pytest.raises(CommandError, match="given twice"):
        read_examples(first, first, inputs="1")


def test_recorded_gestures_are_held_out_by_recording(shared_data):
    path = shared_data / "cgestures.csv"
    examples = read_examples(path, label="label")
    assert examples.input_names == ("x", "y", "z")
    recordings = np.loadtxt(path, delimiter=",", skiprows=1, usecols=0)
    (learnt, held), _ = hold_out(examples, 0.2, 1)
    assert not set(recordings[learnt]) & set(recordings[held])
    assert len({examples.labels[row] for row in held}) == 4
