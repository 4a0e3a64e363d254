"""The error that the `memlnaut` command prints as one line."""

import click


class CommandError(click.ClickException):
    """Something the user can mend. The message names the cause."""


class Taken(CommandError):
    """Going on would replace something. `question` asks whether to, where --force is no option."""

    def __init__(self, message: str, question: str) -> None:
        super().__init__(message)
        self.question = question
