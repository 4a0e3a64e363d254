import csv
import itertools

import numpy as np
import pytest
from beds import Bed, device_module


@pytest.mark.parametrize("rule", [None, "adam"])
def test_raw_sensor_counts_are_learnt_and_saved(tmp_path, rule):
    path, ask = tmp_path / "c.nisps", "classifiers.load_and_ask"
    assert Bed("fpu").call("classifiers.train_and_save", rule, path) == [1, rule or "sgd"]
    label, chances, (means, spans) = found = Bed("micropython").call(ask, path)
    assert found == Bed("rom").call(ask, path)
    assert label == "hög" and chances[2] == max(chances) and sum(chances) == pytest.approx(1)
    rows = np.array([[20000 + 4000 * (i % 3) + 64 * i, i * 7 % 5 / 1024, 5] for i in range(18)])
    assert means == pytest.approx(rows.mean(0), 1e-5)
    assert spans == pytest.approx([*rows.std(0)[:2], 1], 1e-5)


def test_a_warm_start_keeps_weights_and_statistics():
    lab = device_module("classifiers")
    classifier, data = lab.blobs()
    first = classifier.fit(data, 5)
    weights, statistics = classifier.net.get_weights(), classifier.net.input_scaling
    classifier.warm_start(lab.nisps.Adam(0.01))
    assert (classifier.net.get_weights(), classifier.trainer.attempted) == (weights, 0)
    classifier.add(data, [30000, 0, 5], "hög")
    assert classifier.fit(data, 20) < first and classifier.net.input_scaling is statistics


def test_bad_arguments():
    assert Bed("fpu").call("classifiers.bad_arguments") == []


def gesture_windows(folder):
    """(recording, label, each axis's mean and deviation) for each 50 rows."""
    with (folder / "cgestures.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    for (recording, label), group in itertools.groupby(rows, lambda row: row[:2]):
        axes = np.array([row[2:] for row in group], float)
        for window in axes[: len(axes) // 50 * 50].reshape(-1, 50, 3):
            yield recording, label, [*window.mean(0), *window.std(0)]


def test_real_gestures_with_each_recording_held_out(shared_data):
    """The settings are the library's defaults, which were fixed before this data was read."""
    windows = list(gesture_windows(shared_data))
    right = Bed("micropython").call("classifiers.right_when_held_out", windows)
    print(f"{right} of {len(windows)} windows: {right / len(windows):.1%}")
    assert len(windows) == 170 and right / len(windows) >= 0.8
