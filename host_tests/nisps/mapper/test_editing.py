"""Changing and removing a like."""

import pytest
from mapper_helpers import HIGH, LOW, distance, rest, small, sound_at, state, taught, wait

MIDDLE = [0.5] * 6


def test_a_changed_like_is_heard_at_once_and_is_one_step_of_undo():
    mapper = taught()
    before = state(mapper)
    for position, output in (((0.2, 0.8), None), (None, MIDDLE), ((0.11, 0.1), MIDDLE)):
        mapper.change_like(0, position, output)
        place, sound = mapper.likes()[1]
        assert place + sound == pytest.approx([*(position or (0.1, 0.1)), *(output or LOW)])
        assert mapper.likes()[0] == before[1][1]
        assert sound_at(mapper, place) == pytest.approx(sound, abs=1e-3)
        wait(mapper, 30)
        assert mapper.undo() and state(mapper) == before


def test_a_full_memory_can_still_move_a_like():
    mapper = taught(capacity=2)
    mapper.change_like(1, (0.5, 0.2))
    assert [place for place, _ in mapper.likes()] == [
        pytest.approx([0.1] * 2),
        pytest.approx([0.5, 0.2]),
    ]


def test_a_removed_like_leaves_the_others_and_the_dislikes():
    mapper = taught()
    mapper.move((0.9, 0.1))
    mapper.dislike()
    before, pushed = state(mapper), sound_at(mapper, (0.9, 0.1))
    mapper.remove_like(0)
    assert (mapper.likes(), mapper.dislike_count) == (before[1][1:], 1)
    assert sound_at(mapper, (0.9, 0.1)) == pytest.approx(pushed, abs=1e-3)
    assert mapper.undo() and state(mapper) == before
    mapper.remove_like(0)
    mapper.relearn()
    rest(mapper)
    assert distance(sound_at(mapper, (0.1, 0.1)), HIGH) < 0.05


def test_the_last_like_can_go_in_the_middle_of_its_lesson():
    mapper = small()
    mapper.add_like((0.1, 0.1), LOW)
    wait(mapper, 3)
    mapper.remove_like(0)
    rest(mapper)
    assert mapper.likes() == [] and distance(sound_at(mapper, (0.1, 0.1)), LOW) > 0.1


@pytest.mark.parametrize(
    "method, arguments, reason",
    [
        ("change_like", (0, (0.89, 0.9)), "another like is there"),
        ("change_like", (2,), "index"),
        ("change_like", (0, (0.5,)), "2 values"),
        ("change_like", (0, None, [float("nan")] * 6), "NaN"),
        ("remove_like", (-1,), "index"),
        ("remove_like", ("0",), "index"),
    ],
)
def test_a_refusal_changes_nothing(method, arguments, reason):
    mapper = small()
    mapper.add_like((0.1, 0.1), LOW)
    mapper.add_like((0.9, 0.9), HIGH)
    before = state(mapper), mapper.revision
    with pytest.raises(ValueError, match=reason):
        getattr(mapper, method)(*arguments)
    assert (state(mapper), mapper.revision) == before
