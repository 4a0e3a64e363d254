"""Running the `memlnaut` command in a test."""

from click.testing import CliRunner
from memlnaut_tools.cli import main


def invoke(*arguments):
    return CliRunner().invoke(main, [str(part) for part in arguments], catch_exceptions=False)


def succeed(*arguments):
    """What the command printed."""
    result = invoke(*arguments)
    assert result.exit_code == 0, result.output
    return result.output


def refuse(*arguments):
    """The command's error, which must be one line."""
    result = invoke(*arguments)
    assert result.exit_code == 1, result.output
    assert result.stderr.startswith("Error: ") and result.stderr.count("\n") == 1, result.stderr
    return result.stderr
