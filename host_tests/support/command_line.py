"""Running the `memlnaut` command in a test, and looking at the board afterwards."""

from click.testing import CliRunner
from memlnaut_tools.cli import main
from memlnaut_tools.link.connection import connect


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


def on_board(port, expression):
    """Its value at the player's prompt, where `host` is the firmware's module of that name."""
    with connect(port, soft_reset=False) as link:
        link.run("from memlnaut import host")
        return link.evaluate(expression)


def teach(port, *likes):
    """Each like is (x, y, the value of every output). They are left unsaved."""
    with connect(port, soft_reset=False) as link:
        for x, y, value in likes:
            link.run(f"move({x}, {y}); like(*[{value}] * len(outputs()))")
