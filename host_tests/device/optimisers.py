# For nisps/test_optimisers.py.

from array import array

import nisps
from helpers import bits, refusal, saved_words, unmet


def refused_updates(rule):
    opt = nisps.optimizer(rule, 0.5, weight_decay=0.25, warmup_steps=3)
    w, good = array("f", [1] * 70), array("f", [0.5] * 70)
    opt.update("w", w, good)

    def state():
        return bits(w), opt.summary(), saved_words(opt)

    def attempt(key, at, gradient, weight=None, rate=None):
        g, old = good[:], w[at]
        g[at], w[at] = float(gradient), float(weight or old)
        before = state()
        message = refusal(opt.update, key, w, g, rate)
        assert state() == before
        w[at] = old
        return message

    return [
        [
            attempt(key, 69, "nan"),
            attempt(key, 35, 1, "inf"),
            attempt(key, 35, 5, 3.4e38, -100),
            attempt(key, 0, 1, rate=float("nan")),
            attempt(key, 0, 1, rate="fast"),
        ]
        for key in ("w", "new")
    ]


def large_gradients(cases):
    """For each, the weight afterwards, or whether the refusal spoke of overflow."""
    outcomes = []
    for rule, value in cases:
        w, g = array("f", [1] * 40), array("f", [1] * 39 + [float(value)])
        before = bits(g)
        message = refusal(nisps.optimizer(rule, 0.5).update, "w", w, g)
        assert bits(g) == before
        outcomes.append("overflow" in message if message else w[39])
    return outcomes


def bad_arguments():
    opt, w, g = nisps.Adam(0.5), array("f", (1, 2)), array("f", (3, 4))
    opt.update("k", w, g)
    refusals = (
        (lambda: opt.update("k", [1.0, 2.0], g), "weights must be an array('f'), not list"),
        (
            lambda: opt.update("k", w, array("d", g)),
            "gradients must be an array('f'), not array('d')",
        ),
        (lambda: opt.update("j", array("i", [1, 2]), g), "not array('i')"),
        (lambda: opt.update("k", w, memoryview(g)), "not memoryview"),
        (lambda: opt.update("k", w, g + g), "differ in length: 2 and 4"),
        (lambda: opt.update("k", w + w, g + g), "key 'k' has length 2, not 4"),
        (lambda: opt.update("j", w[:0], g[:0]), "empty"),
        (lambda: opt.update("k", w, w), "different arrays"),
        (lambda: opt.update("", w, g), "1 to 1024 UTF-8 bytes"),
        (lambda: opt.update("é" * 513, w, g), "1 to 1024 UTF-8 bytes"),
        (lambda: opt.update("a\0", w, g), "without NUL"),
        (lambda: opt.update(["k"], w, g), "must be text"),
        (lambda: nisps.optimizer("Adam", 1), "unknown optimiser"),
        (lambda: nisps.SGD(0), "rate must be positive"),
        (lambda: nisps.SGD(1e-50), "rate must be positive as a float32"),
        (lambda: nisps.Adam(1e39), "rate must be finite"),
        (lambda: nisps.Adam("1"), "rate must be a number"),
        (lambda: nisps.Adam(1, weight_decay=-1), "weight_decay"),
        (lambda: nisps.Adam(1, warmup_steps=0.5), "warmup_steps"),
        (lambda: nisps.RMSProp(1, max_rate=0), "max_rate"),
        (lambda: nisps.sgd(w, [1.0, 2.0], 1), "array('f')"),
        (lambda: nisps.sgd(w, g, float("inf")), "rate"),
        (lambda: nisps.clip_grad_norm([g], 0), "max_norm"),
        (lambda: nisps.clip_grad_norm(g, 1), "list of array('f')"),
        (lambda: nisps.clip_grad_norm([g, [1.0]], 1), "array('f')"),
        (lambda: nisps.clip_grad_norm([g, array("f", [float("nan")])], 1), "NaN"),
    )
    before = bits(w), bits(g), opt.summary()
    return unmet(refusals), (bits(w), bits(g), opt.summary()) == before


def pass_the_limits():
    opt, w, g = nisps.SGD(1), array("f", [0]), array("f", [1])
    for n in range(4096):
        opt.update(str(n), w, g)
    too_many_keys = refusal(opt.update, "one more", w, g)
    opt.reset()
    big = array("f", bytes(4_000_000))
    opt.update("é" * 512, big, big[:])
    return too_many_keys, refusal(opt.update, "one more", w, g), w[0]


def load_and_update(path, count):
    opt, w, g = nisps.load(path), array("f", [0]), array("f", [1])
    for _ in range(count):
        opt.update("k", w, g)
    return opt.steps("k"), w[0]


def plain_sgd_on_two_lengths():
    short, long = array("f", [1]), array("f", [1, 2, 3])
    for w in (short, long, short):
        nisps.sgd(w, array("f", [2] * len(w)), 0.25)
    return list(short + long)


def clip(scale, limit):
    a, b = array("f", [3 * scale]), array("f", [0, -4 * scale])
    norm = nisps.clip_grad_norm([a, b, a, a[:0]], limit)
    return [norm] + list(a + b) + [nisps.clip_grad_norm([b[:1]], 1)]
