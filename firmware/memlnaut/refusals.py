"""Why a mapping cannot be played. These stay in memory, while what raises them comes and goes."""

from .settings import MAX_INPUTS, MAX_OUTPUTS


class Unplayable(ValueError):
    """The file is whole, but this board cannot play it."""


class NoRoom(ValueError):
    """The old mapping is in the flash, and `rescued` names the copy if one was made of it."""

    rescued: str | None = None
    again: tuple = ()  # what a chart leaves for loading.put_off


def check_size(inputs: int, outputs: int) -> None:
    if inputs > MAX_INPUTS or outputs > MAX_OUTPUTS:
        raise Unplayable(f"the limit is {MAX_INPUTS} inputs and {MAX_OUTPUTS} outputs")
