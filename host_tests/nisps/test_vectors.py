"""Results that the C++ engines and PyTorch gave, on every bed."""

import json
from pathlib import Path

import numpy as np
import pytest
from beds import Bed


def cases(name, kind=None):
    text = (Path(__file__).parents[1] / "vectors" / f"{name}.json").read_text()
    found = [case for case in json.loads(text)["cases"] if case.get("kind") == kind]
    assert found
    return found


def close(found, expected):
    expected = np.array(expected)
    assert (abs(found - expected) <= 1e-5 * np.maximum(1, abs(expected))).all()


def run_and_compare(bed, function, given):
    found = bed.call(function, given)
    assert repr(found) == repr(Bed("fpu").call(function, given)), "the back ends' bits differ"
    return found


def test_rmsprop_is_the_cpp_engines_bit_for_bit(bed):
    given = cases("rmsprop")
    for case, (after, state) in zip(given, bed.call("vectors.updates", given), strict=True):
        assert np.float32(after).tobytes() == np.float32(case["after"]).tobytes(), case["name"]
        # The mean squares follow three options and a record of six words.
        assert np.uint32(state[9:]).tobytes() == np.float32(case["mean_square"]).tobytes()


def test_sgd_and_adam_follow_torch(bed):
    given = cases("torch", "optimizer")
    for case, (after, _) in zip(
        given, run_and_compare(bed, "vectors.updates", given), strict=True
    ):
        close(after, case["after"])


@pytest.mark.parametrize("case", cases("torch", "clip_grad_norm"))
def test_clipping_follows_torch(bed, case):
    norm, after = run_and_compare(bed, "vectors.clipping", case)
    close(norm, case["norm"])
    close(np.concatenate(after), np.concatenate(case["after"]))


@pytest.mark.parametrize("case", cases("torch", "gradient"), ids=lambda c: c["activations"][0])
def test_gradients_follow_torch(bed, case):
    outputs, losses, gradient = run_and_compare(bed, "vectors.gradient", case)
    close(outputs, case["outputs"])
    close(losses, [case["value"]] * 2)
    close(gradient, case["gradient"])


@pytest.mark.parametrize("case", cases("memlp_training"), ids=lambda case: str(case["shape"]))
def test_training_follows_memlp(bed, case):
    found = run_and_compare(bed, "vectors.training", case)
    for values, name in zip(found, ("losses", "after_1", "after_20"), strict=True):
        close(values, case[name])
