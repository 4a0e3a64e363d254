# What the classifier of gestures and the generator share: a network that plays, and a trainer that
# is built only when it is needed, as it takes several times the memory.

from .. import checks, kernels
from ..network import Sequential

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..packing import Reader, Writer
    from .tutor import Tutor


class Model:
    """`net` is the network. `tutoring` has the arguments of a Tutor, but for its optimiser."""

    def __init__(self, batch_size: int, clip_norm: float, seed: int, dropout: float) -> None:
        self.tutoring: dict[str, Any] = {
            "batch_size": checks.whole("batch_size", batch_size, 1, 4096),
            "clip_norm": checks.positive("clip_norm", clip_norm, or_zero=True),
            "seed": checks.whole("seed", seed, 0, checks.LARGEST_SEED),
            "dropout": checks.positive("dropout", dropout, or_zero=True),
        }
        if dropout >= 1:
            raise ValueError(f"dropout must be under 1, not {dropout}")
        self.net: Sequential
        self._trainer: Tutor | None = None

    @property
    def metadata(self) -> "dict[str, Any]":
        return self.net.metadata

    @property
    def trainer(self) -> "Tutor":
        if self._trainer is None:
            self._trainer = self._tutor(dict(self.tutoring, optimizer=self.new_optimizer()))
        return self._trainer

    @property
    def has_trainer(self) -> bool:
        return self._trainer is not None

    def drop_trainer(self) -> None:
        """Frees it. The model plays as before, and any more training is a warm start."""
        self._trainer = None

    def new_optimizer(self) -> "Any":
        raise NotImplementedError

    def new_course(self, rows: int) -> "Any":
        raise NotImplementedError

    def note_training(self) -> None:
        """Records how it has been trained, and how well, in its metadata."""
        trainer, scores = self.trainer, {}
        for name, loss in (("loss", trainer.epoch_loss), ("validation", trainer.validation_loss)):
            if loss is not None and loss - loss == 0:  # JSON holds only finite numbers
                scores[name] = loss
        self.metadata["trained"] = {
            "optimizer": trainer.optimizer.NAME,
            "rate": trainer.optimizer.rate,
            "batch_size": trainer.batch_size,
            "seed": trainer.seed,
            "objective": "cross_entropy",
            "backend": kernels.active(),
            "steps": trainer.attempted,
            "scores": scores,
        }

    def pack_model(self, file: "Writer") -> "dict[str, Any]":
        header = {"network": self.net.pack(file)}
        return dict(header, trainer=self._trainer and self._trainer.pack_progress(file))

    def read_model(self, header: "dict[str, Any]", file: "Reader") -> None:
        file.fill(self.net.parameters)
        checks.all_finite("the weights", self.net.parameters)
        self.metadata.update(header["network"]["metadata"])
        if header["trainer"] is not None:
            from ..training import read_options

            self._trainer = self._tutor(
                dict(self.tutoring, **read_options(header["trainer"], file))
            )
            self._trainer.read_progress(header["trainer"], file)

    def _tutor(self, options: "dict[str, Any]") -> "Tutor":
        from .tutor import Tutor

        rows = checks.whole("batch_size", options["batch_size"], 1, 4096)
        return Tutor(self.net, self.new_course(rows), **options)
