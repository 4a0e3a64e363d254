# SGD, RMSProp and Adam over any array('f'). docs/optimisers.md has the formulas.

from array import array

from micropython import const

from . import checks, kernels
from .history import History, rehearse, validate
from .kernels import update as u
from .kernels.program import BATCH, Program, View
from .kernels.words import copy, count_at, from_bits, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .storage import Reader

MOST_KEYS = const(4096)
MOST_ELEMENTS = const(1_000_000)
_LONGEST_KEY = const(1024)
_LONGEST_WARMUP = const(1 << 24)  # a float32 counts exactly up to here

_KEEP = from_bits(0x3F666666)  # 0.9
_MIX = from_bits(0x3DCCCCCD)  # 0.1
_KEEP_SQUARE = from_bits(0x3F7FBE77)  # 0.999
_MIX_SQUARE = from_bits(0x3A83126F)  # 0.001
_NOTHING = array("i", (0,))
_word = array("f", (0,))


class Optimizer:
    """What the rules share: keyed histories, decay, warm-up and the all-or-nothing update."""

    KIND = "optimizer"
    NAME = ""
    MOMENTS = 0

    def __init__(self, rate: float, weight_decay: float = 0, warmup_steps: int = 0) -> None:
        self.rate = rate
        self._weight_decay = checks.positive("weight_decay", weight_decay, or_zero=True)
        self._warmup_steps = checks.whole("warmup_steps", warmup_steps, 0, _LONGEST_WARMUP)
        self._histories: dict[str, History] = {}
        self._settings = zeros("f", u.SETTINGS)
        copy(self._settings, u.WARMUP, array("i", (warmup_steps,)), 0, 1)
        prepare = decay = _NOTHING
        if weight_decay or warmup_steps or self.MOMENTS == 2:
            prepare = self._preparation().finish()[0]
        if weight_decay:
            p, weights = Program(), View(1, 0, 1, BATCH)
            p.mul(weights, weights, View(0, u.DECAY))
            decay = p.finish()[0]
        backend, rule = kernels.backend(), kernels.rule(self.NAME)
        self._kit = self._settings, rule, backend.bound, backend.run, prepare, decay

    @property
    def rate(self) -> float:
        return self._rate

    @rate.setter
    def rate(self, value: float) -> None:
        self._rate = checks.positive("rate", value)

    @property
    def weight_decay(self) -> float:
        return self._weight_decay

    @property
    def warmup_steps(self) -> int:
        return self._warmup_steps

    def update(
        self, key: str, weights: array, gradients: array, rate: float | None = None
    ) -> None:
        """Updates `weights` in place, or raises ValueError and changes nothing."""
        history = self._histories.get(key) if isinstance(key, str) else None
        if history:
            history.check(key, weights, gradients)
            self._apply_or_raise(history, weights, gradients, rate)
            return
        checks.floats("weights", weights)
        history = self._register(key, len(weights), len(weights))
        try:
            history.check(key, weights, gradients)
            self._apply_or_raise(history, weights, gradients, rate)
        finally:
            if not history.record[u.STEPS]:
                del self._histories[key]

    def steps(self, key: str) -> int:
        """How many updates of this key have succeeded."""
        _check_key(key)
        return count_at(self._histories[key].record, u.STEPS) if key in self._histories else 0

    def summary(self) -> "dict[str, Any]":
        keys = {
            key: {"length": history.length, "steps": self.steps(key)}
            for key, history in self._histories.items()
        }
        return {"rule": self.NAME, "rate": self._rate, "keys": keys}

    def reset(self) -> None:
        # A trainer or a mapper keeps its history, and lists it again. Unlike clear(), del leaves
        # the table in place, so that they can do so without allocating.
        for key, history in list(self._histories.items()):
            u.forget(history.record, history.moments, len(history.moments))
            del self._histories[key]

    def _register(self, key: str, length: int, decayed: int) -> History:
        _check_key(key)
        if not length:
            raise ValueError("weights must not be empty")
        if len(self._histories) >= MOST_KEYS:
            raise ValueError(f"an optimiser holds at most {MOST_KEYS} keys")
        if length + sum(other.length for other in self._histories.values()) > MOST_ELEMENTS:
            raise ValueError(f"an optimiser holds at most {MOST_ELEMENTS} elements")
        history = self._histories[key] = History(length, decayed, self.MOMENTS)
        return history

    def _drop(self, key: str, history: History) -> None:
        if self._histories.get(key) is history:  # after a reset, the key may be another's
            del self._histories[key]

    def _set_rate(self, rate: float | None) -> None:
        try:
            self._settings[u.RATE] = self._rate if rate is None else rate
        except (TypeError, OverflowError):
            raise ValueError(f"rate must be a number, not {rate!r}")

    def _check_rate(self, rate: float) -> None:
        self._set_rate(rate)
        copy(_word, 0, self._settings, u.RATE, 1)
        checks.all_finite("the rate", _word)

    def _apply_or_raise(
        self, history: History, weights: array, gradients: array, rate: float | None
    ) -> None:
        self._set_rate(rate)
        refusal = self._apply(history, weights, gradients, _NOTHING, _NOTHING, 0)
        if refusal:
            raise ValueError(refusal)

    def _apply(
        self,
        history: History,
        weights: array,
        gradients: array,
        ledger: array,
        pending: array,
        ledger_size: int,
        rehearsed: int = 0,
    ) -> str:
        """One update at the rate last set. Gives why it was refused, or an empty string."""
        settings, rule, bound, run, prepare, decay = self._kit
        verdict = u.update(
            settings,
            history.record,
            weights,
            gradients,
            history.moments,
            rule,
            bound,
            run,
            prepare,
            decay,
            0,
            rehearsed,
            ledger,
            pending,
            ledger_size,
        )
        if not verdict:
            return ""
        if verdict == u.BAD_RATE:
            return "the rate must be finite as a float32, and small enough to use"
        return rehearse(self, history, weights, gradients) or self._apply(
            history, weights, gradients, ledger, pending, ledger_size, 1
        )

    def _set_constants(self, *values: float) -> None:
        copy(self._settings, u.CONSTANTS, array("f", values), 0, len(values))

    def _preparation(self) -> Program:
        # The few scalars of one update, worked out in `settings`.
        p = Program()
        rate, decay, part = View(0, u.RATE), View(0, u.DECAY), p.own.vector()
        if self._warmup_steps:
            p.from_int(part, View(0, u.WARMED))
            p.div(part, part, self._warmup_steps)
            p.mul(rate, rate, part)
        if self._weight_decay:
            p.mul(decay, rate, self._weight_decay)
            p.sub(decay, 1, decay)
        return p

    def _options(self) -> tuple[float, ...]:
        return self._rate, self._weight_decay

    def _pack(self) -> "tuple[dict[str, Any], list[array]]":
        keys, arrays = [], [array("f", self._options())]
        for key in sorted(self._histories):
            history = self._histories[key]
            keys.append((key, history.length))
            arrays += [history.record, history.moments]
        return {"rule": self.NAME, "warmup_steps": self._warmup_steps, "keys": keys}, arrays

    @staticmethod
    def _unpack(header: "dict[str, Any]", reader: "Reader") -> "Optimizer":
        rate, weight_decay = reader.floats(2)
        options = {"weight_decay": weight_decay, "warmup_steps": header["warmup_steps"]}
        if header["rule"] == RMSProp.NAME:
            options["max_rate"] = reader.floats(1)[0]
        made = optimizer(header["rule"], rate, **options)
        for key, length in header["keys"]:
            reader.expect(checks.whole("a key's length", length, 1, MOST_ELEMENTS) * made.MOMENTS)
            history = made._register(key, length, length)
            reader.fill(history.record)
            reader.fill(history.moments)
            validate(length, history.record, history.moments)
        return made


