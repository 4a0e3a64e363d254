# A row of learnt values for each token, and an output that scores the tokens by the same rows.

from .. import checks
from ..kernels.loops import Loop
from ..kernels.views import View
from ..layers import Layer, Wiring
from .frames import (
    LARGEST,
    add_product,
    add_rows,
    begin_sum,
    each_frame,
    frames_and_channels,
    matrix,
    one_hot,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..kernels.program import Program


class Embedding(Layer):
    """Each input is a token's number. Its table counts among the biases, as it does not decay."""

    NAME = "embedding"

    def __init__(self, tokens: int, size: int) -> None:
        self.tokens = checks.whole("tokens", tokens, 1, LARGEST)
        self.size = checks.whole("size", size, 1, LARGEST)

    def options(self) -> "dict[str, Any]":
        return {"tokens": self.tokens, "size": self.size}

    def measure(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int, int]:
        if shape[1:] not in ((), (1,)):
            raise ValueError(f"Embedding takes one token a frame, not the shape {shape}")
        return (shape[0], self.size), 0, self.tokens * self.size

    def spreads(self, shape: tuple[int, ...]) -> tuple[float, float]:
        return 0, 1

    def window(self, frames: int) -> tuple[int, int]:
        return 1, 1

    def check_input(self, values: "Any") -> None:
        for value in values:
            if value != int(value) or not 0 <= value < self.tokens:
                raise ValueError(
                    f"there is no token {value:g}: they are numbered from 0 to {self.tokens - 1}"
                )

    def forward(self, p: "Program", w: Wiring) -> None:
        if w.first[1] is not w:
            raise ValueError("an Embedding must be the first layer")
        numbers = each_frame(w.x, 1)
        picks, fraction = p.matrix(numbers.rows, 1), p.spare(0, numbers)
        p.to_int(picks, numbers)
        p.from_int(fraction, picks)
        p.sub(fraction, fraction, numbers)
        p.limit(fraction, 0)
        p.gather(each_frame(w.y, self.size), self.table(w.biases), picks)

    def backward(self, p: "Program", w: Wiring) -> None:
        begin_sum(p, w.bias_gradients)
        chosen = p.matrix(w.x.rows, self.tokens)
        with Loop(p, w.shape[0]) as loop:
            one_hot(p, chosen, loop.slide(w.x.columns(0), 1))
            error = loop.slide(w.error.columns(0, self.size), self.size)
            add_product(p, self.table(w.bias_gradients), chosen.transposed(), error)

    def table(self, row: View) -> View:
        return matrix(row, self.tokens, self.size)


class TiedOutput(Layer):
    """Logits for each frame: its product with each of the Embedding's first `tokens` rows, and a
    bias of its own."""

    NAME = "tied_output"

    def __init__(self, tokens: int) -> None:
        self.tokens = checks.whole("tokens", tokens, 1, LARGEST)

    def options(self) -> "dict[str, Any]":
        return {"tokens": self.tokens}

    def measure(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int, int]:
        if len(shape) != 1:
            frames_and_channels("TiedOutput", shape)
        return shape[:-1] + (self.tokens,), 0, self.tokens

    def window(self, frames: int) -> tuple[int, int]:
        return 1, 1

    def forward(self, p: "Program", w: Wiring) -> None:
        (embedding, shared), size = w.first, w.shape[-1]
        if not isinstance(embedding, Embedding):
            raise ValueError("a TiedOutput needs an Embedding as the first layer")
        if size != embedding.size or self.tokens > embedding.tokens:
            raise ValueError(
                f"a TiedOutput of {self.tokens} tokens on {size} channels does not fit an "
                f"Embedding of {embedding.tokens} tokens by {embedding.size}"
            )
        table = matrix(shared.biases, self.tokens, size)
        p.product(
            each_frame(w.y, self.tokens), each_frame(w.x, size), table.transposed(), w.biases
        )

    def backward(self, p: "Program", w: Wiring) -> None:
        shared, size, errors = w.first[1], w.shape[-1], each_frame(w.error, self.tokens)
        begin_sum(p, shared.bias_gradients)
        begin_sum(p, w.bias_gradients)
        sums = matrix(shared.bias_gradients, self.tokens, size)
        add_product(p, sums, errors.transposed(), each_frame(w.x, size))
        add_rows(p, w.bias_gradients, errors)
        if w.x_error:
            table = matrix(shared.biases, self.tokens, size)
            p.product(each_frame(w.x_error, size), errors, table)
