"""What training a model in time needs, whichever its family."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.training.recipe import RECORD
from memlnaut_tools.wording import counted

LIMITS = ("steps", "epochs", "patience", "min_error")


class Job:
    """`recipe` has every option, by its name. `shelves` are the files of the examples to learn
    from, and of any that are held out, whose rows have `width` words."""

    model: Any
    recipe: dict[str, Any]
    shelves: list[bytes]
    width: int
    epoch_steps: int
    notes: tuple[str, ...] = ()
    record: dict[str, Any]  # for the model's metadata, beside the recipe

    def describe(self) -> str:
        raise NotImplementedError

    def report(self, model: Any) -> list[str]:
        """Prints its scores, and gives what is wrong with it, if anything."""
        raise NotImplementedError

    def complete(self, model: Any) -> None:
        """Gives a model from the board whatever it had no need of there."""
        model.metadata[RECORD] = self.record | {"recipe": self.recipe}

    def shelve(self, parts: Sequence[Any], fill: Callable[[Any, Path], Any]) -> Any:
        """Gives the first shelf, which can then only be counted."""
        shelves, self.shelves = [], []
        with tempfile.TemporaryDirectory() as folder:
            for number, part in enumerate(parts):
                shelves.append(fill(part, path := Path(folder, str(number))))
                shelves[-1].close()
                self.shelves.append(path.read_bytes())
        trainer, self.width = self.model.trainer, shelves[0].width
        self.epoch_steps = -(-trainer.epoch_size(shelves[0]) // trainer.batch_size)
        return shelves[0]

    def set_limits(self, given: dict[str, Any], usual_steps: int) -> None:
        """--steps and --epochs count from the start of training, when resuming too."""
        if "steps" in given and "epochs" in given:
            raise CommandError("Give --steps or --epochs, not both.")
        recipe, done = self.recipe, self.model.trainer.attempted
        steps = given.get("steps", given.get("epochs", 0) * self.epoch_steps)
        if steps and steps <= done:
            raise CommandError(
                f"The model has had {counted(done, 'step')} already. --steps and --epochs count "
                "from the start of training, so give a larger number."
            )
        planned = recipe.get("steps", 0)
        recipe["steps"] = steps or (planned if planned > done else done + usual_steps)
        patience = max(5, usual_steps // self.epoch_steps // 4) if recipe["validation"] else 0
        recipe["patience"] = given.get("patience", recipe.get("patience", patience))
        recipe["min_error"] = given.get("min_error", recipe.get("min_error", 0))
        if recipe["patience"] and not recipe["validation"]:
            raise CommandError("--patience needs --validation.")


def recipe_for(
    family: str, usual: dict[str, Any], given: dict[str, Any], before: Any, path: Path | None
) -> dict[str, Any]:
    """The usual options, or those of the model to resume, with the ones that were typed."""
    options = {name: value for name, value in given.items() if name not in LIMITS}
    if strangers := sorted(options.keys() - usual.keys()):
        raise CommandError(f"{option(strangers[0])} is not for {family}.")
    options = {name: list(v) if isinstance(v, tuple) else v for name, v in options.items()}
    if before is None:
        return usual | options
    recipe = dict(before.metadata[RECORD]["recipe"])
    for name, value in options.items():
        if value != (was := recipe[name]):
            shown = ",".join(map(str, was)) if isinstance(was, list) else was
            raise CommandError(
                f"Cannot resume {path}: it was trained with {option(name)} {shown}."
            )
    return recipe


def read_checkpoint(path: Path | None, kind: str, names: Sequence[str]) -> Any:
    """`names` are the options that its recipe must have."""
    if path is None:
        return None
    model = read_model(path)
    if model.KIND != kind:
        raise CommandError(f"Cannot resume {path}: it is another kind of model.")
    record = model.metadata.get(RECORD)
    recipe = record.get("recipe") if isinstance(record, dict) else None
    if not (model.has_trainer and isinstance(recipe, dict) and recipe.keys() >= set(names)):
        raise CommandError(f"Cannot resume {path}: `memlnaut train` did not write it.")
    return model


def option(name: str) -> str:
    return "--" + name.replace("_", "-")
