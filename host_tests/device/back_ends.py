# Whole steps, for comparing the back ends.

import nisps
from helpers import bits, refusal


def step_by_each_rule():
    """Whether they all succeeded, and on which back end."""
    data = nisps.Dataset(5, 6)
    for i in range(5):
        data.add([i] * 5, [0.5] * 6)
    rules = [nisps.optimizer(name, 0.1) for name in ("sgd", "rmsprop", "adam")]
    steps = [nisps.Trainer(nisps.MLP((5, 7, 6)), rule).step(data) for rule in rules]
    return all(steps), nisps.kernels.active()


def ask_for(name):
    return refusal(nisps.kernels.use, name)


def train(shape, activations, loss, rule, batch):
    net = nisps.MLP(shape, activations)
    data = nisps.Dataset(shape[0], shape[-1], batch + 1)
    for i in range(batch + 1):
        x = [(i * 7 + j * 3) % 16 / 4 - 2 for j in range(shape[0])]
        data.add(x, [i % shape[-1] == j for j in range(shape[-1])])
    rule = nisps.optimizer(rule, 0.03125, weight_decay=0.125, warmup_steps=2)
    trainer = nisps.Trainer(net, rule, batch, loss, 0.0625, dropout=0.25)
    assert trainer.step(data) and trainer.step(data) and trainer.train_targets(*data[0])
    return bits(net.parameters) + bits(net.predict(x)) + [trainer.loss]


def cross_entropy(logits, target):
    """The loss, and then its gradient."""
    net = nisps.MLP((1, len(logits)), ["linear"])
    net.set_weights([0] * len(logits) + logits)
    trainer = nisps.Trainer(net, nisps.SGD(1), loss="cross_entropy", clip_norm=0)
    trainer.train_targets([0], target)
    return [trainer.loss] + list(trainer.gradients[len(logits) :])
