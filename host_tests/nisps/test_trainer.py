import math
from collections import Counter

import numpy as np
import pytest
from beds import Bed, device_module
from memlnaut_tools.shim import library


@pytest.fixture
def lab():
    return device_module("trainers")


def numbered(count):
    """With this network, a gradient shows which examples were in the batch."""
    nisps = library()
    data = nisps.Dataset(count, 1, count)
    for row in np.eye(count):
        data.add(row, [1000])
    return data, nisps.MLP((count, 1), ["linear"])


@pytest.mark.parametrize("count", [1, 2, 5, 8, 17, 64, 65])
def test_each_epoch_draws_every_example_once(count):
    data, net = numbered(count)
    trainer = library().Trainer(net, library().SGD(1e-9), 3)
    for epoch in range(3):
        drawn = []
        for _ in range(math.ceil(count / 3)):
            assert trainer.epoch == epoch and trainer.step(data)
            drawn += np.flatnonzero(trainer.gradients[:count]).tolist()
        assert sorted(drawn) == list(range(count))


def test_the_order_of_an_epoch_is_well_mixed():
    data, net = numbered(10)
    trainer, pairs = library().Trainer(net, library().SGD(1e-9), 2), Counter()
    for _ in range(2250):
        trainer.step(data)
        pairs[tuple(np.flatnonzero(trainer.gradients[:10]))] += 1
    assert len(pairs) == 45 and 25 < min(pairs.values()) and max(pairs.values()) < 80


def test_fit_learns_and_stops_at_min_error(lab):
    trainer, data = lab.build(), lab.examples(8)
    loss = trainer.fit(data, min_error=0.005)
    assert loss < 0.005 <= min(trainer.history[:-1]) and trainer.history[-1] == loss
    assert trainer.epoch == len(trainer.history) and trainer.attempted == 2 * trainer.epoch
    errors = [np.subtract(trainer.predict(x), y) ** 2 for x, y in data]
    assert loss != trainer.evaluate(data) == pytest.approx(np.mean(errors), 1e-5)


def test_the_history_is_bounded(lab):
    trainer, losses = lab.build(), []
    trainer.fit(lab.examples(3), 300, callback=lambda t: losses.append(t.epoch_loss))
    assert list(trainer.history) == losses[-256:] and len(losses) == 300


def test_train_targets_masks_outputs_and_goes_away_at_a_negative_rate():
    nisps = library()
    net = nisps.MLP((1, 2), ["linear"])
    net.set_weights([0, 0, 0, 0])
    trainer = nisps.Trainer(net, nisps.SGD(0.25))
    trainer.train_targets([1], [1, 2], mask=[True, False])
    assert (list(net.predict([1])), trainer.loss) == ([0.5, 0], 2.5)
    trainer.train_targets([1], [1, 2], rate=-0.25)
    assert (list(net.predict([1])), trainer.attempted, trainer.epoch) == ([0.25, -1], 2, 0)


def test_clipping_covers_biases_and_decay_spares_them():
    nisps = library()
    net = nisps.MLP((1, 1), ["linear"])
    net.set_weights([4, 4])
    trainer = nisps.Trainer(net, nisps.SGD(0.5, weight_decay=1), clip_norm=5)
    trainer.train_targets([0.75], [-100])
    assert list(trainer.gradients) == pytest.approx([3, 4])
    assert list(net.parameters) == pytest.approx([4 / 2 - 1.5, 4 - 2])


def test_a_step_that_overflows_is_skipped_and_counted(bed):
    stepped, same, message, *rest = bed.call("trainers.steps_that_overflow")
    assert (stepped, same, rest) == (False, True, [True, 2, 13, 9, 4, 9])
    assert "every step of epoch" in message


