# SGD, RMSProp and Adam over any array('f'). docs/optimisers.md has the formulas.

from array import array

from micropython import const

from . import checks, kernels
from .kernels import update as u
from .kernels.code import WHOLE, Code
from .kernels.on_demand import new_program
from .kernels.views import BATCH, Buffer, View
from .kernels.words import bound, copy, count_at, from_bits, zeros
from .moments import Moments, Rehearsal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .kernels.program import Program
    from .packing import Reader, Writer

MOST_KEYS = const(4096)
MOST_ELEMENTS = const(1_000_000)
_LONGEST_KEY = const(1024)
_LONGEST_WARMUP = const(1 << 24)  # a float32 counts exactly up to here
_LONGEST_ARRAY = const(1 << 28)

DOUBTFUL = const(3)  # how a run ends before an update that must be vetted
# With rates under 2^24, gradients under 2^30 and weights under 2^60, no rule can overflow.
_SAFE_RATE = const(150)
_SAFE_GRADIENT = const(156)
_SAFE_WEIGHT = const(186)

_KEEP = from_bits(0x3F666666)  # 0.9
_MIX = from_bits(0x3DCCCCCD)  # 0.1
_KEEP_SQUARE = from_bits(0x3F7FBE77)  # 0.999
_MIX_SQUARE = from_bits(0x3A83126F)  # 0.001


