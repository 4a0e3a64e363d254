# For nisps/test_allocation.py.

from array import array

import micropython
import nisps


def train_with_the_heap_locked(rule, loss):
    activations = ["relu", "tanh", "hard_swish", "leaky_relu", "sigmoid"]
    net = nisps.MLP((3, 5, 5, 5, 5, 2), activations, 1, ([1] * 3, [2] * 3))
    opt = nisps.optimizer(rule, 0.01, weight_decay=0.1, warmup_steps=3)
    trainer = nisps.Trainer(net, opt, 4, loss, 0.01, dropout=0.2)
    data, bad = nisps.Dataset(3, 2, 9, evict=True), nisps.Dataset(3, 2)
    x, y, mask, as_list = array("f", (1, 2, 3)), array("f", (0, 1)), (1, 0), [0.5, 1, 2.5]
    bad.add(x, [3e38, 3e38])
    w, g, steep = array("f", [1] * 50), array("f", [0.5] * 50), array("f", [1e12] * 50)
    plain = nisps.sgd  # the first use of the name imports it

    # Defaults, since calling a closure over so many names would allocate.
    def reuse_arrays(
        net=net, data=data, trainer=trainer, opt=opt, given=(x, y, mask, w, g, steep)
    ):
        x, y, mask, w, g, steep = given
        net.predict(x)
        data.add(x, y)
        trainer.train_targets(x, y, -0.001, mask)
        opt.update("w", w, g, 0.5)
        opt.update("steep", w, steep)
        plain(w, g, 0.5)

    data.add(as_list, mask)
    micropython.heap_lock()
    trainer.step(data)
    net.predict(as_list)
    trainer.train_targets(as_list, mask)
    micropython.heap_unlock()
    reuse_arrays()
    micropython.heap_lock()
    for _ in range(20):
        reuse_arrays()
        trainer.step(data)
        trainer.step(bad)
        trainer.reset_optimizer()
    micropython.heap_unlock()
    return trainer.successful, trainer.skipped, opt.steps("steep")
