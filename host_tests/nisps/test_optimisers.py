import math
from array import array

import numpy as np
import pytest
from beds import Bed
from hypothesis import given, settings
from hypothesis import strategies as st
from memlnaut_tools.shim import library

RULES = ("sgd", "rmsprop", "adam")


@pytest.mark.parametrize("rule", RULES)
def test_a_refused_update_leaves_no_trace(bed, rule):
    source = """
opt = nisps.optimizer(rule, 0.5, weight_decay=0.25, warmup_steps=3)
w, good = array("f", [1] * 70), array("f", [0.5] * 70)
opt.update("w", w, good)

def state():
    return bits(w), opt.summary(), [list(part) for part in opt._pack()[1]]

def attempt(key, at, gradient, weight=None, rate=None):
    g, old = good[:], w[at]
    g[at], w[at] = float(gradient), float(weight or old)
    before = state()
    message = refusal(opt.update, key, w, g, rate)
    assert state() == before
    w[at] = old
    return message

result = [
    [
        attempt(key, 69, "nan"),
        attempt(key, 35, 1, "inf"),
        attempt(key, 35, 5, 3.4e38, -100),
        attempt(key, 0, 1, rate=float("nan")),
        attempt(key, 0, 1, rate="fast"),
    ]
    for key in ("w", "new")
]
"""
    for messages in bed.run(source, rule=rule):
        causes = ("gradients hold a NaN", "weights hold", "overflow", "rate", "rate")
        assert all(cause in text for cause, text in zip(causes, messages, strict=True))


def test_large_gradients_are_refused_only_where_they_overflow(bed):
    source = """
result = []
for rule, value in cases:
    w, g = array("f", [1] * 40), array("f", [1] * 39 + [float(value)])
    before = bits(g)
    message = refusal(nisps.optimizer(rule, 0.5).update, "w", w, g)
    assert bits(g) == before
    result.append("overflow" in message if message else w[39])
"""
    cases = [("rmsprop", 10), ("rmsprop", "inf"), ("sgd", 2.0**100), ("adam", 1e19)]
    cases += [("sgd", "inf"), ("adam", "-inf"), ("adam", 1e25)]
    clamped, infinite, plain, adam, *refused = bed.run(source, cases=cases)
    assert clamped == infinite == pytest.approx(1 - 5 / math.sqrt(10))
    assert (plain, adam, refused) == (-(2.0**99), pytest.approx(0.5), [True] * 3)


BAD_CALLS = {
    "opt.update('k', [1.0, 2.0], g)": "weights must be an array('f'), not list",
    "opt.update('k', w, array('d', g))": "gradients must be an array('f'), not array('d')",
    "opt.update('j', array('i', [1, 2]), g)": "not array('i')",
    "opt.update('k', w, memoryview(g))": "not memoryview",
    "opt.update('k', w, g + g)": "differ in length: 2 and 4",
    "opt.update('k', w + w, g + g)": "key 'k' has length 2, not 4",
    "opt.update('j', w[:0], g[:0])": "empty",
    "opt.update('k', w, w)": "different arrays",
    "opt.update('', w, g)": "1 to 1024 UTF-8 bytes",
    "opt.update('é' * 513, w, g)": "1 to 1024 UTF-8 bytes",
    "opt.update('a\\0', w, g)": "without NUL",
    "opt.update(['k'], w, g)": "must be text",
    "nisps.optimizer('Adam', 1)": "unknown optimiser",
    "nisps.SGD(0)": "rate must be positive",
    "nisps.SGD(1e-50)": "rate must be positive as a float32",
    "nisps.Adam(1e39)": "rate must be finite",
    "nisps.Adam('1')": "rate must be a number",
    "nisps.Adam(1, weight_decay=-1)": "weight_decay",
    "nisps.Adam(1, warmup_steps=0.5)": "warmup_steps",
    "nisps.RMSProp(1, max_rate=0)": "max_rate",
    "nisps.sgd(w, [1.0, 2.0], 1)": "array('f')",
    "nisps.sgd(w, g, float('inf'))": "rate",
    "nisps.clip_grad_norm([g], 0)": "max_norm",
    "nisps.clip_grad_norm(g, 1)": "list of array('f')",
    "nisps.clip_grad_norm([g, [1.0]], 1)": "array('f')",
    "nisps.clip_grad_norm([g, array('f', [float('nan')])], 1)": "NaN",
}


@pytest.mark.parametrize("name", ["micropython", "fpu"])
def test_bad_arguments_are_named_and_change_nothing(name):
    source = """
opt, w, g = nisps.Adam(0.5), array("f", (1, 2)), array("f", (3, 4))
opt.update("k", w, g)
before = bits(w), bits(g), opt.summary()
result = [refusal(eval, call, globals()) for call in calls]
assert (bits(w), bits(g), opt.summary()) == before
"""
    messages = Bed(name).run(source, calls=list(BAD_CALLS))
    for (call, cause), message in zip(BAD_CALLS.items(), messages, strict=True):
        assert cause in (message or ""), call


def test_limits_on_keys_and_elements():
    source = """
opt, w, g = nisps.SGD(1), array("f", [0]), array("f", [1])
for n in range(4096):
    opt.update(str(n), w, g)
result = [refusal(opt.update, "one more", w, g)]
opt.reset()
big = array("f", bytes(4_000_000))
opt.update("é" * 512, big, big[:])
result += [refusal(opt.update, "one more", w, g), w[0]]
"""
    keys, elements, weight = Bed("micropython").run(source)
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


def test_the_count_of_steps_passes_the_small_int_range(bed):
    source = """
opt, w, g = nisps.SGD(1, warmup_steps=4), array("f", [0]), array("f", [1])
opt.update("k", w, g)
opt._histories["k"].record[2] = 2**30 - 2
for _ in range(3):
    opt.update("k", w, g)
result = opt.steps("k"), w[0]
"""
    assert bed.run(source) == [2**30 + 1, -3.25]


def test_max_rate_lifts_the_cap():
    capped, lifted, g = array("f", [0]), array("f", [0]), array("f", [1e-4])
    library().RMSProp(0.01).update("w", capped, g)
    library().RMSProp(0.01, max_rate=1e6).update("w", lifted, g)
    assert capped[0] == -g[0]
    assert lifted[0] == pytest.approx(-0.01 * 1e-4 / (math.sqrt(1e-9) + 1e-6))


def test_sgd_keeps_no_state(bed):
    source = """
short, long = array("f", [1]), array("f", [1, 2, 3])
for w in (short, long, short):
    nisps.sgd(w, array("f", [2] * len(w)), 0.25)
result = list(short + long)
"""
    assert bed.run(source) == [0, 0.5, 1.5, 2.5]


@pytest.mark.parametrize("scale", [1, 1e30, 1e-25, 5e37])
def test_clipping_counts_an_array_once_at_any_scale(bed, scale):
    source = """
a, b = array("f", [3 * scale]), array("f", [0, -4 * scale])
result = [nisps.clip_grad_norm([a, b, a, a[:0]], limit)] + list(a + b)
result.append(nisps.clip_grad_norm([b[:1]], 1))
"""
    limit = min(scale, 1)
    expected = [5 * scale, 0.6 * limit, 0, -0.8 * limit, 0]
    assert bed.run(source, scale=scale, limit=limit) == pytest.approx(expected, 1e-6, 0)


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
        return [bytes(part) for part in (*weights.values(), *opt._pack()[1])]

    assert play(script) == play([step for step in script if step[0] == "g"])
