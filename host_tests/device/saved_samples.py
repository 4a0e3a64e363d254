# A small thing of each kind that can be saved, and a use for it. See support/saved_kinds.py.

from array import array

import nisps

POINTS = ((0.1, 0.9), (0.8, 0.3), (0.5, 0.5))


def examples(inputs, outputs):
    data = nisps.Dataset(inputs, outputs, 3)
    for x, y in POINTS:
        data.add([x, y] * (inputs // 2) + [x] * (inputs % 2), [y * y] * outputs)
    return data


def make_network():
    net = nisps.MLP((2, 3, 1), ("tanh", "sigmoid"), 3, ((0, -1), (2, 4)), ((100,), (50,)))
    net.metadata["outputs"] = ["H\u00f6he \U0001f3b9"]
    return net


def make_layers():
    return nisps.Sequential((1, 2), [nisps.Dense(3, "tanh"), nisps.Dense(1)], seed=4)


def make_optimizer():
    made = nisps.RMSProp(0.01, weight_decay=0.1, warmup_steps=4, max_rate=2)
    for key in ("b", "a", "b"):
        made.update(key, array("f", (1, 2)), array("f", (0.5, -0.25)))
    return made


def make_trainer():
    made = nisps.Trainer(nisps.MLP((2, 2, 1)), nisps.Adam(0.01), 2, seed=5, dropout=0.25)
    made.fit(examples(2, 1), 2)
    made.keep_best()
    made.step(examples(2, 1))  # It is saved in the middle of an epoch.
    return made


def make_classifier():
    made = nisps.Classifier(2, ("low", "high"), (2,), batch_size=2)
    data = made.dataset(3)
    for point in POINTS:
        made.add(data, point, "high" if point[1] > 0.6 else "low")
    made.fit(data, 5)
    return made


def make_mapper():
    made = nisps.Mapper(2, 2, hidden=(3,), capacity=4, batch_size=4)
    for point in POINTS:
        made.move(point)
        made.tick()
        made.like(point)
    made.move((0.9, 0.9))
    made.tick()
    made.dislike()
    made.tick()  # It is saved while it learns.
    return made


def make_sequence_classifier():
    made = nisps.SequenceClassifier(1, ("up", "down"), hidden=(1, 1), batch_size=2)
    made.add((0, 1, 3), "up")
    made.add((3, 2, 0), "down")
    made.fit(steps=3)
    return made


def make_generator():
    made = nisps.Generator((60, "rest"), 0.125, size=1, units=1, run=2, batch_size=2)
    made.fit([(60, "rest", 60, 60)], 2)
    return made


def use(thing):
    """What a loaded thing knows, and what it does next: facts, then numbers."""
    if thing.KIND == "network":
        return [thing.metadata, thing.activations], list(thing.predict((0.3, 0.6)))
    if thing.KIND == "optimizer":
        weights = array("f", (1, 2))
        thing.update("b", weights, array("f", (0.5, 0.5)))
        return [thing.steps("a"), thing.steps("b")], list(weights)
    if thing.KIND == "trainer":
        thing.step(examples(2, 1))
        facts, numbers = [thing.epoch, thing.attempted], list(thing.predict((0.3, 0.6)))
        thing.restore_best()
        thing.fit(examples(2, 1), 1)
        return facts, numbers + list(thing.history)
    if thing.KIND == "classifier":
        label, chances = thing.predict((0.3, 0.6))
        numbers = list(chances)
        thing.fit(examples(2, 2), 1)
        return [label, thing.classes], numbers
    if thing.KIND == "sequence_classifier":
        numbers = list(thing.predict((0, 5, 6))[1])
        thing.fit(steps=1, resume=True)
        return [thing.classes, len(thing.takes)], numbers + [thing.trainer.loss]
    if thing.KIND == "generator":
        numbers = list(thing.feed(60))
        thing.fit([(60, "rest", 60, 60)], 1, resume=True)
        return [thing.tokens, thing.generate(4)], numbers + [thing.trainer.loss]
    facts = [thing.like_count, thing.learning]
    numbers = list(thing.to_network().predict((0.3, 0.6)))
    for place, sound in thing.likes():
        assert all(abs(a - b) < 1e-6 for a, b in zip(thing.predict(place), sound))
    if thing.dislike_count:
        numbers += thing.predict((0.9, 0.9))
    numbers += [value for like in thing.likes() for side in like for value in side]
    for gesture in (thing.tick, thing.like, thing.dislike, thing.undo, thing.tick):
        gesture()
        thing.tick()
        assert all(0 <= value <= 1 for value in thing.output), thing.output
    return facts, numbers


def write(kind, path):
    nisps.save(path, globals()["make_" + kind]())
    return load_and_use(path)


def load_and_use(path):
    return use(nisps.load(path))
