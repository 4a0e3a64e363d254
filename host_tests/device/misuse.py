# For nisps/test_misuse.py.

from array import array

import micropython
import nisps
from helpers import bits, refusal


def weights_of(mapper):
    return bits(mapper.mapping.draft if mapper.learning else mapper.mapping.weights)


def whole_and_spread(path):
    found = []
    for spread in (False, True):
        opt = nisps.Adam(0.01, weight_decay=0.5)
        m = nisps.Mapper(1, 80, hidden=(2,), optimizer=opt, batch_size=3)
        if spread:
            m.limit_tick(10000)
        m.like([0.3] * 80)
        while min(key["steps"] for key in opt.summary()["keys"].values()) < 3:
            m.tick()
        found.append(weights_of(m))
    nisps.save(path, opt)
    assert nisps.load(path).weight_decay == 0.5
    return found


def lowest_tick_limit():
    m = nisps.Mapper(1, 2, hidden=(16,), batch_size=3)
    m.limit_tick(10000)
    m.like([0.9, 0.1])
    ticks = 0
    while not m.optimizer.steps("mapper"):
        m.tick()
        ticks += 1
    return ticks


def reset_a_mappers_optimiser():
    m = nisps.Mapper(2, 3, hidden=(4,))
    found = []
    for _ in range(3):
        m.like([0.1, 0.9, 0.1])
        for _ in range(5):
            m.tick()
        found.append([m.optimizer.steps("mapper"), weights_of(m)])
        m.undo()
        m.lesson.progress[6] = 0  # the anchors' random state, which undo leaves
        m.optimizer.reset()
    return found


def keys_after_a_reset():
    opt = nisps.Adam(0.01)
    old_mapper = nisps.Mapper(optimizer=opt)
    classifier = nisps.Classifier(1, ["a", "b"], optimizer=opt)
    opt.reset()
    nisps.Mapper(optimizer=opt)
    trainer = nisps.Trainer(nisps.MLP((1, 1)), opt)
    trainer.train_targets([1], [1])
    old_mapper.limit_tick(10000)
    classifier.warm_start()
    return any(key.startswith("mapper") for key in opt.summary()["keys"]), opt.steps(trainer.key)


def reset_and_mask_with_the_heap_locked():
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
    m.like((0.1, 0.9, 0.1))
    m.tick()
    micropython.heap_unlock()
    return opt.steps(trainer.key), m.optimizer.steps("mapper"), list(m.focused)


def plain_and_rebound(path):
    found = []
    for rebind in (False, True):
        m = nisps.Mapper(2, 3, hidden=(4,), capacity=1)
        if rebind:
            m.inputs = m.outputs = m.capacity = 5000
            m.output = m.position = (0.5,)
        m.like()
        m.move_levels((0, 0))
        m.focus([1, 1, 0])
        refused = refusal(m.like)
        m.move((1, 1))
        m.dislike()
        m.tick()
        nisps.save(path, m)
        loaded = nisps.load(path)
        found.append([refused, m.likes(), loaded.capacity, weights_of(loaded)])
    return found


def resize_parameters(length, path):
    net = nisps.MLP((2, 4, 1))
    trainer, weights = nisps.Trainer(net, nisps.Adam(0.01)), net.get_weights()
    trainer.keep_best()
    net.parameters[:] = array("f", [0] * length)
    found = [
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
    return found


def save_bad_metadata(path):
    net, m = nisps.MLP((1, 1)), nisps.Mapper(1, 1)
    nisps.save(path, net)
    net.metadata, m.metadata = "pad", None
    found = [
        refusal(nisps.save, path, thing) for thing in (net, nisps.Trainer(net, nisps.SGD(1)), m)
    ]
    assert nisps.load(path).metadata == {}
    return found


def pointless_arguments():
    return [
        refusal(nisps.Mapper.from_network, nisps.MLP((2, 3, 4)), outputs=9),
        refusal(nisps.Classifier(1, ["a", "b"]).add, [], [1], "a"),
    ]
