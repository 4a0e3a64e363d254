from array import array

import numpy as np
import pytest
from beds import Bed
from memlnaut_tools.shim import library


@pytest.mark.parametrize("name", ["micropython", "fpu", "rom"])
def test_bad_arguments_are_named_and_change_nothing(name):
    assert Bed(name).call("networks.bad_arguments") == [[], True]


def test_what_does_not_fit_the_heap_says_how_many_bytes_it_needs():
    network, dataset, trainer = Bed("micropython", heap="300K").call(
        "networks.too_big_for_the_heap"
    )
    assert "needs 361200 bytes" in network and "needs 400000 bytes" in dataset
    assert "training needs" in trainer


def test_a_seed_fixes_the_weights(bed):
    first, again, other = bed.call("networks.weights_by_seed", 1, 1, 2)
    assert first == again == Bed("fpu").call("networks.weights_by_seed", 1)[0] != other


def test_prediction_takes_any_sequence_and_reuses_its_output():
    net = library().MLP((2, 2), ["linear"])
    net.set_weights(range(6))
    forms = [[1, 2], (1.0, 2.0), array("f", [1, 2]), array("d", [1, 2]), np.array([1, 2]), b"\1\2"]
    assert [list(net.predict(x)) for x in forms] == [[6, 13]] * len(forms)
    assert net.predict([0, 0]) is net.predict([1, 2])
    net.get_weights()[0] = 99
    assert (net.weight_count(), list(net.get_weights())) == (6, [0, 1, 2, 3, 4, 5])


def test_an_output_can_be_fed_back(bed):
    output, overflow = bed.call("networks.feed_back_and_overflow")
    assert output == [17, 56] and "overflows" in overflow


def test_an_output_that_is_fed_back_is_checked_and_copied_each_time():
    net, y = library().MLP((2, 2), ["linear"]), [1, 2]
    net.set_weights([0, 1, 1, 0, 0, 1])
    for _ in range(4):
        y = net.predict(y)
    assert list(y) == [3, 4]
    narrowing = library().MLP((2, 1))
    with pytest.raises(ValueError, match="2 values, not 1"):
        narrowing.predict(narrowing.predict([1, 2]))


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
    found = Bed("micropython").call("networks.load_and_predict", tmp_path / "n.nisps", [2500])
    assert found == [pytest.approx(1100), {"names": ["cutoff 🎛"]}]


def test_an_evicting_dataset_drops_the_oldest():
    data = library().Dataset(1, 1, 3, evict=True)
    for n in range(8):
        data.add([n], [-n])
    assert [(x[0], y[0]) for x, y in data] == [(5, -5), (6, -6), (7, -7)]
    data.clear()
    assert len(data) == 0