class Optimizer:
    """What the rules share: moments by key, decay, warm-up and the all-or-nothing update."""

    _code: Code
    KIND = "optimizer"
    NAME = ""
    MOMENTS = 0

    def __init__(self, rate: float, weight_decay: float = 0, warmup_steps: int = 0) -> None:
        self._rates = zeros("f", 2)  # for one call, and its own
        self.rate = rate
        self._weight_decay = checks.positive("weight_decay", weight_decay, or_zero=True)
        self._warmup_steps = checks.whole("warmup_steps", warmup_steps, 0, _LONGEST_WARMUP)
        self._keys: dict[str, Moments] = {}
        # A trainer or a mapper has moments of its own, which go when it does. Only its small
        # record is listed here.
        self._users: dict[str, array] = {}
        self._users_ever = 0
        self.era = 0  # counts the resets
        self._updating: tuple[Moments | None, Code] | None = None
        self._bound: array | None = None  # the record that its program was last given
        kernels.backend().rule(self.NAME)  # imported here, where the stack is shallow
        self._rehearsal = Rehearsal(self.NAME, self.MOMENTS, self._weight_decay > 0)

    @property
    def rate(self) -> float:
        return self._rates[1]

    @rate.setter
    def rate(self, value: float) -> None:
        self._rates[1] = checks.positive("rate", value)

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
        self.set_next_rate(rate)
        moments = self._keys.get(key) if isinstance(key, str) else None
        if moments:
            moments.check(key, weights, gradients)
            self.apply(moments)
        else:
            self._first_update(key, weights, gradients)

    def steps(self, key: str) -> int:
        """How many updates of this key have succeeded."""
        _check_key(key)
        record = self._keys[key].record if key in self._keys else self._users.get(key)
        return count_at(record, u.STEPS) if record else 0

    def summary(self) -> "dict[str, Any]":
        records = dict(self._users)
        records.update({key: moments.record for key, moments in self._keys.items()})
        keys = {
            key: {"length": record[u.WEIGHTS], "steps": self.steps(key)}
            for key, record in records.items()
        }
        return {"rule": self.NAME, "rate": self.rate, "keys": keys}

    def reset(self) -> None:
        self.era += 1
        self._keys.clear()
        for user in list(self._users):  # unlike clear(), so that catch_up need not allocate
            del self._users[user]

    def moments_for(
        self, user: str, length: int, decayed: int, loaded: Moments | None = None
    ) -> Moments:
        """Fresh moments for a trainer or a mapper to keep, or else the loaded ones, checked."""
        moments = loaded or Moments(length, decayed, self.MOMENTS)
        if (moments.length, len(moments.values)) != (length, length * self.MOMENTS):
            raise ValueError("the optimiser's state does not fit the network")
        self._users_ever += 1
        moments.user = user if self._users_ever == 1 else f"{user} {self._users_ever}"
        moments.era = self.era
        self._users[moments.user] = moments.record
        return moments

    def catch_up(self, moments: Moments) -> None:
        """Zeroes a user's moments if there has been a reset since they were last used."""
        if moments.era != self.era:
            moments.forget()
            self._users[moments.user] = moments.record
            moments.era = self.era

    def free_key(self, name: str) -> str:
        while name in self._keys:
            name += "'"
        return name

    def hand_over(self, key: str) -> Moments:
        return self._keys.pop(key)

    def rate_view(self, next_only: bool = False) -> View:
        """For a program: the optimiser's rate, or else the one that set_next_rate gives."""
        return View(Buffer("rates", self._rates), 0 if next_only else 1)

    def set_next_rate(self, rate: float | None) -> None:
        if rate is None:
            copy(self._rates, 0, self._rates, 1, 1)
        else:
            self._store_rate(rate)
            checks.all_finite("the rate", self._rates)

    def _store_rate(self, rate: float) -> None:
        try:
            self._rates[0] = rate
        except checks.NOT_NUMBERS:
            raise _not_a_rate(rate)

    def add_update(
        self,
        p: Program,
        weights: View,
        gradients: View,
        state: tuple[Buffer, Buffer],
        decayed: int,
        rate: View,
        clip_norm: float = 0,
    ) -> None:
        """Adds an update, given the moments' buffers. Before its mark "commit" nothing changes,
        and the run may end as DOUBTFUL; after it nothing fails. Clipping saves a scan."""
        record, moments = state
        settings = Buffer("settings", zeros("f", u.SETTINGS))
        known = bound(array("f", (1.01 * clip_norm,)), 1) if clip_norm else 255
        copy(settings.array, u.GRADIENT_BOUND, array("i", (known,)), 0, 1)
        constants = array("f", self._constants())
        copy(settings.array, u.CONSTANTS, constants, 0, len(constants))
        steps, decay = View(record, u.STEPS, 2), View(settings, u.DECAY)
        given, rate = rate, View(settings, u.RATE)
        p.copy(rate, given)
        if self._warmup_steps:
            pair, part = p.vector(2), p.vector()
            p.from_int(pair, steps)
            p.mul(pair, pair, p.constant((1, _LONGEST_WARMUP)))
            p.copy(part, 1)
            p.add(part, part, pair)
            p.minimum(part, part, self._warmup_steps)
            p.div(part, part, self._warmup_steps)
            p.mul(rate, rate, part)
        if self._weight_decay:
            p.mul(decay, rate, self._weight_decay)
            p.sub(decay, 1, decay)
        if self.MOMENTS == 2:
            _add_corrections(p, settings, record)
        p.limit(rate, _SAFE_RATE, DOUBTFUL)
        if self._weight_decay:
            p.limit(decay, _SAFE_RATE, DOUBTFUL)
        if known > _SAFE_GRADIENT:
            p.limit(gradients, _SAFE_GRADIENT, DOUBTFUL)
        p.limit(weights, _SAFE_WEIGHT, DOUBTFUL)

        p.mark("commit")
        if self._weight_decay and decayed:
            decaying = View(weights.buffer, 0, decayed)
            p.mul(decaying, decaying, decay)
        used = View(moments, 0, self.MOMENTS * weights.cols) if self.MOMENTS else steps
        p.update(self.NAME, weights, gradients, used, settings.whole())
        if self.MOMENTS == 2:
            p.copy(View(record, u.LAST_CORRECTIONS, 2), View(settings, u.CORRECTIONS, 2))
        p.increment(steps)

    def vet(self, code: Code, moments: Moments, weights: array, gradients: array) -> str:
        """After DOUBTFUL: why the update is refused, or else "" with `code` ready to advance."""
        moments.weights, moments.gradients = weights, gradients
        if self._rehearsal.passes(moments, code.array("settings")):
            code.seek("commit")
            return ""
        code.seek()
        return self._rehearsal.refusal

    def apply(self, moments: Moments) -> None:
        """One update of the arrays that `moments` has just checked, at the next rate."""
        code = self._code if moments.record is self._bound else self._program(moments)
        code.set_rows(moments.length)
        status = code.run(moments.weights, moments.gradients, moments.values)
        if status == DOUBTFUL:
            refusal = self.vet(code, moments, moments.weights, moments.gradients)
            if refusal:
                raise ValueError(refusal)
            code.advance(WHOLE, moments.weights, moments.gradients, moments.values)
        elif status:
            raise ValueError("the rate must be small enough to use as a float32")

    def _program(self, moments: Moments) -> Code:
        # One serves every key, except a trainer's, whose biases do not decay.
        owner = (
            moments if self._weight_decay and moments.record[u.DECAYED] < moments.length else None
        )
        if not self._updating or self._updating[0] is not owner:
            self._updating = owner, self._compile(moments, owner is not None)
        self._bound = None  # in case of Ctrl-C
        self._code = code = self._updating[1]
        code.bind("record", moments.record)
        self._bound = moments.record
        return code

    def _compile(self, moments: Moments, partly: bool) -> Code:
        weights, gradients = Buffer("weights", _LONGEST_ARRAY), Buffer("gradients", _LONGEST_ARRAY)
        state = Buffer("record", moments.record), Buffer("moments", 2 * _LONGEST_ARRAY)
        p = new_program(weights, gradients, state[1], most=_LONGEST_ARRAY)
        decayed = moments.record[u.DECAYED] if partly else BATCH
        rows = View(weights, 0, BATCH), View(gradients, 0, BATCH)
        self.add_update(p, rows[0], rows[1], state, decayed, self.rate_view(True))
        return p.compile()

    def _first_update(self, key: str, weights: array, gradients: array) -> None:
        checks.floats("weights", weights)
        moments = self._register(key, len(weights), len(weights))
        try:
            moments.check(key, weights, gradients)
            self.apply(moments)
        finally:
            if not moments.record[u.STEPS]:
                del self._keys[key]

    def _register(self, key: str, length: int, decayed: int) -> Moments:
        _check_key(key)
        if not length:
            raise ValueError("weights must not be empty")
        if len(self._keys) >= MOST_KEYS:
            raise ValueError(f"an optimiser holds at most {MOST_KEYS} keys")
        if length + sum(other.length for other in self._keys.values()) > MOST_ELEMENTS:
            raise ValueError(f"an optimiser holds at most {MOST_ELEMENTS} elements")
        moments = self._keys[key] = Moments(length, decayed, self.MOMENTS)
        return moments

    def _constants(self) -> tuple[float, ...]:
        return ()

    def _options(self) -> tuple[float, ...]:
        return self.rate, self._weight_decay

    def pack(self, file: "Writer", keys: "dict[str, Moments] | None" = None) -> "dict[str, Any]":
        """With its own keys, and any others that are given."""
        header, keys = self.pack_options(file), dict(keys or {})
        keys.update(self._keys)
        for key in sorted(keys):
            header["keys"].append((key, keys[key].length))
            file.arrays += [keys[key].record, keys[key].values]
        return header

    def pack_options(self, file: "Writer") -> "dict[str, Any]":
        file.arrays.append(array("f", self._options()))
        return {"rule": self.NAME, "warmup_steps": self._warmup_steps, "keys": []}

    @staticmethod
    def unpack(header: "dict[str, Any]", reader: "Reader") -> "Optimizer":
        rate, weight_decay = reader.floats(2)
        options = {"weight_decay": weight_decay, "warmup_steps": header["warmup_steps"]}
        if header["rule"] == RMSProp.NAME:
            options["max_rate"] = reader.floats(1)[0]
        made = _rule(header["rule"])(rate, **options)
        for key, length in header["keys"]:
            reader.expect(checks.whole("a key's length", length, 1, MOST_ELEMENTS) * made.MOMENTS)
            moments = made._register(key, length, length)
            reader.fill(moments.record)
            reader.fill(moments.values)
            moments.validate()
        return made


