import csv
import itertools

import numpy as np
import pytest
from beds import Bed
from memlnaut_tools.shim import library

BLOBS = """
classifier = nisps.Classifier(3, ["low", "mid", "hög"], (4,), rule and nisps.Adam(0.03125))
data = classifier.dataset()
for i in range(18):
    x = [20000 + 4000 * (i % 3) + 64 * i, i * 7 % 5 / 1024, 5]
    classifier.add(data, x, classifier.classes[i % 3])
"""


@pytest.mark.parametrize("rule", [None, "adam"])
def test_raw_sensor_counts_are_learnt_and_saved(tmp_path, rule):
    train = """
classifier.fit(data, 60)
nisps.save(path, classifier)
result = classifier.accuracy(data), classifier.trainer.optimizer.NAME
"""
    ask = """
classifier = nisps.load(path)
label, chances = classifier.predict([28500, 0.002, 5])
result = label, list(chances), [list(part) for part in classifier.net.input_scaling]
"""
    path = str(tmp_path / "c.nisps")
    assert Bed("fpu").run(BLOBS + train, rule=rule, path=path) == [1, rule or "sgd"]
    label, chances, (means, spans) = found = Bed("micropython").run(ask, path=path)
    assert found == Bed("rom").run(ask, path=path)
    assert label == "hög" and chances[2] == max(chances) and sum(chances) == pytest.approx(1)
    rows = np.array([[20000 + 4000 * (i % 3) + 64 * i, i * 7 % 5 / 1024, 5] for i in range(18)])
    assert means == pytest.approx(rows.mean(0), 1e-5)
    assert spans == pytest.approx([*rows.std(0)[:2], 1], 1e-5)


def test_a_warm_start_keeps_weights_and_statistics():
    namespace = {"nisps": library(), "rule": None}
    exec(BLOBS, namespace)
    classifier, data = namespace["classifier"], namespace["data"]
    first = classifier.fit(data, 5)
    weights, statistics = classifier.net.get_weights(), classifier.net.input_scaling
    classifier.warm_start(library().Adam(0.01))
    assert (classifier.net.get_weights(), classifier.trainer.attempted) == (weights, 0)
    classifier.add(data, [30000, 0, 5], "hög")
    assert classifier.fit(data, 20) < first and classifier.net.input_scaling is statistics


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("nisps.Classifier(2, ['one'])", "at least two"),
        ("nisps.Classifier(2, ['a', 'a'])", "must differ"),
        ("nisps.Classifier(2, ['a', 2])", "named by text"),
        ("nisps.Classifier(2, ['a', 'b'], 8)", "hidden"),
        ("classifier.add(data, [1, 2, 3], 'top')", "unknown label 'top'"),
        ("classifier.predict([1, 2, 3])", "not been fitted"),
        ("classifier.fit(classifier.dataset())", "empty"),
    ],
)
def test_bad_arguments(call, cause):
    source = BLOBS + "result = refusal(eval, call, globals())"
    assert cause in Bed("fpu").run(source, rule=None, call=call)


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
    source = """
result = 0
for held_out in {recording for recording, _, _ in windows}:
    classifier = nisps.Classifier(6, sorted({label for _, label, _ in windows}))
    data = classifier.dataset(len(windows))
    for recording, label, features in windows:
        if recording != held_out:
            classifier.add(data, features, label)
    classifier.fit(data)
    result += sum(classifier.predict(x)[0] == y for r, y, x in windows if r == held_out)
"""
    windows = list(gesture_windows(shared_data))
    right = Bed("micropython").run(source, windows=windows)
    print(f"{right} of {len(windows)} windows: {right / len(windows):.1%}")
    assert len(windows) == 170 and right / len(windows) >= 0.8
