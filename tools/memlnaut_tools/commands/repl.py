"""`memlnaut repl`: the board's own prompt, while the instrument plays on."""

import ast
import sys
from types import SimpleNamespace

import click
from mpremote.console import Console
from mpremote.repl import do_repl_main_loop
from mpremote.transport_serial import SerialTransport

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.connection import BoardError, LinkLost, connect, link_errors
from memlnaut_tools.link.options import port_option
from memlnaut_tools.link.ports import find_port, open_transport
from memlnaut_tools.link.reopening import reopen
from memlnaut_tools.operations.instrument import wake

# From either REPL this brings a friendly prompt, and it interrupts nothing.
CTRL_B = b"\x02"


@click.command()
@port_option
def repl(port: str | None) -> None:
    """Open the board's prompt. Ctrl-] or Ctrl-X leaves it.

    A script that is piped in runs as if typed, up to the first statement that fails.
    """
    port = find_port(port)
    if sys.stdin.isatty():
        _converse(port)
    else:
        _run_script(port, sys.stdin.buffer.read())


def _converse(port: str) -> None:
    transport = open_transport(port)
    click.echo(f"Connected to {port}. help() lists the commands; Ctrl-] or Ctrl-X leaves.")
    is_virtual = hasattr(transport, "board")
    if is_virtual:
        click.echo("Type panel to see how to move the controls.")
    else:
        click.echo("If it is not playing, as after mpremote, Ctrl-D starts the instrument.")
    console = Console()
    console.enter()
    with link_errors(port):
        try:
            if not is_virtual:  # which has only just started, and shown its prompt
                transport.serial.write(CTRL_B)
            while _is_unplugged_during(transport, console):
                reopen(transport)  # It goes for a moment when USB MIDI starts or stops.
                transport.serial.write(b"\r")
        finally:
            console.exit()
            click.echo()
            transport.close()


def _is_unplugged_during(transport: SerialTransport, console: Console) -> bool:
    try:
        return do_repl_main_loop(
            SimpleNamespace(transport=transport),
            console,
            console.write,
            escape_non_printable=False,
            code_to_inject=None,
            file_to_inject=None,
        )
    except OSError:
        return True


def _run_script(port: str, script: bytes) -> None:
    try:
        statements = ast.parse(script).body
    except SyntaxError as error:
        raise CommandError(f"Line {error.lineno or 1}: {error.msg}. Nothing was run.") from None
    except ValueError as error:
        raise CommandError(f"The script is not text: {error}.") from None
    with connect(port, soft_reset=False) as link:
        wake(link)
        for statement in statements:
            source = ast.unparse(statement)
            click.echo(">>> " + source.replace("\n", "\n... "))
            if isinstance(statement, ast.Expr):
                source = f"__repl_print__(({source}))"
            try:
                link.run(source, on_line=click.echo, timeout=None)
            except BoardError as error:
                where = f"Line {statement.lineno}"
                raise CommandError(f"{where}: {error.kind}: {error.detail}") from None
            except LinkLost:
                if not link.rejoin():
                    raise
            if link.was_reset():  # as by a load() that needs the room
                wake(link)
