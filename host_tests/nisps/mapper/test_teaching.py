import numpy as np
import pytest
from mapper_helpers import (
    HIGH,
    LESSON,
    LOW,
    distance,
    field,
    rest,
    small,
    sound_at,
    state,
    taught,
    wait,
    weights,
)
from memlnaut_tools.shim import library


def test_a_single_like_returns_at_once_then_is_learnt_and_the_mapping_rests():
    mapper = small()
    weights, _ = state(mapper)
    mapper.like(HIGH)
    assert mapper.learning and state(mapper)[0] == weights
    assert rest(mapper) < LESSON / 2
    assert list(mapper.output) == pytest.approx(HIGH, abs=0.01)
    at_rest = state(mapper), mapper.revision
    assert not any(mapper.tick() for _ in range(50))
    assert (state(mapper), mapper.revision) == at_rest


def test_a_lesson_that_cannot_be_learnt_still_ends():
    mapper = small(hidden=(1,))
    for index in range(4):
        mapper.add_like((index / 3, 0.5), [index % 2] * 6)
    assert 1800 < rest(mapper) < LESSON
    assert mapper.loss > 0.01 and mapper.loss_level == int(mapper.loss * 1e6)
    assert not any(mapper.tick() for _ in range(5))


def test_a_tick_makes_at_most_one_update_and_none_when_told_or_paused():
    mapper = small()
    mapper.like(HIGH)
    wait(mapper, 7)
    mapper.tick(False)
    mapper.learning_rate = 0
    wait(mapper, 3)
    assert not mapper.learning
    assert [key["steps"] for key in mapper.optimizer.summary()["keys"].values()] == [7]
    mapper.learning_rate = 1
    assert mapper.learning


def test_the_learning_rate_scales_the_step():
    moved = []
    for rate in (0.5, 2):
        mapper = small()
        before = weights(mapper)
        mapper.learning_rate = rate
        mapper.like(HIGH)
        mapper.tick()
        moved.append(distance(before, mapper.mapping.draft))
    assert moved[1] == pytest.approx(4 * moved[0], rel=0.01)


@pytest.mark.parametrize("name, rate", [("sgd", 0.3), ("rmsprop", 0.005), ("adam", 0.02)])
def test_any_optimiser_learns(name, rate):
    net = taught(optimizer=library().optimizer(name, rate, weight_decay=1e-4)).to_network()
    assert list(net.predict((0.1, 0.1))) == pytest.approx(LOW, abs=0.03)
    assert list(net.predict((0.9, 0.9))) == pytest.approx(HIGH, abs=0.03)


def test_an_absurd_rate_cannot_make_the_output_leave_its_range():
    net = library().MLP((2, 4, 4, 6), ("linear",) * 3)
    mapper = library().Mapper.from_network(net, optimizer=library().SGD(1e30))
    mapper.like(HIGH)
    for _ in range(70):
        mapper.tick()
        assert all(0 <= value <= 1 for value in mapper.output)
    assert not mapper.learning
    mapper.undo()
    assert list(mapper.predict((0, 0))) == pytest.approx(
        np.clip(net.predict((0, 0)), 0, 1), abs=1e-6
    )


def test_outputs_taught_to_their_limits_come_back():
    mapper = small()
    for sound in ([1, 0] * 3, [0, 1] * 3):
        mapper.like(sound)
        rest(mapper)
        assert list(mapper.to_network().predict((0.5, 0.5))) == pytest.approx(sound, abs=0.01)


def test_a_like_replaces_only_the_nearest_and_only_in_the_same_place():
    mapper = small()
    for x in (0.3, 0.345, 0.39):
        mapper.add_like((x, 0.5), LOW)
    assert (mapper.like_count, mapper.replaced) == (3, 0)
    mapper.add_like((0.37, 0.5), HIGH)
    assert mapper.replaced == 1
    assert [place[0] for place, _ in mapper.likes()] == pytest.approx([0.3, 0.345, 0.37])
    assert [mapper.like_level(2, axis) for axis in (0, 1)] == [24248, 32768]
    mapper.move((0.355, 0.5))
    mapper.dislike()
    assert [place[0] for place, _ in mapper.likes()] == pytest.approx([0.3, 0.37])
    assert mapper.undo() and mapper.undo()
    assert [place[0] for place, _ in mapper.likes()] == pytest.approx([0.3, 0.345, 0.39])


