# Named classes on top of a network that is trained by cross-entropy.

from array import array

from . import checks
from .classes import class_names, index_of
from .dataset import Dataset, check_fits
from .kernels.losses import softmax
from .kernels.program import Program
from .kernels.views import Buffer, View
from .kernels.words import largest_at, zeros
from .network import MLP, Sequential
from .optimisers import SGD, Optimizer
from .trainer import Trainer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from .packing import Reader, Writer


class Classifier:
    """The first `fit` fixes each input's mean and deviation. Later ones go on from the weights
    it has, so that more examples refine it."""

    KIND = "classifier"

    def __init__(
        self,
        inputs: int,
        classes: "Sequence[str]",
        hidden: "Sequence[int]" = (16,),
        optimizer: Optimizer | None = None,
        batch_size: int = 8,
        seed: int = 1,
        dropout: float = 0.0,
    ) -> None:
        self._name_classes(classes)
        if not isinstance(hidden, (tuple, list)):
            raise ValueError(f"hidden must list the sizes of the hidden layers, not {hidden!r}")
        shape = (inputs,) + tuple(hidden) + (len(classes),)
        net = MLP(shape, ("leaky_relu",) * len(hidden) + ("linear",), seed)
        rule = SGD(0.1) if optimizer is None else optimizer
        self._trainer = Trainer(net, rule, batch_size, "cross_entropy", seed=seed, dropout=dropout)

    @property
    def classes(self) -> tuple[str, ...]:
        return self._classes

    @property
    def trainer(self) -> Trainer:
        return self._trainer

    @property
    def net(self) -> Sequential:
        return self._trainer.net

    @property
    def metadata(self) -> "dict[str, Any]":
        return self.net.metadata

    def dataset(self, capacity: int = 128, evict: bool = False) -> Dataset:
        return Dataset(self.net.shape[0], len(self._classes), capacity, evict)

    def add(self, data: Dataset, x: "Sequence[float]", label: str) -> None:
        if not isinstance(data, Dataset):
            raise ValueError(f"data must be a Dataset, not {type(data).__name__}")
        index_of(label, self._classes)
        data.add(x, [name == label for name in self._classes])

    def fit(self, data: Dataset, epochs: int = 100, **options: "Any") -> float:
        """As Trainer.fit. With 0 epochs it only fixes the statistics."""
        unscaled = self._trainer
        if self.net.input_scaling:
            return unscaled.fit(data, epochs, **options)
        unscaled.fit(data, 0, **options)  # refuses bad arguments while nothing has changed
        checks.whole("epochs", epochs, 0, 0x3FFFFFFF)
        old = self.net
        means, deviations = _statistics(data)
        spans = array("f", [deviation or 1 for deviation in deviations])
        net = MLP(old.shape, old.activations, None, (means, spans))
        net.set_weights(old.parameters)
        for at in range(old.shape[0] * old.shape[1]):
            if not deviations[at % old.shape[0]]:  # an input that never varied has taught nothing
                net.parameters[at] = 0
        net.metadata = old.metadata
        self._retrain(net, unscaled.optimizer)
        return self._trainer.fit(data, epochs, **options)

    def warm_start(self, optimizer: Optimizer | None = None) -> None:
        """Keeps the weights and statistics, and starts the moments and counts afresh."""
        self._retrain(self.net, self._trainer.optimizer if optimizer is None else optimizer)

    def predict(self, x: "Sequence[float]") -> tuple[str, array]:
        """The likeliest label, and each class's probability in an array that is reused."""
        net = self.net
        if not net.input_scaling:
            raise ValueError("the classifier has not been fitted")
        if self._softmax.run(net.predict(x), self._chances):
            raise ValueError("the input is so large that the network overflows float32")
        return self._answers[largest_at(self._chances, len(self._classes))]

    def accuracy(self, data: Dataset) -> float:
        check_fits(data, (self.net.shape[0], len(self._classes)))
        right = 0
        for index in range(len(data)):
            x, target = data[index]
            right += self.predict(x)[0] == self._classes[largest_at(target, len(target))]
        return right / len(data)

    def _name_classes(self, classes: "Any") -> None:
        self._classes = class_names(classes)
        self._chances = zeros("f", len(classes))
        self._answers = [(name, self._chances) for name in classes]
        logits, chances = Buffer("logits", len(classes)), Buffer("chances", len(classes))
        p = Program(logits, chances)
        softmax(p, chances.whole(), logits.whole(), chances.whole())
        self._softmax = p.compile()

    def _retrain(self, net: Sequential, optimizer: Optimizer) -> None:
        old = self._trainer
        self._trainer = Trainer(
            net, optimizer, old.batch_size, "cross_entropy", seed=old.seed, dropout=old.dropout
        )

    def pack(self, file: "Writer") -> "dict[str, Any]":
        return {"classes": self._classes, "trainer": self._trainer.pack(file)}

    @staticmethod
    def unpack(header: "dict[str, Any]", file: "Reader") -> "Classifier":
        trainer = Trainer.unpack(header["trainer"], file)
        if len(header["classes"]) != trainer.net.shape[-1]:
            raise ValueError("the classes do not match the network's outputs")
        made = Classifier(1, header["classes"], (), batch_size=1)
        made._trainer = trainer
        return made


def _statistics(data: Dataset) -> tuple[array, array]:
    """Each input's mean and deviation, by Welford's method."""
    inputs = data.inputs
    values, pick = zeros("f", 4 * inputs), array("i", (0,))
    sums = Buffer("sums", values)
    mean, variance, before, after = (sums.take(inputs) for _ in range(4))
    p = Program()
    count = p.vector()
    examples = View(Buffer("examples", data.rows), 0, inputs, len(data), sum(data.shape))
    p.gather(after, examples, View(Buffer("pick", pick)))
    p.add(count, count, 1)
    p.sub(before, after, mean)
    step = p.vector(inputs)
    p.div(step, before, count)
    p.add(mean, mean, step)
    p.sub(after, after, mean)
    p.mul(after, after, before)
    p.sub(after, after, variance)
    p.div(after, after, count)
    p.add(variance, variance, after)
    p.sqrt(after, variance)
    code = p.compile()
    for row in range(len(data)):
        pick[0] = row
        if code.run():
            raise ValueError("the inputs are too large to standardise in float32")
    return values[:inputs], values[after.offset : after.offset + inputs]
