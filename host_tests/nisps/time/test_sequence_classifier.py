import numpy as np
import pytest
from beds import NAMES, Bed, device_module
from memlnaut_tools.bench.scribbles import scribbles_and_rests

SHAPES = {
    "circle": lambda t: (np.cos(6.3 * t), np.sin(6.3 * t)),
    "back round": lambda t: (np.cos(6.3 * t), -np.sin(6.3 * t)),
    "zigzag": lambda t: (2 * t, abs(5 * t % 2 - 1)),
}


def take(name, rng, frames=None):
    time = np.linspace(0, 1, frames or rng.integers(20, 120)) ** rng.uniform(0.7, 1.4)
    points = np.column_stack(SHAPES[name](time)) @ (np.eye(2) + rng.normal(0, 0.08, (2, 2)))
    return points * rng.uniform(0.6, 1.5) + rng.normal(0, 0.01, points.shape) + rng.normal(size=2)


def taught(change=lambda frames: frames, channels=2, **options):
    made = device_module("nisps").SequenceClassifier(channels, list(SHAPES), **options)
    rng = np.random.default_rng(1)
    for name in [*SHAPES] * 5:
        made.add(change(take(name, rng)).tolist(), name)
    return made


def mistakes(made, change=lambda frames: frames, **options):
    rng = np.random.default_rng(2)
    return [
        name
        for name in [*SHAPES] * 8
        if made.predict(change(take(name, rng, **options)).tolist())[0] != name
    ]


@pytest.fixture(scope="module")
def fitted():
    made = taught()
    made.fit(steps=600)
    return made


def test_any_length_speed_place_and_size(fitted):
    def with_pauses(frames):
        return np.repeat(frames, [15 if n in (0, 9, len(frames) - 1) else 1 for n in range(40)], 0)

    assert not mistakes(fitted) + mistakes(fitted, frames=14) + mistakes(fitted, frames=3000)
    assert not mistakes(fitted, with_pauses, frames=40) + mistakes(fitted, lambda f: 5 * f + 900)


def test_scribbles_and_rests_are_none_of_these_unless_it_must_choose(fitted):
    others = [frames.tolist() for _, frames in scribbles_and_rests(100, seed=5)]
    assert sum(fitted.predict(frames)[0] is not None for frames in others) <= 10
    label, chances = fitted.predict([[1, 1]] * 30, or_none=False)
    assert label in SHAPES and sum(chances) == pytest.approx(1)


def test_channels_in_other_units_a_dead_one_and_one_of_noise():
    rng = np.random.default_rng(3)

    def sensed(frames):
        extra = np.full(len(frames), 9.8), rng.normal(0, 300, len(frames))
        return np.column_stack([frames * (16000, 1e-4) + (4000, 0), *extra])

    made = taught(sensed, 4)
    made.fit(steps=600)
    assert not mistakes(made, sensed)


def test_the_recurrent_model_learns_too():
    made = taught(model="gru")
    made.fit(steps=500)
    assert not mistakes(made)


@pytest.mark.parametrize("model", ["conv", "gru"])
def test_every_back_end_gives_the_same_bits(model):
    first, *others = (Bed(bed).call("in_time.classify", model) for bed in NAMES)
    assert others == [first] * len(others)


@pytest.mark.parametrize("model", ["conv", "gru"])
def test_a_saved_one_goes_on_to_the_same_bits_and_records_its_training(model, tmp_path):
    nisps, words = device_module("nisps"), device_module("helpers").saved_words
    whole, part = taught(model=model, dropout=0.1), taught(model=model, dropout=0.1)
    whole.fit(steps=11)
    part.fit(steps=4)
    nisps.save(tmp_path / "part", part)
    part = nisps.load(tmp_path / "part")
    part.fit(steps=7, resume=True)
    assert words(part) == words(whole) and part.trainer.successful == 11
    record = part.metadata["trained"]
    assert record["rate"] == pytest.approx(0.001) and record["scores"]["loss"] > 0
    assert (record["optimizer"], record["backend"], part.trainer.clip_norm) == ("adam", "fpu", 1)
    part.add([[0, 0], [1, 1]], "zigzag")
    with pytest.raises(ValueError, match="not the data"):
        part.fit(1, resume=True)


def test_takes_in_a_file_and_steps_in_shares_give_the_same_bits(tmp_path):
    in_time = device_module("in_time")
    whole, shared = in_time.gestures("conv"), in_time.gestures("conv", tmp_path / "takes")
    whole.fit(steps=3)
    shared.takes.close()
    shared.takes = shared.shelf(tmp_path / "takes")
    shared.fit(0)
    calls = 0
    while shared.trainer.attempted < 3:
        shared.trainer.advance(shared.takes, 20_000)
        calls += 1
    shared.takes.close()
    assert shared.net.get_weights() == whole.net.get_weights() and calls > 40


def test_with_validation_it_ends_on_the_best_epoch():
    rng, made, losses = np.random.default_rng(4), taught(), []
    wrong = [(take("circle", rng).tolist(), "zigzag")]
    made.fit(30, wrong, patience=6, callback=lambda t: losses.append(t.validation_loss))
    assert made.trainer.epoch == 1 + np.argmin(losses) == len(losses) - 6
    assert made.metadata["trained"]["scores"]["validation"] == min(losses)


def test_bad_input_is_named_and_changes_nothing():
    nisps = device_module("nisps")
    made = nisps.SequenceClassifier(2, ["a", "b"])
    made.add([[0, 0], [0, 0]], "a")
    for action, cause in (
        (lambda: made.add([], "a"), "empty"),
        (lambda: made.add([[1, 2]], "a"), "from 2 to"),
        (lambda: made.add([[1, 2], [3]], "a"), "frame 2 must have 2 values"),
        (lambda: made.add([1, 2], "a"), "frames"),
        (lambda: made.add([[1, 2], [3, np.nan]], "a"), "NaN"),
        (lambda: made.add([[3e38, 2], [-3e38, 1]], "a"), "overflows"),
        (lambda: made.add([[1, 2], [3, 4]], "c"), "unknown label 'c'"),
        (lambda: made.predict([[1, 2], [3, 4]]), "not been fitted"),
        (made.fit, "no take of 'b'"),
        (lambda: nisps.SequenceClassifier(2, ["a"]), "at least two"),
        (lambda: nisps.SequenceClassifier(2, ["a", "b"], "lstm"), "conv or gru"),
    ):
        with pytest.raises(ValueError, match=cause):
            action()
    assert len(made.takes) == 1
    made.add([[5, 5], [5, 5]], "b")
    with pytest.raises(ValueError, match="nothing moves"):
        made.fit()
