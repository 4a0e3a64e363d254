import math
import struct
from array import array

import numpy as np
import pytest
from beds import Bed
from hypothesis import given, settings
from hypothesis import strategies as st
from memlnaut_tools.shim import library
from saved_kinds import join, split

RULES = ("sgd", "rmsprop", "adam")


@pytest.mark.parametrize("rule", RULES)
def test_a_refused_update_leaves_no_trace(bed, rule):
    for messages in bed.call("optimisers.refused_updates", rule):
        causes = ("gradients hold a NaN", "weights hold", "overflow", "rate", "rate")
        assert all(cause in text for cause, text in zip(causes, messages, strict=True))


def test_large_gradients_are_refused_only_where_they_overflow(bed):
    cases = [("rmsprop", 10), ("rmsprop", "inf"), ("sgd", 2.0**100), ("adam", 1e19)]
    cases += [("sgd", "inf"), ("adam", "-inf"), ("adam", 1e25)]
    clamped, infinite, plain, adam, *refused = bed.call("optimisers.large_gradients", cases)
    assert clamped == infinite == pytest.approx(1 - 5 / math.sqrt(10))
    assert (plain, adam, refused) == (-(2.0**99), pytest.approx(0.5), [True] * 3)


@pytest.mark.parametrize("name", ["micropython", "fpu"])
def test_bad_arguments_are_named_and_change_nothing(name):
    assert Bed(name).call("optimisers.bad_arguments") == [[], True]


def test_limits_on_keys_and_elements():
    keys, elements, weight = Bed("micropython").call("optimisers.pass_the_limits")
    assert "4096 keys" in keys and "1000000 elements" in elements and weight == -4096


def test_keys_have_separate_histories_until_a_reset():
    opt, g = library().Adam(0.25), array("f", [2])
    first, second = array("f", [0]), array("f", [0])
    opt.update("a", first, g)
    after_one = first[0]
    opt.update("a", first, array("f", [-1]))
    opt.update("b", second, g)
    assert second[0] == after_one == pytest.approx(-0.25)
    keys = {"a": {"length": 1, "steps": 2}, "b": {"length": 1, "steps": 1}}
    assert opt.summary() == {"rule": "adam", "rate": 0.25, "keys": keys}
    opt.reset()
    assert (opt.steps("a"), opt.summary()["keys"]) == (0, {})


def test_the_count_of_steps_passes_the_small_int_range(bed, tmp_path):
    opt, path = library().SGD(1, warmup_steps=4), tmp_path / "sgd.nisps"
    opt.update("k", array("f", [0]), array("f", [1]))
    library().save(path, opt)
    header, data = split(path.read_bytes())
    path.write_bytes(join(header, data[:16] + struct.pack("<I", 2**30 - 2) + data[20:]))
    assert bed.call("optimisers.load_and_update", path, 3) == [2**30 + 1, -3]


def test_max_rate_lifts_the_cap():
    capped, lifted, g = array("f", [0]), array("f", [0]), array("f", [1e-4])
    library().RMSProp(0.01).update("w", capped, g)
    library().RMSProp(0.01, max_rate=1e6).update("w", lifted, g)
    assert capped[0] == -g[0]
    assert lifted[0] == pytest.approx(-0.01 * 1e-4 / (math.sqrt(1e-9) + 1e-6))


def test_sgd_keeps_no_state(bed):
    assert bed.call("optimisers.plain_sgd_on_two_lengths") == [0, 0.5, 1.5, 2.5]


@pytest.mark.parametrize("scale", [1, 1e30, 1e-25, 5e37])
def test_clipping_counts_an_array_once_at_any_scale(bed, scale):
    limit = min(scale, 1)
    expected = [5 * scale, 0.6 * limit, 0, -0.8 * limit, 0]
    assert bed.call("optimisers.clip", scale, limit) == pytest.approx(expected, 1e-6, 0)


@settings(max_examples=40)
@given(
    st.sampled_from(RULES),
    st.lists(st.tuples(st.sampled_from("ggggnorl"), st.sampled_from("ab")), max_size=25),
)
def test_refusals_and_checkpoints_do_not_change_the_result(tmp_path_factory, rule, script):
    nisps, path = library(), tmp_path_factory.mktemp("state") / "opt.nisps"

    def play(actions):
        rng = np.random.default_rng(1)
        opt = nisps.optimizer(rule, 0.02, weight_decay=0.1, warmup_steps=4)
        weights = {key: array("f", [1] * 37) for key in "ab"}
        for action, key in actions:
            w = weights[key]
            if action == "g":
                opt.update(key, w, array("f", rng.normal(size=37) * 10.0 ** rng.integers(-4, 12)))
            elif action == "l":
                nisps.save(path, opt)
                opt = nisps.load(path)
            else:
                w, g = (w, math.nan) if action != "o" else (w[:36] + array("f", [3.4e38]), 1)
                with pytest.raises(ValueError):
                    rate = {"n": None, "o": -100, "r": math.inf}[action]
                    opt.update(key, w, array("f", [1] * 36 + [g]), rate)
        nisps.save(path, opt)
        return *map(bytes, weights.values()), split(path.read_bytes())[1]

    assert play(script) == play([step for step in script if step[0] == "g"])