def test_a_full_memory_refuses_and_changes_nothing():
    mapper = small(capacity=2)
    for x in (0, 0.5):
        mapper.add_like((x, 0.25), LOW)
    before = state(mapper)
    mapper.hold()
    assert not mapper.can_like()
    with pytest.raises(ValueError, match="full, with 2 likes"):
        mapper.place()
    assert state(mapper) == before and mapper.holding
    mapper.move((0.5, 0.26))
    assert mapper.can_like()  # it would replace one
    mapper.place()
    assert library().Mapper().capacity == 64


def test_a_like_straight_after_a_move_is_of_the_sound_there():
    mapper = small()
    mapper.move((0.9, 0.2))
    mapper.like()
    assert mapper.likes()[0][1] == list(mapper.predict((0.9, 0.2))) == list(mapper.output)
    assert mapper.tick() and not mapper.learning


def test_likes_given_all_at_once_are_all_learnt():
    mapper, draw = small(hidden=(16, 16)), np.random.default_rng(1)
    for index in range(9):
        mapper.add_like((index // 3 / 2, index % 3 / 2), draw.random(6).tolist())
    rest(mapper)
    for place, sound in mapper.likes():
        assert list(mapper.to_network().predict(place)) == pytest.approx(sound, abs=0.02)


def pushed(mapper, place):
    before = sound_at(mapper, place)
    mapper.dislike()
    rest(mapper)
    return np.subtract(mapper.output, before)


def cosine(a, b):
    return np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def test_a_dislike_pushes_away_from_the_mean_of_the_four_nearest_likes():
    mapper = small(hidden=(16, 16))
    for corner in ((0.1, 0.1), (0.1, 0.6), (0.6, 0.1), (0.6, 0.6)):
        mapper.add_like(corner, [0.5] * 6)
    mapper.add_like((1, 1), [1, 0] * 3)
    mapper.add_like((0.35, 0.35), [0.6, 0.6, 0.6, 0.4, 0.4, 0.4])
    rest(mapper)
    mapper.dislike_strength = 0.5
    step = pushed(mapper, (0.35, 0.35))
    assert (mapper.replaced, mapper.like_count) == (1, 5)
    assert cosine(step, [1, 1, 1, -1, -1, -1]) > 0.98
    assert 0.35 < np.linalg.norm(step) < 0.55


def test_dislikes_without_likes_keep_to_one_direction_by_their_strength():
    mapper = small(outputs=16)
    mapper.dislike_strength = 0.15
    first = pushed(mapper, (0.5, 0.5))
    mapper.dislike_strength = 0.3
    second = pushed(mapper, (0.5, 0.5))
    assert cosine(first, second) > 0.9
    assert 1.5 < np.linalg.norm(second) / np.linalg.norm(first) < 3


def test_a_dislike_still_moves_a_sound_that_is_at_its_limits():
    mapper = small(outputs=2)
    mapper.dislike_strength = 2
    assert min(np.linalg.norm(pushed(mapper, (0.5, 0.5))) for _ in range(3)) > 0.15


def test_dislikes_in_quick_succession_all_count():
    mapper, places = small(), ((0.1, 0.1), (0.9, 0.9), (0.1, 0.9))
    before = [sound_at(mapper, place) for place in places]
    for place in places:
        mapper.move(place)
        mapper.dislike()
        mapper.tick()
    rest(mapper)
    assert all(distance(sound_at(mapper, p), b) > 0.5 for p, b in zip(places, before, strict=True))


def test_a_dislike_of_no_strength_only_removes_likes():
    mapper = taught()
    before = field(mapper)
    mapper.dislike_strength = 0
    pushed(mapper, (0.1, 0.1))
    assert mapper.like_count == 1
    assert np.abs(field(mapper) - before).max() < 0.01 and mapper.replaced
