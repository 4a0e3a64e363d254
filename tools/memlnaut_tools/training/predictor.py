"""Any kind of model, as a function of rows of inputs."""

from dataclasses import replace
from typing import Any

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.matching import Signature


class Predictor:
    def __init__(self, model: Any, name: str = "the model") -> None:
        if model.KIND == "optimizer":
            raise CommandError(f"{name} is an optimiser's state, with no network to predict")
        self._model = model = model.net if model.KIND == "trainer" else model
        self._name = name
        self._padding = model.metadata.get("padding") if model.KIND == "network" else None
        if model.KIND == "mapper":
            signature = Signature.of(model.metadata, model.inputs, model.outputs)
        else:
            classes = model.classes if model.KIND == "classifier" else ()
            shape = model.net.shape if classes else model.shape
            signature = Signature.of(model.metadata, shape[0], shape[-1], classes)
        self.signature = replace(
            signature,
            takes_fewer=isinstance(self._padding, float),
            is_bounded=model.KIND == "mapper",
        )

    def predict(self, inputs: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """A row of outputs or probabilities for each row, and a classifier's labels."""
        # The C++ firmware shares a constant among the inputs that the player does not use.
        unused = len(self.signature.inputs) - inputs.shape[1]
        padding = [self._padding / unused] * unused if unused and self._padding is not None else []
        outputs, labels = np.empty((len(inputs), len(self.signature.outputs))), []
        for index, row in enumerate(inputs):
            try:
                answer = self._model.predict(row.tolist() + padding)
                if self.signature.has_classes:
                    label, answer = answer
                    labels.append(label)
                outputs[index] = answer
                if not np.isfinite(outputs[index]).all():
                    raise ValueError("these inputs are so large that the network overflows")
            except ValueError as error:
                place = f", example {index + 1}" * (len(inputs) > 1)
                raise CommandError(f"{self._name}{place}: {error}") from error
        return outputs, labels
