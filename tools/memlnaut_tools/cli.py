"""The `memlnaut` command."""

from importlib import import_module

import click

VERBS = (
    "demo",
    "studio",
    "flash",
    "deploy",
    "repl",
    "train",
    "predict",
    "score",
    "generate",
    "render",
    "convert",
    "push",
    "pull",
    "bridge",
    "bench",
)


class Verbs(click.Group):
    """Imports a command only when it is asked for, as some bring an emulator with them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        return getattr(import_module(f"memlnaut_tools.commands.{cmd_name}"), cmd_name)


@click.group(cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="memlnaut")
def main() -> None:
    """Set up, train and play a MEMLNaut, a Pico or a Pico 2. No board? Use --port virtual."""
