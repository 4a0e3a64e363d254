# For nisps/time/.

from array import array

import helpers
import micropython
import nisps
from helpers import bits
from nisps.kernels.code import PAUSED
from nisps.kernels.loops import Loop
from nisps.kernels.program import Program
from nisps.kernels.views import Buffer, View

PHRASES = [[60, 62, 64, 65, 67, "rest"] * 3, [67, 65, 64, 62, 60] * 2]
TOKENS = [60, 62, 64, 65, 67, "rest"]


def network(shape, layers, seed=1):
    return nisps.Sequential(shape, [getattr(nisps, name)(*rest) for name, *rest in layers], seed)


def passes(case):
    """The bits of the outputs, the loss and the gradients."""
    net = network(case["shape"], case["layers"])
    net.set_weights(case["weights"])
    data = nisps.Dataset(net.shape[0], net.shape[-1])
    for x, y in zip(case["inputs"], case["targets"]):
        data.add(x, y)
    outputs = [bits(net.predict(x)) for x in case["inputs"]]
    trainer = nisps.Trainer(net, nisps.SGD(0.1), 8, case["loss"], 0)
    assert trainer.step(data)
    return outputs, trainer.loss, bits(trainer.gradients)


def running_sums(cycles, backwards, fault_first):
    """A loop within a loop, which adds each pair of a row to a running total."""
    values, sums = array("f", range(12)), array("f", [0] * 6)
    x, y = Buffer("x", 12), Buffer("y", 6)
    p = Program(x, y)
    total = p.vector(2)
    p.copy(total, 0)
    with Loop(p, 3, backwards) as rows:
        row = rows.slide(View(x, 0, 4), 4)
        with Loop(p, 2) as pairs:
            p.add(total, total, pairs.slide(row.columns(0, 2), 2))
            p.limit(total)
        p.copy(rows.slide(View(y, 0, 2), 2), total)
    code, parts = p.compile(), 1
    if fault_first:
        assert code.run(array("f", [0] * 4 + [3e38] * 4 + [0] * 4), sums)
    while (status := code.advance(cycles, values, sums)) == PAUSED:
        parts += 1
    return status, list(sums), parts


def stroke(kind, count, turn=0):
    """Ints, so that every port starts from the same bits."""
    corners = {
        "box": ((0, 0), (9, 0), (9, 9), (0, 9), (0, 0)),
        "zigzag": ((0, 0), (3, 9), (5, 0), (7, 9), (9, 0)),
    }[kind]
    frames = []
    for n in range(count):
        side, part = divmod(4 * n, count)
        (x, y), (u, v) = corners[side : side + 2]
        frames.append((x * count + (u - x) * part + turn * y, y * count + (v - y) * part))
    return frames


def gestures(model, path=None, **options):
    made = nisps.SequenceClassifier(2, ["box", "zigzag"], model, hidden=(4,), **options)
    if path:
        made.takes = made.shelf(path)
    for count in (12, 30, 55):
        for kind in made.classes:
            made.add(stroke(kind, count, count // 5), kind)
    return made


def phrases(**options):
    usual = {"rate": 0.03125, "size": 3, "units": 4, "run": 5, "batch_size": 2, "dropout": 0.125}
    usual.update(weight_decay=0.125, warmup_steps=3, decay_steps=9)
    return nisps.Generator(options.pop("tokens", TOKENS), **dict(usual, **options))


def classify(model):
    made = gestures(model, batch_size=3)
    made.fit(steps=3)
    label, chances = made.predict(stroke("box", 90), False)
    return label, bits(chances), bits(made.net.parameters)


def generate(steps, load_from=None, save_to=None):
    made = nisps.load(load_from) if load_from else phrases()
    made.fit(PHRASES, steps, resume=True)
    if save_to:
        nisps.save(save_to, made)
    return helpers.saved_words(made), made.generate(5)


def with_the_heap_locked(model):
    on_flash = gestures(model, helpers.scratch + "/takes-" + model)
    classifier, generator = gestures(model), phrases()
    data, net = generator.shelf(PHRASES), network((8, 2), [("Conv1D", 3, 3, 2), ("GRU", 2)])
    stream, frame, values = nisps.Stream(net), (1, 2), array("f", [1, 2, 3, 5, 9, 4])
    padded = network((4, 2), [("Conv1D", 2, 3, 1, 1), ("MaxPool1D", 2), ("MeanPool1D",)])
    plain, rows = nisps.Trainer(padded, nisps.Adam(0.01)), nisps.Dataset(8, 2)
    rows.add(range(8), frame)
    jobs = [(generator.trainer, data)]
    for made in (classifier, on_flash):
        made.fit(0)
        jobs.append((made.trainer, made.takes))
    classifier.recogniser.recognise(values, 3)
    generator.restart()
    micropython.heap_lock()
    for trainer, shelf in jobs:
        trainer.step(shelf)
        while not trainer.advance(shelf, 20_000):
            pass
    for _ in range(5):
        stream.feed(frame)
        generator.feed(generator.sample(0.5))
    generator.restart()
    classifier.recogniser.recognise(values, 3)
    plain.step(rows)
    micropython.heap_unlock()
    return [trainer.successful for trainer, _ in jobs] + [plain.successful]


def too_big():
    messages = []
    for build in (
        lambda: nisps.SequenceClassifier(2, ["a", "b"], "gru", hidden=(300,)),
        lambda: nisps.Generator(TOKENS, 0.01, units=64, run=500).fit(PHRASES),
    ):
        try:
            build()
        except MemoryError as error:
            messages.append(str(error))
    return messages
