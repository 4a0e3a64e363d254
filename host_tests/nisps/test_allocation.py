"""Real MicroPython's heap lock. The emulated beds fail by themselves on a boxed value."""

from array import array

import pytest
from beds import Bed, shared_runtime
from call_limits import Calls


@pytest.mark.parametrize("rule", ["sgd", "rmsprop", "adam"])
@pytest.mark.parametrize("loss", ["mse", "cross_entropy"])
def test_the_hot_paths_allocate_nothing(rule, loss):
    assert Bed("micropython").call("hot_paths.train_with_the_heap_locked", rule, loss) == [
        43,
        20,
        21,
    ]


def test_no_frame_of_a_prediction_comes_from_the_heap():
    """The heap lock hides that, as the interpreter then uses the stack."""
    net, x = shared_runtime("fpu").import_module("nisps").MLP((2, 2)), array("f", (1, 2))
    with Calls().watching() as calls:
        for given in (x, x, [1, 2]):
            net.predict(net.predict(given))
    assert "Sequential.predict" in {code.co_qualname for code in calls.reached}
    assert calls.heap_frames() == {}
