"""The layers over frames: PyTorch's results, finite differences, and feeding by frames."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from beds import NAMES, Bed, device_module
from memlnaut_tools.shim import library

CASES = json.loads((Path(__file__).parents[2] / "vectors" / "torch_layers.json").read_text())


def floats(bits):
    return np.array(bits, "<u4").view("<f4")


@pytest.mark.parametrize("name", CASES)
def test_every_back_end_gives_the_same_bits_and_they_are_pytorch_s(name):
    case = CASES[name]
    first, *others = (Bed(bed).call("in_time.passes", case) for bed in NAMES)
    assert [(o[0], o[2]) for o in others] == [(first[0], first[2])] * len(others)
    assert floats(first[0]) == pytest.approx(np.array(case["outputs"]), abs=1e-5)
    assert first[1] == pytest.approx(case["error"], abs=1e-5)
    assert floats(first[2]) == pytest.approx(np.array(case["gradients"]), abs=1e-5)


def random_network(dice):
    frames, layers = dice.randint(3, 9), []
    shape = (frames, dice.randint(1, 3))
    if dice.random() < 0.3:
        shape, layers = (frames,), [("Embedding", 4, dice.randint(1, 3))]
    layers.append(("Conv1D", dice.randint(1, 5), 1, 1, 0, "tanh"))
    for kind in dice.sample(["Conv1D", "MaxPool1D", "MeanPool1D", "GRU"], 2):
        size, stride = dice.randint(1, min(frames, 4)), dice.randint(1, 3)
        if kind == "GRU":
            layers.append((kind, dice.randint(1, 5), True))
            continue
        padding = dice.randrange(size) * (kind == "Conv1D")
        window = (dice.randint(1, 5), size, stride, padding, "sigmoid")
        layers.append((kind, *(window if kind == "Conv1D" else window[1:3])))
        frames = (frames + 2 * padding - size) // stride + 1
    if len(shape) == 1:
        return shape, [*layers, ("Conv1D", layers[0][2], 1), ("TiedOutput", 3)]
    return shape, layers + dice.choice([[], [("GRU", 2)], [("Dense", 2)]])


@pytest.mark.parametrize("seed", range(24))
def test_gradients_match_finite_differences_on_random_shapes(seed):
    nisps, rng = library(), np.random.default_rng(seed)
    shape, layers = random_network(random.Random(seed))
    net = nisps.Sequential(shape, [getattr(nisps, name)(*rest) for name, *rest in layers], seed)
    data = nisps.Dataset(net.shape[0], net.shape[-1])
    for _ in range(rng.integers(1, 7)):
        x = rng.integers(4, size=shape) if len(shape) == 1 else rng.normal(size=net.shape[0])
        data.add(x.tolist(), rng.normal(size=net.shape[-1]).tolist())
    trainer = nisps.Trainer(net, nisps.SGD(1e-9), clip_norm=0)
    weights = np.array(net.get_weights())
    assert trainer.step(data)

    def loss(change):
        net.set_weights(weights + change)
        return trainer.evaluate(data)

    slopes = [(loss(step) - loss(-step)) * 250 for step in np.eye(len(weights)) / 500]
    assert list(trainer.gradients) == pytest.approx(slopes, abs=4e-4, rel=0.01)
    assert max(np.abs(slopes)) > 0.01


@pytest.mark.parametrize("backwards", [False, True])
def test_a_loop_gives_the_same_whole_in_parts_and_after_a_fault(bed, backwards):
    sums = [30, 36, 28, 32, 18, 20] if backwards else [2, 4, 12, 16, 30, 36]
    assert bed.call("in_time.running_sums", 0x3FFFFFFF, backwards, True) == [0, sums, 1]
    status, in_parts, parts = bed.call("in_time.running_sums", 1, backwards, False)
    assert (status, in_parts) == (0, sums) and parts > 3 * 2 * 2


def test_a_loop_cannot_slide_past_its_buffer():
    views, loops = device_module("nisps.kernels.views"), device_module("nisps.kernels.loops")
    x = views.Buffer("x", 11)
    p = device_module("nisps.kernels.program").Program(x)
    with loops.Loop(p, 3) as loop:
        p.copy(loop.slide(views.View(x, 0, 4), 4), 0)
    with pytest.raises(ValueError, match="slides x too far"):
        p.compile()


@pytest.mark.parametrize(
    "shape, layers",
    [
        ((9, 2), [("GRU", 4), ("Dense", 3)]),
        ((9, 2), [("GRU", 4, True), ("GRU", 2, True)]),
        ((32, 2), [("Conv1D", 12, 5, 2, 0, "leaky_relu"), ("GRU", 16), ("Dense", 10)]),
        ((9, 2), [("Conv1D", 3, 2), ("MaxPool1D", 2), ("Dense", 2)]),
        ((6,), [("Embedding", 3, 2), ("GRU", 2, True), ("TiedOutput", 3)]),
    ],
)
def test_feeding_frames_ends_on_what_predict_gives(shape, layers):
    net = device_module("in_time").network(shape, layers)
    stream = device_module("nisps").Stream(net)
    for seed in (1, 2):
        frames = np.random.default_rng(seed).integers(3, size=shape).reshape(shape[0], -1)
        stream.restart()
        last = list([stream.feed(frame) for frame in frames.tolist()][-1])
        assert last == list(net.predict(frames.ravel().tolist()))[-len(last) :]


def test_decay_leaves_out_biases_and_embeddings():
    nisps = library()
    net = nisps.Sequential(2, [nisps.Embedding(5, 2), nisps.GRU(2, True), nisps.TiedOutput(2)])
    data, before = nisps.Dataset(2, 4), np.array(net.get_weights())
    data.add([0, 1], list(net.predict([0, 1])))  # so that there is no gradient
    nisps.Trainer(net, nisps.SGD(0.5, weight_decay=1)).step(data)
    assert list(net.get_weights()) == [*before[:24] / 2, *before[24:]]


@pytest.mark.parametrize(
    "shape, layers, cause",
    [
        ((8,), [("GRU", 2)], "frames, channels"),
        ((3, 2), [("Conv1D", 2, 4)], "longer than 3 frames"),
        ((3, 2), [("Conv1D", 2, 2, 1, 2)], "padding"),
        ((3, 2), [("Conv1D", 2, 2, 0)], "stride"),
        ((3, 2), [("GRU", 2, True), ("MaxPool1D", 4)], "longer than 3 frames"),
        ((3, 2), [("Embedding", 2, 2)], "one token a frame"),
        ((3,), [("Dense", 2), ("Embedding", 2, 2)], "first layer"),
        ((3, 2), [("TiedOutput", 2)], "needs an Embedding"),
        ((3,), [("Embedding", 2, 2), ("TiedOutput", 3)], "does not fit"),
    ],
)
def test_layers_that_do_not_fit_are_refused(shape, layers, cause):
    with pytest.raises(ValueError, match=cause):
        device_module("in_time").network(shape, layers)


@pytest.mark.parametrize("token", [4, -1, 1.5, 1e30])
def test_a_token_that_is_not_in_the_table_is_named(token):
    nisps = library()
    net = nisps.Sequential(2, [nisps.Embedding(4, 2), nisps.GRU(1)])
    data = nisps.Dataset(2, 1)
    data.add([0, 1], [0])
    data.add([0, token], [0])
    for action in (
        lambda: net.predict([0, token]),
        lambda: nisps.Stream(net).feed([token]),
        lambda: nisps.Trainer(net, nisps.SGD(1)).fit(data),
    ):
        with pytest.raises(ValueError, match="no token .* from 0 to 3"):
            action()


@pytest.mark.parametrize("model", ["conv", "gru"])
def test_steps_run_with_the_heap_locked(model):
    assert Bed("micropython").call("in_time.with_the_heap_locked", model) == [2, 2, 2, 1]


def test_a_model_too_big_for_the_heap_says_what_it_needs():
    messages = Bed("micropython", heap="900K").call("in_time.too_big")
    assert len(messages) == 2 and all("needs" in m and "bytes" in m for m in messages)
