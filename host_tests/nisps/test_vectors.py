"""Results that the C++ engines and PyTorch gave, on every bed."""

import json
from pathlib import Path

import numpy as np
import pytest
from beds import Bed

UPDATES = """
result = []
for case in cases:
    options = {k: case[k] for k in ("weight_decay", "warmup_steps") if k in case}
    rule = nisps.optimizer(case["name"] if options else "rmsprop", abs(case["rate"]), **options)
    weights, after = array("f", case["weights"]), []
    for gradients in case["gradients"]:
        rate = case["rate"] if case["rate"] < 0 else None
        rule.update("w", weights, array("f", gradients), rate)
        after.append(list(weights))
    result.append((after, list(rule._histories["w"].moments)))
"""
SETUP = """
def setup(case, rule, **options):
    net = nisps.MLP(case["shape"], case["activations"])
    net.set_weights(case["weights"])
    data = nisps.Dataset(case["shape"][0], case["shape"][-1])
    for x, y in zip(case["inputs"], case["targets"]):
        data.add(x, y)
    return nisps.Trainer(net, rule, **options), data
"""


def cases(name, kind=None):
    text = (Path(__file__).parents[1] / "vectors" / f"{name}.json").read_text()
    found = [case for case in json.loads(text)["cases"] if case.get("kind") == kind]
    assert found
    return found


def close(found, expected):
    expected = np.array(expected)
    assert (abs(found - expected) <= 1e-5 * np.maximum(1, abs(expected))).all()


def run_and_compare(bed, source, **values):
    found = bed.run(source, **values)
    assert repr(found) == repr(Bed("fpu").run(source, **values)), "the back ends' bits differ"
    return found


def test_rmsprop_is_the_cpp_engines_bit_for_bit(bed):
    given = cases("rmsprop")
    for case, (after, mean_square) in zip(given, bed.run(UPDATES, cases=given), strict=True):
        assert np.float32(after).tobytes() == np.float32(case["after"]).tobytes(), case["name"]
        assert np.float32(mean_square).tobytes() == np.float32(case["mean_square"]).tobytes()


def test_sgd_and_adam_follow_torch(bed):
    given = cases("torch", "optimizer")
    for case, (after, _) in zip(given, run_and_compare(bed, UPDATES, cases=given), strict=True):
        close(after, case["after"])


@pytest.mark.parametrize("case", cases("torch", "clip_grad_norm"))
def test_clipping_follows_torch(bed, case):
    source = """
arrays = [array("f", values) for values in case["gradients"]]
result = nisps.clip_grad_norm(arrays, case["max_norm"]), [list(values) for values in arrays]
"""
    norm, after = run_and_compare(bed, source, case=case)
    close(norm, case["norm"])
    close(np.concatenate(after), np.concatenate(case["after"]))


@pytest.mark.parametrize("case", cases("torch", "gradient"), ids=lambda c: c["activations"][0])
def test_gradients_follow_torch(bed, case):
    source = """
trainer, data = setup(case, nisps.SGD(0.5), loss=case["loss"], clip_norm=0)
outputs = [list(trainer.predict(x)) for x in case["inputs"]]
evaluated = trainer.evaluate(data)
trainer.step(data)
result = outputs, [evaluated, trainer.loss], list(trainer.gradients)
"""
    outputs, losses, gradient = run_and_compare(bed, SETUP + source, case=case)
    close(outputs, case["outputs"])
    close(losses, [case["value"]] * 2)
    close(gradient, case["gradient"])


@pytest.mark.parametrize("case", cases("memlp_training"), ids=lambda case: str(case["shape"]))
def test_training_follows_memlp(bed, case):
    source = """
trainer, data = setup(case, nisps.RMSProp(case["rate"]))
result = {"losses": []}
for step in range(1, 21):
    trainer.step(data)
    result["losses"].append(trainer.loss)
    if step in (1, 20):
        result["after_%d" % step] = list(trainer.net.get_weights())
result = [result[name] for name in ("losses", "after_1", "after_20")]
"""
    found = run_and_compare(bed, SETUP + source, case=case)
    for values, name in zip(found, ("losses", "after_1", "after_20"), strict=True):
        close(values, case[name])
