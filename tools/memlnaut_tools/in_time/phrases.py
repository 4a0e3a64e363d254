"""Training and scoring a generator."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memlnaut_tools.audience import say
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.tunes import Tunes, read_tunes
from memlnaut_tools.in_time.job import Job, read_checkpoint, recipe_for
from memlnaut_tools.shim import library
from memlnaut_tools.wording import counted

KIND = "generator"
# The usual steps show it each token about a dozen times, within these.
FEWEST_STEPS, MOST_STEPS, _TOKENS_A_STEP = 400, 4000, 5
_SCORED_TOKENS = 30_000  # of the training tunes, as all of a large set would take minutes
_USUAL = {
    "model": "generator",
    "hidden": [24],
    "optimizer": "adam",
    "rate": 0.01,
    "batch_size": 4,
    "weight_decay": 0.1,
    "warmup_steps": 50,
    "decay_steps": None,
    "validation": 0.0,
    "seed": 1,
}


class PhraseJob(Job):
    def __init__(
        self,
        paths: Sequence[Path],
        tests: Sequence[Path],
        given: dict[str, Any],
        checkpoint: Path | None,
    ) -> None:
        before = read_checkpoint(checkpoint, KIND, list(_USUAL))
        self.recipe = recipe = recipe_for("a generator", _USUAL, given, before, checkpoint)
        tunes = read_tunes(paths)
        self._parts = _hold_out(tunes, recipe["validation"], recipe["seed"])
        usual = min(max(sum(map(len, self._parts[0])) // _TOKENS_A_STEP, FEWEST_STEPS), MOST_STEPS)
        if recipe["decay_steps"] is None:
            # It does not follow --steps, so that stopping and resuming changes nothing.
            recipe["decay_steps"] = usual
        self.model = fresh = _fresh(tunes, recipe)
        shelf = self.shelve(self._parts, fresh.shelf)
        if before:
            try:
                fresh.check_resume(before, shelf)
            except ValueError as error:
                reason = str(error).removeprefix("cannot resume: ")
                raise CommandError(
                    f"Cannot resume {checkpoint}: {reason}. Leave out --resume to train afresh."
                ) from None
            self.model = before
        self.set_limits(given, usual)
        self.record = {}
        self._test = read_tunes(tests) if tests else None
        if self._test:
            self._test.check_known(fresh.tokens)
        self.notes = tunes.notes + (self._test.notes if self._test else ())

    def describe(self) -> str:
        learnt, *held = self._parts
        held_out = f" ({len(held[0])} more held out)" if held else ""
        return (
            f"Training a generator of {self.model.net.weight_count():,} weights on "
            f"{counted(len(learnt), 'tune')}{held_out}: {sum(map(len, learnt)):,} tokens, of "
            f"{len(self.model.tokens)} kinds, with adam at {self.recipe['rate']:g}"
        )

    def report(self, model: Any) -> list[str]:
        sets = dict(zip(("training", "held-out"), self._parts, strict=False))
        if (count := sum(map(len, sets["training"]))) > _SCORED_TOKENS:
            share = _SCORED_TOKENS / count
            sets["training"] = [tune[: 2 + int(share * len(tune))] for tune in sets["training"]]
        if self._test:
            sets["test"] = self._test.sequences
        for name, sequences in sets.items():
            model.metadata["trained"]["scores"][f"{name} bits"] = print_bits(
                model, name, sequences
            )
        if len(sets) == 1:
            say("That flatters it. --validation 0.2 scores it on tunes that it has not seen.")
        return []


def print_bits(model: Any, name: str, sequences: list[list[Any]]) -> float:
    count = sum(len(sequence) - 1 for sequence in sequences)
    if not count:
        raise CommandError(
            f"None of the {name} tunes has two tokens, so there is nothing to score."
        )
    bits = float(model.bits(sequences))
    say(f"On the {name} tunes: {bits:.3f} bits a token, over {counted(count, 'token')}")
    return bits


def _hold_out(tunes: Tunes, share: float, seed: int) -> list[list[list[Any]]]:
    if max(map(len, tunes.sequences)) < 2:
        raise CommandError(
            f"{tunes.places[0]}: every sequence is one token. Put a whole tune on each line."
        )
    if not share:
        return [tunes.sequences]
    draw = random.Random(seed).random  # the same in every version of Python
    order = sorted(range(len(tunes)), key=lambda _: draw())
    held = set(
        [n for n in order if tunes.sequences[n][1:]][
            : min(round(share * len(tunes)), len(tunes) - 1)
        ]
    )
    if not held:
        raise CommandError(
            f"--validation {share:g} of {counted(len(tunes), 'tune')} holds none out: raise it or "
            "drop it."
        )
    return [[s for n, s in enumerate(tunes.sequences) if (n in held) == side] for side in (0, 1)]


def _fresh(tunes: Tunes, recipe: dict[str, Any]) -> Any:
    if recipe["optimizer"] != "adam":
        raise CommandError("A generator is trained by adam only.")
    if len(recipe["hidden"]) != 1:
        raise CommandError("A generator has one hidden layer, as in --hidden 24.")
    if len(tunes.tokens) < 2:
        raise CommandError(f"Every token is {tunes.tokens[0]!r}: a generator needs two kinds.")
    names = "rate", "seed", "batch_size", "weight_decay", "warmup_steps", "decay_steps"
    options = {name: recipe[name] for name in names}
    try:
        return library().Generator(tunes.tokens, units=recipe["hidden"][0], **options)
    except ValueError as error:
        raise CommandError(f"Cannot build the network: {error}.") from None