def test_dropout_follows_the_attempted_count_and_spares_prediction():
    nisps = library()

    def masks(change):
        net = nisps.MLP((1, 400, 1), ["linear", "linear"])
        trainer, found = nisps.Trainer(net, nisps.Adam(1e-9), clip_norm=0, dropout=0.25), []
        for _ in range(3):
            net.set_weights([1] * 400 + [1 / 400] * 400 + [0] * 401)
            assert net.predict([1])[0] == pytest.approx(1, 1e-4)
            trainer.train_targets([1], [0])
            found.append(np.array(trainer.gradients[:400]) != 0)
            assert math.sqrt(trainer.loss) == pytest.approx(found[-1].mean() / 0.75, 1e-4)
            change(trainer)
        return np.array(found)

    steady = masks(lambda trainer: None)
    assert (steady == masks(lambda trainer: trainer.set_optimizer(nisps.SGD(1e-9)))).all()
    assert abs(steady.mean() - 0.75) < 0.04 and (steady[0] != steady[1]).any()


def test_fresh_moments(lab):
    data, trainer = lab.examples(4), lab.build()
    rule, net = trainer.optimizer, trainer.net
    start = net.get_weights()
    trainer.step(data)
    first = net.get_weights()

    def next_step(restart):
        net.set_weights(start)
        (restart() or trainer).step(data)
        return net.get_weights()

    assert next_step(lambda: None) != first
    assert next_step(trainer.reset_optimizer) == first
    assert next_step(rule.reset) == first
    assert next_step(lambda: trainer.set_optimizer(rule)) == first
    assert next_step(lambda: lab.nisps.Trainer(net, rule, 4)) == first
    assert trainer.attempted == 5


def test_validation_ends_on_the_best_epoch_with_all_its_state(lab):
    data, held_out = lab.examples(10), lab.examples(6, shift=1)
    trainer, losses = lab.build(dropout=0.125), []
    trainer.fit(data, 500, 0, held_out, 5, lambda t: losses.append(t.validation_loss))
    best = int(np.argmin(losses)) + 1
    assert trainer.epoch == best == len(losses) - 5
    assert trainer.validation_loss == trainer.evaluate(held_out) == min(losses)
    twin = lab.build(dropout=0.125)
    twin.fit(data, best)
    for each in (trainer, twin):
        each.fit(data, 2)
    assert lab.learnt(trainer) == lab.learnt(twin) and trainer.attempted == twin.attempted


@pytest.mark.parametrize("rule", ["sgd", "rmsprop", "adam"])
def test_a_checkpoint_resumes_to_the_same_bits_across_back_ends(tmp_path, rule):
    path, go_on = tmp_path / "trainer.nisps", "trainers.step_and_save"
    straight = Bed("fpu").call(go_on, path, 24, rule)
    Bed("m0").call(go_on, path, 4, rule)
    for name in ("fpu", "micropython", "rom", "shim", "m33"):
        resumed = Bed(name).call(go_on, path, 4)
    assert resumed == straight


def test_a_checkpoint_from_inside_fit_keeps_the_best_epoch_and_the_patience(lab, tmp_path):
    data, held_out, straight = lab.examples(10), lab.examples(6, shift=1), lab.build()

    def save(trainer):
        lab.nisps.save(tmp_path / f"{trainer.epoch}.nisps", trainer)

    straight.fit(data, 500, validation=held_out, patience=4, callback=save)
    assert len(list(tmp_path.iterdir())) == straight.epoch + 4
    for file in tmp_path.iterdir():
        resumed = lab.nisps.load(file)
        resumed.fit(data, 500, validation=held_out, patience=4, resume=True)
        assert lab.state(resumed) == lab.state(straight)


def test_resume_refuses_other_data_but_going_on_does_not(lab):
    trainer = lab.build()
    trainer.fit(lab.examples(9), 1)
    for other in (lab.examples(9, shift=1), lab.examples(8)):
        with pytest.raises(ValueError, match="not the data"):
            trainer.fit(other, 1, resume=True)
    trainer.fit(lab.examples(9), 1, resume=True)
    trainer.fit(lab.examples(8), 1)
    assert trainer.epoch == 3
