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
    from .time.classifier import SequenceClassifier
    from .time.convolution import Conv1D
    from .time.embedding import Embedding, TiedOutput
    from .time.generator import Generator
    from .time.pooling import MaxPool1D, MeanPool1D
    from .time.recurrence import GRU
    from .time.stream import Stream
    from .trainer import Trainer

__all__ = (
    "Adam",
    "Classifier",
    "Conv1D",
    "DamagedFile",
    "Dataset",
    "Dense",
    "Embedding",
    "GRU",
    "Generator",
    "Layer",
    "MLP",
    "Mapper",
    "MaxPool1D",
    "MeanPool1D",
    "RMSProp",
    "SGD",
    "SequenceClassifier",
    "Sequential",
    "Stream",
    "TiedOutput",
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
    if name in _HOMES:
        value = getattr(_module(_HOMES[name]), name)
    elif name in __all__ and name[0].isupper():
        value = _module("time").class_named(name)
    else:
        raise AttributeError(name)
    globals()[name] = value
    return value


def _module(name: str) -> "Any":
    return __import__("nisps." + name, None, None, ("__name__",))
