from array import array

import numpy as np
import pytest
from beds import Bed
from memlnaut_tools.shim import library

BAD_CALLS = {
    "nisps.MLP((2,))": "at least one layer",
    "nisps.MLP(3)": "shape",
    "nisps.MLP((2, 0, 1))": "each size in shape",
    "nisps.MLP((2, 1.5))": "each size in shape",
    "nisps.MLP((2000, 2000))": "needs 16008000 bytes",
    "nisps.MLP((2, 3, 1), ['relu'])": "each of the 2 layers",
    "nisps.MLP((2, 1), ['swish'])": "unknown activation 'swish'",
    "nisps.MLP((2, 1), seed=-1)": "seed",
    "nisps.MLP((1, 1), input_scaling=([0], [0]))": "span",
    "net.predict([1])": "must have 2 values, not 1",
    "net.predict(array('f', [1, 2, 3]))": "must have 2 values, not 3",
    "net.predict(['1', 2])": "sequence of 2 numbers",
    "net.predict(None)": "sequence of 2 numbers",
    "net.predict([1, nan])": "NaN",
    "net.predict(array('f', [inf, 1]))": "infinity",
    "net.set_weights([0] * 16)": "must have 17 values",
    "net.set_weights([0] * 16 + [1e39])": "finite",
    "data.add([1, 2], [nan, 0])": "target must be finite",
    "data.add([inf, 2], [0, 0])": "input must be finite",
    "data.add([1, 2], [0])": "target must have 2 values",
    "full.add([1, 2], [3, 4])": "full at 1 examples",
    "nisps.Dataset(2, 2, 0)": "capacity",
    "trainer.step(data)": "the dataset is empty",
    "trainer.fit(data)": "the dataset is empty",
    "trainer.step([([1, 2], [3, 4])])": "must be a Dataset",
    "trainer.step(nisps.Dataset(3, 2))": "3 inputs and 2 outputs",
    "trainer.fit(full, epochs=-1)": "epochs",
    "trainer.fit(full, validation=data)": "validation data is empty",
    "trainer.fit(full, patience=3)": "patience needs validation",
    "trainer.train_targets([1, 2], [nan, 0])": "target must be finite",
    "trainer.train_targets([1, 2], [0, 0], mask=[1])": "mask must have 2 values",
    "trainer.train_targets([1, 2], [0, 0], rate=inf)": "rate must be finite",
    "nisps.Trainer(net, 'adam')": "optimizer must be",
    "nisps.Trainer(net, rule, loss='mae')": "unknown loss",
    "nisps.Trainer(net, rule, batch_size=0)": "batch_size",
    "nisps.Trainer(net, rule, dropout=1)": "dropout",
    "nisps.Trainer(net, rule, clip_norm=-1)": "clip_norm",
    "nisps.save('unwritten', data)": "not Dataset",
}


@pytest.mark.parametrize("name", ["micropython", "fpu", "rom"])
def test_bad_arguments_are_named_and_change_nothing(name):
    source = """
nan, inf = float("nan"), float("inf")
net, rule = nisps.MLP((2, 3, 2)), nisps.Adam(0.1)
data, full, trainer = nisps.Dataset(2, 2), nisps.Dataset(2, 2, 1), nisps.Trainer(net, rule)
full.add([0, 1], [1, 0])
output = net.predict([0, 1])

def state():
    packed = list(map(bytes, trainer._pack()[1]))
    return bits(output), len(data), bits(full[0][0]), rule.summary(), packed

before = state()
result = [refusal(eval, call, globals()) for call in calls]
assert state() == before
"""
    messages = Bed(name).run(source, calls=list(BAD_CALLS))
    for (call, cause), message in zip(BAD_CALLS.items(), messages, strict=True):
        assert cause in (message or ""), call


def test_what_does_not_fit_the_heap_says_how_many_bytes_it_needs():
    source = """
result = []
for build in (
    lambda: nisps.MLP((300, 300)),
    lambda: nisps.Dataset(10, 10, 5000),
    lambda: nisps.Trainer(nisps.MLP((10, 500, 10)), nisps.SGD(1), batch_size=200),
):
    try:
        build()
    except MemoryError as error:
        result.append(str(error))
"""
    network, dataset, trainer = Bed("micropython").run(source, "-X", "heapsize=300K")
    assert "needs 361200 bytes" in network and "needs 400000 bytes" in dataset
    assert "training needs" in trainer


def test_a_seed_fixes_the_weights(bed):
    source = "result = [bits(nisps.MLP((3, 9, 9, 9, 2), seed=s).parameters) for s in (1, 1, 2)]"
    first, again, other = bed.run(source)
    assert first == again == Bed("fpu").run(source)[0] != other


def test_prediction_takes_any_sequence_and_reuses_its_output():
    net = library().MLP((2, 2), ["linear"])
    net.set_weights(range(6))
    forms = [[1, 2], (1.0, 2.0), array("f", [1, 2]), array("d", [1, 2]), np.array([1, 2]), b"\1\2"]
    assert [list(net.predict(x)) for x in forms] == [[6, 13]] * len(forms)
    assert net.predict([0, 0]) is net.predict([1, 2])
    net.get_weights()[0] = 99
    assert (net.weight_count(), list(net.get_weights())) == (6, [0, 1, 2, 3, 4, 5])


def test_an_output_can_be_fed_back(bed):
    source = """
net = nisps.MLP((2, 2), ["linear"])
net.set_weights(range(6))
result = list(net.predict(net.predict([1, 2]))), refusal(net.predict, [3e38, 3e38])
"""
    output, overflow = bed.run(source)
    assert output == [17, 56] and "overflows" in overflow


def test_an_array_that_shrinks_is_checked_again():
    net, x = library().MLP((2, 2)), array("f", [1, 2])
    net.predict(x)
    x.pop()
    with pytest.raises(ValueError, match="2 values, not 1"):
        net.predict(x)


def test_a_scaled_network_works_in_the_users_units(tmp_path):
    nisps = library()
    net = nisps.MLP((1, 1), ["linear"], 1, ([1000], [3000]), ([200], [1800]))
    net.metadata["names"] = ["cutoff 🎛"]
    data = nisps.Dataset(1, 1)
    for x, y in ((1000, 2000), (4000, 200)):
        data.add([x], [y])
    nisps.Trainer(net, nisps.SGD(0.4)).fit(data, 200)
    nisps.save(tmp_path / "n.nisps", net)
    source = "net = nisps.load(path)\nresult = net.predict([2500])[0], net.metadata"
    found = Bed("micropython").run(source, path=str(tmp_path / "n.nisps"))
    assert found == [pytest.approx(1100), {"names": ["cutoff 🎛"]}]


def test_an_evicting_dataset_drops_the_oldest():
    data = library().Dataset(1, 1, 3, evict=True)
    for n in range(8):
        data.add([n], [-n])
    assert [(x[0], y[0]) for x, y in data] == [(5, -5), (6, -6), (7, -7)]
    data.clear()
    assert len(data) == 0
