"""Every like is heard at once and exactly, whatever the network has learnt."""

import numpy as np
import pytest
from mapper_helpers import GRID, HIGH, LOW, distance, field, rest, small, sound_at, taught, wait
from memlnaut_tools.shim import library

STEP = 1 / 127


def crowded(count, **options):
    mapper, draw = small(capacity=128, **options), np.random.default_rng(count)
    for index in draw.permutation(144)[:count]:
        mapper.add_like((index % 12 / 11, index // 12 / 11), draw.random(6).tolist())
    return mapper


def worst_error(mapper):
    return max(distance(mapper.predict(place), sound) for place, sound in mapper.likes())


def test_the_correction_follows_the_manual_s_formula():
    mapper, radius = crowded(128), 0.3
    net = mapper.to_network()
    places, sounds = (np.array(side) for side in zip(*mapper.likes(), strict=True))
    errors = sounds - [list(net.predict(place)) for place in places.tolist()]
    for x in np.random.default_rng(0).random((20, 2)).tolist():
        away = np.linalg.norm(places - x, axis=1)
        weights = np.maximum(radius - away, 0) ** 2 / (radius * away) ** 2
        expected = net.predict(x) + weights @ errors / (weights.sum() + radius**-2)
        assert list(mapper.predict(x)) == pytest.approx(expected.clip(0, 1), abs=2e-3)


def test_no_like_moves_at_any_tick_of_a_lesson():
    mapper = crowded(40)
    for place, sound in mapper.likes():
        mapper.move(place)
        mapper.tick()
        assert distance(mapper.output, sound) < 1e-4 and mapper.learning
    assert worst_error(mapper) < 1e-4


def test_learning_is_faded_in():
    mapper = crowded(12)
    sound_at(mapper, (0.04, 0.5))
    heard, mapped = [], []
    while mapper.learning and len(heard) < 200:
        mapper.tick()
        heard.append(list(mapper.output))
        mapped.append(list(mapper.predict(mapper.position)))
    assert 0 < 4 * np.abs(np.diff(heard, axis=0)).max() < np.abs(np.diff(mapped, axis=0)).max()


@pytest.mark.parametrize("setting", [None, "noise", "smoothing"])
@pytest.mark.parametrize("held", [False, True])
def test_a_like_of_what_is_heard_makes_no_jump(setting, held):
    mapper = crowded(15)
    if setting:
        setattr(mapper, setting, 0.3)
    wait(mapper, 100)
    if held:
        mapper.hold()
    mapper.move((0.95, 0.04))
    wait(mapper, 2)
    before = np.array(mapper.output)
    mapper.like()
    for _ in range(2 if setting == "noise" else 40):
        mapper.tick()
        assert np.abs(mapper.output - before).max() < STEP


def test_a_dislike_is_saved_and_stays_until_something_is_liked_there(tmp_path):
    mapper = taught(outputs=6)
    disliked = sound_at(mapper, (0.2, 0.8))
    mapper.dislike()
    instead = sound_at(mapper, (0.2, 0.8))
    assert distance(instead, disliked) > 0.5
    mapper.add_like((0.3, 0.8), disliked)
    rest(mapper)
    library().save(tmp_path / "m", mapper)
    loaded = library().load(tmp_path / "m")
    assert loaded.dislike_count == 1
    assert list(loaded.output) == pytest.approx(instead, abs=1e-5)
    loaded.like(disliked)
    assert loaded.dislike_count == 0
    assert sound_at(loaded, (0.2, 0.8)) == pytest.approx(disliked, abs=1e-5)


def test_dislikes_never_crowd_a_like_out():
    mapper = small(capacity=3)
    for place in GRID[:3]:
        mapper.add_like(place, LOW)
    for place in GRID[3:]:
        mapper.move(place)
        mapper.dislike()
    assert (mapper.like_count, mapper.dislike_count) == (3, 4) and worst_error(mapper) < 1e-5
    newest = np.reshape(mapper.like_levels()[6:14], (4, 2)) / 65535
    assert newest == pytest.approx(np.array(GRID[-4:]), abs=1e-4)


def test_a_table_keeps_every_row_through_a_file(tmp_path):
    mapper = small()
    for index in range(12):
        mapper.add_like((0.4 + index / 100, 0.5), (LOW, HIGH)[index % 2], replace=False)
    library().save(tmp_path / "m", mapper)
    loaded = library().load(tmp_path / "m")
    assert loaded.like_count == 12 and worst_error(loaded) < 1e-4


def test_the_loss_is_true_after_randomising():
    mapper = crowded(9)
    mapper.randomise()
    true = np.mean([np.subtract(mapper.predict(at), sound) ** 2 for at, sound in mapper.likes()])
    wait(mapper, 3)
    assert mapper.loss_level / 1e6 == pytest.approx(true, rel=1e-3)
    mapper.randomise()
    true = np.mean([np.subtract(mapper.predict(at), sound) ** 2 for at, sound in mapper.likes()])
    assert mapper.loss == pytest.approx(true, rel=1e-3)


def test_relearning_leaves_still_an_output_on_which_the_likes_agree():
    mapper, draw = small(), np.random.default_rng(2)
    with pytest.raises(ValueError, match="no likes"):
        mapper.relearn()
    for place in draw.random((6, 2)).tolist():
        mapper.add_like(place, [0, 1, 0.37, *draw.random(3)])
    mapper.move((0, 1))
    mapper.dislike()
    before = field(mapper)
    mapper.relearn()
    rest(mapper)
    assert np.abs(field(mapper)[:, :3] - [0, 1, 0.37]).max() < STEP / 4
    assert mapper.loss < 1e-3 and not mapper.dislike_count
    assert mapper.undo() and (field(mapper) == before).all()


def test_a_nudge_varies_the_pinned_mapping():
    mapper = crowded(64)
    before = field(mapper)
    mapper.nudge()
    assert mapper.pinned and 0 < np.abs(field(mapper) - before).mean() < 0.1
