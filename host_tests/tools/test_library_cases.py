"""The library gives no silent wrong answer on the files that the command is tried with."""

from pathlib import Path

import pytest
from memlnaut_tools.formats.examples import read_examples
from memlnaut_tools.shim import library

CASES = Path(__file__).parent / "cases"


def test_a_classifier_s_constant_input_has_no_effect():
    examples = read_examples(CASES / "constant-input-classes.csv", label="pose")
    classifier = library().Classifier(3, examples.classes)
    data = classifier.dataset()
    for x, label in zip(examples.inputs.tolist(), examples.labels, strict=True):
        classifier.add(data, x, label)
    classifier.fit(data)
    chances = {tuple(classifier.predict([10, 900, c])[1]) for c in (0, 20, -5000)}
    assert len(chances) == 1 and classifier.predict([10, 900, 20])[0] == "right"


def test_targets_that_the_last_activation_cannot_reach_are_refused():
    nisps, examples = library(), read_examples(CASES / "line.csv", inputs="1")
    data = nisps.Dataset(1, 1)
    for x, y in zip(examples.inputs.tolist(), examples.outputs.tolist(), strict=True):
        data.add(x, y)
    with pytest.raises(ValueError, match="10.* to 19") as refusal:
        nisps.Trainer(nisps.MLP((1, 8, 1)), nisps.Adam(0.01)).fit(data)
    assert "linear" in str(refusal.value) or "output_scaling" in str(refusal.value)
    cured = nisps.MLP((1, 8, 1), ("leaky_relu", "linear"))
    nisps.Trainer(cured, nisps.Adam(0.05)).fit(data)
    assert cured.predict([2])[0] == pytest.approx(16, abs=0.3)
