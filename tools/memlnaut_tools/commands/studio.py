"""memlnaut studio"""

import errno
import signal
import socket
import threading
import webbrowser
from contextlib import ExitStack, closing

import click

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.options import port_option
from memlnaut_tools.link.ports import find_port
from memlnaut_tools.link.terminal import deferred_interrupt
from memlnaut_tools.operations.training import set_aside
from memlnaut_tools.studio.bulletin import Bulletin
from memlnaut_tools.studio.desk import Desk
from memlnaut_tools.studio.guard import HOST, Guard, kept_token
from memlnaut_tools.studio.lesson import Lesson
from memlnaut_tools.studio.server import Server
from memlnaut_tools.studio.uploads import Uploads

USUAL_HTTP_PORT = 6449
# A virtual board saves its work at each of these, a closed terminal's among them.
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@click.command()
@port_option
@click.option(
    "--http-port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"Where the page is served; 0 is any free port.  [default: {USUAL_HTTP_PORT}, if free]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def studio(port: str | None, http_port: int | None, no_browser: bool) -> None:
    """See, hear and teach the instrument in a browser, until Ctrl-C.

    With no board, use --port virtual: its sound then plays in the page. Only this computer can
    reach the page, and only by the address that is printed.
    """
    find_port(port)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(http_port))
        guard = Guard(listener.getsockname()[1], kept_token())
        bulletin, uploads = Bulletin(), stack.enter_context(closing(Uploads()))
        stop = stack.enter_context(deferred_interrupt(*_ENDINGS))
        desk, lesson = Desk(port, bulletin), Lesson(bulletin, uploads, stop)
        stack.callback(_rescue, lesson)
        stack.enter_context(Server(guard, bulletin, desk, uploads, lesson).serving(listener))
        click.echo(guard.address)

        def on_connecting() -> None:
            click.echo("The studio is open at that address. Ctrl-C stops it.")
            if not no_browser:  # One that runs in the terminal does not return.
                address = guard.address_for_one_use()
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        desk.serve(stop, on_connecting)
    click.echo("Stopped.")


def _listen(http_port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_HTTP_PORT if http_port is None else http_port))
    except OSError as error:
        if http_port is None:
            return _listen(0)
        reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise CommandError(f"Cannot serve on --http-port {http_port}: {reason}.") from None


def _rescue(lesson: Lesson) -> None:
    if not lesson.is_kept:
        click.echo(f"The model that was last trained is in {set_aside(lesson.model)}.")
