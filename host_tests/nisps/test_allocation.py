"""Real MicroPython's heap lock. The emulated beds fail by themselves on a boxed value."""

import pytest
from beds import Bed


@pytest.mark.parametrize("rule", ["sgd", "rmsprop", "adam"])
@pytest.mark.parametrize("loss", ["mse", "cross_entropy"])
def test_the_hot_paths_allocate_nothing(rule, loss):
    assert Bed("micropython").call("hot_paths.train_with_the_heap_locked", rule, loss) == [
        43,
        20,
        21,
    ]
