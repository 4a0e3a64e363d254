"""KeyboardInterrupt at each line in turn. Machine code is never interrupted, as on a board."""

import itertools
from array import array
from functools import partial

import pytest
from interrupting import interrupted
from memlnaut_tools.bench.learning_scenarios import branch
from memlnaut_tools.shim import library
from saved_kinds import split


@pytest.fixture
def learnt(tmp_path):
    """A trainer's weights, moments and ledger: its file, up to the history of losses."""

    def read(trainer):
        library().save(tmp_path / "state", trainer)
        words = 3 * trainer.net.weight_count() + 2 + 6 + 2 + 15
        return split((tmp_path / "state").read_bytes())[1][: 4 * words]

    return read


@pytest.fixture
def scene():
    nisps = library()
    data, held_out = nisps.Dataset(1, 1), nisps.Dataset(1, 1)
    for x in range(4):
        data.add([x], [1])
    held_out.add([1], [0])
    trainer = nisps.Trainer(nisps.MLP((1, 2, 1)), nisps.Adam(0.1), 2, dropout=0.25)
    trainer.evaluate(held_out)
    return partial(branch, trainer), data, held_out


@pytest.mark.parametrize("name", ["step", "train_targets"])
def test_an_update_happens_whole_or_not_at_all(scene, learnt, name):
    fresh, data, _ = scene
    arguments = (data,) if name == "step" else ([1], [0])
    trainer = fresh()
    before = learnt(trainer)
    getattr(trainer, name)(*arguments)
    after, outcomes = learnt(trainer), []
    for line in itertools.count():
        trainer = fresh()
        if not interrupted(partial(getattr(trainer, name), *arguments), line):
            break
        outcomes.append([before, after].index(learnt(trainer)))
    print(f"{name}: {len(outcomes)} lines")
    assert set(outcomes) == {0, 1}


def test_an_interrupted_fit_goes_on_to_the_same_bits(scene, learnt):
    fresh, data, held_out = scene
    trainer = fresh()
    trainer.fit(data, 9, validation=held_out, patience=1)
    assert trainer.epoch == 1, "the second epoch should be worse, and be undone"
    expected = learnt(trainer)
    for line in itertools.count():
        trainer = fresh()
        if not interrupted(partial(trainer.fit, data, 9, validation=held_out, patience=1), line):
            break
        assert trainer.successful == trainer.optimizer.steps(trainer.key)
        trainer.fit(data, 9, validation=held_out, patience=1, resume=True)
        assert learnt(trainer) == expected, line
    print(f"fit: {line} lines")
    assert line > 250


def test_an_interrupted_first_update_registers_a_key_only_with_its_step():
    for line in itertools.count():
        rule, w, g = library().Adam(0.5), array("f", [1]), array("f", [1])
        rule.update("compiles", g[:], g)
        if not interrupted(lambda rule=rule, w=w, g=g: rule.update("w", w, g), line):
            break
        assert rule.steps("w") == (w[0] != 1)
    assert line > 40


def test_an_interrupted_save_leaves_the_old_file_or_the_new(scene, tmp_path):
    fresh, data, _ = scene
    nisps, path, trainer = library(), tmp_path / "t.nisps", fresh()
    nisps.save(path, trainer)
    old = path.read_bytes()
    trainer.step(data)
    for line in itertools.count():
        path.write_bytes(old)
        if not interrupted(lambda: nisps.save(path, trainer), line):
            break
        assert nisps.load(path).attempted in (0, 1)
        assert list(tmp_path.iterdir()) == [path]
    print(f"save: {line} lines")
    assert line > 50
