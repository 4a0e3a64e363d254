# Neural networks that train on the board. A name is imported when it is first used, because
# code takes heap.

from . import kernels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .classifier import Classifier
    from .clipping import clip_grad_norm
    from .dataset import Dataset
    from .descent import sgd
    from .layers import Dense, Layer, register_layer
    from .mapper import Mapper
    from .network import MLP, Sequential
    from .optimisers import SGD, Adam, RMSProp, optimizer
    from .storage import DamagedFile, load, save
    from .trainer import Trainer

__all__ = (
    "MLP",
    "SGD",
    "Adam",
    "Classifier",
    "DamagedFile",
    "Dataset",
    "Dense",
    "Layer",
    "Mapper",
    "RMSProp",
    "Sequential",
    "Trainer",
    "clip_grad_norm",
    "kernels",
    "load",
    "optimizer",
    "register_layer",
    "save",
    "sgd",
)

_HOMES = {
    "Adam": "optimisers",
    "Classifier": "classifier",
    "DamagedFile": "storage",
    "Dataset": "dataset",
    "Dense": "layers",
    "Layer": "layers",
    "MLP": "network",
    "Mapper": "mapper",
    "RMSProp": "optimisers",
    "SGD": "optimisers",
    "Sequential": "network",
    "Trainer": "trainer",
    "clip_grad_norm": "clipping",
    "load": "storage",
    "optimizer": "optimisers",
    "register_layer": "layers",
    "save": "storage",
    "sgd": "descent",
}


def __getattr__(name: str) -> "Any":
    # MicroPython's `from . import checks` comes here too, and does not recover from an error.
    if name == "checks":
        return _module(name)
    if name not in _HOMES:
        raise AttributeError(name)
    value = globals()[name] = getattr(_module(_HOMES[name]), name)
    return value


def _module(name: str) -> "Any":
    return __import__("nisps." + name, None, None, ("__name__",))