def _check_key(key: "Any") -> None:
    if not isinstance(key, str) or not 1 <= len(key.encode()) <= _LONGEST_KEY or "\0" in key:
        raise ValueError(f"a key must be text of 1 to {_LONGEST_KEY} UTF-8 bytes, without NUL")


class SGD(Optimizer):
    NAME = "sgd"


class RMSProp(Optimizer):
    NAME = "rmsprop"
    MOMENTS = 1

    def __init__(
        self, rate: float, weight_decay: float = 0, warmup_steps: int = 0, max_rate: float = 1
    ) -> None:
        self._max_rate = checks.positive("max_rate", max_rate)
        super().__init__(rate, weight_decay, warmup_steps)
        self._set_constants(-10, 10, 0, max_rate, _KEEP, _MIX, from_bits(0x358637BD))  # 1e-6

    @property
    def max_rate(self) -> float:
        return self._max_rate

    def _options(self) -> tuple[float, ...]:
        return super()._options() + (self._max_rate,)


class Adam(Optimizer):
    NAME = "adam"
    MOMENTS = 2

    def __init__(self, rate: float, weight_decay: float = 0, warmup_steps: int = 0) -> None:
        super().__init__(rate, weight_decay, warmup_steps)
        epsilon = from_bits(0x322BCC77)  # 1e-8
        self._set_constants(_KEEP_SQUARE, _MIX_SQUARE, 0, 0, _KEEP, _MIX, epsilon)

    def _preparation(self) -> Program:
        # 1 - 0.9^t is the first moment of a gradient that is always 1, so it needs no power.
        p = super()._preparation()
        rate, root, both = View(0, u.RATE), View(0, u.SECOND), View(0, u.CORRECTIONS, 2)
        p.mul(both, both, p.constant((_KEEP, _KEEP_SQUARE)))
        p.add(both, both, p.constant((_MIX, _MIX_SQUARE)))
        p.div(rate, rate, both.columns(0))
        p.sqrt(root, both.columns(1))
        p.div(root, 1, root)
        return p


def optimizer(name: str, rate: float, **options: "Any") -> Optimizer:
    for rule in (SGD, RMSProp, Adam):
        if name == rule.NAME:
            return rule(rate, **options)
    raise ValueError(f"unknown optimiser {name!r}: use sgd, rmsprop or adam")
