"""Shared and reset optimisers, and attributes that a caller has rebound or resized."""

import pytest
from beds import Bed

REAL = Bed("micropython")


@pytest.mark.parametrize("name", ["micropython", "fpu"])
def test_a_spread_update_decays_the_same_weights_as_a_whole_one(name, tmp_path):
    # The last shares hold only biases, so nothing in them decays.
    source = """
result = []
for spread in (False, True):
    opt = nisps.Adam(0.01, weight_decay=0.5)
    m = nisps.Mapper(1, 80, hidden=(2,), optimizer=opt, batch_size=3)
    if spread:
        m.limit_tick(10000)
    m.like([0.3] * 80)
    while min(key["steps"] for key in opt.summary()["keys"].values()) < 3:
        m.tick()
    result.append(bits(m._field.weights))
nisps.save(path, opt)
assert nisps.load(path).summary()["keys"] == opt.summary()["keys"]
"""
    whole, spread = Bed(name).run(source, path=str(tmp_path / "adam.nisps"))
    assert whole == spread


def test_the_lowest_tick_limit_works_on_the_slowest_chip():
    source = """
m = nisps.Mapper(1, 2, hidden=(16,), batch_size=3)
m.limit_tick(10000)
result = [key["length"] for key in m.optimizer.summary()["keys"].values()]
"""
    assert Bed("rom").run(source) == [22, 22, 22]


def test_resetting_a_mappers_optimiser_starts_its_moments_afresh():
    source = """
m = nisps.Mapper(2, 3, hidden=(4,))
result = []
for _ in range(3):
    m.like([0.1, 0.9, 0.1])
    for _ in range(5):
        m.tick()
    result.append([m.optimizer.steps("mapper 0"), bits(m._field.weights)])
    m.undo()
    m._learner.work[6] = 0  # the anchors' random state, which undo leaves
    m.optimizer.reset()
"""
    first, second, third = REAL.run(source)
    assert first[0] == 5 and second == third


def test_nobody_drops_a_key_that_has_passed_to_another():
    source = """
opt = nisps.Adam(0.01)
old_mapper = nisps.Mapper(optimizer=opt)
classifier = nisps.Classifier(1, ["a", "b"], optimizer=opt)
opt.reset()
nisps.Mapper(optimizer=opt)
trainer = nisps.Trainer(nisps.MLP((1, 1)), opt)
trainer.train_targets([1], [1])
old_mapper.limit_tick(10000)
classifier.warm_start()
result = "mapper 0" in opt.summary()["keys"], opt.steps(trainer.key)
"""
    assert REAL.run(source) == [True, 1]


def test_a_reset_optimiser_and_an_array_mask_allocate_nothing():
    source = """
import micropython

opt, data = nisps.Adam(0.01), nisps.Dataset(1, 1)
trainer, m = nisps.Trainer(nisps.MLP((1, 1)), opt), nisps.Mapper(1, 3)
mask = array("f", (1, 0, 0.5))
data.add([1], [1])
trainer.step(data)
m.focus(mask)
opt.reset()
m.optimizer.reset()
micropython.heap_lock()
trainer.step(data)
m.focus(mask)
m.dislike()
m.tick()
micropython.heap_unlock()
result = opt.steps(trainer.key), m.optimizer.steps("mapper 0"), list(m.focused)
"""
    assert REAL.run(source) == [1, 1, [1, 0, 1]]


def test_rebinding_a_mappers_attributes_reaches_no_kernel(tmp_path):
    source = """
result = []
for rebind in (False, True):
    m = nisps.Mapper(2, 3, hidden=(4,), capacity=1)
    if rebind:
        m.inputs = m.outputs = m.capacity = 5000
        m.output = m.position = (0.5,)
    m.like()
    m.move_levels((0, 0))
    m.focus([1, 1, 0])
    gave_way = list(m.like())
    m.move((1, 1))
    m.dislike()
    m.tick()
    nisps.save(path, m)
    loaded = nisps.load(path)
    result.append([gave_way, m.likes(), loaded.capacity, bits(loaded._field.weights)])
"""
    plain, rebound = Bed("fpu").run(source, path=str(tmp_path / "m.nisps"))
    assert plain == rebound


@pytest.mark.parametrize("length", [2, 500])
def test_resized_parameters_are_refused_until_they_are_set_again(length, tmp_path):
    source = """
net = nisps.MLP((2, 4, 1))
trainer, weights = nisps.Trainer(net, nisps.Adam(0.01)), net.get_weights()
trainer.keep_best()
net.parameters[:] = array("f", [0] * length)
result = [
    refusal(nisps.Trainer, net, nisps.SGD(1)),
    refusal(trainer.keep_best),
    refusal(trainer.restore_best),
    refusal(trainer.set_optimizer, nisps.SGD(1)),
    refusal(nisps.save, path, net),
    refusal(nisps.Mapper.from_network, net),
]
net.set_weights(weights)
net.set_weights(net.parameters)
assert bits(net.parameters) == bits(weights) and trainer.train_targets([0, 1], [1])
"""
    for message in REAL.run(source, length=length, path=str(tmp_path / "net.nisps")):
        assert f"resized from 17 values to {length}" in message


def test_metadata_that_could_not_be_loaded_does_not_replace_a_file(tmp_path):
    source = """
net, m = nisps.MLP((1, 1)), nisps.Mapper(1, 1)
nisps.save(path, net)
net.metadata, m.metadata = "pad", None
result = [refusal(nisps.save, path, thing) for thing in (net, nisps.Trainer(net, nisps.SGD(1)), m)]
assert nisps.load(path).metadata == {}
"""
    assert REAL.run(source, path=str(tmp_path / "net.nisps")) == ["metadata must be a dict"] * 3


def test_arguments_that_could_have_no_effect_are_refused():
    source = """
result = [
    refusal(nisps.Mapper.from_network, nisps.MLP((2, 3, 4)), outputs=9),
    refusal(nisps.Classifier(1, ["a", "b"]).add, [], [1], "a"),
]
"""
    shape, data = REAL.run(source)
    assert "shape fixes them" in shape and "must be a Dataset" in data
