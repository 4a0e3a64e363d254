import math
from array import array

import numpy as np
import pytest
from beds import Bed
from mapper_helpers import HIGH, LOW, field, rest, small, sound_at, state, taught, wait
from memlnaut_tools.bench.speed import buffer_bytes
from memlnaut_tools.shim import Runtime, library


def test_a_seed_fixes_the_mapping():
    assert state(small(seed=5)) == state(small(seed=5)) != state(small(seed=6))


# The target is 128,000 bytes, and the pins miss it: see docs/mapper.md. Until it is met, the
# figures may not pass these ceilings.
def test_the_default_mapper_s_buffers_do_not_grow():
    assert buffer_bytes(library().Mapper(3, 33)) < 142_000


def test_the_default_mapper_s_share_of_a_real_heap_does_not_grow():
    assert 100_000 < Bed("micropython").call("mappers.heap_of_the_default") < 169_000


def test_a_mapper_at_rest_makes_no_kernel_call():
    runtime = Runtime(meter="exact")
    mapper = runtime.import_module("nisps").Mapper(2, 2, hidden=(2,))
    before = runtime.cycles
    wait(mapper, 10)
    assert runtime.cycles == before > 0


def test_input_outside_the_range_is_clamped():
    mapper = small()
    for far, near in (((-3, 7), (0, 1)), ((math.inf, -math.inf), (1, 0))):
        assert sound_at(mapper, far) == list(mapper.predict(far)) == list(mapper.predict(near))
        assert tuple(mapper.position) == near
    mapper.like([2, -1] * 3)
    assert mapper.likes()[0][1] == [1, 0] * 3


def test_levels_keep_in_step_with_the_floats():
    mapper = small()
    for level in (*range(0, 65536, 257), 1, 2, 65534):
        mapper.move_levels([level, 70000])
        assert list(mapper.position_levels) == [level, 65535]
        assert mapper.position[0] == pytest.approx(level / 65535)
    mapper.tick()
    assert list(mapper.output_levels) == pytest.approx(65535 * np.array(mapper.output), abs=0.51)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda m: m.move((0.2, math.nan)), "input has a NaN"),
        (lambda m: m.move(array("f", (0.2,))), "must have 2 values, not 1"),
        (lambda m: m.move(("a", "b")), "sequence of 2 numbers"),
        (lambda m: m.move(None), "sequence of 2 numbers"),
        (lambda m: m.move_levels((1, 2, 3)), "must have 2 values, not 3"),
        (lambda m: m.move_levels((1, 0.5)), "whole numbers"),
        (lambda m: m.predict((math.nan, 0)), "input has a NaN"),
        (lambda m: m.like([0.5] * 5), "must have 6 values, not 5"),
        (lambda m: m.like([math.nan] * 6), "output has a NaN"),
        (lambda m: m.add_like((0.1,), LOW), "must have 2 values"),
        (lambda m: m.focus([1, 0]), "mask must have 6 values"),
        (lambda m: m.like_level(1, 0), "index must be"),
        (lambda m: m.set_noise_level(65536), "level must be"),
        (lambda m: m.limit_tick(0), "cycles must be"),
        (lambda m: setattr(m, "noise", 1.5), "noise must be from 0 to 1"),
        (lambda m: setattr(m, "dislike_strength", math.nan), "dislike_strength must be finite"),
    ],
)
def test_a_bad_argument_is_refused_and_changes_nothing(call, cause):
    mapper = small()
    mapper.like(HIGH)
    mapper.explore()
    before = state(mapper), list(mapper.position), mapper.revision
    with pytest.raises(ValueError, match=cause):
        call(mapper)
    assert (state(mapper), list(mapper.position), mapper.revision) == before
    assert mapper.exploring


@pytest.mark.parametrize(
    "option, value",
    [
        ("inputs", 0),
        ("outputs", 2.5),
        ("seed", -1),
        ("hidden", ()),
        ("optimizer", "adam"),
        ("capacity", 10**9),
        ("batch_size", 2),
        ("undo_depth", 0),
    ],
)
def test_a_bad_option_is_named(option, value):
    with pytest.raises(ValueError, match=option):
        small(**{option: value})


def test_outputs_outside_the_focus_stay_exactly_where_they_are():
    mapper = taught()
    frozen = sound_at(mapper, (0.5, 0.2))
    mapper.focus([True, False] * 3)
    mapper.noise = mapper.smoothing = 0.2
    move = lambda: mapper.move((0.8, 0.6))  # noqa: E731
    for gesture in (mapper.dislike, move, mapper.like, mapper.jolt, mapper.explore, mapper.cancel):
        gesture()
        wait(mapper, 20)
        assert list(mapper.output)[1::2] == frozen[1::2]
        assert all(a != b for a, b in zip(mapper.output[::2], frozen[::2], strict=True))
    mapper.focus(None)
    mapper.tick()
    assert all(mapper.focused) and mapper.output[1] != frozen[1]


def test_a_dislike_spends_its_push_on_the_focused_outputs():
    mapper = taught()
    mapper.add_like((0.8, 0.2), [0.5] * 6)  # with room to move either way
    rest(mapper)
    mapper.forget()
    before = sound_at(mapper, (0.8, 0.2))
    mapper.focus([1, 1, 1, 0, 0, 0])
    mapper.dislike_strength = 0.4
    mapper.dislike()
    rest(mapper)
    moved = np.subtract(mapper.predict((0.8, 0.2)), before)
    assert np.linalg.norm(moved[:3]) > 0.3 and np.linalg.norm(moved[3:]) < 0.07


def test_a_dislike_with_nothing_in_focus_moves_nothing():
    mapper = small()
    before = state(mapper)
    mapper.focus([0] * 6)
    mapper.dislike()
    rest(mapper)
    assert state(mapper) == before


def test_smoothing_lags_and_then_comes_to_rest_on_the_mapping():
    mapper = small()
    start, end = np.array(sound_at(mapper, (0, 0))), np.array(mapper.predict((1, 1)))
    mapper.smoothing = 0.2  # 0.1 s
    mapper.move((1, 1))
    wait(mapper, 20)
    assert (np.array(mapper.output) - start) / (end - start) == pytest.approx(0.63, abs=0.02)
    wait(mapper, 230)
    assert list(mapper.output) == list(end) and not mapper.tick()


def test_noise_is_smooth_follows_its_amount_and_leaves_the_mapping_alone():
    spreads = []
    for amount in (0.1, 0.2):
        mapper = small(outputs=16)
        before, clean = field(mapper), list(mapper.output)
        mapper.noise = amount
        noise = np.array([sound_at(mapper, (0.5, 0.5)) for _ in range(1000)]) - clean
        spreads.append(np.sqrt((noise**2).mean()))
        assert np.abs(np.diff(noise, axis=0)).max() < spreads[-1] / 8
        mapper.noise = 0
        assert sound_at(mapper, (0.5, 0.5)) == clean and (field(mapper) == before).all()
    assert spreads == pytest.approx([0.025, 0.05], rel=0.3)


def test_knobs_span_their_settings_with_the_default_at_mid_travel():
    mapper = small()
    for level, share in ((0, 0), (32768, 0.5), (65535, 1)):
        revision = mapper.revision
        for name in ("dislike", "rate", "noise", "smoothing"):
            getattr(mapper, f"set_{name}_level")(level)
        assert mapper.dislike_strength == mapper.learning_rate == 2 * share
        assert mapper.noise == mapper.smoothing == share
        assert mapper.revision != revision
