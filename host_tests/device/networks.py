# For nisps/test_network.py.

from array import array

import nisps
from helpers import bits, refusal, saved_words, unmet


def bad_arguments():
    nan, inf = float("nan"), float("inf")
    net, rule = nisps.MLP((2, 3, 2)), nisps.Adam(0.1)
    data, full, trainer = nisps.Dataset(2, 2), nisps.Dataset(2, 2, 1), nisps.Trainer(net, rule)
    full.add([0, 1], [1, 0])
    output = net.predict([0, 1])

    def state():
        return bits(output), len(data), bits(full[0][0]), rule.summary(), saved_words(trainer)

    refusals = (
        (lambda: nisps.MLP((2,)), "at least one layer"),
        (lambda: nisps.MLP(3), "shape"),
        (lambda: nisps.MLP((2, 0, 1)), "each size in shape"),
        (lambda: nisps.MLP((2, 1.5)), "each size in shape"),
        (lambda: nisps.MLP((2000, 2000)), "needs 16008000 bytes"),
        (lambda: nisps.MLP((2, 3, 1), ["relu"]), "each of the 2 layers"),
        (lambda: nisps.MLP((2, 1), ["swish"]), "unknown activation 'swish'"),
        (lambda: nisps.MLP((2, 1), seed=-1), "seed"),
        (lambda: nisps.MLP((1, 1), input_scaling=([0], [0])), "span"),
        (lambda: net.predict([1]), "must have 2 values, not 1"),
        (lambda: net.predict(array("f", [1, 2, 3])), "must have 2 values, not 3"),
        (lambda: net.predict(["1", 2]), "sequence of 2 numbers"),
        (lambda: net.predict(None), "sequence of 2 numbers"),
        (lambda: net.predict([1, nan]), "NaN"),
        (lambda: net.predict(array("f", [inf, 1])), "infinity"),
        (lambda: net.set_weights([0] * 16), "must have 17 values"),
        (lambda: net.set_weights([0] * 16 + [1e39]), "finite"),
        (lambda: data.add([1, 2], [nan, 0]), "target must be finite"),
        (lambda: data.add([inf, 2], [0, 0]), "input must be finite"),
        (lambda: data.add([1, 2], [0]), "target must have 2 values"),
        (lambda: full.add([1, 2], [3, 4]), "full at 1 examples"),
        (lambda: nisps.Dataset(2, 2, 0), "capacity"),
        (lambda: trainer.step(data), "the dataset is empty"),
        (lambda: trainer.fit(data), "the dataset is empty"),
        (lambda: trainer.step([([1, 2], [3, 4])]), "must be a Dataset"),
        (lambda: trainer.step(nisps.Dataset(3, 2)), "3 inputs and 2 outputs"),
        (lambda: trainer.fit(full, epochs=-1), "epochs"),
        (lambda: trainer.fit(full, validation=data), "validation data is empty"),
        (lambda: trainer.fit(full, patience=3), "patience needs validation"),
        (lambda: trainer.train_targets([1, 2], [nan, 0]), "target must be finite"),
        (lambda: trainer.train_targets([1, 2], [0, 0], mask=[1]), "mask must have 2 values"),
        (lambda: trainer.train_targets([1, 2], [0, 0], rate=inf), "rate must be finite"),
        (lambda: nisps.Trainer(net, "adam"), "optimizer must be"),
        (lambda: nisps.Trainer(net, rule, loss="mae"), "unknown loss"),
        (lambda: nisps.Trainer(net, rule, batch_size=0), "batch_size"),
        (lambda: nisps.Trainer(net, rule, dropout=1), "dropout"),
        (lambda: nisps.Trainer(net, rule, clip_norm=-1), "clip_norm"),
        (lambda: nisps.save("unwritten", data), "not Dataset"),
    )
    before = state()
    return unmet(refusals), state() == before


def too_big_for_the_heap():
    messages = []
    for build in (
        lambda: nisps.MLP((300, 300)),
        lambda: nisps.Dataset(10, 10, 5000),
        lambda: nisps.Trainer(nisps.MLP((10, 500, 10)), nisps.SGD(1), batch_size=200),
    ):
        try:
            build()
        except MemoryError as error:
            messages.append(str(error))
    return messages


def weights_by_seed(*seeds):
    return [bits(nisps.MLP((3, 9, 9, 9, 2), seed=seed).parameters) for seed in seeds]


def feed_back_and_overflow():
    net = nisps.MLP((2, 2), ["linear"])
    net.set_weights(range(6))
    return list(net.predict(net.predict([1, 2]))), refusal(net.predict, [3e38, 3e38])


def load_and_predict(path, x):
    net = nisps.load(path)
    return net.predict(x)[0], net.metadata
