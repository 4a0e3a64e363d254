# For nisps/test_vectors.py.

from array import array

import nisps
from helpers import saved_words


def updates(cases):
    """For each case, the weights after each update, and the optimiser's state at the end."""
    found = []
    for case in cases:
        options = {k: case[k] for k in ("weight_decay", "warmup_steps") if k in case}
        name = case["name"] if options else "rmsprop"
        rule = nisps.optimizer(name, abs(case["rate"]), **options)
        weights, after = array("f", case["weights"]), []
        for gradients in case["gradients"]:
            rate = case["rate"] if case["rate"] < 0 else None
            rule.update("w", weights, array("f", gradients), rate)
            after.append(list(weights))
        found.append((after, saved_words(rule)))
    return found


def clipping(case):
    arrays = [array("f", values) for values in case["gradients"]]
    return nisps.clip_grad_norm(arrays, case["max_norm"]), [list(values) for values in arrays]


def setup(case, rule, **options):
    net = nisps.MLP(case["shape"], case["activations"])
    net.set_weights(case["weights"])
    data = nisps.Dataset(case["shape"][0], case["shape"][-1])
    for x, y in zip(case["inputs"], case["targets"]):
        data.add(x, y)
    return nisps.Trainer(net, rule, **options), data


def gradient(case):
    trainer, data = setup(case, nisps.SGD(0.5), loss=case["loss"], clip_norm=0)
    outputs = [list(trainer.predict(x)) for x in case["inputs"]]
    evaluated = trainer.evaluate(data)
    trainer.step(data)
    return outputs, [evaluated, trainer.loss], list(trainer.gradients)


def training(case):
    """Twenty losses, and the weights after the first step and the last."""
    trainer, data = setup(case, nisps.RMSProp(case["rate"]))
    losses, weights = [], []
    for step in range(1, 21):
        trainer.step(data)
        losses.append(trainer.loss)
        if step in (1, 20):
            weights.append(list(trainer.net.get_weights()))
    return [losses] + weights