def _not_a_rate(rate: object) -> ValueError:
    return ValueError(f"rate must be a number, not {rate!r}")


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

    @property
    def max_rate(self) -> float:
        return self._max_rate

    def _constants(self) -> tuple[float, ...]:
        return -10, 10, 0, self._max_rate, _KEEP, _MIX, from_bits(0x358637BD)  # 1e-6

    def _options(self) -> tuple[float, ...]:
        return super()._options() + (self._max_rate,)


class Adam(Optimizer):
    NAME = "adam"
    MOMENTS = 2

    def _constants(self) -> tuple[float, ...]:
        return _KEEP_SQUARE, _MIX_SQUARE, 0, 0, _KEEP, _MIX, from_bits(0x322BCC77)  # 1e-8


def _add_corrections(p: Program, settings: Buffer, record: Buffer) -> None:
    # Adam's 1 - 0.9^t is the first moment of a gradient that is always 1, so it needs no power.
    rate, root = View(settings, u.RATE), View(settings, u.SECOND)
    both = View(settings, u.CORRECTIONS, 2)
    p.mul(both, View(record, u.LAST_CORRECTIONS, 2), p.constant((_KEEP, _KEEP_SQUARE)))
    p.add(both, both, p.constant((_MIX, _MIX_SQUARE)))
    p.div(rate, rate, both.columns(0))
    p.sqrt(root, both.columns(1))
    p.div(root, 1, root)


def optimizer(name: str, rate: float, **options: "Any") -> Optimizer:
    return _rule(name)(rate, **options)


def _rule(name: str) -> "type[Optimizer]":
    for rule in (SGD, RMSProp, Adam):
        if name == rule.NAME:
            return rule
    raise ValueError(f"unknown optimiser {name!r}: use sgd, rmsprop or adam")
