# Learns which token comes next, and makes new sequences.

import math
from array import array

from micropython import const

from .. import checks
from ..kernels.losses import softmax
from ..kernels.on_demand import new_program
from ..kernels.views import Buffer
from ..kernels.words import copy, zeros
from ..network import Sequential
from ..optimisers import Adam, Optimizer
from ..stack import Passes, Stack
from .convolution import Conv1D
from .embedding import Embedding, TiedOutput
from .model import Model
from .recurrence import GRU
from .sampler import Sampler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

    from ..packing import Reader, Writer
    from .shelf import Shelf

# Raise it with any change to the bits that training gives: a checkpoint goes on only in its own.
ARITHMETIC = const(1)
MOST_TOKENS = const(4096)
HOTTEST = const(100)
_LONGEST = const(1 << 24)  # of a warm-up or a decay, in steps
_CERTAIN = const(1 << 24)  # a probability of 1, as an int
_COLDEST = 0.001
_TOKENS, _NUMBERS = (int, str), (int, float)
_WHOLE_OPTIONS = ("size", "units", "tied", "run", "warmup_steps", "decay_steps")
_FLOAT_OPTIONS = ("rate", "weight_decay", "clip_norm", "dropout")


class Generator(Model):
    """An embedding of `size`, a GRU of `units`, and an output that may be `tied` to the embedding.
    It learns from `batch_size` runs of `run` tokens a step."""

    KIND = "generator"

    def __init__(
        self,
        tokens: "Sequence[int | str]",
        rate: float | None = None,
        seed: int = 1,
        size: int = 12,
        units: int = 24,
        tied: bool = True,
        run: int = 16,
        batch_size: int = 4,
        clip_norm: float = 1,
        weight_decay: float = 0,
        warmup_steps: int = 0,
        decay_steps: int = 0,
        dropout: float = 0,
    ) -> None:
        super().__init__(batch_size, clip_norm, seed, dropout)
        if rate is None:
            raise ValueError("a generator's rate must be given, such as rate=0.01")
        layers = _layers(tokens, size, units, tied)
        self._tokens = tuple(tokens)
        self._numbers = {token: number for number, token in enumerate(tokens)}
        self._options: dict[str, Any] = {
            "rate": checks.positive("rate", rate),
            "size": size,
            "units": units,
            "tied": tied,
            "run": checks.whole("run", run, 1, 1024),
            "weight_decay": checks.positive("weight_decay", weight_decay, or_zero=True),
            "warmup_steps": checks.whole("warmup_steps", warmup_steps, 0, _LONGEST),
            "decay_steps": checks.whole("decay_steps", decay_steps, 0, _LONGEST),
        }
        self._arithmetic = ARITHMETIC  # of its last training, and that one's rate:
        self._last_rate = self._options["rate"]
        self.net = Sequential(1, layers, seed)
        self._made = made = Sampler(self.net.parameters, len(tokens), seed)
        self._key, self._chances = made.key, zeros("f", len(tokens))

    @property
    def sampler(self) -> Sampler:
        """Its programs are laid out at the first use, as training alone has no need of them."""
        made = self._made
        if not hasattr(made, "sharing"):
            made.stepping = self._compile_stepping()
            made.restart()
            made.sharing = self._compile_sharing()
        return made

    @property
    def tokens(self) -> "tuple[int | str, ...]":
        return self._tokens

    @property
    def options(self) -> "dict[str, Any]":
        """The constructor's, as they now stand."""
        options = dict(self._options, **self.tutoring)
        if self.has_trainer:
            options["rate"] = self.trainer.optimizer.rate
        return options

    def number_of(self, token: "Any") -> int:
        if not isinstance(token, _TOKENS) or token not in self._numbers:
            raise _unknown(token)
        return self._numbers[token]

    def shelf(self, sequences: "Any" = (), path: "Any" = None) -> "Shelf":
        """The sequences as `fit` takes them: on the heap, or added to the file at `path`."""
        from .runs import shelve, width_of
        from .shelf import Shelf

        run = self._options["run"]
        made = Shelf(width_of(run), path)
        try:
            if isinstance(sequences, str):
                raise TypeError
            shelve(made, sequences, self.number_of, len(self._tokens), run)
        except (TypeError, ValueError) as error:
            made.close()
            if isinstance(error, ValueError):
                raise
            raise ValueError("sequences must be a list of sequences of tokens")
        return made

    def fit(
        self,
        sequences: "Any",
        steps: int = 2000,
        validation: "Any" = None,
        resume: "Any" = False,
        **options: "Any",
    ) -> float:
        """`steps` more, with Trainer.fit's options. `resume` is True, or a loaded generator to go
        on from. Either refuses data, tokens or options other than it was trained with."""
        data = self._shelved(sequences)
        validation = None if validation is None else self._shelved(validation)
        if resume:
            self.check_resume(self if resume is True else resume, data)
        trainer = self.trainer
        options = dict({"epochs": 0x3FFFFFFF}, validation=validation, **options)
        checks.whole("steps", steps, 0, 0x3FFFFFFF)
        trainer.fit(data, steps=0, **options)  # only to check them
        if resume and resume is not True and resume is not self:
            trainer.state.restore(resume.trainer.state)
        self._arithmetic, self._last_rate = ARITHMETIC, trainer.optimizer.rate
        try:
            return trainer.fit(data, steps=steps, **options)
        finally:
            self.note_training()
            self.restart()

    def check_resume(self, checkpoint: "Generator", data: "Shelf") -> None:
        if not isinstance(checkpoint, Generator):
            raise ValueError("resume must be True, False or a loaded generator")
        if checkpoint._arithmetic != ARITHMETIC:
            raise ValueError(
                f"cannot resume: it was trained with version {checkpoint._arithmetic} of the "
                f"arithmetic, and this is version {ARITHMETIC}"
            )
        if not checkpoint.has_trainer and "trained" in checkpoint.metadata:
            raise ValueError("cannot resume: its trainer has been dropped")
        if checkpoint.tokens != self._tokens:
            raise ValueError("cannot resume: the tokens have changed")
        before, now = dict(checkpoint.options, rate=checkpoint._last_rate), self.options
        for name in sorted(now):
            if before[name] != now[name]:
                raise ValueError(
                    f"cannot resume: the option {name} has changed, from "
                    f"{_shown(before[name])} to {_shown(now[name])}"
                )
        if not checkpoint.trainer.last_saw(data):
            raise ValueError("cannot resume: the data has changed")

    def restart(self, seed: int | None = None) -> array:
        """Begins a new sequence, and gives its first token's probabilities. With a seed, sampling
        starts afresh too."""
        if seed is not None:
            self._key[0], self._key[1] = checks.whole("seed", seed, 0, checks.LARGEST_SEED), 0
        self.sampler.restart()
        return self._next()

    def feed(self, token: "int | str") -> array:
        """The next token's probabilities, in the order of `tokens`, in an array that is reused."""
        self.sampler.feed(self.number_of(token))
        return self._next()

    def sample(self, temperature: float = 1.0) -> "Any":
        """Draws a next token, and does not feed it. At a temperature of 0 it is the likeliest."""
        if not isinstance(temperature, _NUMBERS) or not 0 <= temperature <= HOTTEST:
            raise _bad_temperature(temperature)
        return self._tokens[self.sampler.draw(temperature, 1)]

    def generate(self, count: int, temperature: float = 1.0) -> "list[Any]":
        """Goes on from what it has been fed, for `count` tokens."""
        made = []
        for _ in range(checks.whole("count", count, 0, 0x3FFFFFFF)):
            made.append(self.sample(temperature))
            self.feed(made[-1])
        return made

    def bits(self, sequences: "Any") -> float:
        """The mean surprise at a token, from the second of each sequence on. It restarts."""
        total = count = 0.0
        for sequence in sequences:
            chances = None
            self.restart()
            for token in sequence:
                if chances is not None:
                    total -= math.log(chances[self.number_of(token)], 2)
                    count += 1
                chances = self.feed(token)
        self.restart()
        if not count:
            raise ValueError("there is no sequence of two tokens or more to score")
        return total / count

    def new_optimizer(self) -> Optimizer:
        options = self._options
        return Adam(options["rate"], options["weight_decay"], options["warmup_steps"])

    def new_course(self, rows: int) -> "Any":
        from .runs import Runs

        options = self._options
        return Runs(Stack(options["run"], self.net.layers), rows, options["decay_steps"])

    def pack(self, file: "Writer") -> "dict[str, Any]":
        options = dict(self.options, rate=self._last_rate)
        file.arrays += [array("f", [options[name] for name in _FLOAT_OPTIONS]), self._key]
        header = self.pack_model(file)
        header.update({name: options[name] for name in _WHOLE_OPTIONS + ("batch_size", "seed")})
        return dict(header, tokens=self._tokens, arithmetic=self._arithmetic)

    @staticmethod
    def unpack(header: "dict[str, Any]", file: "Reader") -> "Generator":
        options = {name: header[name] for name in _WHOLE_OPTIONS + ("batch_size", "seed")}
        layers = _layers(header["tokens"], header["size"], header["units"], header["tied"])
        file.expect(Stack(1, layers).size)
        options.update(dict(zip(_FLOAT_OPTIONS, file.floats(len(_FLOAT_OPTIONS)))))
        made = Generator(header["tokens"], **options)
        made._arithmetic = checks.whole("arithmetic", header["arithmetic"], 1, 0x3FFFFFFF)
        file.fill(made._key)
        for word in made._key:
            checks.whole("the sampler's state", word, 0, checks.LARGEST_SEED)
        made.read_model(header, file)
        return made

    def _shelved(self, sequences: "Any") -> "Shelf":
        return sequences if hasattr(sequences, "tally") else self.shelf(sequences)

    def _next(self) -> array:
        """A copy, as a caller may resize what it is given."""
        if len(self._chances) != len(self._tokens):
            self._chances = zeros("f", len(self._tokens))
        copy(self._chances, 0, self.sampler.chances(), 0, len(self._tokens))
        return self._chances

    def _compile_stepping(self) -> "Any":
        parameters, token = Buffer("parameters", self.net.stack.size), Buffer("token", 1)
        p, logits = new_program(parameters, token), Buffer("logits", self._made.logits).whole()
        Passes(p, self.net.stack, parameters, token.whole(), logits, carries=True)
        return p.compile()

    def _compile_sharing(self) -> "Any":
        made = self._made
        logits = Buffer("logits", made.logits).whole()
        shares = Buffer("shares", made.shares).whole()
        chances, heat = Buffer("chances", logits.cols).whole(), Buffer("heat", made.heat)
        p = new_program(chances.buffer)
        temperature = p.vector()
        p.div(temperature, heat.take(), heat.take())
        p.maximum(temperature, temperature, _COLDEST)
        p.div(chances, logits, temperature)
        softmax(p, chances, chances, chances)
        p.mul(shares, chances, _CERTAIN)
        p.to_int(shares, shares)
        return p.compile()


def _layers(tokens: "Any", size: int, units: int, tied: bool) -> "list[Any]":
    if not isinstance(tokens, (tuple, list)) or not 2 <= len(tokens) <= MOST_TOKENS:
        raise ValueError(f"tokens must list from 2 to {MOST_TOKENS} ints or strings")
    for token in tokens:
        if type(token) not in _TOKENS:
            raise ValueError(f"a token must be an int or a string, not {token!r}")
    if len(set(tokens)) != len(tokens):
        raise ValueError("the tokens must differ")
    if not isinstance(tied, bool):
        raise ValueError(f"tied must be True or False, not {tied!r}")
    count = len(tokens)  # and the embedding has one more, which marks a sequence's start
    last = [Conv1D(size, 1), TiedOutput(count)] if tied else [Conv1D(count, 1)]
    return [Embedding(count + 1, size), GRU(units, True)] + last


def _shown(option: "Any") -> str:
    return f"{option:g}" if isinstance(option, float) else str(option)


def _unknown(token: "Any") -> ValueError:
    return ValueError(f"unknown token {token!r}: it is not one of the generator's tokens")


def _bad_temperature(temperature: "Any") -> ValueError:
    return ValueError(f"temperature must be from 0 to {HOTTEST}, not {temperature!r}")
