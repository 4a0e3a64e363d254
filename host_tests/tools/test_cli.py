import pkgutil

from command_line import succeed
from memlnaut_tools import commands


def test_help_lists_every_command():
    listed = [line.split()[0] for line in succeed("--help").split("Commands:\n")[1].splitlines()]
    assert sorted(listed) == [module.name for module in pkgutil.iter_modules(commands.__path__)]
