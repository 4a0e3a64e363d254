# Names a gesture, after a few takes of each.

import math
from array import array

from micropython import const

from .. import checks
from ..classes import class_names, index_of
from ..kernels.losses import softmax
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer, View
from ..kernels.words import copy, single, zeros
from ..layers import Dense
from ..network import Sequential
from ..optimisers import Adam, Optimizer
from ..stack import Passes, Stack
from . import outline
from .model import Model
from .recogniser import FRAMES, Recogniser, Resampler
from .takes import MOST_CHANNELS, flatten, lay_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from ..packing import Reader, Writer
    from .shelf import Shelf

RATE = 0.001
# For each kind: the frames that it sees, its hidden sizes, and the steps of a fit.
MODELS = {"conv": (25, (12, 16), 1900), "gru": (13, (24,), 3000)}
_DOUBT = 0.4  # the probability of "none of these" from which that is the answer
_REST = const(12)  # so many times smaller than any take is no gesture

# The words of the sizes.
_SIZE = const(0)
_LEAST = const(1)


class SequenceClassifier(Model):
    """It goes by a gesture's shape and direction, and not by its place, size or speed. The first
    `fit` fixes each channel's scale; `same_units` gives them all one."""

    KIND = "sequence_classifier"

    def __init__(
        self,
        channels: int,
        classes: "Sequence[str]",
        model: str = "conv",
        optimizer: Optimizer | None = None,
        hidden: "Sequence[int] | None" = None,
        batch_size: int = 8,
        seed: int = 1,
        clip_norm: float = 1,
        weight_decay: float = 0,
        dropout: float = 0,
        same_units: bool = False,
    ) -> None:
        super().__init__(batch_size, clip_norm, seed, dropout)
        shape, layers = design(channels, classes, model, hidden)
        self._channels, self._classes = channels, tuple(classes)
        self._decay = checks.positive("weight_decay", weight_decay, or_zero=True)
        if optimizer is not None and (weight_decay or not isinstance(optimizer, Optimizer)):
            raise ValueError("optimizer must be SGD, RMSProp or Adam, with any weight_decay in it")
        self._optimizer, self.model, self.same_units = optimizer, model, bool(same_units)
        self.hidden = tuple(hidden or MODELS[model][1])
        self.net = Sequential(shape, layers, seed)
        self._resampler, self._shown = Resampler(channels), zeros("f", len(classes))
        self._made = made = Recogniser(
            self._resampler, self.net.parameters, self.net.shape[0], len(classes)
        )
        self._gains, self._sizes = made.gains, made.sizes
        self._lively = zeros("f", channels)
        made.outlining = self._compile_outline(shape[0] + 1)
        self._answers = [(name, self._shown) for name in self._classes + (None,)]
        self._takes: Shelf | None = None

    @property
    def channels(self) -> int:
        return self._channels

    @property
    def classes(self) -> tuple[str, ...]:
        return self._classes

    @property
    def recogniser(self) -> Recogniser:
        """Its programs are laid out at the first use, as training alone has no need of them."""
        made = self._made
        if not hasattr(made, "judging"):
            lay_out(self._resampler)
            made.judging = self._compile_judging()
        return made

    @property
    def takes(self) -> "Shelf":
        """Those that `fit` learns from. It may be set to another `shelf()`."""
        if self._takes is None:
            self._takes = self.shelf()
        return self._takes

    @takes.setter
    def takes(self, shelf: "Shelf | None") -> None:
        self._takes = shelf

    def shelf(self, path: "Any" = None) -> "Shelf":
        """A place for takes: on the heap, or the file at `path` with any that it has."""
        from .shelf import Shelf

        return Shelf(FRAMES * self._channels + 1, path)

    def add(self, frames: "Any", label: str, to: "Shelf | None" = None) -> None:
        number = array("i", (index_of(label, self._classes),))
        self.recogniser.resampler.resample(flatten(frames, self._channels), len(frames))
        self._resampler.forget()
        copy(self._resampler.take, FRAMES * self._channels, number, 0, 1)
        (self.takes if to is None else to).append(self._resampler.take)

    def fit(self, epochs: int | None = None, validation: "Any" = None, **options: "Any") -> float:
        """As Trainer.fit. `validation` is a shelf, or a list of (frames, label). With neither
        `epochs` nor `steps`, it runs `usual_epochs()`."""
        if isinstance(validation, (list, tuple)):
            pairs, validation = validation, self.shelf()
            for pair in pairs:
                if not isinstance(pair, (list, tuple)) or len(pair) != 2:
                    raise ValueError("validation must list pairs of frames and a label")
                self.add(pair[0], pair[1], validation)
        self.check_takes()
        if epochs is None:
            epochs = 0x3FFFFFFF if "steps" in options else self.usual_epochs()
        checks.whole("epochs", epochs, 0, 0x3FFFFFFF)
        self.trainer.fit(self.takes, 0, validation=validation, **options)  # only to check them
        self.measure_takes()
        try:
            return self.trainer.fit(self.takes, epochs, validation=validation, **options)
        finally:
            self.note_training()

    def usual_epochs(self) -> int:
        rows, trainer = self.trainer.epoch_size(self.takes), self.trainer
        return max(10, MODELS[self.model][2] // ((rows - 1) // trainer.batch_size + 1))

    def check_takes(self) -> None:
        """Refuses to learn a class that has none."""
        if self.takes.width != len(self._resampler.take):
            raise ValueError("takes must be a shelf that this model has made")
        row, missing = zeros("i", self.takes.width), set(range(len(self._classes)))
        for index in range(len(self.takes)):
            self.takes.read(index, row)
            checks.whole("a take's class", row[-1], 0, len(self._classes) - 1)
            missing.discard(row[-1])
        if missing:
            raise ValueError(f"there is no take of {self._classes[min(missing)]!r}")

    def measure_takes(self) -> None:
        """Comes before the steps of a loop of your own."""
        from .variations import measure_channels

        if not max(self._gains):
            gains, lively = measure_channels(self.takes, self._channels, self.same_units)
            copy(self._lively, 0, lively, 0, self._channels)
            copy(self._gains, 0, gains, 0, self._channels)
        least = math.inf
        for index in range(len(self.takes)):
            self.takes.read(index, self._resampler.take)
            self._made.outline()
            least = min(least, self._sizes[_SIZE])
        self._sizes[_LEAST] = single(least / _REST)

    def predict(self, frames: "Any", or_none: bool = True) -> tuple[str | None, array]:
        """The label, or None for none of these; and each class's probability if it is one of them,
        in an array that is reused."""
        number = self.recogniser.recognise(flatten(frames, self._channels), len(frames), or_none)
        self._resampler.forget()
        self._shown[:] = self.recogniser.chances
        return self._answers[number]

    def new_optimizer(self) -> Optimizer:
        return self._optimizer or Adam(RATE, self._decay)

    def new_course(self, rows: int) -> "Any":
        from .variations import Variations

        return Variations(self.net.stack, self._gains, self._lively, self._made.outlining, rows)

    def pack(self, file: "Writer") -> "dict[str, Any]":
        tutoring, takes = self.tutoring, self._takes
        file.arrays.append(array("f", (tutoring["clip_norm"], self._decay, tutoring["dropout"])))
        file.arrays += [self._gains, self._lively, self._sizes[_LEAST : _LEAST + 1]]
        header = self.pack_model(file)
        header.update(channels=self._channels, classes=self._classes, model=self.model)
        header.update(hidden=self.hidden, same_units=self.same_units, takes=0)
        header.update(batch_size=tutoring["batch_size"], seed=tutoring["seed"])
        if takes is not None and takes.path is None:
            header["takes"] = len(takes)
            file.arrays += takes.parts()
        return header

    @staticmethod
    def unpack(header: "dict[str, Any]", file: "Reader") -> "SequenceClassifier":
        options = {name: header[name] for name in ("channels", "classes", "model", "hidden")}
        file.expect(Stack(*design(**options)).size)
        options.update({name: header[name] for name in ("batch_size", "seed", "same_units")})
        options["clip_norm"], options["weight_decay"], options["dropout"] = file.floats(3)
        made = SequenceClassifier(**options)
        file.fill(made._gains)
        file.fill(made._lively)
        made._sizes[_LEAST] = file.floats(1)[0]
        checks.all_finite("the scales", made._gains + made._lively + made._sizes)
        made.read_model(header, file)
        row = made._resampler.take
        for _ in range(checks.whole("takes", header["takes"], 0, 0x3FFFFFFF)):
            file.fill(row)
            checks.all_finite("a take", row)
            made.takes.append(row)
        return made

    def _compile_outline(self, points: int) -> "Any":
        take = Buffer("take", FRAMES * self._channels)
        features = Buffer("features", self.net.shape[0])
        p = new_program(take, features)
        scaled = outline.scaled_take(p, take, Buffer("gains", self._gains))
        path = outline.add_path(p, scaled, outline.even_places(p, points))
        outline.add_centring(p, path, View(Buffer("sizes", self._sizes), _SIZE))
        outline.add_features(p, features, path)
        return p.compile()

    def _compile_judging(self) -> "Any":
        made, stack, count = self._made, self.net.stack, len(self._classes)
        parameters, features = Buffer("parameters", stack.size), Buffer("features", stack.sizes[0])
        p = new_program(parameters, features)
        logits = Passes(p, stack, parameters, features.whole()).outputs
        chances, sizes = Buffer("chances", made.chances).whole(), Buffer("sizes", made.sizes)
        softmax(p, chances, logits.columns(0, count), chances)
        softmax(p, logits, logits, logits)
        doubt, is_none = logits.columns(count), Buffer("is none", made.is_none).whole()
        p.above(doubt, doubt, _DOUBT)
        p.above(is_none, View(sizes, _LEAST), View(sizes, _SIZE))
        p.add(is_none, is_none, doubt)
        return p.compile()


def design(channels: int, classes: "Any", model: str, hidden: "Any") -> "tuple[tuple, list]":
    """The network's input shape and layers. Its last output is for "none of these"."""
    checks.whole("channels", channels, 1, MOST_CHANNELS)
    if not isinstance(model, str) or model not in MODELS:
        raise ValueError(f"unknown model {model!r}: use conv or gru")
    frames, sizes, _ = MODELS[model]
    sizes = sizes if hidden is None else hidden
    if not isinstance(sizes, (tuple, list)) or not 1 <= len(sizes) <= 3:
        raise ValueError(f"hidden must list the sizes of one to three layers, not {hidden!r}")
    layers: list[Any] = []
    for depth, size in enumerate(sizes):
        if model == "conv":
            from .convolution import Conv1D

            layers.append(Conv1D(size, 5 if depth < 2 else 4, 2, 0, "leaky_relu"))
        else:
            from .recurrence import GRU

            layers.append(GRU(size, depth < len(sizes) - 1))
    return (frames, 2 * channels), layers + [Dense(len(class_names(classes)) + 1)]
