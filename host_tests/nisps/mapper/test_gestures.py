import numpy as np
import pytest
from mapper_helpers import HIGH, LOW, distance, field, rest, small, sound_at, state, taught, wait
from memlnaut_tools.bench.learning_scenarios import branch


@pytest.fixture(scope="module")
def original():
    return taught()


@pytest.fixture
def mapper(original):
    return branch(original)


def test_a_held_sound_travels_and_is_placed(mapper):
    held = sound_at(mapper, (0.1, 0.1))
    mapper.hold()
    assert mapper.holding and sound_at(mapper, (0.9, 0.2)) == held
    mapper.place()
    rest(mapper)
    assert not mapper.holding and mapper.like_count == 3
    assert list(mapper.output) == pytest.approx(held, abs=0.01)


@pytest.mark.parametrize("ending", ["release", "cancel", "dislike"])
def test_a_held_sound_can_be_let_go(mapper, ending):
    before = state(mapper)
    mapper.hold()
    sound_at(mapper, (0.9, 0.9))
    getattr(mapper, ending)()
    assert mapper.tick() and list(mapper.output) == pytest.approx(HIGH, abs=0.01)
    assert state(mapper) == before


def test_an_auditioned_sound_is_placed_on_the_real_mapping(mapper):
    before = state(mapper)
    mapper.explore()
    found = sound_at(mapper, (0.3, 0.3))
    mapper.hold()
    mapper.move((0.1, 0.9))
    mapper.place()
    assert not mapper.exploring and state(mapper)[0] == before[0]
    rest(mapper)
    assert list(mapper.output) == pytest.approx(found, abs=0.01)
    assert sound_at(mapper, (0.9, 0.9)) == pytest.approx(HIGH, abs=0.01)
    assert mapper.undo() and state(mapper) == before


def test_a_nudge_is_small_and_a_new_audition_is_large(mapper):
    before = field(mapper)
    mapper.nudge()
    nudged = field(mapper)
    mapper.dislike()
    assert mapper.exploring
    assert 0 < 3 * distance(before, nudged) < distance(before, field(mapper))


def test_cancelling_leaves_the_mapping_as_it_was_and_its_lesson_goes_on(mapper):
    mapper.like(LOW)
    wait(mapper, 20)
    before = state(mapper)
    for audition in (mapper.explore, mapper.nudge, mapper.randomise, mapper.jolt) * 4:
        audition()
        mapper.tick()
        assert not mapper.learning
    assert mapper.cancel() and not mapper.cancel()
    assert state(mapper) == before
    rest(mapper)
    assert mapper.loss < 2e-5


def test_latched_exploring_goes_on_through_likes_dislikes_and_undo(mapper):
    mapper.explore(latched=True)
    found = sound_at(mapper, (0.1, 0.9))
    mapper.like()
    assert mapper.exploring and not mapper.tick()
    mapper.dislike()
    assert mapper.like_count == 3 and sound_at(mapper, (0.1, 0.9)) != found
    assert mapper.undo() and sound_at(mapper, (0.1, 0.9)) == found
    assert mapper.undo() and mapper.exploring and mapper.like_count == 2
    mapper.like()
    mapper.cancel()
    assert sound_at(mapper, (0.1, 0.9)) == pytest.approx(found, abs=1e-6)
    mapper.explore()
    mapper.like()
    assert not mapper.exploring


def test_a_lesson_never_anchors_to_an_audition():
    mapper = small(undo_depth=1)
    before = field(mapper)
    mapper.add_like((0, 0), (before[0] + 0.03).tolist())
    for _ in range(3):
        mapper.explore()
    mapper.cancel()
    rest(mapper)
    assert np.abs(field(mapper) - before).max() < 0.15


@pytest.mark.parametrize("depth", [4, 8])
def test_undo_goes_back_through_every_kind_of_gesture(depth):
    mapper, states = small(undo_depth=depth), []
    gestures = (mapper.randomise, lambda: mapper.like(LOW), mapper.forget, mapper.jolt)
    for gesture in (*gestures, lambda: mapper.like(HIGH), mapper.dislike) * 2:
        states.append(state(mapper))
        gesture()
        wait(mapper, 3)
        assert state(mapper) != states[-1]
    for expected in states[: -depth - 1 : -1]:
        assert mapper.undo() and state(mapper) == expected
    assert not mapper.undo()


def test_four_auditions_and_four_earlier_gestures_outlast_a_long_exploration():
    mapper, earlier, auditions = small(), [], []
    for gesture, states, count in (
        (mapper.randomise, earlier, 9),
        (mapper.explore, auditions, 12),
    ):
        for _ in range(count):
            states.append(state(mapper))
            gesture()
    for expected in (*auditions[:-5:-1], auditions[0], *earlier[:-5:-1]):
        assert mapper.undo() and state(mapper) == expected
    assert not mapper.exploring and not mapper.undo()


def test_an_undone_like_is_not_learnt_and_the_one_before_it_is(mapper):
    mapper.add_like((0.1, 0.9), HIGH)
    wait(mapper, 3)
    mapper.add_like((0.1, 0.9), LOW)
    wait(mapper, 3)
    mapper.undo()
    rest(mapper)
    assert sound_at(mapper, (0.1, 0.9)) == pytest.approx(HIGH, abs=0.01)


@pytest.mark.parametrize("gesture", ["randomise", "jolt"])
def test_a_change_on_purpose_stays_until_the_next_like(mapper, gesture):
    before = field(mapper)
    mapper.add_like((0.1, 0.9), HIGH)  # a lesson is under way
    getattr(mapper, gesture)()
    wait(mapper, 200)
    mapper.jolt(False)
    changed = state(mapper)
    assert distance(before, field(mapper)) > 0.5 and not mapper.pinned
    wait(mapper, 50)
    assert state(mapper) == changed
    mapper.like()
    assert mapper.pinned and mapper.learning
    for place, sound in mapper.likes():
        assert list(mapper.predict(place)) == pytest.approx(sound, abs=1e-5)


def test_a_long_jolt_glides_and_keeps_the_mapping_alive():
    mapper = small()
    fresh = np.ptp(field(mapper), axis=0).mean()
    mapper.jolt(True)
    sounds = np.array([sound_at(mapper, (0.2, 0.7)) for _ in range(3000)])
    assert mapper.jolting and 0 < np.abs(np.diff(sounds, axis=0)).max() < 0.02
    assert np.ptp(field(mapper), axis=0).mean() > fresh / 2
    assert ((sounds < 0.01) | (sounds > 0.99)).mean() < 0.02


def test_forget_clears_the_likes_and_leaves_the_mapping(mapper):
    mapper.like(LOW)
    weights, revision = state(mapper)[0], mapper.likes_revision
    mapper.forget()
    wait(mapper, 5)
    assert state(mapper) == (weights, []) and mapper.likes_revision != revision
    mapper.forget()  # of nothing: it uses up no undo
    mapper.undo()
    assert mapper.like_count == 3
