"""The error that the `memlnaut` command prints as one line."""

import click


class CommandError(click.ClickException):
    """Something the user can mend. The message names the cause."""
