# For nisps/test_trainer.py.

import nisps
from helpers import refusal, saved_words


def examples(count, shift=0):
    data = nisps.Dataset(2, 3)
    for i in range(count):
        a, b = i * 5 % 16 / 16, i * 3 % 8 / 8
        data.add([a, b], [a * b, (i * i + shift) % 4 / 4, 1 - a])
    return data


def build(rule="adam", **options):
    rule = nisps.optimizer(rule, 0.0625, weight_decay=0.015625, warmup_steps=5)
    return nisps.Trainer(nisps.MLP((2, 6, 3)), rule, 4, seed=7, **options)


def state(trainer):
    return saved_words(trainer)


def learnt(trainer):
    """The weights, and then Adam's options, record and moments."""
    return saved_words(trainer)[: 3 * trainer.net.weight_count() + 2 + 6]


def steps_that_overflow():
    trainer, data = (
        nisps.Trainer(nisps.MLP((2, 6, 3), ("tanh", "linear")), nisps.Adam(0.0625), 1),
        examples(4),
    )
    bad = nisps.Dataset(2, 3)
    bad.add([0, 0], [1e30, 0, 0])
    trainer.step(data)
    before = learnt(trainer)
    found = [trainer.step(bad), learnt(trainer) == before, refusal(trainer.fit, bad)]
    data.add(*bad[0])
    loss = trainer.fit(data, 2)
    found += [loss < 1, trainer.skipped_in_fit, trainer.attempted, trainer.successful]
    return found + [trainer.skipped, trainer.optimizer.steps(trainer.key)]


def step_and_save(path, count, rule=None):
    """Starts afresh if given a rule, and otherwise goes on from the file."""
    trainer = build(rule, dropout=0.25, clip_norm=0.125) if rule else nisps.load(path)
    data = examples(11)
    trainer.fit(data, 0, resume=True)
    for _ in range(count):
        trainer.step(data)
    nisps.save(path, trainer)
    return state(trainer)
